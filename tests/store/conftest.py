import threading

import pytest

from tracetui.formats import framing
from tracetui.store import Store, ending, live, pieces, scanner, store, survey, workers


@pytest.fixture
def small_blocks(monkeypatch):
    """Makes a file of some kilobytes go the way that a gigabyte does."""
    monkeypatch.setattr(survey, "BLOCK", 3000)
    monkeypatch.setattr(framing, "_CHUNK", 1200)
    monkeypatch.setattr(pieces, "BIG_RECORD", 0)
    monkeypatch.setattr(store, "JOB_RECORDS", 20)
    monkeypatch.setattr(live, "QUICK_BYTES", 0)
    monkeypatch.setattr(ending, "REACHES", (8000, 20000))
    monkeypatch.setattr(ending, "_STRIDE", 5000)
    monkeypatch.setattr(ending, "_BACK_SECONDS", 60)


@pytest.fixture
def forking(small_blocks, monkeypatch):
    """Workers are forked, whatever threads the test runner keeps and however many cores there are."""
    monkeypatch.setattr(scanner, "PARALLEL_BYTES", 0)
    monkeypatch.setattr(workers, "FEWEST_JOBS", 2)
    monkeypatch.setattr(workers, "cores", lambda: 2)
    monkeypatch.setattr(workers, "single_threaded", lambda: True)


class Screen:
    """Stands where the terminal does, and keeps every snapshot."""

    def __init__(self, paths, trace):
        self.snapshots = []
        self._changed = threading.Condition()
        self.store = Store(paths, follow=True)
        self.live = live.Live(self.store, self._notified, trace)

    def _notified(self, snapshot):
        with self._changed:
            self.snapshots.append(snapshot)
            self._changed.notify_all()

    def until(self, holds):
        def settled():
            return self.snapshots and (self.snapshots[-1].crash or holds(self.snapshots[-1]))

        with self._changed:
            assert self._changed.wait_for(settled, timeout=60), self.snapshots[-1:]
            if crash := self.snapshots[-1].crash:
                raise crash
            return self.snapshots[-1]

    def showing(self, trace_id, spans=None):
        def holds(now):
            there = now.run and not now.provisional and now.run.trace_id == trace_id
            return there and spans in (None, len(now.run.steps))

        return self.until(holds)


@pytest.fixture
def watch():
    screens = []

    def start(*paths, trace=None):
        screens.append(Screen(paths, trace))
        return screens[-1]

    yield start
    for screen in screens:
        screen.live.close()
        screen.store.close()
