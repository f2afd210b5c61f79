import getpass
import gzip
import os
import pty
import select
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import pytest

from tests.sources import sshd
from tests.sources.helpers import Reader, append, lines
from tests.sources.test_following import ROTATIONS
from tracetui.model import TraceError
from tracetui.sources import Sources, mirror


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    if not (sshd.SSHD and sshd.SSH):
        pytest.skip("ssh sources are tested against a real sshd: install openssh-server and openssh-client")
    server = sshd.Server(tmp_path_factory.mktemp("sshd"))
    server.start()
    yield server
    server.stop()


@pytest.fixture
def server(running, monkeypatch):
    monkeypatch.setenv("PATH", running.path)
    return running


@pytest.fixture
def path(tmp_path):
    return tmp_path / "traces.jsonl"


@contextmanager
def following(path):
    with Sources([f"{getpass.getuser()}@{sshd.HOST}:{path}"], follow=True) as sources:
        yield Reader(sources)


@contextmanager
def cut_off(server, reader):
    server.stop()
    try:
        os.kill(server.client_pid, signal.SIGKILL)
        reader.until(lambda: "Connection refused" in reader.sources.state)
        assert reader.sources.state.startswith("disconnected: ")
        yield
    finally:
        server.start()


@pytest.mark.parametrize("pack", [bytes, lambda data: gzip.compress(data, 0)])
def test_a_big_file_is_read_whole(server, path, pack):
    path.write_bytes(pack(lines(range(700), 10_000)))
    with Sources([f"{sshd.HOST}:{path}"]) as sources:
        assert Reader(sources).take() == list(range(700))


def test_the_path_is_only_ever_a_path_and_nothing_is_left(server, tmp_path):
    path = tmp_path / f"-a b'c\"$(cd {tmp_path.name}; touch x);`false`*é.jsonl"
    path.write_bytes(lines([1]))
    with following(path) as reader:
        assert reader.until_count(1) == [1]
        client = server.client_pid
    assert list(tmp_path.iterdir()) == [path]
    with pytest.raises(ProcessLookupError):
        os.kill(client, 0)


@pytest.mark.parametrize(
    "spec", ["-oProxyCommand=x:f", "me@-oProxyCommand=x:f", "-v@box:f", "a b:f", "$(x):f"]
)
def test_a_host_is_never_an_option(spec, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(TraceError, match="is not a host name"):
        Sources([spec])


def test_failures_are_named(server, path):
    for spec, cause in [
        (f"{sshd.HOST}:{path}", "no such file"),
        (f"{sshd.HOST}:{path.parent}", "is not a file"),
        (f"stranger:{path}", "Permission denied"),
    ]:
        with pytest.raises(TraceError, match=cause):
            Sources([spec])


def test_the_end_of_a_big_file_comes_first(server, path, monkeypatch):
    proceed, fill = threading.Event(), mirror.Mirror.fill
    monkeypatch.setattr(mirror.Mirror, "fill", lambda *args: proceed.wait(60) and fill(*args))
    data = lines(range(700), 10_000)
    path.write_bytes(data)
    with following(path) as reader:
        reader.until(lambda: reader.sources.segments)
        (segment,) = reader.sources.segments
        assert segment.start and reader.sources.loading
        assert segment.read(segment.start, segment.size) == data[segment.start :]
        proceed.set()
        assert reader.until_count(700) == list(range(700))


@pytest.mark.parametrize("rotation", ["rename", "rename and gzip", "copy and truncate", "delete", "rsync"])
def test_rotation_misses_and_repeats_nothing(server, path, rotation):
    with following(path) as reader:
        reader.until(lambda: reader.sources.state.startswith("waiting for"))
        append(path, lines([0]))
        for n in (1, 3):
            reader.until_count(n)
            append(path, lines([n]))
            ROTATIONS[rotation](path)
            append(path, lines([n + 1]))
        assert sorted(reader.until_count(5)) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("rotation", [None, "rename", "copy and truncate"])
def test_a_drop_is_shown_and_resumed_with_no_gap_or_repeat(server, path, rotation):
    path.write_bytes(lines([1, 2])[:-9])
    with following(path) as reader:
        reader.until_count(1)
        with cut_off(server, reader):
            for data in (lines([2])[-9:], lines([3])):
                append(path, data)
                if rotation:
                    ROTATIONS[rotation](path)
            append(path, lines([4]))
        assert sorted(reader.until_count(4)) == [1, 2, 3, 4]
        reader.until(lambda: reader.sources.state == "live")


def test_a_file_that_was_empty_at_a_drop_is_filled_and_rotated(server, path):
    path.write_bytes(lines([1]))
    with following(path) as reader:
        reader.until_count(1)
        ROTATIONS["rename"](path)
        reader.until(lambda: reader.sources.notices)
        with cut_off(server, reader):
            append(path, lines([2]))
            ROTATIONS["rename"](path)
            append(path, lines([3]))
        assert sorted(reader.until_count(3)) == [1, 2, 3]


def test_a_file_that_was_empty_at_launch_is_filled_and_rotated_in_a_drop(server, path):
    path.write_bytes(lines([9]))
    ROTATIONS["rename"](path)
    with following(path) as reader:
        reader.until(lambda: reader.sources.state == "live" and not reader.sources.loading)
        with cut_off(server, reader):
            append(path, lines([1]))
            ROTATIONS["rename"](path)
            append(path, lines([2]))
        assert sorted(reader.until_count(2)) == [1, 2]


def test_a_host_that_is_down_at_launch_is_waited_for(server, path):
    path.write_bytes(lines([1]))
    server.stop()
    with following(path) as reader:
        state = reader.sources.state
        server.start()
        assert "Connection refused" in state
        assert reader.until_count(1) == [1]


def test_ssh_can_ask_for_a_passphrase(server, path):
    path.write_bytes(lines([1]))
    program = (
        "import os, sys; from tracetui.sources import Sources; os.login_tty(0);"
        "print('size', Sources(sys.argv[1:]).segments[0].size)"
    )
    ours, theirs = pty.openpty()
    with subprocess.Popen([sys.executable, "-c", program, f"locked:{path}"], stdin=theirs) as process:
        try:
            for expected, answer in ((b"passphrase", b"open sesame\n"), (b"size %d" % len(lines([1])), b"")):
                shown, deadline = b"", time.monotonic() + 60
                while expected not in shown:
                    assert select.select([ours], [], [], max(0, deadline - time.monotonic()))[0], shown
                    shown += os.read(ours, 1024)
                os.write(ours, answer)
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
