"""Where recorded content falls short of what the model or tool really had, and how to record it."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, Literal

from msgspec import UNSET

from tracetui.formats.transcript import Earlier, History
from tracetui.model import Cut, Gap, Part
from tracetui.payloads import parsed, redacted, strings

CUT, REDACTED, ABSENT = "cut short", "redacted", "not recorded"
RAISE_COUNT_LIMIT = "raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT and OTEL_SPAN_EVENT_COUNT_LIMIT from 128 to 10000"
_RAISE_LENGTH_LIMIT = "unset OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT and OTEL_SPAN_ATTRIBUTE_VALUE_LENGTH_LIMIT"
_AS_TEXT = "give the model this content as text, or through a tool of your own, so that the trace holds it"
_NOUNS = {"call": "a call's arguments are", "result": "a tool's result is", "schema": "a tool's schema is"}

# The value length limits that people set. The SDK cuts at one and leaves no flag.
_USUAL_LIMITS = frozenset((*(2**n for n in range(7, 21)), 250, 500, 4095, *range(1000, 100_001, 1000)))
SHORTEST_LIMIT = 100


def hole(value: Any) -> str | None:
    """How an opened value is incomplete. None if it is whole."""
    if value is UNSET:
        return ABSENT
    for text in strings(value):
        if type(text) is Cut:
            return CUT
        if redacted(text):
            return REDACTED
    return None


def fix_for(how: str, setting: str) -> str:
    """`setting` is how this dialect is made to record content."""
    if how == REDACTED:
        return f"let it through any redaction step, and {setting}"
    return _RAISE_LENGTH_LIMIT if how == CUT else setting


def gaps_in(parts: Iterable[Part], field: Literal["context", "output"], setting: str) -> list[Gap]:
    """In order of place, but those in a tool's schema last: the first is the headline."""
    if type(parts) is Earlier:
        firsts = _first_gaps(parts.history, field, setting)
        found = [gap for gap, index in firsts.items() if index < len(parts)]
    else:
        found = list(_gaps_by_place(parts, field, setting))
    return found and sorted(found, key=lambda gap: gap.what.startswith(_NOUNS["schema"]))


def _gaps_by_place(
    parts: Iterable[Part], field: Literal["context", "output"], setting: str
) -> dict[Gap, int]:
    found: dict[Gap, int] = {}
    for index, part in enumerate(parts):
        if part.kind == "opaque":
            found.setdefault(unreadable(field, part.content), index)
        elif how := _hole_in(part) if field == "context" else hole(part.content):
            what = f"{_NOUNS.get(part.kind, 'a message is')} {how}"
            found.setdefault(Gap(field, what, fix_for(how, setting)), index)
    return found


@lru_cache(maxsize=4)
def _first_gaps(history: History, field: Literal["context", "output"], setting: str) -> dict[Gap, int]:
    """A transcript is judged once, not once for each of its model calls."""
    return _gaps_by_place(history.parts, field, setting)


def unreadable(field: Literal["context", "output", "result"], what: str) -> Gap:
    kept = "the provider keeps" in what
    fix = "send the whole prompt and history with each request" if kept else _AS_TEXT
    return Gap(field, f"the {field} holds {what}", fix)


@lru_cache(maxsize=4096)
def _hole_in(part: Part) -> str | None:
    """A context's parts come again in the next call's."""
    return hole(part.content)


def with_cuts(attributes: Mapping[str, Any]) -> Mapping[str, Any]:
    """The attributes, with text that a length limit seems to have cut marked as `Cut`.

    Broken JSON shows a cut by itself, but prose does not. The sign is that the span's longest values stop
    at a usual limit, or at the length of broken JSON, or several of them at one round length.
    """
    limit = max([len(value) for value in attributes.values() if type(value) is str], default=0)
    if limit < SHORTEST_LIMIT:
        return attributes
    longest = {value for value in attributes.values() if type(value) is str and len(value) == limit}
    if limit not in _USUAL_LIMITS and len(longest) == 1:
        return attributes
    cut = {text: found for text in longest if isinstance(found := parsed(text), str)}
    is_round = limit in _USUAL_LIMITS or (len(cut) > 1 and limit % 50 == 0)
    if not (is_round or any(type(found) is Cut for found in cut.values())):
        return attributes
    return {key: Cut(held) if type(held) is str and held in cut else held for key, held in attributes.items()}
