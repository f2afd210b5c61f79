"""H2: did working state drop what the earlier step had put there?"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from typing import Any, Literal

from msgspec import UNSET

from tracetui.contract.answer import Judgement, unknown
from tracetui.contract.deltas import Change, Delta, read_delta
from tracetui.contract.quoting import called, quoted
from tracetui.model import Run, Step
from tracetui.payloads import leaves

Fate = Literal["kept", "dropped", "replaced", "unclear"]


class Ledger:
    """A run's state changes in order, indexed so that judging a pair costs the same however far apart."""

    def __init__(self, run: Run) -> None:
        self.damaged = bool(run.damage)
        self.steps = _in_order_of_effect(run)
        self.place = {step: index for index, step in enumerate(self.steps)}
        self.deltas = [read_delta(step) for step in self.steps]
        self.holes = [index for index, delta in enumerate(self.deltas) if not delta or delta.lacking]
        self.by_key: defaultdict[str, list[Change]] = defaultdict(list)
        self.by_lost_value: defaultdict[Any, list[Change]] = defaultdict(list)
        self.hashed: list[Delta] = []
        self.breaks: list[tuple[Delta, Delta]] = []
        for delta in filter(None, self.deltas):
            self._enter(delta)
        numbers = [step.number or 0 for step in self.steps]
        self.skips = [index for index in range(1, len(numbers)) if numbers[index] > numbers[index - 1] + 1]

    def _enter(self, delta: Delta) -> None:
        for change in delta.changes:
            self.by_key[change.key].append(change)
            for value in _values(change.before) - _values(change.after):
                self.by_lost_value[value].append(change)
        if delta.before_hash and delta.after_hash:
            if self.hashed and self.hashed[-1].after_hash != delta.before_hash:
                self.breaks.append((self.hashed[-1], delta))
            self.hashed.append(delta)

    def judge(self, earlier: Step, repeat: Step) -> Judgement:
        first, last = sorted((self.place[earlier], self.place[repeat]))
        own = self.deltas[self.place[earlier]]
        if own is None:
            return unknown(f"{called(earlier)} has no state delta", ("state", earlier))
        written = [change for change in own.changes if change.how != "removed"]
        fates = [(change, *self._fate(change, first, last)) for change in written]
        if drop := _drop(fates, earlier) or (None if written else self._lost_id(earlier, first, last)):
            return Judgement(
                "supported", _told(drop) + f", which held what {called(earlier)} returned or wrote"
            )
        if doubt := self._broken(own, first, last) or self._unrecorded(first, last):
            return doubt
        for change, fate, cause in fates:
            removed_a_copy = fate == "dropped" and _ids(earlier) & _values(change.after)
            if cause and (fate == "unclear" or removed_a_copy or not _result_kept(fates, earlier)):
                what = f"{_told(cause)}, and the record does not show whether that lost the result"
                return unknown(what, ("state", cause.step))
        kept = [change for change, fate, _ in fates if fate == "kept"]
        if not kept:
            return Judgement(
                "ruled_out", f"{called(earlier)} wrote no state, and no delta since drops its result"
            )
        hashes = f" (after_hash {own.after_hash[:15]})" if own.after_hash else ""
        return Judgement(
            "ruled_out", f"{_told(kept[0])}{hashes}, and no delta up to {called(repeat)} drops it"
        )

    def _between(self, changes: list[Change], first: int, last: int) -> range:
        start = bisect_right(changes, first, key=lambda change: self.place[change.step])
        return range(start, bisect_left(changes, last, key=lambda change: self.place[change.step]))

    def _fate(self, written: Change, first: int, last: int) -> tuple[Fate, Change | None]:
        """What had become of one write by the time of the repeat, and the change that did it."""
        changes = self.by_key[written.key]
        for index in reversed(self._between(changes, first, last)):
            change = changes[index]
            if change.how == "removed":
                return "dropped", change
            if _keeps(change.after, written):
                break
            # Harnesses also log an append as `added`, so that alone loses nothing.
            if change.how == "overwritten":
                if change.after is UNSET or written.after is UNSET:
                    return "unclear", change
                undone = not _values(change.after) - {None, "", False} or change.after == written.before
                return "dropped" if undone else "replaced", change
        return "kept", None

    def _lost_id(self, earlier: Step, first: int, last: int) -> Change | None:
        """A harness may store a result just after its step. An id in the result still shows its loss."""
        for value in sorted(_ids(earlier)):
            changes = self.by_lost_value.get(value, [])
            if between := self._between(changes, first, last):
                return changes[between[0]]
        return None

    def _broken(self, own: Delta, first: int, last: int) -> Judgement | None:
        """Where one step's after_hash is not the next one's before_hash, state changed off the record."""
        index = bisect_right(self.breaks, first, key=lambda pair: self.place[pair[1].step])
        if index == len(self.breaks) or self.place[self.breaks[index][1].step] > last:
            return None
        left, right = self.breaks[index]
        hashes = (
            f"{called(left.step)} after_hash {left.after_hash[:15]} is not "
            f"{called(right.step)} before_hash {right.before_hash[:15]}"
        )
        final = self.deltas[last]
        if final and own.changes and own.after_hash != own.before_hash == final.before_hash != "":
            return Judgement("supported", f"{hashes}: state is back to what it was before {called(own.step)}")
        return unknown(f"{hashes}: state changed with no delta on record", ("state", right.step))

    def _unrecorded(self, first: int, last: int) -> Judgement | None:
        index = bisect_left(self.holes, first)
        if index < len(self.holes) and self.holes[index] <= last:
            step, delta = self.steps[self.holes[index]], self.deltas[self.holes[index]]
            lacking = ", ".join(delta.lacking) if delta else "state delta"
            return unknown(f"{called(step)} has no {lacking}", ("state", step))
        # A step that is not on record changed nothing only if the hashes on both sides of it agree.
        latest = bisect_right(self.hashed, last, key=lambda delta: self.place[delta.step])
        checked = max(first, self.place[self.hashed[latest - 1].step] if latest else 0)
        skipped = self.steps[last].convention == "steps" and (
            bisect_right(self.skips, checked) < bisect_right(self.skips, last)
        )
        if checked < last and (skipped or self.damaged):
            what = f"a step before {called(self.steps[last])} may not be on record, and no hash covers it"
            return unknown(what, ("state", self.steps[last]))
        return None


