"""Reads a block of a source, and reports the runs in it. This is what the workers do."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, pairwise

from msgspec import Struct

from tracetui.formats import framing
from tracetui.formats.framing import Batch, Framer
from tracetui.sources import Gone, Segment
from tracetui.store.damage import Flaw, flaw_in
from tracetui.store.glance import Found, runs_in, salvage
from tracetui.store.index import Entry
from tracetui.store.records import address_of, packed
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
    """The sources are indexed already, so the records that hold no needle are passed over."""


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


def cuts(segment: Segment) -> list[int]:
    """Offsets between records, about a block apart."""
    found = [0]
    with suppress(Gone):
        while found[-1] + BLOCK < segment.size and (cut := framing.boundary(segment, found[-1] + BLOCK)):
            found.append(cut)
    if found[-1] + 2 * BLOCK < segment.size:
        # One big document can be cut only by framing it from its start, which is quick beside decoding it.
        framer = Framer(segment, found[-1])
        for _ in framer.batches():
            if found[-1] + BLOCK <= framer.offset < segment.size:
                found.append(framer.offset)
    return found


def blocks_between(number: int, segment: Segment, offsets: list[int]) -> list[Block]:
    return [Block(number, Framer(segment, start), stop) for start, stop in pairwise(offsets) if start < stop]


def survey(wants: Wants, block: Block) -> Iterator[Report]:
    framer = block.framer
    held, start = Batch(), framer.offset
    for batch in framer.batches(block.stop):
        held.offsets += batch.offsets
        held.lengths += batch.lengths
        held.records += batch.records
        held.refused += batch.refused
        if framer.offset - start > BLOCK * 3 // 2:
            yield report_on(held, block.number, framer.offset - start, wants)
            held, start = Batch(), framer.offset
    if framer.offset > start or held.refused:
        yield report_on(held, block.number, framer.offset - start, wants)


def report_on(batch: Batch, number: int, size: int, wants: Wants, prose: bool = False) -> Report:
    sieve = Sieve(batch.records)
    if wants.only_matches:
        batch = _chosen(batch, sorted(sieve.holding(wants.needles)))
        sieve = Sieve(batch.records)
    found = runs_in(batch.records, sieve, prose, eager=wants.summaries)
    if found.broken and (mended := _unglued(batch, found)):
        batch, sieve = mended, Sieve(mended.records)
        found = runs_in(batch.records, sieve, eager=wants.summaries)
    salvage(found)
    base = address_of(number, 0)
    report = Report(number, size, foreign=found.foreign)
    report.flaws = [Flaw(base + offset, 0, reason) for offset, reason in batch.refused]
    for at, why in found.broken:
        report.flaws.append(flaw_in(batch.records[at], base + batch.offsets[at], why, found.partial.get(at)))
    _add_entries(report, found, batch, sieve.holding(wants.needles), wants.summaries)
    for entry in report.entries if prose else ():
        entry.prose = True
    return report


def _add_entries(report: Report, found: Found, batch: Batch, matching: set[int], summaries: bool) -> None:
    places = packed(address_of(report.number, 0), batch.offsets, batch.lengths).__getitem__
    held = [(sighting.records, sighting) for sighting in found.runs.values()]
    shared = _shared([records for records, _ in held])
    for records, sighting in held:
        if matching and not matching.isdisjoint(records):
            report.matches.append(len(report.entries))
        entry = Entry(
            sighting.trace_id,
            b"".join(map(places, records)),
            sighting.start,
            sighting.end,
            sighting.suspect,
            sighting.links,
            sighting.logs_only,
            skimmed=sighting.decoded is None,
        )
        if shared:
            entry.shared = not shared.isdisjoint(records)
        if summaries:
            entry.summary = quick_summary(sighting)
        report.entries.append(entry)


def _shared(holders: list[list[int]]) -> set[int]:
    """The records that hold more than one run."""
    held = list(chain.from_iterable(holders))
    if len(set(held)) == len(held):
        return set()
    return {record for record, runs in Counter(held).items() if runs > 1}


def _chosen(batch: Batch, positions: list[int]) -> Batch:
    offsets, lengths = [batch.offsets[at] for at in positions], [batch.lengths[at] for at in positions]
    return Batch(offsets, lengths, [batch.records[at] for at in positions])


def _unglued(batch: Batch, found: Found) -> Batch | None:
    """The batch with each line that was really several records cut up. None if there is no such line."""
    pieces = {at: framing.unglued(batch.records[at], batch.offsets[at]) for at, _ in found.broken}
    if not any(pieces.values()):
        return None
    mended = Batch(refused=batch.refused)
    for at, record in enumerate(batch.records):
        for offset, piece in pieces.get(at) or [(batch.offsets[at], record)]:
            mended.offsets.append(offset)
            mended.lengths.append(len(piece) if pieces.get(at) else batch.lengths[at])
            mended.records.append(piece)
    return mended
