"""However the bundled run was saved or piped, the whole program gives the same answer."""

import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest

CLEAN = (Path(__file__).parents[2] / "sample_traces/claims.jsonl").read_bytes()
LINES = CLEAN.splitlines()
INDENTED = [json.dumps(json.loads(line), indent=4).encode() for line in LINES]
SAVED = {
    "on Windows": b"\xef\xbb\xbf" + b"\r\n\r\n".join(LINES),
    "compressed": gzip.compress(CLEAN),
    "by kubectl": b"".join(b"[pod/a/b] GET /ready {ok}\n[pod/a/b] %b\n" % line for line in LINES),
    "by docker compose": b"".join(b"a-1  | %b\n" % line for text in INDENTED for line in text.splitlines()),
    "by two threads": b"".join(line + (b"\n\n" if n % 2 else b"") for n, line in enumerate(LINES)),
}


def walk(data):
    command = [sys.executable, "-m", "tracetui", "walk", "-", "--json"]
    return subprocess.run(command, input=data, capture_output=True, check=True)


@pytest.fixture(scope="module")
def answer():
    return json.loads(walk(CLEAN).stdout)


@pytest.mark.parametrize("way", SAVED)
def test_the_answer_is_the_same(answer, way):
    done = walk(SAVED[way])
    assert (json.loads(done.stdout), done.stderr) == (answer, b"")


def test_a_broken_record_is_named_by_its_line():
    assert b"stdin line 3" in walk(b"\n".join([b"a print", LINES[0], LINES[1][:70], *LINES[1:]])).stderr
