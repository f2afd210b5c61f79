"""One span, as each container spells it, and records that are broken or are no trace."""

import base64
import json
import math

import pytest

from tracetui import conventions, formats
from tracetui.model import Event, SpanRef

TRACE, SPAN, PARENT = "0af7651916cd43dd8448eb211c80319c", "00f067aa0ba902b7", "b7ad6b7169203331"
OTHER = SpanRef("f" * 32, "e" * 16)
START, END = 1_800_000_000_123_456_000, 1_800_000_001_123_456_000
ISO = "2027-01-15T08:00:00.123456Z", "2027-01-15T09:00:01.123456+01:00"


def decoded(record, position=0):
    return formats.decode(json.dumps(record).encode(), position)


def b64(digits):
    return base64.b64encode(bytes.fromhex(digits)).decode()


def otlp_span(spell=str, code=2, number="7", **changes):
    return {
        "traceId": spell(TRACE),
        "spanId": spell(SPAN),
        "parentSpanId": spell(PARENT),
        "name": "work",
        "startTimeUnixNano": str(START),
        "endTimeUnixNano": END,
        "status": {"code": code, "message": "no"},
        "attributes": [{"key": "n", "value": {"intValue": number}}],
        "links": [{"traceId": spell(OTHER.trace_id), "spanId": spell(OTHER.span_id)}],
    } | changes


