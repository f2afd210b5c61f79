"""The numbers in a context, each weighed by how likely the model was to calculate with it."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from msgspec import Struct

from tracetui.provenance import names
from tracetui.provenance.numbers import Number, is_id_key, numbers_in
from tracetui.provenance.salience import Salience
from tracetui.provenance.values import Value
from tracetui.provenance.view import Item

MOST_AMOUNTS = 1000
"""Among more than this, some pair fits any value, so only the most prominent are searched."""
_LONGEST_COLUMN = 12
_SPOKEN = 0.3
_UNLIKE, _ODD, _ALTERNATIVES, _LISTED, _LENGTH = 0.01, 0.5, 0.15, 0.3, 0.5


class Operand(Struct, eq=False):
    """One number, at the place where it weighs most."""

    item: Item
    held: Number
    number: Decimal
    """In the units of the value that is being explained."""
    weight: float
    plausible: bool = True
    """Of a kind with the value, unlike a page number beside a price."""
    spoken_of: bool = False
    """Its record was named lately, or another tool's result refers to it."""


class Column(NamedTuple):
    """Amounts that are added up as a whole, each perhaps times its quantity."""

    weight: float
    rows: list[tuple[Operand, Operand | None]]


class Pool(NamedTuple):
    amounts: list[Operand]
    factors: list[Operand]
    columns: list[Column]


def gather(items: list[Item], value: Value, salience: Salience) -> Pool:
    amounts: list[Operand] = []
    factors: list[Operand] = []
    for item in items:
        for held in numbers_in(item.contents)[: MOST_AMOUNTS * 5]:
            if held.number == value.number:
                continue
            weight = salience.of(item, held)
            if not held.length and not held.percent and (fit := _fit(held, value)):
                amounts += [
                    Operand(item, held, n, weight * fit, fit > _UNLIKE, salience.record(item, held) > _SPOKEN)
                    for n in _in_units(held, value)
                ]
            if held.number > 0 and held.number != 1 and (fit := _fit_as_factor(held)):
                factors.append(Operand(item, held, held.number, weight * fit))
    merged = _merged(amounts)
    likeliest = heapq.nlargest(MOST_AMOUNTS, merged.values(), key=lambda operand: operand.weight)
    return Pool(likeliest, list(_merged(factors).values()), _columns(amounts, factors, merged))


def _fit(held: Number, value: Value) -> float:
    """Money is added to money, and a quantity to those in the same unit."""
    if held.label or names.is_confidence(held.name) or names.in_other_units(value.field, held.name):
        return 0
    mine, theirs = names.words(value.field), names.words(held.name)
    priced = value.money and held.number >= 1 and held.number.as_tuple().exponent == -2
    if held.money or priced or (mine and theirs and mine[-1] == theirs[-1]):
        return 1
    if not value.money and -50 <= (value.number or 0) <= 50:
        return 1
    small = abs(held.number) < 1 or (abs(held.number) < 25 and held.number == int(held.number))
    return _UNLIKE if small else 1 if not held.name or not value.money else _ODD


def _fit_as_factor(held: Number) -> float:
    if held.percent or names.is_rate(held.name) or (names.is_count(held.name) and not held.length):
        return 3
    if held.label or held.money or names.is_confidence(held.name):
        return 0
    if held.length:
        return _LENGTH if held.hit.path and held.number < 10 else _LENGTH / 10
    return (1 if held.hit.in_prose else 0.05) * (1 if held.number < 13 else 0.1)


def _in_units(held: Number, value: Value) -> list[Decimal]:
    if names.is_minor_units(value.field) and held.money and not names.is_minor_units(held.name):
        return [held.number * 100] if held.hit.in_prose else [held.number * 100, held.number]
    if names.is_minor_units(held.name) and value.money and not names.is_minor_units(value.field):
        return [held.number / 100, held.number]
    return [held.number]


def _merged(operands: list[Operand]) -> dict[Decimal, Operand]:
    """One operand for each number, at its best place outside the model's own words, weighing for them all."""
    same: defaultdict[Decimal, list[Operand]] = defaultdict(list)
    for operand in operands:
        same[abs(operand.number)].append(operand)
    merged = {}
    for number, places in same.items():
        best = max(places, key=lambda o: (o.plausible, o.item.part.role != "assistant", o.weight))
        first, *others = sorted((o.weight for o in places), reverse=True)[:4]
        merged[number] = Operand(best.item, best.held, best.number, first + sum(others) / 2, best.plausible)
    return merged


def _lists(amounts: list[Operand]) -> Iterator[tuple[float, list[Operand]]]:
    """The amounts of one list, of one message, or under one name in all of a tool's results.

    Each comes with how often such a list is added up.
    """
    lists: defaultdict[tuple[float, object], list[Operand]] = defaultdict(list)
    for operand in amounts:
        held, item, path = operand.held, operand.item, operand.held.hit.path
        unit = (operand.number / held.number, held.number > 0)
        if not operand.plausible or item.part.kind == "call" or item.part.role == "system":
            continue
        if held.hit.in_prose:
            lists[_LISTED, (item, path, unit)] += [operand] * held.money
            continue
        shape = tuple("*" if is_id_key(key) else key for key in path)
        if "*" in shape:
            row = len(shape) - shape[::-1].index("*") - 1
            # A result that is itself a list is most often a choice, of which one is taken.
            lists[1 if row else _ALTERNATIVES, (item, path[:row], shape, unit)].append(operand)
        lists[_ALTERNATIVES if shape[:1] == ("*",) else 1, (item.part.tool, shape, unit)].append(operand)
    for (share, _), column in lists.items():
        yield share, column
        yield 1, list({operand.number: operand for operand in column if operand.spoken_of}.values())


def _columns(amounts: list[Operand], factors: list[Operand], merged: dict[Decimal, Operand]) -> list[Column]:
    quantities = {(o.item, o.held.hit.path[:-1]): o for o in factors if names.is_count(o.held.name)}
    columns: dict[object, Column] = {}
    for share, column in sorted(_lists(amounts), key=lambda found: found[0]):
        if 1 < len(column) <= _LONGEST_COLUMN:
            weight = share * sum(merged[abs(o.number)].weight for o in column) / len(column)
            rows = [(o, quantities.get((o.item, o.held.hit.path[:-1]))) for o in column]
            key = tuple(o.number for o in column)
            columns[key] = Column(weight, [(o, None) for o in column])
            if any(quantity for _, quantity in rows):
                columns[key, "by quantity"] = Column(weight * 2, rows)
    return list(columns.values())
