"""Real processes on one real file."""

import json
import subprocess
import sys
from collections import Counter

import pytest

import tracetui

AGENT = """
import os, sys
from tracetui import Recorder

def work(recorder, label, steps, size=10, report=False):
    with recorder.run("agent", label=label) as run:
        for n in range(steps):
            with run.model(results=[]) as turn:
                pass
            with turn.tool("fetch", {"n": n}) as call:
                call.result("x" * size)
            if report:
                print(n, flush=True)

recorder = Recorder(sys.argv[1])
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "trace.jsonl"


def start(path, code):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", AGENT + code, path], **pipes)


def finish(process):
    out, err = process.communicate(timeout=120)
    assert process.returncode == 0, err
    return out, err


def finished_tools(path, label):
    return [
        row
        for row in tracetui.audit(path, label).rows
        if row.step.kind == "tool" and not row.step.span.running
    ]


def test_processes_forks_and_threads_write_whole_lines(path):
    code = """
import threading
work(recorder, "before the fork", 0)
child = os.fork()
threads = [threading.Thread(target=work, args=(recorder, "w", 10, 20_000)) for _ in range(2)]
[thread.start() for thread in threads]
[thread.join() for thread in threads]
os.waitpid(child, 0) if child else os._exit(0)
"""
    for process in [start(path, code) for _ in range(2)]:
        finish(process)
    records = [json.loads(line) for line in path.read_text().splitlines()]
    done = Counter(record["trace_id"] for record in records if "tool.output" in record["attributes"])
    assert list(done.values()) == [10] * 8


def test_after_kill_9_every_finished_step_is_there(path):
    victim = start(path, "work(recorder, 'victim', 10**6, report=True)")
    reported = [victim.stdout.readline() for _ in range(30)]
    victim.kill()
    reported += victim.communicate()[0].splitlines()
    assert len(finished_tools(path, "victim")) >= len([line for line in reported if line]) >= 30


def test_half_a_line_does_not_swallow_the_next_record(path):
    recorder = tracetui.Recorder(path)
    with recorder.run("agent", label="open already"), path.open("a") as killed:
        killed.write('{"tracetui":1,"name":"tool.fe')
    with path.open("a") as killed:
        killed.write('{"tracetui":1,"na')
    finish(start(path, "work(recorder, 'next', 2)"))
    lines = path.read_text().splitlines()
    assert [line for line in lines if not line.endswith("}")] == [
        '{"tracetui":1,"name":"tool.fe',
        '{"tracetui":1,"na',
    ]
    assert len([json.loads(line) for line in lines if line.endswith("}")]) == 12


def test_a_disk_that_fills_and_is_freed(path):
    code = """
import resource
soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
resource.setrlimit(resource.RLIMIT_FSIZE, (5000, hard))
work(recorder, "full", 20, 700)
resource.setrlimit(resource.RLIMIT_FSIZE, (soft, hard))
work(recorder, "freed", 3)
print("agent finished")
"""
    out, err = finish(start(path, code))
    assert (out, err.count("cannot write")) == ("agent finished\n", 1)
    assert all(json.loads(line) for line in path.read_text().splitlines())
    assert 0 < len(finished_tools(path, "full")) < 20
    assert len(finished_tools(path, "freed")) == 3


def test_a_path_that_cannot_be_opened_does_not_stop_the_agent(tmp_path, caplog):
    with tracetui.Recorder(tmp_path / "no" / "trace.jsonl").run("agent") as run, run.model(results=[]):
        pass
    assert ["No such file" in record.getMessage() for record in caplog.records] == [True]


def test_a_file_that_others_could_read_is_closed_to_them(path):
    path.touch(0o644)
    with tracetui.Recorder(path) as recorder, recorder.run("agent"):
        assert path.stat().st_mode & 0o777 == 0o600


def test_recording_imports_no_screen(path):
    out, _ = finish(start(path, "work(recorder, 'a', 1); print(*sys.modules)"))
    assert "tracetui.recorder" in out.split()
    assert not {"textual", "rich"} & set(out.split())
