"""What each span is to the current walk, and how that is told with and without colour."""

from itertools import pairwise
from typing import NamedTuple

from tracetui.contract import Finding
from tracetui.model import SpanRef
from tracetui.provenance.answer import Place, Walk


class Look(NamedTuple):
    glyph: str
    style: str
    word: str
    meaning: str


LOOKS = {
    "origin": Look("◆", "origin", "origin", "the value entered here"),
    "gateway": Look("◆", "origin", "holds origin", "the origin is in this span's linked run"),
    "repeat": Look("◆", "origin", "repeat", "the same action again, in a run that raised nothing"),
    "repeated": Look("●", "carrier", "first", "the action that was later repeated"),
    "symptom": Look("✗", "symptom", "symptom", "the failure that the walk starts from"),
    "start": Look("●", "carrier", "start", "the walk starts here, at a span that did not fail"),
    "carrier": Look("●", "carrier", "", "carried the value, and reported no error"),
    "suspect": Look("◇", "warning", "suspect", "the value may have entered here"),
    "operand": Look("○", "text", "operand", "gave another term of the arithmetic"),
    "argument": Look("○", "text", "argument", "gave another argument"),
    "candidate": Look("○", "warning", "candidate", "a plausible input, with no exact link"),
    "other_source": Look("◇", "muted", "upstream", "where another value behind the chain entered"),
    "received": Look("○", "carrier", "received", "also got a value of the chain"),
    "not_searched": Look("?", "warning", "not searched", "the walk did not look here"),
    "ruled_out": Look("·", "dead", "ruled out", "a dead branch; its reason shows under the tree"),
}
"""A span with several roles takes the first."""

_RANK = {name: rank for rank, name in enumerate(LOOKS)}


class Role(NamedTuple):
    name: str
    value: str | None
    why: str = ""
    given: str | None = None
    """The argument that a tool computed the value from."""

    @property
    def look(self) -> Look:
        return LOOKS[self.name]


def ref(place: Place) -> SpanRef:
    return SpanRef(place.trace_id, place.span_id)


def branch_role(state: str) -> str:
    # A branch that carries the value is beside the chain, so it must not look like a hop.
    return "received" if state == "carrier" else state


def finding_roles(finding: Finding) -> dict[SpanRef, Role]:
    return {finding.earlier.ref: Role("repeated", None), finding.step.ref: Role("repeat", None)}


def roles(walk: Walk) -> dict[SpanRef, Role]:
    found: dict[SpanRef, Role] = {}

    def give(place: Place, name: str, why: str = "") -> None:
        held = found.get(ref(place))
        if held is None or _RANK[name] < _RANK[held.name]:
            found[ref(place)] = Role(name, place.value, why)

    if walk.verdict != "absent":
        give(walk.symptom, "start" if walk.symptom.message is None else "symptom")
    for hop in walk.path:
        give(hop, "carrier")
        for branch in hop.branches:
            give(branch, branch_role(branch.state), branch.reason)
    for hop, upstream in pairwise(walk.path):
        if hop.link == "computed" and found[ref(hop)].name == "carrier":
            found[ref(hop)] = Role("carrier", hop.value, given=upstream.value)
    for place in walk.forward:
        give(place, "received", "A later call that received this value.")
    for suspect in walk.suspects:
        if walk.origin:
            give(suspect, "other_source", suspect.why)
        else:
            found[ref(suspect)] = Role("suspect", suspect.value, suspect.why)
    if walk.origin:
        give(walk.origin, "origin", walk.origin.why)
        here = [hop for hop in walk.path if hop.trace_id == walk.trace_id]
        if here and walk.origin.trace_id != walk.trace_id and here[-1].link == "returned":
            found[ref(here[-1])] = Role("gateway", None)
    return found
