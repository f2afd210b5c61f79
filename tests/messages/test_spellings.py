"""One exchange, as each provider and framework spells it."""

import json

import pytest
from msgspec import UNSET

from tracetui import messages

ARGS, FOUND = {"q": "x"}, {"id": "K-1"}
ARGS_JSON, FOUND_JSON = json.dumps(ARGS), json.dumps(FOUND)
SYSTEM, USER = {"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hi"}
QUOTED = f"<<<BEGIN_QUOTED_AGENT_CONTENT>>>\n{FOUND}\n<<<END_QUOTED_AGENT_CONTENT>>>"
FUNCTION = {"name": "find", "arguments": ARGS_JSON}


def text(words, key="text"):
    return [{"type": "text", key: words}]


def turn(role, *blocks, key="content"):
    return {"role": role, key: list(blocks)}


def langchain(name, **fields):
    return {"lc": 1, "type": "constructor", "id": ["langchain", "schema", name], "kwargs": fields}


def vercel(call, result):
    ids = {"toolCallId": "c", "toolName": "find"}
    return [
        SYSTEM,
        USER,
        turn("assistant", {"type": "tool-call"} | ids | call),
        turn("tool", {"type": "tool-result"} | ids | result),
    ]


EXCHANGES = {
    "openai": [
        SYSTEM,
        USER,
        {
            "role": "assistant",
            "content": None,
            "tool_calls": [{"id": "c", "type": "function", "function": FUNCTION}],
        },
        {"role": "tool", "tool_call_id": "c", "content": FOUND_JSON},
    ],
    "openai functions": [
        SYSTEM,
        USER,
        {"role": "assistant", "function_call": FUNCTION},
        {"role": "function", "name": "find", "content": FOUND_JSON},
    ],
    "responses": {
        "instructions": "Be brief.",
        "input": [
            {"type": "message", **turn("user", {"type": "input_text", "text": "Hi"})},
            {"type": "reasoning", "summary": [], "encrypted_content": "gAAA"},
            {"type": "function_call", "id": "fc_1", "call_id": "c", **FUNCTION},
            {"type": "function_call_output", "call_id": "c", "output": repr(FOUND)},
        ],
    },
    "anthropic": {
        "system": text("Be brief."),
        "messages": [
            USER,
            turn("assistant", {"type": "tool_use", "id": "c", "name": "find", "input": ARGS}),
            turn("user", {"type": "tool_result", "tool_use_id": "c", "content": text(FOUND_JSON)}),
        ],
    },
    "gemini": {
        "systemInstruction": {"parts": [{"text": "Be brief."}]},
        "contents": [
            turn("user", {"text": "Hi"}, key="parts"),
            turn(
                "model",
                {"functionCall": {"name": "find", "args": ARGS}, "thoughtSignature": "x"},
                key="parts",
            ),
            turn(
                "user", {"text": None, "function_response": {"name": "find", "response": FOUND}}, key="parts"
            ),
        ],
    },
    "bedrock": {
        "system": [{"text": "Be brief."}, {"cachePoint": {"type": "default"}}],
        "messages": [
            turn("user", {"text": "Hi"}),
            turn("assistant", {"toolUse": {"toolUseId": "c", "name": "find", "input": ARGS}}),
            turn("user", {"toolResult": {"toolUseId": "c", "content": [{"json": FOUND}]}}),
        ],
    },
    "genai": [
        {"role": "system", "parts": text("Be brief.", "content")},
        {"role": "user", "parts": text("Hi", "content")},
        turn("assistant", {"type": "tool_call", "id": "c", **FUNCTION}, key="parts"),
        turn("user", {"type": "tool_call_response", "id": "c", "result": FOUND}, key="parts"),
    ],
    "genai with an item's id for the call's": [
        SYSTEM,
        USER,
        turn("assistant", {"type": "tool_call", "id": "fc_1", **FUNCTION}, key="parts"),
        turn("tool", {"type": "tool_call_response", "id": "c", "response": FOUND_JSON}, key="parts"),
    ],
    "vercel 4": vercel({"args": ARGS}, {"result": FOUND}),
    "vercel 5": vercel({"input": ARGS}, {"output": {"type": "json", "value": FOUND}}),
    "langchain": {
        "messages": [
            [
                langchain("SystemMessage", content="Be brief."),
                {"type": "human", "data": {"content": "Hi"}},
                langchain(
                    "AIMessageChunk",
                    content=[{"type": "tool_use", "id": "c", "name": "find", "input": {}}],
                    tool_calls=[{"id": "c", "name": "find", "args": ARGS}],
                ),
                {"type": "tool", "id": "own", "tool_call_id": "c", "content": FOUND_JSON},
            ]
        ]
    },
    "mcp result": [
        SYSTEM,
        USER,
        {"role": "assistant", "function_call": FUNCTION},
        {"role": "tool", "content": json.dumps({"content": text(FOUND_JSON), "isError": False})},
    ],
    "repr of objects": [
        "ChatMessage(role=<MessageRole.SYSTEM: 'system'>, content='Be brief.')",
        "role='user' content='Hi' name=None",
        f"role='assistant' content=None tool_calls={[{'id': 'c', 'function': FUNCTION}]}",
        f"role='tool' content={FOUND_JSON!r} tool_call_id='c'",
    ],
    "smolagents": [
        SYSTEM,
        USER,
        {
            "role": "assistant",
            "content": f"Calling tools:\n{[{'id': 'c', 'type': 'function', 'function': FUNCTION}]}",
        },
        {"role": "user", "content": text(f"Observation:\n{FOUND}")},
    ],
    "adk handoff": [
        SYSTEM,
        USER,
        turn("user", {"text": f"[first] called tool `find` with parameters: {ARGS}"}, key="parts"),
        turn(
            "user",
            {"text": f"[first] `find` tool returned result:\n{QUOTED}"},
            key="parts",
        ),
    ],
    "react": [
        SYSTEM,
        {
            "role": "user",
            "content": f"Hi\nThought:\nAction: find\nAction Input: {ARGS}\nObservation: {FOUND}",
        },
    ],
}


