"""The summary of an ordinary run, from its skimmed spans. Any other run is built in full to get one."""

import sys
from operator import attrgetter

from tracetui import conventions
from tracetui.assembly.run import build_run, first_said, label_from, user_words
from tracetui.formats import skim
from tracetui.formats.fields import identifier
from tracetui.formats.skim import Glance
from tracetui.formats.transcript import KIND
from tracetui.model import Kind, RunSummary, Span
from tracetui.store.glance import Sighting
from tracetui.store.markers import markers_of, opening_parts

_ID, _PARENT, _START, _END = map(attrgetter, ("span_id", "parent_id", "start", "end"))


def quick_summary(sighting: Sighting) -> RunSummary | None:
    """What `build_run` would say of these spans, or None if the run has to be opened."""
    if sighting.decoded:
        return _built(sighting, sighting.decoded)
    if sighting.suspect:
        return None
    try:
        spans = _distinct(sighting.glances)
        return _summary(sighting.trace_id, spans) if spans else None
    except (*skim.MISFITS, TypeError, KeyError, AttributeError):
        return None


def _built(sighting: Sighting, spans: list[Span]) -> RunSummary | None:
    """Spans that are decoded already are built at once, if they look like a whole run."""
    ids = [span.span_id for span in spans if not span.fragment]
    # Steps with no number are named by their position, which a survey does not know.
    whole = len(spans) == len(sighting.glances) and len(set(ids)) == len(ids) > 0
    if not (whole and sighting.rooted):
        return None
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


def _distinct(glances: list[Glance]) -> dict[str, Glance]:
    """The finished record of each span. Empty if one is unfinished, or has no id."""
    ids = " ".join([*map(_ID, glances), *filter(None, map(_PARENT, glances))])
    if ids != ids.lower() or "=" in ids or "0x" in ids or "0" * 16 in ids:
        for glance in glances:
            glance.span_id, glance.parent_id = identifier(glance.span_id), identifier(glance.parent_id)
    spans = {glance.span_id: glance for glance in glances if glance.end and glance.start}
    whole = len(spans) == len(glances) or all(glance.span_id in spans for glance in glances)
    return spans if whole and "" not in spans else {}


def _summary(trace_id: str, spans: dict[str, Glance]) -> RunSummary | None:
    by_kind: dict[Kind, list[Glance]] = {"model": [], "tool": [], "agent": [], "other": []}
    labelled: list[Glance] = []
    roots: list[Glance] = []
    for glance in spans.values():
        shape, kind = markers_of(glance)
        if kind not in by_kind:
            return None
        by_kind[kind].append(glance)
        if shape.labelled:
            labelled.append(glance)
        if not glance.parent_id:
            roots.append(glance)
    models = by_kind["model"]
    if len(roots) != 1 or _nested(models, spans):
        return None
    label = _label(roots[0], labelled, by_kind["agent"], models)
    if label is None:
        return None
    return RunSummary(
        trace_id=trace_id,
        name=sys.intern(roots[0].name),
        label=label,
        start=min(map(_START, spans.values())),
        end=max(map(_END, spans.values())),
        spans=len(spans),
        model_calls=len(models),
        tool_calls=len(by_kind["tool"]),
    )


def _nested(models: list[Glance], spans: dict[str, Glance]) -> bool:
    """Whether a model span lies inside another, so that the two may be one call."""
    model_ids = set(map(_ID, models))
    above: set[str | None] = set()
    level = set(map(_PARENT, models))
    while level and model_ids.isdisjoint(level):
        above |= level
        level = {spans[span_id].parent_id for span_id in level if span_id in spans} - above
    return bool(level)


def _label(root: Glance, labelled: list[Glance], agents: list[Glance], models: list[Glance]) -> str | None:
    """The conventions read the one or two spans that decide it. None if that takes the whole tree."""
    if labelled:
        labels = set(map(_own_label, [root] if any(glance is root for glance in labelled) else labelled))
        return labels.pop() or None if len(labels) == 1 else None
    for agent in agents:
        if b'"run.' in bytes(agent.attributes):
            if agent is not root:
                return None
            if words := user_words(conventions.describe(skim.opened(root))):
                return label_from(words)
    if not models:
        return ""
    starts = list(map(_START, models))
    if starts.count(first := min(starts)) > 1:
        return None
    model = models[starts.index(first)]
    words = first_said(opening_parts(model, markers_of(model)[0]))
    return label_from(words or user_words(conventions.describe(skim.opened(model))))


def _own_label(glance: Glance) -> str:
    """An agent's span may hold the whole conversation, which a label needs none of."""
    span = skim.opened(glance)
    span.attributes = {key: span.attributes[key] for key in conventions.LABEL_KEYS if key in span.attributes}
    return conventions.describe(span).label
