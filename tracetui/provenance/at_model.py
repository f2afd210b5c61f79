"""The walk at a model call: was the value copied, calculated, or made up?"""

from msgspec import UNSET

from tracetui.model import Gap, Run, Step
from tracetui.payloads import field_name
from tracetui.provenance.answer import Candidate, Missing, Place
from tracetui.provenance.arithmetic import Derivation, Reconstruction, derive
from tracetui.provenance.contents import Contents, Hit
from tracetui.provenance.copies import Holder, first_appearance, holders
from tracetui.provenance.expressions import ALL_PAIRS
from tracetui.provenance.ingredients import ingredients
from tracetui.provenance.leads import describe, lead_to, place_of
from tracetui.provenance.operands import Operand, Pool, gather
from tracetui.provenance.salience import Salience
from tracetui.provenance.trail import Finding, Inquiry, Question, brief, reading, source_at, stopped
from tracetui.provenance.values import Value, plain
from tracetui.provenance.view import Item, View, missing_at, title

_INPUTS = 5
_WORTH_SHOWING = 0.25
"""Where the context has a gap, a fit with a lower chance than this is drawn as the inferred chain."""


def at_model(inquiry: Inquiry, question: Question) -> Finding:
    run, step, _, value, _ = question
    view = reading(run).view(step)
    found = holders(reading(run), view, value)
    if found and (holder := first_appearance(found, value)):
        return _copied(inquiry, question, view, holder)
    if found:
        why = f"{brief(value)} is a common value, and nothing in the context ties it to one place"
        return _unexplained(
            inquiry, question, view, why, [(h.item, h.hit) for h in found if not h.echo], "match"
        )
    if finding := _logged_as_parallel(question):
        return finding
    if value.is_amount and (finding := _calculated(inquiry, question, view)):
        return finding
    if inputs := ingredients(reading(run), view, value):
        why = f"{brief(value)} is not in the context as it stands, but could have been made from what is"
        return _unexplained(inquiry, question, view, why, inputs, "input")
    if view.missing:
        finding = stopped(question, f"{brief(value)} is not in what is recorded of its context", view.missing)
        finding.used = []
        return finding
    why = f"{title(step)} wrote {brief(value)}, and nothing in its context holds it"
    source = source_at(run, step, value, why)
    return Finding(
        run=run,
        step=step,
        value=value,
        link="invented",
        why=why,
        verdict="fabricated",
        source=source,
        used=[],
    )


def _copied(inquiry: Inquiry, question: Question, view: View, holder: Holder) -> Finding:
    run, step, _, value, _ = question
    item, hit = holder.item, holder.hit
    lead = lead_to(inquiry, run, view, item, hit, value)
    spelled = f", there {hit.text[:80]} and here {hit.respelled}" if hit.respelled else ""
    why = f"{title(step)} copied {brief(value)} from {describe(item, hit)}{spelled}"
    link = "respelled" if hit.respelled else "copied"
    finding = Finding(run=run, step=step, value=value, link=link, why=why, leads=[lead], used=[item])  # type: ignore[arg-type]
    if hit.at_cut:
        finding.missing = view.missing or [missing_at(step, Gap("context", "its context is cut short"))]
        finding.why = (
            f"{describe(item, hit)} is cut right after {brief(value)}, which may be the start of more"
        )
    elif item.inferred or (view.missing and value.common and not holder.agreement):
        finding.missing = view.missing
        finding.why = (
            f"{describe(item, hit)} came earlier and holds {brief(value)}, but the context has a gap"
        )
    elif lost := _lost_results(view, before=item):
        finding.missing = lost
        finding.why += ", unless a result whose span is lost held it first"
    return _weighed(finding, view)


def _lost_results(view: View, before: Item | None = None) -> list[Missing]:
    """A result that the context names, and of which nothing at all is left, could have held anything."""
    items = view.items[: view.items.index(before)] if before and view.missing else view.items
    lost = view.missing and any(
        i.part.kind == "result" and not i.step and i.part.content is UNSET for i in items
    )
    return view.missing if lost else []


def _weighed(finding: Finding, view: View) -> Finding:
    if finding.missing:
        finding.inferred, finding.verdict = True, "unknown"
    elif view.missing:
        finding.notes = [
            f"the link at {title(view.step)} is on record, but not all is: {view.missing[0].what}"
        ]
    return finding


def _calculated(inquiry: Inquiry, question: Question, view: View) -> Finding | None:
    run, step, _, value, _ = question
    own = [Item(part, step, reading(run).contents(part.content)) for part in step.output]
    pool = gather(view.items + _subtotals(own, value), value, Salience(view.items, own, value))
    inputs = sorted((o for o in pool.amounts if o.plausible or abs(o.number) >= 10), key=lambda o: -o.weight)[
        :_INPUTS
    ]
    if not inputs:
        return None
    if not inquiry.searches:
        what = f"the search for {brief(value)} was not made: this walk reached its limit of calculations"
        return stopped(question, what, [missing_at(step, Gap("context", what, "start a walk at this span"))])
    inquiry.searches -= 1
    derivation = derive(pool, value)
    derivation = derivation._replace(fits=[one for one in derivation.fits if _worth_listing(one, derivation)])
    fit = derivation.link
    if not fit and view.missing and derivation.fits and derivation.fits[0].chance < _WORTH_SHOWING:
        fit = derivation.fits[0]
    finding = (
        _derived(inquiry, question, view, fit)
        if fit
        else _undecided(inquiry, question, view, derivation, inputs)
    )
    if fit and (fit is not derivation.link or any(operand.item.inferred for operand in fit.operands)):
        finding.missing = view.missing
        finding.why = (
            f"{fit.expression} = {brief(value)}, but the record does not show that this call saw them"
        )
    elif fit:
        finding.missing = _lost_results(view)
    shown = [one for one in derivation.fits if one is not derivation.link]
    finding.candidates[:0] = [_candidate(run, view, one) for one in shown]
    finding.notes += _limits(pool)
    return _weighed(finding, view) if fit else finding


