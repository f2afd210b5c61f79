"""From a part of a context to the step that it came from."""

from typing import Any

from tracetui.assembly.tree import holds
from tracetui.model import Gap, Part, Run, Step
from tracetui.payloads import field_name
from tracetui.provenance.contents import Hit
from tracetui.provenance.copies import echoed_argument
from tracetui.provenance.spanless import to_spanless_result
from tracetui.provenance.subagents import caller_of
from tracetui.provenance.trail import (
    Finding,
    Inquiry,
    Question,
    brief,
    entered,
    place,
    reading,
    stopped,
)
from tracetui.provenance.values import Value
from tracetui.provenance.view import Item, View, argument_gaps, missing_at, title

_LEAST_PASTED = 20


def describe(item: Item, hit: Hit) -> str:
    part = item.part
    if part.kind == "result":
        name = item.step.name if item.step else part.tool or "a tool"
        return f"{field_name(hit.path) if hit.path else 'the result'} of {name}"
    if part.role == "assistant":
        return f"its own earlier call to {part.tool}" if part.kind == "call" else "its own earlier words"
    if part.kind == "schema":
        return "a tool's schema"
    return "the system prompt" if part.role == "system" else "the user's words"


def place_of(run: Run, view: View, item: Item, value: Value | None) -> dict[str, Any]:
    part = item.part
    step = item.step or run.by_id.get(part.span_id or "")
    if part.role in ("user", "system"):
        return place(run, step or _first_to_see(run, view, part), value, part.role)
    if part.role == "tool" and not step:
        return place(run, view.step, value, "tool") | {"name": part.tool or "a tool", "step": None}
    return place(run, step or (value and _writer(run, view, part, value)) or view.step, value)


def lead_to(
    inquiry: Inquiry, run: Run, view: View, item: Item, hit: Hit, wanted: Value
) -> Question | Finding:
    value = (
        wanted if wanted.field.startswith("length of ") else hit.value(wanted.field if hit.in_prose else "")
    )
    if hit.respelled == "in digits":
        value = wanted
    if item.part.role == "assistant":
        return _to_own_turn(run, view, item, value)
    if item.part.role != "tool":
        return _to_words(inquiry, run, view, item, value)
    value = hit.value() if hit.in_prose and not hit.respelled else value
    if item.step:
        return Question(run, item.step, "result", value, hit.path)
    return to_spanless_result(run, view, item, value, hit)


def _to_own_turn(run: Run, view: View, item: Item, value: Value) -> Question | Finding:
    record, part = reading(run), item.part
    writer = item.step if item.step and item.step.kind == "model" else _writer(run, view, part, value)
    tool = item.step if item.step and item.step.kind == "tool" else None
    if part.kind == "call" and not tool:
        tools = (s for s in run.timeline if s.kind == "tool" and s.position < view.step.position)
        tool = next((s for s in tools if s.name == part.tool and record.arguments(s).hits(value)), None)
    if tool:
        arguments = record.arguments(tool).hits(value)
        echoes = (h for h in record.result(tool).hits(value) if echoed_argument(arguments, h, value))
        if echo := next(echoes, None):
            return Question(run, tool, "result", echo.value(value.field), echo.path)
    if writer:
        return Question(run, writer, "written", value)
    if tool:
        return Question(run, tool, "argument", value)
    what = f"the model wrote {brief(value)} in an earlier turn, whose call is not in this trace"
    gap = Gap("span", what, "walk the value in the trace of that turn")
    return stopped(Question(run, view.step, "written", value), what, [missing_at(view.step, gap)])


def _writer(run: Run, view: View, part: Part, value: Value) -> Step | None:
    """The model call whose output this earlier turn is."""
    if part.span_id:
        return run.by_id.get(part.span_id)
    earlier = [s for s in run.timeline if s.kind == "model" and s.position < view.step.position]
    wrote = [step for step in earlier if reading(run).written(step, value)]
    same = (s for s in wrote if any(p.content == part.content and p.tool == part.tool for p in s.output))
    return next(same, wrote[0] if wrote else None)


def _first_to_see(run: Run, view: View, part: Part) -> Step:
    first = next(s for s in (*run.timeline, view.step) if s.kind == "model" or s is view.step)
    return first if _was_given(first, part) else view.step


def _was_given(model: Step, part: Part) -> bool:
    context = model.context
    return context is not None and any(
        p.role == part.role and p.content == part.content for p in context.parts
    )


def _to_words(inquiry: Inquiry, run: Run, view: View, item: Item, value: Value) -> Question | Finding:
    """Words under the role `user` are a person's only if nothing in the record wrote them."""
    part, model = item.part, view.step
    caller, unloaded = caller_of(run, model, inquiry.others) if part.kind != "schema" else (None, [])
    given = reading(caller.run).arguments(caller.tool) if caller else None
    if caller and given and (hits := given.hits(value)):
        return Question(caller.run, caller.tool, "task", hits[0].value(value.field))
    if relay := _pasted_from(run, view, item, value):
        return relay
    here = Question(run, model, "written", value)
    if part.role == "user" and unloaded:
        what = f"this run's task came from the trace {unloaded[0]}, which is not loaded"
        gap = Gap("span", what, "add the file that holds that trace as a source")
        return stopped(here, what, [missing_at(model, gap)])
    if part.role == "user" and caller and given:
        asker = caller.tool.asker
        if asker and _was_given(asker, part):
            return Question(caller.run, asker, "written", value)
        if gaps := argument_gaps(caller.tool, given):
            return stopped(here, f"{brief(value)} is in a sub-agent's task, and {gaps[0].what}", gaps)
        why = f"{title(caller.tool)} put {brief(value)} into its sub-agent's task, and was not given it"
        return entered(caller.run, caller.tool, value, why)
    holder = item.step or run.by_id.get(part.span_id or "") or _first_to_see(run, view, part)
    where = "a tool's schema" if part.kind == "schema" else title(holder, part.role)
    unnamed = Value(value.text, "", value.number, value.dates, value.seconds)
    return entered(run, holder, unnamed, f"{brief(value)} first appears in {where}", part.role)


def _pasted_from(run: Run, view: View, item: Item, value: Value) -> Question | None:
    """The earlier step whose output a harness built this prompt from: a retriever, a planner, a manager."""
    if value.common or item.part.span_id or item.part.kind == "schema":
        return None
    record = reading(run)
    for step in run.timeline:
        if step.position >= view.step.position or holds(step, view.step):
            continue
        if step.kind == "model" and (hits := record.written(step, value)):
            fresh = not _was_given(step, item.part)
            return Question(run, step, "written", hits[0].value(value.field)) if fresh else None
        if step.kind == "tool" and (hits := record.result(step).hits(value)):
            if step.asker and _was_given(step.asker, item.part):
                return None
            if not record.arguments(step).hits(value) and _quotes(item, step, run):
                return Question(run, step, "result", hits[0].value(), hits[0].path)
    return None


def _quotes(item: Item, tool: Step, run: Run) -> bool:
    """Whether the words hold enough of the tool's result that nobody typed them."""
    texts = (str(scalar).lower() for _, scalar in reading(run).result(tool).leaves)
    quoted = [text for text in texts if len(text) > 2 and text in item.contents.text]
    return len(quoted) > 2 or sum(map(len, quoted)) >= _LEAST_PASTED or tool.asker is not None
