"""A bounded search of arithmetic on a pool of operands, cheapest first.

An expression's cost is how surprising it is: -ln(share of the weight) for each operand, and a little for
each operation. Pieces of a few terms are built once. An expression is one piece, or two added or
subtracted, perhaps times a count. Values are whole numbers of a small unit, without their sign.
"""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple

from tracetui.provenance import names
from tracetui.provenance.operands import Operand, Pool

_PLUS, _MINUS, _TIMES, _DIVIDE, _ROUND, _COLUMN, _ALIKE = 0.5, 0.8, 1.5, 2.5, 1.5, 0.3, 0.3
_AMOUNTS_SHARE = 0.1
"""A factor competes a little with the amounts too, so that the only one in a context is no certainty."""
_BREADTH = 200
"""The nth cheapest piece is combined with the cheapest `_BREADTH / n` others."""
_COUNTS, _LARGEST_COUNT = 3, 12
_DEAREST = 13.0
"""No piece is built that is less likely than about one in half a million."""
ALL_PAIRS = 24
"""With no more amounts than this, every sum of up to four that are of a kind is tried."""


class Factor(NamedTuple):
    cost: float
    top: int
    bottom: int
    form: str
    """How it is written, with {} for the operand."""
    operand: Operand | None


# Cost, value, a bit for each number used, the field that its terms share, and its form: an operand,
# ("+", piece, piece), ("-", piece, piece),
# ("×", piece, factor), the same rounded as "≈", or ("column", rows).
Piece = tuple[float, int, int, str, Any]
_cost = itemgetter(0)


