"""A bounded search of arithmetic on a pool of operands, cheapest first.

An expression's cost is how surprising it is: the sum of -ln(share of weight) over its operands, and a
little for each operation. Pieces of up to a few terms are built once; an expression is one piece, or
two added or subtracted. Values are whole numbers of a small unit, without their sign.
"""

import math
from bisect import bisect_right
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple

from tracetui.provenance import names
from tracetui.provenance.operands import Operand, Pool

_PLUS, _MINUS, _TIMES, _DIVIDE, _ROUND, _COLUMN = 0.0, 0.5, 0.7, 2.0, 1.0, 0.7
_SAME_FIELD = -0.7
_BREADTH = 300
"""The nth cheapest piece is combined with the cheapest `_BREADTH / n` others."""
ALL_PAIRS = 24
"""With no more amounts than this, every sum of up to four is tried."""


class Factor(NamedTuple):
    cost: float
    top: int
    bottom: int
    form: str
    """How it is written, with {} for the operand."""
    operand: Operand | None


# cost, value, a bit for each number used, the field that its terms share, and its form: an operand,
# ("+", piece, piece), ("-", piece, piece), ("×", piece, factor) or ("column", rows).
Piece = tuple[float, int, int, str, Any]
_cost = itemgetter(0)


class Search:
    def __init__(self, pool: Pool, unit: Decimal, grid: int) -> None:
        """`unit` is what 1 stands for, and a product may be rounded to a multiple of `grid` units."""
        self._unit, self._grid = unit, grid
        self._bits: dict[Decimal, int] = {}
        single = self._single(pool)
        factors = sorted(_factors(pool.factors), key=_cost)
        double = _cheapest(*_sums(single, single, _BREADTH * 2), *self._scaled(single, factors, _BREADTH))
        triple = _cheapest(*_sums(double, single, _BREADTH // 2), *self._scaled(double, factors, _BREADTH))
        self.pieces = _cheapest(*single, *double, *triple, *self._scaled(triple, factors, _BREADTH // 2))
        self._costs = [piece[0] for piece in self.pieces]
        self._by_value: dict[int, list[Piece]] = {}
        for piece in self.pieces:
            self._by_value.setdefault(piece[1], []).append(piece)

    def solutions(self, target: int, most: float = math.inf) -> Iterator[Piece]:
        """Every expression with this value that costs no more than `most`."""
        found = self._by_value.get
        yield from (piece for piece in found(target, ()) if piece[0] <= most)
        for one in islice(self.pieces, bisect_right(self._costs, most / 2)):
            cost, value, used = one[:3]
            for other in found(abs(target - value), ()):
                total = cost + other[0] + (_PLUS if value < target else _MINUS)
                if total > most:
                    break
                if not used & other[2]:
                    yield total, target, 0, "", ("+" if value < target else "-", one, other)
            for other in found(target + value, ()):
                if cost + other[0] + _MINUS > most:
                    break
                if not used & other[2]:
                    yield cost + other[0] + _MINUS, target, 0, "", ("-", other, one)

    def _bit(self, operand: Operand) -> int:
        return self._bits.setdefault(abs(operand.number), 1 << min(len(self._bits), 600))

    def _single(self, pool: Pool) -> list[Piece]:
        total = sum(operand.weight for operand in pool.amounts)
        pieces: list[Piece] = []
        for operand in sorted(pool.amounts, key=lambda o: -o.weight):
            if (value := abs(operand.number) / self._unit) == int(value):
                cost = math.log(total / operand.weight) + 0.3
                pieces.append((cost, int(value), self._bit(operand), operand.held.name, operand))
        for weight, rows in pool.columns:
            value = sum((o.number * (n.number if n else 1) for o, n in rows), Decimal(0)) / self._unit
            if value > 0 and value == int(value):
                used = sum({self._bit(operand) for operand, _ in rows})
                pieces.append((math.log(total / weight) + _COLUMN, int(value), used, "", ("column", rows)))
        return _cheapest(*pieces)

    def _scaled(self, pieces: list[Piece], factors: list[Factor], breadth: int) -> Iterator[Piece]:
        grid = self._grid
        for rank, factor in enumerate(factors[: breadth // 4], 1):
            price, top, bottom = factor[:3]
            operand = factor.operand
            for piece in pieces[: max(breadth // rank, 4)]:
                if piece[3] == "×" and piece[4][2].operand is operand:
                    continue
                if operand and isinstance(piece[4], Operand) and piece[4].held is operand.held:
                    continue
                cost, form = piece[0] + price, ("×", piece, factor)
                value, rest = divmod(piece[1] * top, bottom * grid)
                if piece[1] * top % bottom == 0 and rest:
                    yield cost, piece[1] * top // bottom, piece[2], "×", form
                if 2 * rest <= bottom * grid:
                    yield cost + _ROUND * (rest > 0), value * grid, piece[2], "×", form
                if 2 * rest >= bottom * grid:
                    yield cost + _ROUND, (value + 1) * grid, piece[2], "×", form


def _cheapest(*pieces: Piece) -> list[Piece]:
    return sorted((piece for piece in pieces if piece[1]), key=_cost)


def _sums(left: list[Piece], right: list[Piece], breadth: int) -> Iterator[Piece]:
    for rank, one in enumerate(left[:breadth], 1):
        cost, value, used, name, _ = one
        for other in right[rank if left is right else 0 : breadth // rank]:
            if not used & other[2]:
                alike = bool(name) and name == other[3] != "×"
                both, shared = cost + other[0] + _SAME_FIELD * alike, name if alike else ""
                yield both + _PLUS, value + other[1], used | other[2], shared, ("+", one, other)
                larger = ("-", one, other) if value > other[1] else ("-", other, one)
                yield both + _MINUS, abs(value - other[1]), used | other[2], shared, larger


def _factors(operands: list[Operand]) -> Iterator[Factor]:
    total = sum(operand.weight for operand in operands) + 2
    # Doubling is an amount added to itself, so it needs no 2 on record.
    yield Factor(math.log(total) + _TIMES + 1, 2, 1, "× 2", None)
    for operand in operands:
        cost = math.log(total / operand.weight) + _TIMES
        held = operand.held
        top, bottom = operand.number.as_integer_ratio()
        if held.percent or (names.is_rate(held.name) and 1 < operand.number <= 100):
            yield from _rates(cost, top, bottom * 100, "{}%", operand)
        if operand.number < 1 and not held.percent:
            yield from _rates(cost, top, bottom, "{}", operand)
        elif not held.percent:
            yield Factor(cost, top, bottom, "× {}", operand)
            yield Factor(cost + _DIVIDE, bottom, top, "÷ {}", operand)


def _rates(cost: float, top: int, bottom: int, form: str, operand: Operand) -> Iterator[Factor]:
    yield Factor(cost + 0.3, top, bottom, f"× {form}", operand)
    yield Factor(cost + 0.3, bottom + top, bottom, f"× (1 + {form})", operand)
    if top < bottom:
        yield Factor(cost + 0.3, bottom - top, bottom, f"× (1 − {form})", operand)
