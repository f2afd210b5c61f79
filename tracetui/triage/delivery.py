"""Hands alerts to the `--exec` command on its standard input, and tries again when it fails or hangs."""

import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO, NamedTuple

from tracetui.plain import masked, shorten
from tracetui.triage.state import Letter, State

AT_ONCE = 8
_LONGEST_PAUSE = 300


class _Attempt(NamedTuple):
    letter: Letter
    process: subprocess.Popen[bytes]
    output: IO[bytes]
    deadline: float


class Courier:
    """Works through the state's outbox without ever waiting for the command."""

    def __init__(self, command: str, timeout: float, state: State, notice: Callable[[str], None]) -> None:
        self._command = command
        self._timeout = timeout
        self._state = state
        self._notice = notice
        self._running: list[_Attempt] = []

    @property
    def busy(self) -> bool:
        return bool(self._running)

    def tend(self) -> None:
        """Collects the commands that have ended, and starts those that are due."""
        self._collect()
        under_way = {attempt.letter.id for attempt in self._running}
        for letter in self._state.letters_due(time.time(), 2 * AT_ONCE):
            # Retries get half of the places, so that alerts that always hang cannot hold up a new one.
            places = AT_ONCE // 2 if letter.failures else AT_ONCE
            if letter.id not in under_way and len(self._running) < places:
                self._start(letter)

    def drain(self, tries: int) -> int:
        """Delivers everything, giving each alert so many tries. Returns how many were given up."""
        given_up = 0
        while self._state.undelivered():
            self.tend()
            given_up += self._state.abandon(tries)
            time.sleep(0.005)
        return given_up

    def close(self, grace: float = 2) -> None:
        """Lets running commands finish for a moment. What they have not delivered stays in the outbox."""
        deadline = time.monotonic() + grace
        while self._running and time.monotonic() < deadline:
            time.sleep(0.01)
            self._collect()
        for attempt in self._running:
            _kill(attempt.process)
            attempt.output.close()
        self._running = []

    def _start(self, letter: Letter) -> None:
        # Files and not pipes: a command that never reads, or never stops writing, cannot block us.
        try:
            output = tempfile.TemporaryFile()  # noqa: SIM115
            with tempfile.TemporaryFile() as alert:
                alert.write(letter.body.encode() + b"\n")
                alert.seek(0)
                process = subprocess.Popen(
                    self._command, shell=True, stdin=alert, stdout=output, stderr=output, process_group=0
                )
        except OSError as error:
            self._failed(letter, f"could not start: {error.strerror}")
        else:
            self._running.append(_Attempt(letter, process, output, time.monotonic() + self._timeout))

    def _collect(self) -> None:
        for attempt in list(self._running):
            status = attempt.process.poll()
            if status is None and time.monotonic() < attempt.deadline:
                continue
            self._running.remove(attempt)
            with attempt.output as output:
                if status == 0:
                    self._state.delivered(attempt.letter)
                elif status is None:
                    _kill(attempt.process)
                    self._failed(attempt.letter, f"was stopped after {self._timeout:g} s")
                else:
                    self._failed(attempt.letter, f"exited with status {status}{_last_words(output)}")

    def _failed(self, letter: Letter, how: str) -> None:
        pause = min(2**letter.failures, _LONGEST_PAUSE)
        self._state.postpone(letter, time.time() + pause)
        self._notice(f"alert {letter.key} not delivered on try {letter.failures + 1}: --exec {how}")


def _kill(process: subprocess.Popen[bytes]) -> None:
    """The whole group, because the shell's children are what hangs."""
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _last_words(output: IO[bytes]) -> str:
    output.seek(max(output.seek(0, os.SEEK_END) - 4096, 0))
    lines = output.read().decode(errors="replace").strip().splitlines()
    return f": {shorten(masked(lines[-1]), 200)}" if lines else ""
