"""Slow work, off the UI thread. Each lane works on its newest request only, and stale results are dropped."""

import threading
from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import Any, TypeVar

T = TypeVar("T")
Post = Callable[[Callable[[], bool]], object]
"""Runs a function on the UI thread, from any thread. The function says whether it changed anything."""


class Lane:
    def __init__(self, post: Post, fail: Callable[[Exception], None]) -> None:
        self._post, self._fail = post, fail
        self._key: Hashable = None
        self._version: Hashable = None
        self.fresh = False
        """Nothing has been delivered yet for the newest key."""
        self._next: Callable[[], None] | None = None
        self._result: Callable[[], None] | None = None
        self._lock = threading.Lock()
        self._overtaken = threading.Event()
        self._idle = threading.Event()
        self._idle.set()

    @property
    def asked(self) -> bool:
        return self._key is not None

    @property
    def busy(self) -> bool:
        return not self._idle.is_set() or self._result is not None

    def ask(
        self,
        key: Hashable,
        work: Callable[[], Iterable[T]],
        use: Callable[[T], None],
        *,
        version: Hashable = None,
        delay: float = 0,
        patience: float = 0,
    ) -> None:
        """Starts work that yields better and better results, unless it is the work last asked for.

        A new `key` abandons the work in hand. A new `version` of its data waits its turn, so that a run that
        never stops growing still gets answers. `delay` gives a newer request time to replace this one, and
        `patience` lets a quick result be in the same frame as the key that asked for it.
        """
        if (key, version) == (self._key, self._version):
            return

        def job() -> None:
            if delay:
                self._overtaken.wait(delay)
            for result in work() if key == self._key else ():
                if not self._offer(key, use, result):
                    return

        with self._lock:
            if key != self._key or not delay:
                self._overtaken.set()
            if key != self._key:
                self._result, self.fresh = None, True
            self._key, self._version, self._next = key, version, job
            if self._idle.is_set():
                self._idle.clear()
                # A daemon, so that a long search never holds up the exit.
                threading.Thread(target=self._work, daemon=True).start()
        if patience and self.fresh and self._idle.wait(patience):
            self.deliver()

    def cancel(self) -> None:
        with self._lock:
            self._key = self._next = self._result = None
            self.fresh = False

    def deliver(self) -> bool:
        with self._lock:
            result, self._result = self._result, None
        if result:
            self.fresh = False
            result()
        return result is not None

    def _offer(self, key: Hashable, use: Callable[[Any], None], result: object) -> bool:
        with self._lock:
            if key != self._key:
                return False
            posted, self._result = self._result is not None, lambda: use(result)
        if not posted:
            self._post(self.deliver)
        return True

    def _work(self) -> None:
        while True:
            with self._lock:
                job, self._next = self._next, None
                self._overtaken.clear()
                if job is None:
                    self._idle.set()
                    return
            try:
                job()
            except Exception as error:
                self._post(partial(self._give_up, error))

    def _give_up(self, error: Exception) -> bool:
        self.fresh = False
        self._fail(error)
        return True
