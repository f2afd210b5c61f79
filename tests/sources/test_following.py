import gzip
import os
import random
import shutil
import threading
import zlib

import msgspec
import pytest

from tests.sources.helpers import Reader, append, lines
from tracetui import sources as package
from tracetui.sources import Gone, Mark, Sources


@pytest.fixture
def path(tmp_path):
    return tmp_path / "traces.jsonl"


@pytest.fixture
def follow():
    opened = []

    def start(spec, marks=()):
        opened.append(Sources([str(spec)], follow=True, marks=marks))
        return Reader(opened[-1], marks)

    yield start
    for sources in opened:
        sources.close()


@pytest.fixture(params=["file", "folder"])
def spec(request, path):
    return path if request.param == "file" else path.parent


def shift(path):
    """Make room for `.1`, as logrotate does."""
    for old in sorted(path.parent.glob(f"{path.name}.*"), key=lambda old: -int(old.name.split(".")[2])):
        _, _, number, *rest = old.name.split(".")
        old.rename(path.with_name(".".join([path.name, str(int(number) + 1), *rest])))
    return path.with_name(f"{path.name}.1")


def rename(path):
    old = path.rename(shift(path))
    path.touch()
    return old


def copy_and_truncate(path):
    old = shutil.copy(path, shift(path))
    os.truncate(path, 0)
    return old


def compress(old):
    old.with_name(f"{old.name}.gz").write_bytes(gzip.compress(old.read_bytes()))
    old.unlink()


def replace_with_a_longer_copy(path):
    os.replace(shutil.copy(path, path.with_name(".next")), path)


ROTATIONS = {
    "rename": rename,
    "rename and gzip": lambda path: compress(rename(path)),
    "copy and truncate": copy_and_truncate,
    "copy, truncate and gzip": lambda path: compress(copy_and_truncate(path)),
    "delete": os.unlink,
    "rsync": replace_with_a_longer_copy,
}


def test_half_a_record_waits_for_the_rest(follow, path):
    path.write_bytes(lines([1, 2])[:-9])
    reader = follow(path)
    assert reader.take() == [1]
    append(path, lines([2])[-9:])
    assert reader.take() == [1, 2]


def test_a_missing_then_empty_file_is_waited_for(follow, path):
    reader = follow(path)
    assert (reader.take(), reader.sources.state) == ([], f"waiting for {path}")
    path.touch()
    assert (reader.take(), reader.sources.state) == ([], "live")
    append(path, lines([1]))
    assert (reader.take(), reader.sources.notices) == ([1], [])


@pytest.mark.parametrize("rotation", ROTATIONS)
@pytest.mark.parametrize("pad", [0, 9000])
def test_rotation_misses_and_repeats_nothing(follow, path, spec, rotation, pad):
    path.write_bytes(lines([0], pad))
    reader = follow(spec)
    for n in range(1, 13, 4):
        reader.take()
        append(path, lines([n], pad))
        ROTATIONS[rotation](path)
        append(path, lines([n + 1, n + 2], pad))
        reader.take()
        append(path, lines([n + 3], pad))
    assert reader.take() == list(range(13))
    assert b"".join(segment.read(0, segment.size) for segment in reader.sources.segments) == lines(
        range(13), pad
    )


@pytest.mark.parametrize("rotation", ["rename", "copy and truncate", "delete"])
def test_rotation_is_reported(follow, path, rotation):
    path.write_bytes(lines([1]))
    reader = follow(path)
    ROTATIONS[rotation](path)
    reader.take()
    assert [notice.startswith(f"{path} was ") for notice in reader.sources.notices] == [True]
    assert reader.sources.segments[0].retired


@pytest.mark.parametrize("seed", range(25))
def test_any_mix_of_rotations_and_looks_gives_each_record_once(follow, path, spec, seed):
    chance = random.Random(seed)
    path.touch()
    reader, pad = follow(spec), chance.choice([0, 3000])
    for n in range(25):
        append(path, lines([n], pad))
        if chance.random() < 0.4:
            old = chance.choice([rename, copy_and_truncate])(path)
            if chance.random() < 0.5:
                reader.take()
            if chance.random() < 0.4:
                compress(old)
        if chance.random() < 0.5:
            reader.take()
    assert sorted(reader.take()) == list(range(25))


def test_a_file_that_was_empty_at_launch_is_filled_and_truncated_unseen(follow, path, spec):
    path.touch()
    reader = follow(spec)
    append(path, lines([1]))
    copy_and_truncate(path)
    append(path, lines([2]))
    assert sorted(reader.take()) == [1, 2]


def test_a_copy_that_is_seen_before_the_truncation_is_not_read_twice(follow, path, spec):
    path.write_bytes(lines([1, 2]))
    reader = follow(spec)
    copy = shift(path)
    copy.write_bytes(lines([1]))
    reader.take()
    append(path, lines([3]))
    shutil.copy(path, copy)
    os.truncate(path, 0)
    append(path, lines([4]))
    assert reader.take() == [1, 2, 3, 4]


def test_a_record_between_the_copy_and_the_truncation_is_not_read_twice(follow, path, spec):
    path.write_bytes(lines([1]))
    reader = follow(spec)
    shutil.copy(path, shift(path))
    append(path, lines([2]))
    reader.take()
    path.write_bytes(lines([3]))
    assert reader.take() == [1, 2, 3]
    assert reader.sources.segments[0].read(0, len(lines([1]))) == lines([1])


