"""Short forms of the things that several views name."""

import re

from tracetui.model import Step
from tracetui.plain import shorten
from tracetui.provenance.answer import Place

_KINDS = {"model": "model call", "user": "user", "system": "system prompt"}


def step_name(step: Step) -> str:
    return _KINDS.get(step.kind) or step.name or step.span.name or step.span.span_id


def step_title(step: Step) -> str:
    return _titled(step.number, step_name(step))


def place_title(place: Place) -> str:
    return _titled(place.step, _KINDS.get(place.kind) or place.name.removeprefix("tool.") or place.span_id)


def _titled(number: int | None, name: str) -> str:
    return name if number is None else f"step {number} {name}"


def short_id(trace_id: str) -> str:
    """Enough for `--trace`. A run that has only its place in the file is called by that."""
    if re.fullmatch("[0-9a-f]{16,}", trace_id):
        return trace_id[:8]
    return f"run {trace_id}" if trace_id.isdecimal() and len(trace_id) < 6 else shorten(trace_id, 24)


def duration(seconds: float) -> str:
    """At most five characters."""
    if seconds < 0.9995:
        return f"{max(seconds, 0) * 1000:.0f}ms"
    return f"{seconds:.1f}s" if seconds < 9.95 else age(round(seconds))


def age(seconds: float) -> str:
    for unit, size in (("d", 86400), ("h", 3600), ("m", 60)):
        if seconds >= 2 * size:
            return f"{seconds // size:.0f}{unit}"
    return f"{max(seconds, 0) // 1:.0f}s"


def step_duration(step: Step) -> str:
    start, end, latency = step.span.start, step.span.end, step.facts.latency_ms
    if start is not None and end is not None:
        return duration((end - start) / 1e9)
    return duration(latency / 1000) if isinstance(latency, int | float) and 0 <= latency < 1e12 else ""
