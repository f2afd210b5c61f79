"""The numbers in a context, each weighed by how likely the model was to calculate with it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from msgspec import Struct

from tracetui.provenance import names
from tracetui.provenance.contents import Contents, Hit, Path
from tracetui.provenance.salience import Salience
from tracetui.provenance.tokens import NUMBER_WORDS, tokens
from tracetui.provenance.values import Value, number_in
from tracetui.provenance.view import Item

_LARGEST = Decimal(10) ** 15
_LONGEST_COLUMN = 12


class Number(NamedTuple):
    hit: Hit
    number: Decimal
    name: str
    money: bool = False
    percent: bool = False
    label: bool = False
    """An id, a year or the like."""
    length: bool = False
    """Not written anywhere: how many entries the list at `hit.path` has."""


class Operand(Struct, eq=False):
    """One number, at the place where it weighs most."""

    item: Item
    held: Number
    number: Decimal
    """In the units of the value that is being explained."""
    weight: float
    plausible: bool = True
    """Of a kind with the value, unlike a page number beside a price."""


def numbers_in(contents: Contents) -> list[Number]:
    if "numbers" not in vars(contents):
        vars(contents)["numbers"] = [n for n in _numbers(contents) if 0 < abs(n.number) < _LARGEST]
    found: list[Number] = vars(contents)["numbers"]
    return found


def _numbers(contents: Contents) -> Iterator[Number]:
    lengths: dict[Path, int] = {}
    for path, scalar in contents.leaves:
        name = ".".join(key for key in path[-2:] if isinstance(key, str) and not re.search(r"\d{3}", key))
        money, label = names.is_money(name), names.is_identifying(name)
        lengths.update((path[:i], key + 1) for i, key in enumerate(path) if isinstance(key, int) and i)
        if (number := number_in(scalar)) is not None:
            yield Number(Hit(path, scalar, 0, 99, ""), number, name, money, label=label)
        elif isinstance(scalar, str) and len(scalar) < 200_000:
            yield from _written(path, scalar, name, money, label)
    for path, length in lengths.items():
        if 1 < length < 10:
            yield Number(Hit(path, length, 0, 1, ""), Decimal(length), names.field_of(path), length=True)


def _written(path: Path, text: str, name: str, money: bool, label: bool) -> Iterator[Number]:
    for token in tokens(text):
        if token.kind == "number":
            hit = Hit(path, text, token.start, token.end, "")
            alone = not hit.in_prose
            is_label = not token.money and not hit.value().is_amount
            is_money = token.money or (money and alone)
            yield Number(hit, token.number, name if alone else "", is_money, token.percent, is_label or label)
    if " " in text:
        for word in re.finditer(rf"\b({'|'.join(NUMBER_WORDS[2:13])})\b", text):
            yield Number(Hit(path, text, *word.span(), "in digits"), Decimal(NUMBER_WORDS.index(word[0])), "")


class Pool(Struct):
    amounts: list[Operand]
    factors: list[Operand]
    columns: list[tuple[float, list[tuple[Operand, Operand | None]]]]
    """Amounts that are added up as a whole, each with its quantity, and the weight of doing so."""


def gather(items: list[Item], value: Value, salience: Salience) -> Pool:
    amounts: list[Operand] = []
    factors: list[Operand] = []
    for item in items:
        for held in numbers_in(item.contents):
            if abs(held.number) == abs(value.number or 0) and held.number == value.number:
                continue
            weight = salience.of(item, held.hit, held.name)
            if not held.length and not held.percent:
                fit = _fit(held, value)
                amounts += [Operand(item, held, n, weight * fit, fit > 0.1) for n in _in_units(held, value)]
            if (fit := _fit_as_factor(held)) and held.number > 0 and held.number != 1:
                factors.append(Operand(item, held, held.number, weight * fit))
    merged = _merged(amounts)
    return Pool(list(merged.values()), list(_merged(factors).values()), _columns(amounts, factors, merged))


def _fit(held: Number, value: Value) -> float:
    """Money is added to money, and a quantity to those in the same unit."""
    if held.label:
        return 0.01
    mine, theirs = names.words(value.field), names.words(held.name)
    if mine and theirs and mine[-1] == theirs[-1]:
        return 2
    if held.money:
        return 1
    small = abs(held.number) < 1 or (abs(held.number) < 25 and held.number == int(held.number))
    return (0.02 if small else 0.2) if value.money or abs(value.number or 0) > 50 else 1


def _fit_as_factor(held: Number) -> float:
    if held.percent or names.is_rate(held.name):
        return 3
    if held.label or held.money or names.is_confidence(held.name):
        return 0
    if held.length or names.is_count(held.name):
        return 3
    return (1 if held.hit.in_prose else 0.1) * (1 if held.number < 13 else 0.2)


def _in_units(held: Number, value: Value) -> list[Decimal]:
    if names.is_minor_units(value.field) and held.money and not names.is_minor_units(held.name):
        return [held.number * 100] if held.hit.in_prose else [held.number * 100, held.number]
    if names.is_minor_units(held.name) and value.money and not names.is_minor_units(value.field):
        return [held.number / 100, held.number]
    return [held.number]


def _merged(operands: list[Operand]) -> dict[Decimal, Operand]:
    """One operand for each number. It stands at its best place in a result, with the weight of all its places."""
    same: defaultdict[Decimal, list[Operand]] = defaultdict(list)
    for operand in operands:
        same[abs(operand.number)].append(operand)
    merged = {}
    for number, places in same.items():
        best = max(places, key=lambda o: (o.item.part.role != "assistant", o.weight))
        weights = sorted((o.weight for o in places), reverse=True)
        merged[number] = Operand(
            best.item, best.held, best.number, weights[0] + sum(weights[1:4]) / 2, best.plausible
        )
    return merged


def _columns(
    amounts: list[Operand], factors: list[Operand], merged: dict[Decimal, Operand]
) -> list[tuple[float, list[tuple[Operand, Operand | None]]]]:
    quantities = {(o.item, o.held.hit.path[:-1]): o for o in factors if names.is_count(o.held.name)}
    lists: defaultdict[object, list[Operand]] = defaultdict(list)
    for operand in amounts:
        held, path = operand.held, operand.held.hit.path
        unit = operand.number / held.number
        if held.label or operand.item.part.kind == "call":
            continue
        if held.hit.in_prose:
            lists[operand.item, path, unit] += [operand] if held.money else []
            continue
        shape = tuple(key if isinstance(key, str) and not re.search(r"\d{3}", key) else "*" for key in path)
        if "*" in shape:
            row = len(shape) - shape[::-1].index("*") - 1
            lists[operand.item, path[:row], shape, unit].append(operand)
        lists[operand.item.part.tool, shape, unit].append(operand)
    columns = {}
    for column in lists.values():
        if 1 < len(column) <= _LONGEST_COLUMN:
            weight = min(merged[abs(o.number)].weight for o in column)
            rows = [(o, quantities.get((o.item, o.held.hit.path[:-1]))) for o in column]
            key = tuple(o.number for o in column)
            columns[key, False] = (weight, [(o, None) for o in column])
            if any(quantity for _, quantity in rows):
                columns[key, True] = (weight * 2, rows)  # type: ignore[assignment]
    return list(columns.values())  # type: ignore[arg-type]
