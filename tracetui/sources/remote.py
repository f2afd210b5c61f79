"""`user@host:path`: a file on another machine, followed through rotation and dropped connections."""

import os
import threading
import time
from collections import deque

from tracetui.model import TraceError
from tracetui.sources import listing, ssh
from tracetui.sources.content import Feed
from tracetui.sources.mirror import Mirror
from tracetui.sources.source import Shared, Source

_BUSY_POLL, _IDLE_POLL = 0.03, 0.25
_RECHECK = 1.0
"""`ls` tells time only to the minute, so it misses a file that was rewritten at the same size."""
_FIRST_RETRY, _LAST_RETRY = 0.25, 30.0
_LINGER = 60.0
"""How long a rotated file is followed after its last write, for a writer that is slow to reopen."""
_HELD, _HELD_BEFORE = "/dev/fd/3", "/dev/fd/4"
"""The far shell holds the file open, which finds it again wherever it is moved, and after it is deleted."""
_NEEDS_A_PERSON = ("Permission denied", "verification failed", "authentication failures")


class Remote(Source):
    def __init__(self, shared: Shared, spec: str) -> None:
        super().__init__(shared)
        self._spec = spec
        self._host, self._path = ssh.parse(spec)
        self._word = ssh.quoted(self._path)
        self._current: Mirror | None = None
        self._previous: Mirror | None = None
        self._last_rotated: Mirror | None = None
        self._at_launch: set[tuple[bytes, ...]] | None = None
        self._listed = b""
        self._last_change = self._last_check = time.monotonic()
        self._arrivals: deque[Mirror] = deque()
        self._looked = self._done = False
        self._failure: TraceError | None = None
        self._stop = threading.Event()
        self._shell = ssh.Shell(self._host, prompts=True)
        try:
            self._log_in()
        except BaseException:
            self._shell.close()
            raise
        self._thread = threading.Thread(target=self._follow, name=f"ssh {self._host}", daemon=True)
        self._thread.start()

    def _log_in(self) -> None:
        try:
            self._shell.log_in()
        except ssh.Disconnected as error:
            if not self.shared.follow or any(words in str(error) for words in _NEEDS_A_PERSON):
                raise TraceError(f"{self._spec}: {error}") from None
            self.trouble = f"disconnected: {error}"

    @property
    def loading(self) -> bool:
        if not self.shared.follow:
            return not self.ended or super().loading
        return not self._looked or bool(self._arrivals) or super().loading

    def refresh(self) -> None:
        done = self._done
        while self._arrivals:
            self.feeds.append(Feed(self._arrivals.popleft().spool))
        if done and not self.ended:
            self.ended = True
            for feed in self.feeds:
                feed.raw.grow()
                feed.raw.final = True
            if self._failure:
                raise self._failure
        super().refresh()

    def _follow(self) -> None:
        pause = _FIRST_RETRY
        try:
            while not self._stop.is_set():
                try:
                    self._look()
                    pause = _FIRST_RETRY
                    if self._pause():
                        break
                except ssh.Disconnected as error:
                    if not self.shared.follow:
                        raise TraceError(f"{self._spec}: {error}") from None
                    self._reconnect(error, pause)
                    pause = min(pause * 2, _LAST_RETRY)
        except TraceError as error:
            self._failure, self.trouble = error, str(error)
        finally:
            self._shell.close()
            self._looked = self._done = True
            self.shared.wake()

    def _pause(self) -> bool:
        """Wait until it is time to look again. True if there is no need to."""
        if self._current and self._current.spool.start:
            return False
        busy = time.monotonic() - self._last_change < 2
        return not self.shared.follow or self._stop.wait(_BUSY_POLL if busy else _IDLE_POLL)

    def _reconnect(self, error: ssh.Disconnected, pause: float) -> None:
        self._set_trouble(f"disconnected: {error}")
        self._listed = b""
        if self._stop.wait(pause):
            return
        self._shell.close()
        self._shell = ssh.Shell(self._host, prompts=False)
        if self._stop.is_set():
            self._shell.interrupt()

    def _set_trouble(self, trouble: str) -> None:
        if trouble != self.trouble:
            self.trouble = trouble
            self.shared.wake()

    def _look(self) -> None:
        if not self._listed:
            self._shell.log_in()
        before = f"; ls -Lind {self._previous.path}" if self._previous else ""
        listed = self._shell.run(f"ls -Lind {self._word} || echo; test -r {self._word}; echo $?{before}")
        now = time.monotonic()
        if listed != self._listed:
            self._last_change = now
        if listed != self._listed or now - self._last_check > _RECHECK:
            self._catch_up(self._size_in(listed))
            self._listed, self._last_check = listed, now
        if now - self._last_change > _LINGER:
            self._let_go()
        if self._current and self._current.spool.start and not self._current.fill(self._shell):
            self._rotate(self._current)
            self._last_check = 0.0
        if not self._looked:
            self._looked = True
            self.shared.wake()

    def _size_in(self, listed: bytes) -> int | None:
        """None while there is no such file."""
        entry, unreadable, _ = listed.split(b"\n", 2)
        if not entry:
            if not self.shared.follow:
                raise TraceError(f"{self._spec}: no such file")
            return None
        _, mode, _, _, _, size, _ = entry.split(None, 6)
        if not mode.startswith(b"-"):
            raise TraceError(f"{self._spec}: is not a file; over ssh, name each file")
        if unreadable != b"0":
            raise TraceError(f"{self._spec}: Permission denied")
        return int(size)

    def _catch_up(self, size: int | None) -> None:
        if self._previous and not self._previous.extend(self._shell):
            self._let_go()
        # An empty file has nothing to be known by, so it may have been filled and rotated unseen.
        if not (self._current and self._current.size):
            if self._last_rotated:
                self._take_rotations(self._last_rotated)
            elif self._looked or not size:
                self._take_first_rotations()
        if self._current and (size is None or not self._current.extend(self._shell)):
            self._rotate(self._current)
        if size is not None:
            self._shell.run(f"command exec 3<{self._word}")
            self._current = self._current or self._mirror(self._spec, self._word, size)
        self._set_trouble(f"waiting for {self._spec}" if size is None else "")

    def _mirror(self, name: str, word: str, size: int = 0) -> Mirror:
        mirror = Mirror(name, word, self.shared.wake)
        mirror.begin(self._shell, size)
        mirror.extend(self._shell)
        self._arrivals.append(mirror)
        self.shared.wake()
        return mirror

    def _rotate(self, old: Mirror) -> None:
        """Finish the old file where it has gone."""
        self._let_go()
        self._shell.run("command exec 4<&3")
        copy = self._take_rotations(old)
        if old.is_at(self._shell, _HELD_BEFORE):
            old.path = _HELD_BEFORE
        elif copy:
            old.path = ssh.quoted(copy)
        found = old.path != self._word and old.extend(self._shell)
        while found and old.spool.start:
            found = old.fill(self._shell)
        self._current, self._previous = None, old if found else None
        self._retire(old, found)

    def _take_rotations(self, old: Mirror) -> str | None:
        """Fetch the files that were rotated after this one, and return the name that it has now."""
        self._last_rotated = old if old.size else self._last_rotated
        beside = self._siblings()
        copy = next((path for path in beside if old.is_at(self._shell, ssh.quoted(path))), None)
        for path in reversed(beside[: beside.index(copy)] if copy else []):
            if listing.is_rotation_of(self._path, path):
                self._take_retired(path)
        return copy

    def _take_first_rotations(self) -> None:
        """With no earlier file to go by, the rotations to fetch are those that were not there at launch."""
        paths = [path for path in self._siblings() if listing.is_rotation_of(self._path, path)]
        # A rotation keeps its inode and size when it is renamed again.
        listed = (self._shell.run(f"ls -Lind {ssh.quoted(path)}").split() for path in paths)
        now = {(*fields[:1], *fields[5:6]): path for fields, path in zip(listed, paths, strict=True)}
        self._at_launch = set(now) if self._at_launch is None else self._at_launch
        for path in (path for key, path in reversed(now.items()) if key not in self._at_launch):
            self._take_retired(path)

    def _take_retired(self, path: str) -> None:
        self._last_rotated = self._mirror(f"{self._host}:{path}", ssh.quoted(path))
        self._last_rotated.spool.retired = True

    def _retire(self, old: Mirror, found: bool) -> None:
        if old.spool.start:
            old.spool.fault = "the file was truncated before its start could be fetched"
            old.spool.start, old.spool.final = 0, True
        old.spool.retired = not found
        change = "rotated" if found else "replaced or truncated, and its last records may be missing"
        self.shared.notices.append(f"{self._spec} was {change}; following the new file")
        self.shared.wake()

    def _let_go(self) -> None:
        if self._previous:
            self._previous.spool.retired, self._previous = True, None
            self._shell.run("exec 4<&-")

    def _siblings(self) -> list[str]:
        """Files that could be earlier copies, newest first."""
        start = os.path.join(os.path.dirname(self._path), listing.stem(self._path))
        names = os.fsdecode(self._shell.run(f"ls -dt {ssh.quoted(start)}*")).splitlines()
        return [name for name in names if os.path.basename(name) != os.path.basename(self._path)]

    def close(self) -> None:
        self._stop.set()
        self._shell.interrupt()
        self._thread.join()
        self.feeds += [Feed(mirror.spool) for mirror in self._arrivals]
        super().close()
