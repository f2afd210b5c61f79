"""The detail pane: one span's error, payloads, gaps, edges and contract."""

from collections.abc import Sequence
from typing import Any

from msgspec import UNSET

from tracetui import assembly, contract
from tracetui.fleet import Baseline
from tracetui.model import Gap, Run, Step, Usage
from tracetui.plain import iso
from tracetui.provenance import spell
from tracetui.ui.line import restyled, wrap
from tracetui.ui.rows import BLANK, Pick, Question, Row, Rows, heading
from tracetui.ui.state import Detail, Edges, State
from tracetui.ui.views import conversation, fields, histogram
from tracetui.ui.views.payload import Painter
from tracetui.ui.views.words import step_duration, step_name

_FOLLOWED_VALUES, _LINKS_SHOWN = 6, 12


def followed(state: State) -> dict[str, str]:
    """The values to mark wherever they stand, each with its style."""
    walk, matches = None if state.calm else state.walk, state.search.matches
    styles = {matches.query: "match"} if matches.exact else {}
    if walk:
        values = dict.fromkeys(value for hop in walk.path for value in (hop.value, *hop.operands) if value)
        styles |= dict.fromkeys(list(values)[:_FOLLOWED_VALUES], "carrier")
        if walk.symptom.value and walk.symptom.message is not None:
            styles[walk.symptom.value] = "symptom"
        if walk.origin and walk.origin.value:
            styles[walk.origin.value] = "origin"
    return {value: f"{style} mark" for value, style in styles.items()}


def describe(
    painter: Painter, run: Run, step: Step, edges: Edges, usual: Baseline | None, value: str | None
) -> Detail:
    """`value` is the one that the walk has at this step."""
    judged = contract.fields(run, step)
    is_agent = step.kind == "agent"
    compared = usual.compare(step, run) if usual else []
    odd = [found for found in compared if found.unusual and spell(found.value) == value]
    # What a tool's context lacks is the contract's to say.
    context = step.context if step.kind != "tool" else None
    rows = [
        *_error(painter, step),
        *histogram.rows(odd[:1], step.ref, painter.room),
        *_payload(painter, step, "task" if is_agent else "arguments", step.arguments),
        *_payload(painter, step, "answer" if is_agent else "result", assembly.result_of(run, step)),
        *_payload(painter, step, "about the result", _grouped(step.metadata) or UNSET),
        *histogram.rows([found for found in compared if found not in odd[:1]], step.ref, painter.room),
        *conversation.written(painter, run, step),
        *_payload(painter, step, "given", {part.role: part.content for part in step.shared} or UNSET),
        *(conversation.context(painter, run, step) if step.kind == "model" else []),
        *_gaps(painter, [*step.gaps, *(context.gaps if context else [])]),
        *(_edges(edges, painter.room) if edges.of == step.ref else []),
        *_record(painter, step, judged),
    ]
    # The first section needs no blank row above it.
    del rows[0]
    return Detail(step.ref, Rows(rows), _start(rows, value), judged)


def _start(rows: list[Row], value: str | None) -> int:
    """The first row with the walk's value, else with any value."""
    walkable = [
        (at, pick.target.value)
        for at, row in enumerate(rows)
        for pick in row.picks
        if isinstance(pick.target, Question)
    ]
    return next((at for at, found in walkable if found == value), walkable[0][0] if walkable else 0)


def _error(painter: Painter, step: Step) -> list[Row]:
    if step.error is None:
        return []
    title = "error, recovered later" if step.recovered else "error"
    body = painter.rows((step.span.span_id, "error"), step.error or "(no message was recorded)", step.ref)
    red = [row._replace(line=[(text, f"symptom {style}") for text, style in row.line]) for row in body]
    return [BLANK, Row(restyled(heading(title).line, "symptom"), heading=True), *red]


def _payload(painter: Painter, step: Step, title: str, value: Any) -> list[Row]:
    if value is UNSET or (title == "result" and step.error and value == step.error):
        return []
    return [BLANK, heading(title), *painter.rows((step.span.span_id, title), value, step.ref)]


def _gaps(painter: Painter, gaps: list[Gap]) -> list[Row]:
    rows = [BLANK, heading("not on record")] if gaps else []
    for what in dict.fromkeys(gap.what for gap in gaps):
        rows += map(Row, wrap([(f" ? {what}", "warning")], painter.room, 3))
    if fixes := dict.fromkeys(gap.fix for gap in gaps if gap.fix):
        stage = painter.stage(("fixes",), False)
        rows.append(painter.fold(("fixes",), stage, [("how to record it", "muted")], 1))
        rows += [Row(line) for fix in fixes if stage for line in wrap([(f"   {fix}", "")], painter.room, 3)]
    return rows


def _grouped(metadata: dict[str, Any]) -> dict[str, Any]:
    """Dotted attribute names under the prefix that they share, so that the names fit."""
    groups: dict[str, dict[str, Any]] = {}
    for name, value in metadata.items():
        prefix, dot, last = name.rpartition(".")
        groups.setdefault(f"{prefix}.*" if dot else "", {})[last] = value
    return groups.pop("", {}) | groups


def _edges(edges: Edges, room: int) -> list[Row]:
    """The nearest steps in each direction, by number."""
    rows = []
    for label, steps in ((" < consumed   ", edges.consumed[::-1]), (" > consumed by", edges.consumers)):
        text, picks = label, []
        for step in steps:
            name = step_name(step) if step.number is None else str(step.number)
            if len(text) + len(name) + 3 > room:
                text += " …"
                break
            picks.append(Pick(step.ref, len(text) + 1, len(text) + 1 + len(name)))
            text += f" {name}"
        rows += [Row([(label, "muted"), (text[len(label) :], "")], picks)] if steps else []
    return [BLANK, heading("consumed-by edges"), *rows] if rows else []


def _spent(usage: Usage) -> list[str]:
    return [
        "" if usage.input_tokens is None else f"{usage.input_tokens:,} tokens in",
        "" if usage.output_tokens is None else f"{usage.output_tokens:,} out",
        "" if usage.cost_usd is None else f"${usage.cost_usd:.4f}",
    ]


def _record(painter: Painter, step: Step, judged: Sequence[contract.Field]) -> list[Row]:
    span = step.span
    when = iso(span.start) if span.start is not None else ""
    facts = [
        [span.name, f"id {span.span_id}"],
        [when, "still running" if span.running else step_duration(step)],
        [step.facts.model if isinstance(step.facts.model, str) else ""],
        _spent(step.usage) if step.usage else [],
        *([f"links to run {link.trace_id}"] for link in span.links[:_LINKS_SHOWN]),
    ]
    rows = [BLANK, heading("span")]
    for group in filter(any, facts):
        rows += map(Row, wrap([(" " + " · ".join(filter(None, group)), "muted")], painter.room, 3, limit=4))
    if judged:
        stage = painter.stage(("contract",), False)
        rows.append(painter.fold(("contract",), stage, [("contract fields in full", "muted")], 1))
        rows += fields.in_full(judged, painter.room) if stage else []
    if span.attributes:
        key = (span.span_id, "attributes")
        stage = painter.stage(key, False)
        rows.append(painter.fold(key, stage, [("attributes as recorded", "muted")], 1))
        rows += painter.rows((*key, ""), span.attributes, step.ref, indent=3) if stage else []
    return rows
