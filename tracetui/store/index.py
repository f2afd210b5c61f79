"""One small entry for each run: where its records are, and enough to choose it by."""

import os
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from tracetui.model import RunSummary
from tracetui.store import turns
from tracetui.store.clock import Clock
from tracetui.store.records import PLACE_BYTES, address_in, is_nameless, is_stand_in

_START, _END = attrgetter("start"), attrgetter("end")


class Entry(Struct, gc=False, array_like=True):
    trace_id: str
    places: bytes | bytearray
    """The address and length of each record. It only grows, and is a bytearray once it has."""
    start: int = 0
    end: int = 0
    suspect: bool = False
    links: tuple[str, ...] = ()
    logs_only: bool = False
    skimmed: bool = True
    """All its records are of a kind that `formats.skim` takes."""
    shared: bool = False
    """One of its records holds other runs too."""
    prose: bool = False
    """Its one record is a whole file: a legacy log, or messages a line each."""
    read_as: str = ""
    """The id that the reader gives it, where the index has given it another."""
    summary: RunSummary | None = None
    """None until it is asked for, and again whenever the run grows."""

    @property
    def first(self) -> int:
        return address_in(self.places, 0)

    @property
    def failed(self) -> bool:
        """As far as is known: without a summary, a failure may yet turn out to have been recovered."""
        return self.summary.status == "failed" if self.summary else self.suspect

    def extend(self, part: "Entry") -> None:
        """Takes in later records of the same run."""
        if isinstance(self.places, bytes):
            self.places = bytearray(self.places)
        self.places += part.places
        self.start = min(self.start or part.start, part.start or self.start)
        self.end = max(self.end, part.end)
        self.suspect |= part.suspect
        self.links += part.links
        self.skimmed &= part.skimmed
        self.shared |= part.shared
        self.logs_only &= part.logs_only
        self.summary = None


class Index:
    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self.suspects: dict[str, Entry] = {}
        self.linking: dict[str, dict[str, None]] = {}
        """For each trace id, the runs that link to it."""
        self._logs: dict[str, Entry] = {}
        self._names: dict[tuple[str, str, int], str] = {}
        self._counts: dict[str, int] = {}
        self._prefixes: dict[str, str] = {}
        self.clock = Clock(self.entries)

    def add(self, part: Entry, source: str) -> Entry:
        """Takes in what one block holds of a run."""
        if (name := self.name(part, source)) != part.trace_id:
            part.read_as, part.trace_id = part.trace_id, name
            part.summary = part.summary and replace(part.summary, trace_id=name)
        entry = self.entries.get(name) or self._logs.pop(name, None)
        if entry and not part.prose:
            entry.extend(part)
        else:
            entry = part
        # Log records whose spans have not come are no run yet.
        (self._logs if entry.logs_only else self.entries)[name] = entry
        if entry.suspect and not entry.logs_only:
            self.suspects[name] = entry
        for linked in part.links:
            self.linking.setdefault(linked, {})[name] = None
        entry.links = ()
        self.clock.changed(entry)
        return entry

    @property
    def has_logs(self) -> bool:
        return bool(self._logs)

    def name(self, part: Entry, source: str) -> str:
        """A run with no id goes by its index in its source. Later sources put their name in front."""
        if is_stand_in(part.trace_id):
            key = source, part.trace_id, 0
        elif is_nameless(part.trace_id):
            key = source, part.trace_id, part.first
        else:
            return part.trace_id
        if key not in self._names:
            name = part.trace_id
            if is_nameless(name):
                self._counts[source] = self._counts.get(source, -1) + 1
                name = str(self._counts[source])
            name = self._prefix(source) + name
            self._names[key] = f"{source}:{name}" if name in self.entries else name
        return self._names[key]

    def _prefix(self, source: str) -> str:
        if source not in self._prefixes:
            short = f"{os.path.basename(source)}:"
            prefix = f"{source}:" if short in self._prefixes.values() else short
            self._prefixes[source] = prefix if self._prefixes else ""
        return self._prefixes[source]


def oldest_first(entries: Iterable[Entry]) -> list[Entry]:
    """By their start, and then in the order of their first records."""
    return _in_order(entries, _START, lambda entry: entry.first)


def newest_first(entries: Iterable[Entry]) -> list[Entry]:
    """The latest run is the one that ended last, and of several the one that was written last."""
    return _in_order(entries, _END, _last_address)[::-1]


def last_of(entries: Sequence[Entry]) -> Entry:
    end = max(map(_END, turns.among(entries)))
    return newest_first(entry for entry in turns.among(entries) if entry.end == end)[0]


def _last_address(entry: Entry) -> int:
    return address_in(entry.places, -PLACE_BYTES)


def _in_order(
    entries: Iterable[Entry], time: Callable[[Entry], int], place: Callable[[Entry], int]
) -> list[Entry]:
    """A place is slow to get, so it is got only for the ties."""
    ordered: list[Entry] = []
    for _, group in groupby(turns.among(sorted(entries, key=time)), time):
        tied = list(group)
        ordered += tied if len(tied) == 1 else sorted(tied, key=place)
    return ordered