def test_a_writer_that_is_slow_to_reopen_is_still_read(follow, path, spec):
    with open(path, "ab", buffering=0) as writer:
        writer.write(lines([1]))
        reader = follow(spec)
        rename(path)
        append(path, lines([2]))
        reader.take()
        writer.write(lines([3]))
    assert reader.take() == [1, 2, 3]


def test_a_writer_that_keeps_its_offset_after_a_truncation_is_still_read(follow, path):
    with open(path, "wb", buffering=0) as writer:
        writer.write(lines([1], 2 << 20))
        reader = follow(path)
        reader.take()
        os.truncate(path, 0)
        writer.write(lines([2]))
    assert reader.take() == [1, 2]


def test_overwritten_bytes_are_gone_and_never_mistaken_for_the_old(follow, path):
    path.write_bytes(lines([1]))
    reader = follow(path)
    reader.take()
    path.write_bytes(lines([2, 3]))
    with pytest.raises(Gone):
        reader.sources.segments[0].read(0, 10)
    assert reader.take() == [1, 2, 3]
    assert "truncated or overwritten" in reader.sources.notices[0]


def test_a_file_that_starts_as_a_dropped_one_did_is_still_read(follow, path):
    path.write_bytes(b"starting up\n")
    reader = follow(path)
    path.unlink()
    reader.take()
    reader.sources.drop(reader.sources.segments[0])
    path.write_bytes(b"starting up\n" + lines([1]))
    assert reader.take() == [1]


def test_a_read_finds_the_copy_by_itself(follow, path):
    path.write_bytes(lines([1]))
    segment = follow(path).sources.segments[0]
    copy_and_truncate(path)
    assert segment.read(0, segment.size) == lines([1])


def test_a_repointed_symlink(follow, path):
    for name, number in (("a", 1), ("b", 3)):
        path.with_name(name).write_bytes(lines([number]))
    path.symlink_to("a")
    reader = follow(path)
    append(path, lines([2]))
    path.unlink()
    path.symlink_to("b")
    assert reader.take() == [1, 2, 3]


def test_older_rotations_and_other_workers_files_stay_out(follow, path):
    path.write_bytes(lines([7]))
    rename(path)
    append(path, lines([1]))
    reader = follow(path)
    path.with_name("traces-2.jsonl").write_bytes(lines([8]))
    rename(path)
    append(path, lines([2]))
    assert reader.take() == [1, 2]


def test_new_files_join_a_folder_even_if_they_start_like_another(follow, path):
    banner = b"starting up\n" * 500
    path.write_bytes(banner + lines([1]))
    reader = follow(path.parent)
    (path.parent / "day").mkdir()
    (path.parent / "day/more").write_bytes(banner)
    assert reader.take() == [1]
    append(path.parent / "day/more", lines([2]))
    assert reader.take() == [1, 2]


def test_a_compressed_file_that_is_still_being_written(follow, path):
    packer = zlib.compressobj(wbits=31)
    path.touch()
    reader = follow(path)
    for n in (1, 2):
        append(path, packer.compress(lines([n])) + packer.flush(zlib.Z_SYNC_FLUSH))
        assert reader.take()[-1] == n


def test_a_named_pipe_is_followed_to_its_end(follow, path):
    os.mkfifo(path)
    reader = follow(path)
    with open(path, "wb", buffering=0) as writer:
        writer.write(lines([1]))
        assert (reader.until_count(1), reader.sources.state) == ([1], "live")
    reader.until(lambda: reader.sources.state == "ended")
    assert not reader.sources.refresh()


def test_a_spool_can_give_back_what_was_read(follow, path):
    path.write_bytes(gzip.compress(lines(range(6), 1 << 20)))
    (segment,) = follow(path).sources.segments
    mark = segment.mark(segment.size)
    segment.release(segment.size)
    assert segment.holds(mark) and segment.line_at(segment.size) == 7
    with pytest.raises(Gone):
        segment.read(2 << 20, 10)


def test_a_write_ends_the_wait_with_no_polling(follow, path, monkeypatch):
    monkeypatch.setattr(package, "_POLL_SECONDS", 600)
    path.touch()
    sources = follow(path).sources
    waiter = threading.Thread(target=sources.wait, daemon=True)
    waiter.start()
    for _ in range(600):
        append(path, b"\n")
        waiter.join(0.05)
    assert not waiter.is_alive()


def test_data_appears_with_no_file_events(follow, path, monkeypatch):
    monkeypatch.setattr(Sources, "_watch", lambda self: None)
    path.touch()
    reader = follow(path)
    threading.Timer(0.05, append, (path, lines([1]))).start()
    assert reader.until_count(1) == [1]


@pytest.mark.parametrize("rotation", [name for name in ROTATIONS if name != "delete"])
def test_marks_resume_after_rotations_that_nobody_saw(follow, path, spec, rotation):
    path.write_bytes(lines([1]))
    first = follow(spec)
    first.take()
    saved = msgspec.json.encode([segment.mark(framer.offset) for segment, framer in first.framers.items()])
    for n in (2, 3):
        append(path, lines([n]))
        ROTATIONS[rotation](path)
    append(path, lines([4]))
    assert sorted(follow(spec, msgspec.json.decode(saved, type=list[Mark])).take()) == [2, 3, 4]


@pytest.mark.parametrize("rotate", [rename, copy_and_truncate])
def test_a_dropped_file_does_not_come_back_when_it_is_compressed(follow, path, spec, rotate):
    path.write_bytes(lines([1]))
    reader = follow(spec)
    old = rotate(path)
    reader.take()
    reader.sources.drop(reader.sources.segments[0])
    reader.take()
    compress(old)
    append(path, lines([2]))
    rename(path)
    assert reader.take() == [1, 2]
