"""The records of recent runs, under a cap. It is the service's stand-in for the store, and forgets."""

import json
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from tracetui.assembly import build_run
from tracetui.formats import Unreadable
from tracetui.formats.skim_batch import layout_of
from tracetui.model import Damage, Run, Span
from tracetui.store.glance import Sighting
from tracetui.store.records import decode, is_nameless
from tracetui.store.sieve import may_hold
from tracetui.triage.state import State

FINISHED_RUNS = 5000
"""Finished runs are kept only as the sub-agents and callers of others, and for late spans."""

_RUN_COST = 4096
"""Each run counts for this much more, so that the cap bounds the memory too."""
_DROPPED = Damage("the spool", 0, "its earlier records were dropped to stay under --spool")


class Held(Struct, gc=False):
    """One run in the spool. `read_as` is the id that its records give it, and a time of 0 is none."""

    trace_id: str
    read_as: str
    records: list[int] = []
    size: int = 0
    """Of the records that it shares with no other run."""
    start: int = 0
    end: int = 0
    links: tuple[str, ...] = ()
    suspect: bool = False
    rooted: bool = False
    damaged: bool = False
    history: bool = False
    """It had finished before the launch, and nothing in it has failed since."""


class Spool:
    ready = True

    def __init__(self, state: State, cap: int) -> None:
        self._state, self.cap = state, cap
        self.runs: dict[str, Held] = {}
        self.unfinished: OrderedDict[str, Held] = OrderedDict()
        self._finished: OrderedDict[str, Held] = OrderedDict()
        self._finished_size = self.size = self.unsaved = self._number = 0
        self._linking: dict[str, set[str]] = {}
        self._shared: dict[int, list[int]] = {}
        """For a record that several runs hold: how many still do, and its size."""
        self._new: dict[int, tuple[str | None, bytes]] = {}
        self._discarded: list[int] = []

    def hold(self, trace_id: str, read_as: str) -> Held:
        if trace_id not in self.runs:
            self.runs[trace_id] = self.unfinished[trace_id] = Held(trace_id, read_as)
            self.size += _RUN_COST
        return self.runs[trace_id]

    def add(self, record: bytes, about: str | None, holders: Sequence[Held], saved_as: int = 0) -> None:
        number = self._number = saved_as or self._number + 1
        if not holders:  # It was saved for runs that have since been dropped.
            self._discarded.append(number)
            return
        if not saved_as:
            self._new[number] = about, record
            self.unsaved += len(record)
        self.size += len(record)
        if len(holders) > 1:
            self._shared[number] = [len(holders), len(record)]
        for held in holders:
            held.records.append(number)
            if len(holders) == 1:
                held.size += len(record)
                self._finished_size += len(record) * (held.trace_id in self._finished)

    def update(self, held: Held, sighting: Sighting) -> None:
        _, start, end = sighting.extent()
        held.start = min(held.start or start, start or held.start)
        held.end = max(held.end, end)
        held.suspect |= sighting.suspect
        held.rooted = held.rooted or (not sighting.logs_only and sighting.rooted)
        for linked in set(sighting.links).difference(held.links):
            held.links += (linked,)
            self._linking.setdefault(linked, set()).add(held.trace_id)
        self._dequeue(held)
        (self._finished if held.rooted else self.unfinished)[held.trace_id] = held
        self._finished_size += held.size * held.rooted

    def linked(self, held: Held) -> list[Held]:
        ids = (*held.links, *self._linking.get(held.trace_id, ()))
        return [self.runs[other] for other in ids if other in self.runs and other != held.trace_id]

    def excess(self, window: int) -> Iterator[Held]:
        """The runs to drop, longest silent first. Finished ones may fill `window` bytes of the cap."""
        spared = 0
        while self.runs:
            crowded = len(self._finished) > FINISHED_RUNS or self._finished_size > window
            if not crowded and self.size <= self.cap:
                return
            # Runs whose root never comes must not push out every sub-agent that has just finished.
            stale = not crowded and len(self.unfinished) > max(len(self._finished), FINISHED_RUNS)
            queue = self.unfinished if stale else self._finished
            held = next(iter((queue or self.unfinished).values()))
            if held.rooted and spared < len(queue) and any(not other.rooted for other in self.linked(held)):
                queue.move_to_end(held.trace_id)  # Its caller is still going.
                spared += 1
            else:
                yield held

    def drop(self, held: Held) -> None:
        self._dequeue(held)
        del self.runs[held.trace_id]
        self.size -= held.size + _RUN_COST
        for linked in held.links:
            self._linking[linked].discard(held.trace_id)
            if not self._linking[linked]:
                del self._linking[linked]
        for number in held.records:
            if shared := self._shared.get(number):
                shared[0] -= 1
                if shared[0]:
                    continue
                self.size -= self._shared.pop(number)[1]
            if number in self._new:
                self.unsaved -= len(self._new.pop(number)[1])
            else:
                self._discarded.append(number)

    def _dequeue(self, held: Held) -> None:
        self.unfinished.pop(held.trace_id, None)
        if self._finished.pop(held.trace_id, None):
            self._finished_size -= held.size

    def save(self) -> None:
        """Writes to the state what has changed. Records that came and went since are never written."""
        self._state.discard(self._discarded)
        self._state.keep((number, *kept) for number, kept in self._new.items())
        self._new, self._discarded, self.unsaved = {}, [], 0

    def get(self, trace_id: str) -> Run | None:
        return self._built(self.runs[trace_id]) if trace_id in self.runs else None

    def linking_to(self, trace_id: str) -> Sequence[Run]:
        return self._all(self.runs[other] for other in self._linking.get(trace_id, set()) - {trace_id})

    def within(self, start: int, end: int, text: str = "") -> Sequence[Run]:
        return self._all((h for h in self.runs.values() if start <= h.start and h.end <= end), text)

    def around(self, start: int, end: int, text: str = "") -> Sequence[Run]:
        return self._all((h for h in self.runs.values() if end <= h.end and 0 < h.start <= start), text)

    def _all(self, chosen: Iterable[Held], text: str = "") -> list[Run]:
        ordered = sorted(chosen, key=lambda held: held.start)
        return [run for held in ordered if (run := self._built(held, text))]

    def _built(self, held: Held, text: str = "") -> Run | None:
        records, damage = [], []
        for number in held.records:
            about, record = self._new.get(number) or self._state.record(number)
            if broken := about and json.loads(about).get("damage"):
                damage.append(Damage(*broken))
            elif number in self._shared and (layout := layout_of(record)):
                records.append(layout.cut(held.read_as, _slicer(record)))
            else:
                records.append(record)
        if text and not may_hold(records, text):
            return None
        spans: list[Span] = []
        for record in records:
            try:
                # A step record with no number of its own is told its place in the run.
                found = decode(record) if is_nameless(held.read_as) else decode(record, position=len(spans))
            except Unreadable as error:
                found = error.kept
                # The skim does not look inside payloads, so this may be the first that is known of it.
                if not damage and (not found or held.read_as in error.losers):
                    damage.append(Damage("the spool", 0, str(error)))
            own = (span for span in found if span.trace_id == held.read_as)
            spans += [replace(span, trace_id=held.trace_id) for span in own]
        if self._state.known(held.trace_id).dropped:
            damage.append(_DROPPED)
        return build_run(spans, damage) if not all(span.fragment for span in spans) else None


def _slicer(record: bytes) -> Callable[[int, int], bytes]:
    return lambda at, size: record[at : at + size]
