"""Appends whole lines to a file that other threads and processes append to, and may die while writing."""

import fcntl
import os
import stat
import threading
import weakref
from contextlib import suppress

_open_files: "weakref.WeakSet[LineFile]" = weakref.WeakSet()


class LineFile:
    """Nothing is buffered, so a line that was appended survives `kill -9`. Raises OSError."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.lock = threading.RLock()
        self._fd: int | None = None
        self._regular = False
        self._end = 0
        _open_files.add(self)

    def append(self, line: bytes) -> None:
        with self.lock:
            fd = self._open() if self._fd is None else self._fd
            if not self._regular:
                _write(fd, line)
                return
            # lockf, because a forked child would share a flock with its parent.
            fcntl.lockf(fd, fcntl.LOCK_EX)
            try:
                self._append_locked(fd, line)
            finally:
                fcntl.lockf(fd, fcntl.LOCK_UN)

    def close(self) -> None:
        with self.lock:
            if self._fd is not None:
                os.close(self._fd)
                self._fd = None

    __del__ = close

    def _open(self) -> int:
        self._fd = fd = os.open(self.path, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600)
        mode = os.fstat(fd).st_mode
        self._regular, self._end = stat.S_ISREG(mode), 0
        if self._regular and mode & 0o077:
            os.fchmod(fd, 0o600)
        return fd

    def _append_locked(self, fd: int, line: bytes) -> None:
        size = os.lseek(fd, 0, os.SEEK_END)
        # A writer that was killed may have left half a line, which must not swallow this one.
        if size and size != self._end and os.pread(fd, 1, size - 1) != b"\n":
            line = b"\n" + line
        try:
            _write(fd, line)
        except OSError:
            with suppress(OSError):
                os.ftruncate(fd, size)
            raise
        self._end = size + len(line)


def _write(fd: int, data: bytes) -> None:
    while data:
        data = data[os.write(fd, data) :]


def _unlock_all() -> None:
    """The thread that held a lock at the fork does not exist in the child."""
    for file in _open_files:
        file.lock = threading.RLock()


os.register_at_fork(after_in_child=_unlock_all)
