import gzip
import json
import os
import subprocess

import pytest

from benchmarks.triage import Service, accept, append
from tests.triage.runs import finder, link, model, payment, root, tool, triage


@pytest.fixture
def path(tmp_path):
    return tmp_path / "traces.jsonl"


def settled(service, path):
    """The alerts so far. A last failed run is written and waited for, so none of them is still to come."""
    marker = f"marker-{service.count}"
    later = [s | {k: s[k] + 9000 for k in ("start_time", "end_time")} for s in payment(marker)]
    append(path, later)
    service.until(lambda: any(alert["trace_id"] == marker for alert in service.alerts))
    return [alert for alert in service.alerts if not alert["trace_id"].startswith("marker")]


def told(alerts):
    return [(a["trace_id"], a["key"], a["revision"], a["origin"] and a["origin"]["tool"]) for a in alerts]


def test_a_fleet_gets_one_right_alert_for_each_failure_through_rotations_and_a_kill(tmp_path):
    assert "30 failed" in accept(tmp_path, 300, quiet=3)


def test_history_pages_nobody_and_a_run_that_straddles_the_launch_is_walked_whole(tmp_path, path):
    straddling = payment("straddling")
    append(path, [*payment("old"), *payment("crashed")[:-1], *straddling[:-1]])
    with path.open("a") as file:
        file.write(json.dumps(straddling[-1])[:40])
    with Service(tmp_path, path, "--quiet-time", 0.05) as service:
        with path.open("a") as file:
            file.write(json.dumps(straddling[-1])[40:] + "\n")
        append(path, payment("old")[:1])
        assert told(settled(service, path)) == [("straddling", "straddling", 1, "lookup")]


def test_it_says_when_history_holds_no_spans(tmp_path, path):
    path.write_text('{"level": "info", "msg": "started"}\n')
    with Service(tmp_path, path) as service:
        service.until(lambda: "no spans" in service.notices)
        assert settled(service, path) == []


def test_green_and_recovered_runs_and_a_run_written_twice_add_no_alert(tmp_path, path):
    retry = tool("retried", "pay", (34, 35), {"account": "ACC-4471"}, "paid") | {"span_id": "again"}
    with Service(tmp_path, path) as service:
        append(path, [*payment("green", error=""), retry, *payment("retried"), *payment("bad")])
        settled(service, path)
        append(path, payment("bad"))
        assert told(settled(service, path)) == [("bad", "bad", 1, "lookup")]


def test_a_root_that_does_not_come_gives_an_incomplete_alert_and_revises_it_if_it_does(tmp_path, path):
    spans = payment("slow")
    with Service(tmp_path, path, "--quiet-time", 0.2) as service:
        append(path, spans[:-1])
        service.until(lambda: service.count)
        append(path, spans[-1:])
        first, second = settled(service, path)
    assert (first["complete"], first["revision"]) == (False, 1)
    assert any("incomplete" in note for note in first["notes"])
    assert (second["complete"], second["revision"], second["key"]) == (True, 2, first["key"])


@pytest.mark.parametrize("linked", ["down", "up", "not at all"])
def test_a_late_sub_agent_revises_the_alert_under_its_key(tmp_path, path, linked):
    with Service(tmp_path, path) as service:
        append(path, payment("caller", links=link("sub", "r") if linked == "down" else []))
        service.until(lambda: service.count)
        append(path, finder("sub", links=link("caller", "lookup") if linked == "up" else []))
        service.until(lambda: service.count > 1)
        alerts = settled(service, path)
    assert told(alerts)[1:] == [("caller", "caller", 2, "ledger")]


@pytest.mark.parametrize("down", [True, False])
@pytest.mark.parametrize("late", [True, False])
def test_a_sub_agent_that_fails_its_caller_is_one_incident(tmp_path, path, down, late):
    sub = finder("sub", "no book BK-2291", links=[] if down else link("caller", "lookup"))
    asked = {"task": "Find the account."}
    lookup = tool("caller", "lookup", (3, 30), asked, error="it failed", links=link("sub", "r") * down)
    caller = [model("caller", "m1", (1, 2)), lookup, root("caller", (0, 35))]
    with Service(tmp_path, path) as service:
        append(path, caller if late else sub)
        service.until(lambda: service.count)
        append(path, sub if late else caller)
        alerts = settled(service, path)
    assert {alert["trace_id"] for alert in alerts} == {"caller", "sub"}
    assert {alert["key"] for alert in alerts} == {"caller" if late else "sub"}
    assert [alert["revision"] for alert in alerts] == list(range(1, len(alerts) + 1))


def test_a_run_outlives_a_truncation_with_no_copy_and_then_a_kill(tmp_path, path):
    spans, arguments = payment("long"), (path, "--state", tmp_path / "state")
    with Service(tmp_path, *arguments) as service:
        append(path, spans[:2])
        settled(service, path)
        path.write_text("")
        append(path, spans[2:4])
        settled(service, path)
        settled(service, path)
    append(path, spans[4:])
    with Service(tmp_path, *arguments) as service:
        assert told(settled(service, path)) == [("long", "long", 1, "lookup")]


