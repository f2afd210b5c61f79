import itertools
import os
import signal
import subprocess
import sys

import pytest

from tests.store.traffic import lines, run, write
from tracetui.store import Store, workers


def pids(job):
    yield job, os.getpid()


def test_results_come_in_order_from_other_processes(forking):
    results = list(workers.spread(pids, range(9), None))
    assert [job for job, _ in results] == list(range(9))
    assert len({pid for _, pid in results} - {os.getpid()}) == 2


def test_with_threads_about_workers_are_fresh_interpreters(forking, monkeypatch, tmp_path):
    monkeypatch.setattr(workers, "single_threaded", lambda: False)
    monkeypatch.delattr(os, "fork")
    assert {pid for _, pid in workers.spread(pids, range(9), None)} == {os.getpid()}
    # With no reader here, whatever is indexed was read by a worker.
    monkeypatch.setattr("tracetui.store.survey.runs_in", None)
    with Store([write(tmp_path / "t", lines(*map(run, range(20))))]) as store:
        assert len(store.scan()) == 20


def test_the_jobs_of_a_killed_worker_are_still_done_once(forking):
    parent = os.getpid()

    def dying(job):
        yield job, "first"
        if job == 4 and os.getpid() != parent:
            os.kill(os.getpid(), signal.SIGKILL)
        yield job, "second"

    expected = [(job, half) for job in range(9) for half in ("first", "second")]
    assert list(workers.spread(dying, range(9), None)) == expected


def test_an_error_in_a_job_is_raised_here(forking):
    with pytest.raises(ZeroDivisionError):
        list(workers.spread(lambda job: [1 / (job - 3)], range(9), None))


def test_workers_end_when_their_results_are_no_longer_wanted(forking):
    results = workers.spread(lambda job: itertools.repeat((job, os.getpid())), range(9), None)
    _, pid = next(results)
    results.close()
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


def test_workers_end_with_a_parent_that_is_killed():
    script = (
        "import itertools, os\n"
        "from tracetui.store import workers\n"
        "workers.cores = lambda: 2\n"
        "for _ in workers.spread(itertools.repeat, range(9), None):\n"
        "    os.kill(os.getpid(), 9)\n"
    )
    # The workers hold the same stdout, so it closes only when they too have ended.
    done = subprocess.run([sys.executable, "-c", script], stdout=subprocess.PIPE, timeout=60)
    assert done.returncode == -signal.SIGKILL
