"""A quick look at the two commonest containers, OTLP and the span format, that leaves payloads unparsed.

The structs take only the usual spelling of each. Any other record is left over for `formats.decode`.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Annotated, Any, Generic, Literal, TypeVar

from msgspec import DecodeError, Meta, Raw, Struct, field
from msgspec.json import Decoder, encode

from tracetui.formats import flat
from tracetui.formats.fields import NO_TRACE, TRACE_DIGITS, Unreadable, identifier, instant
from tracetui.model import Span
from tracetui.payloads import loads

MISFITS = (DecodeError, RecursionError, ValueError, OverflowError, Unreadable)
_NOTHING = Raw(b"[]")
_Held = TypeVar("_Held")
_Time = Annotated[int, Meta(ge=0, le=2**63 - 1)]


class Status(Struct, frozen=True, gc=False):
    code: int | str | None = 0


class Link(Struct, gc=False, rename="camel"):
    trace_id: str


class _FlatLink(Struct, gc=False):
    trace_id: str


class Pair(Struct, gc=False):
    key: str
    value: Raw = Raw(b"null")


Keyed = tuple[Pair, ...] | dict[str, Raw]
"""A span's attributes with their keys read and their values not: as OTLP lists them, or as an object."""
_keyed = Decoder(Keyed).decode


class Glance(Struct, gc=False, rename="camel"):
    """What the index needs of one span. Ids are as the record spelled them, and a time of 0 is none."""

    trace_id: str
    span_id: str
    start: _Time = field(name="startTimeUnixNano")
    end: _Time = field(name="endTimeUnixNano")
    parent_id: str | None = field(name="parentSpanId", default=None)
    name: str = ""
    status: Status = Status()
    attributes: Any = ()
    """`Raw` or `Keyed`; or the whole `Span`, where the real reader has decoded it."""
    events: Raw = _NOTHING
    links: tuple[Link, ...] = ()
    record: int = field(name="tracetui.record", default=0)
    """Which of the skimmed records holds it."""


class _RawGlance(Glance):
    attributes: Raw = _NOTHING


class _KeyedGlance(Glance):
    attributes: tuple[Pair, ...] = ()


class _Scope(Struct, Generic[_Held], gc=False):
    spans: tuple[_Held, ...] = ()


class _Resource(Struct, Generic[_Held], gc=False, rename="camel"):
    scope_spans: tuple[_Scope[_Held], ...]


class _Batch(Struct, Generic[_Held], gc=False, rename="camel", forbid_unknown_fields=True):
    resource_spans: tuple[_Resource[_Held], ...]


class _Flat(Struct, Generic[_Held], gc=False, forbid_unknown_fields=True):
    trace_id: str
    span_id: str
    name: str
    start_time: str | int | float
    end_time: str | int | float | None = None
    parent_span_id: str | None = None
    status: dict[Literal["code", "message"], str | int | None] = {}
    attributes: _Held = ()  # type: ignore[assignment]
    events: Raw = _NOTHING
    links: tuple[_FlatLink, ...] = ()
    tracetui: Literal[1] = 1


@cache
def _decoders(keyed: bool) -> tuple[Callable[[bytes], _Batch[Any]], Callable[[bytes], _Flat[Any]]]:
    batch: Any
    span: Any
    batch, span = (_Batch[_KeyedGlance], _Flat[dict[str, Raw]]) if keyed else (_Batch[_RawGlance], _Flat[Raw])
    # Not strict, because OTLP quotes its times.
    return Decoder(batch, strict=False).decode, Decoder(span).decode


def skim(records: Sequence[bytes], keyed: bool = False) -> tuple[list[Glance], list[int]]:
    """A glance at each span of these records, and the positions of the records that are left over.

    Reading the attributes' keys as well costs a third more, and half as much as coming back for them.
    """
    read_batch, read_flat = _decoders(keyed)
    glances: list[Glance] = []
    left: list[int] = []
    otlp = False
    for position, record in enumerate(records):
        try:
            # A record is nearly always of the same kind as the one before it.
            if not otlp and not (otlp := record.find(b'"resourceSpans"', 0, 64) >= 0):
                glances.append(_from_flat(read_flat(record), position))
                continue
            for resource in read_batch(record).resource_spans:
                for scope in resource.scope_spans:
                    for glance in scope.spans:
                        glance.record = position
                        glances.append(glance)
        except MISFITS:
            left.append(position)
            otlp = False
    return glances, left


def keyed(glance: Glance) -> Keyed | Span:
    if type(glance.attributes) is Raw:
        glance.attributes = _keyed(glance.attributes)
    attributes: Keyed | Span = glance.attributes
    return attributes


def payloads(glance: Glance) -> bytes:
    """The attributes and events, as JSON."""
    return encode({"attributes": glance.attributes, "events": glance.events})


def trace_of(spelled: str) -> str:
    """A trace id as the real reader gives it."""
    return identifier(spelled, TRACE_DIGITS) or NO_TRACE


def _from_flat(span: _Flat[Any], position: int) -> Glance:
    return Glance(
        span.trace_id,
        span.span_id,
        instant(span.start_time) or 0,
        instant(span.end_time) or 0,
        span.parent_span_id,
        span.name,
        Status(span.status.get("code")),
        span.attributes,
        span.events,
        tuple(Link(link.trace_id) for link in span.links) if span.links else (),
        position,
    )


def of_span(span: Span, position: int) -> Glance:
    """The glance at a span that the real reader has decoded. Its status and links are left in the span."""
    start, end = span.start or 0, span.end or 0
    return Glance(
        span.trace_id, span.span_id, start, end, span.parent_id, span.name, attributes=span, record=position
    )


def opened(glance: Glance) -> Span:
    """The span's name, attributes and events, which are all that a convention needs to say what it did."""
    if isinstance(glance.attributes, Span):
        return glance.attributes
    return flat.span({"span_id": glance.span_id, "name": glance.name, **loads(payloads(glance))})
