import json
import os
import subprocess

import pytest

from benchmarks.triage import TRACETUI, append
from tests.triage.runs import finder, link, payment, triage
from tracetui import provenance
from tracetui.cli import main


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    append(tmp_path / "traces.jsonl", [*payment("bad"), *payment("good", error="")])
    return tmp_path / "traces.jsonl"


def test_json_is_the_walk_object_with_its_key(path, capsys):
    status, [alert], notices = triage(capsys, path)
    main(["walk", str(path), "--json"])
    assert alert == json.loads(capsys.readouterr().out) | {"key": "bad", "revision": 1, "complete": True}
    assert (status, notices) == (0, "")


def test_text_ends_with_the_groups(path, capsys):
    main(["triage", str(path)])
    assert capsys.readouterr().out.splitlines()[-3:] == [
        "1 of 2 runs failed",
        "  1 of 1 entered at lookup.account",
        "100% traced, 0% fabricated, 0% unknown",
    ]


def test_no_failure_is_nothing_found(tmp_path, capsys):
    append(tmp_path / "green.jsonl", payment("good", error=""))
    assert triage(capsys, tmp_path / "green.jsonl") == (1, [], "tracetui: no run failed\n")


def test_a_caller_that_got_over_its_sub_agents_failure_is_an_incident_apart(tmp_path, capsys):
    append(tmp_path / "t", [*finder("sub", "no book BK-2291"), *payment("caller", links=link("sub", "r"))])
    assert [alert["key"] for alert in triage(capsys, tmp_path / "t")[1]] == ["sub", "caller"]


def test_a_walk_that_crashes_still_alerts(path, capsys, monkeypatch):
    monkeypatch.setattr(provenance, "walk", lambda *_, **__: 1 / 0)
    [alert] = triage(capsys, path)[1]
    assert (alert["verdict"], alert["symptom"]["message"]) == ("unknown", "no account ACC-4471")


def test_the_command_gets_the_masked_alert_on_its_standard_input(path, capsys):
    secret = "sk-" + "A1b2" * 8
    append(path, payment("$(touch x)", account=secret, error="\x1b[2J refused {}"))
    status, alerts, _ = triage(capsys, path, "--exec", "cat > got.$$")
    bodies = [file.read_text() for file in path.parent.glob("got.*")]
    sent = sorted(map(json.loads, bodies), key=lambda alert: alert["key"], reverse=True)
    assert status == 0
    assert all("  origin  : " in alert.pop("text") for alert in sent)
    assert sent == sorted(alerts, key=lambda alert: alert["key"], reverse=True)
    assert not any(secret in body or "\x1b" in body for body in bodies)
    assert not (path.parent / "x").exists()


def test_a_command_that_hangs_is_stopped_and_tried_again(path, capsys):
    command = "test -e tried || { touch tried; sleep 600; }; cat > got"
    status, _, notices = triage(capsys, path, "--exec", command, "--exec-timeout", 1)
    assert (status, json.loads((path.parent / "got").read_text())["key"]) == (0, "bad")
    assert "was stopped after 1 s" in notices


def test_a_command_that_always_fails_fails_the_run(path, capsys):
    status, alerts, notices = triage(capsys, path, "--exec", "false")
    assert (status, len(alerts)) == (2, 1)
    assert notices.endswith("1 alert not delivered after 3 tries\n")


@pytest.mark.parametrize(
    "flags",
    [
        ["--state", "s"],
        ["--follow", "--annotate", "out"],
        ["--exec", " "],
        ["new", "--follow", "--state", "./new"],
    ],
)
def test_flags_that_could_not_do_what_they_say_are_refused(path, capsys, flags):
    assert triage(capsys, path, *flags)[:2] == (2, [])


def test_a_closed_output_costs_neither_the_copy_nor_the_delivery(path):
    reader, writer = os.pipe()
    os.close(reader)
    subprocess.run([*TRACETUI, "triage", path, "--annotate", "out", "--exec", "cat > got"], stdout=writer)
    os.close(writer)
    assert "tracetui.verdict" in (path.parent / "out").read_text()
    assert json.loads((path.parent / "got").read_text())["key"] == "bad"
