"""The walk at a model call, for an amount that is not in its context."""

import heapq

from tracetui.model import Gap, Run
from tracetui.payloads import field_name
from tracetui.plain import counted
from tracetui.provenance.answer import Candidate, Place
from tracetui.provenance.arithmetic import Derivation, Reconstruction, derive
from tracetui.provenance.contents import Contents, Hit
from tracetui.provenance.copies import first_appearance, holders
from tracetui.provenance.doubts import lost_results, unexplained, with_gaps
from tracetui.provenance.expressions import ALL_PAIRS
from tracetui.provenance.leads import lead_to, place_of
from tracetui.provenance.operands import MOST_AMOUNTS, Operand, gather
from tracetui.provenance.salience import Salience
from tracetui.provenance.trail import Finding, Inquiry, Question, brief, finding_for, reading, stopped
from tracetui.provenance.values import Value, plain
from tracetui.provenance.view import Item, View, missing_at, title

_INPUTS = 5
_BELIEVABLE = 0.25
"""A fit with a higher chance than this is no better than noise."""


def calculated(inquiry: Inquiry, question: Question) -> Finding | None:
    """None where the value is no amount, or the context holds no others."""
    run, step, _, value, _ = question
    if not value.is_amount:
        return None
    view = reading(run).view(step)
    own = [Item(part, step, reading(run).contents(part.content)) for part in step.output]
    pool = gather(view.items + _subtotals(own, value), value, Salience(view.items, own, value))
    amounts = (operand for operand in pool.amounts if operand.plausible or abs(operand.number) >= 10)
    if not (inputs := heapq.nlargest(_INPUTS, amounts, key=lambda operand: operand.weight)):
        return None
    if not inquiry.searches:
        what = f"the search for {brief(value)} was not made: this walk reached its limit of calculations"
        return stopped(question, what, [missing_at(step, Gap("context", what, "start a walk at this span"))])
    inquiry.searches -= 1
    derivation = _without_noise(derive(pool, value))
    fits = derivation.fits
    # Where the context has a gap nothing is a link anyway, and a believable fit is drawn as inferred.
    if derivation.link or (view.missing and fits and fits[0].chance < _BELIEVABLE):
        finding = _derived(inquiry, question, view, derivation)
    else:
        finding = _undecided(inquiry, question, view, derivation, inputs)
    finding.candidates[:0] = [_candidate(run, view, fit) for fit in fits if fit is not derivation.link]
    if len(pool.amounts) == MOST_AMOUNTS:
        finding.notes.append(f"only the {MOST_AMOUNTS:,} most prominent amounts of the context were tried")
    elif len(pool.amounts) > ALL_PAIRS:
        tried = "all pairs were tried, and longer sums only of the most prominent"
        finding.notes.append(f"of {len(pool.amounts):,} amounts, {tried}")
    return finding


def _subtotals(own: list[Item], value: Value) -> list[Item]:
    """What the call said on its way to the value."""
    said = []
    for item in own:
        if isinstance(text := item.part.content, str) and item.part.kind != "call":
            hits = item.contents.hits(value)
            said.append(Item(item.part, item.step, Contents(text[: hits[0].start])) if hits else item)
    return said


def _without_noise(derivation: Derivation) -> Derivation:
    """Enough arithmetic fits anything. Beside a link, or with a page number in it, that is not listed."""

    def listed(fit: Reconstruction) -> bool:
        return fit.chance < _BELIEVABLE or (not derivation.link and all(o.plausible for o in fit.operands))

    return Derivation(list(filter(listed, derivation.fits)), derivation.rivals)


def _derived(inquiry: Inquiry, question: Question, view: View, derivation: Derivation) -> Finding:
    run, fit = question.run, derivation.fits[0]
    equation = f"{fit.expression} = {brief(question.value)}"
    if derivation.link and not any(operand.item.inferred for operand in fit.operands):
        missing = lost_results(view)
        why = f"{title(question.step)} calculated {equation}; chance of coincidence {fit.chance:.1%}"
    else:
        missing, why = view.missing, f"{equation}, but the record does not show that this call saw them"
    origins = [_origin_of(run, view, operand) for operand in fit.operands]
    finding = finding_for(question, "derived", why, operands=_spelled(fit.operands))
    finding.leads = [lead_to(inquiry, run, view, *origin) for origin in origins]
    finding.used = [item for item, _, _ in origins]
    return with_gaps(finding, view, missing)


def _undecided(
    inquiry: Inquiry, question: Question, view: View, derivation: Derivation, inputs: list[Operand]
) -> Finding:
    value, best = brief(question.value), next(iter(derivation.fits), None)
    if not best or (best.chance > _BELIEVABLE and len(best.operands) > 3):
        amounts = ", ".join(_spelled(inputs))
        why = f"no simple arithmetic was found for {value}; among the amounts in its context are {amounts}"
        return unexplained(inquiry, question, why, [(o.item, o.held.hit) for o in inputs], "input")
    doubt = f"{best.chance:.1%} of numbers like it could fit as well by coincidence"
    if derivation.rivals:
        doubt = f"it has {counted(derivation.rivals, 'rival')} that would do as well"
    places = [_origin_of(question.run, view, operand)[:2] for operand in best.operands]
    return unexplained(inquiry, question, f"{best.expression} = {value}, but {doubt}", places)


def _origin_of(run: Run, view: View, operand: Operand) -> tuple[Item, Hit, Value]:
    """Where an operand first appears in the context. A common one stays where it weighed most."""
    held = operand.held
    name = f"length of {field_name(held.hit.path)}" if held.length else held.hit.field if held.name else ""
    value = Value(plain(held.number), name, held.number, money=held.money)
    if not held.length and (not value.common or operand.item.part.role == "assistant"):
        found = holders(reading(run), view, value)
        if found and (first := first_appearance(found, value)):
            return first.item, first.hit, value
    return operand.item, held.hit, value


def _spelled(operands: list[Operand]) -> list[str]:
    return [plain(operand.held.number) for operand in operands]


def _candidate(run: Run, view: View, fit: Reconstruction) -> Candidate:
    origins = [_origin_of(run, view, operand) for operand in fit.operands]
    return Candidate(
        kind="arithmetic",
        expression=fit.expression,
        operands=_spelled(fit.operands),
        chance=round(fit.chance, 4),
        sources=[Place(**place_of(run, view, item, value)) for item, _, value in origins],
    )
