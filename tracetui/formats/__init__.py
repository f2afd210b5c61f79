"""Bytes to spans. A container is a module with `matches` and `spans`, and one line in `CONTAINERS`."""

from typing import Any, Protocol

from tracetui import messages
from tracetui.formats import (
    flat,
    jaeger,
    langfuse,
    logs,
    mlflow,
    openai_agents,
    otlp,
    phoenix,
    recorded,
    steps,
    transcript,
)
from tracetui.formats.fields import Foreign, Record, Unreadable, identified
from tracetui.model import Span
from tracetui.payloads import loads

__all__ = ["Foreign", "Unreadable", "decode"]


class Container(Protocol):
    def matches(self, record: Record) -> bool: ...

    def spans(self, record: Record, position: int) -> list[Span]: ...


CONTAINERS: tuple[Container, ...] = (
    recorded,
    otlp,
    mlflow,
    phoenix,
    logs,
    flat,
    steps,
    jaeger,
    openai_agents,
    langfuse,
    transcript,
)

# Keys under which query APIs and exports put their records.
_ENVELOPES = ("spans", "data", "traces", "trace", "result", "results", "runs")


def decode(record: bytes, position: int = 0) -> list[Span]:
    """The spans in one JSON value. `position` is its ordinal in the source, and names a run with no id."""
    try:
        value = loads(record)
    except UnicodeDecodeError as error:
        raise Unreadable(f"byte {error.start + 1} is not UTF-8; save the file as UTF-8") from None
    except ValueError as error:
        raise Unreadable(f"broken JSON: {error}") from None
    try:
        return [
            span if span.span_id and span.trace_id else identified(span) for span in _read(value, position)
        ]
    except KeyError as error:
        raise Unreadable(f"the field {error} is missing") from None
    except (TypeError, ValueError, AttributeError, OverflowError, RecursionError) as error:
        raise Unreadable(f"a field has the wrong type or value: {str(error)[:80]}") from None


def _container_of(record: Record) -> Container | None:
    for container in CONTAINERS:
        if container.matches(record):
            return container
    return None


def _read(value: Any, position: int) -> list[Span]:
    found: list[Span] = []
    foreign = None
    records = 0
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, list):
            if not transcript.is_conversation(item):
                pending += reversed(item)
                continue
            item = {"messages": item}
        if not isinstance(item, dict):
            continue
        if container := _container_of(item):
            try:
                found += container.spans(item, position + records)
                records += 1
            except Foreign as error:
                foreign = error
        elif messages.is_message(item):
            foreign = Foreign("single chat messages, where a transcript is one JSON list of them")
        else:
            pending += [item[key] for key in _ENVELOPES if key in item]
    if not records:
        raise foreign or Foreign("JSON of no known trace format")
    return found
