"""Runs a program, and measures it together with its children. Memory and CPU come from Linux's /proc."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from statistics import median

from msgspec import Struct

TRACETUI = str(Path(sys.executable).with_name("tracetui"))
TIME_LIMIT = 60.0
_sampling = ContextVar("sampling", default=0.05)
"""Seconds between two looks at a command's memory."""


class Wrong(Exception):
    """A timed program did not give the right answer, so its time does not count."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Wrong(complaint)


class Finished(Struct):
    seconds: float
    output: bytes
    megabytes: float

    @property
    def objects(self) -> list[dict]:
        return [json.loads(line) for line in self.output.splitlines()]


def family(pid: int) -> list[int]:
    members = [pid]
    for member in members:
        with suppress(OSError):
            for thread in os.listdir(f"/proc/{member}/task"):
                members += map(int, Path(f"/proc/{member}/task/{thread}/children").read_text().split())
    return members


def _sum_over_family(pid: int, file: str, value: Callable[[str], float]) -> float:
    total = 0.0
    for member in family(pid):
        with suppress(OSError, IndexError):
            total += value(Path(f"/proc/{member}/{file}").read_text())
    return total


def megabytes(pid: int) -> float:
    """Proportional set size, so that pages which workers share with their parent count once."""
    return _sum_over_family(pid, "smaps_rollup", lambda text: int(text.split("Pss:")[1].split()[0]) / 1000)


def cpu_seconds(pid: int) -> float:
    ticks = _sum_over_family(pid, "stat", lambda text: sum(map(int, text.rpartition(")")[2].split()[11:15])))
    return ticks / os.sysconf("SC_CLK_TCK")


@contextmanager
def peak_memory(pid: int, every: float) -> Iterator[list[float]]:
    """A list whose one item is the highest figure so far."""
    peak, stop = [0.0], threading.Event()

    def sample() -> None:
        while not stop.wait(every):
            peak[0] = max(peak[0], megabytes(pid))

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield peak
    finally:
        stop.set()
        sampler.join()


@contextmanager
def started(command: list, **options) -> Iterator[subprocess.Popen]:
    """A program in a process group of its own, which ends with the block."""
    with subprocess.Popen(list(map(str, command)), start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def run(*command: object, statuses: tuple[int, ...] = (0,)) -> Finished:
    began = time.perf_counter()
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with started(list(command), **pipes) as process, peak_memory(process.pid, _sampling.get()) as peak:
        try:
            output, errors = process.communicate(timeout=TIME_LIMIT)
        except subprocess.TimeoutExpired:
            raise Wrong(f"over {TIME_LIMIT:.0f} s") from None
        seconds = time.perf_counter() - began
    require(process.returncode in statuses, f"exit {process.returncode}: {errors.decode().strip()[-120:]}")
    return Finished(seconds, output, peak[0])


def repeated(times: int, measure: Callable[[], Finished]) -> float:
    """The median time. Memory is not sampled meanwhile, since that takes a share of both cores."""
    token = _sampling.set(TIME_LIMIT)
    try:
        return median(measure().seconds for _ in range(times))
    finally:
        _sampling.reset(token)
