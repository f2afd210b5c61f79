"""Arize Phoenix's exports: flat spans whose OpenInference attributes were folded into objects."""

from tracetui.formats import flat
from tracetui.formats.fields import Record
from tracetui.model import Span
from tracetui.payloads import leaves


def matches(record: Record) -> bool:
    return "span_kind" in record and flat.matches(record)


def spans(record: Record, position: int) -> list[Span]:
    span = flat.span(record)
    unfolded = {".".join(map(str, path)): value for path, value in leaves(span.attributes)}
    span.attributes = {"openinference.span.kind": record["span_kind"], **unfolded}
    return [span]
