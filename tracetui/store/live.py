"""Keeps a screen up to date from a thread: the sources' end first, then the index, then what arrives."""

import os
import threading
import time
from collections.abc import Callable

from msgspec import Struct

from tracetui.model import Run, TraceError
from tracetui.store import turns
from tracetui.store.ending import earlier_failure, last_run
from tracetui.store.index import Entry, last_of, newest_first
from tracetui.store.store import Store

QUICK_BYTES = 4 << 20
"""Sources this small are indexed at once, with no first look at their end."""
_PROGRESS_SECONDS = 0.1
_SLICE_SECONDS = 0.02


class Snapshot(Struct, frozen=True, kw_only=True):
    run: Run | None = None
    """The run on screen: the same object until it changes."""
    provisional: bool = False
    """Not every source has been scanned for the run yet."""
    runs: int = 0
    failed: int = 0
    latest_failed: str | None = None
    progress: float | None = None
    last_data: float | None = None
    state: str = ""
    notices: tuple[str, ...] = ()
    damage: int = 0
    problem: str = ""
    """Why there is no run, or not the one that was asked for."""
    crash: BaseException | None = None
    """What ended the thread, which is a fault of ours."""


class _Closed(Exception):
    pass


class _Pace:
    """Holds work that repeats to half of the time, so that a huge run cannot starve reading or keys."""

    def __init__(self) -> None:
        self._began = self._due = 0.0

    def __enter__(self) -> None:
        self._began = time.monotonic()

    def __exit__(self, *_: object) -> None:
        self._due = self._began + (time.monotonic() - self._began) * 2

    @property
    def rest(self) -> float:
        return max(0.0, self._due - time.monotonic())


class _Failures:
    """The failed runs, in the order in which they failed. One counts until it is seen to have recovered."""

    def __init__(self) -> None:
        self.standing: dict[str, None] = {}
        self.unsettled: dict[str, Entry] = {}
        self._recovered: set[str] = set()

    @property
    def latest(self) -> str | None:
        return next(reversed(self.standing), None)

    def suspect(self, entry: Entry) -> None:
        self.unsettled[entry.trace_id] = entry
        if entry.trace_id not in self._recovered:
            self.standing.setdefault(entry.trace_id)

    def settle(self, trace_id: str) -> None:
        """To be called once the run has been opened, which leaves its summary in its entry."""
        if entry := self.unsettled.pop(trace_id, None):
            if entry.failed:
                self.standing.setdefault(trace_id)
            else:
                self.standing.pop(trace_id, None)
                self._recovered.add(trace_id)