def _in_order_of_effect(run: Run) -> list[Step]:
    """Tools that run side by side change the state in the order that they end."""
    steps = [s for s in run.steps if s.kind == "tool" or s.facts.state_delta is not UNSET]
    return sorted(steps, key=lambda step: (step.span.end or step.span.start or 0, step.position))


def _values(payload: Any) -> set[Any]:
    """The scalars in a payload, and the keys, since ids are often kept as keys."""
    return {
        part for path, leaf in leaves(payload) for part in (leaf, *path) if part is leaf or type(part) is str
    }


def _ids(step: Step) -> set[str]:
    """The ids that a tool's result brought in."""
    fresh = {leaf for _, leaf in leaves(step.result)} - _values(step.arguments)
    texts = {str(leaf) for leaf in fresh if isinstance(leaf, str) or type(leaf) is int}
    return {text for text in texts if len(text) > 2 and not text.isdigit() and any(map(str.isdigit, text))}


def _keeps(now: Any, written: Change) -> bool:
    if now is UNSET or written.after is UNSET:
        return False
    if isinstance(now, str) and isinstance(written.after, str):
        return written.after in now
    return (_values(written.after) - _values(written.before) or _values(written.after)) <= _values(now)


def _result_kept(fates: list[tuple[Change, Fate, Change | None]], earlier: Step) -> bool:
    ids = _ids(earlier)
    return any(fate == "kept" and ids & _values(change.after) for change, fate, _ in fates)


def _drop(fates: list[tuple[Change, Fate, Change | None]], earlier: Step) -> Change | None:
    """The change that lost the step's result. Counters and scratch keys are overwritten all the time."""
    if _result_kept(fates, earlier):
        return None
    ids, alone = _ids(earlier), all(fate != "kept" for _, fate, _ in fates)
    for written, fate, cause in fates:
        telling = ids & _values(written.after) or (alone and not isinstance(written.after, int | float))
        if fate == "dropped" or (fate == "replaced" and telling):
            return cause
    return None


def _told(change: Change) -> str:
    sides = [quoted(value, change.key) for value in (change.before, change.after) if value is not UNSET]
    return f"{called(change.step)} state_delta {change.how} {change.key} {' -> '.join(sides)}".rstrip()
