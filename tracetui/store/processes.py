"""A worker process: it is given its jobs at the start, and writes their results to a pipe."""

import gc
import os
import pickle
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import islice
from typing import IO, Any, NoReturn

Work = Callable[[Any], Iterable[Any]]

_PIPE_BYTES = 1 << 20
_PROTOCOL = 5
"""The first in which a bytearray is as quick as bytes."""
_YIELD_SECONDS = 0.001


def packed(jobs: Sequence[Any]) -> list[bytes]:
    """A forked worker that touched its parent's objects would get its own copy of each page they lie on."""
    return [pickle.dumps(job, _PROTOCOL) for job in jobs]


def fork(stack: ExitStack, work: Work, jobs: Sequence[bytes], others: list[IO[bytes]]) -> IO[bytes]:
    """Returns the worker's pipe. Closing `stack` ends the worker."""
    reading, writing = os.pipe()
    pipe = stack.enter_context(open(reading, "rb"))  # noqa: SIM115
    try:
        pid = os.fork()
        if not pid:
            _serve(work, jobs, writing, unused=[pipe, *others])
    finally:
        os.close(writing)
    stack.callback(_end, pid)
    return pipe


def _end(pid: int) -> None:
    with suppress(ProcessLookupError, ChildProcessError):
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)


def spawn(stack: ExitStack, work: Work, jobs: Sequence[bytes], fds: Sequence[int]) -> IO[bytes]:
    """As `fork`, in a fresh interpreter."""
    import subprocess

    process = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        pass_fds=fds,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
    )
    stack.enter_context(process)
    stack.callback(process.kill)
    assert process.stdin and process.stdout
    with process.stdin:
        process.stdin.write(pickle.dumps((work, jobs)))
    return process.stdout


def results(pipe: IO[bytes], work: Work, job: Any) -> Iterator[Any]:
    """What the worker made of its next job."""
    received = 0
    try:
        while message := pickle.load(pipe):
            yield message[0]
            received += 1
    except (EOFError, pickle.UnpicklingError):
        # The worker was killed or its job raised. Doing the rest here gives the results, or the real error.
        yield from islice(work(job), received, None)


def _serve(work: Work, jobs: Sequence[bytes], fd: int, unused: Iterable[IO[bytes]] = ()) -> NoReturn:
    """A worker's whole life. Only its parent reads the pipe, so with the parent gone a write ends it."""
    try:
        for pipe in unused:
            pipe.close()
        gc.freeze()
        gc.set_threshold(50_000, 10, 2)
        with suppress(OSError, ImportError):
            from fcntl import F_SETPIPE_SZ, fcntl

            fcntl(fd, F_SETPIPE_SZ, _PIPE_BYTES)
        with open(fd, "wb") as out:
            for job in jobs:
                for result in work(pickle.loads(job)):
                    out.write(pickle.dumps((result,), _PROTOCOL))
                out.write(pickle.dumps(()))
                out.flush()
    finally:
        os._exit(0)


if __name__ == "__main__":
    # The screen's keys come before the index. A low priority alone still has each of the screen's threads
    # wait some milliseconds for a core, and the idle class would starve the index on a busy machine.
    os.nice(5)
    signal.signal(signal.SIGALRM, lambda *_: os.sched_yield())
    signal.setitimer(signal.ITIMER_REAL, _YIELD_SECONDS, _YIELD_SECONDS)
    given, share = pickle.load(sys.stdin.buffer)
    _serve(given, share, sys.stdout.fileno())
