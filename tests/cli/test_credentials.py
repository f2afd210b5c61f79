"""No command prints a credential, wherever else in the run it is quoted."""

import json

import pytest

from benchmarks.triage import append
from tests.talk import calls, says
from tests.triage.runs import payment
from tracetui.cli import main

SECRET = "opensesame77"
URL = f"postgres://app:{SECRET}x0123456789@db/claims"


def printed(capsys, *arguments):
    main([*map(str, arguments)])
    return "".join(capsys.readouterr())


@pytest.mark.parametrize(
    "given",
    [{"password": SECRET}, {"headers": [{"name": "Authorization", "value": SECRET}]}],
    ids=["field", "pair"],
)
@pytest.mark.parametrize("padding", [0, 56], ids=["whole", "cut"])
@pytest.mark.parametrize(
    "command",
    [["audit"], ["audit", "--json"], ["walk"], ["walk", "--markdown"], ["search"], ["search", "--json"]],
    ids=" ".join,
)
def test_one_that_a_green_run_quotes_in_its_label_and_results(tmp_path, capsys, given, padding, command):
    quoting = f"{'x' * padding} sign in with {SECRET} please"
    messages = says("user", quoting[6:] if padding else quoting) + 2 * calls("login", given, quoting)
    (tmp_path / "t").write_text(json.dumps(messages))
    asked = {"walk": ["--value", SECRET], "search": [SECRET]}.get(command[0], [])
    out = printed(capsys, *command, *asked, tmp_path / "t")
    assert "login" in out
    assert SECRET[:5] not in out


def test_one_that_the_run_line_cuts_short(tmp_path, capsys):
    *steps, root = payment("t")
    append(tmp_path / "t", [*steps, root | {"name": "x" * 70 + " " + URL}])
    out = printed(capsys, "triage", tmp_path / "t")
    assert "postgres://app:" in out
    assert SECRET not in out


def test_one_that_a_limit_would_have_stopped(tmp_path, capsys):
    for number in range(60):
        account = URL if number < 5 else f"ACC-{4000 + number}"
        append(tmp_path / "t", payment(f"t{number}", "no account {}" * (number < 5), account))
    out = printed(capsys, "bounds", tmp_path / "t")
    assert "stops   : postgres://app:" in out
    assert SECRET not in out


def test_one_that_an_error_message_would_repeat(tmp_path, capsys):
    append(tmp_path / "t", payment("t"))
    out = printed(capsys, "walk", tmp_path / "t", "--trace", URL)
    assert "postgres://app:" in out
    assert SECRET not in out
