"""Sets runs side by side as trials. Their agreement is reported, and never decides a verdict."""

import json
from collections import defaultdict
from typing import Literal

from msgspec import Struct

from tracetui.contract.answer import Audit, Finding
from tracetui.contract.coverage import PINS, pins_of

ENOUGH = 3


class Signature(Struct, frozen=True):
    """What two trials must share to have the same finding. Step numbers and ids vary between trials."""

    tool: str
    kind: str
    verdicts: tuple[str, ...]


class Trial(Struct):
    """The little that is kept of an audit while many runs are compared."""

    trace_id: str
    pins: dict[str, frozenset[str]]
    """Only the pins that every step records."""
    findings: list[Signature]


class Recurrence(Struct):
    finding: Signature
    trace_ids: list[str]
    holds: bool
    """It appears in at least three trials whose pins are all on record and agree."""


class Trials(Struct):
    count: int
    pins: Literal["agree", "differ", "unknown"]
    differing: list[str]
    unrecorded: list[str]
    recurrences: dict[Signature, Recurrence]
    by_trace: dict[str, list[Recurrence]]


def signature(finding: Finding) -> Signature:
    verdicts = tuple(j.cause or j.verdict for j in finding.judgements.values())
    return Signature(finding.step.name, finding.kind, verdicts)


def trial(audit: Audit) -> Trial:
    steps = [pins_of(row.step) for row in audit.rows]
    pins = {
        pin: frozenset(_spelled(found[pin]) for found in steps)
        for pin in PINS
        if steps and all(pin in found for found in steps)
    }
    findings = [signature(finding) for finding in audit.findings if finding.next != "none"]
    return Trial(audit.trace_id, pins, list(dict.fromkeys(findings)))


def _spelled(pin: object) -> str:
    """One text for one setting, whatever the order of its keys, and for 0 and 0.0."""
    return json.dumps(json.loads(json.dumps(pin, default=str), parse_int=float), sort_keys=True)


def trials(runs: list[Trial]) -> Trials:
    differing = [name for pin, name in PINS.items() if len({r.pins[pin] for r in runs if pin in r.pins}) > 1]
    unrecorded = [name for pin, name in PINS.items() if any(pin not in run.pins for run in runs)]
    having: defaultdict[Signature, list[Trial]] = defaultdict(list)
    for run in runs:
        for finding in run.findings:
            having[finding].append(run)
    recurrences = {
        finding: Recurrence(finding, [run.trace_id for run in found], _most_alike(found) >= ENOUGH)
        for finding, found in having.items()
    }
    pins: Literal["agree", "differ", "unknown"] = (
        "differ" if differing else "unknown" if unrecorded else "agree"
    )
    by_trace = {run.trace_id: [recurrences[finding] for finding in run.findings] for run in runs}
    return Trials(len(runs), pins, differing, unrecorded, recurrences, by_trace)


def _most_alike(runs: list[Trial]) -> int:
    alike: defaultdict[object, int] = defaultdict(int)
    for run in runs:
        if len(run.pins) == len(PINS):
            alike[tuple(run.pins.values())] += 1
    return max(alike.values(), default=0)
