"""Findings at a model call that fall short of a link: for want of an exact source, or of the record."""

from typing import Literal

from msgspec import UNSET

from tracetui.provenance.answer import Candidate, Missing, Place
from tracetui.provenance.contents import Hit
from tracetui.provenance.leads import describe, lead_to, place_of
from tracetui.provenance.trail import Finding, Inquiry, Question, finding_for, reading
from tracetui.provenance.view import Item, View, title

_MOST_PLACES = 10


def unexplained(
    inquiry: Inquiry,
    question: Question,
    why: str,
    places: list[tuple[Item, Hit]],
    listed_as: Literal["match", "input"] | None = None,
) -> Finding:
    """A hypothesis. The places are followed for suspects, and may be listed as candidates too."""
    run, places = question.run, places[:_MOST_PLACES]
    view = reading(run).view(question.step)
    finding = finding_for(
        question, "unexplained", why, verdict="hypothesis", used=[item for item, _ in places]
    )
    for item, hit in places:
        value = hit.value()
        finding.leads.append(lead_to(inquiry, run, view, item, hit, value))
        if listed_as:
            where = [Place(**place_of(run, view, item, value))]
            said = f"{value.text} in {describe(item, hit)}"
            finding.candidates.append(
                Candidate(kind=listed_as, expression=said, operands=[value.text], sources=where)
            )
    return with_gaps(finding, view, view.missing)


def with_gaps(finding: Finding, view: View, deciding: list[Missing]) -> Finding:
    """Gaps that the finding depends on make it unknown. Any others are only noted."""
    if deciding:
        finding.missing, finding.inferred, finding.verdict = deciding, True, "unknown"
    elif view.missing:
        finding.notes.append(
            f"the link at {title(view.step)} is on record, but not all is: {view.missing[0].what}"
        )
    return finding


def lost_results(view: View, before: Item | None = None) -> list[Missing]:
    """A result that the context names, and of which nothing at all is left, could have held anything."""
    for item in view.items if view.missing else ():
        if item is before:
            break
        if item.part.kind == "result" and not item.step and item.part.content is UNSET:
            return view.missing
    return []
