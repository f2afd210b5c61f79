"""Joins what a model call saw to the tool steps that produced it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, islice
from typing import Any

from msgspec import UNSET

from tracetui.assembly.sameness import fingerprint, same_arguments
from tracetui.conventions.gaps import hole
from tracetui.model import Part, Run, Step

Seen = list[tuple[Part, Step | None]]

# How many tools with the same id, or the same name, are compared with one result.
_RIVALS = 32


def seen(run: Run, step: Step) -> Seen:
    """The step's context in order. A result comes with its tool step, where the run has it."""
    context = step.context
    if context is None:
        return []
    tools = run.derived(_Tools)
    if context.result_ids is None:
        return _agents_prompt(step, context.parts) + tools.join(context.parts, step)
    sharing = next((s for s in (step, *step.ancestors()) if s.shared), None)
    words: Seen = [(part, None) for part in (*(sharing.shared if sharing else ()), *context.parts)]
    named = tools.resolve(context.result_ids, step)
    for span_id in context.message_ids:
        writer = run.by_id.get(span_id)
        lost = Part(kind="opaque", role="user", content=f"span {span_id}, which is not in the trace")
        named += [(part, writer) for part in (writer.output if writer else [lost])]
    # A result whose span is lost stays after the one that it is listed after.
    positions = accumulate((step.position if step else None for _, step in named), _or_previous, initial=-1)
    order = list(positions)[1:]
    return words + [named[index] for index in sorted(range(len(named)), key=order.__getitem__)]


def _agents_prompt(step: Step, parts: Sequence[Part]) -> Seen:
    """Some libraries record the system prompt once, on the agent, and not with each call's messages."""
    agent = next((s for s in step.ancestors() if s.kind in ("agent", "tool")), None)
    if not agent or not agent.shared or any(p.role == "system" and p.kind == "text" for p in parts):
        return []
    return [(part, None) for part in agent.shared if part.role == "system"]


def _or_previous(previous: int, position: int | None) -> int:
    return previous if position is None else position


def result_of(run: Run, step: Step) -> Any:
    """A tool's result: from its span, or else from a later model call that was given it."""
    if step.kind != "tool" or (step.result is not UNSET and all(g.field != "result" for g in step.gaps)):
        return step.result
    after = bisect_left(run.timeline, step.position, key=lambda s: s.position)
    later = (s for s in run.timeline[after : after + _RIVALS] if s.kind == "model" and s.index > step.last)
    # Two calls, in case the record of the first has lost it.
    given = (part.content for model in islice(later, 2) for part, tool in seen(run, model) if tool is step)
    return next((content for content in given if content is not UNSET), step.result)


def result_part(run: Run, tool: Step) -> Part:
    """A tool's result as its own span says that a model would be given it."""
    return run.derived(_Tools).result_part(tool)


def calls_answered(parts: Sequence[Part]) -> dict[int, Part]:
    """For the position of each result, the call before it that it answers."""
    waiting: list[Part] = []
    answers: dict[int, Part] = {}
    previous = ""
    for position, part in enumerate(parts):
        if part.kind == "call":
            waiting = [part] if previous == "result" and not part.call_id else [*waiting[-_RIVALS:], part]
        elif part.kind == "result":
            fits = [call for call in waiting if not part.tool or call.tool in (part.tool, None)]
            fits = [call for call in fits if not part.call_id or call.call_id in (part.call_id, None)]
            if fits:
                answers[position] = fits[0]
                waiting.remove(fits[0])
        if part.kind in ("call", "result"):
            previous = part.kind
    return answers


