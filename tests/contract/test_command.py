import json

import pytest

import tracetui
from tests.contract.cases import SAMPLES, refund
from tracetui.cli import main


@pytest.fixture
def audit(capsys, tmp_path):
    def run(source, *flags, status=0):
        if isinstance(source, list):
            lines, source = source, tmp_path / "steps.jsonl"
            source.write_text("".join(json.dumps(record) + "\n" for record in lines))
        assert main(["audit", str(source), *flags]) == status
        out = capsys.readouterr().out
        return [json.loads(line) for line in out.splitlines()] if "--json" in flags else out

    return run


def trials(*changes):
    return [
        record | {"trace_id": f"t{n}"} | change for n, change in enumerate(changes) for record in refund()
    ]


def test_the_legacy_log_gives_three_unknowns(audit):
    (run,) = audit(SAMPLES / "refund.legacy.log", "--json")
    (finding,) = [f for f in run["findings"] if (f["earlier_step"], f["step"]) == (4, 7)]
    assert [finding[h]["verdict"] for h in ("H1", "H2", "H3")] == ["unknown"] * 3
    assert run["next"] == "instrument"
    assert all("present" not in step["fields"].values() and not step["consumed"] for step in run["steps"])


def test_the_step_records_decide_in_three_trials_of_three(audit):
    runs = audit(SAMPLES / "refund.steps.jsonl", "--json")
    assert [run["trace_id"] for run in runs] == [f"refund-trial-{n}" for n in (1, 2, 3)]
    for run in runs:
        (finding,) = run["findings"]
        assert [finding[h]["verdict"] for h in ("H1", "H2", "H3")] == ["supported", "ruled_out", "ruled_out"]
        assert (run["steps"][6]["consumed"], run["steps"][1]["consumed_by"]) == ([2, 3], [3, 4, 5, 6, 7])
        assert run["trials"]["findings"] == [{"tool": "issue_refund", "appears_in": 3, "holds": True}]
        assert run["next"] == "repair"


def test_trials_hold_only_when_three_share_their_pins(audit):
    assert "one run" in audit(trials({}, {}, {}), "--trace", "t1", "--trace", "t1")
    assert "fewer than 3" in audit(trials({}, {}))
    text = audit(trials({}, {}, {"prompt_rev": "support/v10"}))
    assert "pins differ in prompt revision" in text
    assert "not established" in text
    unpinned = [{key: value for key, value in r.items() if key != "sampling"} for r in trials({}, {}, {})]
    result = audit(unpinned, "--json")[0]["trials"]
    assert (result["pins"], result["findings"][0]["holds"]) == ("unknown", False)


def test_the_criterion_is_shown_and_never_inferred(audit):
    def shown(records, *flags):
        (run,) = audit(records, "--json", *flags)
        return run["criterion"], run["check"]

    recorded = refund(s8={"criterion": "one refund", "check": False})
    assert shown(refund()) == (None, None)
    assert shown(recorded) == ("one refund", "failed")
    assert shown(recorded, "--criterion", "ticket closed") == ("ticket closed", None)
    assert shown(refund(), "--criterion", "ticket closed", "--check", "passed") == ("ticket closed", "passed")


def test_a_pair_that_no_run_has_is_not_found(audit):
    assert audit(refund(), "--steps", "4,70", status=1) == ""


def test_trace_text_stays_text_and_credentials_are_masked(audit):
    risky = {"action": "re\x1b[2Jfund", "args_verbatim": {"password": "hunter2", "n": "sk-" + "A1" * 60}}
    for flags in ([], ["--json"]):
        out = str(audit(refund(s4=risky, s7=risky), *flags))
        assert "fund" in out
        assert not any(hidden in out for hidden in ("\x1b", "hunter2", "A1A1"))


@pytest.mark.parametrize(
    ("name", "verdict", "origin"),
    [
        ("claims", "traced", "d2"),
        ("fabricated", "fabricated", "m4"),
        ("hypothesis", "hypothesis", None),
        ("unknown", "unknown", None),
        ("subagent", "traced", "st2"),
    ],
)
def test_each_sample_shows_its_verdict(name, verdict, origin):
    walk = tracetui.walk(SAMPLES / f"{name}.jsonl")
    assert (walk.verdict, walk.origin and walk.origin.span_id) == (verdict, origin)
