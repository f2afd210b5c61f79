"""Compares a result as a context holds it with what the tool returned."""

import json
import re
from typing import Any, Literal

from msgspec import UNSET

from tracetui.assembly.sameness import fingerprint
from tracetui.contract.coverage import is_whole
from tracetui.contract.edges import Reading
from tracetui.conventions.gaps import with_cuts
from tracetui.model import Cut, Part, Step
from tracetui.payloads import error_in, leaves, redacted, strings

Arrival = Literal["whole", "cut", "different", "unrecorded"]

_CUT_WORDS = (
    r"truncat|omitted|elided|snip|clipped|shortened|cutoff|\bcut|more(?:char|byte|line|token|item|row)"
)
_CUT_MARKER = r"(?i)(?:\.\.\.|…|[\[<(])[^\n\]>)]{0,40}\btruncated\b"
_MARKER_LENGTH = 160


def arrival(tool: Step, given: Part, reading: Reading) -> Arrival:
    """How a result reached the model, by the messages alone."""
    own, got = tool.result, given.content
    if got is UNSET or any(map(redacted, strings(got))):
        return "unrecorded"
    if tool.error is not None and (given.is_error or error_in(got) is not None or tool.error in str(got)):
        return "whole"
    if own is UNSET or own == got:
        # The message is the only copy, or both were shortened alike: only its own shape can tell.
        marked = any(re.search(_CUT_MARKER, text) for text in strings(got))
        sound = own is not UNSET or isinstance(got, dict | list)
        return "whole" if sound and is_whole(got) and not marked else "unrecorded"
    if not is_whole(own) or any(gap.field == "result" for gap in tool.gaps):
        return "unrecorded"
    how = compare(got, own)
    return "unrecorded" if how == "cut" and _recorder_may_have_cut(tool, reading) else how


def compare(got: Any, own: Any) -> Arrival:
    """Whether `got` holds all of the opened result `own`, in any spelling or wrapping, or only a part."""
    if _contains(got, own):
        return "whole"
    if _is_part_of(got, own):
        return "cut"
    if type(got) is str and isinstance(own, dict | list):  # a template that was filled in with every value
        words = f" {_spaced(got)} "
        if all(f" {_spaced(str(leaf))} " in words for _, leaf in leaves(own)):
            return "whole"
    return "different"


def _spaced(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


def _recorder_may_have_cut(tool: Step, reading: Reading) -> bool:
    """A limit on the length of attributes would have cut the tool's own copy too, unless that is shorter."""
    limits = [len(text) for text in with_cuts(reading.reader.span.attributes).values() if type(text) is Cut]
    longest = max((len(text) for text in tool.span.attributes.values() if type(text) is str), default=0)
    return bool(reading.holes) or any(longest <= limit for limit in limits)


def letters(payload: Any) -> str:
    """A payload's letters and digits, which are the same in JSON, in Python's repr and in plain text."""
    text = payload if isinstance(payload, str) else json.dumps(payload, ensure_ascii=False, default=str)
    return re.sub(r"\\+[nrt]|[\W_]+", "", text).lower().replace("none", "null")


def _contains(got: Any, own: Any) -> bool:
    if isinstance(got, str) or isinstance(own, str):
        return letters(own) in letters(got)
    wanted = {(path[-1:], leaf) for path, leaf in leaves(own)}
    held = [(path[-1:], leaf) for path, leaf in leaves(got)]
    if not isinstance(own, dict | list):
        return any(leaf == own for _, leaf in held)
    return wanted <= set(held) and len(held) >= len(fingerprint(own))


def _is_part_of(got: Any, own: Any) -> bool:
    if isinstance(got, str):
        return _is_shortened(letters(got), letters(own))
    whole = dict(leaves(own))
    held = list(leaves(got))
    return bool(held) and all(
        leaf == whole[path] or (isinstance(leaf, str) and _is_shortened(letters(leaf), letters(whole[path])))
        if path in whole
        else "truncat" in f"{path}{leaf}".lower()
        for path, leaf in held
    )


def _is_shortened(got: str, own: str) -> bool:
    """Whether `got` is the start of `own`, its end or both, with at most a note of the cut between."""
    head = _shared_start(got, own)
    tail = _shared_start(got[head:][::-1], own[head:][::-1])
    note = got[head : len(got) - tail]
    if not 0 < head + tail < len(own):
        return False
    if not note:
        return head > 0 or tail > _MARKER_LENGTH // 8
    # The note's first letters can happen to go on as the result does.
    around = got[max(head - 4, 0) : len(got) - tail + 4]
    return head + tail > 4 and len(note) <= _MARKER_LENGTH and bool(re.search(_CUT_WORDS, around))


def _shared_start(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(one), len(other)))


def in_prose(result: Any, reading: Reading) -> bool:
    """Whether a message's text quotes the result, as harnesses with no tool messages do."""
    wanted = letters(result) if result is not UNSET else ""
    parts = reading.context.parts
    # A word like "ok" is in most prose by chance, so it counts only where results have no other way in.
    if not wanted or reading.listed or (len(wanted) < 12 and (reading.inputs or reading.strays)):
        return False
    prose = (p.content for p in parts if p.kind == "text" and p.role != "system" and p.content is not UNSET)
    return any(wanted in letters(text) for text in prose)
