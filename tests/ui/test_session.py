"""Whole incidents, from real files to the screen's text."""

import json
import os
import re
import shlex
import stat
import threading

import pytest

from tests.store import traffic
from tests.triage.runs import payment
from tests.ui.desk import CLAIMS, DEADLINE, SAMPLES, Desk, claims_as, span
from tracetui.cli import main
from tracetui.fleet import sample
from tracetui.store import Store
from tracetui.ui import answers, export
from tracetui.ui.rows import Question
from tracetui.ui.state import State


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(tmp_path, *lines):
    path = tmp_path / "trace.jsonl"
    with path.open("a") as file:
        file.writelines(lines)
    return path


def test_each_hop_says_why_it_holds():
    with Desk(CLAIMS) as desk:
        for number, hop in enumerate(desk.state.path, 1):
            assert f"hop {number} of 5 {hop.link}: {hop.why}" in " ".join(desk.screen.split())
            desk.press("b")
        assert "ocr_document" in desk.row_with("▶")


def test_a_dead_branch_gives_its_reason():
    with Desk(CLAIMS) as desk:
        desk.press("b [")
        assert desk.state.on_branch.state == "ruled_out"
        assert desk.state.on_branch.reason in " ".join(desk.screen.split())


def test_search_completes_marks_and_walks():
    with Desk(CLAIMS) as desk:
        assert "Tab POL-55310" in desk.press("/ 'pol-5'")
        desk.press("tab enter")
        assert "fetch_claim" in desk.row_with("TRACED")
        assert desk.press("n") and desk.at == "b2"
        assert "ocr_document" in desk.press("u").splitlines()[1]
        assert "ABSENT" in desk.press("/ '2050' enter")


def test_n_with_an_empty_bar_goes_through_the_carriers_of_the_hops_value():
    with Desk(CLAIMS) as desk:
        assert "/ 205" in desk.press("o n")
        assert desk.at in ("f0", "f2")


def test_any_value_in_the_detail_pane_can_be_walked():
    with Desk(CLAIMS) as desk:
        desk.press("b b tab w")
        assert desk.state.question == ("9b40c1d5", "f2", "20500")
        desk.press("tab k l w")
        assert "bonnet" in desk.row_with("TRACED")


def test_a_value_in_a_final_answer_can_be_walked(tmp_path):
    (tmp_path / "chat.json").write_text(
        '[{"role": "user", "content": "Please open a ticket."},'
        ' {"role": "assistant", "content": "Done. It took 2 tries, and your ticket is T-4471."}]'
    )
    with Desk(tmp_path / "chat.json", size=(160, 48)) as desk:
        desk.press("tab l l l w")
        assert "T-4471" in desk.row_with("FABRICATED")


def test_x_never_overwrites_is_private_and_matches_walk(tmp_path, capsys):
    (tmp_path / "tracetui-9b40c1d5.txt").symlink_to(tmp_path / "elsewhere")
    with Desk(CLAIMS) as desk:
        assert "Saved tracetui-9b40c1d5-2.txt" in desk.press("x")
    saved = tmp_path / "tracetui-9b40c1d5-2.txt"
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600
    assert not (tmp_path / "elsewhere").exists()
    main(["walk", str(CLAIMS)])
    assert saved.read_text() == capsys.readouterr().out


def test_a_trace_id_cannot_steer_the_files_name(tmp_path):
    with Desk(written(tmp_path, claims_as("../../up/.x"))) as desk:
        desk.press("x")
    assert [path.name for path in tmp_path.glob("*.txt")] == ["tracetui-_up_x.txt"]


def test_where_x_cannot_write_it_offers_the_pager(tmp_path):
    (tmp_path / "gone").mkdir()
    os.chdir(tmp_path / "gone")
    (tmp_path / "gone").rmdir()
    with Desk(CLAIMS) as desk:
        assert "p opens it in the pager" in " ".join(desk.press("x").split())


def test_a_run_that_raised_nothing_opens_on_its_finding_and_exports_the_audit():
    with Desk(SAMPLES / "refund.steps.jsonl") as desk:
        assert "step 7 repeats step 4" in desk.row_with("REPEAT")
        assert "repeat" in desk.row_with("▶")
        desk.press("y")
        assert "never passed in" in desk.copied[0]
        assert "3 of 3" in desk.copied[0]


def test_consumed_by_edges_are_drawn_and_followed_both_ways():
    with Desk(SAMPLES / "refund.steps.jsonl", size=(100, 40)) as desk:
        desk.press("a")
        assert "╭─   2 order_lookup" in desk.screen
        assert "│    4 issue_refund" in desk.screen
        assert "╰›   8 close_ticket" in desk.screen
        assert "3 refund_policy" in (desk.press("<") and desk.row_with("▶"))
        assert "4 issue_refund" in (desk.press(">") and desk.row_with("▶"))
        assert "Nothing on record consumed this step" in desk.press(">")


