"""Snapshots of an agent's working state, and the deltas between them."""

import json
from collections.abc import Callable
from typing import Any

from tracetui.recorder.values import canonical, digest, plain

STATELESS = "stateless"

Snapshot = dict[str, bytes]


class Watch:
    """`keeps` says whether a value may be written as it is; where one may not, a delta names only keys."""

    def __init__(self, state: Any, keeps: Callable[[bytes], bool]) -> None:
        self._state, self._keeps = state, keeps
        self._snapshot: Snapshot | None = None

    def delta(self) -> Any:
        """What changed since the last call. Raises if the state has no JSON form."""
        state = plain(self._state() if callable(self._state) else self._state)
        now = {str(key): canonical(value) for key, value in state.items()}
        before, self._snapshot = self._snapshot, now
        if before is None or before == now:
            return STATELESS
        changed = [key for key in now if before.get(key, now[key]) != now[key]]
        added = {key: now[key] for key in now if key not in before}
        removed = {key: before[key] for key in before if key not in now}
        return {
            "added": self._values(added),
            "removed": self._values(removed),
            "overwritten": {key: self._overwrite(key, before[key], now[key]) for key in changed},
            "before_hash": _hash(before),
            "after_hash": _hash(now),
        }

    def _values(self, values: Snapshot) -> Any:
        if self._keeps(_joined(values)):
            return {key: json.loads(data) for key, data in values.items()}
        return list(values)

    def _overwrite(self, key: str, before: bytes, after: bytes) -> dict[str, Any]:
        sides = {"before": before, "after": after}
        # A history that only grows would otherwise be written out twice in every step.
        if before.startswith(b"[") and after.startswith(before[:-1] + b","):
            sides = {"appended": b"[" + after[len(before) :]}
        if all(self._keeps(_joined({key: data})) for data in sides.values()):
            return {side: json.loads(data) for side, data in sides.items()}
        return {"appended": None} if "appended" in sides else {}


def _joined(values: Snapshot) -> bytes:
    return b"{%b}" % b",".join(b"%b:%b" % (canonical(key), values[key]) for key in sorted(values))


def _hash(snapshot: Snapshot) -> str:
    return digest(_joined(snapshot))
