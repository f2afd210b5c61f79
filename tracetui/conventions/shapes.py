"""What follows from a span's attribute keys is worked out once, since most spans have the keys of another."""

from collections.abc import Callable
from typing import TypeVar

Made = TypeVar("Made")

_MOST_KEYS = 50_000
"""A flattened history gives each of its calls thousands of keys, so the bound is not on the spans."""


class ByKeys(dict[tuple[str, ...], Made]):
    def __init__(self, make: Callable[[tuple[str, ...]], Made]) -> None:
        self._make, self._keys = make, 0

    def __missing__(self, keys: tuple[str, ...]) -> Made:
        if self._keys > _MOST_KEYS:
            self.clear()
            self._keys = 0
        self._keys += len(keys)
        made = self[keys] = self._make(keys)
        return made
