"""An audit as a headline, as the one-page record, and as JSON. All of it is masked and terminal-safe."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from tracetui.assembly.credentials import credentials
from tracetui.contract import Audit, Finding, Judgement, Row, Trials, trial
from tracetui.contract import trials as side_by_side
from tracetui.contract.answer import FORBIDS, Key, spans_of
from tracetui.contract.quoting import called, ranges
from tracetui.contract.recurrence import ENOUGH, Recurrence, Signature, signature
from tracetui.model import Step
from tracetui.plain import counted, masked, shorten, visible
from tracetui.report.headline import Headline
from tracetui.report.secrets import hiding
from tracetui.report.shell import command_line

QUESTIONS = {"H1": "result cut or lost", "H2": "state dropped it", "H3": "arguments drifted"}
KINDS = {
    "repeat": "repeats",
    "same_turn": "asked for in one turn with",
    "ran_twice": "run twice for one request, after",
    "named": "compared with",
}

_MARKS = {"present": "yes", "partial": "part", "missing": "no"}
_COLUMNS = ("step", "call", "action", "obs", "state", "timing", "context", "pins", "consumed", "flags")
_INDENT = 11
_RANGES = 12
_SPELLED_OUT = 3


def headline(audit: Audit) -> Headline:
    finding = audit.headline_finding
    if finding is None:
        found = (
            counted(len(audit.findings), "repeat") + ", no fault on record" if audit.findings else "no repeat"
        )
        return Headline("NO FINDING", "", found, f"next: {audit.next}")
    verdicts = ", ".join(f"{name} {_verdict(judgement)}" for name, judgement in finding.judgements.items())
    word = "REPEAT" if finding.decided else "UNKNOWN"
    return Headline(word, _safe(finding.step.name), _safe(_pair(finding)), f"{verdicts}; next: {audit.next}")


def text(audit: Audit, trials: Trials | None = None) -> str:
    """The one-page record of a run. With no `trials`, it is said to be one run."""
    return f"{findings_text(audit)}\n{trials_text(trials or side_by_side([trial(audit)]))}\n\n{table(audit)}"


def command(audit: Audit, trials: Trials | None, sources: Sequence[str]) -> str:
    """The command that gives this audit again. Trials are all the runs in the sources."""
    alone = not trials or trials.count == 1
    return command_line("audit", sources, {"--trace": masked(audit.trace_id)} if alone else {})


def findings_text(audit: Audit) -> str:
    top = headline(audit)
    criterion = audit.criterion
    lines = [
        f"{top.verdict}  {top.chain + ': ' if top.chain else ''}{top.where}",
        *_section("trace", [f"{audit.trace_id}, {counted(len(audit.rows), 'step')}"]),
        *_section(
            "criterion", [f"{criterion.text or 'none given'}; outside check: {criterion.check or 'none'}"]
        ),
        *_section("findings", list(_findings(audit)) or ["none"]),
        *_section("flags", list(_flags(audit))),
        *_section("unknown", list(_gaps(audit)) or ["nothing: every step has all six fields"]),
        *_section("next", [audit.next, *audit.actions]),
    ]
    return "\n".join(lines)


def trials_text(trials: Trials) -> str:
    if trials.count == 1:
        return "\n".join(_section("trials", [f"one run; a finding needs {ENOUGH} trials to hold beyond it"]))
    pins = {
        "agree": "pins agree",
        "differ": f"pins differ in {', '.join(trials.differing)}",
        "unknown": f"pins unknown: no {', '.join(trials.unrecorded)}",
    }
    lines = [f"{counted(trials.count, 'run')}; {pins[trials.pins]}"]
    for found in sorted(trials.recurrences.values(), key=lambda found: -len(found.trace_ids)):
        verdicts = zip(QUESTIONS, found.finding.verdicts, strict=True)
        lines += [
            f"{found.finding.tool} in {len(found.trace_ids)} of {trials.count}: {_standing(found)}",
            "  " + ", ".join(f"{name} {verdict.replace('_', ' ')}" for name, verdict in verdicts),
            "  " + shorten(", ".join(found.trace_ids), 200),
        ]
    return "\n".join(_section("trials", lines))


def table(audit: Audit) -> str:
    rows = [_COLUMNS, *(_cells(audit, row) for row in audit.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(" ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def record(audit: Audit) -> dict[str, Any]:
    """The JSON object, less its `trials`, which are known only when every run has been audited."""
    consumed_by: defaultdict[Step, list[int | None]] = defaultdict(list)
    steps = []
    for row in audit.rows:
        inputs = audit.consumed(row)
        for step in inputs:
            consumed_by[step].append(row.step.number)
        steps.append(_step_record(row, inputs, consumed_by[row.step]))
    return {
        "trace_id": audit.trace_id,
        "steps": steps,
        "findings": [_finding_record(finding) for finding in audit.findings],
        "next": audit.next,
        "actions": [masked(action) for action in audit.actions],
        "criterion": audit.criterion.text and masked(audit.criterion.text),
        "check": audit.criterion.check and masked(audit.criterion.check),
    }


def trials_record(trials: Trials, trace_id: str) -> dict[str, Any]:
    """How one run's findings stand among the trials."""
    findings = [
        {"tool": masked(found.finding.tool), "appears_in": len(found.trace_ids), "holds": found.holds}
        for found in trials.by_trace[trace_id]
    ]
    pins = {"pins": trials.pins, "differing": trials.differing, "unrecorded": trials.unrecorded}
    return {"runs": trials.count, **pins, "findings": findings}