class Search:
    def __init__(self, pool: Pool, unit: Decimal, grid: int) -> None:
        """`unit` is what 1 stands for, and a product may be rounded to a multiple of `grid` units."""
        self._unit, self._grid = unit, grid
        self._bits: dict[Decimal, int] = {}
        single = self._single(pool)
        self._discounts = _discounts(single)
        factors = sorted(_factors(pool), key=_cost)
        self._counts = [factor for factor in factors if factor.bottom == 1][:_COUNTS]
        double = _cheapest(self._sums(single, single, ALL_PAIRS**2), self._scaled(single, factors, _BREADTH))
        triple = _cheapest(self._sums(double, single, _BREADTH // 2), self._scaled(double, factors, _BREADTH))
        self._pieces = _cheapest(single, double, triple, self._scaled(triple, factors, _BREADTH // 2))
        self._costs = [piece[0] for piece in self._pieces]
        self._by_value: dict[int, list[Piece]] = {}
        for piece in self._pieces:
            self._by_value.setdefault(piece[1], []).append(piece)

    def solutions(self, target: int, most: float = math.inf) -> Iterator[Piece]:
        """Every expression with this value that costs no more than `most`."""
        yield from self._sums_to(target, most)
        for count in self._counts:
            if target % count.top == 0:
                for piece in self._sums_to(target // count.top, most - count.cost):
                    yield piece[0] + count.cost, target, 0, "", ("×", piece, count)

    def _sums_to(self, target: int, most: float) -> Iterator[Piece]:
        found = self._by_value
        yield from (piece for piece in found.get(target, ()) if piece[0] <= most)
        # Of two pieces, one costs at most half, and alike pieces earn back no more than the cheaper costs.
        for one in islice(self._pieces, bisect_right(self._costs, (most - self._discounts[""]) / 2)):
            value = one[1]
            if abs(target - value) in found:
                sign = "+" if value < target else "-"
                yield from self._paired(
                    sign, [(one, other) for other in found[abs(target - value)][:3]], target, most
                )
            if target + value in found:
                yield from self._paired(
                    "-", [(other, one) for other in found[target + value][:3]], target, most
                )

    def _paired(
        self, sign: str, pairs: list[tuple[Piece, Piece]], target: int, most: float
    ) -> Iterator[Piece]:
        for one, other in pairs:
            cost = one[0] + other[0] + (_PLUS if sign == "+" else _MINUS)
            cost += self._discounts.get(one[3], 0) if one[3] and one[3] == other[3] else 0
            if cost <= most and not one[2] & other[2]:
                yield cost, target, 0, "", (sign, one, other)

    def _bit(self, operand: Operand) -> int:
        return self._bits.setdefault(abs(operand.number), 1 << min(len(self._bits), 600))

    def _single(self, pool: Pool) -> list[Piece]:
        total = sum(operand.weight for operand in pool.amounts)
        pieces: list[Piece] = []
        for operand in sorted(pool.amounts, key=lambda o: -o.weight):
            if (value := abs(operand.number) / self._unit) == int(value):
                cost = math.log(total / operand.weight)
                pieces.append((cost, int(value), self._bit(operand), operand.held.name, operand))
        for weight, rows in pool.columns:
            value = sum((abs(o.number) * (n.number if n else 1) for o, n in rows), Decimal(0)) / self._unit
            if value == int(value):
                used = sum({self._bit(operand) for operand, _ in rows})
                pieces.append((math.log(total / weight) + _COLUMN, int(value), used, "", ("column", rows)))
        return _cheapest(pieces)

    def _sums(self, left: list[Piece], right: list[Piece], breadth: int) -> Iterator[Piece]:
        for rank, one in enumerate(left[:breadth], 1):
            cost, value, used, name, _ = one
            discount = self._discounts.get(name, 0) if name else 0
            for other in right[rank if left is right else 0 : breadth // rank]:
                if cost + other[0] > _DEAREST:
                    break
                if not used & other[2]:
                    shared = name if name == other[3] else ""
                    both = cost + other[0] + (discount if shared else 0)
                    yield both + _PLUS, value + other[1], used | other[2], shared, ("+", one, other)
                    larger = ("-", one, other) if value > other[1] else ("-", other, one)
                    yield both + _MINUS, abs(value - other[1]), used | other[2], shared, larger

    def _scaled(self, pieces: list[Piece], factors: list[Factor], breadth: int) -> Iterator[Piece]:
        grid = self._grid
        for rank, factor in enumerate(factors[: breadth // 3], 1):
            price, top, bottom, form, operand = factor
            # A count may be used again and again, and an amount only once.
            own = self._bit(operand) if operand and operand.number > _LARGEST_COUNT else 0
            for piece in pieces[: max(breadth // rank, 6)]:
                if piece[0] + price > _DEAREST:
                    break
                inner = piece[4]
                if piece[2] & own or (type(inner) is tuple and inner[-1] is factor):
                    continue
                cost, used = piece[0] + price, piece[2] | own
                value, rest = divmod(piece[1] * top, bottom * grid)
                if piece[1] * top % bottom == 0:
                    yield cost, piece[1] * top // bottom, used, "", ("×", piece, factor)
                cost += _ROUND * ("÷" in form)
                if 0 < 2 * rest <= bottom * grid:
                    yield cost, value * grid, used, "", ("≈", piece, factor)
                if 2 * rest >= bottom * grid:
                    yield cost, (value + 1) * grid, used, "", ("≈", piece, factor)


def _cheapest(*groups: Iterable[Piece]) -> list[Piece]:
    return sorted((piece for group in groups for piece in group if piece[1]), key=_cost)


def _discounts(single: list[Piece]) -> dict[str, float]:
    """A second term under the same name as the first is one of few. The empty name has the largest."""
    shares: defaultdict[str, float] = defaultdict(float)
    for piece in single:
        shares[piece[3]] += math.exp(-piece[0])
    discounts = {name: max(min(math.log(share) + _ALIKE, 0), -2) for name, share in shares.items() if name}
    return discounts | {"": min(discounts.values(), default=0)}


def _factors(pool: Pool) -> Iterator[Factor]:
    total = sum(o.weight for o in pool.factors) + sum(o.weight for o in pool.amounts) * _AMOUNTS_SHARE
    # Doubling is an amount added to itself, so it needs no 2 on record.
    if all(operand.number != 2 for operand in pool.factors):
        yield Factor(_TIMES + 2.5, 2, 1, "× 2", None)
    for operand in pool.factors:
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
    yield Factor(cost, top, bottom, f"× {form}", operand)
    yield Factor(cost, bottom + top, bottom, f"× (1 + {form})", operand)
    if top < bottom:
        yield Factor(cost, bottom - top, bottom, f"× (1 − {form})", operand)