def test_a_file_rotated_and_compressed_while_it_was_down_is_finished_first(tmp_path, path):
    spans, arguments = payment("split"), (path, "--state", tmp_path / "state")
    append(path, payment("old"))
    with Service(tmp_path, *arguments) as service:
        assert service.stop() == 0
    append(path, [*payment("missed"), *spans[:3]])
    (tmp_path / "traces.jsonl.1.gz").write_bytes(gzip.compress(path.read_bytes()))
    path.unlink()
    append(path, spans[3:])
    with Service(tmp_path, *arguments) as service:
        alerts = told(settled(service, path))
    assert sorted(alerts) == [("missed", "missed", 1, "lookup"), ("split", "split", 1, "lookup")]


def test_a_source_added_at_a_restart_brings_its_own_history(tmp_path, path):
    append(tmp_path / "other.jsonl", [])
    with Service(tmp_path, path, "--state", "state") as service:
        service.stop()
    append(tmp_path / "other.jsonl", payment("old"))
    with Service(tmp_path, path, "other.jsonl", "--state", "state") as service:
        assert settled(service, path) == []


def test_an_undelivered_alert_survives_a_kill(tmp_path, path):
    with Service(tmp_path, path, "--state", "state", "--exec", "echo pager is down; exit 3") as service:
        append(path, payment("bad"))
        service.until(lambda: "status 3: pager is down" in service.notices)
    with Service(tmp_path, path, "--state", "state", "--exec", "cat > new; mv new got") as service:
        service.until((tmp_path / "got").exists)
        assert service.count == 1
    assert json.loads((tmp_path / "got").read_text())["key"] == "bad"


def test_a_hanging_command_holds_up_no_other_alert_and_ends_with_the_service(tmp_path, path):
    command = "if grep -q stuck; then echo $$ > new; mv new pid; sleep 600; else touch got; fi"
    with Service(tmp_path, path, "--exec", command, "--exec-timeout", 600) as service:
        append(path, payment("stuck"))
        service.until((tmp_path / "pid").exists)
        append(path, payment("next"))
        service.until((tmp_path / "got").exists)
        assert service.stop() == 0
        assert "1 undelivered alert lost" in service.notices
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


def test_a_full_spool_alerts_before_it_drops_and_never_guesses_about_what_it_dropped(tmp_path, path):
    beheaded = payment("beheaded", account="ACC-1")
    beheaded[3]["attributes"]["tool.input"] = {"account": "made-up-9921"}
    beheaded[3]["status"]["message"] = "no account made-up-9921"
    beheaded[2]["attributes"]["gen_ai.input.tool_results"] = []
    with Service(tmp_path, path, "--spool", 0.1) as service:
        append(path, [*payment("waiting")[:-1], *beheaded[:2]])
        append(path, [model(f"open-{number}", "m1", (1, 2)) for number in range(60)])
        service.until(lambda: service.count)
        append(path, beheaded[2:])
        service.until(lambda: service.count > 1)
        assert "the spool is full" in service.notices
        waiting, cut = service.alerts
    assert (waiting["trace_id"], waiting["complete"]) == ("waiting", False)
    assert (cut["trace_id"], cut["verdict"]) == ("beheaded", "unknown")


def test_a_broken_line_is_reported_and_glued_records_are_both_read(tmp_path, path):
    spans = [json.dumps(span) for span in payment("glued")]
    with Service(tmp_path, path) as service:
        path.write_text(
            '{"trace_id": "other", "name": oops}\n' + "\n".join([*spans[:3], spans[3] + spans[4], ""])
        )
        assert told(settled(service, path)) == [("glued", "glued", 1, "lookup")]
        assert "line 1: broken JSON" in service.notices


def test_a_pipe_has_no_history_and_its_end_ends_the_service(tmp_path):
    failed = [{"role": "user", "content": "Go."}, {"role": "tool", "name": "go", "content": "Error: no"}]
    records = [*payment("whole"), *payment("cut")[:-1], {"messages": failed[:1]}, {"messages": failed}]
    with Service(tmp_path, "-", stdin=subprocess.PIPE) as service:
        service.process.communicate("".join(json.dumps(record) + "\n" for record in records).encode(), 60)
        assert service.process.returncode == 0
    assert {a["trace_id"]: a["complete"] for a in service.alerts} == {"whole": True, "cut": False, "1": True}


@pytest.mark.parametrize("together", [False, True], ids=["lines", "one record"])
def test_an_unreadable_span_weakens_its_own_run_only_as_it_does_at_rest(tmp_path, path, capsys, together):
    spans = [*payment("sound"), *payment("hurt")]
    spans[6]["events"] = 5
    append(path, [spans] if together else spans)
    with Service(tmp_path, "-", stdin=subprocess.PIPE) as service:
        service.process.communicate(path.read_bytes(), 60)
        assert service.process.returncode == 0
    for alerts in (service.alerts, triage(capsys, path, "--annotate", tmp_path / "copy")[1]):
        assert {a["trace_id"]: a["verdict"] for a in alerts} == {"sound": "traced", "hurt": "unknown"}
    assert (tmp_path / "copy").read_text().count("tracetui.verdict") == 2
