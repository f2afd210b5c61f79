"""Log records that carry a model call's messages. The console exporter's spelling is read here too."""

from typing import Any

from tracetui.formats.fields import TRACE_DIGITS, Foreign, Record, first, identifier, instant, text
from tracetui.model import Event, Span, SpanRef


def matches(record: Record) -> bool:
    return "body" in record and "span_id" in record and "start_time" not in record


def spans(record: Record, position: int) -> list[Span]:
    found = fragments(
        SpanRef(identifier(record.get("trace_id"), TRACE_DIGITS), identifier(record["span_id"])),
        record.get("event_name"),
        record["body"],
        record.get("attributes") or {},
        instant(first(record, "timestamp", "observed_timestamp")),
    )
    if not found:
        raise Foreign("log records with no model messages")
    return found


def fragments(owner: SpanRef, name: Any, body: Any, attributes: Record, time: int | None) -> list[Span]:
    """The record as an event of the span that it belongs to. An ordinary log line gives none."""
    name = text(name or attributes.get("event.name"))
    if not (name.startswith("gen_ai.") and owner.trace_id and owner.span_id):
        return []
    fields = body if isinstance(body, dict) else {"content": body} if body else {}
    event = Event(name, {**attributes, **fields}, time)
    return [Span(trace_id=owner.trace_id, span_id=owner.span_id, events=[event], fragment=True)]