def test_unknown_says_how_to_record_what_is_missing():
    with Desk(SAMPLES / "unknown.jsonl", size=(160, 48)) as desk:
        assert "s lists what the record lacks" in desk.screen
        assert desk.state.walk.missing[0].fix[:30] in " ".join(desk.press("s").split())


def test_an_empty_file_is_waited_for_and_its_failure_walked_on_arrival(tmp_path):
    lines = CLAIMS.read_text().splitlines(keepends=True)
    with Desk(written(tmp_path)) as desk:
        assert "WAITING" in desk.screen
        written(tmp_path, *lines[:12])
        assert "ocr_document" in desk.wait("12 spans so far")
        written(tmp_path, *lines[12:])
        assert "write_decision" in desk.wait("TRACED", lambda: desk.at == "i2")


def test_a_missing_file_is_named_and_waited_for(tmp_path):
    with Desk(tmp_path / "trace.jsonl", size=(200, 24)) as desk:
        assert "trace.jsonl" in desk.row_with("WAITING")
        written(tmp_path, CLAIMS.read_text())
        assert "ocr_document" in desk.wait("TRACED")


def test_a_broken_line_is_counted_and_placed(tmp_path):
    with Desk(written(tmp_path, '{"name": "cut\n', CLAIMS.read_text())) as desk:
        assert "1 unreadable" in desk.screen.splitlines()[0]
        assert "Skipped line 1 of trace.jsonl" in desk.screen


def test_a_provisional_answer_has_a_chain_and_a_suspect_but_no_verdict():
    with Store([str(CLAIMS)]) as store:
        run = store.latest()
        (answer,) = answers.answer(store, run, Question(run.trace_id), True, None, None)
    assert answer.headline[:3] == ("PROVISIONAL", "-4500 ← 20500 ← 205", "first suspect: ocr_document")
    assert answer.walk.origin is None
    printed = export.text(State(["claims.jsonl"], answer=answer))
    assert "Provisional" in printed
    assert "TRACED" not in printed
    assert "origin" not in {role.name for role in answer.roles.values()}


def test_once_the_user_has_moved_new_spans_and_failures_leave_the_cursor_alone(tmp_path):
    def calls(numbers):
        return [span(f"s{n}", f"tool.call{n}", n) for n in numbers]

    with Desk(written(tmp_path, *calls(range(1000, 1040)))) as desk:
        before = desk.press("k k k k").splitlines()[4:15]
        written(tmp_path, *calls(range(500)), *calls(range(2000, 2500)), claims_as("late"))
        after = desk.wait("1 new", lambda: len(desk.state.rows) == 1040).splitlines()[4:15]
        assert desk.at == "s1035"
        names = [[row.split()[2:3] for row in rows if "▶" not in row] for rows in (before, after)]
        assert names[0] == names[1]
        assert "ocr_document" in desk.press("F") + desk.wait("TRACED")


def test_e_goes_through_a_runs_failures_and_then_the_other_runs(tmp_path):
    failures = [span(name, f"tool.{name}", n, error=f"no ID-{n}") for n, name in enumerate(("one", "two"), 1)]
    path = written(tmp_path, claims_as("a", 1), claims_as("b", 2), *failures, span("root", "run.x", 0))
    with Desk(path) as desk:
        stops = [desk.press(key) and (desk.state.answer.run.trace_id, desk.at) for key in "EEEEe"]
    assert stops == [("t1", "one"), ("b", "i2"), ("a", "i2"), ("t1", "two"), ("a", "i2")]


def test_the_command_line_names_a_run_by_label_and_a_value():
    with Desk(CLAIMS, trace="CLM-91077", value="25000") as desk:
        assert "fetch_claim" in desk.row_with("TRACED")
    with Desk(CLAIMS, trace="nope") as desk:
        assert "nope" in desk.row_with("WAITING")
        assert "TRACED" in desk.press("r enter")


@pytest.mark.parametrize("few", [0, 1000], ids=["groups come later", "groups come at once"])
def test_a_fleet_is_grouped_filtered_compared_and_searched(tmp_path, monkeypatch, few):
    monkeypatch.setattr("tracetui.ui.answers._FEW_SUSPECTS", few)
    with Desk(written(tmp_path, *sample.lines()), size=(160, 48)) as desk:
        desk.press("r")
        assert "entered at ocr_document.damage_area_cm2" in desk.row_with("▶")
        assert "✓" not in desk.press("enter")
        desk.press("enter o")
        assert "unusually low" in desk.row_with("usually")
        assert "▲" in desk.screen
        run = desk.state.answer.run.summary
        assert run.trace_id[:8] in desk.press("v").partition("runs that carry")[2]
        assert "runs · 1 of " in desk.press(f"r escape / '{run.label}' enter")