def otlp(*spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": list(spans)}]}]}


def flat(spell=str, times=ISO, **changes):
    return {
        "name": "work",
        "trace_id": spell(TRACE),
        "span_id": spell(SPAN),
        "parent_span_id": spell(PARENT),
        "start_time": times[0],
        "end_time": times[1],
        "status": {"code": "ERROR", "message": "no"},
        "attributes": {"n": 7},
        "links": [{"trace_id": spell(OTHER.trace_id), "span_id": spell(OTHER.span_id)}],
    } | changes


JAEGER = {
    "traceID": TRACE.lstrip("0"),
    "spanID": SPAN.lstrip("0"),
    "operationName": "work",
    "references": [
        {"refType": "FOLLOWS_FROM", "traceID": OTHER.trace_id, "spanID": OTHER.span_id},
        {"refType": "CHILD_OF", "traceID": TRACE, "spanID": PARENT},
    ],
    "startTime": START // 1000,
    "duration": 1_000_000,
    "tags": [
        {"key": "n", "type": "int64", "value": 7},
        {"key": "error", "type": "bool", "value": True},
        {"key": "otel.status_description", "type": "string", "value": "no"},
    ],
}
CONSOLE = {
    "name": "work",
    "context": {"trace_id": f"0x{TRACE}", "span_id": f"0x{SPAN}"},
    "parent_id": f"0x{PARENT}",
    "start_time": ISO[0],
    "end_time": ISO[1],
    "status": {"status_code": "ERROR", "description": "no"},
    "attributes": {"n": 7},
    "links": [{"context": {"trace_id": f"0x{OTHER.trace_id}", "span_id": f"0x{OTHER.span_id}"}}],
}
MLFLOW_ATTRIBUTES = {"mlflow.traceRequestId": '"tr-1"', "n": "7"}
MLFLOW_2 = CONSOLE | {
    "status": None,
    "status_code": "ERROR",
    "status_message": "no",
    "attributes": MLFLOW_ATTRIBUTES,
}
OBSERVATION = {
    "id": SPAN,
    "traceId": TRACE,
    "parentObservationId": PARENT,
    "type": "SPAN",
    "name": "work",
    "startTime": ISO[0],
    "endTime": ISO[1],
    "level": "ERROR",
    "statusMessage": "no",
    "metadata": json.dumps({"attributes": {"n": 7}}),
}
SPELLINGS = {
    "otlp": otlp(otlp_span()),
    "otlp upper case": otlp(otlp_span(str.upper, number=7)),
    "protobuf json": otlp(otlp_span(b64, "STATUS_CODE_ERROR")),
    "a status with a decimal point": otlp(otlp_span(str, 2.0)),
    "otlp array": [otlp(otlp_span())],
    "tempo": {"batches": [{"instrumentationLibrarySpans": [{"spans": [otlp_span(b64)]}]}]},
    "tempo v2": {"trace": otlp(otlp_span())},
    "jaeger v3": {"result": otlp(otlp_span())},
    "jaeger": {"data": [{"traceID": TRACE, "spans": [JAEGER], "processes": {}}]},
    "span": flat(),
    "epoch seconds": flat(times=(START / 1e9, END / 1e9)),
    "epoch milliseconds": flat(times=(START / 1e6, END / 1e6)),
    "integer ids": {"spans": [flat(lambda digits: int(digits, 16), (START, END))]},
    "console": CONSOLE,
    "mlflow 2": {"info": {}, "data": {"spans": [MLFLOW_2]}},
    "mlflow 3": {"info": {}, "data": {"spans": [flat(b64, (START, END), attributes=MLFLOW_ATTRIBUTES)]}},
    "langfuse download": {
        "trace": {"id": TRACE, "observations": [OBSERVATION]},
        "observations": [OBSERVATION],
    },
    "langfuse trace": {"id": TRACE, "observations": [OBSERVATION]},
    "langfuse observations": {"data": [OBSERVATION], "meta": {"page": 1}},
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_a_span_is_the_same_in_every_container(name):
    (span,) = decoded(SPELLINGS[name])
    assert (span.trace_id, span.span_id, span.parent_id, span.name) == (TRACE, SPAN, PARENT, "work")
    assert (span.start, span.end, span.status, span.status_message) == (START, END, "error", "no")
    assert span.attributes["n"] == 7
    assert span.links == ([] if "langfuse" in name else [OTHER])


def test_times_a_nanosecond_apart_stay_apart():
    (span,) = decoded(flat(times=("2027-01-15T08:00:00.123456001Z", "2027-01-15 08:00:00.123456002")))
    assert (span.start, span.end) == (START + 1, START + 2)


def test_a_span_with_no_end_is_running():
    assert [span.running for span in decoded([flat(end_time=None), flat()])] == [True, False]


@pytest.mark.parametrize("parent", ["", "0" * 16, None])
def test_every_spelling_of_no_parent(parent):
    assert decoded(otlp(otlp_span(parentSpanId=parent)))[0].parent_id is None


def test_spans_with_no_ids_get_the_same_ones_each_time_and_differ_from_each_other():
    one, again, other = decoded(otlp(*(otlp_span(lambda _: "", name=name) for name in "aab")))
    assert one.trace_id == other.trace_id != ""
    assert one.span_id == again.span_id != other.span_id


def test_nan_infinity_and_a_lone_surrogate_keep_the_span():
    (span,) = decoded(flat(attributes={"a": math.nan, "b": math.inf, "c": "\udc80"}))
    assert math.isnan(span.attributes["a"])
    assert (span.attributes["b"], span.attributes["c"]) == (math.inf, "\udc80")


def test_a_log_record_is_an_event_of_its_span():
    body = {
        "kvlistValue": {
            "values": [{"key": "content", "value": {"arrayValue": {"values": [{"boolValue": True}]}}}]
        }
    }
    records = [
        {
            "traceId": TRACE,
            "spanId": SPAN,
            "eventName": "gen_ai.user.message",
            "body": body,
            "timeUnixNano": "5",
        },
        {"traceId": TRACE, "spanId": SPAN, "body": {"stringValue": "an ordinary line"}},
    ]
    (fragment,) = decoded({"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]})
    assert (fragment.fragment, fragment.span_id) == (True, SPAN)
    assert fragment.events == [Event("gen_ai.user.message", {"content": [True]}, 5)]


def test_phoenix_attributes_are_unfolded():
    folded = {"llm": {"input_messages": [{"message": {"role": "user", "content": "Hi"}}]}}
    (span,) = decoded(CONSOLE | {"span_kind": "LLM", "attributes": folded})
    assert [part.content for part in conventions.describe(span).context.parts] == ["Hi"]


def test_an_attribute_that_is_not_the_number_it_claims_keeps_the_span():
    assert decoded(otlp(otlp_span(number="n/a")))[0].attributes == {"n": "n/a"}


def test_langfuse_observations_are_typed_by_what_they_did():
    reply = {"role": "assistant", "tool_calls": [{"name": "work", "args": {}}]}
    handler = OBSERVATION | {"id": PARENT, "parentObservationId": None, "type": "GENERATION"}
    call = OBSERVATION | {"id": "call", "type": "GENERATION", "model": "m", "output": reply}
    spans = decoded({"id": TRACE, "observations": [handler, call, OBSERVATION]})
    assert [conventions.describe(span).kind for span in spans] == ["other", "model", "tool"]


def test_a_langchain_tool_that_langfuse_kept_as_a_plain_span():
    output = {"type": "tool", "content": '{"id": "K-1"}', "tool_call_id": "c"}
    step = conventions.describe(decoded(OBSERVATION | {"input": "{'q': 1}", "output": output})[0])
    assert (step.kind, step.call_id, step.arguments, step.result) == ("tool", "c", {"q": 1}, {"id": "K-1"})


@pytest.mark.parametrize(
    ("record", "what"),
    [
        ({"resourceMetrics": []}, "OTLP metrics"),
        ({"level": "info", "message": "paid", "name": "app", "trace_id": TRACE, "span_id": SPAN}, "no known"),
        ({"role": "user", "content": "Hi"}, "one JSON list"),
        ({"data": [{"id": TRACE, "observations": [SPAN]}]}, "only the ids"),
        ([1, 2], "no known"),
    ],
)
def test_json_that_is_no_trace_is_named(record, what):
    with pytest.raises(formats.Foreign, match=what):
        decoded(record)


@pytest.mark.parametrize(
    "record",
    [
        json.dumps(flat())[:-9],
        json.dumps(flat(start_time="soon")),
        json.dumps(flat(name={"a": 1})),
        json.dumps(flat(attributes=7)),
        json.dumps({"resourceSpans": "none"}),
        json.dumps(otlp(otlp_span(attributes=[{"value": {}}]))),
        "[" * 100_000 + "]" * 100_000,
    ],
    ids=range(7),
)
def test_a_broken_record_is_unreadable(record):
    with pytest.raises(formats.Unreadable):
        formats.decode(record.encode())


def test_a_langfuse_trace_keeps_the_observations_beside_a_broken_one():
    with pytest.raises(formats.Unreadable) as raised:
        decoded(
            {"id": TRACE, "observations": [OBSERVATION | {"id": "bad", "startTime": "soon"}, OBSERVATION]}
        )
    assert ([span.span_id for span in raised.value.kept], raised.value.losers) == ([SPAN], (TRACE,))
