"""A payload, ready to be searched for values."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from msgspec import UNSET

from tracetui.model import Cut
from tracetui.payloads import leaves, redacted, strings
from tracetui.provenance import names
from tracetui.provenance.matching import matches
from tracetui.provenance.prefilter import clues
from tracetui.provenance.tokens import literals
from tracetui.provenance.values import Value, parse, spell

Path = tuple[str | int, ...]

_NEARBY = 40
# Text longer than this is tokenised only around the places that could match.
_LONG, _WINDOW = 20_000, 300
_MOST_IN_A_LEAF = 50
_SPACE = re.compile(r"\s")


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
        return isinstance(self.scalar, str) and (
            self.start > _NEARBY or len(self.scalar[: self.end + _NEARBY].strip()) > self.end - self.start
        )

    @property
    def nearby(self) -> str:
        return spell(self.scalar)[max(self.start - _NEARBY, 0) : self.end + _NEARBY]

    @property
    def at_cut(self) -> bool:
        """`205` at the very end of cut text may be the start of `2050`."""
        return isinstance(self.scalar, Cut) and not self.scalar[self.end : self.end + _NEARBY].strip(".,-…")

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
        self.text = _text_of(payloads)
        """Its values and keys in lower case, in no order. For most payloads nothing more is needed."""
        self._found: dict[Value, list[Hit]] = {}

    @cached_property
    def leaves(self) -> list[tuple[Path, Any]]:
        return [leaf for payload in self.payloads for leaf in leaves(payload)]

    @cached_property
    def _texts(self) -> list[str]:
        return [(scalar if type(scalar) is str else spell(scalar)).lower() for _, scalar in self.leaves]

    @cached_property
    def keys(self) -> dict[str, Path]:
        """Where each key is. A map can be keyed by the values themselves: ids, dates, file names."""
        return {k: path[:i] for path, _ in self.leaves for i, k in enumerate(path) if isinstance(k, str)}

    def hits(self, value: Value) -> list[Hit]:
        for clue in clues(value):
            if clue in self.text:
                if value not in self._found:
                    self._found[value] = list(self._hits(value))
                return self._found[value]
        return []

    def _hits(self, value: Value) -> Iterator[Hit]:
        wanted = [clue for clue in clues(value) if clue in self.text]
        for path, scalar, text in self._having(wanted):
            name = ".".join(key for key in path[-2:] if isinstance(key, str))
            if len(text) <= _LONG or len(value.text) > _WINDOW:
                found = (Hit(path, scalar, *match) for match in matches(value, scalar, name))
            else:
                found = (
                    Hit(path, scalar, at + start, at + end, how)
                    for at, window in _windows(scalar, text, wanted)
                    for start, end, how in matches(value, window, name)
                )
            yield from islice(found, _MOST_IN_A_LEAF)
        keys = {} if value.common else dict.fromkeys([key for path, _ in self.leaves for key in path])
        for key in keys:
            if isinstance(key, str) and any(map(key.lower().__contains__, wanted)):
                whole = (match for match in matches(value, key) if match.end - match.start == len(key))
                yield from (Hit(self.keys[key], key, *match, is_key=True) for match in whole)

    def _having(self, wanted: Sequence[str]) -> Iterator[tuple[Path, Any, str]]:
        """The leaves whose lower-cased text has any of these, with that text."""
        texts = self._texts
        for index in sorted({i for clue in wanted for i, text in enumerate(texts) if clue in text}):
            yield (*self.leaves[index], texts[index])

    @cached_property
    def literals(self) -> list[Hit]:
        """Every value here: each short leaf, and the literals inside the longer ones, or their start."""
        return [
            hit for path, scalar in self.leaves for hit in _literals_in(path, scalar, spell(scalar)[:_LONG])
        ]

    def literals_with(self, wanted: Sequence[str]) -> Iterator[Hit]:
        """The values that may have any of these lower-case texts in them."""
        for path, scalar, text in self._having(wanted):
            near = (w for clue in wanted for w in islice(_windows(scalar, text, [clue]), _MOST_IN_A_LEAF))
            for at, window in [(0, spell(scalar))] if len(text) <= _LONG else near:
                yield from _literals_in(path, scalar, window, at)

    @cached_property
    def loss(self) -> str:
        """What the recorder did to this payload, if it is not whole."""
        texts = strings(list(self.payloads))
        if any(isinstance(text, Cut) for text in texts):
            return "cut short"
        return "redacted" if any(map(redacted, texts)) else ""


def _text_of(payloads: tuple[Any, ...]) -> str:
    texts, keys, pending = [], {}, list(payloads)
    for item in pending:
        if type(item) is str:
            texts.append(item)
        elif isinstance(item, dict):
            keys.update(item)
            pending += item.values()
        elif isinstance(item, list):
            pending += item
        elif item is not UNSET:
            texts.append(spell(item))
    return "\n".join([*texts, *keys]).lower()


def _windows(text: str, lowered: str, wanted: Sequence[str]) -> Iterator[tuple[int, str]]:
    """The stretches of a long text around its clues, each cut at white space and with its offset."""
    done = 0
    for clue in re.finditer("|".join(map(re.escape, wanted)), lowered):
        if clue.start() >= done:
            start, stop = max(clue.start() - _WINDOW, 0), clue.end() + _WINDOW
            before, after = (
                _SPACE.search(text, start, clue.start()),
                _SPACE.search(text, stop, stop + _WINDOW),
            )
            start, stop = before.end() if before and start else start, after.start() if after else stop
            done = stop - _WINDOW // 2
            yield start, text[start:stop]


def _literals_in(path: Path, scalar: Any, text: str, at: int = 0) -> list[Hit]:
    inside = literals(text) if isinstance(scalar, str) and _is_composite(text) else []
    spans = [(0, len(text))] if not inside and 0 < len(text) <= 80 else inside
    return [Hit(path, scalar, at + start, at + end, "") for start, end in spans]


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
