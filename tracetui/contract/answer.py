"""What an audit returns: plain data that the reports and the screen draw."""

from typing import Literal

from msgspec import Struct

from tracetui.model import Step

Key = Literal["action", "observation", "state", "timing", "context", "pins"]
Next = Literal["instrument", "repair", "none"]
Kind = Literal[
    "repeat",  # asked for again in a later turn
    "same_turn",  # one model turn asked for it twice
    "ran_twice",  # asked for once, and run twice
    "named",  # a pair that the user named, which is no repeat by the record
]

FORBIDS: dict[Key, list[str]] = {
    "action": ["H3"],
    "observation": ["H1"],
    "state": ["H2"],
    "timing": ["timeout_vs_logic"],
    "context": ["H1", "consumed_by"],
    "pins": ["replay", "cross_trial"],
}


class Field(Struct):
    """One of a step's six fields."""

    key: Key
    state: Literal["present", "partial", "missing"]
    detail: str
    """What is on record, and what is not."""
    lacking: list[str] = []
    forbids: list[str] = []


class Flag(Struct):
    kind: Literal["truncated", "clipped", "timeout", "running", "unconsumed", "hash_mismatch", "repeat"]
    detail: str


class Row(Struct, kw_only=True):
    """A tool call, or a model call that ran no tool."""

    step: Step
    fields: list[Field]
    flags: list[Flag]
    inputs: int
    """The rows whose results were in its context, a bit for each: whole lists would grow as the square."""

    @property
    def forbidden(self) -> list[str]:
        return sorted({verdict for field in self.fields for verdict in field.forbids})


class Judgement(Struct):
    verdict: Literal["supported", "ruled_out", "unknown"]
    deciding: str
    """The field that decides, quoted; or the one that would."""
    cause: Literal["cut", "never_passed_in", ""] = ""
    needs: list[tuple[Key, Step]] = []
    """The fields to record, and on which step."""


class Finding(Struct, kw_only=True):
    step: Step
    earlier: Step
    kind: Kind
    H1: Judgement
    H2: Judgement
    H3: Judgement
    next: Next
    informed: bool
    """The earlier result was in the repeat's context, as it is in polling."""
    needs: list[tuple[Key, Step]] = []
    """What the unknown verdicts that matter are waiting for."""

    @property
    def judgements(self) -> dict[str, Judgement]:
        return {"H1": self.H1, "H2": self.H2, "H3": self.H3}

    @property
    def decided(self) -> bool:
        """Whether the record shows what went wrong, though other verdicts may still be unknown."""
        supported = any(judgement.verdict == "supported" for judgement in self.judgements.values())
        return supported or self.next == "repair"


class Criterion(Struct):
    """What success means and what an outside check found, both as the user gave them."""

    text: str | None = None
    check: str | None = None


class Audit(Struct, kw_only=True):
    trace_id: str
    rows: list[Row]
    findings: list[Finding]
    """In run order, after the pair that the user named."""
    next: Next
    actions: list[str]
    criterion: Criterion

    @property
    def headline_finding(self) -> Finding | None:
        """The finding to open on. Polling is never it."""
        live = (f for f in reversed(self.findings) if f.decided or not (f.informed or f.next == "none"))
        return max(live, key=lambda finding: finding.decided, default=None)

    @property
    def headline_first(self) -> list[Finding]:
        first = self.headline_finding
        return sorted(self.findings, key=lambda finding: finding is not first)

    def consumed(self, row: Row) -> list[Step]:
        return [self.rows[index].step for index in members(row.inputs)]


def members(bits: int) -> list[int]:
    return [index for first, last in spans_of(bits) for index in range(first, last + 1)]


def spans_of(bits: int, limit: int | None = None) -> list[tuple[int, int]]:
    """The first and last index of each unbroken stretch of set bits, lowest first."""
    spans: list[tuple[int, int]] = []
    while bits and len(spans) != limit:
        lowest = bits & -bits
        carried = bits + lowest
        spans.append((lowest.bit_length() - 1, (carried & -carried).bit_length() - 2))
        bits &= carried
    return spans


def unknown(deciding: str, *needs: tuple[Key, Step]) -> Judgement:
    return Judgement("unknown", deciding, needs=list(needs))
