"""Files each record in the spool under the runs that it belongs to, when it is read and after a restart.

What a record's own bytes cannot say again later is kept beside it as JSON: that it was `history`, the
`names` given to runs that have no id, or the `damage` that it is.
"""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from tracetui.formats import framing
from tracetui.formats.framing import Batch
from tracetui.model import Damage
from tracetui.sources import Segment
from tracetui.store.damage import flaw_in
from tracetui.store.glance import Found, Sighting, runs_in, salvage
from tracetui.store.records import is_nameless, is_stand_in
from tracetui.triage.spool import Held, Spool

_HISTORY = json.dumps({"history": True})


class Filer:
    def __init__(self, spool: Spool, nameless: int, several: bool, skipped: Callable[[Damage], None]) -> None:
        self._spool, self._several, self._skipped = spool, several, skipped
        self.nameless = nameless
        """How many runs with no id have been numbered."""

    def file(self, segment: Segment, batch: Batch, history: bool) -> Iterator[tuple[Held, Sighting]]:
        """Gives each run that grew."""
        found = _readable(batch.records)
        holders: dict[int, list[Held]] = {}
        grown = [(self._held(sighting, segment), sighting) for sighting in found.runs.values()]
        for held, sighting in grown:
            for at in sighting.extent()[0]:
                holders.setdefault(at, []).append(held)
        for at in sorted(holders):
            about = _HISTORY if history else None
            if names := {h.read_as: h.trace_id for h in holders[at] if h.read_as != h.trace_id}:
                about = json.dumps({"history": history, "names": names})
            self._spool.add(batch.records[at], about, holders[at])
        # Before the roots of this batch count, since a run that ends in it may have lost a span in it.
        broken = [(batch.offsets[at], batch.records[at], reason) for at, reason in found.broken]
        for offset, record, reason in [*broken, *((at, b"", reason) for at, reason in batch.refused)]:
            if pieces := framing.unglued(record, offset):
                whole = Batch([at for at, _ in pieces], records=[piece for _, piece in pieces])
                yield from self.file(segment, whole, history)
            else:
                damage = Damage(segment.name, segment.line_at(offset), reason)
                if not history:
                    self._skipped(damage)
                self._damaged(record, json.dumps({"damage": [damage.source, damage.line, reason]}))
        for held, sighting in grown:
            self._update(held, sighting, history)
        yield from grown

    def restore(self, saved: Iterable[tuple[int, str | None, bytes]]) -> None:
        for number, about, record in saved:
            facts: dict[str, Any] = json.loads(about or "{}")
            if "damage" in facts:
                self._damaged(record, about, number)
                continue
            sightings, names = _readable([record]).runs.values(), facts.get("names", {})
            holders = [self._spool.hold(names.get(s.trace_id, s.trace_id), s.trace_id) for s in sightings]
            self._spool.add(record, about, holders, number)
            for held, sighting in zip(holders, sightings, strict=True):
                self._update(held, sighting, facts.get("history", False))

    def _held(self, sighting: Sighting, segment: Segment) -> Held:
        name = sighting.trace_id
        if is_nameless(name):
            name, self.nameless = str(self.nameless), self.nameless + 1
        elif is_stand_in(name) and (self._several or segment.in_folder):
            name = f"{os.path.basename(segment.name)}:{name}"
        return self._spool.hold(name, sighting.trace_id)

    def _update(self, held: Held, sighting: Sighting, history: bool) -> None:
        self._spool.update(held, sighting)
        held.history = held.rooted if history else held.history and not sighting.suspect

    def _damaged(self, record: bytes, about: str | None, saved_as: int = 0) -> None:
        """It counts against the runs that it names and, if it may have held others, all that are going."""
        flaw = flaw_in(record, 0, "", runs_in([record]).partial.get(0))
        holders = {name: self._spool.hold(name, name) for name in flaw.named}
        if flaw.batch or not flaw.named:
            holders |= self._spool.unfinished
        fresh = [held for held in holders.values() if not held.damaged]
        for held in fresh:
            held.damaged = True
        if fresh or saved_as:
            self._spool.add(record, about, fresh, saved_as)


def _readable(records: Sequence[bytes]) -> Found:
    found = runs_in(records)
    salvage(found)
    return found
