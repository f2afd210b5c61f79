"""Keeps the index up with the sources: cuts what is unread into blocks, and takes in the reports on them."""

import copyreg
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from msgspec import Struct

from tracetui.formats import legacy, message_lines
from tracetui.formats.framing import Batch, Framer
from tracetui.sources import Gone, Segment
from tracetui.store import turns, workers
from tracetui.store.damage import Flaw, Flaws
from tracetui.store.index import Entry, Index
from tracetui.store.survey import Block, Report, Tally, Wants, blocks_between, cuts, survey

Progress = Callable[[int, int], None]

PARALLEL_BYTES = 8 << 20
_PROSE_SAMPLE = 1 << 18
_PROSE_BYTES = 256 << 20


class Reading(Struct):
    """How far one segment has been read, and what it turned out to hold."""

    framer: Framer
    seen: tuple[int, bool] | None = None
    """Its size at the last scan, and whether that was final."""
    traces: bool = False
    prose: bool = False
    foreign: str = ""


class Scanned(Struct):
    """A run is listed once for each block that holds some of it."""

    grown: list[Entry] = []
    matches: list[Entry] = []
    """Those that gained a record with a needle."""


class Scanner:
    def __init__(self, segments: Sequence[Segment]) -> None:
        self.segments = segments
        self.index = Index()
        self.flaws = Flaws()
        self.readings: dict[int, Reading] = {}

    def scan(self, wants: Wants, progress: Progress | None = None) -> Scanned:
        """Reads what is new."""
        blocks: list[Block] = []
        changed: list[int] = []
        for number, segment in enumerate(list(self.segments)):
            # A remote file's end is fetched first, and it is indexed only once its start has come.
            if not segment.start and number not in self.readings:
                blocks += self._begin(number, segment)
            if (reading := self.readings.get(number)) and reading.seen != (segment.size, segment.final):
                reading.seen = segment.size, segment.final
                changed.append(number)
        total = _size(blocks) + sum(self.segments[n].size - self.readings[n].framer.offset for n in changed)
        scanned, done = Scanned(), 0
        for report in self._reports(wants, blocks, changed):
            turns.give_way()
            self._take(report, scanned)
            done += report.size
            if progress and done < total:
                progress(done, total)
        if progress:
            progress(total, total)
        return scanned

    def matching(self, needles: Sequence[bytes]) -> list[Entry]:
        """The indexed runs with a record that holds a needle."""
        blocks = []
        for number, reading in self.readings.items():
            segment, stop = self.segments[number], reading.framer.offset
            blocks += blocks_between(number, segment, [*(cut for cut in cuts(segment) if cut < stop), stop])
        names = {
            self.index.name(report.entries[at], self.segments[report.number].name)
            for report in self._spread(Wants(needles=needles, only_matches=True), blocks)
            for at in report.matches
        }
        return [entry for name, entry in self.index.entries.items() if name in names or entry.prose]

    def flaws_in_traces(self) -> list[list[Flaw]]:
        by_segment = sorted(self.flaws.by_segment.items())
        return [flaws for number, flaws in by_segment if self.readings[number].traces]

    def without_traces(self) -> dict[int, str]:
        """What is wrong with each segment that has bytes and gave no span."""
        reasons = {}
        for number, reading in list(self.readings.items()):
            if reading.traces or not self.segments[number].size:
                continue
            if flaws := self.flaws.by_segment.get(number):
                reasons[number] = f"holds no record that can be read ({flaws[0].reason})"
            elif reading.foreign:
                reasons[number] = f"holds {reading.foreign}, not traces"
            else:
                reasons[number] = "holds no traces in a format that tracetui reads"
        return reasons

    def _begin(self, number: int, segment: Segment) -> list[Block]:
        """A new segment's blocks. What may still grow is left to a framer that stays, and holds its place."""
        offsets = cuts(segment) + ([segment.size] if segment.final and not segment.fault else [])
        self.readings[number] = Reading(Framer(segment, offsets[-1]))
        return blocks_between(number, segment, offsets)

    def _reports(self, wants: Wants, blocks: list[Block], changed: list[int]) -> Iterator[Report]:
        yield from self._spread(wants, blocks)
        for number in changed:
            reading = self.readings[number]
            yield from survey(wants, Block(number, reading.framer))
            if (reading.prose or not reading.traces) and (text := _prose(self.segments[number])):
                reading.prose = True
                tally = Tally(number, wants, prose=True)
                tally.add(Batch([0], [len(text)], [text]))
                yield tally.closed(0)

    def _spread(self, wants: Wants, blocks: list[Block]) -> Iterator[Report]:
        if _size(blocks) < PARALLEL_BYTES:
            return (report for block in blocks for report in survey(wants, block))
        return workers.spread(partial(survey, wants), blocks, descriptors(self.segments))

    def _take(self, report: Report, scanned: Scanned) -> None:
        reading, source = self.readings[report.number], self.segments[report.number].name
        reading.traces |= bool(report.entries)
        reading.foreign = report.foreign or reading.foreign
        for flaw in report.flaws:
            self.flaws.add(flaw)
        entries = [self.index.add(part, source) for part in report.entries]
        scanned.grown += entries
        scanned.matches += [entries[at] for at in report.matches]


def descriptors(segments: Sequence[Segment]) -> list[int]:
    return [segment.fd for segment in segments if segment.fd >= 0]


def _as_sent(segment: Segment) -> tuple[Any, ...]:
    """A worker reads the same descriptor, and leaves the search for a rotated copy to this process."""
    return Segment, (segment.name, segment.fd), vars(segment) | {"recover": None, "head": b""}


copyreg.pickle(Segment, _as_sent)


def _size(blocks: list[Block]) -> int:
    return sum((block.stop or 0) - block.framer.offset for block in blocks)


def _prose(segment: Segment) -> bytes:
    """The whole lines of a legacy log or of a file of messages: one record, read again when it grows."""
    try:
        if segment.size > _PROSE_BYTES or not _is_prose(segment):
            return b""
        text = segment.read(0, segment.size)
    except Gone:
        return b""
    return text if segment.final else text[: text.rfind(b"\n") + 1]


def _is_prose(segment: Segment) -> bool:
    """A file that was only found in a folder must have many steps, since documents and code quote them."""
    sample = segment.read(0, _PROSE_SAMPLE)
    steps = len(legacy.LINE.findall(sample))
    return steps > (sample.count(b"\n") // 3 if segment.in_folder else 0) or message_lines.matches(sample)
