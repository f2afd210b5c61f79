"""Bytes in: files, folders, pipes and ssh, all seen as one growing list of segments."""

import os
import re
import stat
import threading
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tracetui.model import TraceError
from tracetui.sources.files import Files
from tracetui.sources.segment import Gone, Mark, Segment
from tracetui.sources.source import Shared, Source

if TYPE_CHECKING:
    from tracetui.sources.watch import Watcher

__all__ = ["Gone", "Mark", "Segment", "Sources"]

_POLL_SECONDS = 0.25
_POLL_SHARE = 0.005
"""Polling slows down so as to take no more than this share of a core, however many files are open."""


class Sources:
    """The sources named on a command line.

    Unless following, every byte is there once this is built. Otherwise, loop over `wait` and `refresh`.
    `marks` are where an earlier process stopped: files that were rotated since then are opened too.
    """

    def __init__(self, specs: Sequence[str], follow: bool = False, marks: Sequence[Mark] = ()) -> None:
        self._woken = threading.Event()
        self._shared = Shared(follow, self._woken.set)
        self.segments, self.notices = self._shared.segments, self._shared.notices
        self._files = Files(self._shared, marks)
        self._sources: list[Source] = [self._files]
        self._watcher: Watcher | None = None
        self._poll = _POLL_SECONDS
        self._reported: object = None
        try:
            for spec in dict.fromkeys(specs):
                self._add(spec)
            if not follow:
                self._load(specs)
        except BaseException:
            self.close()
            raise

    def _add(self, spec: str) -> None:
        try:
            if spec == "-":
                self._add_stream("stdin", os.dup(0))
            elif os.path.exists(spec) and not (os.path.isfile(spec) or os.path.isdir(spec)):
                self._add_stream(spec, os.open(spec, os.O_RDONLY | os.O_NONBLOCK))
            elif os.path.lexists(spec) or not re.match("[^/]+:", spec):
                self._files.add(spec)
            else:
                from tracetui.sources.remote import Remote

                self._sources.append(Remote(self._shared, spec))
        except OSError as error:
            raise TraceError(f"{spec}: {error.strerror}") from None

    def _add_stream(self, name: str, fd: int) -> None:
        from tracetui.sources.pipe import Pipe

        if os.isatty(fd):
            os.close(fd)
            raise TraceError(f"{name}: is a terminal; pipe traces in, or name a file")
        if stat.S_ISREG(os.fstat(fd).st_mode):
            self._files.add_open(name, fd)
        else:
            self._sources.append(Pipe(self._shared, name, fd))

    def _load(self, specs: Sequence[str]) -> None:
        while self.loading:
            self.wait()
            self.refresh()
        if not self.segments:
            names = ", ".join("stdin" if spec == "-" else spec for spec in specs)
            cause = "holds no trace files" if self._files.folders else "is empty"
            raise TraceError(self.notices[0] if self.notices else f"{names}: {cause}")

    @property
    def loading(self) -> bool:
        """What was there at launch is still being unpacked or fetched."""
        return any(source.loading for source in self._sources)

    @property
    def busy(self) -> bool:
        """`refresh` has more to unpack, and needs to wait for nothing."""
        return any(feed.busy and not feed.raw.start for source in self._sources for feed in source.feeds)

    @property
    def state(self) -> str:
        """A few words for a status line."""
        trouble = next((source.trouble for source in self._sources if source.trouble), "")
        if trouble or self.loading:
            return trouble or "loading"
        return "ended" if self.ended else "live"

    @property
    def ended(self) -> bool:
        """Nothing more can arrive."""
        if self.loading:
            return False
        local = self._files.feeds or self._files.named or self._files.folders
        return not self._shared.follow or (not local and all(source.ended for source in self._sources[1:]))

    def refresh(self) -> bool:
        """Take in whatever has happened. True if anything has, since the last call."""
        self._woken.clear()
        began = time.thread_time()
        for source in self._sources:
            try:
                source.refresh()
            except TraceError as error:
                if not self._shared.follow:
                    raise
                self.notices.append(str(error))
                self.wake()
        now = [(s.size, s.start, s.final, s.gone) for s in self.segments], len(self.notices), self.state
        changed, self._reported = now != self._reported, now
        if not changed:
            self._poll = max(_POLL_SECONDS, (time.thread_time() - began) / _POLL_SHARE)
        return changed

    def wait(self, timeout: float | None = None) -> None:
        """Return when `refresh` may have something to report."""
        if self.busy:
            return
        if self._shared.follow:
            self._watch()
        self._woken.wait(self._poll if timeout is None else min(timeout, self._poll))

    def wake(self) -> None:
        """End a `wait` early, from any thread."""
        self._woken.set()

    def _watch(self) -> None:
        from tracetui.sources.watch import Watcher

        named = self._files.named
        files = frozenset([*map(os.path.abspath, named), *map(os.path.realpath, named)])
        folders = frozenset(map(os.path.realpath, self._files.subfolders))
        if self._watcher and (self._watcher.files, self._watcher.folders) != (files, folders):
            self._watcher.close()
            self._watcher = None
        if not self._watcher and (files or folders):
            self._watcher = Watcher(files, folders, self.wake)

    def drop(self, segment: Segment) -> None:
        """Close a retired segment, so that a deleted file's space is freed, and take it off the list."""
        for source in self._sources:
            source.drop(segment)
        self.segments.remove(segment)

    def close(self) -> None:
        watcher, self._watcher = self._watcher, None
        if watcher:
            watcher.close()
        sources, self._sources = self._sources, []
        for source in sources:
            source.close()
        self.wake()

    def __enter__(self) -> "Sources":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
