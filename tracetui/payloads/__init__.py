"""Values as tools and models exchange them: opened, listed leaf by leaf, and checked for holes."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import UNSET

from tracetui.model import Cut
from tracetui.payloads.literal import parse, unescaped

Path = tuple[str | int, ...]

MAX_DEPTH = 200
"""Levels of nesting that are opened. Anything deeper is replaced by `TOO_DEEP`, and counts as cut."""
TOO_DEEP = Cut(f"(nested more than {MAX_DEPTH} levels deep)")

_decode = msgspec.json.Decoder().decode
_HOLDERS = (dict, list)
_JSON_OPENERS = frozenset('{["')
_OPENERS = frozenset('{["` \n\r\tO')
_WRAPPING = r"(?s)Observation:\s*(.*)|```(?:json)?\s(.*)```"
_CONSTRUCTOR = r"[A-Z]\w*\(\w+="  # the repr of a dataclass or a named tuple
_BRACKETED_MARKER = (
    r"[\[<](?:(?i:(?:\w{1,30}[ _-])?(?:redacted|scrubbed)[^\]>\n]{0,80})|Filtered|FILTERED|MASKED|masked"
    r"|elided|not specified|not serializable|truncated due to [^>\n]{0,60}"
    r"|PERSON|EMAIL_ADDRESS|PHONE_NUMBER|CREDIT_CARD|IBAN_CODE|IP_ADDRESS|US_SSN)[\]>]"  # Presidio's
)
_WHOLE_MARKERS = frozenset(("redacted", "Redacted", *("*" * n for n in range(3, 17))))


class PairName(str):
    """In a path, the name of a `{"name": ..., "value": ...}` pair, which stands for the key `value`."""

    __slots__ = ()


def loads(data: bytes | str | msgspec.Raw) -> Any:
    """Parse JSON, with the NaN, Infinity and lone surrogates that Python writes. Raises ValueError."""
    try:
        try:
            return _decode(data)
        except ValueError:
            import json

            return json.loads(data if isinstance(data, str) else bytes(data).decode(), strict=False)
    except RecursionError:
        raise ValueError("nested too deeply") from None


def parsed(value: Any) -> Any:
    """Open text that is JSON or Python repr, and leave the strings inside it as they are.

    Text that stops short of its closing bracket comes back as it was, as `Cut`.
    """
    while isinstance(value, str) and (value[:1] in _OPENERS or value[-1:] == ")"):
        text = value.strip()
        if text[:1] in "O`" and (wrapped := re.fullmatch(_WRAPPING, text)):
            text = (wrapped[1] or wrapped[2] or "").strip()
        if not (text[:1] in _JSON_OPENERS or re.match(_CONSTRUCTOR, text)):
            break
        try:
            value = _decode(text)
        except (ValueError, RecursionError):
            found = None if text[0] == '"' else parse(text)
            # A stray bracket, as in "[draft", is not the start of a value that was cut.
            if found is None or not (found.whole or any(mark in text for mark in "\"',")):
                break
            return found.value if found.whole else Cut(value)
    return value


def salvaged(text: Cut) -> Any:
    """The structure that cut JSON has before the cut, with its last scalar as `Cut`. Other text, as it is."""
    found = parse(text.strip()) if text.lstrip().startswith(("{", "[")) else None
    return found.value if found else text


def opened(value: Any) -> Any:
    """A copy of `value` with JSON and repr opened at every depth. Cut text has its escapes decoded."""
    if type(value) is str and value[:1] not in _OPENERS and value[-1:] != ")":
        return value
    top = [value]
    pending: list[tuple[Any, int]] = [(top, 0)]
    for holder, depth in pending:
        for key, item in holder.items() if type(holder) is dict else enumerate(holder):
            if isinstance(item, str):
                if item[:1] not in _OPENERS and item[-1:] != ")":
                    continue
                item = parsed(item)
                holder[key] = Cut(unescaped(item)) if type(item) is Cut else item
            if type(item) is dict or type(item) is list:
                if depth < MAX_DEPTH:
                    holder[key] = item = item.copy()
                    pending.append((item, depth + 1))
                else:
                    holder[key] = TOO_DEEP
    return top[0]


def leaves(value: Any) -> Iterator[tuple[Path, Any]]:
    """Every scalar in `value` with the keys and indexes that lead to it, in document order."""
    if not isinstance(value, _HOLDERS):
        if value is not UNSET:
            yield (), value
        return
    pending: list[tuple[Path, Iterator[tuple[Any, Any]]]] = [((), _members(value))]
    while pending:
        path, members = pending[-1]
        for key, item in members:
            if isinstance(item, _HOLDERS):
                pending.append(((*path, key), _members(item)))
                break
            if item is not UNSET:
                yield (*path, key), item
        else:
            pending.pop()


def _members(holder: dict[str, Any] | list[Any]) -> Iterator[tuple[Any, Any]]:
    if isinstance(holder, list):
        return enumerate(holder)
    # Headers and settings come as pairs, in which the value goes by the name beside it.
    if (
        "value" in holder
        and len(holder) == 2
        and isinstance(name := holder.get("name", holder.get("key")), str)
    ):
        return ((PairName(name) if key == "value" else key, item) for key, item in holder.items())
    return iter(holder.items())


def strings(value: Any) -> list[str]:
    """Every string in `value`, in no order: the quick way to look for one."""
    found, pending = [], [value]
    for item in pending:
        if type(item) is dict:
            pending += item.values()
        elif isinstance(item, str):
            found.append(item)
        elif type(item) is list:
            pending += item
    return found


def field_name(path: Path) -> str:
    """A path as people write it: `flights[0].price`."""
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path).removeprefix(".")


def redacted(text: str) -> bool:
    """Whether text is, or contains, a marker that a recorder left in place of content."""
    if "REDACTED" in text or "@@@langfuseMedia:" in text or (len(text) < 17 and text in _WHOLE_MARKERS):
        return True
    return ("[" in text or "<" in text) and re.search(_BRACKETED_MARKER, text) is not None


def error_in(result: Any) -> str | None:
    """The error's text if an opened result is one: flagged so, starting with `Error`, or with an `error`."""
    if isinstance(result, dict) and len(result) == 1:
        result = result.get("result", result)  # how ADK and MCP wrap what is not an object
    if isinstance(result, str):
        text = result.lstrip()
        return text if text.startswith("Error") and not text.startswith("Errors") else None
    if not isinstance(result, dict):
        return None
    error = result.get("error")
    if error and not (isinstance(error, str) and error.lower() in ("none", "null", "false")):
        return prose(result if error is True else error)
    if result.get("isError") is True or result.get("is_error") is True:
        return prose(result.get("content", result))
    return None


def prose(value: Any) -> str:
    """An opened value as one piece of text."""
    if isinstance(value, str):
        return value
    return ", ".join(f"{field_name(path)}: {leaf}" if path else str(leaf) for path, leaf in leaves(value))
