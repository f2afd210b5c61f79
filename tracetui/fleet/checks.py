"""Which check would have stopped a value sooner: proposes limits, and replays each over the whole file."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec import Struct

from tracetui import provenance
from tracetui.fleet.limits import Limit, limits, rejects
from tracetui.fleet.readings import Field, readings
from tracetui.fleet.spread import ENOUGH_RUNS, Spread, is_amount
from tracetui.fleet.usual import Comparison, compared
from tracetui.model import Neighbours, Run, Step
from tracetui.store import Store

# A limit must stop failed chains this many times as often as green runs, or it may only be trimming a tail.
_ENRICHMENT = 5


class Check(Struct, kw_only=True):
    """One field on failed chains, with a limit and its replay, or the reason why there is none."""

    field: Field
    green_runs: int
    values: list[Any]
    """What the failed chains carried there; with a limit, those values that it stops."""
    limit: Limit | None = None
    reason: str = ""
    caught: list[str] = []
    steps_saved: int = 0
    also_rejected: list[str] = []
    """Green runs that the limit would have turned into visible errors."""
    comparison: Comparison | None = None


class Bounds(Struct):
    checks: list[Check]
    """Proposals first, the one that saves most steps at the top."""
    failed: int


class _Reading(NamedTuple):
    trace_id: str
    value: Any
    steps_left: int | None
    """From this step to the symptom. None in a green run."""


def bounds(store: Store) -> Bounds:
    chains = list(store.map(lambda run: list(_on_chain(run, store)), failed=True))
    bad: defaultdict[Field, list[Any]] = defaultdict(list)
    for chain in chains:
        for field, value in chain:
            bad[field].append(value)
    seen: dict[Field, list[_Reading]] = {field: [] for field in bad}
    numbers = {field: number for number, field in enumerate(seen)}
    tools, lists = {field.tool for field in seen}, list(seen.values())
    for found in store.map(lambda run: list(_replayable(run, tools, numbers))) if bad else ():
        for number, *reading in found:
            lists[number].append(_Reading(*reading))
    checks = [check for field in bad for check in _checks(field, bad[field], seen[field])]
    checks.sort(key=lambda c: (not c.limit, -c.steps_saved, -len(c.caught), c.field.side, str(c.field)))
    return Bounds(checks, len(chains))


def _on_chain(run: Run, others: Neighbours) -> Iterator[tuple[Field, Any]]:
    """The fields that hold one of the walk's values, and the arguments from which a tool made one."""
    walk = provenance.walk(run, others=others)
    operands = [branch for hop in walk.path for branch in hop.branches if branch.state == "operand"]
    places = [walk.symptom, *walk.path, *operands, *walk.suspects]
    values = {place.value for place in places}
    makers = {(hop.trace_id, hop.span_id) for hop in walk.path if hop.link in ("entered", "computed")}
    makers |= {(suspect.trace_id, suspect.span_id) for suspect in walk.suspects[:1]}
    for trace_id, span_id in dict.fromkeys((place.trace_id, place.span_id) for place in places):
        holder = run if trace_id == run.trace_id else others.get(trace_id)
        if holder and span_id in holder.by_id:
            made = (trace_id, span_id) in makers
            for field, value in dict.fromkeys(readings(holder.by_id[span_id], holder)):
                if (made and field.side == "argument") or provenance.spell(value) in values:
                    yield field, value


def _replayable(run: Run, tools: set[str], numbers: dict[Field, int]) -> Iterator[tuple[Any, ...]]:
    """What a check would have been shown: all of a green run, and a failed run as far as its symptom.

    Each is a field's number and then a `_Reading`, since a plain tuple is much quicker to pickle.
    """
    if run.summary.status == "running":
        return
    symptom = run.symptom if run.summary.status == "failed" else None
    steps = [step for step in run.timeline if not symptom or _before(step, symptom)]
    for step in steps:
        left = max((steps[-1].number or 0) - (step.number or 0), 0) if symptom else None
        for field, value in readings(step, run) if step.name in tools else ():
            if field in numbers:
                yield numbers[field], run.trace_id, value, left


def _before(step: Step, symptom: Step) -> bool:
    return step.position <= symptom.position or symptom.index < step.index <= symptom.last


def _checks(field: Field, bad: list[Any], seen: list[_Reading]) -> list[Check]:
    green = [reading for reading in seen if reading.steps_left is None]
    runs = len({reading.trace_id for reading in green})
    if runs < ENOUGH_RUNS:
        reason = f"there are too few green runs to compare with ({ENOUGH_RUNS} are needed)"
        return [Check(field=field, green_runs=runs, values=bad, reason=reason)]
    values = [reading.value for reading in green]
    proposals = []
    for limit in limits(field, bad, values):
        stopped = [value for value in bad if rejects(limit, value)]
        by_chance = (sum(rejects(limit, value) for value in values) + 1) / (len(values) + 1)
        if len(stopped) >= _ENRICHMENT * by_chance * len(bad):
            check = Check(field=field, green_runs=runs, values=stopped, limit=limit)
            if "minimum" in limit or "maximum" in limit:
                nearest = max(stopped) if "minimum" in limit else min(stopped)
                check.comparison = compared(field, nearest, Spread(filter(is_amount, values)), runs)
            proposals.append(_replayed(check, limit, seen))
    reason = "failed runs have values like those of green runs"
    return proposals or [Check(field=field, green_runs=runs, values=bad, reason=reason)]


def _replayed(check: Check, limit: Limit, seen: list[_Reading]) -> Check:
    first: dict[str, int | None] = {}
    for reading in seen:
        if rejects(limit, reading.value):
            first.setdefault(reading.trace_id, reading.steps_left)
    check.caught = [trace_id for trace_id, left in first.items() if left is not None]
    check.also_rejected = [trace_id for trace_id, left in first.items() if left is None]
    check.steps_saved = sum(filter(None, first.values()))
    return check
