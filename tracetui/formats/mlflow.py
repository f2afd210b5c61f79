"""MLflow 2 and 3 spans: flat spans whose every attribute value is JSON text."""

from typing import Any

from tracetui.formats import flat
from tracetui.formats.fields import Record, attempt
from tracetui.model import Span
from tracetui.payloads import loads


def matches(record: Record) -> bool:
    if "info" in record:
        return isinstance(data := record.get("data"), dict) and "spans" in data
    attributes = record.get("attributes")
    return isinstance(attributes, dict) and "mlflow.traceRequestId" in attributes and flat.matches(record)


def spans(record: Record, position: int) -> list[Span]:
    listed = record["data"]["spans"] if "info" in record else [record]
    found = [span for raw in listed for span in attempt(flat.span, raw)]
    names = {span.name for span in found}
    for span in found:
        span.attributes = {key: _decoded(value) for key, value in span.attributes.items()}
        # MLflow 2 numbers the spans that share a name, and a tool's span is then no longer named for it.
        name, _, count = span.name.rpartition("_")
        if count.isdigit() and {f"{name}_1", f"{name}_2"} <= names:
            span.name = name
    return found


def _decoded(value: Any) -> Any:
    """Payloads stay text, as in every other container, until a convention asks for them."""
    if not isinstance(value, str) or value.startswith(("{", "[")):
        return value
    try:
        return loads(value)
    except ValueError:
        return value