def test_the_run_list_reads_the_runs_in_view_and_a_filter_reads_the_rest(tmp_path, monkeypatch):
    monkeypatch.setattr("tracetui.ui.fetch.ENOUGH_RUNS", 10**6)
    with Desk(written(tmp_path, traffic.lines(*map(traffic.run, range(400))))) as desk:
        assert "invoice INV-399," in desk.press("r")
        entries = desk.state.page.runs
        assert sum(bool(entry.summary) for entry in entries) < 100
        assert "invoice INV-0," in desk.press("G")
        assert "  …" not in desk.screen
        assert not entries[200].summary
        assert "runs · 1 of 400" in desk.press("/ 'INV-199,'")
        desk.press("enter enter")
        assert desk.state.answer.run.trace_id == traffic.trace_id(199)


def test_a_big_payload_opens_on_its_start_and_on_the_value(tmp_path):
    path = written(
        tmp_path,
        span("a", "tool.read", 1, tool_output={"text": "some words " * 50_000 + "see R-777 now"}),
        span("b", "tool.list", 2, tool_output=[{"id": f"R-{n}"} for n in range(900)]),
        span("c", "tool.pay", 3, error="no row R-777", tool_input={"id": "R-777"}),
    )
    with Desk(path, size=(160, 60)) as desk:
        assert "id: R-777" in desk.press("k")
        assert "879 more" in desk.screen
        assert "R-777" in desk.press("k").partition("… ")[2][:400]
        assert "more characters" in desk.screen


def test_spans_nested_thousands_deep_open_and_fold(tmp_path):
    nested = [span(f"s{n}", f"tool.t{n}", n, parent=f"s{n - 1}") for n in range(3000)]
    with Desk(written(tmp_path, *nested)) as desk:
        assert "t2999" in desk.row_with("▶")
        desk.press("g h")
        assert len(desk.state.rows) == 1


def test_what_a_parent_totals_is_not_counted_twice(tmp_path):
    usage = {"gen_ai.request.model": "m", "gen_ai.usage.input_tokens": 600, "gen_ai.usage.cost": 0.25}
    calls = [span(f"m{n}", "llm.completion", n, **usage) for n in (1, 2)]
    with Desk(written(tmp_path, *calls, span("root", "run.x", 0, run_cost_usd=0.5)), size=(160, 48)) as desk:
        assert "1,200 tokens  $0.50" in desk.screen.splitlines()[0]
        assert "600 tokens in" in desk.press("G")


def test_keys_work_while_an_export_is_written_and_quitting_waits_for_it(tmp_path, monkeypatch):
    release, text = threading.Event(), export.text
    monkeypatch.setattr(export, "text", lambda state: release.wait(DEADLINE) and text(state))
    with Desk(SAMPLES / "refund.steps.jsonl") as desk:
        desk.session.press("x", "k", "q")
        for _ in range(10):
            desk.session.tick()
        assert (desk.state.step.number, desk.effects, list(tmp_path.iterdir())) == (6, [], [])
        release.set()
        desk.wait(until=lambda: desk.effects == ["quit"])
    assert "never passed in" in (tmp_path / "tracetui-refund-trial-3.txt").read_text()


def test_a_step_whose_contract_is_whole_is_not_said_to_lack_anything():
    with Desk(SAMPLES / "refund.steps.jsonl") as desk:
        assert "r-992" in desk.screen
        assert "not on record" not in desk.screen
        assert "left unknown" not in desk.screen


def test_a_group_opens_on_its_run_and_a_small_screen_shows_the_origins_histogram(tmp_path):
    with Desk(written(tmp_path, *sample.lines())) as desk:
        desk.press("r enter")
        assert "✗" in desk.row_with("▶")
        desk.press("enter o")
        assert "damage_area_cm2: 205, unusually" in desk.screen
        assert "▲" in desk.screen


@pytest.mark.parametrize("sample", [CLAIMS, SAMPLES / "refund.steps.jsonl"])
def test_an_exported_audit_ends_with_the_command_that_gives_it_again(sample, capsys):
    with Desk(sample) as desk:
        assert re.search(r"consumed \d+ results, consumed by \d+ step", desk.press("a"))
        desk.press("y")
    report, _, command = desk.copied[0].partition("to reproduce")
    assert main(shlex.split(command)[1:]) == 0
    assert set(report.splitlines()) <= set(capsys.readouterr().out.splitlines())


@pytest.mark.parametrize("value", ["3f2b8c1e-9a4d-4e7b-8c55-0d1e2f3a4b5c", "7" + "内部\x1b" * 9])
def test_a_long_value_leaves_room_for_the_spans_name_and_part(tmp_path, value):
    with Desk(written(tmp_path, *(json.dumps(one) + "\n" for one in payment("t", account=value)))) as desk:
        assert re.search("◆ +1 lookup .*origin", desk.screen)
        assert re.search("✗ +2 pay .*symptom", desk.screen)
