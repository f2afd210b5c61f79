"""The alert for a failed run, and the key and revision under which it goes out."""

from collections.abc import Callable, Iterator
from hashlib import sha256
from typing import Any

from msgspec import Struct

from tracetui import provenance
from tracetui.model import Neighbours, Run, SpanRef, Step
from tracetui.plain import visible
from tracetui.provenance.answer import Missing, Symptom, Walk
from tracetui.report import json_line
from tracetui.report import walk as report
from tracetui.triage.state import Known, State


class Alert(Struct, kw_only=True):
    walk: Walk
    record: dict[str, Any]
    """The walk as it is written out, masked."""
    text: str
    root: SpanRef
    covers: list[str]
    """Sub-agents that this failure came out of. They are one incident with it."""


class Herald:
    """Gives out each alert once, and again whenever its answer changes."""

    def __init__(self, state: State, show: Callable[[Alert], None], post: bool) -> None:
        self._state, self._show, self._post = state, show, post

    def announce(self, alert: Alert) -> None:
        state, trace_id = self._state, alert.walk.trace_id
        known, digest = state.known(trace_id), _digest(alert)
        covered = {other: state.known(other) for other in alert.covers}
        key = known.key or next((other.key for other in covered.values() if other.key), trace_id)
        for other, was in covered.items():
            state.remember(other, was._replace(key=was.key or key))
        if digest == known.digest:
            return
        state.remember(trace_id, Known(key, digest, known.dropped))
        revision = state.next_revision(key)
        alert.record |= {"key": key, "revision": revision}
        if revision > 1:
            alert.text += "\n" + visible(f"  revises : the alert for {key} (revision {revision})")
        if self._post:
            state.post(key, json_line(alert.record | {"text": alert.text}))
        self._show(alert)


def alert_for(run: Run, others: Neighbours) -> Alert:
    symptom = run.symptom
    assert symptom
    try:
        walk = provenance.walk(run, others=others)
    except Exception as error:  # One run that we cannot walk must neither lose its alert nor stop the rest.
        walk = _unwalked(run, symptom, type(error).__name__)
    return Alert(
        walk=walk,
        record=report.record(walk) | {"complete": run.rooted},
        text=report.alert(walk, run),
        root=[symptom, *symptom.ancestors()][-1].ref,
        covers=sorted(set(_sub_agents(run, symptom, walk, others)) - {run.trace_id}),
    )


def _sub_agents(run: Run, symptom: Step, walk: Walk, others: Neighbours) -> Iterator[str]:
    """Those that the failed step itself ran. One whose failure the caller got over is an incident apart."""
    if symptom.parent or symptom.kind == "tool":  # A root's links lead to its caller.
        yield from (link.trace_id for link in symptom.span.links)
    for other in others.linking_to(run.trace_id):
        if any(symptom.ref in step.span.links and not step.parent for step in other.steps):
            yield other.trace_id
    for hop, following in zip(walk.path, walk.path[1:], strict=False):
        if hop.link == "returned" and SpanRef(hop.trace_id, hop.span_id) == symptom.ref:
            yield following.trace_id


def _digest(alert: Alert) -> str:
    """Of the answer and not of its wording, so that a new version of tracetui revises nothing."""
    walk = alert.walk
    places = [(p.trace_id, p.span_id, p.value) for p in (walk.symptom, walk.origin, *walk.path) if p]
    return sha256(json_line([walk.verdict, alert.record["complete"], places]).encode()).hexdigest()[:16]


def _unwalked(run: Run, step: Step, cause: str) -> Walk:
    span_id = step.span.span_id
    symptom = Symptom(trace_id=run.trace_id, span_id=span_id, name=step.span.name, message=step.error)
    what = f"tracetui could not walk this run ({cause})"
    gap = Missing(span_id=span_id, name=step.name, field="value", what=what, fix="run tracetui walk on it")
    return Walk(trace_id=run.trace_id, verdict="unknown", symptom=symptom, missing=[gap])
