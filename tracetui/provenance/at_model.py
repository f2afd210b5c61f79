"""The walk at a model call: was the value copied, calculated, or made up?"""

from tracetui.model import Gap
from tracetui.provenance.answer import Link
from tracetui.provenance.calculated import calculated
from tracetui.provenance.copies import Holder, first_appearance, holders
from tracetui.provenance.doubts import lost_results, unexplained, with_gaps
from tracetui.provenance.ingredients import ingredients
from tracetui.provenance.leads import describe, lead_to
from tracetui.provenance.trail import (
    Finding,
    Inquiry,
    Question,
    brief,
    finding_for,
    reading,
    source_at,
    stopped,
)
from tracetui.provenance.view import View, missing_at, title


def at_model(inquiry: Inquiry, question: Question) -> Finding:
    run, step, _, value, _ = question
    view = reading(run).view(step)
    if found := holders(reading(run), view, value):
        if holder := first_appearance(found, value):
            return _copied(inquiry, question, view, holder)
        why = f"{brief(value)} is a common value, and nothing in the context ties it to one place"
        return unexplained(inquiry, question, why, [(h.item, h.hit) for h in found if not h.echo], "match")
    if finding := _logged_as_parallel(question) or calculated(inquiry, question):
        return finding
    if inputs := ingredients(reading(run), view, value):
        why = f"{brief(value)} is not in the context as it stands, but could have been made from what is"
        return unexplained(inquiry, question, why, inputs, "input")
    if view.missing:
        why = f"{brief(value)} is not in what is recorded of its context"
        return finding_for(question, "unknown", why, verdict="unknown", missing=view.missing, used=[])
    why = f"{title(step)} wrote {brief(value)}, and nothing in its context holds it"
    source = source_at(run, step, value, why)
    return finding_for(question, "invented", why, verdict="fabricated", source=source, used=[])


def _copied(inquiry: Inquiry, question: Question, view: View, holder: Holder) -> Finding:
    run, step, _, value, _ = question
    item, hit = holder.item, holder.hit
    where, shown = describe(item, hit), brief(value)
    why = f"{title(step)} copied {shown} from {where}"
    why += f", there {hit.text[:80]} and here {hit.respelled}" if hit.respelled else ""
    if hit.at_cut:
        missing = view.missing or [missing_at(step, Gap("context", "its context is cut short"))]
        why = f"{where} is cut right after {shown}, which may be the start of more"
    elif item.inferred or (view.missing and value.common and not holder.agreement):
        missing, why = view.missing, f"{where} came earlier and holds {shown}, but the context has a gap"
    elif missing := lost_results(view, before=item):
        why += ", unless a result whose span is lost held it first"
    link: Link = "respelled" if hit.respelled else "copied"
    lead = lead_to(inquiry, run, view, item, hit, value)
    return with_gaps(finding_for(question, link, why, leads=[lead], used=[item]), view, missing)


def _logged_as_parallel(question: Question) -> Finding | None:
    """A transcript has no clock, and some harnesses write calls made one by one as a single turn."""
    run, step, _, value, _ = question
    if step.span.start is not None or value.common or len(step.output) < 2:
        return None
    for tool in (tool for tool in run.timeline if tool.asker is step):
        if reading(run).arguments(tool).hits(value):
            return None
        if hits := reading(run).result(tool).hits(value):
            what = f"{title(tool)} returned {brief(value)}, but is logged in the turn that used it"
            gap = Gap("context", what, "log each request as its own turn")
            finding = stopped(question, what, [missing_at(step, gap)])
            finding.leads = [Question(run, tool, "result", hits[0].value(), hits[0].path)]
            finding.inferred = True
            return finding
    return None
