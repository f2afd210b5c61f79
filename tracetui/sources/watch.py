"""File events, used only as a wake-up: some file systems send none, so the caller polls as well."""

import contextlib
import os
import threading
from collections.abc import Callable

_STEP_MS = 4
"""watchfiles reports after one or two of these. A shorter one costs more when idle."""


class Watcher:
    """Watches folders and not files, because a watch on a file goes silent when the file is replaced."""

    def __init__(self, files: frozenset[str], folders: frozenset[str], wake: Callable[[], None]) -> None:
        self.files, self.folders = files, folders
        self._wake = wake
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="watch", daemon=True)
        self._thread.start()

    def _watch(self) -> None:
        import watchfiles

        places = [
            place for place in self.folders | set(map(os.path.dirname, self.files)) if os.path.isdir(place)
        ]
        # With no watches left, or no right to list a folder, polling still finds every change.
        with contextlib.suppress(OSError, RuntimeError):
            for _ in watchfiles.watch(
                *places,
                watch_filter=lambda _, path: path in self.files or os.path.dirname(path) in self.folders,
                debounce=1,
                step=_STEP_MS,
                stop_event=self._stop,
                recursive=False,
                raise_interrupt=False,
            ):
                self._wake()

    def close(self) -> None:
        self._stop.set()
        self._thread.join()
