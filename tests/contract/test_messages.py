"""Repeats in records that hold messages: transcripts and OTel spans."""

import json

import pytest

import tracetui
from tests.contract.cases import audited, flags, otel_refund, span, transcript, verdicts
from tracetui.contract import edges

ORDER = {"order": 8841}
RESULT = {"status": "ok", "note": "The card is credited in three days.", "items": [1, 2, 3], "id": "r-991"}
TEXT = json.dumps(RESULT)


def test_asked_for_twice_in_one_turn():
    audit = audited(transcript([("a", "refund", ORDER, "r-1"), ("b", "refund", ORDER, "r-2")]))
    (finding,) = audit.findings
    assert (finding.kind, finding.H1.verdict, audit.next) == ("same_turn", "ruled_out", "repair")


def test_run_twice_for_one_request():
    (finding,) = audited(transcript([("a", "refund", ORDER, "r-1"), ("a", "refund", ORDER, "r-2")])).findings
    assert (finding.kind, finding.H1.verdict) == ("ran_twice", "ruled_out")


@pytest.mark.parametrize("ids", ["abc", "aaa"])
def test_polling_is_not_the_headline(ids):
    audit = audited(transcript(*([(call_id, "status", ORDER, {"state": "pending"})] for call_id in ids)))
    assert [verdicts(finding) for finding in audit.findings] == [("ruled_out", "unknown", "ruled_out")] * 2
    assert (audit.headline_finding, audit.next) == (None, "none")


@pytest.mark.parametrize(
    ("first", "second", "drifted"),
    [
        ({"order": 1, "idempotency_key": "a"}, {"order": 1, "idempotency_key": "b"}, True),
        ({"order": 1, "request_id": "7f3a"}, {"order": 1, "request_id": "91bc"}, True),
        ({"approve": True, "request_id": "R-1"}, {"approve": True, "request_id": "R-2"}, False),
        ({"order": 1, "idempotency_key": "a"}, {"order": 2, "idempotency_key": "b"}, False),
        ({"key": "a", "bucket": "x"}, {"key": "b", "bucket": "x"}, False),
    ],
)
def test_only_a_key_may_differ_in_a_repeat(first, second, drifted):
    audit = audited(transcript([("a", "act", first, "done")], [("b", "act", second, "done")]))
    assert [finding.H3.verdict for finding in audit.findings] == (["supported"] if drifted else [])


@pytest.mark.parametrize(
    ("given", "verdict", "cause"),
    [
        (None, "supported", "never_passed_in"),
        (RESULT, "ruled_out", ""),
        (repr(RESULT), "ruled_out", ""),
        (f"The tool returned {TEXT}.", "ruled_out", ""),
        ({"result": RESULT}, "ruled_out", ""),
        (TEXT[:40], "supported", "cut"),
        (TEXT[:40] + "... [truncated 55 characters]", "supported", "cut"),
        (TEXT[:30] + " <10 characters omitted> " + TEXT[-20:], "supported", "cut"),
        ({"status": "ok", "items": [1]}, "supported", "cut"),
        ("The refund went through.", "unknown", ""),
        (RESULT | {"id": "r-000"}, "unknown", ""),
        ("[REDACTED]", "unknown", ""),
    ],
)
def test_the_result_as_the_context_holds_it(given, verdict, cause):
    audit = audited(otel_refund(RESULT, given))
    (finding,) = audit.findings
    assert (finding.H1.verdict, finding.H1.cause) == (verdict, cause)
    assert flags(audit, "truncated") == ([1] if cause == "cut" else [])


@pytest.mark.parametrize("limit", range(90, 330, 20))
def test_a_message_list_cut_by_the_recorder_supports_nothing(limit):
    (finding,) = audited(otel_refund(RESULT, TEXT, limit=limit)).findings
    assert finding.H1.verdict == "unknown"


def test_evicted_attributes_may_have_held_the_result():
    spans = otel_refund(RESULT, None)
    spans[3]["dropped_attributes_count"] = 4
    audit = audited(spans)
    assert (audit.findings[0].H1.verdict, flags(audit, "unconsumed")) == ("unknown", [])


def test_a_result_quoted_in_prose_was_passed_in():
    quoting = [
        {"role": "user", "parts": [{"type": "text", "content": f"For context: it returned {RESULT!r}"}]}
    ]
    audit = audited(otel_refund(RESULT, None, quoting))
    assert (audit.findings[0].H1.verdict, flags(audit, "unconsumed")) == ("ruled_out", [])


def test_an_image_hides_no_result():
    image = [{"role": "user", "parts": [{"type": "blob", "modality": "image", "content": "AAAA"}]}]
    assert audited(otel_refund(RESULT, None, image)).findings[0].H1.cause == "never_passed_in"


def test_following_the_advice_settles_what_was_unknown():
    spans = otel_refund(RESULT, None)
    audit = audited(spans)
    assert audit.next == "instrument"
    assert "state.delta" in audit.actions[0]
    for tool in spans[2::2]:
        tool["attributes"]["state.delta"] = "stateless"
    assert audited(spans).next == "repair"


def test_a_long_transcript_joins_each_message_once(monkeypatch):
    joined = []
    seen = edges.seen
    monkeypatch.setattr(edges, "seen", lambda run, step: joined.extend(pairs := seen(run, step)) or pairs)
    audit = audited(transcript(*([(f"c{n}", "status", ORDER, {"n": n})] for n in range(300))))
    assert len(audit.findings) == 299
    assert len(audit.consumed(audit.rows[-1])) == 300
    assert len(joined) < 700


def test_sound_runs_of_real_frameworks_raise_no_false_alarm(corpus):
    files = sorted((corpus / "captured").glob("*.claims.otlp.jsonl"))
    assert files
    for file in files:
        audit = tracetui.audit(file)
        assert audit.rows, file.name
        assert not [finding for finding in audit.findings if finding.decided], file.name
        assert not [flag for row in audit.rows for flag in row.flags if flag.kind != "repeat"], file.name


def test_a_window_of_one_reused_id_holds_the_latest_result():
    spans = []
    for n in range(3):
        model = {"step.index": n, "gen_ai.input.tool_results": ["call_0"] if n else []}
        tool = {"step.index": n, "tool.call_id": "call_0", "tool.input": ORDER, "tool.output": "pending"}
        spans += [span(2 * n + 1, "llm.completion", model), span(2 * n + 2, "tool.status", tool)]
    audit = audited(spans)
    assert [finding.informed for finding in audit.findings] == [True, True]
    assert audit.headline_finding is None
