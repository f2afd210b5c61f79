"""Reads a block of a source, and reports the runs in it. This is what the workers do."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, pairwise

from msgspec import Struct

from tracetui.formats import framing
from tracetui.formats.framing import Batch, Framer
from tracetui.sources import Gone, Segment
from tracetui.store import pieces, turns
from tracetui.store.damage import Flaw, flaw_in
from tracetui.store.glance import Found, Sighting, runs_in, salvage
from tracetui.store.index import Entry
from tracetui.store.records import address_of, is_nameless, packed
from tracetui.store.sieve import Sieve
from tracetui.store.summaries import quick_summary

BLOCK = 2 << 20


class Block(Struct):
    """A stretch of a segment that starts and stops between records."""

    number: int
    framer: Framer
    stop: int | None = None


class Wants(Struct, frozen=True):
    """What a survey is to find besides where each run is."""

    summaries: bool = False
    needles: Sequence[bytes] = ()
    only_matches: bool = False
    """The records that hold no needle are passed over."""


class Report(Struct):
    number: int
    """The segment's."""
    size: int = 0
    """How many bytes this report covers."""
    entries: list[Entry] = []
    matches: list[int] = []
    """The positions of the entries that have a record with a needle."""
    flaws: list[Flaw] = []
    foreign: str = ""


def block_size(segment: Segment) -> int:
    """A run that lies across a cut is read twice for its summary, so a big file is cut less often."""
    return min(max(BLOCK, segment.size // 128), 4 * BLOCK)


def cuts(segment: Segment) -> list[int]:
    """Offsets between records, about a block apart."""
    found, block = [0], block_size(segment)
    with suppress(Gone):
        while found[-1] + block < segment.size and (cut := framing.boundary(segment, found[-1] + block)):
            found.append(cut)
    if found[-1] + 2 * block < segment.size:
        # One big document can be cut only by framing it from its start, which is quick beside decoding it.
        framer = Framer(segment, found[-1])
        for _ in framer.batches():
            if found[-1] + block <= framer.offset < segment.size:
                found.append(framer.offset)
    return found


def blocks_between(number: int, segment: Segment, offsets: list[int]) -> list[Block]:
    return [Block(number, Framer(segment, start), stop) for start, stop in pairwise(offsets) if start < stop]


def all_blocks(segments: Sequence[Segment]) -> Iterator[Block]:
    for number, segment in enumerate(segments):
        yield from blocks_between(number, segment, [*cuts(segment), segment.size])


def survey(wants: Wants, block: Block) -> Iterator[Report]:
    framer = block.framer
    tally, start = Tally(block.number, wants), framer.offset
    for batch in framer.batches(block.stop):
        turns.give_way()
        tally.add(batch)
        if framer.offset - start > block_size(framer.segment) * 3 // 2:
            yield tally.closed(framer.offset - start)
            tally, start = Tally(block.number, wants), framer.offset
    yield tally.closed(framer.offset - start)


class Tally:
    """Makes a report from batches. Each is done with while it is in the CPU's cache, which saves a third."""

    def __init__(self, number: int, wants: Wants, prose: bool = False) -> None:
        self._report, self._wants, self._prose = Report(number), wants, prose
        self._base = address_of(number, 0)
        self._positions: dict[str, int] = {}
        """Of each run's entry in the report."""
        self._unsummarised: dict[int, Sighting] = {}

    def add(self, batch: Batch) -> None:
        batch, sieve, found = self._read(batch)
        report, base = self._report, self._base
        report.foreign = found.foreign or report.foreign
        report.flaws += [Flaw(base + offset, 0, reason) for offset, reason in batch.refused]
        for at, why in found.broken:
            report.flaws.append(
                flaw_in(batch.records[at], base + batch.offsets[at], why, found.partial.get(at))
            )
        seen = self._enter(found, batch, sieve.holding(self._wants.needles))
        # A run that has its root, and nothing in this batch, is most likely over.
        quiet = self._unsummarised.keys() - seen if self._unsummarised else ()
        self._summarise([at for at in quiet if self._unsummarised[at].rooted])

    def closed(self, size: int) -> Report:
        self._summarise(list(self._unsummarised))
        self._report.size = size
        return self._report

    def _read(self, batch: Batch) -> tuple[Batch, Sieve, Found]:
        if self._wants.only_matches:
            batch = _chosen(batch, sorted(Sieve(batch.records).holding(self._wants.needles)))
        sieve, found = self._found_in(batch)
        if found.broken and (mended := _unglued(batch, found)):
            sieve, found = self._found_in(batch := mended)
        salvage(found)
        return batch, sieve, found

    def _found_in(self, batch: Batch) -> tuple[Sieve, Found]:
        sieve = Sieve(batch.records)
        divide = partial(pieces.divide, batch, sieve)
        return sieve, runs_in(batch.records, sieve, self._prose, self._wants.summaries, divide)

    def _enter(self, found: Found, batch: Batch, matching: set[int]) -> list[int]:
        """Returns the positions of the entries that grew."""
        places = packed(self._base, batch.offsets, batch.lengths)
        extents = list(map(Sighting.extent, found.runs.values()))
        shared = _shared([records for records, _, _ in extents])
        grown = []
        for sighting, (records, start, end) in zip(found.runs.values(), extents, strict=True):
            if sighting.decoded is not None:
                records.sort(key=batch.offsets.__getitem__)
            part = Entry(
                sighting.trace_id,
                b"".join([places[record] for record in records]),
                start,
                end,
                sighting.suspect,
                sighting.links,
                sighting.logs_only,
                sighting.decoded is None,
                not shared.isdisjoint(records) if shared else False,
                self._prose,
            )
            grown.append(self._merged(part, sighting))
            if matching and not matching.isdisjoint(records):
                self._report.matches.append(grown[-1])
        return grown

    def _merged(self, part: Entry, sighting: Sighting) -> int:
        entries, at = self._report.entries, self._positions.get(part.trace_id)
        if at is None or is_nameless(part.trace_id):
            at = self._positions[part.trace_id] = len(entries)
            entries.append(part)
            if self._wants.summaries:
                self._unsummarised[at] = sighting
        else:
            entries[at].extend(part)
            if earlier := self._unsummarised.get(at):
                earlier.extend(sighting)
        return at

    def _summarise(self, positions: list[int]) -> None:
        for at in positions:
            self._report.entries[at].summary = quick_summary(self._unsummarised.pop(at))


def _shared(holders: list[list[int]]) -> set[int]:
    """The records that hold more than one run."""
    held = list(chain.from_iterable(holders))
    if len(set(held)) == len(held):
        return set()
    return {record for record, runs in Counter(held).items() if runs > 1}


def _chosen(batch: Batch, positions: list[int]) -> Batch:
    offsets, lengths = [batch.offsets[at] for at in positions], [batch.lengths[at] for at in positions]
    return Batch(offsets, lengths, [batch.records[at] for at in positions], batch.refused)


def _unglued(batch: Batch, found: Found) -> Batch | None:
    """The batch with each line that was really several records cut up. None if there is no such line."""
    parts = {at: framing.unglued(batch.records[at], batch.offsets[at]) for at, _ in found.broken}
    if not any(parts.values()):
        return None
    mended = Batch(refused=batch.refused)
    for at, record in enumerate(batch.records):
        for offset, piece in parts.get(at) or [(batch.offsets[at], record)]:
            mended.offsets.append(offset)
            mended.lengths.append(len(piece) if parts.get(at) else batch.lengths[at])
            mended.records.append(piece)
    return mended
