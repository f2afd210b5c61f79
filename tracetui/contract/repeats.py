"""Finds repeated actions, and judges H3: did the arguments or the idempotency key drift?"""

import re
from collections.abc import Hashable, Iterator
from functools import cached_property, lru_cache
from typing import Any

from msgspec import UNSET, Struct

from tracetui.assembly.sameness import fingerprint
from tracetui.assembly.tree import holds
from tracetui.contract.answer import Judgement, Kind, unknown
from tracetui.contract.coverage import hash_of, whole_arguments
from tracetui.contract.quoting import called, quoted
from tracetui.model import Run, Step
from tracetui.payloads import Path, field_name, leaves, strings

_KEYS = (
    r".*idempoten.*|idem(?:key|id|token)?|.*dedup.*|.*nonce|client(?:request)?token|attempts?|retry(?:count)?"
)
# These also name things that a tool works on, as in `approve(request_id=...)`.
_MAYBE_KEYS = r"(?:x|client)?(?:request|req|correlation|trace|operation|call)(?:id|key|uuid)"


class _Call(Struct):
    step: Step
    identity: Hashable
    """The arguments less their keys; None where none can be read."""
    digest: str


def repeats(run: Run) -> Iterator[tuple[Step, Step]]:
    """Each repeat, after the latest earlier call that it repeats."""
    words = _Words(run)
    latest: dict[Hashable, _Call] = {}
    previous = 0
    for step in run.timeline:
        if step.kind != "tool" or step.handoff or not step.name:
            continue
        if step.span.order < 0 and "step.index" in step.span.attributes:
            # Step records with no trace id: a `seq` that starts again is the next run.
            if (step.number or 0) < previous:
                latest.clear()
            previous = step.number or 0
        call = _Call(step, _identity(step, words), hash_of(step.facts.arguments_hash))
        if (earlier := _earlier(call, latest)) and not holds(earlier.step, step):
            yield earlier.step, step
        shape = (call.identity is not None, bool(call.digest))
        for key in (("arguments", call.identity), ("hash", call.digest), shape):
            latest[step.name, key] = call


def _earlier(call: _Call, latest: dict[Hashable, _Call]) -> _Call | None:
    name, readable = call.step.name, call.identity is not None
    same = latest.get((name, ("arguments", call.identity))) if readable else None
    if same and not _hidden_part_differs(same, call):
        return same
    same = latest.get((name, ("hash", call.digest))) if call.digest else None
    if same and not (readable and same.identity is not None):
        return same
    # Failing that, a call that has nothing on record to compare this one with.
    shapes = [
        (a, h) for a in (False, True) for h in (False, True) if not ((a and readable) or (h and call.digest))
    ]
    unlike = (latest[name, shape] for shape in shapes if (name, shape) in latest)
    return max(unlike, key=lambda other: other.step.position, default=None)


def _hidden_part_differs(one: _Call, other: _Call) -> bool:
    hashes_differ = bool(one.digest and other.digest) and one.digest != other.digest
    return hashes_differ and not whole_arguments(other.step) and one.step.arguments == other.step.arguments


def _identity(step: Step, words: "_Words") -> Hashable:
    if not isinstance(step.arguments, dict) and not whole_arguments(step):
        return None
    found = list(leaves(step.arguments))
    own = [(path, leaf) for path, leaf in found if not _is_key(path, leaf, step, words, len(found))]
    return frozenset(own)


def _is_key(path: Path, value: Any, step: Step, words: "_Words", siblings: int) -> bool:
    sort = _sort_of(str(path[-1])) if path else ""
    return sort == "key" or (sort == "maybe" and siblings > 1 and not words.known(value, step))


@lru_cache(maxsize=1024)
def _sort_of(name: str) -> str:
    plain = re.sub(r"[\W_]", "", name.lower())
    return "key" if re.fullmatch(_KEYS, plain) else "maybe" if re.fullmatch(_MAYBE_KEYS, plain) else ""


