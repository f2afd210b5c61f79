"""A skimmed span's kind, from the conventions' own classifier, asked once for each shape of span."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Any

from msgspec import Raw

from tracetui import conventions, messages
from tracetui.formats import otlp, skim
from tracetui.model import Kind, Part
from tracetui.payloads import loads

_KEY = attrgetter("key")
_LIST = ord("[")


class Shape:
    """What follows from a span's attribute keys alone."""

    def __init__(self, keys: Sequence[str], wrapped: bool) -> None:
        self.keys, self.wrapped = keys, wrapped
        self.deciding = [at for at, key in enumerate(keys) if key in conventions.KIND_KEYS]
        self.labelled = any(key in conventions.LABEL_KEYS for key in keys)
        self.may_fail = any(key in conventions.ERROR_KEYS for key in keys)

    def value(self, written: bytes | Raw) -> Any:
        return otlp.value(loads(bytes(written))) if self.wrapped else loads(bytes(written))


_shape = lru_cache(512)(Shape)


def markers_of(glance: skim.Glance) -> tuple[Shape, Kind]:
    attributes = glance.attributes
    if memoryview(attributes)[0] == _LIST:
        pairs = skim.pairs(attributes)
        shape = _shape(tuple(map(_KEY, pairs)), True)
        if len(shape.deciding) == 1:
            return _marked(shape, glance.name, bytes(pairs[shape.deciding[0]].value))
        return _marked(shape, glance.name, *[bytes(pairs[at].value) for at in shape.deciding])
    members = skim.members(attributes)
    shape = _shape(tuple(members), False)
    return _marked(shape, glance.name, *[bytes(members[shape.keys[at]]) for at in shape.deciding])


@lru_cache(4096)
def _marked(shape: Shape, name: str, *deciding: bytes) -> tuple[Shape, Kind]:
    return shape, conventions.kind_of(name, _markers(shape, deciding))


def _markers(shape: Shape, deciding: Sequence[bytes]) -> dict[str, Any]:
    stated = {shape.keys[at]: shape.value(value) for at, value in zip(shape.deciding, deciding, strict=True)}
    return dict.fromkeys(shape.keys, "") | stated


def opening_parts(model: skim.Glance, shape: Shape) -> Iterator[Part]:
    """A model call's messages, read only as far as they are asked for. Empty if the whole span is needed."""
    if shape.wrapped:
        values = [pair.value for pair in skim.pairs(model.attributes)]
    else:
        values = list(skim.members(model.attributes).values())
    positions, read = _opening(shape, model.name, *[bytes(values[at]) for at in shape.deciding])
    listed = read({shape.keys[at]: shape.value(values[at]) for at in positions}) if positions else None
    for message in listed if isinstance(listed, list) else ():
        if not isinstance(message, dict):
            return
        if message.get("role") != "system":
            yield from messages.parts_of(message)


@lru_cache(512)
def _opening(shape: Shape, name: str, *deciding: bytes) -> tuple[list[int], Any]:
    prefix, read = conventions.opening_reader(name, _markers(shape, deciding)) or (None, None)
    return [at for at, key in enumerate(shape.keys) if prefix and key.startswith(prefix)], read
