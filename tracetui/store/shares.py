"""Reads one run's share of a record that may hold many runs, without going through the rest each time."""

from collections.abc import Iterator, Sequence

from tracetui.formats import Foreign, Unreadable, framing
from tracetui.formats.block import standalone
from tracetui.formats.skim_batch import Layout, alone, layout_of
from tracetui.model import Span, TraceError
from tracetui.sources import Gone, Segment
from tracetui.store.index import Entry
from tracetui.store.recent import Recent
from tracetui.store.records import PLACE_BYTES, address_of, decode, located, unpacked

Share = bytes | list[Span]
"""A record that holds only the run where one can be cut out, else its decoded spans."""

_AT_ONCE = 32
_SMALL = 8 << 10
_DECODED_BYTES = 4 << 20


class _Decoded:
    """A record that could not be cut, as the spans of each of its runs."""

    def __init__(self, record: bytes, prose: bool) -> None:
        self._runs: dict[str, list[Span]] = {}
        self._error: Unreadable | None = None
        try:
            spans = decode(record, prose)
        except Unreadable as error:
            spans, self._error = error.kept, error
        for span in spans:
            self._runs.setdefault(span.trace_id, []).append(span)

    def share(self, trace_id: str) -> list[Span]:
        spans = self._runs.get(trace_id, [])
        if self._error and (not spans or trace_id in self._error.losers):
            raise Unreadable(str(self._error), spans, [trace_id])
        return spans


class Shares:
    def __init__(self, segments: Sequence[Segment]) -> None:
        self._segments = segments
        self._layouts: dict[int, tuple[Layout, int]] = {}
        """For each batch that has been read, its layout and the offset that this counts from."""
        self._decoded: Recent[_Decoded] = Recent(_DECODED_BYTES, heavy=2)

    def read(self, entry: Entry, places: bytes | bytearray) -> Iterator[Share | TraceError]:
        """The run's share of the record at each place, or what is wrong with that record."""
        for at in range(0, len(places), _AT_ONCE * PLACE_BYTES):
            some = list(unpacked(places[at : at + _AT_ONCE * PLACE_BYTES]))
            if not entry.shared and (records := self._together(some)):
                yield from records
                continue
            for address, length in some:
                try:
                    yield self._share(entry, address, length)
                except (Gone, Unreadable, Foreign) as error:
                    yield error

    def _together(self, places: list[tuple[int, int]]) -> list[bytes] | None:
        """Whole records of one segment, with one check that it is unchanged. None if it takes more care."""
        number = located(min(places)[0])[0]
        base = address_of(number, 0)
        if located(max(places)[0])[0] != number:
            return None
        try:
            records = self._segments[number].read_each([(at - base, abs(length)) for at, length in places])
        except Gone:
            return None
        return [
            (standalone if place[1] > 0 else alone)(one) for one, place in zip(records, places, strict=True)
        ]

    def _share(self, entry: Entry, address: int, length: int) -> Share:
        number, offset = located(address)
        segment, trace_id = self._segments[number], entry.read_as or entry.trace_id
        if length < 0:
            return alone(segment.read(offset, -length))
        if not entry.shared:
            return framing.reread(segment, offset, length)
        if placed := self._layouts.get(address):
            return placed[0].cut(trace_id, lambda at, size: segment.read(placed[1] + at, size))
        if decoded := self._decoded.get((address, length)):
            return decoded.share(trace_id)
        record = framing.reread(segment, offset, length)
        layout = None if entry.prose else layout_of(record)
        if layout and (lead := framing.lead_of(record, length)) is not None:
            if length > _SMALL:
                self._layouts[address] = layout, offset - lead
            return layout.cut(trace_id, lambda at, size: record[at : at + size])
        decoded = _Decoded(record, entry.prose)
        self._decoded.put((address, length), decoded, length)
        return decoded.share(trace_id)
