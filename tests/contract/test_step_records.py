import hashlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.contract.cases import KEYS, audited, delta, flags, refund, run_of, verdicts
from tracetui import contract
from tracetui.contract.answer import FORBIDS
from tracetui.formats import Foreign, decode, legacy
from tracetui.model import NotFound
from tracetui.report import audit as report

YES, NO, UNKNOWN = "supported", "ruled_out", "unknown"
SEEN = {"consumed": [2, 3, 4]}
DROP = delta("129e461f", "a0d48b87", removed={"refunds_issued": ["r-991"]})
AFRESH = delta("a0d48b87", "0f0f0f0f", added={"refunds_issued": ["r-992"]})
CASES = {
    "never passed in": (refund(), (YES, NO, NO)),
    "cut": (refund(s4={"truncated": True, "truncation_point": None}, s7=SEEN), (YES, NO, NO)),
    "dropped": (refund(s5=DROP, s7=SEEN | AFRESH), (NO, YES, NO)),
    "drifted": (refund(s4={"idempotency_key": "k-1"}, s7=SEEN | {"idempotency_key": "k-2"}), (NO, NO, YES)),
    "informed": (refund(s7=SEEN), (NO, NO, NO)),
}


def the_refund(audit):
    return next(f for f in audit.findings if (f.earlier.number, f.step.number) == (4, 7))


@pytest.mark.parametrize("case", CASES)
def test_each_hypothesis_has_its_case(case):
    records, expected = CASES[case]
    audit = audited(records)
    assert [verdicts(finding) for finding in audit.findings] == [expected]
    assert audit.next == ("repair" if YES in expected else "none")
    assert all(not row.forbidden for row in audit.rows)


def test_h1_tells_cut_from_never_passed_in():
    assert the_refund(audited(CASES["cut"][0])).H1.cause == "cut"
    lost = the_refund(audited(refund())).H1
    assert lost.cause == "never_passed_in"
    assert "consumed [2 3], not step 4" in lost.deciding


@given(st.sampled_from(list(CASES)), st.sets(st.sampled_from(list(KEYS))))
def test_removing_fields_turns_exactly_what_they_forbid_to_unknown(case, removed):
    records, whole = CASES[case]
    gone = {key for field in removed for key in KEYS[field]}
    audit = audited([{k: v for k, v in record.items() if k not in gone} for record in records])
    forbidden = {verdict for field in removed for verdict in FORBIDS[field]}
    expected = tuple(UNKNOWN if h in forbidden else v for h, v in zip(("H1", "H2", "H3"), whole, strict=True))
    assert verdicts(the_refund(audit)) == expected
    assert (audit.next == "instrument") == (UNKNOWN in expected)
    for row in audit.rows:
        assert {field.key for field in row.fields if field.state != "present"} == removed
        assert set(row.forbidden) == forbidden


