import json
import subprocess
import sys

import pytest

from tests.talk import span
from tracetui import __version__, bundled
from tracetui.cli import COMMANDS, main

CLAIMS = str(bundled.folder("sample_traces") / "claims.jsonl")
REFUND = str(bundled.folder("sample_traces") / "refund.steps.jsonl")
PROGRAM = [sys.executable, "-m", "tracetui"]


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["walk", CLAIMS], 0),
        (["walk", "--value", "-4,500", CLAIMS, "--trace", "CLM-91077"], 0),
        (["walk", CLAIMS, "--trace", "9b4", "--span", "f2"], 0),
        (["walk", CLAIMS, "--value", "31337"], 1),
        (["walk", CLAIMS, "--trace", "nope"], 1),
        (["walk", CLAIMS, "--span", "nope"], 1),
        (["walk", "no-such-file"], 2),
        ([], 2),
    ],
)
def test_exit_status(arguments, status, capsys):
    assert main(arguments) == status
    assert "Traceback" not in capsys.readouterr().err


def test_runs_as_json(capsys):
    assert main(["runs", CLAIMS, "--failed", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == {
        "trace_id": "9b40c1d5",
        "name": "run.claims_triage",
        "label": "CLM-91077",
        "start": "2026-11-03T08:13:41.000Z",
        "status": "failed",
        "error": "ValidationError: payout_cents must be non-negative, got -4500",
        "spans": 27,
        "model_calls": 9,
        "tool_calls": 8,
    }


def test_a_value_picks_the_latest_run_that_carries_it_failed_first(tmp_path, capsys):
    runs = [("a", "bad", "K-1111"), ("b", None, "K-1111"), ("c", "bad", "K-2222")]
    records = [
        span("s", start=at, error=error, tool__input={"id": value}) | {"trace_id": trace}
        for at, (trace, error, value) in enumerate(runs)
    ]
    (tmp_path / "t").write_text("".join(json.dumps(record) + "\n" for record in records))
    main(["walk", str(tmp_path / "t"), "--value", "K-1111", "--json"])
    assert json.loads(capsys.readouterr().out)["trace_id"] == "a"


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_with_an_example(command, capsys):
    with pytest.raises(SystemExit) as stopped:
        main([command, "--help"])
    assert stopped.value.code == 0
    assert "tracetui" in capsys.readouterr().out.partition("example:")[2]


def test_version(capsys):
    assert (main(["--version"]), capsys.readouterr().out) == (0, f"tracetui {__version__}\n")


def test_bash_completes_commands_and_options(capsys):
    main(["completion", "bash"])
    script = capsys.readouterr().out
    asked = 'COMP_WORDS=(tracetui walk --ma); COMP_CWORD=2; _shtab_tracetui; echo "${COMPREPLY[@]}"'
    done = subprocess.run(["bash", "-c", f"{script}\n{asked}"], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["--markdown"]


def test_without_a_terminal_the_debugger_prints_the_walk():
    plain, walk = (subprocess.run([*PROGRAM, *c, CLAIMS], capture_output=True) for c in ([], ["walk"]))
    assert (plain.returncode, plain.stdout) == (0, walk.stdout)
    assert b"ocr_document" in walk.stdout


def test_a_reader_that_goes_away_causes_no_traceback(tmp_path):
    lines = (json.dumps(span("s") | {"trace_id": f"t{n}"}) + "\n" for n in range(5000))
    (tmp_path / "t").write_text("".join(lines))
    process = subprocess.Popen([*PROGRAM, "runs", tmp_path / "t"], stdout=-1, stderr=-1)
    process.stdout.readline()
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_headless_commands_do_not_import_the_screen():
    code = f"import sys, tracetui.cli as c; c.main(['walk', {CLAIMS!r}]); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split()
    assert "tracetui.provenance" in modules
    assert not {"textual", "rich", "asyncio", "watchfiles"} & set(modules)


def test_a_span_that_is_ruled_out_says_for_which_value(capsys):
    main(["walk", CLAIMS])
    assert [line.partition(": ")[2] for line in capsys.readouterr().out.splitlines() if "[c2]" in line] == [
        "does not hold the value (looking for -4500)",
    ]


@pytest.mark.parametrize(
    ("arguments", "points"),
    [([REFUND], True), (["demo", "refund"], True), ([REFUND, "--value", "42"], False), ([CLAIMS], False)],
)
def test_without_a_terminal_a_finding_in_a_green_run_points_to_the_audit(arguments, points, capsys):
    assert main(arguments) == 0
    out, err = capsys.readouterr()
    assert ("step 7 repeats step 4" in err and "tracetui audit" in err) if points else err == ""
    assert "tracetui audit" not in out