def _worth_listing(fit: Reconstruction, derivation: Derivation) -> bool:
    """Enough arithmetic fits anything. Beside a link, or with a page number in it, that is only noise."""
    odd = derivation.link is not None or not all(operand.plausible for operand in fit.operands)
    return fit.chance < _WORTH_SHOWING or not odd


def _subtotals(own: list[Item], value: Value) -> list[Item]:
    """What the call said on its way to the value."""
    said = []
    for item in own:
        if isinstance(text := item.part.content, str) and item.part.kind != "call":
            hits = item.contents.hits(value)
            said.append(
                Item(item.part, item.step, Contents(text[: hits[0].start]) if hits else item.contents)
            )
    return said


def _limits(pool: Pool) -> list[str]:
    if len(pool.amounts) <= ALL_PAIRS:
        return []
    return [
        f"of {len(pool.amounts):,} amounts, all pairs were tried, and longer sums only of the most prominent"
    ]


def _derived(inquiry: Inquiry, question: Question, view: View, fit: Reconstruction) -> Finding:
    run, step, _, value, _ = question
    why = (
        f"{title(step)} calculated {fit.expression} = {brief(value)}; chance of coincidence {fit.chance:.1%}"
    )
    origins = [_operand_origin(run, view, operand) for operand in fit.operands]
    return Finding(
        run=run,
        step=step,
        value=value,
        link="derived",
        why=why,
        operands=[plain(operand.held.number) for operand in fit.operands],
        leads=[lead_to(inquiry, run, view, item, hit, held) for item, hit, held in origins],
        used=[item for item, _, _ in origins],
    )


def _operand_origin(run: Run, view: View, operand: Operand) -> tuple[Item, Hit, Value]:
    held = operand.held
    value = Value(plain(held.number), held.hit.field if held.name else "", held.number, money=held.money)
    if held.length:
        value = Value(value.text, f"length of {field_name(held.hit.path)}", held.number)
    elif not value.common or operand.item.part.role == "assistant":
        found = holders(reading(run), view, value)
        if found and (first := first_appearance(found, value)):
            return first.item, first.hit, value
    return operand.item, held.hit, value


def _undecided(
    inquiry: Inquiry, question: Question, view: View, derivation: Derivation, inputs: list[Operand]
) -> Finding:
    value = brief(question.value)
    if all(fit.chance > _WORTH_SHOWING and len(fit.operands) > 3 for fit in derivation.fits[:1]):
        amounts = ", ".join(plain(operand.held.number) for operand in inputs)
        why = f"no simple arithmetic gives {value}; among the amounts in its context are {amounts}"
        return _unexplained(inquiry, question, view, why, [(o.item, o.held.hit) for o in inputs], "input")
    best = derivation.fits[0]
    doubt = f"{best.chance:.1%} of numbers like it could fit as well by coincidence"
    if derivation.rivals:
        doubt = f"{derivation.rivals} other expression{'s fit' if derivation.rivals > 1 else ' fits'} as well"
    places = [_operand_origin(question.run, view, operand)[:2] for operand in best.operands]
    return _unexplained(inquiry, question, view, f"{best.expression} = {value}, but {doubt}", places, "")


def _unexplained(
    inquiry: Inquiry, question: Question, view: View, why: str, places: list[tuple[Item, Hit]], kind: str
) -> Finding:
    run, step, _, value, _ = question
    places = places[: _INPUTS * 2]
    finding = Finding(run=run, step=step, value=value, link="unexplained", why=why, verdict="hypothesis")
    finding.leads = [lead_to(inquiry, run, view, item, hit, hit.value()) for item, hit in places]
    finding.used = [item for item, _ in places]
    for item, hit in places if kind else ():
        text = hit.value().text
        where = [Place(**place_of(run, view, item, hit.value()))]
        expression = f"{text} in {describe(item, hit)}"
        finding.candidates.append(Candidate(kind=kind, expression=expression, operands=[text], sources=where))  # type: ignore[arg-type]
    if view.missing:
        finding.verdict, finding.missing, finding.inferred = "unknown", view.missing, True
    return finding


def _candidate(run: Run, view: View, fit: Reconstruction) -> Candidate:
    origins = [_operand_origin(run, view, operand) for operand in fit.operands]
    return Candidate(
        kind="arithmetic",
        expression=fit.expression,
        operands=[plain(operand.held.number) for operand in fit.operands],
        chance=round(fit.chance, 4),
        sources=[Place(**place_of(run, view, item, value)) for item, _, value in origins],
    )


def _logged_as_parallel(question: Question) -> Finding | None:
    """A transcript has no clock, and some harnesses write calls made one by one as a single turn."""
    run, step, _, value, _ = question
    if step.span.start is not None or value.common or len(step.output) < 2:
        return None
    record = reading(run)
    asked: list[Step] = [tool for tool in run.timeline if tool.asker is step]
    for tool in asked:
        if record.arguments(tool).hits(value):
            return None
        if hits := record.result(tool).hits(value):
            what = f"{title(tool)} returned {brief(value)}, but is logged in the turn that used it"
            finding = stopped(
                question, what, [missing_at(step, Gap("context", what, "log each request as its own turn"))]
            )
            finding.inferred, finding.leads = (
                True,
                [Question(run, tool, "result", hits[0].value(), hits[0].path)],
            )
            return finding
    return None
