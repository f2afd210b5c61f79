"""The step contract: six fields for each step, the verdicts that their gaps forbid, and repeats judged."""

from tracetui.contract.answer import Audit, Criterion, Field, Finding, Flag, Judgement, Row
from tracetui.contract.coverage import fields
from tracetui.contract.edges import consumed, consumers
from tracetui.contract.findings import audit
from tracetui.contract.recurrence import Trial, Trials, trial, trials

__all__ = [
    "Audit",
    "Criterion",
    "Field",
    "Finding",
    "Flag",
    "Judgement",
    "Row",
    "Trial",
    "Trials",
    "audit",
    "consumed",
    "consumers",
    "fields",
    "trial",
    "trials",
]