@settings(max_examples=300)
@given(st.sampled_from(list(CASES)), st.randoms(use_true_random=False), st.sampled_from([0.05, 0.2, 0.5]))
def test_keys_removed_at_random_never_flip_a_verdict(case, random, share):
    records, whole = CASES[case]
    kept = [
        {k: v for k, v in r.items() if k in ("trace_id", "action") or random.random() > share}
        for r in records
    ]
    run = run_of([record | {"retry": 0, "model_rev": "m"} for record in kept])
    pair = tuple(step.span.span_id for step in run.steps if step.name == "issue_refund")
    for got, true in zip(verdicts(contract.audit(run, pair).findings[0]), whole, strict=True):
        assert got in (true, UNKNOWN)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"s7": {"consumed": None}}, (YES, NO, NO)),
        ({"s7": {"consumed": ...}}, (UNKNOWN, NO, NO)),
        ({"s7": {"consumed": ["fc018138", "cfa05307"]}}, (NO, NO, NO)),
        ({"s7": {"consumed": ["issue_refund@004"]}}, (NO, NO, NO)),
        ({"s7": {"consumed": ["fc018138"]}}, (YES, NO, NO)),
        ({"s4": {"obs_hash": ...}, "s7": {"consumed": ["cfa05307"]}}, (UNKNOWN, NO, NO)),
        ({"s4": {"truncated": ...}, "s7": SEEN}, (UNKNOWN, NO, NO)),
        ({"s4": {"truncated": "no"}, "s7": SEEN}, (NO, NO, NO)),
        ({"s4": {"clipped": True}, "s7": SEEN}, (NO, NO, NO)),
        ({"s4": {"obs_verbatim": ..., "obs_hash": ..., "summary": "refund succeeded"}}, (UNKNOWN, NO, NO)),
        ({"s7": {"idempotency_key": ...}}, (YES, NO, UNKNOWN)),
        ({"s7": {"idempotency_key": "k-2"}}, (YES, NO, YES)),
        ({"s4": {"args_verbatim": ...}}, (YES, NO, NO)),
        ({"s4": {"args_verbatim": ...}, "s7": {"args_hash": ...}}, (YES, NO, UNKNOWN)),
        ({"s7": {"args_hash": "ffffffff"}}, (YES, NO, UNKNOWN)),
        ({"s7": {"args_verbatim": {"amount": 42, "order": 8841}}}, (YES, NO, NO)),
        (
            {"s7": {"args_verbatim": {"order": 8841, "amount": 42, "idemKey": "k"}, "args_hash": "1"}},
            (YES, NO, YES),
        ),
        ({"s7": {"confidence": 0.99, "judge_score": 1}}, (YES, NO, NO)),
    ],
)
def test_what_is_on_record_decides(changes, expected):
    assert verdicts(the_refund(audited(refund(**changes)))) == expected


def overwrite(key, before, after):
    return {"overwritten": {key: {"before": before, "after": after}}}


WITH_SCRATCH = delta("a0d48b87", "129e461f", added={"refunds_issued": ["r-991"], "last_tool": "issue_refund"})
ONWARD = delta("x", "y", added={"done": True})


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"s5": delta("129e461f", "x", removed=["refunds_issued"]), "s7": ONWARD}, YES),
        ({"s5": delta("129e461f", "x", **overwrite("refunds_issued", ["r-991"], [])), "s7": ONWARD}, YES),
        (
            {"s5": delta("129e461f", "x", **overwrite("refunds_issued", ["r-991"], ["r-5"])), "s7": ONWARD},
            YES,
        ),
        (
            {"s5": delta("129e461f", "x", **overwrite("refunds_issued", [], ["r-5", "r-991"])), "s7": ONWARD},
            NO,
        ),
        ({"s5": delta("129e461f", "x", overwritten=["refunds_issued"]), "s7": ONWARD}, UNKNOWN),
        ({"s5": delta("129e461f", "x", removed={"order": 8841}), "s7": ONWARD}, NO),
        ({"s5": DROP, "s6": delta("a0d48b87", "129e461f", added={"refunds_issued": ["r-991"]})}, NO),
        (
            {
                "s4": WITH_SCRATCH,
                "s5": delta("129e461f", "x", **overwrite("last_tool", "a", "b")),
                "s7": ONWARD,
            },
            NO,
        ),
        ({"s7": delta("129e461f", "x", **overwrite("refunds_issued", ["r-991"], ["r-992"]))}, NO),
        (
            {
                "s4": delta("a0d48b87", "129e461f", added={"refunds_issued": ["r-991"], "last": "r-991"}),
                "s5": DROP,
                "s7": AFRESH,
            },
            UNKNOWN,
        ),
        ({"s7": AFRESH}, YES),
        ({"s7": ONWARD}, UNKNOWN),
        ({"s5": {"state_delta": ...}}, UNKNOWN),
        ({"s5": {"state_delta": "state looked fine"}}, UNKNOWN),
        ({"s5": {"state_delta": None}}, NO),
        ({"s2": {"state_delta": ...}, "s8": {"state_delta": ...}}, NO),
        ({"s4": {"state_delta": {"added": {"refunds_issued": ["r-991"]}}}}, UNKNOWN),
        ({"s4": {"state_delta": "stateless"}, "s5": DROP}, YES),
    ],
)
def test_state(changes, expected):
    assert the_refund(audited(refund(**changes))).H2.verdict == expected


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "sha256:ab", "[4", "²"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["added", "removed", "overwritten", "after", "before_hash"]), inner)
    ),
    max_leaves=4,
)


