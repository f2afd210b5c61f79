import gzip
import os
import struct
import subprocess
import sys

import pytest
import zstandard

from tests.sources.helpers import Reader, lines
from tracetui.model import TraceError
from tracetui.sources import Sources, content

PACKINGS = {
    "plain": lambda parts: b"".join(parts),
    "gzip": lambda parts: b"".join(map(gzip.compress, parts)),
    "zstd": lambda parts: b"".join(map(zstandard.compress, parts)),
    "collector": lambda parts: b"".join(
        struct.pack(">I", len(frame)) + frame
        for frame in (zstandard.compress(part.strip()) for part in parts)
    ),
}


def read(*specs):
    with Sources([str(spec) for spec in specs]) as sources:
        reader = Reader(sources)
        return reader.take(), reader.refused


@pytest.mark.parametrize("packing", PACKINGS)
def test_compression_is_told_from_content(tmp_path, packing):
    path = tmp_path / "traces.txt"
    path.write_bytes(PACKINGS[packing]([lines(range(3000)), lines([3000]), lines([3001])]))
    assert read(path) == (list(range(3002)), [])


@pytest.mark.parametrize("packing", PACKINGS)
@pytest.mark.parametrize(
    "shell", ['cat "$1" | "$2" -c "$3" -', '"$2" -c "$3" - <"$1"', '"$2" -c "$3" <(cat "$1")']
)
def test_pipes_redirection_and_process_substitution(tmp_path, packing, shell):
    path = tmp_path / "traces"
    path.write_bytes(PACKINGS[packing]([lines(range(5000))]))
    program = "import sys; from tracetui.sources import Sources; s, = Sources(sys.argv[1:]).segments; sys.stdout.buffer.write(s.read(0, s.size))"  # noqa: E501
    done = subprocess.run(["bash", "-c", shell, "bash", path, sys.executable, program], capture_output=True)
    assert (done.stdout, done.stderr) == (lines(range(5000)), b"")


def test_a_folder_is_read_oldest_first_and_each_file_once(tmp_path):
    (tmp_path / "day").mkdir()
    (tmp_path / ".git").mkdir()
    for age, name in enumerate(["a.jsonl", "day/z.jsonl", "b.jsonl.1"]):
        (tmp_path / name).write_bytes(lines([2 - age]))
        os.utime(tmp_path / name, (1000 - age, 1000 - age))
    (tmp_path / "current").symlink_to("a.jsonl")
    (tmp_path / ".git/x.jsonl").write_bytes(lines([9]))
    (tmp_path / "notes.md").write_text("# not a trace\n")
    (tmp_path / "core").write_bytes(bytes(range(256)))
    (tmp_path / "empty").touch()
    os.mkfifo(tmp_path / "fifo")
    assert read(tmp_path, tmp_path / "a.jsonl") == ([0, 1, 2], [])


def test_a_folder_may_hold_more_files_than_the_usual_limit_on_open_ones(tmp_path):
    for number in range(150):
        (tmp_path / f"{number}.json").write_bytes(lines([number]))
    program = "import sys; from tracetui.sources import Sources; print(len(Sources(sys.argv[1:]).segments))"
    shell = ["sh", "-c", 'ulimit -Sn 40; exec "$@"', "sh", sys.executable, "-c", program, tmp_path]
    assert subprocess.run(shell, capture_output=True).stdout == b"150\n"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (gzip.compress(b""), "is empty"),
        (lines([1]).decode().encode("utf-16"), "UTF-16"),
        (gzip.compress(lines([1]).decode().encode("utf-16")), "UTF-16"),
        (bytes(range(256)) * 4, "is binary"),
        (b"\xfd7zXZ\0\0\4....", "xz -dc"),
        (gzip.compress(lines(range(99)))[:-8] + bytes(8), "corrupt"),
    ],
    # Not the bytes: gzip's hold the time, and parallel workers must agree on a test's name.
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_named_in_one_line(tmp_path, data, cause):
    (tmp_path / "t").write_bytes(data)
    with pytest.raises(TraceError, match=rf"^{tmp_path}/t: .*{cause}.*$"):
        read(tmp_path / "t")


def test_a_missing_file_an_empty_folder_and_a_url_are_named(tmp_path):
    for spec, cause in [
        (tmp_path / "t", "no such file"),
        (tmp_path, "no trace files"),
        ("http://h/x", "curl"),
    ]:
        with pytest.raises(TraceError, match=cause):
            read(spec)


@pytest.mark.skipif(os.geteuid() == 0, reason="root may read any file")
def test_no_permission_is_named(tmp_path):
    (tmp_path / "t").touch(mode=0)
    with pytest.raises(TraceError, match="Permission denied"):
        read(tmp_path / "t")


def test_a_local_name_with_a_colon_is_not_a_host(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "run-08:13.jsonl").write_bytes(lines([1]))
    assert read("run-08:13.jsonl") == ([1], [])


@pytest.mark.parametrize("packing", ["gzip", "zstd"])
def test_an_archive_that_is_cut_short_gives_what_it_holds_and_says_so(tmp_path, packing):
    pack = PACKINGS[packing]
    (tmp_path / "t").write_bytes(pack([lines([1, 2])]) + pack([lines([3])])[:10])
    assert read(tmp_path / "t") == ([1, 2], ["the compressed data is cut short"])


@pytest.mark.parametrize("packing", ["gzip", "zstd"])
def test_a_bomb_is_refused(tmp_path, monkeypatch, packing):
    monkeypatch.setattr(content, "UNPACKED_FREELY", 1 << 20)
    (tmp_path / "t").write_bytes(PACKINGS[packing]([b"a" * (16 << 20)]) * 64)
    with pytest.raises(TraceError, match="over 1000 times its size"):
        read(tmp_path / "t")
