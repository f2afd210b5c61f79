"""Builds a run from its records with the real reader, and remembers the last few."""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Generic, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from tracetui.assembly import build_run
from tracetui.formats import Foreign, Unreadable, framing, skim
from tracetui.model import Damage, Run, RunSummary, Span
from tracetui.sources import Gone, Segment
from tracetui.store.damage import Flaws
from tracetui.store.glance import runs_in, trace_of
from tracetui.store.index import Entry
from tracetui.store.records import decode, is_nameless, located, unpacked
from tracetui.store.summaries import quick_summary

Value = TypeVar("Value")
Share = bytes | list[Span]
"""One run's part of a record: a smaller record where it can be cut, else the decoded spans."""

_RUN_BYTES = 2 << 20
_SHARED_BYTES = 8 << 20


class Recent(Generic[Value]):
    """The latest values, up to a total weight. The last few stay however heavy they are."""

    def __init__(self, budget: int, at_least: int) -> None:
        self._spare, self._at_least = budget, at_least
        self._held: OrderedDict[Hashable, tuple[Value, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Value | None:
        with self._lock:
            if key not in self._held:
                return None
            self._held.move_to_end(key)
            return self._held[key][0]

    def put(self, key: Hashable, value: Value, weight: int) -> None:
        with self._lock:
            self._spare += self._held.pop(key, (None, 0))[1] - weight
            self._held[key] = value, weight
            while self._spare < 0 and len(self._held) > self._at_least:
                self._spare += self._held.popitem(last=False)[1][1]


class _Loaded(Struct):
    run: Run
    places: list[tuple[int, int]]
    spans: list[Span]
    lost: list[Damage]
    flaws: int


class Loader:
    def __init__(self, segments: Sequence[Segment], flaws: Flaws) -> None:
        self._segments, self._flaws = segments, flaws
        self._runs: Recent[_Loaded] = Recent(_RUN_BYTES, at_least=2)
        self._shared: Recent[dict[str, Share]] = Recent(_SHARED_BYTES, at_least=3)

    def run(self, entry: Entry) -> Run:
        """Raises Gone if none of the run's records can be read any more."""
        places, flaws = list(unpacked(entry.places)), len(self._flaws.all)
        known = self._runs.get(entry.trace_id)
        if known and known.places == places:
            if known.flaws == flaws or known.run.damage == known.lost + self._damage(
                entry, places, known.spans
            ):
                return known.run
        # A run that has grown is decoded only from where it had got to.
        done = len(known.places) if known and known.places == places[: len(known.places)] else 0
        spans, lost = (list(known.spans), list(known.lost)) if known and done else ([], [])
        self._decode(entry, places[done:], spans, lost)
        if not spans:
            raise Gone(
                f"run {entry.trace_id} cannot be read: {lost[0].reason if lost else 'its file changed'}"
            )
        run = build_run(spans, lost + self._damage(entry, places, spans))
        self._runs.put(
            entry.trace_id, _Loaded(run, places, spans, lost, flaws), _weight(entry, places, spans)
        )
        return run

    def summary(self, entry: Entry) -> RunSummary:
        if not (entry.suspect or entry.read_as):
            records = self.records(entry)
            sightings = list(runs_in(records).runs.values()) if records and _skimmable(records[0]) else []
            if len(sightings) == 1 and records and (quick := quick_summary(sightings[0])):
                return quick
        try:
            return self.run(entry).summary
        except Gone as error:
            status = "failed" if entry.suspect else "ok"
            start, end = entry.start or None, entry.end or None
            return RunSummary(trace_id=entry.trace_id, start=start, end=end, status=status, error=str(error))  # type: ignore[arg-type]

    def records(self, entry: Entry) -> list[bytes] | None:
        """The bytes that hold this run and no other. None if they are gone, or cannot be cut out."""
        try:
            shares = [self._share(entry, *place) for place in unpacked(entry.places)]
        except (Gone, Unreadable, Foreign):
            return None
        records = [share for share in shares if isinstance(share, bytes)]
        return records if len(records) == len(shares) else None

    def damage_at(self, address: int, reason: str) -> Damage:
        number, offset = located(address)
        segment = self._segments[number]
        return Damage(segment.name, segment.line_at(offset), reason)

    def _damage(self, entry: Entry, places: list[tuple[int, int]], spans: list[Span]) -> list[Damage]:
        if not self._flaws.all or is_nameless(entry.read_as):
            return []
        rooted = any(not (span.parent_id or span.running or span.fragment) for span in spans)
        flaws = self._flaws.of_run(entry.trace_id, places, rooted)
        return [self.damage_at(flaw.address, flaw.reason) for flaw in flaws]

    def _decode(
        self, entry: Entry, places: list[tuple[int, int]], spans: list[Span], lost: list[Damage]
    ) -> None:
        for address, length in places:
            try:
                share = self._share(entry, address, length)
                if isinstance(share, bytes):
                    share = decode(share, entry.prose, len(spans))
            except (Gone, Unreadable, Foreign) as error:
                if not lost or lost[-1].reason != str(error):
                    lost.append(self.damage_at(address, str(error)))
                continue
            spans += (replace(span, trace_id=entry.trace_id) for span in share) if entry.read_as else share

    def _share(self, entry: Entry, address: int, length: int) -> Share:
        number, offset = located(address)
        shares = self._shared.get((address, length)) if entry.shared else None
        if shares is None:
            record = framing.reread(self._segments[number], offset, length)
            if not entry.shared:
                return record
            shares = _shares(record, entry.prose)
            if len(shares) > 1:
                # Decoded spans take several times the room of their bytes.
                self._shared.put((address, length), shares, length if _skimmable(record) else 4 * length)
        return shares.get(entry.read_as or entry.trace_id, [])


def _shares(record: bytes, prose: bool) -> dict[str, Share]:
    glances, left = skim.skim([record])
    if not left and not prose:
        names = {spelled: trace_of(spelled) for spelled in {glance.trace_id for glance in glances}}
        if len(names) == 1:
            return dict.fromkeys(names.values(), record)
        return dict(skim.split(record, [names[glance.trace_id] for glance in glances]))
    spans: dict[str, list[Span]] = {}
    for span in decode(record, prose):
        spans.setdefault(span.trace_id, []).append(span)
    return dict(spans)


def _skimmable(record: bytes) -> bool:
    return not skim.skim([record])[1]


def _weight(entry: Entry, places: list[tuple[int, int]], spans: list[Span]) -> int:
    size = sum(length for _, length in places)
    return max(min(size, 16_000 * len(spans)) if entry.shared else size, 500 * len(spans))


def summaries_of(segments: Sequence[Segment], entries: Iterable[Entry]) -> Iterator[list[RunSummary]]:
    """A worker's job. No summary depends on damage, so it needs none of the index."""
    loader = Loader(segments, Flaws())
    yield [loader.summary(entry) for entry in entries]


def build(trace_id: str, records: Iterable[bytes]) -> Run:
    """One run from records that `runs_in` found it in, for a caller that keeps no index."""
    spans: list[Span] = []
    for record in records:
        share = _shares(record, prose=False).get(trace_id, [])
        spans += decode(share, position=len(spans)) if isinstance(share, bytes) else share
    return build_run(spans)
