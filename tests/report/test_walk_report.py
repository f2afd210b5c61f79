import json
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.talk import calls, conversation, fails, finds
from tracetui import provenance
from tracetui.plain import MASK, masked, visible
from tracetui.report import json_line
from tracetui.report import walk as report

HOSTILE = "\x1b]0;x\x07\x9b2J\u202e`![a](http://x.example) <b>$(touch x)'\n# h"
KEY = "sk-" + "live4Qx7" * 4


def exports(run, **start):
    walk = provenance.walk(run, **start)
    return [
        report.text(walk, run, ["traces.jsonl"]),
        report.markdown(walk, run, ["traces.jsonl"]),
        report.alert(walk, run),
        json_line(report.record(walk)),
        " ".join(report.headline(walk)),
    ]


def test_trace_text_stays_text_in_every_export():
    run = conversation(calls(HOSTILE, {}, {HOSTILE: HOSTILE}), fails("id", HOSTILE))
    for export in exports(run, value=HOSTILE):
        assert all(line.isprintable() for line in export.split("\n"))
    html = MarkdownIt().render(exports(run)[1])
    assert not any(tag in html for tag in ("<img", "<a ", "<b>", "<h1"))


@pytest.mark.parametrize("value", [HOSTILE, "-x y", "it's", "-4500", "$HOME"])
def test_the_command_gives_a_shell_the_value_back(value):
    walk = provenance.walk(conversation(fails("id", value)), value=value)
    command = report.command(walk, ["a b.jsonl"]).replace("tracetui walk", r"printf '%s\0'", 1)
    words = (
        subprocess.run(["bash", "-c", command], capture_output=True, check=True).stdout.decode().split("\0")
    )
    assert words[0] == "a b.jsonl"
    assert words[-2] in (value, f"--value={value}")


@pytest.mark.parametrize(
    ("field", "secret"), [("id", KEY), ("authorization", "opensesame77"), ("password", "hunter2x")]
)
def test_credentials_are_masked_in_every_export_and_in_the_command(field, secret):
    run = conversation(finds({"data": secret}), fails(field, secret))
    for start in ({}, {"value": secret}, {"span_id": "2", "value": secret}):
        assert not any(secret in export for export in exports(run, **start))


def test_a_credential_beside_the_value_is_masked_in_the_error_and_the_run_line():
    run = conversation(
        finds({"id": "K-99812"}), fails("id", "K-99812", "K-99812 by hunter2x", token="hunter2x")
    )
    assert not any("hunter2x" in export for export in exports(run, value="K-99812"))


@pytest.mark.parametrize(
    "text",
    [f"key {KEY}", "Authorization: Bearer abc123def456", "postgres://app:s3cret@db/x", "?api_key=abc123&x=1"],
)
def test_known_shapes_are_masked(text):
    assert MASK in masked(text)


@pytest.mark.parametrize("text", ["basic economy", "risk-assessment-of-the-claim", "invalid token: expired"])
def test_ordinary_text_is_left_alone(text):
    assert masked(text) == text


@given(st.text(st.characters()))
def test_nothing_visible_is_a_control(text):
    assert not any(ord(c) < 32 or 127 <= ord(c) < 160 or c in "\u202e\u2066" for c in visible(text))


def test_json_has_the_promised_keys():
    record = json.loads(exports(conversation(finds({"id": "K-99812"}), finds({}), fails("id", "K-99812")))[3])
    assert {"trace_id", "verdict", "suspects", "path", "candidates", "missing"} <= record.keys()
    assert {"span_id", "name", "value", "message"} <= record["symptom"].keys()
    wanted = {"span_id": "2", "kind": "tool", "tool": "look_up", "step": 1, "field": "id", "status": "ok"}
    assert wanted.items() <= record["origin"].items()
    assert ("4", "does not hold the value") in [(b["span_id"], b["reason"]) for b in record["ruled_out"]]


def test_a_header_given_as_a_pair_is_masked_also_in_the_run_list():
    headers = [{"name": "Authorization", "value": "opensesame77"}]
    run = conversation(fails("headers", headers, "opensesame77 was refused"))
    assert not any("opensesame77" in text for text in (*exports(run), run.summary.error))
