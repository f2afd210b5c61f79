"""What a skimmed span's keys say of it. The conventions are asked once for each shape of span."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from msgspec import Raw, Struct

from tracetui import conventions, messages
from tracetui.formats import otlp, skim
from tracetui.formats.skim import Glance
from tracetui.model import Kind, Part
from tracetui.payloads import loads


class Marks(Struct, gc=False):
    """Attributes are given by their position and their key."""

    kind: Kind
    may_fail: bool
    """It can have failed with no status and no exception to say so."""
    labels: list[tuple[int, str]]
    states_run: bool
    """It has attributes of the run as a whole, such as its input."""
    opening: list[tuple[int, str]]
    """The attributes that hold a model call's messages, if `read_opening` can list them from those."""
    read_opening: Callable[[dict[str, Any]], Any] | None


class _Shape:
    def __init__(self, *keys: str) -> None:
        self.keys = keys
        self.deciding = [at for at, key in enumerate(keys) if key in conventions.KIND_KEYS]


_shape = lru_cache(1024)(_Shape)


def marks_of(glance: Glance) -> Marks:
    attributes = skim.keyed(glance)
    if isinstance(attributes, dict):
        shape = _shape(*attributes)
        return _marks(
            shape, glance.name, False, *[bytes(attributes[shape.keys[at]]) for at in shape.deciding]
        )
    shape = _shape(*[pair.key for pair in attributes])
    if len(shape.deciding) == 1:
        return _marks(shape, glance.name, True, bytes(attributes[shape.deciding[0]].value))
    return _marks(shape, glance.name, True, *[bytes(attributes[at].value) for at in shape.deciding])


@lru_cache(4096)
def _marks(shape: _Shape, name: str, wrapped: bool, *deciding: bytes) -> Marks:
    keys = shape.keys
    stated = {keys[at]: _value(value, wrapped) for at, value in zip(shape.deciding, deciding, strict=True)}
    markers = dict.fromkeys(keys, "") | stated
    kind = conventions.kind_of(name, markers)
    prefix, read = conventions.opening_reader(name, markers) or ("", None)
    return Marks(
        kind=kind,
        may_fail=kind == "tool" or any(key in conventions.ERROR_KEYS for key in keys),
        labels=[(at, key) for at, key in enumerate(keys) if key in conventions.LABEL_KEYS],
        states_run=any(key.startswith("run.") for key in keys),
        opening=[(at, key) for at, key in enumerate(keys) if prefix and key.startswith(prefix)],
        read_opening=read,
    )


def _value(written: bytes | Raw, wrapped: bool) -> Any:
    return otlp.value(loads(written)) if wrapped else loads(written)


def chosen(glance: Glance, wanted: Sequence[tuple[int, str]]) -> dict[str, Any]:
    """Some of a span's attributes, read."""
    attributes = skim.keyed(glance)
    if isinstance(attributes, dict):
        return {key: _value(attributes[key], False) for _, key in wanted}
    return {key: _value(attributes[at].value, True) for at, key in wanted}


def opening_parts(model: Glance, marks: Marks) -> Iterator[Part]:
    """A model call's messages, read only as far as they are asked for. Empty if the whole span is needed."""
    listed = marks.read_opening(chosen(model, marks.opening)) if marks.read_opening else None
    for message in listed if isinstance(listed, list) else ():
        if not isinstance(message, dict):
            return
        if message.get("role") != "system":
            yield from messages.parts_of(message)
