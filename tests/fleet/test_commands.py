import json
from collections import Counter

import pytest
from msgspec.structs import replace

from benchmarks.triage import append
from tests.triage.runs import payment
from tracetui import fleet, provenance
from tracetui.cli import main
from tracetui.fleet import sample
from tracetui.store import Store


@pytest.fixture(scope="module")
def claims(tmp_path_factory):
    path = tmp_path_factory.mktemp("fleet") / "fleet.jsonl"
    path.write_text("".join(sample.lines()))
    return str(path)


def objects(capsys, *arguments):
    status = main([*map(str, arguments), "--json"])
    return status, [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def planted(*faults):
    return {run.trace_id for run in sample.runs(300) if run.fault in faults}


def test_search_finds_the_green_runs_that_got_the_value_and_no_substring(claims, capsys):
    spans = (span for run in sample.runs(300) for span in run.spans)
    read = {s["trace_id"] for s in spans if s["attributes"].get("ocr.field.damage_area_cm2.value") == 205}
    status, found = objects(capsys, "search", "205.0", claims)
    entered = [row for row in found if row["role"] == "entered"]
    assert (status, {row["trace_id"] for row in found}) == (0, read)
    assert Counter((row["span_id"], row["value"]) for row in entered) == {("t2", "205"): len(read)}
    assert {row["trace_id"] for row in found if row["run_status"] == "ok"} == read & planted(
        "misread and paid"
    )
    main(["search", "205", claims])
    text = capsys.readouterr().out
    assert text.count("nobody was paged") == 3
    assert text.endswith("found in 10 runs: 7 failed, 3 stayed green\n")


def test_search_takes_a_negative_value_and_exits_1_on_nothing(claims, capsys):
    assert {row["field"] for row in objects(capsys, "search", "-4,500", claims)[1]} >= {"payout_cents"}
    assert objects(capsys, "search", "987654321", claims) == (1, [])


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_search_prints_no_credential_and_no_control_character(tmp_path, capsys, flags):
    secret = "sk-" + "A1b2" * 8
    append(tmp_path / "t", payment("\x1b[2J", account=secret))
    assert main(["search", secret, str(tmp_path / "t"), *flags]) == 0
    out = capsys.readouterr().out
    assert secret not in out
    assert "\x1b" not in out


def test_bounds_proposes_a_minimum_area_and_replays_it(claims, capsys):
    status, found = objects(capsys, "bounds", claims)
    [area] = [row for row in found if (row["tool"], row["field"]) == ("estimate_repair", "damage_area_cm2")]
    assert status == 0
    assert 243 < area["schema"]["properties"]["damage_area_cm2"]["minimum"] <= 928
    assert set(area["caught"]) == planted("misread")
    assert set(area["also_rejected"]) == planted("misread and paid")
    assert area["steps_saved"] == area["failures_caught"] == 18
    assert "deductible_cents" not in {row["field"] for row in found}


def test_bounds_proposes_nothing_from_too_few_runs_and_says_so(tmp_path, capsys):
    append(tmp_path / "few", sample.interleaved(sample.runs(30, {"misread": 0.1})))
    assert main(["bounds", str(tmp_path / "few")]) == 1
    heading, *tools = capsys.readouterr().out.splitlines()
    assert heading == "no limit where there are too few green runs to compare with (30 are needed)"
    assert tools[0].startswith("  estimate_repair: claim_id, damage_area_cm2")


def test_bounds_weighs_an_entry_points_arguments_that_the_walk_cannot_follow(tmp_path, capsys):
    for number in range(60):
        asked = {"cents": 12 if number < 5 else 2000 + number}
        lookup = {"tool.call_id": "call_lookup", "tool.input": asked, "tool.output": {"account": "ACC-4471"}}
        _, first, *rest = payment(f"t{number}", "no account {}" * (number < 5))
        append(tmp_path / "t", [first | {"attributes": lookup}, *rest])
    [found] = objects(capsys, "bounds", tmp_path / "t")[1]
    assert (found["tool"], found["field"], found["limit"]) == ("lookup", "cents", {"minimum": 1000})


def test_bounds_proposes_nothing_where_failed_values_are_ordinary(tmp_path, capsys):
    for number in range(80):
        append(
            tmp_path / "t", payment(f"t{number}", "refused {}" * (number % 4 == 0), account=1000 + number * 7)
        )
    assert objects(capsys, "bounds", tmp_path / "t") == (1, [])


def test_the_baseline_marks_an_outlier_and_changes_no_verdict(claims):
    with Store([claims]) as store:
        usual = fleet.baseline(store)
        run = store.run(min(planted("misread")))
        walk = provenance.walk(run, others=store)
        ranked = fleet.rerank(walk, usual, store)
        others = [s for s in walk.suspects if s.tool != "ocr_document"]
        tied = replace(walk, origin=None, suspects=sorted(others, key=lambda s: s.span_id))
        assert fleet.rerank(tied, usual, store).suspects[0].tool == "estimate_repair" != tied.suspects[0].tool
    area = next(c for c in usual.compare(run.by_id["t3"]) if c.field == "damage_area_cm2")
    assert (area.unusual, area.mark, sum(area.bins)) == ("low", 0, area.runs)
    assert (ranked.verdict, ranked.origin, ranked.suspects[0]) == (walk.verdict, walk.origin, walk.origin)
