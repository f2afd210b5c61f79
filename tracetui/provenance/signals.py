"""Warnings that a tool recorded about a value. They rank suspects, and never strengthen a link."""

import re
from collections.abc import Iterator
from typing import Any

from tracetui.model import Run, Step
from tracetui.plain import shorten
from tracetui.provenance import names
from tracetui.provenance.contents import Contents, Hit, Path
from tracetui.provenance.values import spell

_LOW, _LOW_BESIDE_MEAN, _BELOW_MEAN = 0.6, 0.75, 0.2
_BAD_IF_TRUE = frozenset(
    ("truncated", "partial", "incomplete", "stale", "fallback", "degraded", "unverified", "uncertain")
) | {"approximate", "outdated"}
_BAD_IF_FALSE = frozenset(("verified", "complete", "fresh", "reliable", "success", "ok"))
_COMPLAINTS = frozenset(("warning", "warn", "error", "exception", "caveat"))
_SUMMARIES = frozenset(("mean", "avg", "average", "overall", "median"))
_LIMITS = frozenset(("min", "max", "minimum", "maximum", "threshold", "interval"))
_SIDE_RECORDS = frozenset(("meta", "metadata", "info", "status", "quality", "diagnostic", "cache", "flag"))
_STATES = frozenset(("status", "quality", "source", "cache", "freshness", "data_quality", "cache_status"))
# Words that a flag may have in its name and still be about the result itself.
_OF_THE_DATA = frozenset(
    ("is", "was", "used", "from", "has", "data", "result", "response", "output", "content", "text", "value")
) | {"cache", "page", "row", "list", "parse", "ocr", "scan", "read", "fetch", "upstream", "api", "extraction"}
_CLUES = (*_BAD_IF_TRUE, *_BAD_IF_FALSE - {"ok"}, *_COMPLAINTS, "conf", "certainty", "reliab", "score")


def may_warn(run: Run, tool: Step, result: Contents) -> bool:
    """A cheap test that passes every tool with a warning about any of its values."""
    return bool(_about_the_step(run, tool)) or any(clue in result.text for clue in _CLUES)


def signals(run: Run, tool: Step, result: Contents, hit: Hit) -> list[str]:
    """The warnings about the value at this place in the tool's result."""
    if tool.error is not None or not may_warn(run, tool, result):
        return []
    path = hit.path
    about = [
        (at, scalar)
        for at, scalar in result.leaves
        if at != path and _same_rows(at, path) and _concerns(at, path, result)
    ]
    found = [*_low_confidence(result, about, path), *_flags(about, result, path), *_in_prose(hit)]
    return list(dict.fromkeys(found + _about_the_step(run, tool)))


def _in_prose(hit: Hit) -> Iterator[str]:
    """`area: 205 (confidence 0.38)`, or text that ends by saying that it was truncated."""
    text = hit.scalar if hit.in_prose else ""
    rated = re.match(
        r"(?i)(?:[^\d\n]|(?<=m)2){0,30}\bconf(?:idence)?\W{1,5}([\d.]*\d%?|low)", text[hit.end :][:60]
    )
    if rated and (_confidence(("confidence",), rated[1]) or 1) < _LOW:
        yield f"confidence {rated[1]}"
    if re.search(r"(?i)[\[(<. ]truncated\b[^\n]{0,40}\s*$", text[-80:]):
        yield "result truncated"


def _about_the_step(run: Run, tool: Step) -> list[str]:
    found = ["result truncated"] if tool.facts.truncated is True else []
    inside = run.below(tool)
    # A sub-agent's own failures are met where the walk goes through it.
    if not any(step.kind == "model" for step in inside):
        failed = [step for step in inside if step.error is not None and not step.recovered]
        if failed and not any(s.name == failed[-1].name and s.index > failed[-1].last for s in inside):
            found.append(f"swallowed an error from {failed[-1].name}: {shorten(failed[-1].error or '', 80)}")
    return found


def _same_rows(at: Path, path: Path) -> bool:
    """Not where the two part at a list's index: a note in one row says nothing of another."""
    for one, other in zip(at, path, strict=False):
        if one != other:
            return not isinstance(one, int)
    return True


def _concerns(at: Path, path: Path, result: Contents) -> bool:
    """A note is about a value if it sits in a record that holds it, or names it."""
    # A span's own attributes rate a field of the result by its name: `ocr.field.area.confidence`.
    if (
        names.field_of(path) in at[1:-1]
        and at[0] not in path
        and not any(isinstance(k, int) for k in at + path)
    ):
        return True
    shared = next((i for i, (a, b) in enumerate(zip(at, path, strict=False)) if a != b), len(path))
    keys = [key for key in at[shared:] if isinstance(key, str)]
    if not keys:
        return False
    subject = _subject(keys, result)
    if subject:
        return subject in path
    first = set(names.words(keys[0]))
    return len(keys) == 1 or names.is_confidence(keys[0]) or bool(first & (_COMPLAINTS | _SIDE_RECORDS))


