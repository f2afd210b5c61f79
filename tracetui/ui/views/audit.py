"""The audit page: findings with their deciding fields, then every step against the six fields."""

from tracetui.contract import Audit, Finding, Trials
from tracetui.contract.answer import FORBIDS
from tracetui.model import SpanRef
from tracetui.plain import counted
from tracetui.report.audit import KINDS, QUESTIONS, trials_text
from tracetui.ui.line import Line, fit, joined, wrap
from tracetui.ui.rows import BLANK, Pick, Row, Rows, heading
from tracetui.ui.state import Page, State
from tracetui.ui.views.fields import MARKS, forbidden
from tracetui.ui.views.words import step_name, step_title

_VERDICT_STYLES = {"supported": "origin bold", "ruled_out": "dead", "unknown": "warning bold"}
_FINDINGS_SHOWN = 5
_EDGE = 3


def page(audit: Audit, trials: Trials | None, current: SpanRef | None, room: int) -> Page:
    findings = audit.headline_first
    first = [row for finding in findings[:_FINDINGS_SHOWN] for row in _finding(finding, room)]
    if len(findings) > _FINDINGS_SHOWN:
        first.append(Row([(f"{len(findings) - _FINDINGS_SHOWN:,} more repeats are flagged below.", "muted")]))
    for action in audit.actions if findings else ():
        first += _text([(f"next: {audit.next}  ", "bold"), (action, "")], room, 2)
    for text in trials_text(trials).splitlines() if trials else ():
        first += _text([(text, "muted")], room, len(text) - len(text.lstrip()))
    names = 28 if room > 120 else 18
    columns = [key if room > 120 else key[:3] for key in FORBIDS]
    titles = " " * _EDGE + f"{'step':<{names + 4}}" + "".join(f"{column} " for column in columns) + " flags"
    first += [*([BLANK] if first else []), heading(titles)]

    def row(at: int) -> Row:
        judged = audit.rows[at]
        step = judged.step
        line = [
            (f"{'' if step.number is None else step.number:>3} ", "muted"),
            *fit([(step_name(step), "")], names),
        ]
        for field, column in zip(judged.fields, columns, strict=True):
            line.append((f"{MARKS[field.state][0]:^{len(column)}} ", MARKS[field.state][1]))
        flags = ", ".join(flag.kind.replace("_", " ") for flag in judged.flags)
        return Row([*line, (" " + flags, "origin" if "repeat" in flags else "warning")], [Pick(step.ref)])

    places = {judged.step.ref: len(first) + at for at, judged in enumerate(audit.rows)}
    note = "no action was repeated" if not findings else ""
    start = 0 if audit.headline_finding or current is None else places.get(current, 0)
    return Page("audit", ("audit", note), Rows(first, len(audit.rows), row), start, places)


def nothing() -> Page:
    return Page("audit", ("audit", ""), Rows([Row([("There is no run to audit yet.", "muted")])]))


def _text(line: Line, room: int, indent: int) -> list[Row]:
    return [Row(part) for part in wrap(line, room, indent, limit=6)]


def _finding(finding: Finding, room: int) -> list[Row]:
    rows = [heading(f"{step_title(finding.step)} {KINDS[finding.kind]} {step_title(finding.earlier)}")]
    for name, judgement in finding.judgements.items():
        verdict = (judgement.verdict.replace("_", " "), _VERDICT_STYLES[judgement.verdict])
        line = [
            (f"{name} ", "bold"),
            (f"{QUESTIONS[name]}: ", ""),
            verdict,
            (f"  {judgement.deciding}", "muted"),
        ]
        rows += _text(line, room, 3)
    return rows


def edge(state: State, at: int, span: SpanRef) -> Line:
    """The table's gutter: a line from each result that the step consumed, and on to its consumers."""
    edges, places = state.edges, state.page.places
    here = places.get(edges.of) if edges.of else None
    if here is None or not edges.spans:
        return [(" " * _EDGE, "")]
    top = places.get(edges.consumed[0].ref, here) if edges.consumed else here
    bottom = places.get(edges.consumers[-1].ref, here) if edges.consumers else here
    if not top <= at <= bottom:
        return [(" " * _EDGE, "")]
    corner = "╭" if at == top else "╰" if at == bottom else "├"
    if at == here:
        return [(corner + "● ", "carrier bold")]
    if span not in edges.spans:
        return [("│  ", "carrier")]
    return [(corner + ("─ " if at < here else "› "), "carrier")]


def strip(state: State, room: int) -> list[Line]:
    """What the selected step consumed and what its gaps forbid."""
    step, detail = state.step, state.detail
    if not step or detail.of != step.ref or step.ref not in state.page.places:
        return [[(" ✓ present   ~ partial   ? missing", "muted")], [], []]
    found = state.edges
    results, steps = counted(len(found.consumed), "result"), counted(len(found.consumers), "step")
    edges = f"consumed {results}, consumed by {steps}"
    edges = "…" if found.of != step.ref else edges if found.spans else "no consumed-by edge on record"
    gaps = [
        [(f"{MARKS[field.state][0]} {field.key} ", "muted"), (f"forbids {forbidden(field)}", "warning")]
        for field in detail.fields
        if field.forbids
    ]
    line = joined([[(f" {step_title(step)}: ", "bold"), (edges, "")], *gaps], ("; ", "muted"))
    return [*wrap(line, room - 1, 1, 3), [], []][:3]
