import asyncio
import dataclasses
import datetime
import json
import math
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import tracetui
from tests.contract.cases import flags, verdicts
from tracetui import Recorder
from tracetui.cli import main

ROOT = Path(__file__).parents[2]
PINS = {"model": "m-1", "sampling": {"temperature": 0}, "prompt_rev": "p1", "tools_rev": "t1"}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "trace.jsonl"


def step(run, results, name, arguments, result=None, **kwargs):
    """One model call, and the tool that it asks for. A result that is an exception is raised and caught."""
    with run.model(results=results) as turn:
        turn.output("Working on it.")
    try:
        with turn.tool(name, arguments) as call:
            if isinstance(result, Exception):
                raise result
            call.result(result, **kwargs)
    except Exception as error:
        assert error is result
    return call


def states(audit, key):
    return [field.state for row in audit.rows for field in row.fields if field.key == key]


def test_a_few_lines_record_all_six_fields(path):
    state = {}
    with Recorder(path, **PINS).run("agent", input="Look it up.", state=state, criterion="found") as run:
        first = step(run, [], "lookup", {"id": 7}, {"total": 1e16, "name": "Zoë \ud800", 3: (1, 2)})
        state["seen"] = [7]
        step(run, [first], "save", {"id": 7}, ValueError("no room"))
    run.checked(True)
    audit = tracetui.audit(path)
    assert {field.state for row in audit.rows for field in row.fields} == {"present"}
    assert [row.flags for row in audit.rows] == [[], []]
    assert [step.name for step in audit.consumed(audit.rows[1])] == ["lookup"]
    assert (audit.criterion.text, audit.criterion.check) == ("found", "passed")
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("value", "verdict", "kind"),
    [
        ("ORD-1001", "traced", "user"),
        ("ORD-2002", "traced", "system"),
        ("ORD-3003", "traced", "tool"),
        ("ORD-4004", "traced", "user"),
        ("ORD-7007", "traced", "system"),
        ("ORD-5005", "fabricated", "model"),
        ("ORD-6006", "fabricated", "model"),
    ],
)
def test_a_recorded_run_can_be_walked(path, value, verdict, kind):
    words = {"system_prompt": "Default to ORD-2002.", "tools": [{"name": "cancel", "example": "ORD-7007"}]}
    with Recorder(path).run("agent", input="See ORD-1001.", **words) as run:
        first = step(run, [], "search", {}, {"order": "ORD-3003"})
        with run.model(results=[first]) as musing:
            musing.output("Do you mean ORD-5005?")
        run.user("No, ORD-4004.")
        step(run, [first], "cancel", {"order": value}, LookupError(f"no order {value}"))
    walk = tracetui.walk(path)
    assert (walk.verdict, walk.origin.kind) == (verdict, kind)
    assert (walk.origin.span_id == musing.ref.span_id) == (value == "ORD-5005")


def test_a_sub_agent_is_a_linked_trace(path):
    recorder = Recorder(path)
    with recorder.run("lead", input="Pay the vendor.") as run:
        with run.model(results=[]) as turn:
            pass
        with turn.tool("research", {"task": "Find the account."}) as call:
            with recorder.run("researcher", input="Find the account.", caller=call.ref) as inner:
                found = step(inner, [], "scan", {}, {"account": "AC-73019"})
                with inner.model(results=[found]) as answer:
                    answer.output("It is AC-73019.")
                inner.output("It is AC-73019.")
            call.result("It is AC-73019.")
        step(run, [call], "pay", {"account": "AC-73019"}, LookupError("no AC-73019"))
    origin = tracetui.walk(path).origin
    assert (origin.trace_id, origin.tool) == (inner.ref.trace_id, "scan")


def test_truncated_is_the_harness_and_clipped_is_the_recorder(path):
    long = {"rows": [f"row-{n}" for n in range(100)], "a": 1}
    with Recorder(path, max_bytes=200).run("agent", input="Go.") as run:
        calls = [
            step(run, [], "clipped", {}, long),
            step(run, [], "cut", {}, long, shown=json.dumps(long)[:50]),
            step(run, [], "wrapped", {}, {"z": "ok", "a": 1}, shown="Result: {'z': 'ok', 'a': 1}"),
        ]
        step(run, calls[:1], "clipped", {}, long)
    audit = tracetui.audit(path)
    assert (flags(audit, "clipped"), flags(audit, "truncated")) == ([1, 2, 4], [2])
    assert flags(audit, "hash_mismatch") == []
    assert audit.findings[0].H1.verdict == "ruled_out"
    assert audit.rows[0].step.facts.result_hash.startswith("sha256:")


@pytest.mark.parametrize(
    ("options", "prompt", "verdict"),
    [
        ({}, {"system_prompt": None}, "fabricated"),
        ({}, {}, "unknown"),
        ({"max_bytes": 40}, {"system_prompt": "Be brief. " * 9}, "unknown"),
        ({"redact": lambda _, v: "x" if v == "Be brief." else v}, {"system_prompt": "Be brief."}, "unknown"),
    ],
)
def test_words_that_were_not_kept_never_give_fabricated(path, options, prompt, verdict):
    with Recorder(path, **options).run("agent", input="Cancel it.", **prompt) as run:
        step(run, [], "cancel", {"order": "ORD-1001"}, LookupError("no ORD-1001"))
    assert tracetui.walk(path).verdict == verdict


