"""Compares a step's numbers with the same fields in green runs. That ranks suspects and proves nothing."""

from bisect import bisect_right
from collections import Counter, defaultdict
from itertools import islice, pairwise

from msgspec import Struct
from msgspec.structs import replace

from tracetui import provenance
from tracetui.fleet.readings import Field, Side, readings
from tracetui.fleet.spread import ENOUGH_RUNS, Direction, Spread, is_amount, is_identifier
from tracetui.model import Neighbours, Run, Step
from tracetui.provenance.answer import Source, Walk
from tracetui.store import Store

BINS = 20


class Comparison(Struct, kw_only=True):
    field: str
    side: Side
    value: float
    runs: int
    low: float
    median: float
    high: float
    """`low` to `high` is the usual range: green runs without their own outliers."""
    unusual: Direction
    start: float
    stop: float
    bins: list[int]
    """How many green values lie in each equal part of `start` to `stop`, which also covers the value."""
    mark: int
    """The value's bin."""


class Baseline:
    def __init__(self, spreads: dict[Field, tuple[Spread, int]]) -> None:
        self._spreads = spreads

    def compare(self, step: Step, run: Run | None = None) -> list[Comparison]:
        """One for each of the step's numbers that enough green runs have too; for a list, its oddest item."""
        chosen: dict[Field, float] = {}
        known = (pair for pair in readings(step, run) if pair[0] in self._spreads and is_amount(pair[1]))
        for field, value in known:
            if field not in chosen or self._spreads[field][0].unusual(value):
                chosen[field] = value
        return [compared(field, value, *self._spreads[field]) for field, value in chosen.items()]


def baseline(store: Store, limit: int = 500) -> Baseline:
    """From the latest green runs."""
    values: defaultdict[Field, list[float]] = defaultdict(list)
    runs: Counter[Field] = Counter()
    for run in islice((run for run in store.holding() if run.summary.status == "ok"), limit):
        amounts = [pair for step in run.timeline for pair in readings(step, run) if is_amount(pair[1])]
        runs.update({field for field, _ in amounts})
        for field, value in amounts:
            values[field].append(value)
    enough = (f for f, count in runs.items() if count >= ENOUGH_RUNS and not is_identifier(f.name))
    return Baseline({field: (Spread(values[field]), runs[field]) for field in enough})


def compared(field: Field, value: float, spread: Spread, runs: int) -> Comparison:
    low, high = spread.usual[0], spread.usual[-1]
    start, stop = min(low, value), max(high, value)

    def bin_of(number: float) -> int:
        return max(0, min(int((number - start) / ((stop - start) or 1) * BINS), BINS - 1))

    # The values are in order, and this runs at each key.
    ends = [
        bisect_right(spread.values, at, key=lambda n: bin_of(max(start, min(n, stop)))) for at in range(BINS)
    ]
    return Comparison(
        field=field.name,
        side=field.side,
        value=value,
        runs=runs,
        low=low,
        median=spread.quantile(0.5),
        high=high,
        unusual=spread.unusual(value),
        start=start,
        stop=stop,
        bins=[end - begin for begin, end in pairwise([0, *ends])],
        mark=bin_of(value),
    )


def rerank(walk: Walk, usual: Baseline, runs: Neighbours) -> Walk:
    """Puts outliers ahead of other suspects, behind the origin and those with a recorded warning."""
    ranked = []
    for suspect in walk.suspects:
        odd = _oddity(suspect, usual, runs)
        rank = (suspect != walk.origin, not suspect.signals, not odd)
        if odd and suspect != walk.origin:
            suspect = replace(suspect, why="; ".join(filter(None, (suspect.why, odd))))
        ranked.append((rank, suspect))
    return replace(walk, suspects=[suspect for _, suspect in sorted(ranked, key=lambda pair: pair[0])])


def _oddity(suspect: Source, usual: Baseline, runs: Neighbours) -> str:
    run = runs.get(suspect.trace_id)
    step = run.by_id.get(suspect.span_id) if run else None
    for found in usual.compare(step, run) if step else ():
        if found.unusual and provenance.spell(found.value) == suspect.value:
            low, high = provenance.spell(found.low), provenance.spell(found.high)
            return f"unusually {found.unusual}: green runs have {low} to {high}"
    return ""
