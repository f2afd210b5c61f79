"""Byte tests that say which records are worth reading. They may pass too many, and never too few."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate

import stringzilla

_LOWER = bytes(range(256)).lower()
_MOST_WORDS = 64


def lowered(data: bytes) -> bytes:
    """As `data.lower()`, and ten times as quick."""
    text: bytes = stringzilla.translate(data, _LOWER)
    return text


class Sieve:
    """Some records, lower-cased once and searched together."""

    def __init__(self, records: Sequence[bytes]) -> None:
        self._text = bytearray().join(records)
        stringzilla.translate(self._text, _LOWER, inplace=True)
        self._records = records
        self._ends: list[int] = []

    def holding(self, needles: Iterable[bytes]) -> set[int]:
        """The positions of the records that contain any of these lower-case needles."""
        found = set()
        for needle in needles:
            at = 0
            while at < len(self._text) and (at := stringzilla.find(self._text, needle, at)) >= 0:
                self._ends = self._ends or list(accumulate(map(len, self._records)))
                position = bisect_right(self._ends, at)
                found.add(position)
                at = self._ends[position]
        return found


def may_hold(records: Sequence[bytes], text: str) -> bool:
    """Whether the records have the text's ASCII words, which no layer of escaping changes."""
    words = list(dict.fromkeys(re.findall("[0-9A-Za-z]+", text[: _MOST_WORDS * 64])))
    data = b"".join(records)
    return all(word.encode() in data for word in words[:_MOST_WORDS])
