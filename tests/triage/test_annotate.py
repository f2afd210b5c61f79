import gzip
import json
import os
import subprocess

import pytest
from google.protobuf.json_format import ParseDict
from opentelemetry.proto.trace.v1.trace_pb2 import TracesData

from benchmarks.triage import TRACETUI, append
from tests.triage.runs import payment, triage
from tracetui import formats

TRACE, ROOT, TOOL = "ab" * 16, "01" * 8, "02" * 8


def otlp(padding=0):
    def span(span_id, name, attributes, **more):
        pairs = [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()]
        times = {"startTimeUnixNano": "1800000000000000000", "endTimeUnixNano": "1800000001000000000"}
        return {"traceId": TRACE, "spanId": span_id, "name": name, **times, "attributes": pairs, **more}

    did = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.call.arguments": '{"account": "ACC-4471"}'}
    failed = {"status": {"code": 2, "message": "no account ACC-4471"}, "parentSpanId": ROOT}
    links = [{"traceId": TRACE, "spanId": ROOT, "attributes": []}]
    spans = [
        span(TOOL, "execute_tool pay", did, links=links, **failed),
        span(ROOT, "agent", {"é": "x" * padding}),
    ]
    return {"resourceSpans": [{"scopeSpans": [{"spans": [one]}]} for one in spans]}


def ours(attributes):
    return {key: value for key, value in attributes.items() if key.startswith("tracetui.")}


@pytest.mark.parametrize(("indent", "padding"), [(None, 0), (2, 0), (None, 2 << 20)])
def test_otlp_stays_valid_with_everything_kept(tmp_path, capsys, indent, padding):
    (tmp_path / "in").write_text(json.dumps(otlp(padding), indent=indent))
    _, [alert], _ = triage(capsys, tmp_path / "in", "--annotate", tmp_path / "out")
    copy = json.loads((tmp_path / "out").read_text())
    parsed = ParseDict(copy, TracesData()).resource_spans[1].scope_spans[0].spans[0]
    assert {p.key: p.value.string_value for p in parsed.attributes}["tracetui.verdict"] == alert["verdict"]
    del copy["resourceSpans"][1]["scopeSpans"][0]["spans"][0]["attributes"][1:]
    assert copy == otlp(padding)


def test_only_the_roots_line_changes_and_the_copy_walks_the_same(tmp_path, capsys):
    lines = [json.dumps(span) + "\r\n" for span in (*payment("good", error=""), *payment("bad"))]
    lines[1:1] = ["starting up\n", '{"trace_id": "lost", "name": oops}\n']
    (tmp_path / "in.gz").write_bytes(gzip.compress("".join(lines).encode()))
    _, alerts, _ = triage(capsys, tmp_path / "in.gz", "--annotate", tmp_path / "out")
    *same, root = (tmp_path / "out").read_bytes().decode().splitlines(keepends=True)
    assert same == lines[:-1]
    added = ours(json.loads(root)["attributes"])
    assert (added["tracetui.verdict"], added["tracetui.origin.span_id"]) == ("traced", "lookup")
    assert added["tracetui.path"].startswith("pay [pay] ← ")
    assert triage(capsys, tmp_path / "out", "--annotate", tmp_path / "again")[1] == alerts
    assert (tmp_path / "again").read_bytes() == (tmp_path / "out").read_bytes()


def test_jaeger_gets_tags(tmp_path, capsys):
    span = {
        "traceID": TRACE,
        "spanID": ROOT,
        "operationName": "agent",
        "startTime": 18 * 10**14,
        "duration": 5,
    }
    span["tags"] = [{"key": "error", "type": "bool", "value": True}]
    (tmp_path / "in").write_text(json.dumps({"data": [{"traceID": TRACE, "spans": [span]}]}))
    triage(capsys, tmp_path / "in", "--annotate", tmp_path / "out")
    [read] = formats.decode((tmp_path / "out").read_bytes())
    assert (read.status, ours(read.attributes)["tracetui.complete"]) == ("error", True)


def test_a_format_with_no_attributes_is_refused_and_nothing_is_written(tmp_path, capsys):
    messages = [{"role": "user", "content": "Go."}, {"role": "tool", "name": "go", "content": "Error: no"}]
    append(tmp_path / "in", [{"messages": messages}])
    status, _, notices = triage(capsys, tmp_path / "in", "--annotate", tmp_path / "out")
    assert (status, os.listdir(tmp_path)) == (2, ["in"])
    assert "has no span attributes" in notices


@pytest.mark.parametrize("source", ["traces", "traces/in"])
@pytest.mark.parametrize("out", ["traces/in", "traces/../traces/in", "soft", "hard", "traces"])
def test_a_source_is_refused_under_any_name(tmp_path, capsys, monkeypatch, source, out):
    monkeypatch.chdir(tmp_path)
    os.mkdir("traces")
    append(path := tmp_path / "traces/in", payment("bad"))
    os.symlink(path, "soft")
    os.link(path, "hard")
    before = path.read_bytes()
    assert triage(capsys, source, "--annotate", out)[:2] == (2, [])
    assert (tmp_path / "hard").read_bytes() == path.read_bytes() == before


def test_a_redirected_standard_input_is_a_source_too(tmp_path):
    append(path := tmp_path / "in", payment("bad"))
    with path.open() as source:
        done = subprocess.run(
            [*TRACETUI, "triage", "-", "--annotate", path], stdin=source, capture_output=True
        )
    assert (done.returncode, b"is a source" in done.stderr) == (2, True)


def test_every_captured_trace_is_copied_whole_or_refused(corpus, tmp_path, capsys):
    annotated = 0
    for path in sorted(corpus.glob("captured/*.claims*")):
        status, alerts, notices = triage(capsys, path, "--annotate", tmp_path / path.name)
        if status == 2:
            assert "has no span attributes" in notices or "only log records" in notices
            continue
        assert triage(capsys, tmp_path / path.name)[1] == alerts
        text = (tmp_path / path.name).read_text()
        assert text.count('"tracetui.verdict"') == len(alerts)
        for line in text.splitlines() if path.name.endswith(".otlp.jsonl") and alerts else ():
            ParseDict(json.loads(line), TracesData())
        annotated += len(alerts)
    assert annotated > 30