class _Words:
    """An idempotency key is made up for its call. An id that a tool or the user gave is an argument."""

    def __init__(self, run: Run) -> None:
        self.run = run

    def known(self, value: Any, step: Step) -> bool:
        return self._first_places.get(str(value), step.position) < step.position

    @cached_property
    def _first_places(self) -> dict[str, int]:
        places: dict[str, int] = {}
        last_call = next((s for s in reversed(self.run.timeline) if s.kind == "model" and s.context), None)
        history = last_call.context.parts if last_call and last_call.context else ()
        said = [*history, *(part for step in self.run.steps for part in (*step.shared, *step.output))]
        for text in strings([part.content for part in said if part.role == "user"]):
            places |= dict.fromkeys(re.findall(r"[\w-]+", text), -1)
        for step in self.run.timeline:
            for _, leaf in leaves(step.result):
                for word in (str(leaf), *re.findall(r"[\w-]+", str(leaf))):
                    places.setdefault(word, step.position)
        return places


def kind_of(earlier: Step, repeat: Step) -> Kind | None:
    """Whether one model turn is on record as asking for both calls, and if so with one request or two."""
    if not repeat.asker or repeat.asker is not earlier.asker or "order" in (earlier.asked, repeat.asked):
        return None
    if repeat.request and earlier.request:
        return "ran_twice" if repeat.request is earlier.request else "same_turn"
    return "ran_twice" if repeat.call_id and repeat.call_id == earlier.call_id else "same_turn"


def judge_drift(earlier: Step, repeat: Step) -> Judgement:
    pair = (earlier, repeat)
    keys = [step.facts.idempotency_key for step in pair]
    hashes = [hash_of(step.facts.arguments_hash) for step in pair]
    verbatim = all(map(whole_arguments, pair))
    if not verbatim and not all(hashes):
        bare = [step for step in pair if not whole_arguments(step)]
        what = f"{' and '.join(map(called, bare))}: no verbatim arguments, and no two hashes to compare"
        return unknown(what, *(("action", step) for step in bare))
    if nameless := next((step for step in pair if not step.name), None):
        return unknown(f"{called(nameless)} does not name its tool", ("action", nameless))
    if drift := _drift(earlier, repeat, verbatim):
        return Judgement("supported", drift)
    same = (
        f"both have the arguments {quoted(repeat.arguments)}" if verbatim else "both have the same arguments"
    )
    if all(hashes) and hashes[0] != hashes[1]:
        return unknown(f"{same}, yet args_hash {hashes[0][:15]} is not {hashes[1][:15]}", ("action", repeat))
    same += f", args_hash {hashes[1][:15]}" if all(hashes) else ""
    if UNSET not in keys:
        return Judgement("ruled_out", f"{same}, idempotency_key {quoted(keys[1])}")
    # Other formats have no place for a key but the arguments, which are the whole of the call.
    if (keys[0] is UNSET and keys[1] is UNSET) and not repeat.span.contracted:
        return Judgement("ruled_out", same)
    keyless = earlier if keys[0] is UNSET else repeat
    return unknown(f"{same}, but {called(keyless)} has no idempotency_key", ("action", keyless))


def _drift(earlier: Step, repeat: Step, verbatim: bool) -> str:
    if earlier.name != repeat.name:
        return f"the tool is {earlier.name}, then {repeat.name}"
    before, after = earlier.facts, repeat.facts
    keys = (before.idempotency_key, after.idempotency_key)
    if UNSET not in keys and keys[0] != keys[1]:
        return f"idempotency_key is {quoted(keys[0])}, then {quoted(keys[1])}"
    if not verbatim:
        hashes = (hash_of(before.arguments_hash), hash_of(after.arguments_hash))
        return f"args_hash is {hashes[0][:15]}, then {hashes[1][:15]}" if hashes[0] != hashes[1] else ""
    if earlier.arguments == repeat.arguments or fingerprint(earlier.arguments) == fingerprint(
        repeat.arguments
    ):
        return ""
    one, other = dict(leaves(earlier.arguments)), dict(leaves(repeat.arguments))
    # NaN is never equal to itself, so values are told apart by their text too.
    changed = (p for p in one | other if one.get(p, UNSET) != other.get(p, UNSET))
    path = next((p for p in changed if repr(one.get(p, UNSET)) != repr(other.get(p, UNSET))), None)
    if path is None:
        return ""
    name = field_name(path) or "the argument"
    sides = [quoted(side[path], name) if path in side else "absent" for side in (one, other)]
    return f"{name} is {sides[0]}, then {sides[1]}"
