"""The summary of an ordinary run, from its skimmed spans. Any other run is built in full to get one."""

import sys

from tracetui import conventions
from tracetui.assembly.run import build_run, first_said, label_from, user_words
from tracetui.formats import skim
from tracetui.formats.fields import identifier
from tracetui.formats.skim import Glance
from tracetui.formats.transcript import KIND
from tracetui.model import RunSummary, Span
from tracetui.plain import masked
from tracetui.store.glance import Sighting
from tracetui.store.markers import Marks, chosen, marks_of, opening_parts

Marked = tuple[Glance, Marks]

_NO_ID = "0" * 16


def quick_summary(sighting: Sighting) -> RunSummary | None:
    """What `build_run` would say of these spans, or None if the run has to be opened."""
    decoded = sighting.decoded
    timed = not decoded or all(span.end and not span.fragment for span in decoded)
    if timed and not sighting.suspect:
        try:
            spans = _distinct(sighting.glances)
            if summary := spans and _summary(sighting.trace_id, spans):
                return summary
        except (*skim.MISFITS, TypeError, KeyError, AttributeError):
            pass
    return _built(sighting, decoded) if decoded else None


def _built(sighting: Sighting, spans: list[Span]) -> RunSummary | None:
    """Spans that are decoded already are built at once, if they look like a whole run."""
    ids = [span.span_id for span in spans if not span.fragment]
    # Steps with no number are named by their position, which a survey does not know.
    whole = len(spans) == len(sighting.glances) and len(set(ids)) == len(ids) > 0
    if not (whole and sighting.rooted):
        return None
    if not sighting.suspect and all(map(_is_numbered_step, spans)):
        name = min(spans, key=lambda span: span.order).name
        return RunSummary(sighting.trace_id, name, spans=len(spans), tool_calls=len(spans))
    kinds = [span.attributes.get(KIND) for span in spans]
    if sighting.suspect or kinds[0] not in ("user", "system") or not all(kinds):
        return build_run(spans).summary
    # A transcript that did not fail is a flat list, so counting its messages does as well as building it.
    said = (user_words(conventions.describe(span)) for span in spans if span.attributes[KIND] == "user")
    return RunSummary(
        trace_id=sighting.trace_id,
        name="transcript",
        label=label_from(next(filter(None, said), "")),
        spans=len(spans),
        model_calls=kinds.count("model"),
        tool_calls=kinds.count("tool"),
    )


def _is_numbered_step(span: Span) -> bool:
    return "step.record" in span.attributes and span.order >= 0 and span.start is None and not span.parent_id


def _distinct(glances: list[Glance]) -> dict[str, Glance]:
    """The finished record of each span. Empty if one is unfinished, or has no id."""
    spans = {glance.span_id: glance for glance in glances if glance.end and glance.start}
    parents = {glance.parent_id or "" for glance in glances}
    ids = " ".join([*spans, *parents])
    if len(spans) < len(glances) or ids != ids.lower() or "=" in ids or "x" in ids or _NO_ID in ids:
        for glance in glances:
            glance.span_id, glance.parent_id = identifier(glance.span_id), identifier(glance.parent_id)
        spans = {glance.span_id: glance for glance in glances if glance.end and glance.start}
        if not all(glance.span_id in spans for glance in glances):
            return {}
    return {} if "" in spans else spans


def _summary(trace_id: str, spans: dict[str, Glance]) -> RunSummary | None:
    models: list[Marked] = []
    naming: list[Marked] = []
    root = None
    tools, start, end = 0, 1 << 63, 0
    for glance in spans.values():
        marks = marks_of(glance)
        if marks.kind == "model":
            models.append((glance, marks))
        elif marks.kind == "tool":
            tools += 1
        elif marks.kind in ("user", "system"):
            return None
        if marks.labels or marks.states_run:
            naming.append((glance, marks))
        if not glance.parent_id:
            if root:
                return None
            root = glance
        if glance.start < start:
            start = glance.start
        if glance.end > end:
            end = glance.end
    if not root or _nested(models, spans):
        return None
    label = _stated_label(root, naming) if naming else ""
    if label == "" and models:
        label = _opening_words(models)
    if label is None:
        return None
    name = sys.intern(root.name)
    return RunSummary(trace_id, name, label, start, end, "ok", None, len(spans), len(models), tools)


def _nested(models: list[Marked], spans: dict[str, Glance]) -> bool:
    """Whether a model span lies inside another, so that the two may be one call."""
    above: set[str | None] = {None}
    for model, _ in models:
        span_id = model.parent_id
        while span_id not in above:
            above.add(span_id)
            span_id = parent.parent_id if span_id and (parent := spans.get(span_id)) else None
    for model, _ in models:  # noqa: SIM110 - this runs for each run
        if model.span_id in above:
            return True
    return False


def _stated_label(root: Glance, naming: list[Marked]) -> str | None:
    """The run's own label, else its own input, else "". None if it takes the whole tree to tell."""
    if labelled := [(glance, marks) for glance, marks in naming if marks.labels]:
        deciding = [one for one in labelled if one[0] is root] or labelled
        labels = {conventions.label_of(chosen(glance, marks.labels)) for glance, marks in deciding}
        return masked(labels.pop()) or None if len(labels) == 1 else None
    agents = [glance for glance, marks in naming if marks.kind == "agent"]
    if any(agent is not root for agent in agents):
        return None
    return label_from(user_words(conventions.describe(skim.opened(root)))) if agents else ""


def _opening_words(models: list[Marked]) -> str | None:
    """None if two calls began at once, since it takes the tree to put them in order."""
    starts = [model.start for model, _ in models]
    if starts.count(first := min(starts)) > 1:
        return None
    model, marks = models[starts.index(first)]
    words = first_said(opening_parts(model, marks))
    return label_from(words or user_words(conventions.describe(skim.opened(model))))
