"""What the recorder writes: flat spans that each say which version of the format they are in."""

from tracetui.formats import flat
from tracetui.formats.fields import Record, Unreadable
from tracetui.model import Span

VERSION = 1


def matches(record: Record) -> bool:
    return type(record.get("tracetui")) is int


def spans(record: Record, position: int) -> list[Span]:
    if record["tracetui"] > VERSION:
        raise Unreadable(
            f"a newer tracetui recorded this, in format {record['tracetui']}; "
            f"this one reads up to {VERSION}, so upgrade it"
        )
    span = flat.span(record)
    span.contracted = True
    return [span]