class _Tools:
    """A run's tool steps, by each thing that a result can be recognised by."""

    def __init__(self, run: Run) -> None:
        self.by_span = run.by_id
        self._parts: dict[Step, Part] = {}
        self.all = [step for step in run.timeline if step.kind == "tool"]
        self.by_id: defaultdict[Hashable, list[Step]] = defaultdict(list)
        self.by_name: defaultdict[Hashable, list[Step]] = defaultdict(list)
        for tool in self.all:
            for key in {tool.call_id, tool.request and tool.request.call_id} - {None}:
                self.by_id[key].append(tool)
            if isinstance(tool.facts.result_hash, str):
                self.by_id[tool.facts.result_hash].append(tool)
            self.by_name[tool.name].append(tool)

    @cached_property
    def by_result(self) -> dict[Hashable, list[Step]]:
        index: defaultdict[Hashable, list[Step]] = defaultdict(list)
        for tool in self.all:
            if tool.result is not UNSET:
                index[fingerprint(tool.result)].append(tool)
        return index

    def result_part(self, tool: Step) -> Part:
        if tool not in self._parts:
            given = (tool.shown, tool.result, UNSET if tool.error is None else tool.error)
            self._parts[tool] = Part(
                kind="result",
                role="tool",
                content=next((content for content in given if content is not UNSET), UNSET),
                call_id=tool.call_id,
                tool=tool.name,
                is_error=tool.error is not None,
            )
        return self._parts[tool]

    def resolve(self, ids: list[str], reader: Step) -> Seen:
        taken: set[Step] = set()
        resolved: Seen = []
        for key in reversed(ids):
            tool = next(_before(self.by_id.get(key, []), reader, taken), None)
            if tool:
                taken.add(tool)
                resolved.append((self.result_part(tool), tool))
            elif not any(rival in taken for rival in self.by_id.get(key, ())):
                resolved.append((Part(kind="result", role="tool", call_id=key), None))
        return resolved[::-1]

    def join(self, parts: Sequence[Part], reader: Step) -> Seen:
        joined: Seen = [(part, None) for part in parts]
        calls: dict[int, Part] | None = None
        taken: set[Step] = set()
        # Backwards, because a trimmed history keeps the latest of several equal results.
        for position in range(len(joined) - 1, -1, -1):
            part = joined[position][0]
            if part.kind != "result":
                continue
            tool = self.by_span.get(part.span_id) if part.span_id else None
            if not tool:
                calls = calls_answered(parts) if calls is None else calls
                tool = self._producer(part, calls.get(position), reader, taken)
            if tool:
                taken.add(tool)
                joined[position] = (part, tool)
        return joined

    def _producer(self, result: Part, call: Part | None, reader: Step, taken: set[Step]) -> Step | None:
        name = result.tool or (call.tool if call else None)
        same_id = self.by_id.get(result.call_id, [])
        if len(same_id) == 1 and name in (same_id[0].name, None) and _answers(same_id[0], call):
            # The clocks of two hosts can disagree, and the same id with the same result cannot.
            skewed = same_id[0] not in taken and same_id[0].result == result.content is not UNSET
            return next(_before(same_id, reader, taken), same_id[0] if skewed else None)
        if same_id:
            rivals = [t for t in _before(same_id, reader, taken) if name in (t.name, None) or not same_id[1:]]
        else:
            equal = self.by_result.get(fingerprint(result.content), [])
            rivals = [*_before(equal, reader, taken), *_before(self.by_name.get(name, []), reader, taken)]
            # A tool that has an id of its own, and another one, answered another call.
            rivals = [t for t in rivals if not (result.call_id and t.request and t.request.call_id)]
        fitting = (t for t in rivals if t.result == result.content or _answers(t, call))
        return max(fitting, key=lambda t: (t.result == result.content, _answers(t, call)), default=None)


def _answers(tool: Step, call: Part | None) -> bool:
    """False only where the record shows that the tool was asked something else."""
    asked = tool.request.content if tool.request else tool.arguments
    if not call or call.content == asked or same_arguments(call.content, asked):
        return True
    return bool(hole(call.content) or hole(asked))


def _before(tools: list[Step], reader: Step, taken: set[Step]) -> Iterator[Step]:
    """The tools that could have been in the reader's context and are not yet joined, latest first."""
    found = 0
    for index in range(bisect_left(tools, reader.position, key=lambda s: s.position) - 1, -1, -1):
        tool = tools[index]
        if tool not in taken and not tool.index < reader.index <= tool.last:
            yield tool
            found += 1
            if found == _RIVALS:
                return
