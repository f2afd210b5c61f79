"""The detail pane: one span's error, payloads, gaps, edges and contract."""

from collections.abc import Sequence
from typing import Any

from msgspec import UNSET

from tracetui import assembly, contract
from tracetui.fleet import Baseline
from tracetui.model import Gap, Run, Step
from tracetui.plain import iso
from tracetui.ui.line import restyled, wrap
from tracetui.ui.rows import BLANK, Pick, Row, Rows, heading
from tracetui.ui.state import Detail
from tracetui.ui.views import conversation, fields, histogram
from tracetui.ui.views.payload import Painter
from tracetui.ui.views.words import step_duration, step_name

_EDGES_SHOWN = 12


def describe(painter: Painter, run: Run, step: Step, usual: Baseline | None) -> Detail:
    judged = contract.fields(run, step)
    consumed, consumers = contract.consumed(run, step), contract.consumers(run, step)
    is_agent = step.kind == "agent"
    rows = [
        *_error(painter, step),
        *_payload(painter, step, "task" if is_agent else "arguments", step.arguments),
        *_payload(painter, step, "answer" if is_agent else "result", assembly.result_of(run, step)),
        *_payload(painter, step, "about the result", step.metadata or UNSET),
        *histogram.rows(usual.compare(step, run) if usual else [], painter.room),
        *conversation.written(painter, step),
        *_payload(painter, step, "given", {part.role: part.content for part in step.shared} or UNSET),
        *(conversation.context(painter, run, step) if step.kind == "model" else []),
        *_gaps([*step.gaps, *(step.context.gaps if step.context else [])], painter.room),
        *fields.in_full(judged, painter.room),
    ]
    contract_end = len(rows)
    rows += _edges("consumed", consumed[::-1]) + _edges("consumed by", consumers)
    rows += _record(painter, step)
    edges = frozenset(other.ref for other in (*consumed, *consumers))
    # The first section needs no blank row above it.
    return Detail(step.ref, Rows(rows[1:]), judged, contract_end - 1, consumed, consumers, edges)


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


def _gaps(gaps: list[Gap], room: int) -> list[Row]:
    rows = [BLANK, heading("not on record")] if gaps else []
    for gap in dict.fromkeys(gaps):
        line = [(f" ? {gap.what}", "warning"), (f"  To record it: {gap.fix}" if gap.fix else "", "muted")]
        rows += map(Row, wrap(line, room, 3))
    return rows


def _edges(title: str, steps: Sequence[Step]) -> list[Row]:
    """Nearest first."""
    rows = [BLANK, heading(title)] if steps else []
    for step in steps[:_EDGES_SHOWN]:
        number = "" if step.number is None else step.number
        rows.append(Row([(f" {number:>2} ", "muted"), (step_name(step), "")], [Pick(step.ref)]))
    if len(steps) > _EDGES_SHOWN:
        rows.append(
            Row([(f" and {len(steps) - _EDGES_SHOWN:,} more; the audit (a) draws them all", "muted")])
        )
    return rows


def _record(painter: Painter, step: Step) -> list[Row]:
    span, usage = step.span, step.usage
    facts = [
        span.name,
        f"id {span.span_id}",
        iso(span.start) if span.start is not None else "",
        "still running" if span.running else step_duration(step),
        step.facts.model if isinstance(step.facts.model, str) else "",
        f"{usage.input_tokens:,} tokens in" if usage and usage.input_tokens is not None else "",
        f"{usage.output_tokens:,} tokens out" if usage and usage.output_tokens is not None else "",
        f"${usage.cost_usd:.4f}" if usage and usage.cost_usd is not None else "",
        *(f"links to run {link.trace_id}" for link in span.links[:_EDGES_SHOWN]),
    ]
    line = [(" " + " · ".join(filter(None, facts)), "muted")]
    rows = [BLANK, heading("span"), *map(Row, wrap(line, painter.room, 1, limit=8))]
    if span.attributes:
        key = (span.span_id, "attributes")
        stage = painter.stage(key, False)
        rows.append(painter.fold(key, stage, [("attributes as recorded", "muted")], 1))
        rows += painter.rows((*key, ""), span.attributes, step.ref, indent=3) if stage else []
    return rows
