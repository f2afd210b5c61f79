"""A transcript that was saved a message at a time, so that the whole file is the list."""

from typing import Any

from tracetui.formats import transcript
from tracetui.formats.block import Batch, Block
from tracetui.formats.fields import attempt, first, sound
from tracetui.model import Span
from tracetui.payloads import loads

_CONVERSATION = ("conversation_id", "session_id", "sessionId", "thread_id", "trace_id")
_SAMPLE = 1 << 18


def matches(data: bytes) -> bool:
    """Mostly JSON, with a message among the first few values. A log that prints one is not this."""
    records = _records(data[:_SAMPLE])
    if sum(map(len, records)) * 2 < len(data[:_SAMPLE]):
        return False
    return any(transcript.is_conversation([_value(record)]) for record in records[:10])


def decode(data: bytes, position: int) -> list[Span]:
    """One run, or one for each conversation that the lines name."""
    conversations: dict[str, list[Any]] = {}
    current: list[Any] = []
    for item in map(_value, _records(data)):
        if name := isinstance(item, dict) and first(item, *_CONVERSATION):
            # Lines before the first name, such as a system prompt, are of the first conversation.
            current = conversations.setdefault(str(name), [] if conversations else current)
        current.append(item)
    runs = enumerate(conversations.values() or [current], position)
    return sound([span for at, items in runs for span in attempt(transcript.run_of, items, {}, at)])


def _records(data: bytes) -> list[bytes]:
    batch = Batch()
    Block(data, 0, True, batch).frame()
    return batch.records


def _value(record: bytes) -> Any:
    """A broken line keeps its place, as a message that cannot be read, so later contexts have a gap."""
    try:
        return loads(record)
    except ValueError:
        return None
