"""Keeps the index up with the sources: cuts what is unread into blocks, and takes in the reports on them."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import partial
from itertools import chain

from tracetui.formats import legacy
from tracetui.formats.framing import Batch, Framer
from tracetui.sources import Gone, Segment
from tracetui.store import workers
from tracetui.store.damage import Flaws
from tracetui.store.index import Entry, Index
from tracetui.store.records import located
from tracetui.store.survey import Block, Report, Wants, cuts, report_on, survey

Progress = Callable[[int, int], None]

PARALLEL_BYTES = 12 << 20
_PROSE_SAMPLE = 1 << 16
_PROSE_BYTES = 256 << 20


class Scanner:
    def __init__(self, segments: Sequence[Segment]) -> None:
        self.segments = segments
        self.index = Index()
        self.flaws = Flaws()
        self.with_traces: set[int] = set()
        self.foreign: dict[int, str] = {}
        """What each segment holds besides traces."""
        self._framers: dict[int, Framer] = {}
        self._prose: dict[int, int] = {}

    def scan(self, wants: Wants, progress: Progress | None = None) -> tuple[list[Entry], list[Entry]]:
        """Reads what is new. Returns the runs that grew, and those of them that hold a needle."""
        ready = [(n, s) for n, s in enumerate(list(self.segments)) if not s.start]
        total = sum(s.size - (self._framers[n].offset if n in self._framers else 0) for n, s in ready)
        blocks = [block for number, segment in ready for block in self._fresh_blocks(number, segment)]
        tails = (survey(wants, Block(number, self._framers[number])) for number, _ in ready)
        prose = (self._read_prose(number, segment, wants) for number, segment in ready)
        grown: dict[str, Entry] = {}
        matches: dict[str, Entry] = {}
        done = 0
        for report in chain(self._spread(wants, blocks), chain.from_iterable(chain(tails, prose))):
            entries = self._take(report)
            grown.update((entry.trace_id, entry) for entry in entries)
            matches.update((entries[at].trace_id, entries[at]) for at in report.matches)
            done += report.size
            if progress and done < total:
                progress(done, total)
        if progress:
            progress(total, total)
        known = self.index.entries
        return [e for e in grown.values() if e.trace_id in known], [
            e for e in matches.values() if e.trace_id in known
        ]

    def matching(self, needles: Sequence[bytes]) -> list[Entry]:
        """The indexed runs with a record that holds a needle."""
        blocks = []
        for number, framer in self._framers.items():
            starts = [cut for cut in _cuts(framer.segment) if cut < framer.offset]
            blocks += _blocks(number, framer.segment, [*starts, framer.offset])
        names = {
            self.index.name(part, self.segments[report.number].name)
            for report in self._spread(Wants(needles=needles, only_matches=True), blocks)
            for part in report.entries
        }
        return [e for e in self.index.entries.values() if e.trace_id in names or e.prose]

    def _fresh_blocks(self, number: int, segment: Segment) -> list[Block]:
        """A new segment's blocks. What may still grow is left to a framer that stays, and holds its place."""
        if number in self._framers:
            return []
        offsets = _cuts(segment) + ([segment.size] if segment.final and not segment.fault else [])
        self._framers[number] = Framer(segment, offsets[-1])
        return _blocks(number, segment, offsets)

    def _spread(self, wants: Wants, blocks: list[Block]) -> Iterator[Report]:
        work = partial(survey, wants)
        if sum((block.stop or 0) - block.framer.offset for block in blocks) < PARALLEL_BYTES:
            return chain.from_iterable(map(work, blocks))
        segments = portable(self.segments)
        for block in blocks:
            block.framer.segment = segments[block.number]
        return workers.spread(work, blocks, descriptors(segments))

    def _take(self, report: Report) -> list[Entry]:
        for flaw in report.flaws:
            self.flaws.add(flaw)
        if report.entries:
            self.with_traces.add(report.number)
        if report.foreign:
            self.foreign[report.number] = report.foreign
        source = self.segments[report.number].name
        return [self.index.add(part, source) for part in report.entries]

    def _read_prose(self, number: int, segment: Segment, wants: Wants) -> Iterator[Report]:
        """A legacy log has no records to frame, so it is one record, which is read again when it grows."""
        has_records = number in self.with_traces and number not in self._prose
        if has_records or segment.size in (0, self._prose.get(number)) or segment.size > _PROSE_BYTES:
            return
        try:
            if not legacy.LINE.search(segment.read(0, _PROSE_SAMPLE)):
                return
            text = segment.read(0, segment.size)
        except Gone:
            return
        self._prose[number] = len(text)
        text = text if segment.final else text[: text.rfind(b"\n") + 1]
        yield report_on(Batch([0], [len(text)], [text]), number, 0, wants, prose=True)

    def reasons_for_no_traces(self) -> dict[int, str]:
        """What is wrong with each segment that gave no span."""
        broken = {located(flaw.address)[0]: flaw.reason for flaw in reversed(self.flaws.all)}
        reasons = {}
        for number in self._framers.keys() - self.with_traces:
            if number in broken:
                reasons[number] = f"holds no record that can be read ({broken[number]})"
            elif number in self.foreign:
                reasons[number] = f"holds {self.foreign[number]}, and no traces"
            elif self.segments[number].size:
                reasons[number] = "holds no traces in a format that tracetui reads"
        return reasons


def portable(segments: Sequence[Segment]) -> list[Segment]:
    """Copies that a worker can be sent: they read the same descriptors, and leave rotation to this process."""
    copies = [copy(segment) for segment in segments]
    for segment in copies:
        segment.recover = None
    return copies


def descriptors(segments: Sequence[Segment]) -> list[int]:
    return [segment.fd for segment in segments if segment.fd >= 0]


def _cuts(segment: Segment) -> list[int]:
    try:
        return cuts(segment, 0)
    except Gone:
        return [0]


def _blocks(number: int, segment: Segment, offsets: list[int]) -> list[Block]:
    return [Block(number, Framer(segment, a), b) for a, b in zip(offsets, offsets[1:], strict=False) if a < b]