def read(parts):
    return [(part.kind, part.role, part.content) for part in parts]


@pytest.mark.parametrize("name", EXCHANGES)
@pytest.mark.parametrize("spelled", [lambda value: value, json.dumps])
def test_an_exchange_reads_the_same_in_every_spelling(name, spelled):
    parts = messages.request(spelled(EXCHANGES[name]))
    assert read(parts) == [
        ("text", "system", "Be brief."),
        ("text", "user", "Hi"),
        ("call", "assistant", ARGS),
        ("result", "tool", FOUND),
    ]
    assert parts[2].tool == "find"
    assert parts[2].call_id in ("c", None)
    assert parts[3].call_id in ("c", None)


@pytest.mark.parametrize(
    "reply",
    [
        {"choices": [{"message": EXCHANGES["openai"][2], "finish_reason": "stop"}]},
        {"object": "response", "output": EXCHANGES["responses"]["input"][1:3]},
        {"type": "message", **EXCHANGES["anthropic"]["messages"][1]},
        {"candidates": [{"content": EXCHANGES["gemini"]["contents"][1]}]},
        {"output": {"message": EXCHANGES["bedrock"]["messages"][1]}},
        {"generations": [[{"text": "", "message": EXCHANGES["langchain"]["messages"][0][2]}]]},
        [{"toolCallId": "c", "toolName": "find", "input": ARGS_JSON}],
    ],
)
def test_a_reply_reads_the_same_in_every_spelling(reply):
    assert read(messages.response(json.dumps(reply))) == [("call", "assistant", ARGS)]


def test_structured_output_is_the_models_words():
    assert read(messages.response('{"message": {"id": 7}}')) == [
        ("text", "assistant", {"message": {"id": 7}})
    ]


def test_an_observation_that_the_model_wrote_is_no_result():
    assert read(messages.response("Observation: paid")) == [("text", "assistant", "Observation: paid")]


def test_parallel_results_that_share_a_message_are_told_apart():
    parts = messages.request([{"role": "tool-response", "content": "Observation:\n{'a': 1}\n{'b': 2}"}])
    assert read(parts) == [("result", "tool", {"a": 1}), ("result", "tool", {"b": 2})]


def test_json_that_the_user_pasted_is_still_the_users():
    pasted = [{"type": "order", "id": 7}]
    assert read(messages.request([{"role": "user", "content": json.dumps(pasted)}])) == [
        ("text", "user", pasted)
    ]


def test_a_conversation_joined_into_one_text_keeps_its_roles():
    assert read(messages.request("System: Be brief.\nHuman: Hi")) == read(messages.request([SYSTEM, USER]))


@pytest.mark.parametrize(
    "body",
    [
        [turn("user", {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}})],
        [turn("user", {"inline_data": {"data": "AAAA"}}, key="parts")],
        [turn("user", {"type": "hologram"})],
        [turn("user", {"type": "tool_result", "content": [{"type": "image", "source": {"data": "AAAA"}}]})],
        [{"role": "tool", "content": "data:image/png;base64,AAAA"}],
        [turn("assistant", {"type": "server_tool_use", "name": "web_search"})],
        [{"type": "web_search_call", "id": "ws_1"}],
        [{"type": "item_reference", "id": "msg_1"}],
        [{"role": "critic", "content": "No"}],
        [7],
        {"input": "Hi", "previous_response_id": "resp_1"},
        {"contents": [USER], "config": {"tools": [{"google_search": {}}]}},
        {"args": ["Hi"], "kwargs": {}},
    ],
)
def test_what_cannot_be_read_is_opaque_and_holds_no_bytes(body):
    parts = messages.request(body)
    assert any(part.kind == "opaque" for part in parts)
    assert "AAAA" not in str(read(parts))


@pytest.mark.parametrize(
    "body",
    [[{"role": "user"}], [turn("user", {"type": "text"})], [{"role": "tool", "id": "c"}], {"model": "m"}],
)
def test_content_that_was_left_out_is_a_part_with_none(body):
    assert [part.content for part in messages.request(body)] == [UNSET]


def test_a_repeated_history_is_read_once():
    first, second = (messages.request(json.dumps(EXCHANGES["openai"][:n])) for n in (3, 4))
    assert [a is b for a, b in zip(first, second, strict=False)] == [True] * 3
