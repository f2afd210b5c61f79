"""A payload, ready to be searched for values."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from msgspec import UNSET

from tracetui.model import Cut
from tracetui.payloads import leaves, redacted
from tracetui.provenance import names
from tracetui.provenance.matching import matches
from tracetui.provenance.prefilter import clues
from tracetui.provenance.tokens import literals
from tracetui.provenance.values import Value, parse, spell

Path = tuple[str | int, ...]

_NEARBY = 40


class Hit(NamedTuple):
    path: Path
    scalar: Any
    start: int
    end: int
    respelled: str
    is_key: bool = False

    @property
    def text(self) -> str:
        return spell(self.scalar)[self.start : self.end]

    @property
    def field(self) -> str:
        return names.field_of(self.path)

    @property
    def in_prose(self) -> bool:
        return isinstance(self.scalar, str) and len(self.scalar.strip()) > self.end - self.start

    @property
    def nearby(self) -> str:
        return spell(self.scalar)[max(self.start - _NEARBY, 0) : self.end + _NEARBY]

    @property
    def at_cut(self) -> bool:
        """`205` at the very end of cut text may be the start of `2050`."""
        return isinstance(self.scalar, Cut) and not self.scalar[self.end :].strip(".,-…")

    def value(self, hint: str = "") -> Value:
        """The value as it is spelled here. Prose names nothing, so there the hint stands for the name."""
        if self.in_prose:
            return in_prose(self.scalar, self.start, self.end, hint)
        return parse(self.scalar, self.field or hint)


def in_prose(text: str, start: int, end: int, hint: str = "") -> Value:
    """A literal in a sentence. `order 4471` is named by the word before it."""
    before = text[max(start - 20, 0) : start].rstrip(" :=#*").rpartition(" ")[2]
    value = parse(text[start:end], hint or (before if names.is_identifying(before) else ""))
    return value if value.number is None else Value(value.text, value.field, value.number, money=value.money)


class Contents:
    def __init__(self, *payloads: Any) -> None:
        self.payloads = payloads
        self.leaves = [leaf for payload in payloads if payload is not UNSET for leaf in leaves(payload)]
        # A map can be keyed by the values themselves: ids, dates, file names.
        self.keys = {k: path[:i] for path, _ in self.leaves for i, k in enumerate(path) if isinstance(k, str)}
        self._found: dict[Value, list[Hit]] = {}
        self.text = "\n".join([*(spell(scalar) for _, scalar in self.leaves), *self.keys]).lower()

    def hits(self, value: Value) -> list[Hit]:
        for clue in clues(value):
            if clue in self.text:
                if value not in self._found:
                    self._found[value] = list(self._hits(value))
                return self._found[value]
        return []

    def _hits(self, value: Value) -> Iterator[Hit]:
        wanted = clues(value)
        for path, scalar in self.leaves:
            text = spell(scalar).lower()
            if any(clue in text for clue in wanted):
                name = ".".join(key for key in path[-2:] if isinstance(key, str))
                for match in matches(value, scalar, name):
                    yield Hit(path, scalar, *match)
        for key, path in self.keys.items():
            if not value.common and any(clue in key.lower() for clue in wanted):
                whole = (match for match in matches(value, key) if match.end - match.start == len(key))
                yield from (Hit(path, key, *match, is_key=True) for match in whole)

    @cached_property
    def literals(self) -> list[Hit]:
        """Every value here: each short leaf, and the literals inside the longer ones."""
        found = []
        for path, scalar in self.leaves:
            text = spell(scalar)
            inside = literals(text) if isinstance(scalar, str) and _is_composite(text) else []
            spans = [(0, len(text))] if not inside and 0 < len(text) <= 80 else inside
            found += [Hit(path, scalar, start, end, "") for start, end in spans]
        return found

    @cached_property
    def loss(self) -> str:
        """What the recorder did to this payload, if it is not whole."""
        texts = [scalar for _, scalar in self.leaves if isinstance(scalar, str)]
        if any(isinstance(text, Cut) for text in texts):
            return "cut short"
        return "redacted" if any(map(redacted, texts)) else ""


def _is_composite(text: str) -> bool:
    """A sentence, a formula or a query, as against a single value."""
    return len(text) > 80 or any(mark in text for mark in " \n+*/=(")


def nested(flat: dict[str, Any]) -> dict[str, Any]:
    """Dotted attribute names as the record that they were flattened from."""
    tree: dict[str, Any] = {}
    for name, value in flat.items():
        *parents, last = name.split(".")
        branch = tree
        for key in parents:
            if not isinstance(branch.get(key), dict):
                branch[key] = {"value": branch[key]} if key in branch else {}
            branch = branch[key]
        if isinstance(branch.get(last), dict):
            branch, last = branch[last], "value"
        branch[last] = value
    return tree
