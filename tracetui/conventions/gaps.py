"""Where recorded content falls short of what the model or tool really had, and how to record it."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, Literal

from msgspec import UNSET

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
    found: dict[Gap, None] = {}
    for part in parts:
        if part.kind == "opaque":
            found[unreadable(field, part.content)] = None
        elif how := _hole_in(part):
            what = f"{_NOUNS.get(part.kind, 'a message is')} {how}"
            found[Gap(field, what, fix_for(how, setting))] = None
    return list(found)


def unreadable(field: Literal["context", "output", "result"], what: str) -> Gap:
    kept = "the provider keeps" in what
    fix = "send the whole prompt and history with each request" if kept else _AS_TEXT
    return Gap(field, f"the {field} holds {what}", fix)


@lru_cache(maxsize=8192)
def _hole_in(part: Part) -> str | None:
    return hole(part.content)


def with_cuts(attributes: Mapping[str, Any]) -> Mapping[str, Any]:
    """The attributes, with text that a length limit seems to have cut marked as `Cut`.

    Broken JSON shows a cut by itself, but prose does not. The sign is that the span's longest values
    stop at a round length, or at the same length as each other or as broken JSON.
    """
    limit = max([len(value) for value in attributes.values() if type(value) is str], default=0)
    if limit < SHORTEST_LIMIT:
        return attributes
    longest = {value for value in attributes.values() if type(value) is str and len(value) == limit}
    if limit not in _USUAL_LIMITS and len(longest) == 1:
        return attributes
    cut = {text for text in longest if isinstance(parsed(text), str)}
    if limit not in _USUAL_LIMITS and (cut != longest or len({text[:SHORTEST_LIMIT] for text in cut}) == 1):
        return attributes
    return {
        key: Cut(value) if type(value) is str and value in cut else value for key, value in attributes.items()
    }
