"""A cache that is bounded by weight."""

import threading
from collections.abc import Hashable
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Recent(Generic[Value]):
    """The latest values that fit in a budget, and beside them the last few that are too heavy for it.

    The heavy ones are the dearest to make again, so no number of light ones pushes them out.
    """

    def __init__(self, budget: int, heavy: int) -> None:
        self._budget = self._spare = budget
        self._most_heavy = heavy
        self._light: dict[Hashable, tuple[Value, int]] = {}
        self._heavy: dict[Hashable, tuple[Value, int]] = {}
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Value | None:
        with self._lock:
            for held in (self._light, self._heavy):
                if key in held:
                    held[key] = held.pop(key)
                    return held[key][0]
        return None

    def put(self, key: Hashable, value: Value, weight: int) -> None:
        with self._lock:
            self._spare += self._light.pop(key, (None, 0))[1]
            self._heavy.pop(key, None)
            if weight > self._budget:
                self._heavy[key] = value, weight
                if len(self._heavy) > self._most_heavy:
                    del self._heavy[next(iter(self._heavy))]
                return
            self._light[key] = value, weight
            self._spare -= weight
            while self._spare < 0:
                self._spare += self._light.pop(next(iter(self._light)))[1]

    def drop(self, key: Hashable) -> None:
        """Only a light value, since a heavy one is dear to make again."""
        with self._lock:
            self._spare += self._light.pop(key, (None, 0))[1]
