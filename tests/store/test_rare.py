"""A search skips the index only where the index could add nothing to its answer."""

import gzip
import json

import pytest

from tests.store.traffic import lines, run, trace_id, transcript, write
from tracetui.store import Store, rare

ORDINARY = lines(*map(run, range(60)))


@pytest.fixture(autouse=True)
def any_size(small_blocks, monkeypatch):
    monkeypatch.setattr(rare, "LEAST_BYTES", 0)


def searched(path, needle):
    with Store([str(path)]) as store:
        return list(store.map(lambda run: run.trace_id, [needle])), store.ready, len(store.damage)


def test_a_value_in_one_run(tmp_path):
    assert searched(write(tmp_path / "t", ORDINARY), b"inv-41,") == ([trace_id(41)], False, 0)


def test_a_value_in_many_runs(tmp_path):
    found, indexed, _ = searched(write(tmp_path / "t", ORDINARY), b"invoice")
    assert (len(found), indexed) == (60, True)


def test_a_broken_record_with_the_value_is_reported(tmp_path):
    path = write(tmp_path / "t", ORDINARY + '{"note": "INV-41, and then\n')
    assert searched(path, b"inv-41,") == ([trace_id(41)], True, 1)


def test_a_broken_record_of_a_run_with_the_value_is_reported(tmp_path):
    path = write(tmp_path / "t", ORDINARY + f'{{"traceId": "{trace_id(41)}", "na\n')
    assert searched(path, b"inv-41,") == ([trace_id(41)], True, 1)


def test_a_compressed_file_that_stops_short_is_reported(tmp_path):
    (tmp_path / "t").write_bytes(gzip.compress(ORDINARY.encode())[:-40])
    found, indexed, damage = searched(tmp_path / "t", b"inv-3,")
    assert (found, indexed) == ([trace_id(3)], True)
    assert damage


def test_runs_that_go_by_their_index(tmp_path):
    path = write(tmp_path / "t", "".join(json.dumps(transcript(f"Pay INV-{n}.")) + "\n" for n in range(60)))
    assert searched(path, b"inv-41.") == (["41"], True, 0)
