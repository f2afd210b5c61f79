"""An incomplete record says what it lacks, and a whole one lacks nothing."""

import json

import pytest
from msgspec import UNSET

from tracetui.conventions import advice, describe, kind_of
from tracetui.model import Cut, Event, Span

USER = {"role": "user", "parts": [{"type": "text", "content": "Hi"}]}
GENAI = {
    "gen_ai.operation.name": "chat",
    "gen_ai.input.messages": json.dumps([USER]),
    "gen_ai.output.messages": json.dumps([USER | {"role": "assistant"}]),
}
TOOL = {
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": "find",
    "gen_ai.tool.call.arguments": "{}",
}


def step(attributes, **fields):
    return describe(Span(trace_id="t", span_id="s", attributes=attributes, **fields))


def flattened(*contents, start=0):
    attributes = {"openinference.span.kind": "LLM", "output.value": "Ok"}
    for index, content in enumerate(contents, start):
        attributes[f"llm.input_messages.{index}.message.role"] = "user"
        attributes[f"llm.input_messages.{index}.message.content"] = content
    return attributes


def given(*messages):
    return GENAI | {"gen_ai.input.messages": json.dumps(messages)}


def responses(**fields):
    reply = {"id": "resp_1", "output": [{"role": "assistant", "content": "Ok"}]} | fields
    return flattened("Hi", start=1) | {"output.value": json.dumps(reply)}


@pytest.mark.parametrize(
    "attributes",
    [GENAI, flattened("Hi"), flattened("a" * 130, "b" * 130), flattened(*"abcdefghijkl"), responses()],
)
def test_a_whole_record_has_no_gap(attributes):
    whole = step(attributes)
    assert (whole.gaps, whole.context.gaps) == ([], [])


@pytest.mark.parametrize(
    ("attributes", "what", "fix"),
    [
        ({"gen_ai.operation.name": "chat"}, "not recorded", "CAPTURE_MESSAGE_CONTENT"),
        (given(), "not recorded", "CAPTURE_MESSAGE_CONTENT"),
        ({"ai.operationId": "ai.streamText.doStream"}, "not recorded", "recordInputs"),
        ({"llm.request.type": "chat"}, "not recorded", "TRACELOOP_TRACE_CONTENT"),
        ({"gcp.vertex.agent.llm_request": "{}"}, "not recorded", "ADK_CAPTURE"),
        (flattened("Hi", start=3), "3 of its messages were evicted", "COUNT_LIMIT"),
        (flattened("Hi", start=1), "1 of its messages was evicted", "COUNT_LIMIT"),
        (flattened("__REDACTED__"), "redacted", "OPENINFERENCE_HIDE"),
        (flattened("x" * 1024), "cut short", "LENGTH_LIMIT"),
        (flattened("a" * 300, "b" * 300), "cut short", "LENGTH_LIMIT"),
        (flattened("x" * 333) | {"input.value": '{"a": "'.ljust(333, "x")}, "cut short", "LENGTH_LIMIT"),
        (GENAI | {"gen_ai.input.messages": json.dumps([USER, USER])[:-1]}, "cut short", "LENGTH_LIMIT"),
        (given({"role": "tool", "tool_call_id": "c", "content": "7"}), "no call before it", "whole prompt"),
        (responses(previous_response_id="resp_0"), "previous_response_id", "whole prompt"),
        (responses(output=[{"type": "web_search_call"}, USER]), "provider ran", "tool of your own"),
    ],
)
def test_a_gap_says_what_is_missing_and_how_to_record_it(attributes, what, fix):
    assert any(what in gap.what and fix in gap.fix for gap in step(attributes).context.gaps)


def test_dropped_attributes_are_a_gap_however_whole_the_rest_looks():
    assert "dropped 2" in step(GENAI, dropped=2).context.gaps[0].what