class Live:
    """`notify` is called from the thread, with each snapshot that is new, and must not block."""

    def __init__(self, store: Store, notify: Callable[[Snapshot], None], trace: str | None = None) -> None:
        self._store, self._notify = store, notify
        self._wanted = trace
        self._closed = self._indexed = self._whole = False
        self._sent: Snapshot | None = None
        self._run: Run | None = None
        self._asked: str | None = None
        """What the run on screen was looked up by."""
        self._stale = False
        self._problem = ""
        self._latest: str | None = None
        self._last_data: float | None = None
        self._failures = _Failures()
        self._showing, self._settling = _Pace(), _Pace()
        self._progress_due = 0.0
        self._thread = threading.Thread(target=self._main, name="tracetui-live", daemon=True)
        self._thread.start()

    def focus(self, trace: str | None) -> None:
        """Shows this run from now on or, given None, the latest failure."""
        self._wanted = trace
        self._store.sources.wake()

    def close(self) -> None:
        self._closed = True
        self._store.sources.wake()
        self._thread.join(0.2)

    def _main(self) -> None:
        try:
            self._load()
            while True:
                self._show()
                self._publish()
                self._settle()
                self._publish()
                self._store.sources.wait(self._patience())
                self._take(self._store.scan(self._on_progress))
        except Exception as error:
            # Closing the store takes its files from under this thread.
            if not self._closed:
                self._notify(Snapshot(run=self._run, problem="an internal error ended reading", crash=error))

    def _load(self) -> None:
        sources = self._store.sources
        while True:
            sources.refresh()
            if not sources.loading:
                break
            self._run = self._run or last_run(sources.segments, self._wanted)
            self._publish(0.0)
            # Indexing each unpacked piece would use one core, and hold up the end, where the failure is.
            if not sources.busy:
                self._store.scan(self._on_progress)
            sources.wait()
        if sum(segment.size for segment in sources.segments) > QUICK_BYTES:
            self._look_ahead()
        self._store.scan(self._on_progress)
        self._run, self._indexed = None, True
        index = self._store.index
        self._take(newest_first(index.suspects.values())[::-1])
        if index.entries:
            self._latest = last_of(list(index.entries.values())).trace_id
        written = (os.fstat(s.fd).st_mtime for s in sources.segments if s.size and s.fd >= 0)
        self._last_data = max(written, default=None)

    def _look_ahead(self) -> None:
        self._run = last_run(self._store.sources.segments, self._wanted) or self._run
        self._publish(0.0)
        if self._run and not self._wanted and self._run.summary.status != "failed":
            self._run = earlier_failure(self._store.sources.segments) or self._run
            self._publish(0.0)
        # With no run named and no failure found, only the index can say which run to show.
        failure = self._run.trace_id if self._run and self._run.summary.status == "failed" else None
        if target := self._wanted or failure:
            run = self._store.scan_for(target)
            if run and (self._wanted or run.summary.status == "failed"):
                self._run, self._whole = run, True
                self._publish(0.0)

    def _on_progress(self, done: int, total: int) -> None:
        if self._closed:
            raise _Closed
        if done < total and total > QUICK_BYTES and time.monotonic() >= self._progress_due:
            self._progress_due = time.monotonic() + _PROGRESS_SECONDS
            self._publish(done / total)

    def _take(self, grown: list[Entry]) -> None:
        for entry in grown:
            if entry.suspect:
                self._failures.suspect(entry)
            if self._problem or (self._run and entry.trace_id == self._run.trace_id):
                self._stale = True
        if grown:
            self._latest, self._last_data = last_of(grown).trace_id, time.time()
        if self._sent and self._sent.damage != self._store.damage_count:
            self._stale = True

    def _target(self) -> str | None:
        return self._wanted or self._failures.latest or self._latest

    def _show(self) -> None:
        """Opens the run that should be on screen. If a failure turns out recovered, another is next."""
        while target := self._target():
            again = target == self._asked
            if again and (not self._stale or self._showing.rest):
                return
            try:
                with self._showing:
                    known = self._run.trace_id if again and self._run and not self._problem else None
                    self._run = self._store.run(known or self._store.find(target))
                self._problem = ""
            except TraceError as error:
                self._problem = str(error)
            self._asked, self._stale = target, False
            self._failures.settle(self._run.trace_id if self._run and not self._problem else target)

    def _settle(self) -> None:
        """Opens a few of the other suspects, newest first, to drop those that recovered."""
        if self._settling.rest:
            return
        with self._settling:
            deadline = time.monotonic() + _SLICE_SECONDS
            for trace_id, entry in reversed(list(self._failures.unsettled.items())):
                turns.give_way()
                if time.monotonic() > deadline:
                    break
                if not (self._stale and self._run and self._run.trace_id == trace_id):
                    self._store.summaries([entry])
                    self._failures.settle(trace_id)

    def _patience(self) -> float | None:
        """How long to wait for data before there is something else to do."""
        if self._target() != self._asked:
            return 0.0
        rests = [self._showing.rest] if self._stale and self._asked else []
        rests += [max(self._settling.rest, _SLICE_SECONDS)] if self._failures.unsettled else []
        return min(rests, default=None)

    def _publish(self, progress: float | None = None) -> None:
        if self._closed:
            raise _Closed
        store = self._store
        empty = self._indexed and not store.index.entries
        snapshot = Snapshot(
            run=self._run,
            provisional=not (self._indexed or self._whole),
            runs=len(store.index.entries),
            failed=len(self._failures.standing if self._indexed else store.index.suspects),
            latest_failed=self._failures.latest,
            progress=progress,
            last_data=self._last_data,
            state=store.sources.state,
            notices=tuple(store.notices),
            damage=store.damage_count,
            problem=(store.why_empty if empty else "") or self._problem,
        )
        if snapshot != self._sent:
            self._sent = snapshot
            self._notify(snapshot)
