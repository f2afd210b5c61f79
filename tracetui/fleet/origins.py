"""Failures grouped by where their value entered: is it one fault, or many?"""

import re
from collections.abc import Iterable

from msgspec import Struct

from tracetui.fleet.readings import full_name
from tracetui.provenance.answer import Verdict, Walk


class Group(Struct):
    label: str
    """Reads on from a count: "31 of 40 entered at ocr_document.damage_area_cm2"."""
    verdict: Verdict
    trace_ids: list[str]


def groups(walks: Iterable[Walk]) -> list[Group]:
    """Biggest first."""
    found: dict[str, Group] = {}
    for walk in walks:
        name = label(walk)
        found.setdefault(name, Group(name, walk.verdict, [])).trace_ids.append(walk.trace_id)
    return sorted(found.values(), key=lambda group: (-len(group.trace_ids), group.label))


def label(walk: Walk) -> str:
    """A walk with no origin is grouped by where it failed: a suspect must not be counted as an origin."""
    origin, failed_at = walk.origin, _field(walk.symptom.name.removeprefix("tool."), walk.symptom.field)
    if walk.verdict == "fabricated":
        return f"fabricated by the model, for {failed_at}"
    if walk.verdict == "traced" and origin is None:
        return f"entered at several places, and failed at {failed_at}"
    if origin is None:
        return f"{walk.verdict}: no origin, failed at {failed_at}"
    if origin.kind in ("user", "system"):
        words = "the user's words" if origin.kind == "user" else "the system prompt"
        return f"entered in {words}, and failed at {failed_at}"
    return f"entered at {_field(origin.tool or origin.name, origin.field)}"


def _field(tool: str, field: str | None) -> str:
    """`flights[0].price` and `flights[3].price` are one field."""
    return full_name(tool, re.sub(r"\[\d+\]", "[]", field or ""))
