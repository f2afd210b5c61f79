"""A cache that is bounded by weight."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Recent(Generic[Value]):
    """The latest values, up to a total weight. The last few stay however heavy they are."""

    def __init__(self, budget: int, at_least: int) -> None:
        self._spare, self._at_least = budget, at_least
        self._held: OrderedDict[Hashable, tuple[Value, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Value | None:
        with self._lock:
            if key not in self._held:
                return None
            self._held.move_to_end(key)
            return self._held[key][0]

    def put(self, key: Hashable, value: Value, weight: int) -> None:
        with self._lock:
            self._spare += self._held.pop(key, (None, 0))[1] - weight
            self._held[key] = value, weight
            while self._spare < 0 and len(self._held) > self._at_least:
                self._spare += self._held.popitem(last=False)[1][1]
