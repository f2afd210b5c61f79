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
        self._pieces: dict[int, tuple[list[int], int]] = {}

    def divide(self, position: int, bounds: list[int], first: int) -> None:
        """From now on the pieces of this record, between these bounds, go by positions from `first` on."""
        self._pieces[position] = bounds, first

    def holding(self, needles: Iterable[bytes]) -> set[int]:
        """The positions of the records that contain any of these lower-case needles."""
        found: set[int] = set()
        for needle in needles:
            at = 0
            while at < len(self._text) and (at := stringzilla.find(self._text, needle, at)) >= 0:
                position, at = self._holder(at)
                found.add(position)
        return found

    def _holder(self, at: int) -> tuple[int, int]:
        """The position of the record or piece at this offset, and where that ends."""
        self._ends = self._ends or list(accumulate(map(len, self._records)))
        position = bisect_right(self._ends, at)
        if position not in self._pieces:
            return position, self._ends[position]
        bounds, first = self._pieces[position]
        start = self._ends[position] - len(self._records[position])
        piece = min(max(bisect_right(bounds, at - start), 1), len(bounds) - 1) - 1
        return first + piece, max(start + bounds[piece + 1], at + 1)


def may_hold(records: Sequence[bytes], text: str) -> bool:
    """Whether the records have the text's ASCII words, which no layer of escaping changes."""
    words = list(dict.fromkeys(re.findall("[0-9A-Za-z]+", text[: _MOST_WORDS * 64])))
    data = b"".join(records)
    return all(word.encode() in data for word in words[:_MOST_WORDS])
