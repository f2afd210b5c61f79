"""Spreads jobs over the cores, and gives their results back in order.

A process with one thread forks, which costs nothing to start. One with several, such as the screen, starts
fresh interpreters, because a fork would inherit whatever locks its other threads hold.
"""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import IO, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

FEWEST_JOBS = 6
"""A job takes some milliseconds, so fewer than this are not worth starting a process for."""
_MOST = 4


def spread(
    work: Callable[[Job], Iterable[Result]], jobs: Sequence[Job], fds: Sequence[int] | None
) -> Iterator[Result]:
    """All that `work` yields for each job. `fds` are the files that it reads; None if it does not pickle."""
    count = min(cores(), _MOST)
    alone = single_threaded()
    if count < 2 or len(jobs) < FEWEST_JOBS or not (alone or fds is not None):
        for job in jobs:
            yield from work(job)
        return
    from tracetui.store import processes

    packed = processes.packed(jobs)
    with ExitStack() as stack:
        pipes: list[IO[bytes]] = []
        # With no process or descriptor to spare, the jobs that have no worker are done here.
        with suppress(OSError):
            for share in (packed[number::count] for number in range(count)):
                if alone:
                    pipes.append(processes.fork(stack, work, share, pipes))
                else:
                    pipes.append(processes.spawn(stack, work, share, fds or ()))
        for number, job in enumerate(jobs):
            worker = number % count
            yield from processes.results(pipes[worker], work, job) if worker < len(pipes) else work(job)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def single_threaded() -> bool:
    return threading.active_count() == 1
