"""Where each run's spans or log records lie in an OTLP batch, so that one run is read without the rest."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from itertools import groupby

import stringzilla
from msgspec import Raw, Struct
from msgspec.json import Decoder

from tracetui.formats.skim import MISFITS, trace_of

_SPANS = b'{"resourceSpans":[{"scopeSpans":[%b]}]}', b'{"scope":%b,"spans":[%b]}'
_LOGS = b'{"resourceLogs":[{"scopeLogs":[%b]}]}', b'{"scope":%b,"logRecords":[%b]}'


class _Scope(Struct, gc=False, rename="camel"):
    scope: Raw = Raw(b"null")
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
    """Some 20 bytes for each element of a batch, and none of its payloads."""

    def __init__(self, rows: list[tuple[int, int, int, int]], scopes: list[bytes], logs: bool) -> None:
        """A row is the hash of an element's trace id, its offset, its length and its scope."""
        owners, *columns = zip(*sorted(rows), strict=True)
        self._owners = array("q", owners)
        self._offsets, self._lengths, self._scope_of = (array("I", column) for column in columns)
        self._scopes = scopes
        self._batch, self._scope = _LOGS if logs else _SPANS

    def cut(self, trace_id: str, read: Callable[[int, int], bytes]) -> bytes:
        """A batch that holds only this run. `read` takes an offset in the record, and a length."""
        own = range(bisect_left(self._owners, hash(trace_id)), bisect_right(self._owners, hash(trace_id)))
        scopes = []
        for scope, rows in groupby(own, self._scope_of.__getitem__):
            elements = b",".join(read(self._offsets[row], self._lengths[row]) for row in rows)
            scopes.append(self._scope % (self._scopes[scope], elements))
        return self._batch % b",".join(scopes)


def layout_of(record: bytes) -> Layout | None:
    """None for anything but a batch of several spans, or of several log records, in the usual spelling."""
    rows: list[tuple[int, int, int, int]] = []
    scopes: dict[bytes, int] = {}
    try:
        batch = _batch(record)
        if batch.resource_spans and batch.resource_logs:
            return None
        at = 0
        for resource in batch.resource_spans or batch.resource_logs:
            for scope in resource.scope_spans or resource.scope_logs:
                number = scopes.setdefault(bytes(scope.scope), len(scopes))
                for element in map(bytes, scope.spans or scope.log_records):
                    # msgspec does not say where a Raw lies, but each is a few bytes after the last.
                    at = stringzilla.find(record, element, at)
                    rows.append((hash(trace_of(_owned(element).trace_id)), at, len(element), number))
                    at += len(element)
    except MISFITS:
        return None
    return Layout(rows, list(scopes), logs=bool(batch.resource_logs)) if len(rows) > 1 else None
