import json

from tests.store.traffic import append, write
from tracetui import api
from tracetui.store import Store

CALL = {"id": "c", "type": "function", "function": {"name": "pay", "arguments": '{"to": "ACC-4417"}'}}
TALK = [
    {"role": "system", "content": "Step 1: pay - then stop."},
    {"role": "user", "content": "Pay ACC-4417."},
    {"role": "assistant", "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "c", "content": "Error: ACC-4417 is closed"},
]


def lines(messages, **beside):
    return "".join(json.dumps(message | beside) + "\n" for message in messages)


def test_it_is_the_same_run_as_the_list(tmp_path):
    paths = write(tmp_path / "lines", lines(TALK)), write(tmp_path / "list", json.dumps(TALK))
    with Store(paths[:1]) as by_line, Store(paths[1:]) as listed:
        assert by_line.runs() == listed.runs()
    walk = api.walk(paths[0])
    assert (walk.verdict, walk.origin.span_id) == ("traced", "1")


def test_conversations_that_the_lines_name_are_kept_apart(tmp_path):
    text = (
        lines(TALK[:2], session_id="a") + lines(TALK[1:2], session_id="b") + lines(TALK[2:], session_id="a")
    )
    with Store([write(tmp_path / "t", text)]) as store:
        assert [(s.trace_id, s.spans, s.status) for s in store.runs()] == [("0", 4, "failed"), ("1", 1, "ok")]


def test_a_broken_line_is_a_gap_and_not_a_fabrication(tmp_path):
    text = lines(TALK[:1]) + lines(TALK[1:2])[:30] + "\n" + lines(TALK[2:])
    assert api.walk(write(tmp_path / "t", text)).verdict == "unknown"


def test_it_is_followed(tmp_path):
    path = write(tmp_path / "t", lines(TALK[:2]))
    with Store([path], follow=True) as store:
        assert [s.spans for s in store.runs()] == [2]
        append(path, lines(TALK[2:]))
        store.scan()
        assert [(s.trace_id, s.spans, s.status) for s in store.runs()] == [("0", 4, "failed")]
