"""Reads a recorded state delta, in the several shapes that harnesses give it."""

from typing import Any, Literal

from msgspec import UNSET, Struct

from tracetui.model import Step
from tracetui.payloads import opened

_SIGNS = {"added": "+", "removed": "-", "overwritten": "~"}


class Change(Struct):
    """One key's change. A value that the delta does not give is `UNSET`."""

    step: Step
    key: str
    how: Literal["added", "removed", "overwritten"]
    before: Any = UNSET
    after: Any = UNSET


class Delta(Struct):
    step: Step
    changes: list[Change] = []
    before_hash: str = ""
    after_hash: str = ""
    lacking: list[str] = []

    @property
    def summary(self) -> str:
        keys = " ".join(_SIGNS[change.how] + change.key for change in self.changes[:8])
        return keys or ("hashes only" if self.before_hash != self.after_hash else "stateless")


def read_delta(step: Step) -> Delta | None:
    """None when no delta is on record. Prose about the state is a paraphrase, and is not one."""
    recorded = opened(step.facts.state_delta)
    if recorded is None or recorded == {} or (isinstance(recorded, str) and recorded.lower() == "stateless"):
        return Delta(step)
    if not isinstance(recorded, dict) or recorded.keys().isdisjoint((*_SIGNS, "before_hash", "after_hash")):
        return None
    before, after = (str(recorded.get(key) or "") for key in ("before_hash", "after_hash"))
    changes = [
        *(Change(step, key, "added", after=value) for key, value in _keyed(recorded.get("added"))),
        *(Change(step, key, "removed", before=value) for key, value in _keyed(recorded.get("removed"))),
        *(_overwrite(step, key, value) for key, value in _keyed(recorded.get("overwritten"))),
    ]
    lacking = [] if before and after else ["state hashes"]
    if before != after or not before:
        lacking += [f"list of keys {how}" for how in _SIGNS if how not in recorded]
        if before and after and not changes and not lacking:
            lacking.append("key for the change of hash")
    return Delta(step, changes, before, after, lacking)


def _keyed(recorded: Any) -> list[tuple[str, Any]]:
    if isinstance(recorded, dict):
        return [(str(key), value) for key, value in recorded.items()]
    return [(str(key), UNSET) for key in (recorded if isinstance(recorded, list) else [recorded]) if key]


def _overwrite(step: Step, key: str, recorded: Any) -> Change:
    if not isinstance(recorded, dict):
        return Change(step, key, "overwritten")
    if "appended" in recorded:
        return Change(step, key, "added", after=recorded["appended"])
    return Change(step, key, "overwritten", recorded.get("before", UNSET), recorded.get("after", UNSET))
