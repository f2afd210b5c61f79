"""Where each run's spans or log records lie in an OTLP batch, so that one run is read without the rest."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence

import stringzilla
from msgspec import Raw, Struct
from msgspec.json import Decoder

from tracetui.formats.extent import value_end
from tracetui.formats.skim import MISFITS, Glance, trace_of

_SPANS = b'{"resourceSpans":[{"scopeSpans":[{"spans":[%b]}]}]}'
_LOGS = b'{"resourceLogs":[{"scopeLogs":[{"logRecords":[%b]}]}]}'
_OPENING = b'{"traceId"'


class _Scope(Struct, gc=False, rename="camel"):
    spans: list[Raw] = []
    log_records: list[Raw] = []


class _Resource(Struct, gc=False, rename="camel", forbid_unknown_fields=True):
    resource: Raw = Raw(b"null")
    schema_url: str = ""
    scope_spans: list[_Scope] = []
    scope_logs: list[_Scope] = []


class _Batch(Struct, gc=False, rename="camel", forbid_unknown_fields=True):
    resource_spans: list[_Resource] = []
    resource_logs: list[_Resource] = []


class _Owned(Struct, gc=False, rename="camel"):
    trace_id: str


_batch = Decoder(_Batch).decode
_owned = Decoder(_Owned).decode


class Layout:
    """Some 16 bytes for each element of a batch, and none of its payloads."""

    def __init__(self, rows: list[tuple[int, int, int]], logs: bool) -> None:
        """A row is the hash of an element's trace id, its offset and its length."""
        owners, *columns = zip(*sorted(rows), strict=True)
        self._owners = array("q", owners)
        self._offsets, self._lengths = (array("I", column) for column in columns)
        self._batch = _LOGS if logs else _SPANS

    def cut(self, trace_id: str, read: Callable[[int, int], bytes]) -> bytes:
        """A batch that holds only this run. `read` takes an offset in the record, and a length."""
        own = range(bisect_left(self._owners, hash(trace_id)), bisect_right(self._owners, hash(trace_id)))
        return self._batch % b",".join(read(self._offsets[row], self._lengths[row]) for row in own)


def layout_of(record: bytes) -> Layout | None:
    """None for anything but a batch of several spans, or of several log records, in the usual spelling."""
    rows: list[tuple[int, int, int]] = []
    try:
        batch = _batch(record)
        if batch.resource_spans and batch.resource_logs:
            return None
        at = 0
        for resource in batch.resource_spans or batch.resource_logs:
            for scope in resource.scope_spans or resource.scope_logs:
                for element in map(bytes, scope.spans or scope.log_records):
                    # msgspec does not say where a Raw lies, but each is a few bytes after the last.
                    at = stringzilla.find(record, element, at)
                    rows.append((hash(trace_of(_owned(element).trace_id)), at, len(element)))
                    at += len(element)
    except MISFITS:
        return None
    return Layout(rows, logs=bool(batch.resource_logs)) if len(rows) > 1 else None


def span_bounds(record: bytes, glances: Sequence[Glance]) -> list[int] | None:
    """Where each of a skimmed batch's spans starts, and where the last one ends, without parsing it again.

    Every span and link has a `traceId`, and protobuf writes it first. If the record has just that many, and
    each opens an object, those are the objects. None if not.
    """
    expected = len(glances) + sum([len(glance.links) for glance in glances if glance.links])
    if stringzilla.count(record, _OPENING[1:]) != expected or stringzilla.count(record, _OPENING) != expected:
        return None
    bounds, at = [], 0
    for glance in glances:
        bounds.append(at := stringzilla.find(record, _OPENING, at + 1))
        for _ in glance.links:
            at = stringzilla.find(record, _OPENING, at + 1)
    return [*bounds, value_end(record, bounds[-1])]


def alone(piece: bytes) -> bytes:
    """A record of the one span between two of those bounds."""
    span = piece.rstrip(b", \t\r\n")
    # After a scope's last span comes the opening of the next scope.
    return _SPANS % (span[: value_end(span, 0)] if span.endswith(b"[") else span)