def _subject(keys: list[str], result: Contents) -> str:
    """The other field that a key such as `area_confidence` or `confidence.area` speaks of."""
    if len(keys) > 1 and names.is_confidence(keys[0]) and not _is_summary(keys[-1]):
        return keys[-1] if keys[-1] not in ("value", "score", "level") else ""
    own = {word for word in names.words(keys[-1]) if not _is_note(word)}
    fields = [key for key in result.keys if own and own <= set(names.words(key)) and key != keys[-1]]
    return next((key for key in fields if not any(map(_is_note, names.words(key)))), "")


def _is_note(word: str) -> bool:
    notes = _BAD_IF_TRUE | _BAD_IF_FALSE | _COMPLAINTS | _SUMMARIES
    return names.is_confidence(word) or word in notes or word in ("is", "was", "score", "level", "low")


def _is_summary(key: str) -> bool:
    return not _SUMMARIES.isdisjoint(names.words(key))


def _confidence(at: Path, scalar: Any) -> float | None:
    keys = [key for key in at[-2:] if isinstance(key, str)]
    if not any(map(names.is_confidence, keys)) or not _LIMITS.isdisjoint(names.words(keys[-1])):
        return None
    text = spell(scalar).lower()
    if re.fullmatch(r"\d{1,3}(\.\d+)?%?", text):
        number = float(text.rstrip("%"))
        return number / 100 if number > 1 or "%" in text else number
    return {"low": 0.3, "very low": 0.1, "very_low": 0.1, "high": 0.9}.get(text)


def _low_confidence(result: Contents, about: list[tuple[Path, Any]], path: Path) -> Iterator[str]:
    rated = [(at, scalar, level) for at, scalar in about if (level := _confidence(at, scalar)) is not None]
    if not rated:
        return
    # The value's own rating overrides that of the record around it.
    at, scalar, level = max(rated, key=lambda r: (not _is_summary(str(r[0][-1])), _closeness(r[0], path)))
    if level >= _LOW_BESIDE_MEAN:
        return
    others = [(p, c) for p, s in result.leaves if p != at and (c := _confidence(p, s)) is not None]
    stated = [c for p, c in others if _is_summary(str(p[-1]))]
    levels = stated[:1] or [c for _, c in others]
    mean = sum(levels) / len(levels) if levels else None
    if level < _LOW or (mean and mean - level >= _BELOW_MEAN):
        against = f", {'mean' if stated else 'others'} {round(mean, 2):g}" if mean is not None else ""
        yield f"confidence {spell(scalar)}{against}"


def _closeness(at: Path, path: Path) -> tuple[int, bool]:
    shared = sum(a == b for a, b in zip(at, path, strict=False))
    return shared, any(names.agreement(str(key), names.field_of(path)) for key in at[-2:])


def _flags(about: list[tuple[Path, Any]], result: Contents, path: Path) -> Iterator[str]:
    own = set(names.words(names.field_of(path)))
    for at, scalar in about:
        key = names.field_of(at)
        words = set(names.words(key)) - own - _OF_THE_DATA
        raised = "truncated" in words or words == {"low", "confidence"} or _only(words, _BAD_IF_TRUE)
        if (scalar is True and raised) or (scalar is False and _only(words, _BAD_IF_FALSE)):
            yield f"{key} = {spell(scalar)}"
        elif not isinstance(scalar, str) or re.fullmatch(r"(?i)[\d.]*|none|null|ok|no|false|n/a", scalar):
            continue
        elif any(isinstance(name, str) and _is_complaint(name, own) for name in at):
            if _may_be_about(scalar, result, path):
                yield f"{key}: {shorten(scalar, 80)}"
        elif key in _STATES and scalar.lower() in _BAD_IF_TRUE | {"error", "timeout"}:
            yield f"{key} = {scalar}"


def _only(words: set[str], kind: frozenset[str]) -> bool:
    """`partial: true` is about the data, and `partial_refund: true` is data."""
    return bool(words) and words <= kind


def _is_complaint(name: str, own: set[str]) -> bool:
    """Any `x_error` is the tool's own. A `hazard_warning` is a fact about the goods."""
    *before, last = names.words(name) or ("",)
    return last in ("error", "exception") or (last in _COMPLAINTS and set(before) <= own | _OF_THE_DATA)


def _may_be_about(complaint: str, result: Contents, path: Path) -> bool:
    """Not if it names other fields of the result and not this one."""
    named = [key for key in result.keys if "_" in key and key in complaint]
    return not named or any(key in path for key in named)
