"""The numbers that a payload offers to arithmetic."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from tracetui.model import made_once
from tracetui.provenance import names
from tracetui.provenance.contents import Contents, Hit, Path
from tracetui.provenance.tokens import tokens
from tracetui.provenance.values import number_in

_LARGEST = Decimal(10) ** 15
_LONGEST_TEXT = 100_000


class Number(NamedTuple):
    hit: Hit
    number: Decimal
    name: str
    """The last two keys of its path, without those that are ids. Empty in prose."""
    money: bool = False
    percent: bool = False
    label: bool = False
    """An id, a year or the like."""
    length: bool = False
    """Not written anywhere: how many entries the list at `hit.path` has."""


def numbers_in(contents: Contents) -> list[Number]:
    return made_once(contents, _usable)


def is_id_key(key: str | int) -> bool:
    """A list's index, or a key that stands for one row of a map."""
    return isinstance(key, int) or (not key.isalpha() and re.search(r"\d{3}", key) is not None)


def _usable(contents: Contents) -> list[Number]:
    return [held for held in _numbers(contents) if 0 < abs(held.number) < _LARGEST]


def _numbers(contents: Contents) -> Iterator[Number]:
    lengths: dict[Path, int] = {}
    for path, scalar in contents.leaves:
        for depth, key in enumerate(path):
            if isinstance(key, int):
                lengths[path[:depth]] = key + 1
        number = number_in(scalar)
        written = tokens(scalar[:_LONGEST_TEXT]) if isinstance(scalar, str) else ()
        if number is None and not written:
            continue
        name = ".".join(str(key) for key in path[-2:] if not is_id_key(key))
        money, label = names.is_money(name), names.is_identifying(name)
        if number is not None:
            yield Number(Hit(path, scalar, 0, 99, ""), number, name, money, label=label)
        for token in written:
            if token.kind == "number":
                hit = Hit(path, scalar, token.start, token.end, "")
                alone = not hit.in_prose
                in_range = scalar[max(token.start - 1, 0) : token.start] == "-"
                is_label = not token.money and ((label and alone) or in_range or not hit.value().is_amount)
                is_money = token.money or (money and alone)
                yield Number(hit, token.number, name if alone else "", is_money, token.percent, is_label)
    for path, length in lengths.items():
        if length > 1:
            yield Number(Hit(path, length, 0, 1, ""), Decimal(length), names.field_of(path), length=True)
