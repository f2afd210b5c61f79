"""OTLP/JSON spans and log records, in protobuf's camel or snake case, and Tempo's older names."""

from typing import Any

from tracetui.formats.fields import (
    TRACE_DIGITS,
    Foreign,
    Record,
    attempt,
    first,
    identifier,
    nanoseconds,
    number,
    status_of,
    text,
)
from tracetui.formats.logs import fragments
from tracetui.model import Event, Span, SpanRef

_SPAN_BATCHES = ("resourceSpans", "resource_spans", "batches")
_SPAN_SCOPES = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans", "instrumentation_library_spans")
_LOG_BATCHES = ("resourceLogs", "resource_logs")
_LOG_SCOPES = ("scopeLogs", "scope_logs", "instrumentationLibraryLogs")
_BATCHES = frozenset((*_SPAN_BATCHES, *_LOG_BATCHES, "resourceMetrics", "resource_metrics"))


def matches(record: Record) -> bool:
    return not _BATCHES.isdisjoint(record)


def spans(record: Record, position: int) -> list[Span]:
    if "resourceMetrics" in record or "resource_metrics" in record:
        raise Foreign("OTLP metrics")
    found, logs = [], False
    for scope in _scopes(record, _SPAN_BATCHES, _SPAN_SCOPES):
        for raw in scope.get("spans") or ():
            found += attempt(span, raw)
    if found and len(record) == 1:
        return found
    for scope in _scopes(record, _LOG_BATCHES, _LOG_SCOPES):
        for raw in first(scope, "logRecords", "log_records") or ():
            found += attempt(_log, raw)
            logs = True
    if logs and not found:
        raise Foreign("OTLP logs with no model messages")
    return found


def _scopes(record: Record, batches: tuple[str, ...], scopes: tuple[str, ...]) -> list[Record]:
    found: list[Record] = []
    for batch in first(record, *batches) or ():
        found += first(batch, *scopes) or ()
    return found


def span(raw: Record) -> Span:
    get = raw.get
    status = get("status") or {}
    start = nanoseconds(get("startTimeUnixNano") or get("start_time_unix_nano"))
    end = nanoseconds(get("endTimeUnixNano") or get("end_time_unix_nano"))
    events, links = get("events"), get("links")
    return Span(
        trace_id=identifier(get("traceId") or get("trace_id"), TRACE_DIGITS),
        span_id=identifier(get("spanId") or get("span_id")),
        parent_id=identifier(get("parentSpanId") or get("parent_span_id") or "") or None,
        name=text(get("name")),
        start=start,
        end=end,
        running=start is not None and end is None,
        status=status_of(status.get("code")),
        status_message=text(status.get("message", "")),
        attributes=attributes(get("attributes")),
        events=[_event(event) for event in events] if events else [],
        links=[_ref(link) for link in links] if links else [],
        dropped=_dropped(raw) + (sum(map(_dropped, events)) if events else 0),
    )


def _dropped(raw: Record) -> int:
    get = raw.get
    lost_attributes = get("droppedAttributesCount") or get("dropped_attributes_count") or 0
    lost_events = get("droppedEventsCount") or get("dropped_events_count") or 0
    return int(lost_attributes) + int(lost_events) if lost_attributes or lost_events else 0


def _event(raw: Record) -> Event:
    time = nanoseconds(first(raw, "timeUnixNano", "time_unix_nano"))
    return Event(text(raw.get("name")), attributes(raw.get("attributes")), time)


def _ref(raw: Record) -> SpanRef:
    trace_id = identifier(first(raw, "traceId", "trace_id"), TRACE_DIGITS)
    return SpanRef(trace_id, identifier(first(raw, "spanId", "span_id")))


def _log(raw: Record) -> list[Span]:
    return fragments(
        _ref(raw),
        first(raw, "eventName", "event_name"),
        value(raw.get("body")),
        attributes(raw.get("attributes")),
        nanoseconds(raw.get("timeUnixNano")) or nanoseconds(raw.get("observedTimeUnixNano")),
    )


def attributes(pairs: list[Record] | None) -> dict[str, Any]:
    found = {}
    for pair in pairs or ():
        wrapped = pair.get("value")
        plain = wrapped.get("stringValue") if wrapped else None
        key = pair["key"] + ""  # refuses a key that is no text
        found[key] = value(wrapped) if plain is None else plain
    return found


def value(wrapped: Record | None) -> Any:
    """The plain value in an `AnyValue`."""
    if wrapped and len(wrapped) == 1:
        if "stringValue" in wrapped:
            return wrapped["stringValue"]
        if "intValue" in wrapped:
            return number(wrapped["intValue"], int)
    top: list[Any] = [wrapped]
    pending: list[tuple[Any, Any]] = [(top, 0)]
    for holder, key in pending:
        plain: Any
        kind, plain = next(iter(holder[key].items())) if holder[key] else ("", None)
        if kind in ("intValue", "int_value"):
            plain = number(plain, int)
        elif kind in ("doubleValue", "double_value"):
            plain = number(plain, float)
        elif kind in ("arrayValue", "array_value"):
            plain = list(plain.get("values") or ())
            pending += [(plain, index) for index in range(len(plain))]
        elif kind in ("kvlistValue", "kvlist_value"):
            plain = {text(pair["key"]): pair.get("value") for pair in plain.get("values") or ()}
            pending += [(plain, name) for name in plain]
        holder[key] = plain
    return top[0]
