"""A model call as a conversation. What is new is open, and of the rest, what holds the value."""

from bisect import bisect_right

from msgspec import UNSET

from tracetui import assembly
from tracetui.model import Part, Run, Step
from tracetui.plain import counted
from tracetui.ui.line import Line
from tracetui.ui.rows import BLANK, Row, heading
from tracetui.ui.views.payload import Key, Painter, preview
from tracetui.ui.views.words import step_title

_SEARCHED_PARTS, _OPEN_PARTS = 400, 20


def written(painter: Painter, run: Run, step: Step) -> list[Row]:
    parts = step.output or _asked_for(run, step)
    title = "asked for" if not step.output else "wrote" if step.kind == "model" else "message"
    rows = [BLANK, heading(title)] if parts else []
    for number, part in enumerate(parts):
        key = (step.span.span_id, "output", number)
        if part.kind == "text":
            rows += painter.rows(key, part.content, step.ref)
        else:
            rows += _part(painter, key, part, None, step, is_open=part.kind == "call")
    return rows


def _asked_for(run: Run, step: Step) -> list[Part]:
    """Where a call's own output is not recorded, the tools that ran for it show what it wrote."""
    after = bisect_right(run.timeline, step.position, key=lambda other: other.position)
    tools = (
        tool
        for tool in run.timeline[after : after + _OPEN_PARTS]
        if tool.asker is step and tool.asked != "order"
    )
    return [Part(kind="call", role="assistant", tool=tool.name, content=tool.arguments) for tool in tools]


def context(painter: Painter, run: Run, step: Step) -> list[Row]:
    seen = assembly.seen(run, step)
    if not seen:
        return []
    new = _first_new(step, seen)
    key = (step.span.span_id, "context")
    searched = range(new - 1, max(new - 1 - _SEARCHED_PARTS, -1), -1)
    holding = [at for at in searched if painter.holds(seen[at][0].content)][:_OPEN_PARTS]
    rows = [BLANK, heading("context", f"{counted(len(seen), 'part')}, {len(seen) - new:,} new")]
    stage = painter.stage(key, False)
    if len(holding) < new:
        rows.append(painter.fold(key, stage, [(f"{new - len(holding):,} earlier", "muted")], 1))
    for at in [*(range(new) if stage else reversed(holding)), *range(new, len(seen))]:
        part, tool = seen[at]
        rows += _part(painter, (*key, at), part, tool, step, is_open=at >= max(new, len(seen) - _OPEN_PARTS))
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
        held = painter.held(part.content, (tool or step).ref, indent=3)
        gist = [] if held else [("  " + preview(part.content), "dead")]
        return [painter.fold(key, stage, label + gist, 1), *held]
    body = painter.rows((*key, "content"), part.content, (tool or step).ref, indent=3)
    return [painter.fold(key, stage, label, 1), *body]


def _speaker(part: Part, tool: Step | None) -> Line:
    name = step_title(tool) if tool else part.tool or part.call_id or "a tool"
    if part.kind == "result":
        return [(name, "bold"), (" failed" if part.is_error else " returned", "muted")]
    if part.kind in ("call", "schema"):
        return [("call to " if part.kind == "call" else "schema of ", "muted"), (name, "bold")]
    kinds = {"reasoning": ", reasoning", "opaque": ", not readable"}
    return [(part.role, "bold"), (kinds.get(part.kind, ""), "muted")]
