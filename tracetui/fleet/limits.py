"""Finds a JSON Schema limit that tells a field's bad values from its green ones, and applies it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from tracetui.fleet.readings import Field
from tracetui.fleet.spread import Spread, is_amount, is_identifier, round_between
from tracetui.payloads import PairName

Limit = dict[str, Any]

# A few green runs hold bad values too, so a rule need only cover this share of them.
_NEARLY_ALL = 0.95
_MOST_CHOICES = 8
_LONGEST_CODE = 64


def limits(field: Field, bad: Sequence[Any], green: Sequence[Any]) -> Iterator[Limit]:
    """Limits that nearly all green values keep. Whether they stop the bad ones is for the replay to say."""
    amounts = [value for value in green if is_amount(value)]
    words = [value for value in green if isinstance(value, str) and len(value) <= _LONGEST_CODE]
    if len(amounts) >= _NEARLY_ALL * len(green):
        yield {"type": "number"}
        if not is_identifier(field.name):
            yield from _range([value for value in bad if is_amount(value)], Spread(amounts))
    elif len(words) >= _NEARLY_ALL * len(green):
        yield _pattern(words) or _choices(words) or {"type": "string"}


def rejects(limit: Limit, value: Any) -> bool:
    """As a JSON Schema validator would: a keyword says nothing about values of another type."""
    number = isinstance(value, int | float) and not isinstance(value, bool)
    match limit:
        case {"minimum": least}:
            return number and value < least
        case {"maximum": most}:
            return number and value > most
        case {"pattern": pattern}:
            return isinstance(value, str) and not re.fullmatch(pattern, value)
        case {"enum": choices}:
            return value not in choices
        case {"type": "number"}:
            return not number
    return not isinstance(value, str)


def fragment(field: Field, limit: Limit) -> Limit:
    """The limit at its place in the schema of the tool's arguments or result."""
    for key in reversed(field.path):
        if isinstance(key, PairName):
            named = [{"properties": {tag: {"const": str(key)}}, "required": [tag]} for tag in ("name", "key")]
            limit = {"if": {"anyOf": named}, "then": {"properties": {"value": limit}}}
        else:
            limit = {"items": limit} if isinstance(key, int) else {"properties": {key: limit}}
    return limit


def _range(bad: list[float], spread: Spread) -> Iterator[Limit]:
    if low := [value for value in bad if spread.unusual(value) == "low"]:
        yield {"minimum": round_between(max(low), spread.usual[0])}
    if high := [value for value in bad if spread.unusual(value) == "high"]:
        yield {"maximum": round_between(min(high), spread.usual[-1])}


def _pattern(words: list[str]) -> Limit | None:
    for shape, _ in Counter(map(cache(_shape), words)).most_common(2):
        limit = {"pattern": f"^{shape}$"}
        if "9]+" in shape and sum(not rejects(limit, word) for word in words) >= _NEARLY_ALL * len(words):
            return limit
    return None


def _shape(word: str) -> str:
    """`DOC-7731` gives `DOC-[0-9]+`. Only what ECMAScript and Python both allow is escaped."""

    def part(match: re.Match[str]) -> str:
        return match[0] if match[0].isalpha() else "[0-9]+" if match[0].isdigit() else "[A-Za-z0-9]+"

    return re.sub("[A-Za-z0-9]+", part, re.sub(r"[\\^$.*+?()[\]{}|]", r"\\\g<0>", word))


def _choices(words: list[str]) -> Limit | None:
    counts = Counter(words)
    # A choice seen only once suggests that there are others, which these runs happened not to use.
    closed = len(counts) <= _MOST_CHOICES and min(counts.values()) > 1
    return {"enum": sorted(counts)} if closed else None
