"""The looks that come before the index: for a failure near the end of the sources, and then for its run."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from tracetui.formats import framing
from tracetui.model import Run
from tracetui.sources import Gone, Segment
from tracetui.store import turns
from tracetui.store.damage import Flaws
from tracetui.store.index import Entry, Index, newest_first
from tracetui.store.loading import Loader
from tracetui.store.records import is_nameless, spellings
from tracetui.store.sieve import Sieve
from tracetui.store.survey import Block, Wants, all_blocks, survey

REACHES = (1 << 20, 8 << 20)
UNNUMBERED = "?"
"""A run that goes by its index has none until all before it are counted."""
_WIDER_IF_UNDER = 0.015
"""Seconds. In a format that is slow to read, a wider look would hold up the first screen."""
_MOST_OPENED = 8
_MOST_SEGMENTS = 8
_MOST_BLOCKS = 16
_PIECE = 1 << 18
_STRIDE = 2 << 20
_BACK_SECONDS = 0.3
"""The index waits this long at most, on sources in which nothing has failed."""
_SIGNS = (b"error", b'"code": 2', b'"code":2')
"""Most failures have one. The index finds the others."""


def last_run(segments: Sequence[Segment], prefix: str | None = None) -> Run | None:
    """The latest failed run near the end, else the latest; or the one named. It may lack earlier spans."""
    found, hurry = None, time.thread_time() + _WIDER_IF_UNDER
    for reach in REACHES:
        with suppress(Gone):
            near = _unnumbered(_ends(segments, reach))
            entries = [entry for entry in near if entry.trace_id.startswith(prefix or "")]
            found = _best(entries, Loader(segments, Flaws()))
        if found and (prefix or found.summary.status == "failed" or time.thread_time() > hurry):
            break
    return found


def earlier_failure(segments: Sequence[Segment]) -> Run | None:
    """Where `last_run` found none: the first failed run that a quick look further and further back finds."""
    deadline = time.thread_time() + _BACK_SECONDS
    with suppress(Gone):
        for block in _backwards(segments):
            if time.thread_time() > deadline:
                break
            if _mentions(block, _SIGNS):
                suspects = [entry for entry in _unnumbered([block]) if entry.suspect]
                found = _best(suspects, Loader(segments, Flaws()))
                if found and found.summary.status == "failed":
                    return found
    return None


def whole_run(segments: Sequence[Segment], trace_id: str) -> Run | None:
    """A run from every block whose bytes have its id, which is several times as quick as the index.

    None where that will not do: the run has no id to look for, is all over the file, or others link to it.
    """
    if not (needles := spellings(trace_id)):
        return None
    with suppress(Gone):
        blocks = list(islice(_mentioning(segments, needles), _MOST_BLOCKS + 1))
        if len(blocks) <= _MOST_BLOCKS:
            index, flaws = _indexed(blocks)
            if trace_id in index.entries and trace_id not in index.linking:
                return Loader(segments, flaws).run(index.entries[trace_id])
    return None


def _ends(segments: Sequence[Segment], reach: int) -> Iterator[Block]:
    chosen = [(number, segment) for number, segment in enumerate(segments) if not segment.gone]
    chosen = chosen[-_MOST_SEGMENTS:]
    for number, segment in chosen:
        start = framing.boundary(segment, max(segment.start, segment.size - reach // len(chosen)))
        if start is not None:
            yield Block(number, framing.Framer(segment, start))


def _backwards(segments: Sequence[Segment]) -> Iterator[Block]:
    for number, segment in reversed(list(enumerate(segments))):
        stop = reach = segment.size
        while reach > segment.start and not segment.gone:
            reach = max(segment.start, min(reach, stop) - _STRIDE)
            if (start := framing.boundary(segment, reach)) is None:
                break
            if start < stop:
                yield Block(number, framing.Framer(segment, start), stop)
                stop = start


def _unnumbered(blocks: Iterable[Block]) -> list[Entry]:
    entries = list(_indexed(blocks)[0].entries.values())
    for entry in entries:
        entry.trace_id = UNNUMBERED if is_nameless(entry.read_as) else entry.trace_id
    return entries


def _indexed(blocks: Iterable[Block]) -> tuple[Index, Flaws]:
    index, flaws = Index(), Flaws()
    for block in blocks:
        for report in survey(Wants(), block):
            for part in report.entries:
                index.add(part, block.framer.segment.name)
            for flaw in report.flaws:
                flaws.add(flaw)
    return index, flaws


def _best(entries: list[Entry], loader: Loader) -> Run | None:
    entries = newest_first(entries)
    suspects = map(loader.run, [entry for entry in entries if entry.suspect][:_MOST_OPENED])
    failed = next((run for run in suspects if run.summary.status == "failed"), None)
    return failed or (loader.run(entries[0]) if entries else None)


def _mentioning(segments: Sequence[Segment], needles: list[bytes]) -> Iterator[Block]:
    return (block for block in all_blocks(segments) if _mentions(block, needles))


def _mentions(block: Block, needles: Sequence[bytes]) -> bool:
    stop, overlap = block.stop or 0, max(map(len, needles))
    for at in range(block.framer.offset, stop, _PIECE):
        turns.give_way()
        if Sieve([block.framer.segment.read(at, min(_PIECE + overlap, stop - at))]).holding(needles):
            return True
    return False
