"""Joins a tool to the sub-agent that worked for it: nested, linked, or only enclosed in time."""

from typing import NamedTuple

from tracetui.assembly.run import user_words
from tracetui.assembly.tree import holds
from tracetui.model import Neighbours, Run, Step
from tracetui.provenance.trail import reading

_LEAST_TASK = 12


class Work(NamedTuple):
    """The model and tool calls made on a tool's behalf."""

    run: Run
    calls: list[Step]


class Caller(NamedTuple):
    run: Run
    tool: Step


def work_of(run: Run, tool: Step, others: Neighbours | None) -> tuple[list[Work], list[str]]:
    """What ran for this tool, and the ids of linked traces that are not loaded."""
    inside = run.below(tool)
    work = [Work(run, _calls(inside, tool) or _calls_beside(run, tool))]
    named = {link.trace_id for step in (tool, *inside) for link in step.span.links} - {run.trace_id}
    linked = {trace_id: others.get(trace_id) if others else None for trace_id in sorted(named)}
    if others:
        for other in others.linking_to(run.trace_id):
            if any(_linked_tool(run, step) is tool for step in other.steps if step.span.links):
                linked[other.trace_id] = other
        if not linked and not work[0].calls:
            linked.update((other.trace_id, other) for other in _enclosed(run, tool, others))
    # A link may also point back at whoever called this run.
    agents = [other for other in linked.values() if other and not _began_before(other, run)]
    work += [Work(other, _calls(other.steps, None)) for other in agents]
    return [w for w in work if w.calls], [trace_id for trace_id, other in linked.items() if not other]


def caller_of(run: Run, model: Step, others: Neighbours | None) -> tuple[Caller | None, list[str]]:
    """The tool that this model call works for, and the ids of linked traces that are not loaded."""
    if tool := model.caller:
        return Caller(run, tool), []
    absent = []
    for step in (model, *model.ancestors()):
        for link in step.span.links:
            other = others.get(link.trace_id) if others and link.trace_id != run.trace_id else None
            if other and (tool := _linked_tool(other, step)):
                return Caller(other, tool), []
            if link.trace_id != run.trace_id and not (other and link.span_id in other.by_id):
                absent.append(link.trace_id)
    if not others:
        return None, absent
    for other in others.linking_to(run.trace_id):
        for step in other.steps:
            if any(link.trace_id == run.trace_id for link in step.span.links) and other is not run:
                tool = step if step.kind == "tool" else step.caller
                if tool and not _began_before(run, other):
                    return Caller(other, tool), []
    return (None if absent else _encloser(run, others)), absent


def tasks_in(run: Run, tool: Step) -> list[str]:
    """The arguments that could be a sub-agent's instructions."""
    texts = (scalar.strip() for _, scalar in reading(run).arguments(tool).leaves if isinstance(scalar, str))
    return [text for text in texts if len(text) >= _LEAST_TASK and (" " in text or not text.isascii())]


def _calls(steps: list[Step], caller: Step | None) -> list[Step]:
    calls = [step for step in steps if step.kind in ("model", "tool")]
    own = [s for s in calls if s.caller is caller]
    return sorted(own, key=lambda step: step.position)


def _calls_beside(run: Run, tool: Step) -> list[Step]:
    """Some instrumentation hangs a sub-agent beside its tool. It ran during the tool, on the tool's task."""
    tasks = tasks_in(run, tool)
    for agent in run.derived(_agents) if tasks else ():
        if _encloses(tool, agent.span.start, agent.span.end) and not holds(agent, tool):
            calls = _calls(run.below(agent), agent.caller)
            task = (user_words(agent) or (user_words(calls[0]) if calls else "")).strip()
            if len(task) >= _LEAST_TASK and any(task in text for text in tasks):
                return calls
    return []


def _agents(run: Run) -> list[Step]:
    return [step for step in run.steps if step.kind == "agent"]


def _began_before(run: Run, other: Run) -> bool:
    return (run.summary.start or 0) < (other.summary.start or 0)


def _linked_tool(run: Run, linker: Step) -> Step | None:
    """The tool of this run that another run's span links to: itself, a span in it, or one around it."""
    for link in linker.span.links:
        target = run.by_id.get(link.span_id) if link.trace_id == run.trace_id else None
        if not target:
            continue
        if tool := target if target.kind == "tool" else target.caller:
            return tool
        tools = [s for s in run.timeline if s.kind == "tool" and (holds(target, s) or s.asker is target)]
        tools = [s for s in tools if len(tools) == 1 or _encloses(s, linker.span.start, linker.span.start)]
        if len(tools) == 1:
            return tools[0]
    return None


def _encloses(tool: Step, start: int | None, end: int | None) -> bool:
    span = tool.span
    if span.start is None or start is None or end is None:
        return False
    return span.start <= start and (end <= span.end if span.end is not None else span.running)


def _enclosed(run: Run, tool: Step, others: Neighbours) -> list[Run]:
    start, end = tool.span.start, tool.span.end
    if start is None or end is None:
        return []
    inside = {o.trace_id: o for task in tasks_in(run, tool) for o in others.within(start, end, task)}
    callers = (
        (other, _encloser(other, others)) for other in inside.values() if other.trace_id != run.trace_id
    )
    return [other for other, caller in callers if caller and caller.tool.ref == tool.ref]


def _encloser(run: Run, others: Neighbours) -> Caller | None:
    """The one tool span that encloses this run in time and holds its task verbatim."""
    start, end = run.summary.start, run.summary.end
    first_call = next((s for s in run.timeline if s.kind == "model"), None)
    words = (user_words(step) for step in run.steps if step.shared or step is first_call)
    task = next(filter(None, words), "").strip()
    if start is None or end is None or len(task) < _LEAST_TASK:
        return None
    callers = [
        Caller(other, tool)
        for other in others.around(start, end, task)
        if other.trace_id != run.trace_id
        for tool in other.timeline
        if tool.kind == "tool"
        and _encloses(tool, start, end)
        and any(task in t for t in tasks_in(other, tool))
    ]
    return callers[0] if len(callers) == 1 else None