@settings(max_examples=150)
@given(
    st.dictionaries(st.sampled_from([*refund()[0], "truncation_point", "check"][1:]), JUNK, max_size=6),
    st.integers(4, 7),
)
def test_any_value_under_any_key_is_audited(junk, seq):
    audit = audited(refund(**{f"s{seq}": junk}))
    assert len(json.loads(json.dumps(report.record(audit)))["steps"]) in (7, 8)
    assert report.text(audit).replace("\n", "").isprintable()


def test_a_lost_step_matters_only_where_no_hash_covers_it():
    def without_5(**changes):
        return the_refund(audited([r for r in refund(**changes) if r["seq"] != 5])).H2.verdict

    assert without_5() == NO
    assert without_5(s7={"state_delta": "stateless"}) == UNKNOWN


def test_lines_may_come_in_any_order():
    assert verdicts(the_refund(audited(refund()[::-1]))) == (YES, NO, NO)


def test_runs_with_no_trace_id_do_not_repeat_each_other():
    anonymous = [{key: value for key, value in record.items() if key != "trace_id"} for record in refund()]
    assert [verdicts(finding) for finding in audited(anonymous * 2).findings] == [(YES, NO, NO)] * 2


def test_any_pair_can_be_named():
    named, found = audited(refund(), (6, 3)).findings
    assert (named.kind, named.earlier.number, named.H3.verdict, found.kind) == ("named", 3, YES, "repeat")
    assert "reason" in named.H3.deciding
    with pytest.raises(NotFound, match="step 12"):
        audited(refund(), (4, 12))


def test_a_step_that_names_no_tool_asks_for_instrumenting():
    audit = audited(refund(s4={"action": ...}, s7={"action": ...}))
    assert (audit.findings, audit.next) == ([], "instrument")


def test_edges_run_both_ways():
    run = run_of(refund())
    assert [step.number for step in contract.consumed(run, run.by_id["8"])] == [1, 7]
    assert [step.number for step in contract.consumers(run, run.by_id["3"])] == [4, 5, 7]


def test_flags():
    audit = audited(refund(s2={"truncated": True}, s3={"clipped": True}, s5={"error_code": "ETIMEDOUT"}))
    kinds = ("truncated", "clipped", "timeout", "unconsumed", "repeat", "hash_mismatch")
    assert [flags(audit, kind) for kind in kinds] == [[2], [3], [5], [4, 6], [7], []]


def test_nothing_is_unconsumed_while_a_later_context_is_missing():
    assert flags(audited(refund(s6={"consumed": ...})), "unconsumed") == [6]


def test_a_hash_is_checked_only_where_it_names_its_scheme_and_the_value_is_whole():
    right = "sha256:" + hashlib.sha256(json.dumps({"refundable": True}).encode()).hexdigest()[:16]
    wrong = "sha256:" + "0" * 64

    def mismatched(**changes):
        return flags(audited(refund(**changes)), "hash_mismatch")

    assert mismatched(s3={"obs_hash": right}) == []
    assert mismatched(s3={"obs_hash": wrong}) == [3]
    assert mismatched(s3={"obs_hash": wrong, "clipped": True}) == []
    assert mismatched(s3={"obs_hash": "00000000"}) == []
    assert mismatched(s7={"obs_hash": "cfa05307"}) == [7]
    assert mismatched(s7={"args_hash": "ffffffff"}) == [7]


def test_an_application_log_line_is_not_a_step():
    with pytest.raises(Foreign):
        decode(b'{"level": "info", "action": "login"}')


def test_legacy_logs_as_people_keep_them():
    log = "\ufeffstep 1: a — ok\r\nwarming up\r\n12:00 INFO Step 2: b - error: timeout\r\n"
    log += "step 3: done\r\nstep 1: a -- ok"
    spans = legacy.decode(log.encode())
    assert [(span.trace_id, span.name, span.status) for span in spans] == [
        ("0", "a", "ok"),
        ("0", "b", "error"),
        ("0", "done", "unset"),
        ("1", "a", "ok"),
    ]
