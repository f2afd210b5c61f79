"""Builds a `Run` from its spans, in whatever order and however often they were written."""

from collections.abc import Iterable

from msgspec.structs import replace

from tracetui.assembly.askers import join_askers
from tracetui.assembly.credentials import credentials
from tracetui.assembly.failures import find_symptom
from tracetui.assembly.tree import arrange
from tracetui.conventions import describe
from tracetui.model import Damage, Event, Part, Run, RunSummary, Span, Step
from tracetui.payloads import redacted
from tracetui.plain import masked, shorten, without

LABEL_LENGTH = 60

Described = dict[str, Step]
"""By span id, each step as its convention left it."""


def build_run(
    spans: Iterable[Span], damage: Iterable[Damage] = (), described: Described | None = None
) -> Run:
    """A caller that builds a growing run again and again passes the same `described` each time."""
    spans = list(spans)
    steps = arrange(_steps(_distinct(spans), described))
    run = Run(
        summary=RunSummary(trace_id=spans[0].trace_id if spans else ""),
        steps=steps,
        by_id={step.span.span_id: step for step in steps},
        rooted=any(not step.span.parent_id and not step.span.running for step in steps),
        damage=list(damage),
    )
    join_askers(run)
    _number(run)
    run.symptom = find_symptom(run)
    _summarise(run)
    return run


def label_from(words: str) -> str:
    """A run with no label of its own goes by the user's first words."""
    return shorten(masked(" ".join(words[: LABEL_LENGTH * 8].split())), LABEL_LENGTH)


def _distinct(spans: list[Span]) -> list[Span]:
    """One span for each id: the finished record over the running one, with its log records as events."""
    if len({span.span_id for span in spans if span.span_id and not span.fragment}) == len(spans):
        return spans
    kept: dict[object, Span] = {}
    logged: dict[str, list[Event]] = {}
    for span in spans:
        if span.fragment:
            logged.setdefault(span.span_id, []).extend(span.events)
            continue
        key = span.span_id or (span.name, span.start, span.order)
        if key not in kept or kept[key].running or not span.running:
            kept[key] = span
    return [
        replace(span, events=span.events + _in_order(events))
        if (events := logged.get(span.span_id))
        else span
        for span in kept.values()
    ]


def _steps(spans: Iterable[Span], described: Described | None) -> list[Step]:
    if described is None:
        return [describe(span) for span in spans]
    steps = []
    for span in spans:
        step = described.get(span.span_id)
        if not step or (step.span is not span and step.span != span):
            step = described[span.span_id] = describe(span)
        # Assembly writes to its steps, and an earlier build of the run may still be on screen.
        steps.append(replace(step))
    return steps


def _in_order(events: list[Event]) -> list[Event]:
    once = {(e.time, e.name, repr(e.attributes)) if e.time else id(e): e for e in events}
    return sorted(once.values(), key=lambda event: event.time or 0)


def _number(run: Run) -> None:
    """A model call opens a step and its first tool shares it, so that each tool has a number of its own."""
    latest = 0
    taken: set[int] = set()
    for step in run.timeline:
        if step.number is None and step.parent and step.parent.kind == "other":
            step.number = step.parent.number
        if step.number is None:
            shared = step.asker.number if step.asker else None
            step.number = latest + 1 if shared is None or shared in taken else shared
        if step.kind == "tool":
            taken.add(step.number)
        latest = max(latest, step.number)


def _summarise(run: Run) -> None:
    summary, steps = run.summary, run.steps
    if not steps:
        summary.status = "running"
        return
    root = next((s for s in steps if not s.span.parent_id), steps[0])
    summary.name = "transcript" if root.kind in ("user", "system") and not root.span.start else root.span.name
    summary.label = masked(next((s.label for s in steps if s.label), "")) or label_from(_first_words(run))
    summary.start = min([s.span.start for s in steps if s.span.start is not None], default=None)
    summary.end = max([s.span.end for s in steps if s.span.end is not None], default=None)
    summary.spans = len(steps)
    summary.model_calls = [s.kind for s in run.timeline].count("model")
    summary.tool_calls = len(run.timeline) - summary.model_calls
    if run.symptom and not run.symptom.recovered:
        # An error may quote a credential that its call was given, and so may the user's first words.
        secrets = credentials([run.symptom])
        summary.status, summary.error = "failed", without(run.symptom.error or "", secrets)
        summary.label = without(summary.label, secrets)
    elif not run.rooted or any(s.span.running for s in steps):
        summary.status = "running"


def user_words(step: Step) -> str:
    """The first thing that the user says in this step's record."""
    parts: Iterable[Part] = step.shared
    if step.kind == "user":
        parts = step.output
    elif step.kind == "model" and step.context:
        parts = step.context.parts
    return first_said(parts)


def first_said(parts: Iterable[Part]) -> str:
    for part in parts:
        words = part.content if part.role == "user" and part.kind == "text" else None
        if isinstance(words, str) and words.strip() and not redacted(words):
            return words
    return ""


def _first_words(run: Run) -> str:
    first_call = next((s for s in run.timeline if s.kind == "model"), None)
    holders = (s for s in run.steps if s.shared or s.kind == "user" or s is first_call)
    return next(filter(None, map(user_words, holders)), "")
