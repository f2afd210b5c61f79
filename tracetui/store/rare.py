"""The few runs that hold a rare value, without the index: one scan for the value, and one for their ids.

Neither scan parses a record that lacks what it looks for, so together they take under half as long.
"""

from collections.abc import Iterator, Sequence
from functools import partial

from tracetui.formats.framing import Framer
from tracetui.sources import Segment
from tracetui.store import workers
from tracetui.store.damage import Flaws
from tracetui.store.glance import runs_in
from tracetui.store.index import Entry, Index
from tracetui.store.loading import Loader
from tracetui.store.records import spellings
from tracetui.store.scanner import descriptors
from tracetui.store.survey import BLOCK, Report, Wants, all_blocks, survey

LEAST_BYTES = 32 << 20
"""Below this the index is soon built, and it also finds the damage in the other runs."""
_MOST_RUNS = 24
"""Each id is looked for in three spellings, and with more ids than this the index is as quick."""
_MOST_AT_FIRST = 4


class _Unsure(Exception):
    """Only the index can answer, or it will be quicker."""


def rare_runs(segments: Sequence[Segment], needles: Sequence[bytes]) -> list[Entry] | None:
    """Every run with a record that holds a needle. None where that takes the index."""
    size = sum(segment.size for segment in segments)
    if not needles or size < LEAST_BYTES or not all(map(_is_ordinary, segments)):
        return None
    try:
        trace_ids = _holders(segments, needles, size)
        index = Index()
        for report in _scan(segments, [spelling for one in trace_ids for spelling in spellings(one)]):
            for part in report.entries:
                if part.trace_id in trace_ids:
                    index.add(part, segments[report.number].name)
    except _Unsure:
        return None
    # A format may make up a run's id from other fields, and log records alone are no run.
    return list(index.entries.values()) if index.entries.keys() == trace_ids else None


def _is_ordinary(segment: Segment) -> bool:
    """It is all there, and opens with spans. Of any other file, the index has something to say."""
    if segment.start or segment.fault or not segment.final:
        return False
    opening = next(Framer(segment).batches(BLOCK), None)
    return not segment.size or bool(opening and runs_in(opening.records).runs)


def _holders(segments: Sequence[Segment], needles: Sequence[bytes], size: int) -> set[str]:
    trace_ids: set[str] = set()
    loader, done = Loader(segments, Flaws()), 0
    for report in _scan(segments, needles):
        done += report.size
        for part in map(report.entries.__getitem__, report.matches):
            if part.trace_id not in trace_ids and loader.may_hold(part, needles):
                trace_ids.add(part.trace_id)
                too_many = len(trace_ids) > _MOST_AT_FIRST + _MOST_RUNS * done / size
                if too_many or not spellings(part.trace_id):
                    raise _Unsure
    return trace_ids


def _scan(segments: Sequence[Segment], needles: Sequence[bytes]) -> Iterator[Report]:
    blocks = list(all_blocks(segments)) if needles else []
    work = partial(survey, Wants(needles=needles, only_matches=True))
    for report in workers.spread(work, blocks, descriptors(segments)):
        if report.flaws:
            raise _Unsure
        yield report
