import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from benchmarks.triage import Service, append
from tests.triage.runs import finder, link, payment
from tracetui.formats.framing import Batch
from tracetui.model import TraceError
from tracetui.sources import Segment
from tracetui.triage import spool, state
from tracetui.triage.filing import Filer
from tracetui.triage.state import Known, State

FROZEN = Path(__file__).parent / "version-1"


def test_a_version_1_file_still_resumes(tmp_path):
    """Its process had alerted on `sent` but not delivered it, and had read all of `open` but the root."""
    for packed in FROZEN.iterdir():
        (tmp_path / packed.stem).write_bytes(gzip.decompress(packed.read_bytes()))
    append(tmp_path / "traces.jsonl", [*payment("sent"), payment("open")[-1]])
    with Service(tmp_path, "traces.jsonl", "--state", "state", "--exec", "cat >> got") as service:
        got = tmp_path / "got"
        service.until(lambda: got.exists() and got.read_text().count("\n") == 2)
        assert [(alert["key"], alert["origin"]["tool"]) for alert in service.alerts] == [("open", "lookup")]
    assert {json.loads(line)["key"] for line in got.read_text().splitlines()} == {"sent", "open"}


def test_only_the_owner_can_read_it(tmp_path):
    (tmp_path / "state").touch(0o644)
    with closing(State(str(tmp_path / "state"))) as saved:
        saved.commit("{}")
        assert {file.stat().st_mode & 0o777 for file in tmp_path.iterdir()} == {0o600}


def test_what_is_not_committed_is_not_kept(tmp_path):
    with closing(State(str(tmp_path / "state"))) as saved:
        saved.post("kept \ud800", "{}")
        saved.commit('"first"')
        saved.post("lost", "{}")
    with closing(State(str(tmp_path / "state"))) as saved:
        assert [letter.key for letter in saved.letters_due(0, 9)] == ["kept \ud800"]
        assert saved.checkpoint() == '"first"'


def test_two_services_cannot_share_a_file(tmp_path):
    with closing(State(str(tmp_path / "state"))), pytest.raises(TraceError, match="in use"):
        State(str(tmp_path / "state"))


@pytest.mark.parametrize(
    ("change", "message"), [("user_version = 2", "version 2"), ("application_id = 7", "another program")]
)
def test_another_database_is_refused(tmp_path, change, message):
    State(str(tmp_path / "state")).close()
    with closing(sqlite3.connect(tmp_path / "state")) as database:
        database.execute(f"PRAGMA {change}")
    with pytest.raises(TraceError, match=message):
        State(str(tmp_path / "state"))


def test_a_trace_file_named_by_mistake_is_left_alone(tmp_path):
    append(path := tmp_path / "traces.jsonl", payment("bad"))
    before = path.read_bytes(), path.stat().st_mode
    with pytest.raises(TraceError, match="cannot be used as a state file"):
        State(str(path))
    assert (path.read_bytes(), path.stat().st_mode) == before


def test_a_revision_waits_for_the_alert_before_it_and_holds_up_no_other():
    with closing(State()) as saved:
        for key, body in (("a", "first"), ("a", "second"), ("b", "other")):
            saved.post(key, body)
        first = saved.letters_due(0, 9)[0]
        saved.postpone(first, 50)
        assert [letter.body for letter in saved.letters_due(10, 9)] == ["other"]
        saved.delivered(first)
        assert [letter.body for letter in saved.letters_due(10, 9)] == ["second", "other"]


def test_only_the_latest_runs_are_remembered(monkeypatch):
    monkeypatch.setattr(state, "REMEMBERED", 3)
    with closing(State()) as saved:
        for name in "abcde":
            saved.remember(name, Known(name))
        assert [saved.known(name).key for name in "abcde"] == ["", "", "c", "d", "e"]


def test_the_spool_stays_under_its_cap_and_keeps_the_sub_agent_of_a_run_that_is_going():
    with closing(State()) as saved:
        held = spool.Spool(saved, 200_000)
        filer = Filer(held, 0, False, print)

        def write(spans):
            records = [json.dumps(span).encode() for span in spans]
            list(filer.file(Segment("traces", -1), Batch(records=records), history=False))
            for run in held.excess(100_000):
                held.drop(run)
            held.save()

        write([*finder("sub"), *payment("caller", links=link("sub", "r"))[:2]])
        for number in range(300):
            write(payment(f"green-{number}", error=""))
        assert 0 < sum(len(body) for _, _, body in saved.records()) < held.size <= 200_000
        assert len(held.get("sub").steps) == 3
        assert held.get("green-0") is None
