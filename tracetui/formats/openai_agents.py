"""What the OpenAI Agents SDK's own `export()` gives for a span or a trace."""

from tracetui.formats.fields import Record, instant, text
from tracetui.model import Span
from tracetui.payloads import prose


def matches(record: Record) -> bool:
    return record.get("object") in ("trace", "trace.span")


def spans(record: Record, position: int) -> list[Span]:
    if record["object"] == "trace":
        return []  # a header with no clock or status, which no span names as its parent
    data, error = record["span_data"], record.get("error")
    start, end = instant(record.get("started_at")), instant(record.get("ended_at"))
    span = Span(
        trace_id=text(record["trace_id"]),
        span_id=text(record["id"]),
        parent_id=text(record.get("parent_id")) or None,
        name=text(data.get("name") or data["type"]),
        start=start,
        end=end,
        running=start is not None and end is None,
        status="error" if error else "unset",
        status_message=_message(error) if error else "",
        attributes={f"span_data.{key}": value for key, value in data.items() if value is not None},
    )
    return [span]


def _message(error: Record) -> str:
    data = error.get("data") or {}
    return ": ".join(filter(None, (text(error.get("message")), prose(data.get("error") or data))))
