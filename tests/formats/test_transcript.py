import json

import pytest
from msgspec import UNSET

from tests.talk import calls, says
from tracetui import formats
from tracetui.assembly import build_run


def steps(record):
    return build_run(formats.decode(json.dumps(record).encode())).steps


def outline(record):
    return [(step.span.span_id, step.kind) for step in steps(record)]


def uses(*ids):
    return {
        "role": "assistant",
        "content": [{"type": "tool_use", "id": i, "name": i, "input": {}} for i in ids],
    }


def result(call_id, **more):
    return {"type": "tool_result", "tool_use_id": call_id, "content": f"of {call_id}", **more}


@pytest.mark.parametrize("key", [None, "messages", "traj", "conversation"])
def test_each_message_is_a_span_and_everything_earlier_is_the_context(key):
    talk = (
        says("system", "Be brief.")
        + says("user", "")
        + calls("find", {"q": 1}, "K-1")
        + says("assistant", "Ok")
    )
    found = steps({key: talk} if key else talk)
    assert [step.kind for step in found] == ["system", "user", "model", "tool", "model"]
    assert [part.span_id for part in found[4].context.parts] == ["0", "1", "2", "3"]
    assert [part.span_id for part in found[2].context.parts[-1:]] == ["1"]
    assert (found[3].name, found[3].arguments, found[3].result) == ("find", {"q": 1}, "K-1")
    assert not any(step.gaps or (step.context and step.context.gaps) for step in found)


def test_runs_go_by_their_own_id_else_by_their_index():
    talk = says("user", "Hi")
    spans = formats.decode(
        json.dumps([talk, {"messages": talk}, {"id": "own", "messages": talk}]).encode(), 4
    )
    assert [span.trace_id for span in spans] == ["4", "5", "own"]


def test_results_that_share_a_message_with_the_users_words():
    content = [result("b"), result("a", is_error=True), {"type": "text", "text": "Go on"}]
    found = steps({"system": "Be brief.", "messages": [uses("a", "b"), {"role": "user", "content": content}]})
    assert [(s.span.span_id, s.name, s.error) for s in found] == [
        ("system", "system", None),
        ("0", "assistant", None),
        ("1", "b", None),
        ("1.1", "a", "of a"),
        ("1.2", "user", None),
    ]


def test_a_call_with_no_result_is_still_a_step():
    _, tool, _ = steps([uses("a"), *says("user", "Stop")])
    assert (tool.kind, tool.name, tool.result) == ("tool", "a", UNSET)
    assert [gap.field for gap in tool.gaps] == ["result"]


def test_a_result_that_comes_after_the_next_call_answers_its_own():
    talk = [uses("a"), uses("b"), {"role": "user", "content": [result("a"), result("b")]}]
    assert [(step.name, step.result) for step in steps(talk)[2:]] == [("a", "of a"), ("b", "of b")]


def test_one_call_id_for_every_turn():
    found = steps(calls("find", {"q": 1}, "one") + calls("find", {"q": 2}, "two"))
    assert [(s.arguments, s.result, s.asker.span.span_id) for s in found[1::2]] == [
        ({"q": 1}, "one", "0"),
        ({"q": 2}, "two", "2"),
    ]


def test_the_items_of_one_responses_api_reply_are_one_model_call():
    items = [
        {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Both at once"}]},
        *({"type": "function_call", "call_id": i, "name": "find", "arguments": "{}"} for i in "ab"),
        *({"type": "function_call_output", "call_id": i, "output": i} for i in "ab"),
    ]
    assert outline(says("user", "Hi") + items) == [
        ("0", "user"),
        ("2", "model"),
        ("4", "tool"),
        ("5", "tool"),
    ]


def test_an_image_is_a_gap_only_for_the_calls_after_it():
    image = {"role": "user", "content": [{"type": "image", "source": {"data": "A" * 5_000_000}}]}
    found = steps([*says("user", "Hi"), *says("assistant", "Yes?"), image, *says("assistant", "I see")])
    assert [[gap.what for gap in step.context.gaps] for step in found[1::2]] == [
        [],
        ["the context holds an image"],
    ]