def test_log_records_that_stop_before_the_reply_may_not_all_be_there():
    asked, replied = (
        Event("gen_ai.user.message", {"content": "Hi"}),
        Event("gen_ai.choice", {"message": "Ok"}),
    )
    chat = {"gen_ai.operation.name": "chat"}
    assert step(chat, events=[asked]).context.gaps
    assert not step(chat, events=[asked, replied]).context.gaps


def test_a_cut_message_list_keeps_what_came_before_the_cut():
    cut = json.dumps([USER])[:-1] + ', {"role": "tool", "content": "total 205'
    first, last = step(GENAI | {"gen_ai.input.messages": cut}).context.parts[:2]
    assert (first.content, last.kind, last.content, type(last.content)) == ("Hi", "result", "total 205", Cut)


def test_a_cut_in_the_messages_is_told_before_one_in_a_schema():
    cut = {"gen_ai.input.messages": json.dumps([USER])[:-6], "gen_ai.tool.definitions": '[{"name": "fi'}
    gaps = step(GENAI | cut).context.gaps
    assert [gap.what for gap in gaps] == ["a message is cut short", "a tool's schema is cut short"]


def test_results_that_flattening_lost_are_taken_from_the_raw_request():
    results = [{"type": "tool_result", "tool_use_id": i, "content": i} for i in "ab"]
    raw = {"messages": [USER, {"role": "user", "content": results}]}
    parts = step(flattened("Hi", "b") | {"input.value": json.dumps(raw)}).context.parts
    assert [(part.kind, part.content) for part in parts] == [("text", "Hi"), ("result", "a"), ("result", "b")]


@pytest.mark.parametrize(
    ("result", "what"),
    [
        (UNSET, "not recorded"),
        ("[Scrubbed due to 'auth']", "redacted"),
        ('{"total": 205', "cut"),
        ("x" * 2000, "cut"),
    ],
)
def test_a_tools_incomplete_result(result, what):
    (gap,) = step(TOOL if result is UNSET else TOOL | {"gen_ai.tool.call.result": result}).gaps
    assert gap.field == "result"
    assert what in gap.what


def test_a_failed_call_lacks_nothing_for_having_no_output():
    assert step(TOOL, status="error").gaps == []
    assert step({"gen_ai.operation.name": "chat"}, status="error").gaps == []


def test_only_the_tools_own_attributes_are_about_its_result():
    own = {"ocr.field.area.value": 205}
    assert step(TOOL | own | {"user.id": "U-1", "tracetui.origin": "205", "ocr.took_ms": 9}).metadata == own


def test_a_span_of_no_convention_is_plain_and_keeps_its_attributes():
    plain = step({"http.url": "/orders/7"})
    assert (plain.kind, plain.metadata, kind_of("GET", {})) == ("other", {"http.url": "/orders/7"}, "other")
    assert "gen_ai.input.messages" in advice(plain.convention, "context")


RAISED = Event("exception", {"exception.type": "app.Refused", "exception.message": "no"})


@pytest.mark.parametrize(
    ("attributes", "fields", "error"),
    [
        (TOOL, {"status": "error"}, ""),
        (
            TOOL,
            {"status": "error", "status_message": "KeyError(7)Traceback (most recent call last): 8"},
            "KeyError(7)",
        ),
        (
            TOOL,
            {"status": "error", "status_message": "Traceback (most recent call last):\n 8\nKeyError"},
            "KeyError",
        ),
        (TOOL, {"events": [RAISED]}, "Refused: no"),
        (TOOL, {"status": "ok", "events": [RAISED]}, None),
        ({}, {"events": [RAISED]}, None),
        ({}, {"status": "error", "status_message": "GraphInterrupt(())"}, None),
        (TOOL | {"tool.status": "error", "gen_ai.tool.call.result": "Gone"}, {"status": "ok"}, "Gone"),
        (TOOL | {"gen_ai.tool.call.result": '{"error": "gone"}'}, {"status": "ok"}, "gone"),
    ],
)
def test_what_fails_a_step_and_what_it_says(attributes, fields, error):
    assert step(attributes, **fields).error == error
