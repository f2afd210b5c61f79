"""What a skimmed span's keys say of it. The conventions are asked once for each shape of span."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from msgspec import Raw, Struct

from tracetui import conventions, messages
from tracetui.conventions.shapes import ByKeys
from tracetui.formats import otlp, skim
from tracetui.formats.skim import Glance
from tracetui.model import Kind, Part, Span
from tracetui.payloads import loads

_MOST_NAMES, _MOST_KEYS = 256, 200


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


class _Shape(dict[tuple[Any, ...], Marks]):
    """The marks of the spans with these keys: by a span's name, then the values that decide its kind."""

    def __init__(self, read: Callable[[Any], Any], keys: tuple[str, ...]) -> None:
        self.read, self.names = read, keys
        self.deciding = [at for at, key in enumerate(keys) if key in conventions.KIND_KEYS]

    def __missing__(self, stated: tuple[Any, ...]) -> Marks:
        if len(self) > _MOST_NAMES:
            self.clear()
        marks = self[stated] = _marks(self, *stated)
        return marks


def _unwrapped(written: bytes | Raw) -> Any:
    return otlp.value(loads(written))


_listed = ByKeys(partial(_Shape, _unwrapped))
_flat = ByKeys(partial(_Shape, loads))
_decoded = ByKeys(partial(_Shape, lambda value: value))
_latest: dict[tuple[str, int], tuple[list[str], int, Raw, Marks]] = {}
"""By name and count of attributes: a span's keys, where its one deciding value is, that value, its marks."""


def marks_of(glance: Glance) -> Marks:
    pairs = glance.attributes
    if type(pairs) is tuple:
        # This runs for every span, and comparing it with the last of its name is quicker than hashing it.
        keys = []
        for pair in pairs:
            keys.append(pair.key)
        like = _latest.get((glance.name, len(keys)))
        if like and like[0] == keys and pairs[like[1]].value == like[2]:
            return like[3]
    return _looked_up(glance.name, skim.keyed(glance))


def _looked_up(name: str, attributes: skim.Keyed | Span) -> Marks:
    if isinstance(attributes, Span):
        shape = _decoded[tuple(attributes.attributes)]
        return shape[name, *[attributes.attributes[shape.names[at]] for at in shape.deciding]]
    if isinstance(attributes, dict):
        shape = _flat[tuple(attributes)]
        return shape[name, *[bytes(attributes[shape.names[at]]) for at in shape.deciding]]
    keys = [pair.key for pair in attributes]
    shape = _listed[tuple(keys)]
    marks = shape[name, *[bytes(attributes[at].value) for at in shape.deciding]]
    if len(shape.deciding) == 1 and len(keys) < _MOST_KEYS:
        if len(_latest) > _MOST_NAMES:
            _latest.clear()
        at = shape.deciding[0]
        _latest[name, len(keys)] = keys, at, attributes[at].value.copy(), marks
    return marks


def _marks(shape: _Shape, name: str, *deciding: Any) -> Marks:
    keys = shape.names
    stated = {keys[at]: shape.read(value) for at, value in zip(shape.deciding, deciding, strict=True)}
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


def chosen(glance: Glance, wanted: Sequence[tuple[int, str]]) -> dict[str, Any]:
    """Some of a span's attributes, read."""
    attributes = skim.keyed(glance)
    if isinstance(attributes, tuple):
        return {key: _unwrapped(attributes[at].value) for at, key in wanted}
    if isinstance(attributes, Span):
        return {key: attributes.attributes[key] for _, key in wanted}
    return {key: loads(attributes[key]) for _, key in wanted}


def opening_parts(model: Glance, marks: Marks) -> Iterator[Part]:
    """A model call's messages, read only as far as they are asked for. Empty if the whole span is needed."""
    listed = marks.read_opening(chosen(model, marks.opening)) if marks.read_opening else None
    for message in listed if isinstance(listed, list) else ():
        if not isinstance(message, dict):
            return
        if message.get("role") != "system":
            yield from messages.parts_of(message)
