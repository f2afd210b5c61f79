"""One JSON object a span: our own format, the OTel console exporter, and the lists that others dump."""

from tracetui.formats import otlp
from tracetui.formats.fields import TRACE_DIGITS, Record, first, identifier, instant, status_of, text
from tracetui.model import Event, Span, SpanRef

_STARTS = ("start_time", "startTime", "start_time_unix_nano", "startTimeUnixNano", "start_time_ns")
_ENDS = ("end_time", "endTime", "end_time_unix_nano", "endTimeUnixNano", "end_time_ns")
_PARENTS = ("parent_span_id", "parent_id", "parentSpanId", "parentId", "parent", "parentSpanContext")
_SPAN_KEYS = frozenset((*_STARTS, *_PARENTS, "attributes"))
_DROPPED = ("dropped_attributes_count", "droppedAttributesCount", "dropped_attributes")


def matches(record: Record) -> bool:
    # A structured log line also names its trace and span, but has no start, parent or attributes.
    ids = _ids(record)
    has_id = "span_id" in ids or "spanId" in ids or "context.span_id" in ids
    return has_id and ("name" in record or not _SPAN_KEYS.isdisjoint(record)) and not _is_log(record)


def _is_log(record: Record) -> bool:
    return ("message" in record or "msg" in record or "level" in record) and first(record, *_STARTS) is None


def spans(record: Record, position: int) -> list[Span]:
    return [span(record)]


def span(raw: Record) -> Span:
    own = _ref(raw)
    parent = first(raw, *_PARENTS)
    start, end = instant(first(raw, *_STARTS)), instant(first(raw, *_ENDS))
    status = raw.get("status")
    if not isinstance(status, dict):
        status = {"code": status or raw.get("status_code"), "message": raw.get("status_message")}
    return Span(
        trace_id=own.trace_id,
        span_id=own.span_id,
        parent_id=(_ref(parent).span_id if isinstance(parent, dict) else identifier(parent)) or None,
        name=text(raw.get("name")),
        start=start,
        end=end,
        running=start is not None and end is None,
        status=status_of(first(status, "code", "status_code")),
        status_message=text(first(status, "message", "description")),
        attributes=_attributes(raw),
        events=[_event(event) for event in first(raw, "events", "span_events") or ()],
        links=[_ref(link) for link in raw.get("links") or ()],
        dropped=int(first(raw, *_DROPPED) or 0),
    )


def _ids(raw: Record) -> Record:
    context = raw.get("context")
    return context if isinstance(context, dict) and "span_id" not in raw else raw


def _ref(raw: Record) -> SpanRef:
    ids = _ids(raw)
    return SpanRef(
        identifier(first(ids, "trace_id", "traceId", "context.trace_id"), TRACE_DIGITS),
        identifier(first(ids, "span_id", "spanId", "context.span_id")),
    )


def _attributes(raw: Record) -> Record:
    found = raw.get("attributes")
    if isinstance(found, dict):
        return found
    if found is None:  # a data frame's row, with a column for each attribute
        columns = ((key, value) for key, value in raw.items() if key.startswith("attributes."))
        return {key.removeprefix("attributes."): value for key, value in columns if value is not None}
    return otlp.attributes(found)


def _event(raw: Record) -> Event:
    time = instant(first(raw, "timestamp", "time", "time_unix_nano", "timeUnixNano"))
    return Event(text(first(raw, "name", "event_name")), _attributes(raw), time)
