"""Answers a question by following its leads, and settles each hop's verdict from theirs."""

from tracetui.provenance.answer import Missing
from tracetui.provenance.at_model import at_model
from tracetui.provenance.at_tool import at_argument, at_result
from tracetui.provenance.trail import Finding, Inquiry, Question, brief
from tracetui.provenance.view import title

_WEAKNESS = {"traced": 0, "fabricated": 1, "hypothesis": 2, "unknown": 3, "absent": 4}


def follow(inquiry: Inquiry, question: Question) -> Finding:
    return inquiry.found.get(question) or settled(inquiry, _ask(inquiry, question))


def settled(inquiry: Inquiry, first: Finding) -> Finding:
    """Depth first with a stack of its own, because a chain can be as long as the run."""
    stack = [(first, iter(first.leads))]
    unsettled = {first}
    while stack:
        finding, leads = stack[-1]
        lead = next(leads, None)
        if lead is None:
            _settle(finding)
            unsettled.discard(stack.pop()[0])
            continue
        known = inquiry.found.get(lead) if isinstance(lead, Question) else None
        if known in unsettled:
            finding.verdict = "unknown" if finding.link != "entered" else finding.verdict
            continue
        answer = known or (_ask(inquiry, lead) if isinstance(lead, Question) else lead)
        finding.answers.append(answer)
        if not known:
            stack.append((answer, iter(answer.leads)))
            unsettled.add(answer)
    return first


def _ask(inquiry: Inquiry, question: Question) -> Finding:
    if question.side == "written":
        finding = at_model(inquiry, question)
    elif question.side == "result":
        finding = at_result(inquiry, question)
    else:
        finding = at_argument(question)
    inquiry.found[question] = finding
    return finding


def _settle(finding: Finding) -> None:
    finding.best = finding.source
    if not finding.answers or finding.link == "unexplained":
        return
    if finding.link == "entered":
        _settle_entry(finding)
        return
    chosen, finding.tied = _weigh(finding.answers)
    _go_on(finding, chosen)
    if finding.tied and finding.verdict == "traced":
        _doubt(finding, [gap for answer in finding.answers for gap in trail_from(answer)[-1].behind])


def trail_from(finding: Finding) -> list[Finding]:
    trail = [finding]
    while trail[-1].next:
        trail.append(trail[-1].next)
    return trail


def _doubt(finding: Finding, gaps: list[Missing]) -> None:
    """A gap behind an entry point may hide the warning that would have named the origin."""
    if gaps:
        finding.verdict, finding.missing, finding.tied = "unknown", gaps, False


def _go_on(finding: Finding, answer: Finding) -> None:
    finding.next, finding.best = answer, answer.best
    finding.tied = finding.tied or answer.tied
    finding.verdict = max(finding.verdict, answer.verdict, key=_WEAKNESS.__getitem__)


def _settle_entry(finding: Finding) -> None:
    """The origin stays here unless an argument came from a source that carries a warning."""
    warned = [answer for answer in finding.answers if answer.warned]
    if not warned:
        unknown = (answer for answer in finding.answers if answer.verdict == "unknown")
        finding.behind = [gap for answer in unknown for hop in trail_from(answer) for gap in hop.missing]
        _doubt(finding, finding.behind if finding.run.damage else [])
        return
    argument, finding.tied = _weigh(warned)
    named = f"{argument.value.field} = " if argument.value.field else ""
    finding.link = "computed"
    finding.why = f"{title(finding.step)} computed {brief(finding.value)} from its argument "
    finding.why += named + brief(argument.value)
    _go_on(finding, argument)
    # The argument's own hop is at the same tool, so the chain goes straight on to its writer.
    finding.next, finding.inferred, finding.missing = argument.next, argument.inferred, argument.missing


def _weigh(answers: list[Finding]) -> tuple[Finding, bool]:
    """The branch that decides, and whether others have as good a claim to be the origin."""
    if warned := [answer for answer in answers if answer.warned]:
        top = [answer for answer in warned if answer.verdict == "traced"] or warned
    else:
        weakest = max(_WEAKNESS[answer.verdict] for answer in answers)
        top = [answer for answer in answers if _WEAKNESS[answer.verdict] == weakest]
    ends = {(a.best.trace_id, a.best.span_id, a.best.kind) for a in top if a.best}
    return top[0], len(ends) > 1 and top[0].verdict == "traced"
