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
from tracetui.formats.fields import Foreign, Record, Unreadable, attempt, sound
from tracetui.model import Span
from tracetui.payloads import loads

__all__ = ["Foreign", "Unreadable", "decode", "transcript_id"]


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
    return sound(attempt(_read, value, position))


def transcript_id(record: bytes, position: int) -> str | None:
    """The trace id that `decode` would give a record that is one transcript, without reading its messages."""
    try:
        value = loads(record) if b'"role"' in record else None
    except ValueError:
        return None
    value = {"messages": value} if transcript.is_conversation(value) else value
    if isinstance(value, dict) and _container_of(value) is transcript and transcript.has_prompt(value):
        return transcript.trace_id(value, position)
    return None


def _container_of(record: Record) -> Container | None:
    for container in CONTAINERS:
        if container.matches(record):
            return container
    return None


def _read(value: Any, position: int) -> list[Span]:
    if isinstance(value, dict) and (container := _container_of(value)):
        return attempt(container.spans, value, position)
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
                found += attempt(container.spans, item, position + records)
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
