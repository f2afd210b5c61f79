"""Keeps a screen up to date from a thread: the end of the sources first, then the index, then what arrives."""

import threading
import time
from collections.abc import Callable

from msgspec import Struct

from tracetui.model import NotFound, Run, TraceError
from tracetui.store.ending import last_run
from tracetui.store.index import Entry, lateness
from tracetui.store.store import Store

QUICK_BYTES = 4 << 20
"""Sources this small are indexed at once, with no first look at their end."""
_PROGRESS_SECONDS = 0.1
_SLICE_SECONDS = 0.03
_REST = 2
"""After rebuilding the run on screen, wait this many times as long before the next rebuild."""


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


class Live:
    """`notify` is called from the thread, with each snapshot that differs from the last, and must not block."""

    def __init__(self, store: Store, notify: Callable[[Snapshot], None], trace: str | None = None) -> None:
        self._store, self._notify = store, notify
        self._wanted = trace
        self._closed = False
        self._sent: Snapshot | None = None
        self._run: Run | None = None
        self._problem = ""
        self._indexed = False
        self._last_data: float | None = None
        self._latest: Entry | None = None
        self._failed: dict[str, Entry] = {}
        """The runs that have failed as far as is known, in the order in which they did."""
        self._unsettled: dict[str, Entry] = {}
        self._shown: tuple[str | None, bool] = (None, False)
        """What the run on screen was opened as, and whether it is up to date."""
        self._rebuild_at = self._progress_at = 0.0
        self._thread = threading.Thread(target=self._main, name="tracetui-live", daemon=True)
        self._thread.start()

    def focus(self, trace: str | None) -> None:
        """Shows this run from now on or, given None, the latest failure."""
        self._wanted = trace
        self._store.sources.wake()

    def close(self) -> None:
        self._closed = True
        self._store.sources.wake()
        self._thread.join(0.5)

    def _main(self) -> None:
        try:
            self._load()
            while not self._closed:
                self._settle()
                self._show()
                self._publish()
                self._store.sources.wait(self._patience())
                self._take(self._store.scan(self._on_progress))
        except Exception as error:
            # Closing the store takes its files from under this thread.
            if not self._closed:
                self._notify(
                    Snapshot(run=self._run, problem="reading stopped on an internal error", crash=error)
                )

    def _load(self) -> None:
        sources = self._store.sources
        grown: dict[str, Entry] = {}
        while not self._indexed:
            sources.refresh()
            loading = sources.loading
            if not self._run and sum(segment.size for segment in sources.segments) > QUICK_BYTES * (
                not loading
            ):
                self._run = last_run(sources.segments, self._wanted)
            if self._run or loading:
                self._publish(0.0)
            grown.update((entry.trace_id, entry) for entry in self._store.scan(self._on_progress))
            self._indexed = not loading
            if loading:
                sources.wait()
        self._run = None
        self._take(sorted(grown.values(), key=lateness))
        self._last_data = (
            min(self._latest.end / 1e9, time.time()) if self._latest and self._latest.end else None
        )

    def _on_progress(self, done: int, total: int) -> None:
        if self._closed:
            raise _Closed
        if done < total and total > QUICK_BYTES and time.monotonic() >= self._progress_at:
            self._progress_at = time.monotonic() + _PROGRESS_SECONDS
            self._publish(done / total)

    def _take(self, grown: list[Entry]) -> None:
        for entry in grown:
            if entry.suspect:
                self._failed.setdefault(entry.trace_id, entry)
                self._unsettled[entry.trace_id] = entry
            if self._run and entry.trace_id == self._run.trace_id:
                self._shown = self._shown[0], False
        if grown:
            self._latest, self._last_data = max(grown, key=lateness), time.time()

    def _settle(self) -> None:
        """Drops the failures that were recovered, newest first and a few at a time."""
        deadline = time.monotonic() + _SLICE_SECONDS
        for trace_id in reversed(list(self._unsettled)):
            on_screen = self._run and self._run.trace_id == trace_id
            if on_screen or (trace_id == self._target() and not self._run):
                continue
            self._store.get(trace_id)
            self._judge(trace_id)
            if time.monotonic() > deadline:
                break

    def _judge(self, trace_id: str) -> None:
        if (entry := self._unsettled.pop(trace_id, None)) and not entry.failed:
            self._failed.pop(trace_id, None)

    def _target(self) -> str | None:
        latest = self._latest.trace_id if self._latest else None
        return self._wanted or next(reversed(self._failed), latest)

    def _show(self) -> None:
        """Opens the run that should be on screen. Opening a failure may show that it was recovered."""
        while (target := self._target()) and not self._closed:
            same, fresh = self._shown[0] == target and self._run, self._shown[1]
            if same and (fresh or time.monotonic() < self._rebuild_at):
                return
            began = time.monotonic()
            try:
                self._run = self._store.run(
                    self._run.trace_id if same and self._run else self._store.find(target)
                )
                self._problem, self._shown = "", (target, True)
                self._judge(self._run.trace_id)
            except TraceError as error:
                self._problem, self._shown = str(error), (target, True)
                self._judge(target)
                if isinstance(error, NotFound) or target == self._target():
                    return
            self._rebuild_at = began + (time.monotonic() - began) * (1 + _REST)

    def _patience(self) -> float | None:
        """How long to wait for data before there is something else to do."""
        if self._run and not self._shown[1]:
            return max(0.0, self._rebuild_at - time.monotonic())
        return 0.005 if self._unsettled else None

    def _publish(self, progress: float | None = None) -> None:
        store = self._store
        if self._closed:
            raise _Closed
        snapshot = Snapshot(
            run=self._run,
            provisional=not self._indexed,
            runs=len(store.index.entries),
            failed=len(self._failed if self._indexed else store.index.suspects),
            latest_failed=next(reversed(self._failed), None),
            progress=progress,
            last_data=self._last_data,
            state=store.sources.state,
            notices=tuple(store.notices),
            damage=store.damage_count,
            problem=self._problem or (store.why_empty if self._indexed and not store.index.entries else ""),
        )
        if snapshot != self._sent:
            self._sent = snapshot
            self._notify(snapshot)
