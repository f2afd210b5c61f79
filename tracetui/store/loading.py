"""Builds a run from its records with the real reader, and remembers the last few."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from tracetui.assembly import build_run
from tracetui.assembly.run import Described
from tracetui.formats import Foreign, Unreadable
from tracetui.model import Run, RunSummary, Span, TraceError
from tracetui.sources import Gone, Segment
from tracetui.store.damage import Flaw, Flaws, distinct, numbered
from tracetui.store.glance import runs_in
from tracetui.store.index import Entry
from tracetui.store.recent import Recent
from tracetui.store.records import decode, is_nameless, unpacked
from tracetui.store.shares import Shares
from tracetui.store.sieve import Sieve
from tracetui.store.summaries import quick_summary

RUN_BYTES = 1 << 20


class _Loaded(Struct):
    places: bytes = b""
    spans: list[Span] = []
    lost: list[Flaw] = []
    """The records that the index knows and that could not be read now."""
    described: Described = {}
    flaws: list[Flaw] = []
    run: Run | None = None


class Loader:
    def __init__(self, segments: Sequence[Segment], flaws: Flaws) -> None:
        self._segments, self._flaws = segments, flaws
        self._runs: Recent[_Loaded] = Recent(RUN_BYTES, heavy=2)
        self._shares = Shares(segments)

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
        now.flaws = distinct(now.lost + self._flaws_of(entry, now))
        if not now.run or now.flaws != known.flaws:
            # A run that may yet grow keeps its steps as they were before assembly.
            described = None if self._segments[-1].final else now.described
            now.run = build_run(now.spans, numbered(now.flaws, self._segments), described)
            self._runs.put(entry.trace_id, now, _weight(entry, now))
        return now.run

    @contextmanager
    def briefly(self, entry: Entry) -> Iterator[None]:
        """Drops the run afterwards, unless it was held before. Runs that linger are slow to free."""
        held = self.holds(entry)
        yield
        if not held:
            self._runs.drop(entry.trace_id)

    def holds(self, entry: Entry) -> bool:
        """Whether the run has been opened lately, so that opening it again costs little."""
        return self._runs.get(entry.trace_id) is not None

    def summary(self, entry: Entry) -> RunSummary:
        ordinary = entry.skimmed and not (entry.suspect or entry.read_as)
        if ordinary and not self.holds(entry) and (records := self.records(entry)):
            for sighting in runs_in(records, eager=True).runs.values():
                if quick := quick_summary(sighting):
                    return quick
        try:
            with self.briefly(entry):
                return self.run(entry).summary
        except Gone as error:
            lost = RunSummary(trace_id=entry.trace_id, start=entry.start or None, end=entry.end or None)
            return replace(lost, name="(gone)", status="failed" if entry.suspect else "ok", error=str(error))

    def records(self, entry: Entry) -> list[bytes] | None:
        """The bytes that hold this run and no other. None if they are gone, or cannot be cut out."""
        shares = list(self._shares.read(entry, entry.places))
        records = [share for share in shares if isinstance(share, bytes)]
        return records if len(records) == len(shares) else None

    def may_hold(self, entry: Entry, needles: Sequence[bytes]) -> bool:
        """For a run with a record that holds a needle: False if that is only in the record's other runs."""
        records = self.records(entry) if entry.shared and needles else None
        return not records or bool(Sieve(records).holding(needles))

    def _flaws_of(self, entry: Entry, loaded: _Loaded) -> list[Flaw]:
        if not self._flaws.by_segment or is_nameless(entry.read_as):
            return []
        rooted = any(not (span.parent_id or span.running or span.fragment) for span in loaded.spans)
        return self._flaws.of_run(entry.trace_id, unpacked(loaded.places), rooted)

    def _decoded(self, entry: Entry, places: bytes, known: _Loaded) -> _Loaded:
        spans, lost = list(known.spans), list(known.lost)
        new = places[len(known.places) :]
        for (address, length), share in zip(unpacked(new), self._shares.read(entry, new), strict=True):
            try:
                if isinstance(share, bytes):
                    share = decode(share, entry.prose, len(spans))
                elif isinstance(share, TraceError):
                    raise share
            except Gone as error:
                lost = lost or [Flaw(address, abs(length), str(error))]
                continue
            except (Unreadable, Foreign) as error:
                # The skim does not look inside payloads, so this may be the first that is known of it.
                lost.append(Flaw(address, abs(length), str(error), (entry.trace_id,)))
                self._flaws.add(lost[-1])
                share = error.kept if isinstance(error, Unreadable) else []
            spans += (replace(span, trace_id=entry.trace_id) for span in share) if entry.read_as else share
        return _Loaded(places, spans, lost, known.described)


def _weight(entry: Entry, loaded: _Loaded) -> int:
    """About the run's size in its source."""
    size = 0 if entry.shared else sum([abs(length) for _, length in unpacked(loaded.places)])
    return max(size, len(loaded.spans) * (4000 if entry.shared else 1000))


class Summariser:
    """A worker's job. It is sent no index, since no summary depends on damage, and keeps its caches."""

    def __init__(self, segments: Sequence[Segment]) -> None:
        self._segments = segments

    @cached_property
    def _loader(self) -> Loader:
        return Loader(self._segments, Flaws())

    def __call__(self, entries: Iterable[Entry]) -> Iterator[RunSummary]:
        return map(self._loader.summary, entries)
