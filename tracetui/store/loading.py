"""Builds a run from its records with the real reader, and remembers the last few."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from tracetui.assembly import build_run
from tracetui.formats import Foreign, Unreadable, framing, skim
from tracetui.model import Run, RunSummary, Span
from tracetui.sources import Gone, Segment
from tracetui.store.damage import Flaw, Flaws, numbered
from tracetui.store.glance import runs_in, trace_of
from tracetui.store.index import Entry
from tracetui.store.recent import Recent
from tracetui.store.records import decode, is_nameless, located, unpacked
from tracetui.store.summaries import quick_summary

Share = bytes | list[Span]
"""One run's part of a record: a smaller record where it can be cut, else the decoded spans."""

RUN_BYTES = 2 << 20
_SHARED_BYTES = 8 << 20


class _Loaded(Struct):
    places: bytes = b""
    spans: list[Span] = []
    lost: list[Flaw] = []
    """The records that the index knows and that could not be read now."""
    flaws: list[Flaw] = []
    run: Run | None = None


class Loader:
    def __init__(self, segments: Sequence[Segment], flaws: Flaws) -> None:
        self._segments, self._flaws = segments, flaws
        self._runs: Recent[_Loaded] = Recent(RUN_BYTES, at_least=2)
        self._shared: Recent[dict[str, Share]] = Recent(_SHARED_BYTES, at_least=3)

    def run(self, entry: Entry) -> Run:
        """The same object for as long as the run is unchanged. Raises Gone if none of it can be read."""
        places = bytes(entry.places)
        known = self._runs.get(entry.trace_id)
        if not known or not places.startswith(known.places):
            known = _Loaded()
        # A run that has grown is decoded only from where it had got to.
        now = self._decoded(entry, places, known) if places != known.places else replace(known)
        if not now.spans:
            reason = now.lost[0].reason if now.lost else "its file has changed"
            raise Gone(f"run {entry.trace_id} cannot be read: {reason}")
        now.flaws = now.lost + self._flaws_of(entry, now)
        if not now.run or now.flaws != known.flaws:
            now.run = build_run(now.spans, numbered(now.flaws, self._segments))
            self._runs.put(entry.trace_id, now, _weight(entry, now))
        return now.run

    def summary(self, entry: Entry) -> RunSummary:
        records = None if entry.suspect or entry.read_as else self.records(entry)
        if records and _skimmable(records[0]):
            for sighting in runs_in(records).runs.values():
                if quick := quick_summary(sighting):
                    return quick
        try:
            return self.run(entry).summary
        except Gone as error:
            lost = RunSummary(trace_id=entry.trace_id, start=entry.start or None, end=entry.end or None)
            return replace(lost, name="(gone)", status="failed" if entry.suspect else "ok", error=str(error))

    def records(self, entry: Entry) -> list[bytes] | None:
        """The bytes that hold this run and no other. None if they are gone, or cannot be cut out."""
        try:
            shares = [self._share(entry, *place) for place in unpacked(entry.places)]
        except (Gone, Unreadable, Foreign):
            return None
        records = [share for share in shares if isinstance(share, bytes)]
        return records if len(records) == len(shares) else None

    def _flaws_of(self, entry: Entry, loaded: _Loaded) -> list[Flaw]:
        if not self._flaws.by_segment or is_nameless(entry.read_as):
            return []
        rooted = any(not (span.parent_id or span.running or span.fragment) for span in loaded.spans)
        return self._flaws.of_run(entry.trace_id, unpacked(loaded.places), rooted)

    def _decoded(self, entry: Entry, places: bytes, known: _Loaded) -> _Loaded:
        spans, lost = list(known.spans), list(known.lost)
        for address, length in unpacked(places[len(known.places) :]):
            try:
                share = self._share(entry, address, length)
                share = decode(share, entry.prose, len(spans)) if isinstance(share, bytes) else share
            except (Gone, Unreadable, Foreign) as error:
                if not lost or lost[-1].reason != str(error):
                    lost.append(Flaw(address, length, str(error)))
                continue
            spans += (replace(span, trace_id=entry.trace_id) for span in share) if entry.read_as else share
        return _Loaded(places, spans, lost)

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


def _weight(entry: Entry, loaded: _Loaded) -> int:
    """About the run's size in its source."""
    size = 0 if entry.shared else sum(length for _, length in unpacked(loaded.places))
    return max(size, len(loaded.spans) * (4000 if entry.shared else 1000))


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
