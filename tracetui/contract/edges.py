"""Consumed-by edges, from recorded references only."""

import weakref
from collections.abc import Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from tracetui.assembly import seen
from tracetui.contract.answer import members
from tracetui.conventions.gaps import gaps_in
from tracetui.model import Context, Part, Run, Step


class Reading(Struct):
    """The results in one recorded context."""

    reader: Step
    context: Context
    inputs: int
    """A bit for each row whose result is there."""
    given: dict[Step, Part]
    """Each of those results as the context holds it. Shared with later readings, so it may hold more."""
    strays: list[Part]
    """Results that no step on record is known to have produced."""
    harmless: frozenset[str] = frozenset()
    """The context's gaps that are inside a part, such as an image, and so cannot hide a whole result."""

    @property
    def listed(self) -> bool:
        """Whether the record names the results, and does not hold the messages."""
        return self.context.result_ids is not None

    @property
    def recorded(self) -> bool:
        return self.listed or len(self.context.parts) > 0

    @property
    def holes(self) -> list[str]:
        """Why a result may have been there though none is on record. A list of ids has no such holes."""
        gaps = () if self.listed else self.context.gaps
        return [gap.what for gap in gaps if gap.what not in self.harmless]


class Edges:
    def __init__(self, run: Run) -> None:
        self.run: Run = weakref.proxy(run)
        askers = {step.asker for step in run.timeline}
        self.rows = [step for step in run.timeline if step.kind == "tool" or step not in askers]
        self.place = {step: index for index, step in enumerate(self.rows)}
        self._readings: dict[Step, Reading] = {}
        self._latest: Reading | None = None

    def reading(self, step: Step) -> Reading | None:
        """The context that a step was decided in: its own, or that of the call on record as asking for it."""
        reader = step if step.read_context else step.asker if step.asked != "order" else None
        if reader is None or reader.context is None:
            return None
        if reader not in self._readings:
            self._latest = self._readings[reader] = self._read(reader, reader.context)
        return self._readings[reader]

    def inputs(self, step: Step) -> int:
        reading = self.reading(step)
        return reading.inputs if reading else 0

    def tools(self, inputs: int) -> list[Step]:
        return [self.rows[index] for index in members(inputs)]

    def holds(self, reading: Reading, tool: Step) -> bool:
        return bool(reading.inputs >> self.place[tool] & 1)

    @cached_property
    def first_readings(self) -> dict[Step, Reading]:
        """For each result that was consumed, the first context that holds it."""
        first: dict[Step, Reading] = {}
        met = 0
        for reading in filter(None, map(self.reading, self.run.timeline)):
            fresh = reading.inputs & ~met
            met |= fresh
            while fresh:
                index = fresh.bit_length() - 1
                first[self.rows[index]] = reading
                fresh ^= 1 << index
        return first

    def _read(self, reader: Step, context: Context) -> Reading:
        """A history mostly grows at its end, so only what is new since the latest reading is joined."""
        latest = self._latest
        added = _added(latest.context, context) if latest else None
        if latest and added:
            reading = Reading(reader, context, latest.inputs, latest.given, latest.strays, latest.harmless)
            pairs = seen(self.run, replace(reader, read_context=lambda _: added))
        else:
            reading, pairs = Reading(reader, context, 0, {}, []), seen(self.run, reader)
        strays = []
        for part, tool in pairs:
            if part.kind == "result" and tool in self.place and tool is not None:
                reading.inputs |= 1 << self.place[tool]
                reading.given.setdefault(tool, part)
            elif part.kind == "result":
                strays.append(part)
        if strays:
            reading.strays = reading.strays + strays
        if context.gaps and not reading.listed:
            inner = gaps_in((part for part, _ in pairs if not _may_hide_results(part)), "context", "")
            reading.harmless |= {gap.what for gap in inner}
        return reading


def _may_hide_results(part: Part) -> bool:
    if part.kind == "opaque":
        return "history" in part.content or "message" in part.content
    return part.kind == "text"


def _added(before: Context, now: Context) -> Context | None:
    """The end of `now`, if it is `before` and more. An equal context may be a window that has moved on."""
    if before.result_ids is not None and now.result_ids is not None:
        known = len(before.result_ids)
        grew = len(now.result_ids) > known and now.result_ids[:known] == before.result_ids
        return Context(result_ids=now.result_ids[known:]) if grew else None
    if before.result_ids is None and now.result_ids is None and _begins(now.parts, before.parts):
        return Context(parts=[now.parts[index] for index in range(len(before.parts), len(now.parts))])
    return None


def _begins(parts: Sequence[Part], beginning: Sequence[Part]) -> bool:
    last = len(beginning) - 1
    if not 0 <= last < len(parts) - 1 or parts[last] is not beginning[last]:
        return False
    # A part that is a span has one place in one transcript, so all that is before it is the same too.
    return bool(beginning[last].span_id) or all(a is b for a, b in zip(parts, beginning, strict=False))


def consumed(run: Run, step: Step) -> list[Step]:
    """The tool calls whose results were in this step's context."""
    edges = run.derived(Edges)
    return edges.tools(edges.inputs(step))


def consumers(run: Run, step: Step) -> list[Step]:
    """The steps that had this tool's result in their context."""
    edges = run.derived(Edges)
    if step.kind != "tool":
        return []
    later = edges.rows[edges.place[step] + 1 :]
    return [row for row in later if (reading := edges.reading(row)) and edges.holds(reading, step)]
