"""MLflow 2 and 3 spans: flat spans whose every attribute value is JSON text."""

from typing import Any

from tracetui.formats import flat
from tracetui.formats.fields import Record
from tracetui.model import Span
from tracetui.payloads import loads


def matches(record: Record) -> bool:
    attributes = record.get("attributes")
    return isinstance(attributes, dict) and "mlflow.traceRequestId" in attributes and flat.matches(record)


def spans(record: Record, position: int) -> list[Span]:
    span = flat.span(record)
    span.attributes = {key: _decoded(value) for key, value in span.attributes.items()}
    return [span]


def _decoded(value: Any) -> Any:
    """Payloads stay text, as in every other container, until a convention asks for them."""
    if not isinstance(value, str) or value.startswith(("{", "[")):
        return value
    try:
        return loads(value)
    except ValueError:
        return value
