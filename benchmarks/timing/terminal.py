"""A program on a real pty. Output is searched as it comes, with no emulator in the way of the clock."""

import os
import pty
import re
import select
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .processes import TIME_LIMIT, Wrong, cpu_seconds, started

_ESCAPES = re.compile(rb"\x1b(?:\[[0-?]*[ -/]*[@-~]|\([B0])")
_BELOW_HEADER = re.compile(rb"\x1b\[(?!1;)\d+;\d+H")
_RUN_COUNT = re.compile(rb" of ([\d,]+) runs failed")
_QUESTIONS = {b"\x1b[c": b"\x1b[?62c", b"\x1b[6n": b"\x1b[1;1R"}
"""Some programs draw nothing until the terminal has answered these."""


class Terminal:
    def __init__(self, fd: int, pid: int, launched: float) -> None:
        self.fd, self.pid, self.launched = fd, pid, launched
        self.output = b""
        """Since the last `forget`."""
        self.arrived = launched
        self.counted, self.counted_at = 0, launched
        """How many runs the header last said that there are, and since when."""

    def read(self, timeout: float) -> bytes:
        if not select.select([self.fd], [], [], max(timeout, 0))[0]:
            return b""
        try:
            data = os.read(self.fd, 1 << 16)
        except OSError:
            raise Wrong(f"it ended: {self.text[-100:].strip()}") from None
        self.arrived = time.perf_counter()
        self.output = self.output[-(1 << 16) :] + data
        counts = _RUN_COUNT.findall(self.output[-len(data) - 32 :])
        if counts and (count := int(counts[-1].replace(b",", b""))) != self.counted:
            self.counted, self.counted_at = count, self.arrived
        for question, answer in _QUESTIONS.items():
            if question in data:
                os.write(self.fd, answer)
        return data

    @property
    def text(self) -> str:
        return _ESCAPES.sub(b"", self.output).decode(errors="replace")

    def forget(self) -> None:
        while self.read(0):
            pass
        self.output = b""

    def until(self, pattern: str, limit: float = TIME_LIMIT) -> float:
        """The moment at which this was drawn."""
        deadline = time.perf_counter() + limit
        while not re.search(pattern, self.text):
            if not self.read(deadline - time.perf_counter()) or time.perf_counter() > deadline:
                raise Wrong(f"never showed {pattern}")
        return self.arrived

    def until_counted(self, runs: int) -> float:
        """The moment at which the header counted this many runs."""
        if runs > 1 and self.counted != runs:
            self.until(f" of {runs:,} runs failed")
        return self.counted_at

    def pause(self, seconds: float) -> int:
        """Keep reading for a time, and return how many bytes came."""
        deadline, count = time.perf_counter() + seconds, 0
        while (left := deadline - time.perf_counter()) > 0:
            count += len(self.read(left))
        return count

    def rest(self) -> None:
        """Wait until the program has stopped working."""
        deadline, before = time.perf_counter() + TIME_LIMIT, -1.0
        while (now := cpu_seconds(self.pid)) - before > 0.035:
            if time.perf_counter() > deadline:
                raise Wrong(f"still busy after {TIME_LIMIT:.0f} s")
            before = now
            self.pause(0.3)

    def press(self, keys: str, shows: str = "") -> tuple[float, int]:
        """Seconds until `shows`, else until the next frame that is more than the header; and its bytes."""
        self.forget()
        began = time.perf_counter()
        os.write(self.fd, keys.encode())
        if shows:
            return self.until(shows, 15) - began, len(self.output)
        while not _BELOW_HEADER.search(self.output):
            if not self.read(began + 10 - time.perf_counter()):
                raise Wrong(f"{keys!r} drew nothing")
        # A pty passes a frame on in pieces.
        while self.read(0.001):
            pass
        return self.arrived - began, len(self.output)


@contextmanager
def on_screen(command: list, home: Path) -> Iterator[Terminal]:
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (40, 140))
    keep = {name: os.environ[name] for name in ("PATH", "TMPDIR") if name in os.environ}
    env = keep | {"TERM": "xterm-256color", "LANG": "C.UTF-8", "HOME": str(home)}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    launched = time.perf_counter()
    try:
        # A session leader's first opened terminal becomes its controlling one.
        claim = ["sh", "-c", ': <"$0"; exec "$@"', os.ttyname(theirs)]
        with started([*claim, *command], env=env, cwd=home, **streams) as process:
            os.close(theirs)
            yield Terminal(ours, process.pid, launched)
    finally:
        os.close(ours)
