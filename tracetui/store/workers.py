"""Spreads jobs over the cores, and gives their results back in order.

A process with one thread forks, which costs nothing to start. One with several, such as the screen, starts
fresh interpreters, because a fork would inherit whatever locks its other threads hold.
"""

import gc
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import islice
from typing import IO, Any, NoReturn, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")
Work = Callable[[Job], Iterable[Result]]

_MOST = 4
_PIPE_BYTES = 1 << 20


def spread(work: Work[Job, Result], jobs: Sequence[Job], fds: Iterable[int] | None) -> Iterator[Result]:
    """Everything that `work` yields for each job. `fds` are the files it reads, or None if it cannot be pickled."""
    count = min(_cores(), _MOST, len(jobs))
    alone = threading.active_count() == 1
    with ExitStack() as stack:
        pipes: list[IO[bytes]] = []
        # With no process or descriptor to spare, the jobs that have no worker are done here.
        with suppress(OSError):
            for number in range(count if count > 1 and (alone or fds is not None) else 0):
                share = jobs[number::count]
                pipes.append(
                    _fork(stack, work, share, pipes) if alone else _spawn(stack, work, share, fds or ())
                )
        for number, job in enumerate(jobs):
            yield from (
                _results(pipes[number % count], work, job) if number % count < len(pipes) else work(job)
            )


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _results(pipe: IO[bytes], work: Work[Job, Result], job: Job) -> Iterator[Result]:
    received = 0
    try:
        while message := pickle.load(pipe):
            yield message[0]
            received += 1
    except (EOFError, pickle.UnpicklingError):
        # The worker was killed or its job raised. Doing the rest here gives the results, or the real error.
        yield from islice(work(job), received, None)


def _fork(
    stack: ExitStack, work: Work[Job, Result], jobs: Sequence[Job], others: list[IO[bytes]]
) -> IO[bytes]:
    reading, writing = os.pipe()
    pipe = stack.enter_context(open(reading, "rb"))  # noqa: SIM115
    try:
        pid = os.fork()
        if not pid:
            _serve(work, jobs, writing, unused=[pipe, *others])
    finally:
        os.close(writing)
    stack.callback(os.waitpid, pid, 0)
    stack.callback(os.kill, pid, signal.SIGKILL)
    return pipe


def _spawn(stack: ExitStack, work: Work[Job, Result], jobs: Sequence[Job], fds: Iterable[int]) -> IO[bytes]:
    import subprocess

    process = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        pass_fds=tuple(fds),
        env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
    )
    stack.enter_context(process)
    stack.callback(process.kill)
    assert process.stdin and process.stdout
    with process.stdin:
        pickle.dump((work, jobs), process.stdin)
    return process.stdout


def _serve(work: Work[Any, Any], jobs: Sequence[Any], fd: int, unused: Iterable[IO[bytes]] = ()) -> NoReturn:
    """A worker's whole life. Only the parent reads its pipe, so once the parent is gone the next write ends it."""
    try:
        for pipe in unused:
            pipe.close()
        gc.freeze()
        gc.set_threshold(50_000)
        with suppress(OSError, ImportError):
            from fcntl import F_SETPIPE_SZ, fcntl

            fcntl(fd, F_SETPIPE_SZ, _PIPE_BYTES)
        with open(fd, "wb") as out:
            for job in jobs:
                for result in work(job):
                    pickle.dump((result,), out)
                pickle.dump((), out)
                out.flush()
    finally:
        os._exit(0)


if __name__ == "__main__":
    # The screen's keys come before the index.
    os.nice(5)
    given, share = pickle.load(sys.stdin.buffer)
    _serve(given, share, sys.stdout.fileno())
