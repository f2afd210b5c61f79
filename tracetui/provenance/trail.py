"""The walk's working state: questions about a value at a step, and the findings that answer them."""

from typing import Any, Literal, NamedTuple

from msgspec import Struct

from tracetui.model import Neighbours, Run, Step
from tracetui.plain import shorten
from tracetui.provenance.answer import Branch, Candidate, Link, Missing, Source, Verdict
from tracetui.provenance.contents import Path
from tracetui.provenance.values import Value
from tracetui.provenance.view import Item, Reading, title


class Question(NamedTuple):
    """Where did this step get this value?"""

    run: Run
    step: Step
    side: Literal["argument", "task", "written", "result"]
    value: Value
    path: Path | None = None
    """Where in a result the value was read."""


class Finding(Struct, eq=False, kw_only=True):
    """One hop. It is made with what its own step shows, and settled once its leads are answered."""

    run: Run
    step: Step
    value: Value
    link: Link
    why: str
    kind: str = ""
    """Set for words, which are not what the span that records them did."""
    verdict: Verdict = "traced"
    leads: "list[Question | Finding]" = []
    inferred: bool = False
    """The way on from here rests on order alone."""
    source: Source | None = None
    operands: list[str] = []
    candidates: list[Candidate] = []
    missing: list[Missing] = []
    branches: list[Branch] = []
    notes: list[str] = []
    used: list[Item] | None = None
    """For a model call: the parts of its context that the leads go to."""

    answers: "list[Finding]" = []
    next: "Finding | None" = None
    best: Source | None = None
    """The origin, or the first suspect, at the end of the trail from here."""
    tied: bool = False
    behind: list[Missing] = []
    """For an entry point: the gaps that kept its arguments from being followed."""

    @property
    def warned(self) -> bool:
        return bool(self.best and self.best.signals) and self.verdict in ("traced", "unknown")


class Inquiry(Struct, eq=False):
    """What one walk has found so far, and how much work it has left."""

    others: Neighbours | None
    found: dict[Question, Finding] = {}
    searches: int = 24
    """Arithmetic searches, which cost far more than anything else."""


def reading(run: Run) -> Reading:
    return run.derived(Reading)


def brief(value: Value) -> str:
    return shorten(value.text, 200)


def place(run: Run, step: Step, value: Value | None = None, kind: str = "") -> dict[str, Any]:
    """The fields of a `Place`."""
    kind = kind or step.kind
    return {
        "trace_id": run.trace_id,
        "span_id": step.span.span_id,
        "name": title(step, kind),
        "kind": kind,
        "step": None if kind in ("user", "system") else step.number,
        "field": (value.field or None) if value else None,
        "value": value.text if value else None,
    }


def source_at(run: Run, step: Step, value: Value, why: str, kind: str = "") -> Source:
    kind = kind or step.kind
    failed = step.error is not None and kind == step.kind
    return Source(
        **place(run, step, value, kind),
        tool=step.name if kind == "tool" else None,
        status="error" if failed else "running" if step.span.running and kind == step.kind else "ok",
        why=why,
    )


def finding_for(question: Question, link: Link, why: str, **fields: Any) -> Finding:
    return Finding(run=question.run, step=question.step, value=question.value, link=link, why=why, **fields)


def entered(run: Run, step: Step, value: Value, why: str, kind: str = "") -> Finding:
    source = source_at(run, step, value, why, kind)
    return Finding(run=run, step=step, value=value, link="entered", why=why, kind=kind, source=source)


def stopped(question: Question, why: str, missing: list[Missing]) -> Finding:
    return finding_for(question, "unknown", why, verdict="unknown", missing=missing)
