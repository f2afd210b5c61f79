"""A model call as a conversation. What is new in this call is open, and so is what holds the value."""

from msgspec import UNSET

from tracetui import assembly
from tracetui.model import Part, Run, Step
from tracetui.plain import counted
from tracetui.ui.line import Line
from tracetui.ui.rows import BLANK, Row, heading
from tracetui.ui.views.payload import Key, Painter, preview
from tracetui.ui.views.words import step_title

_SEARCHED_PARTS, _OPEN_PARTS = 400, 20


def written(painter: Painter, step: Step) -> list[Row]:
    if not step.output:
        return []
    rows = [BLANK, heading("wrote" if step.kind == "model" else "message")]
    for number, part in enumerate(step.output):
        key = (step.span.span_id, "output", number)
        if part.kind == "text":
            rows += painter.rows(key, part.content, step.ref)
        else:
            rows += _part(painter, key, part, None, step, is_open=part.kind == "call")
    return rows


def context(painter: Painter, run: Run, step: Step) -> list[Row]:
    seen = assembly.seen(run, step)
    if not seen:
        return []
    new = _first_new(step, seen)
    key = (step.span.span_id, "context")
    searched = range(new - 1, max(new - 1 - _SEARCHED_PARTS, -1), -1)
    holding = [at for at in searched if painter.holds(seen[at][0].content)][:_OPEN_PARTS]
    rows = [BLANK, heading("context", f"{counted(len(seen), 'part')}, {len(seen) - new:,} new in this call")]
    stage = painter.stage(key, False)
    if len(holding) < new:
        rows.append(painter.fold(key, stage, [(f"{new - len(holding):,} earlier", "muted")], 1))
    for at in [*(range(new) if stage else reversed(holding)), *range(new, len(seen))]:
        is_open = at in holding or at >= max(new, len(seen) - _OPEN_PARTS)
        rows += _part(painter, (*key, at), *seen[at], step, is_open)
    return rows


def _first_new(step: Step, seen: list[tuple[Part, Step | None]]) -> int:
    """The new parts follow the model's last turn; where only results are listed, they share one asker."""
    only_results = step.context is not None and step.context.result_ids is not None
    latest = seen[-1][1]
    for at in range(len(seen) - 1, -1, -1):
        part, tool = seen[at]
        if part.role in ("assistant", "system") or part.kind == "schema":
            return at + 1
        if (
            only_results
            and latest
            and tool is not latest
            and not (tool and tool.asker and tool.asker is latest.asker)
        ):
            return at + 1
    return 0


def _part(painter: Painter, key: Key, part: Part, tool: Step | None, step: Step, is_open: bool) -> list[Row]:
    label = _speaker(part, tool)
    if part.content is UNSET:
        return [Row([("   ", ""), *label, ("  not recorded", "warning")])]
    stage = painter.stage(key, is_open)
    if not stage:
        return [painter.fold(key, stage, [*label, ("  " + preview(part.content), "dead")], 1)]
    body = painter.rows((*key, "content"), part.content, (tool or step).ref, indent=3)
    return [painter.fold(key, stage, label, 1), *body]


def _speaker(part: Part, tool: Step | None) -> Line:
    name = step_title(tool) if tool else part.tool or part.call_id or "a tool"
    if part.kind == "result":
        return [("error from " if part.is_error else "result of ", "muted"), (name, "bold")]
    if part.kind in ("call", "schema"):
        return [("call to " if part.kind == "call" else "schema of ", "muted"), (name, "bold")]
    kinds = {"reasoning": ", reasoning", "opaque": ", not readable"}
    return [(part.role, "bold"), (kinds.get(part.kind, ""), "muted")]
