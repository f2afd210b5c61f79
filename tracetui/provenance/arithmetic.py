"""Reconstructs a number from others in the context, and says how likely that is to be coincidence."""

import heapq
from decimal import Decimal
from operator import itemgetter
from typing import NamedTuple

from tracetui.provenance.expressions import Piece, Search
from tracetui.provenance.operands import Operand, Pool
from tracetui.provenance.values import Value, plain

LINK_CHANCE = 0.01

_CANDIDATES = 5
_DECOYS, _LEAST_DECOYS, _QUICK_DECOYS = 400, 200, 40
_MARGIN = 1.0
"""A decoy counts as reached by expressions this much dearer too, so that the chance errs high."""


class Reconstruction(NamedTuple):
    expression: str
    operands: list[Operand]
    chance: float


class Derivation(NamedTuple):
    fits: list[Reconstruction]
    """Best first."""
    rivals: int = 0
    """Other expressions that fit, are no longer, and pass the same test as the best."""

    @property
    def link(self) -> Reconstruction | None:
        return self.fits[0] if self.fits and self.fits[0].chance <= LINK_CHANCE and not self.rivals else None


Terms = list[tuple[int, str]]


def derive(pool: Pool, value: Value) -> Derivation:
    if not value.number or not pool.amounts or len(value.text) > 18:
        return Derivation([])
    decimals = len(value.text.partition(".")[2])
    unit = Decimal(1).scaleb(-max(decimals, 2))
    target = int(abs(value.number) / unit)
    search = Search(pool, unit, grid=1 if decimals else 100)
    decoys = _decoys(target, {int(abs(operand.number) / unit) for operand in pool.amounts})
    fits: dict[tuple[Decimal, ...], Reconstruction] = {}
    chance = 0.0
    for piece in heapq.nsmallest(40 * _CANDIDATES, search.solutions(target), key=itemgetter(0)):
        terms, operands = _written(piece)
        key = tuple(sorted({abs(operand.number) for operand in operands}))
        if key not in fits and not any(set(shorter) < set(key) for shorter in fits):
            chance = max(chance, _chance(search, decoys, piece[0] + _MARGIN, exactly=chance <= LINK_CHANCE))
            fits[key] = Reconstruction(*_as_text(terms, operands, value.number < 0), chance)
        if len(fits) == _CANDIDATES:
            break
    if not fits:
        return Derivation([])
    best, *others = fits.values()
    rivals = sum(fit.chance <= LINK_CHANCE and len(fit.operands) <= len(best.operands) for fit in others)
    return Derivation([best, *others], rivals)


def _decoys(target: int, operands: set[int]) -> list[int]:
    """Nearby numbers that are as round as the target, in an order that samples them evenly."""
    step = 10 ** (len(str(target)) - len(str(target).rstrip("0")))
    size = target // step
    count = min(max(size, _LEAST_DECOYS), _DECOYS)
    # Sums crowd together, so the decoys of a large number stay close to it; the stride is prime to 10.
    stride = max(size // (count * 100), 0) * 10 + 1
    first = max(size - count // 2 * stride, 1)
    near = [(first + index * stride) * step for index in range(count + 1)]
    near = [decoy for decoy in near if decoy != target and decoy not in operands]
    return [decoy for offset in range(7) for decoy in near[offset::7]]


def _chance(search: Search, decoys: list[int], cost: float, exactly: bool) -> float:
    """The share of numbers like the target that an expression this cheap reaches, the target included."""
    reached = tried = 1
    for decoy in decoys if exactly else decoys[:_QUICK_DECOYS]:
        reached += next(search.solutions(decoy, cost), None) is not None
        tried += 1
        if tried > _QUICK_DECOYS and reached > 3 * LINK_CHANCE * len(decoys):
            break
    return reached / tried


def _written(piece: Piece) -> tuple[Terms, list[Operand]]:
    """A piece as signed terms. The recursion is over our own forms, which are at most four deep."""
    form = piece[4]
    if isinstance(form, Operand):
        return [(1, plain(abs(form.number)))], [form]
    if form[0] == "column":
        rows = [(o, [n] if n else []) for o, n in form[1]]
        terms = [(1, " × ".join(plain(x.number) for x in (o, *n))) for o, n in rows]
        return terms, [x for o, n in rows for x in (o, *n)]
    terms, operands = _written(form[1])
    if form[0] == "×":
        factor = form[2]
        inner = _as_text(terms, [], negative=False)[0]
        written = factor.form.format(plain(factor.operand.number) if factor.operand else "")
        scaled = f"({inner}) {written}" if len(terms) > 1 else f"{inner} {written}"
        return [(1, scaled)], operands + [factor.operand] * bool(factor.operand)
    more, others = _written(form[2])
    return terms + [(sign if form[0] == "+" else -sign, text) for sign, text in more], operands + others


def _as_text(terms: Terms, operands: list[Operand], negative: bool) -> tuple[str, list[Operand]]:
    """The terms with those that are added first, and the operands in the order that they then stand in."""
    signed = sorted(((sign < 0) != negative, position, text) for position, (sign, text) in enumerate(terms))
    text = " ".join(f"{'−' if minus else '+'} {term}" for minus, _, term in signed).removeprefix("+ ")
    order = [word.strip("()%") for word in text.split()]
    distinct = {abs(operand.number): operand for operand in reversed(operands)}.values()
    spelled = ((plain(abs(operand.number)), operand) for operand in distinct)
    return text, [o for _, o in sorted(spelled, key=lambda p: order.index(p[0]) if p[0] in order else 0)]
