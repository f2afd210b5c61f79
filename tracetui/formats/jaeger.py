"""A trace from Jaeger's query API or its UI's download."""

from tracetui.formats.fields import (
    SPAN_DIGITS,
    TRACE_DIGITS,
    Record,
    identifier,
    nanoseconds,
    number,
    status_of,
    text,
)
from tracetui.model import Event, Span, SpanRef


def matches(record: Record) -> bool:
    return "spanID" in record and "operationName" in record


def spans(record: Record, position: int) -> list[Span]:
    own, tags = _ref(record), _tags(record.get("tags"))
    references = record.get("references") or ()
    # Jaeger stores OTel's links as FOLLOWS_FROM references, and so the parent of a consumer span too.
    ranked = [_ref(raw) for raw in sorted(references, key=lambda raw: raw.get("refType") != "CHILD_OF")]
    parent = next((ref for ref in ranked if ref.trace_id == own.trace_id), None)
    status = status_of(tags.pop("otel.status_code", None))
    failed = tags.pop("error", None) in (True, "true")
    start = int(record["startTime"]) * 1000
    span = Span(
        trace_id=own.trace_id,
        span_id=own.span_id,
        parent_id=parent.span_id if parent else identifier(record.get("parentSpanID")) or None,
        name=text(record["operationName"]),
        start=nanoseconds(start),
        end=nanoseconds(start + int(record.get("duration") or 0) * 1000),
        status="error" if failed else status,
        status_message=text(tags.pop("otel.status_description", None)),
        dropped=sum(int(tags.pop(f"otel.dropped_{what}_count", 0)) for what in ("attributes", "events")),
        attributes=tags,
        events=[_event(log) for log in record.get("logs") or ()],
        links=[ref for ref in ranked if ref is not parent],
    )
    return [span]


def _ref(raw: Record) -> SpanRef:
    """Jaeger leaves out an id's leading zeros."""
    trace_id, span_id = text(raw["traceID"]).zfill(TRACE_DIGITS), text(raw["spanID"]).zfill(SPAN_DIGITS)
    return SpanRef(identifier(trace_id, TRACE_DIGITS), identifier(span_id))


def _tags(tags: list[Record] | None) -> Record:
    return {
        text(tag["key"]): number(tag.get("value"), int) if tag.get("type") == "int64" else tag.get("value")
        for tag in tags or ()
    }


def _event(log: Record) -> Event:
    fields = _tags(log.get("fields"))
    return Event(text(fields.pop("event", None)), fields, nanoseconds(int(log.get("timestamp") or 0) * 1000))
