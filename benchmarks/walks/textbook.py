"""The baseline: look for the value as a substring of the tool outputs, latest first."""

import json

from msgspec import UNSET

from tracetui import assembly, payloads
from tracetui.model import Run, Step
from tracetui.provenance.answer import Source, Symptom, Walk


def walk(run: Run, span_id: str | None, value: str | None) -> Walk:
    start = run.by_id[span_id] if span_id else run.symptom or run.timeline[-1]
    value = value or _offending_argument(start)
    symptom = Symptom(trace_id=run.trace_id, span_id=start.span.span_id, value=value)
    for step in reversed(run.timeline):
        if step.kind == "tool" and step.position < start.position and value in _output(run, step):
            return Walk(trace_id=run.trace_id, verdict="traced", symptom=symptom, origin=_source(step))
    writer = _source(start.asker or start)
    return Walk(trace_id=run.trace_id, verdict="fabricated", symptom=symptom, origin=writer)


def _offending_argument(step: Step) -> str:
    """The first argument that the error quotes, else the first argument."""
    arguments = [] if step.arguments is UNSET else [str(leaf) for _, leaf in payloads.leaves(step.arguments)]
    quoted = [argument for argument in arguments if argument in (step.error or "")]
    return (quoted or arguments or [""])[0]


def _output(run: Run, step: Step) -> str:
    return json.dumps([assembly.result_of(run, step), step.metadata], default=str, ensure_ascii=False)


def _source(step: Step) -> Source:
    return Source(trace_id=step.span.trace_id, span_id=step.span.span_id, kind=step.kind)
