"""One forgiving parser for what a JSON decoder refuses: Python repr, NaN, and text that was cut short."""

import re
from functools import cache, lru_cache
from typing import Any

import msgspec

from tracetui.model import Cut

_TOKEN = r"""(?sx)[\s,]*+(?:
    [bu]?(?P<string>"(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+')(?P<key>\s*:)?
  | (?P<close>[\]})])
  | (?P<open>[\[{]|[\w.]*+\()
  | (?P<word>[-+\w.]++)(?P<names>\s*[:=])?
  | <[\w.]++:\s(?P<member>'[^']*+'|\d++)>
  | ["'](?P<unclosed>.*)
)"""
_ESCAPE = r"(?s)\\(ud[89ab]\w\w\\ud[c-f]\w\w|u\w{4}|U\w{8}|x\w\w|.)"
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", '"': '"', "'": "'", "\\": "\\", "/": "/"}
_WORDS = {"None": None, "null": None, "True": True, "true": True, "False": False, "false": False}
_CLOSERS = {"[": "]", "{": "}", "(": ")"}
_ESCAPE_LEVELS = 4
_pattern = cache(re.compile)


class Parsed(msgspec.Struct):
    value: Any
    whole: bool
    """False if the text ended early. The value then holds what came first, its last scalar as `Cut`."""


class _Bracket(msgspec.Struct):
    opener: str
    items: list[Any] = []
    fields: dict[str, Any] = {}
    key: str | None = None

    def add(self, value: Any) -> None:
        if self.key is None:
            self.items.append(value)
        else:
            self.fields[self.key], self.key = value, None

    def value(self) -> Any:
        if self.opener.endswith(("date(", "datetime(")) and len(self.items) >= 3:
            return _iso(self.items)
        if self.fields:
            return {"args": self.items, **self.fields} if self.items else self.fields
        if self.opener == "{" and not self.items:
            return {}
        wraps_one = len(self.opener) > 1 and len(self.items) == 1  # Decimal('1.50'), UUID('...')
        return self.items[0] if wraps_one else self.items


@lru_cache(8)
def parse(text: str) -> Parsed | None:
    """Read one bracketed value. None if the text is something else, or goes on after the value.

    Cut text is read once to see that it is cut, and again for what it holds, so the last few are kept.
    """
    try:
        return _plain_repr(text) or _by_token(text)
    except (ValueError, RecursionError):
        return None


def unescaped(text: str) -> str:
    """Text with its backslash escapes decoded, through the levels that nested JSON adds."""
    for _ in range(_ESCAPE_LEVELS):
        text = _unescape(text)
    return text


def _plain_repr(text: str) -> Parsed | None:
    """Most repr has no quote or escape inside its strings, and is then JSON in other clothes."""
    if '"' in text or "\\" in text or "\0" in text:
        return None
    pieces = text.split("'")
    syntax = "\0".join(pieces[::2]).replace("None", "null").replace("True", "true").replace("False", "false")
    pieces[::2] = syntax.split("\0")
    try:
        return Parsed(msgspec.json.decode('"'.join(pieces)), True)
    except (ValueError, RecursionError):
        return None


def _by_token(text: str) -> Parsed | None:
    stack = [top := _Bracket("")]
    at, match = 0, _pattern(_TOKEN).match
    while not top.items and (token := match(text, at)):
        at = token.end()
        if token["open"]:
            stack.append(_Bracket(token["open"]))
        elif token["close"]:
            if _CLOSERS.get(stack[-1].opener[-1:]) != token["close"]:
                return None
            closed = stack.pop()
            stack[-1].add(closed.value())
        elif token["key"] or token["names"]:
            if stack[-1].opener == "[" or stack[-1].key is not None:
                return None
            stack[-1].key = token["word"] or _unescape(token["string"][1:-1])
        else:
            stack[-1].add(_scalar(token, last=at == len(text)))
    if text[at:].strip(", \n"):
        return None
    whole = len(stack) == 1
    while len(stack) > 1:
        closed = stack.pop()
        if closed.opener == "{":
            closed.items.clear()  # half a key
        stack[-1].add(closed.value())
    return Parsed(top.items[0], whole) if top.items else None


def _scalar(token: re.Match[str], last: bool) -> Any:
    if token["string"]:
        return _unescape(token["string"][1:-1])
    if token["member"]:
        return token["member"].strip("'")
    word = token["word"]
    if word is None:
        return Cut(_unescape(token["unclosed"]))
    if last:
        return Cut(word)
    if word in _WORDS:
        return _WORDS[word]
    if word.lstrip("-").isdigit():
        return msgspec.json.decode(word)  # refuses 050, so that "[2,050]" stays text
    return word if word.startswith("datetime.") else float(word)


def _iso(numbers: list[Any]) -> str:
    day, clock = ([f"{n!s:0>2}" for n in part] for part in (numbers[:3], numbers[3:6]))
    return "-".join(day) + ("T" + ":".join(clock) if clock else "")


def _unescape(text: str) -> str:
    return _pattern(_ESCAPE).sub(_character, text) if "\\" in text else text


def _character(escape: re.Match[str]) -> str:
    code = escape[1]
    if len(code) == 1:
        return _ESCAPED.get(code, escape[0])
    try:
        if "\\" in code:
            return bytes.fromhex(code[1:5] + code[7:]).decode("utf-16-be")
        return chr(int(code[1:], 16))
    except (ValueError, OverflowError):
        return escape[0]