def test_redaction_keeps_hashes_and_structure(path):
    def redact(field, value):
        return "[REDACTED]" if field.endswith("email") else value

    state = {}
    reply = json.dumps({"user": {"email": "ann@example.com", "plan": "pro"}})
    with Recorder(path, redact=redact).run("agent", input="Go.", state=state) as run:
        for email in ("ann@example.com", "bob@example.com", "bob@example.com"):
            step(run, [], "lookup", {"email": email, "n": 1}, reply, shown=reply[:38])
            state["email"] = email
    assert "example.com" not in path.read_text()
    audit = tracetui.audit(path)
    assert audit.rows[0].step.result == {"user": {"email": "[REDACTED]", "plan": "pro"}}
    assert [(f.earlier.number, f.step.number, f.H3.verdict) for f in audit.findings] == [(2, 3, "ruled_out")]
    assert flags(audit, "hash_mismatch") == []


def test_ordinary_python_values_are_kept(path):
    point = dataclasses.make_dataclass("Point", ["x"])(math.nan)
    with Recorder(path).run("agent") as run:
        step(run, [], "tool", {}, {"at": datetime.date(2026, 1, 2), "point": point, "file": Path("a/b")})
    result = tracetui.audit(path).rows[0].step.result
    assert (result["at"], result["file"], math.isnan(result["point"]["x"])) == ("2026-01-02", "a/b", True)


def test_what_will_not_serialise_warns_once_and_shows_as_missing(path, caplog):
    loop = []
    loop.append(loop)
    with Recorder(path).run("agent", state={"lock": object()}) as run:
        step(run, [], "a", {"x": 1}, object())
        step(run, [], "b", loop, "fine")
    audit = tracetui.audit(path)
    assert ["verbatim result or hash" in row.fields[1].lacking for row in audit.rows] == [True, False]
    assert ["H3" in row.forbidden for row in audit.rows] == [False, True]
    assert states(audit, "state") == ["missing", "missing"]
    assert len(caplog.records) == 1


def test_a_hook_that_raises_leaks_nothing(path):
    with Recorder(path, redact=lambda field, value: 1 / 0).run("agent", input="secret") as run:
        step(run, [], "a", {"x": "secret"}, ValueError("secret"))
    assert "secret" not in path.read_text()
    assert tracetui.audit(path).rows[0].step.error == "ValueError"


def test_a_hung_tool_shows_as_running(path):
    with Recorder(path).run("agent") as run, run.model(results=[]) as turn, turn.tool("slow", {"n": 1}):
        assert flags(tracetui.audit(path), "running") == [1]
    assert flags(tracetui.audit(path), "running") == []


def test_parallel_tools_in_tasks_and_threads(path):
    state = {}

    def work(turn, n):
        with turn.tool("fetch", {"n": n % 19}) as call:
            state[f"k{n}"] = n
            call.result(n)
        return call

    async def agent():
        async with Recorder(path, **PINS).run("agent", state=state) as run:
            async with run.model(results=[]) as turn:
                await asyncio.sleep(0)
            with ThreadPoolExecutor(8) as pool:
                loop = asyncio.get_running_loop()
                calls = await asyncio.gather(*(loop.run_in_executor(pool, work, turn, n) for n in range(20)))
            async with run.model(results=calls):
                pass

    asyncio.run(agent())
    audit = tracetui.audit(path)
    assert sorted(row.step.number for row in audit.rows) == list(range(1, 22))
    assert len(audit.consumed(audit.rows[-1])) == 20
    assert [finding.kind for finding in audit.findings] == ["same_turn"]


@pytest.mark.parametrize(
    ("fault", "expected", "quote"),
    [
        ("lost", ("supported", "ruled_out", "ruled_out"), "never passed in"),
        ("cut", ("supported", "ruled_out", "ruled_out"), "truncation_point: 30"),
        ("state", ("ruled_out", "supported", "ruled_out"), "removed refunds"),
        ("drift", ("ruled_out", "ruled_out", "supported"), "idempotency_key"),
        (None, None, None),
    ],
)
def test_the_audit_names_the_example_agents_fault(path, fault, expected, quote):
    command = [
        sys.executable,
        ROOT / "examples/refund_agent.py",
        path,
        *(["--fault", fault] if fault else []),
    ]
    subprocess.run(command, check=True, capture_output=True)
    audit = tracetui.audit(path)
    assert [verdicts(finding) for finding in audit.findings] == ([expected] if fault else [])
    assert (audit.next, audit.criterion.check) == (("repair", "failed") if fault else ("none", "passed"))
    for finding in audit.findings:
        assert quote in next(j.deciding for j in finding.judgements.values() if j.verdict == "supported")


def test_format_1_keeps_opening():
    audit = tracetui.audit(ROOT / "tests/data/recorded-v1.jsonl")
    assert verdicts(audit.findings[0]) == ("ruled_out", "supported", "ruled_out")
    assert not [verdict for row in audit.rows for verdict in row.forbidden]


@pytest.mark.parametrize("command", ["audit", "walk", "runs"])
def test_a_newer_format_says_so(path, capsys, command):
    path.write_text(
        (ROOT / "tests/data/recorded-v1.jsonl").read_text().replace('"tracetui":1', '"tracetui":2')
    )
    assert main([command, str(path)]) == 2
    assert "a newer tracetui" in capsys.readouterr().err


@pytest.mark.parametrize("secret", ["opensesame77", {"parts": ["opensesame77"]}])
def test_a_header_given_as_a_pair_is_redacted_in_its_place(path, secret):
    def redact(field, value):
        return "[REDACTED]" if "Authorization" in field else value

    with Recorder(path, redact=redact).run("agent") as run:
        step(run, [], "get", {"headers": [{"name": "Authorization", "value": secret}]}, "ok")
    assert "opensesame77" not in path.read_text()
    [header] = tracetui.audit(path).rows[0].step.arguments["headers"]
    assert (header.keys(), header["name"]) == ({"name", "value"}, "Authorization")
