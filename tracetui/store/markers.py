"""A skimmed span's kind, from the conventions' own classifier, asked once for each shape of span."""

from collections.abc import Sequence
from functools import lru_cache
from operator import attrgetter

from tracetui import conventions
from tracetui.formats import otlp, skim
from tracetui.model import Kind
from tracetui.payloads import loads

_KEY = attrgetter("key")
_LIST = ord("[")


class Shape:
    """What follows from a span's attribute keys alone."""

    def __init__(self, keys: Sequence[str]) -> None:
        self.keys = keys
        self.deciding = [at for at, key in enumerate(keys) if key in conventions.KIND_KEYS]
        self.labelled = any(key in conventions.LABEL_KEYS for key in keys)
        self.may_fail = any(key in conventions.ERROR_KEYS for key in keys)


_shape = lru_cache(512)(Shape)


def markers_of(glance: skim.Glance) -> tuple[Shape, Kind]:
    attributes = glance.attributes
    if wrapped := memoryview(attributes)[0] == _LIST:
        pairs = skim.pairs(attributes)
        shape = _shape(tuple(map(_KEY, pairs)))
        deciding = [bytes(pairs[at].value) for at in shape.deciding]
    else:
        members = skim.members(attributes)
        shape = _shape(tuple(members))
        deciding = [bytes(members[shape.keys[at]]) for at in shape.deciding]
    return shape, _kind(shape, wrapped, glance.name, *deciding)


@lru_cache(4096)
def _kind(shape: Shape, wrapped: bool, name: str, *deciding: bytes) -> Kind:
    attributes = dict.fromkeys(shape.keys, "")
    for at, value in zip(shape.deciding, map(loads, deciding), strict=True):
        attributes[shape.keys[at]] = otlp.value(value) if wrapped else value
    return conventions.kind_of(name, attributes)
