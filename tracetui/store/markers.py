"""A skimmed span's kind, from the conventions' own classifier, asked once for each shape of span."""

from collections.abc import Sequence
from functools import lru_cache
from operator import attrgetter

from msgspec import Raw

from tracetui import conventions
from tracetui.formats import otlp, skim
from tracetui.model import Kind
from tracetui.payloads import loads

_KEY = attrgetter("key")
_MOST_KINDS = 256


class Shape:
    """What follows from a span's attribute keys alone."""

    def __init__(self, keys: Sequence[str]) -> None:
        self.keys = keys
        self.deciding = [at for at, key in enumerate(keys) if key in conventions.KIND_KEYS]
        self.labels = [at for at, key in enumerate(keys) if key in conventions.LABEL_KEYS]
        self.may_fail = any(key in conventions.ERROR_KEYS for key in keys)
        self.kinds: dict[tuple[object, ...], Kind] = {}


_shape = lru_cache(512)(Shape)


def markers_of(glance: skim.Glance) -> tuple[Shape, Kind]:
    values: Sequence[Raw]
    wrapped = memoryview(glance.attributes)[0] == ord("[")
    if wrapped:
        pairs = skim.pairs(glance.attributes)
        shape = _shape(tuple(map(_KEY, pairs)))
        values = [pairs[at].value for at in shape.deciding]
    else:
        members = skim.members(glance.attributes)
        shape = _shape(tuple(members))
        values = [members[shape.keys[at]] for at in shape.deciding]
    case = (glance.name, *map(bytes, values))
    if not (kind := shape.kinds.get(case)):
        attributes = dict.fromkeys(shape.keys, "")
        for at, value in zip(shape.deciding, map(loads, map(bytes, values)), strict=True):
            attributes[shape.keys[at]] = otlp.value(value) if wrapped else value
        kind = conventions.kind_of(glance.name, attributes)
        if len(shape.kinds) < _MOST_KINDS:
            shape.kinds[case] = kind
    return shape, kind
