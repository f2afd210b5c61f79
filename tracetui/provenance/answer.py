"""What a walk returns: plain data that the reports and the screen draw."""

from typing import Literal

from msgspec import Struct

Verdict = Literal["traced", "fabricated", "hypothesis", "unknown", "absent"]

Link = Literal[
    "argument",  # a tool received the value from the model call that asked for it
    "copied",  # a model call repeated it from its context
    "respelled",  # the same, in another spelling
    "derived",  # a model call's exact arithmetic on values in its context
    "computed",  # a tool produced it, and the walk goes on through its arguments
    "echoed",  # a tool only handed its argument back
    "returned",  # a tool handed back what its sub-agent produced
    "task",  # a sub-agent was given it by its caller
    "entered",  # it came in here: a tool's result, the user's words or the system prompt
    "invented",  # a model call wrote it with no source in its context
    "unexplained",  # plausible inputs, and no exact link
    "unknown",  # the record stops here
]


class Place(Struct, kw_only=True):
    """A value at a span. `kind` is tool, model, user or system; words have the span that records them."""

    trace_id: str
    span_id: str
    name: str = ""
    kind: str = ""
    step: int | None = None
    field: str | None = None
    value: str | None = None


class Symptom(Place, kw_only=True):
    message: str | None = None
    """The error's text; None when the walk started at a span that did not fail."""


class Source(Place, kw_only=True):
    """Where a value entered: the origin, or a suspect."""

    tool: str | None = None
    status: str = "ok"
    signals: list[str] = []
    """Warnings recorded about the value."""
    inferred: bool = False
    why: str = ""


class Branch(Place, kw_only=True):
    """Something else that was looked at from a hop. One with a value can be walked from its span."""

    state: Literal["operand", "argument", "carrier", "candidate", "ruled_out", "not_searched"]
    reason: str


class Hop(Place, kw_only=True):
    link: Link
    why: str
    """Why this hop holds, in a plain sentence."""
    operands: list[str] = []
    inferred: bool = False
    """It rests on order alone, not on the record."""
    branches: list[Branch] = []


class Candidate(Struct, kw_only=True):
    """A reconstruction or near miss that is not a link."""

    kind: Literal["arithmetic", "near_miss", "match", "input"]
    expression: str
    operands: list[str]
    chance: float | None = None
    """How often a search like this one would fit a value by coincidence."""
    sources: list[Place] = []


class Missing(Struct, kw_only=True, frozen=True):
    span_id: str
    name: str
    field: str
    what: str
    fix: str


class Carrier(Place, kw_only=True):
    """A span that holds a value."""

    role: Literal["entered", "passed"]
    """`entered` where the value first came in, `passed` where it was only handed on."""


class Walk(Struct, kw_only=True):
    trace_id: str
    verdict: Verdict
    symptom: Symptom
    origin: Source | None = None
    suspects: list[Source] = []
    """Best first, the origin included."""
    path: list[Hop] = []
    """From the symptom back to the origin, or as far as the record goes."""
    candidates: list[Candidate] = []
    missing: list[Missing] = []
    upstream: str = ""
    """The result of the first, cheap test: is the value upstream at all?"""
    forward: list[Place] = []
    """Later calls that received a value of the chain."""
    notes: list[str] = []
    asked: dict[str, str] = {}
    """The options that ask for this walk again: `--span` and `--value`, where they were given."""

    @property
    def ruled_out(self) -> list[Branch]:
        """Each dead branch once. A span that lacks one value of the chain and supplies another is not one."""
        live = {_at(place) for place in self.path}
        live |= {_at(b) for hop in self.path for b in hop.branches if b.state == "operand"}
        dead: dict[tuple[str, str, str], Branch] = {}
        for branch in (b for hop in self.path for b in hop.branches if b.state == "ruled_out"):
            if _at(branch) not in live and (_at(branch) not in dead or branch.value):
                dead[_at(branch)] = branch
        return list(dead.values())


def _at(place: Place) -> tuple[str, str, str]:
    return place.trace_id, place.span_id, place.kind
