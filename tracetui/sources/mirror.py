"""A local copy of one file on another machine, fetched from its end backwards and then kept up to date.

Every piece is fetched together with some bytes that we already have. If those differ, the name now stands
for another file, so nothing is ever joined to the wrong file, skipped or taken twice.
"""

import os
from collections.abc import Callable

from tracetui.sources.segment import WINDOW, spool, write
from tracetui.sources.ssh import Shell

TAIL = 1 << 20
PIECE = 4 << 20


class Mirror:
    def __init__(self, name: str, path: str, arrived: Callable[[], None]) -> None:
        self.spool = spool(name)
        self.path = path
        """Where the file is now, as a shell word."""
        self.size = 0
        self._end = b""
        self._arrived = arrived

    def begin(self, shell: Shell, size: int) -> None:
        """Fetch the end of a big file, and enough of its start to tell what it holds."""
        if size > TAIL + WINDOW and len(tail := _fetch(shell, self.path, size - TAIL, TAIL)) == TAIL:
            head = _fetch(shell, self.path, 0, WINDOW)
            self.spool.start = size - TAIL
            write(self.spool, head, 0)
            self.size, self._end = write(self.spool, tail, size - TAIL), tail[-WINDOW:]

    def extend(self, shell: Shell) -> bool:
        """Fetch what was appended. False if the file at `path` is no longer this one."""
        while True:
            known = self._end
            data = _fetch(shell, self.path, self.size - len(known), PIECE)
            if not data.startswith(known):
                return False
            if len(data) > len(known):
                self.size, self._end = write(self.spool, data[len(known) :], self.size), data[-WINDOW:]
                self._arrived()
            if len(data) < PIECE:
                return True

    def fill(self, shell: Shell) -> bool:
        """Fetch the piece before the earliest that we have. False as for `extend`."""
        end = self.spool.start
        start = max(0, end - PIECE)
        data = _fetch(shell, self.path, start, end - start + WINDOW)
        if data[end - start :] != os.pread(self.spool.fd, WINDOW, end):
            return False
        write(self.spool, data, start)
        self.spool.start = start
        self._arrived()
        return True

    def is_at(self, shell: Shell, path: str) -> bool:
        known = self._end
        return bool(known) and _fetch(shell, path, self.size - len(known), len(known)) == known


def _fetch(shell: Shell, path: str, offset: int, length: int) -> bytes:
    return shell.run(f"tail -c +{offset + 1} {path} | head -c {length}")
