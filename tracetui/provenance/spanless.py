"""A result that is in a context and has no span: only model calls are instrumented, or a span was lost."""

from msgspec import UNSET

from tracetui.assembly.contexts import calls_answered
from tracetui.model import Gap, Part, Run, Step
from tracetui.provenance.at_tool import producer, unreadable_results
from tracetui.provenance.contents import Hit
from tracetui.provenance.signals import signals
from tracetui.provenance.subagents import Work
from tracetui.provenance.trail import Finding, Question, brief, source_at, stopped
from tracetui.provenance.values import Value
from tracetui.provenance.view import Item, View, missing_at


def to_spanless_result(run: Run, view: View, item: Item, value: Value, hit: Hit) -> Question | Finding:
    call = calls_answered([one.part for one in view.items]).get(view.items.index(item))
    earlier = [s for s in run.timeline if s.position < view.step.position]
    asker = next((s for s in earlier for part in s.output if call and _same_call(part, call)), None)
    # Code that a model wrote has no call of its own: its output answers the agent's previous turn.
    asker = asker or next((s for s in reversed(earlier) if call and _wrote_code(s, call)), None)
    after = [s for s in earlier if asker and s.position > asker.position]
    reader = next((s for s in after if s.kind == "model" and asker and _agent(s) is _agent(asker)), view.step)
    between = [s for s in after if s.position < reader.position and not (s.asker is asker and s.request)]
    if lead := producer(Work(run, between), value):
        return lead
    tool = _stand_in(item.part, call, asker, reader)
    hidden = unreadable_results(Work(run, between))
    joined = {one.step for one in view.items}
    unjoined = any(s.kind == "tool" and s.name == tool.name and s not in joined for s in earlier)
    never_had_one = not run.summary.tool_calls or (not unjoined and (not asker or between))
    if never_had_one and not hidden and not run.damage:
        return Question(run, tool, "result", value, hit.path)
    what = f"{tool.name} returned {brief(value)}, but its span is not in the trace"
    gap = Gap("span", what, "open the file that holds the lost span too")
    lost = stopped(Question(run, tool, "result", value), what, hidden or [missing_at(reader, gap)])
    lost.source = source_at(run, tool, value, what)
    lost.source.signals = signals(run, tool, item.contents, hit)
    return lost


def _stand_in(result: Part, call: Part | None, asker: Step | None, reader: Step) -> Step:
    """The tool as the messages show it, at the span of the first model call that was given its result."""
    return Step(
        span=reader.span,
        kind="tool",
        name=result.tool or (call and call.tool) or "a tool",
        convention=reader.convention,
        error="" if result.is_error else None,
        arguments=call.content if call else UNSET,
        result=result.content,
        number=asker.number if asker else None,
        index=reader.index,
        last=reader.index,
        position=reader.position,
        asker=asker,
        asked="call id",
    )


def _agent(step: Step) -> Step | None:
    return next((s for s in step.ancestors() if s.kind in ("agent", "tool")), None)


def _same_call(one: Part, other: Part) -> bool:
    return one.kind == "call" and (one.call_id, one.tool, one.content) == (
        other.call_id,
        other.tool,
        other.content,
    )


def _wrote_code(model: Step, call: Part) -> bool:
    code = call.content.strip() if isinstance(call.content, str) else ""
    return bool(code) and any(isinstance(part.content, str) and code in part.content for part in model.output)
