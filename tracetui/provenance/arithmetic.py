"""Reconstructs a number from others in the context, and says how likely that is to be coincidence."""

import heapq
import itertools
from decimal import Decimal
from operator import itemgetter
from typing import NamedTuple

from tracetui.provenance.expressions import Piece, Search
from tracetui.provenance.operands import Operand, Pool
from tracetui.provenance.values import Value, plain

LINK_CHANCE = 0.01

_CANDIDATES = 5
_HOPELESS = 0.5
"""Past this chance, dearer fits are not measured again: theirs is at least as high."""
_DECOYS, _LEAST_DECOYS, _QUICK_DECOYS = 400, 200, 40
_MARGIN = 0.9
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


class Term(NamedTuple):
    sign: int
    text: str
    operands: list[Operand]


def derive(pool: Pool, value: Value) -> Derivation:
    if not value.number or not pool.amounts or len(value.text) > 18:
        return Derivation([])
    decimals = len(value.text.partition(".")[2])
    unit = Decimal(1).scaleb(-max(decimals, 2))
    target = int(abs(value.number) / unit)
    search = Search(pool, unit, grid=1 if decimals else 100)
    # Amounts that are all added cannot come out negative, so a negative decoy needs a subtraction too.
    negative = value.number < 0 and all(operand.number > 0 for operand in pool.amounts)
    decoys = _decoys(target, {int(abs(operand.number) / unit) for operand in pool.amounts})
    fits: dict[frozenset[Decimal], Reconstruction] = {}
    chance = 0.0
    for piece in heapq.nsmallest(40 * _CANDIDATES, search.solutions(target), key=itemgetter(0)):
        key = _numbers(piece)
        if not any(known <= key or _restates(pool, known ^ key) for known in fits):
            best = next(iter(fits.values()), None)
            if best and best.chance <= LINK_CHANCE and len(key) > len(best.operands):
                continue
            terms = _terms(piece, -1 if value.number < 0 else 1)
            operands = {abs(operand.number): operand for term in terms for operand in term.operands}
            if chance < _HOPELESS:
                tried = decoys if chance <= LINK_CHANCE else decoys[:_QUICK_DECOYS]
                chance = max(
                    chance, _chance(search, tried, piece[0] + _MARGIN, negative and terms[0].sign > 0)
                )
            fits[key] = Reconstruction(_text(terms), list(operands.values()), chance)
        if len(fits) == _CANDIDATES:
            break
    if not fits:
        return Derivation([])
    best, *others = fits.values()
    return Derivation([best, *others], sum(_is_rival(fit, best) for fit in others))


def _restates(pool: Pool, differing: frozenset[Decimal]) -> bool:
    """Some rows of a list, and the list's total less the other rows, are one explanation."""
    rows = ([abs(operand.number) for operand, _ in column.rows] for column in pool.columns)
    return any(differing == {*numbers, sum(numbers)} for numbers in rows)


def _is_rival(fit: Reconstruction, best: Reconstruction) -> bool:
    """A fit half as long is a rival even where it would not pass by itself."""
    shorter = 2 * len(fit.operands) <= len(best.operands) + 1 and fit.chance < _HOPELESS / 2
    return shorter or (fit.chance <= LINK_CHANCE and len(fit.operands) <= len(best.operands))


def _decoys(target: int, operands: set[int]) -> list[int]:
    """Nearby numbers that are as round as the target, in an order that samples them evenly."""
    step = 10 ** (len(str(target)) - len(str(target).rstrip("0")))
    size = target // step
    count = min(max(size, _LEAST_DECOYS), _DECOYS)
    # Sums crowd together, so the decoys of a large number stay close to it; the stride is prime to 10.
    stride = max(size // (count * 100), 0) * 10 + 1
    first = max(size - count // 2 * stride, 1)
    around = ((first + index * stride) * step for index in itertools.count())
    near = list(itertools.islice((d for d in around if d != target and d not in operands), count))
    return [decoy for offset in range(7) for decoy in near[offset::7]]


def _chance(search: Search, decoys: list[int], cost: float, subtracting: bool) -> float:
    """The share of numbers like the target that an expression this cheap reaches, the target included."""
    reached = tried = 1
    for decoy in decoys:
        fits = search.solutions(decoy, cost)
        reached += any(not subtracting or _terms(piece, -1)[0].sign > 0 for piece in fits)
        tried += 1
        if tried > _QUICK_DECOYS and reached > 3 * LINK_CHANCE * len(decoys):
            break
    return reached / tried


def _numbers(piece: Piece) -> frozenset[Decimal]:
    """Those of its operands. Most fits only repeat a cheaper one's, and need not be written out."""
    operands: list[Operand | None] = []
    forms = [piece[4]]
    for form in forms:
        if isinstance(form, Operand):
            operands.append(form)
        elif form[0] == "column":
            operands += itertools.chain.from_iterable(form[1])
        elif form[0] in "+-":
            forms += form[1][4], form[2][4]
        else:
            forms.append(form[1][4])
            operands.append(form[2].operand)
    return frozenset([abs(operand.number) for operand in operands if operand])


def _terms(piece: Piece, sign: int) -> list[Term]:
    """Those that are added come first. The recursion is over our own forms, which are at most five deep."""
    form = piece[4]
    if isinstance(form, Operand):
        return [Term(sign, plain(abs(form.number)), [form])]
    if form[0] == "column":
        rows = [[amount, count] if count else [amount] for amount, count in form[1]]
        return [Term(sign, " × ".join(plain(abs(o.number)) for o in row), row) for row in rows]
    if form[0] in "+-":
        both = _terms(form[1], sign) + _terms(form[2], sign if form[0] == "+" else -sign)
        return sorted(both, key=lambda term: -term.sign)
    inner, factor = _terms(form[1], sign), form[2]
    if inner[0].sign < 0:
        inner = _terms(form[1], 1)
    else:
        sign = 1
    text = f"({_text(inner)})" if len(inner) > 1 else _text(inner)
    text += " " + factor.form.format(plain(factor.operand.number) if factor.operand else "")
    text = f"round({text})" if form[0] == "≈" else text
    return [
        Term(
            sign, text, [o for term in inner for o in term.operands] + [factor.operand] * bool(factor.operand)
        )
    ]


def _text(terms: list[Term]) -> str:
    return " ".join(f"{'−' if term.sign < 0 else '+'} {term.text}" for term in terms).removeprefix("+ ")
