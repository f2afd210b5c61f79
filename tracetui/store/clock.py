"""Finds runs by when they ran, without going through all of them."""

from __future__ import annotations

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping
from operator import attrgetter
from typing import Protocol

from tracetui.store import turns

_MOST_UNFILED = 2000


class Timed(Protocol):
    trace_id: str
    start: int
    end: int


class Clock:
    def __init__(self, runs: Mapping[str, Timed]) -> None:
        self._runs = runs
        self._files: dict[int, tuple[array[int], list[Timed]]] | None = None
        """Runs of about the same duration by their start, so that one long run does not widen each search."""
        self._unfiled: dict[str, Timed] = {}

    def changed(self, run: Timed) -> None:
        if self._files is not None:
            self._unfiled[run.trace_id] = run
            if len(self._unfiled) > _MOST_UNFILED:
                self._files = None

    def within(self, start: int, end: int) -> set[str]:
        near = self._starting(lambda _: (start, end))
        return {run.trace_id for run in near if run.start and start <= run.start and run.end <= end}

    def around(self, start: int, end: int) -> set[str]:
        near = self._starting(lambda longest: (end - longest, start))
        return {run.trace_id for run in near if 0 < run.start <= start and end <= run.end}

    def _starting(self, window: Callable[[int], tuple[int, int]]) -> list[Timed]:
        """Every run that starts in the window for its duration, and maybe more."""
        files = self._files or self._filed()
        near = list(self._unfiled.values())
        for bits, (starts, runs) in files.items():
            earliest, latest = window(1 << bits)
            near += runs[bisect_left(starts, earliest) : bisect_right(starts, latest)]
        return near

    def _filed(self) -> dict[int, tuple[array[int], list[Timed]]]:
        # Set first, so that a run which another thread changes meanwhile is noted.
        self._files, self._unfiled = {}, {}
        files: dict[int, tuple[array[int], list[Timed]]] = {}
        for run in turns.among(sorted(self._runs.values(), key=attrgetter("start"))):
            bits = (run.end - run.start).bit_length()
            starts, runs = files.get(bits) or files.setdefault(bits, (array("q"), []))
            starts.append(run.start)
            runs.append(run)
        if self._files is not None:
            self._files = files
        return files