def _step_record(row: Row, inputs: list[Step], consumers: list[int | None]) -> dict[str, Any]:
    return {
        "step": row.step.number,
        "span_id": row.step.span.span_id,
        "tool": masked(row.step.name) if row.step.kind == "tool" else None,
        "fields": {field.key: field.state for field in row.fields},
        "lacking": {field.key: field.lacking for field in row.fields if field.lacking},
        "forbidden": row.forbidden,
        "consumed": list(dict.fromkeys(step.number for step in inputs)),
        "consumed_by": consumers,
        "flags": list(dict.fromkeys(flag.kind for flag in row.flags)),
    }


def _finding_record(finding: Finding) -> dict[str, Any]:
    judged = {
        name: {"verdict": j.verdict, "deciding": _deciding(finding, j)}
        | ({"cause": j.cause} if j.cause else {})
        for name, j in finding.judgements.items()
    }
    return {
        "step": finding.step.number,
        "earlier_step": finding.earlier.number,
        "span_id": finding.step.span.span_id,
        "earlier_span_id": finding.earlier.span.span_id,
        "tool": masked(finding.step.name),
        "kind": finding.kind,
        "summary": _pair(finding),
        **judged,
        "next": finding.next,
    }


def _safe(line: str) -> str:
    return visible(masked(line))


def _deciding(finding: Finding, judgement: Judgement) -> str:
    """A result or an error may quote a credential that its call was given."""
    return hiding(judgement.deciding, credentials((finding.earlier, finding.step)))


def _section(label: str, lines: list[str]) -> Iterator[str]:
    for index, line in enumerate(lines):
        yield ("" if index else label).ljust(_INDENT) + _safe(line)


def _pair(finding: Finding) -> str:
    return f"{called(finding.step)} {KINDS[finding.kind]} {called(finding.earlier)}"


def _verdict(judgement: Judgement) -> str:
    word = "UNKNOWN" if judgement.verdict == "unknown" else judgement.verdict.replace("_", " ")
    return f"{word} ({judgement.cause.replace('_', ' ')})" if judgement.cause else word


def _findings(audit: Audit) -> Iterator[str]:
    """The headline's finding first. Many with the same tool and verdicts are folded to a line."""
    alike: defaultdict[Signature, list[Finding]] = defaultdict(list)
    for finding in audit.headline_first:
        alike[signature(finding)].append(finding)
    for found in alike.values():
        shown = 1 if found[0].next == "none" else _SPELLED_OUT
        for finding in found[:shown]:
            yield f"{finding.step.name}: {_pair(finding)}"
            for name, judgement in finding.judgements.items():
                yield f"  {name} {QUESTIONS[name]}: {_verdict(judgement)}"
                yield f"     {_deciding(finding, judgement)}"
        if folded := [finding.step for finding in found[shown:]]:
            yield f"  the same verdicts for {_steps(folded)}"


def _flags(audit: Audit) -> Iterator[str]:
    grouped: defaultdict[tuple[str, str], list[Step]] = defaultdict(list)
    for row in audit.rows:
        for flag in row.flags:
            if flag.kind != "repeat":
                grouped[flag.kind, flag.detail].append(row.step)
    return (f"{_steps(steps)} {kind}: {detail}" for (kind, detail), steps in grouped.items())


def _gaps(audit: Audit) -> Iterator[str]:
    grouped: defaultdict[tuple[Key, str], list[Step]] = defaultdict(list)
    for row in audit.rows:
        for field in row.fields:
            if field.lacking:
                forbids = f"; forbids {', '.join(field.forbids)}" if field.forbids else ""
                lacks = "missing" if field.state == "missing" else f"lacks {', '.join(field.lacking)}"
                grouped[field.key, lacks + forbids].append(row.step)
    for key, lacks in sorted(grouped, key=lambda gap: list(FORBIDS).index(gap[0])):
        yield f"{_steps(grouped[key, lacks])}: {key} {lacks}"


def _steps(steps: list[Step]) -> str:
    return f"step{'s' if len(steps) > 1 else ''} {ranges([step.number or 0 for step in steps])}"


def _standing(found: Recurrence) -> str:
    if found.holds:
        return "the finding holds"
    if len(found.trace_ids) < ENOUGH:
        return f"fewer than {ENOUGH} trials"
    return f"not established, as no {ENOUGH} of them are known to share their pins"


def _cells(audit: Audit, row: Row) -> tuple[str, ...]:
    step = row.step
    spans = [(audit.rows[a].step.number, audit.rows[b].step.number) for a, b in spans_of(row.inputs, _RANGES)]
    consumed = shorten(" ".join(str(a) if a == b else f"{a}-{b}" for a, b in spans), _RANGES * 2)
    known = all(field.state != "missing" for field in row.fields if field.key == "context")
    return (
        str(step.number),
        shorten(_safe(step.name), 28) if step.kind == "tool" else "(model)",
        *(_MARKS[field.state] for field in row.fields),
        consumed or ("-" if known else "?"),
        " ".join(dict.fromkeys(flag.kind for flag in row.flags)),
    )
