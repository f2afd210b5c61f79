"""Unreadable records, and which runs may have lost a span to them."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from operator import attrgetter

from msgspec import Struct

from tracetui.formats import Unreadable
from tracetui.formats.skim import trace_of
from tracetui.model import Damage
from tracetui.sources import Gone, Segment
from tracetui.store.records import address_of, located

_TRACE_ID = rb'(?i)"trace_?id"\s*:\s*"([^"\\]{1,128})"'
_BATCH = rb'"resource_?(?:[Ss]pans|[Ll]ogs)"|^\s*\['
_BESIDE = 80
"""Bytes of blank lines or prints between two records that are still next to each other."""
_MOST_FOR_A_RUN = 20
_NEAR = 1 << 18
_ADDRESS = attrgetter("address")


class Flaw(Struct, frozen=True, order=True, gc=False):
    address: int
    length: int
    reason: str
    named: tuple[str, ...] = ()
    """The trace ids that can still be made out."""
    batch: bool = False
    """It may have held other runs besides those."""


def flaw_in(record: bytes, address: int, reason: str, partial: Unreadable | None = None) -> Flaw:
    named = {trace_of(spelled.decode(errors="replace")) for spelled in re.findall(_TRACE_ID, record)}
    spared: set[str] = set()
    if partial:
        spared = {span.trace_id for span in partial.kept}.difference(partial.losers)
        named = named.union(partial.losers) - spared
    batch = not spared and bool(re.search(_BATCH, record[:256]))
    return Flaw(address, len(record), reason, tuple(named), batch)


class Flaws:
    def __init__(self) -> None:
        self.by_segment: dict[int, list[Flaw]] = {}
        self._naming: dict[str, list[Flaw]] = {}
        self._open: list[Flaw] = []

    def add(self, flaw: Flaw) -> None:
        flaws = self.by_segment.setdefault(located(flaw.address)[0], [])
        lists = [flaws, *(self._naming.setdefault(trace_id, []) for trace_id in flaw.named)]
        for held in [*lists, self._open] if flaw.batch or not flaw.named else lists:
            # The survey and each run that is opened may all come upon the same record.
            at = bisect_left(held, flaw.address, key=_ADDRESS)
            if at == len(held) or held[at].address != flaw.address:
                held.insert(at, flaw)

    def of_run(self, trace_id: str, places: Iterable[tuple[int, int]], rooted: bool) -> list[Flaw]:
        """Those that name the run, those among its records that might, and nameless ones beside them."""
        found = self._naming.get(trace_id, [])[:_MOST_FOR_A_RUN]
        for first, end in _stretches(places):
            # The root is written last, so without one the run may have gone on to the end of the file.
            reach = end + _BESIDE if rooted else address_of(located(first)[0] + 1, 0)
            at = bisect_left(self._open, first, key=_ADDRESS)
            for flaw in self._open[max(0, at - 1) : at + _MOST_FOR_A_RUN]:
                among = first <= flaw.address < end
                beside = first - _BESIDE <= flaw.address + flaw.length and flaw.address <= reach
                if among or (beside and not flaw.named):
                    found.append(flaw)
        return found


def distinct(flaws: Iterable[Flaw]) -> list[Flaw]:
    """One for each record, in reading order."""
    return sorted({flaw.address: flaw for flaw in flaws}.values())


def numbered(flaws: Iterable[Flaw], segments: Sequence[Segment]) -> list[Damage]:
    """Lines are counted only now, and from one flaw to the next where they are close."""
    damage: list[Damage] = []
    previous = line = 0
    for flaw in flaws:
        number, offset = located(flaw.address)
        segment, gap = segments[number], flaw.address - previous
        try:
            near = line and 0 <= gap < _NEAR
            line = line + segment.read(offset - gap, gap).count(b"\n") if near else segment.line_at(offset)
        except Gone:
            line = 0
        previous = flaw.address
        damage.append(Damage(segment.name, line, flaw.reason))
    return damage


def _stretches(places: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """In each segment, from the start of the run's first record to the end of its last."""
    stretches: dict[int, tuple[int, int]] = {}
    for address, length in places:
        number = located(address)[0]
        stretches[number] = stretches.get(number, (address,))[0], address + abs(length)
    return list(stretches.values())
