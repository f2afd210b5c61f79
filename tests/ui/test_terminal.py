"""The program as a user meets it, in a real pseudo-terminal."""

import base64
import os
import re
import shutil
import signal
import subprocess
import sys
import time

import pytest

from tests.ui.desk import CLAIMS, DEADLINE, span
from tests.ui.tty import Terminal

CHAIN = "-4500 ← 20500 ← 205"
OPEN = (CHAIN, "hop 1 of 5", "payout_cents: -4500")


def test_the_demo_arrives_live_and_is_walked_saved_and_left_printed(tmp_path):
    with Terminal("demo", cwd=tmp_path) as terminal:
        terminal.wait("TRACED", CHAIN, "ocr_document", "confidence 0.38", "run.claims_triage")
        terminal.send("bbbb")
        terminal.wait("hop 5 of 5")
        terminal.send(b"\xff")
        terminal.resize(160, 48)
        terminal.wait("━", "computed")
        terminal.send("/POL-55310\rxq")
        assert terminal.finish() == 0
        assert terminal.restored
    saved = (tmp_path / "tracetui-9b40c1d5.txt").read_text()
    assert re.search(r"origin +.*fetch_claim", saved)
    assert saved in terminal.printed.replace("\r\n", "\n")


def test_a_key_repaints_only_its_rows_and_an_idle_screen_only_its_clock(tmp_path):
    def rows_painted(output):
        return {int(row) for row in re.findall(rb"\x1b\[(\d+);\d+H(?=\x1b\[[\d;]*m)", output)}

    trace = tmp_path / "now.jsonl"
    trace.write_text(CLAIMS.read_text())
    with Terminal(trace) as terminal:
        terminal.wait(*OPEN)
        terminal.send("?")
        terminal.wait("One hop back")
        with trace.open("a") as file:
            file.write(span("root", "run.other", 0))
        terminal.wait("s ago", "2 runs")
        terminal.send("j")
        terminal.wait("▶ f", "held")
        before, clock = len(terminal.output), terminal.text.splitlines()[0]
        terminal.wait(until=lambda: terminal.text.splitlines()[0] != clock)
        assert rows_painted(terminal.output[before:]) == {1}
        before = len(terminal.output)
        terminal.send("j")
        terminal.wait("▶ w")
        assert len(rows_painted(terminal.output[before:]) - {1}) == 2


@pytest.mark.parametrize(("stop", "status"), [("\x03", 0), (signal.SIGTERM, 143), (signal.SIGINT, 130)])
def test_it_stops_at_once_and_restores_the_terminal(stop, status):
    with Terminal(CLAIMS) as terminal:
        terminal.wait(*OPEN)
        terminal.send("/")
        terminal.wait("cancel")
        terminal.send(stop) if isinstance(stop, str) else terminal.process.send_signal(stop)
        assert terminal.finish() == status
        assert terminal.restored


def test_the_whole_screen_is_back_after_a_suspend():
    with Terminal(CLAIMS) as terminal:
        terminal.wait(*OPEN)
        terminal.send("\x1a")
        terminal.wait(until=lambda: os.waitpid(terminal.process.pid, os.WUNTRACED | os.WNOHANG)[0])
        terminal.wait(until=lambda: terminal.restored)
        terminal.screen.reset()
        terminal.process.send_signal(signal.SIGCONT)
        terminal.wait(*OPEN)


def test_a_hang_up_ends_it():
    with Terminal(CLAIMS) as terminal:
        terminal.wait(*OPEN)
        terminal.hang_up()
        assert terminal.process.wait(DEADLINE) != 0


def test_keys_work_with_a_piped_trace_after_its_end():
    with Terminal("-", stdin=subprocess.PIPE) as terminal:
        terminal.wait("WAITING")
        terminal.process.stdin.write(CLAIMS.read_bytes())
        terminal.process.stdin.close()
        terminal.wait("stdin", "ended", *OPEN)
        terminal.send("b")
        terminal.wait("hop 2 of 5")


def colour_codes(output):
    codes = re.findall(rb"\x1b\[([\d;]*)m", output)
    return {int(code) for sequence in codes for code in sequence.split(b";") if code}


def test_no_color_sends_no_colour_and_still_tells_the_states_apart():
    with Terminal(CLAIMS, env={"NO_COLOR": "1"}) as terminal:
        screen = terminal.wait(*OPEN)
        assert colour_codes(terminal.output) <= {0, 1, 2, 4, 7, 39, 49}
        assert all(sign in screen for sign in ("◆", "origin", "●", "ruled out", "▶✗"))
        row = next(y for y, line in enumerate(terminal.screen.display) if "▶" in line)
        assert terminal.screen.buffer[row][10].reverse


@pytest.mark.parametrize("env", [{"LC_ALL": "C"}, {"TERM": "linux", "COLORTERM": ""}])
def test_plain_terminals_get_only_ascii(env):
    with Terminal(CLAIMS, env=env) as terminal:
        screen = terminal.wait("-4500 <- 20500 <- 205", "hop 1 of 5")
        assert {len(row) for row in screen.splitlines() if row.startswith(("|", "+"))} == {80}
        terminal.send("b")
        terminal.wait("20500 - 25000")
        terminal.send(":")
        terminal.wait("Type a command", "key ")
        assert terminal.output.isascii()
        if "TERM" in env:
            assert not colour_codes(terminal.output) & {38, 48}


def test_a_dumb_terminal_and_a_pipe_get_what_walk_prints():
    def printed(*arguments):
        command = [sys.executable, "-m", "tracetui", *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    report = printed("walk", CLAIMS)
    assert printed(CLAIMS) == report
    with Terminal(CLAIMS, env={"TERM": "dumb"}) as terminal:
        assert terminal.finish() == 0
        assert terminal.output.decode().replace("\r\n", "\n") == report


def test_trace_text_cannot_steer_the_terminal(tmp_path):
    hostile = "[/INST] [red]\x1b]0;owned\x07\x9b2J\u202e"
    trace = tmp_path / "hostile.jsonl"
    trace.write_text(
        span("root", f"tool.{hostile}", 0, error=f"bad {hostile}", tool_input={hostile: hostile})
    )
    with Terminal(trace, size=(160, 48)) as terminal:
        terminal.wait(r"[/INST] [red]\x1b]0;owned", "arguments")
        terminal.send("q")
        terminal.finish()
    assert not re.search("\x1b]0;|\x9b|\u202e", terminal.output.decode())


@pytest.mark.skipif(not shutil.which("less"), reason="needs less")
def test_the_pager_survives_ctrl_c_and_the_clipboard_gets_the_chain():
    with Terminal(CLAIMS, env={"PAGER": "less -Ppaging"}) as terminal:
        terminal.wait(*OPEN)
        terminal.send("p")
        terminal.wait("paging")
        terminal.send("\x03")
        terminal.wait(until=lambda: terminal.output.count(b"paging") > 1)
        before = len(terminal.output)
        terminal.send("q")
        terminal.wait(until=lambda: b"hop 1 of 5" in terminal.output[before:])
        terminal.send("y")
        terminal.wait("Sent to the clipboard")
    copied = base64.b64decode(re.search(rb"\x1b]52;c;([^\a]*)\a", terminal.output)[1]).decode()
    assert "ocr_document" in copied


def test_a_missing_pager_is_said_and_the_screen_goes_on():
    with Terminal(CLAIMS, env={"PAGER": "no-such-pager"}) as terminal:
        terminal.wait(*OPEN)
        terminal.send("p")
        terminal.wait("The pager (no-such-pager) did not start. x saves a file.")
        terminal.send("b")
        terminal.wait("hop 2 of 5")


@pytest.mark.skipif(not shutil.which("tmux"), reason="needs tmux")
def test_copying_fills_the_buffer_of_a_default_tmux(tmp_path):
    def tmux(*arguments):
        command = ["tmux", "-S", str(tmp_path / "socket"), "-f", os.devnull, *arguments]
        return subprocess.run(command, capture_output=True, text=True).stdout

    def wait_for(text, *arguments):
        deadline = time.monotonic() + DEADLINE
        while text not in tmux(*arguments):
            assert time.monotonic() < deadline
            time.sleep(0.1)

    tmux("new-session", "-d", sys.executable, "-m", "tracetui", str(CLAIMS))
    try:
        wait_for("TRACED", "capture-pane", "-p")
        tmux("send-keys", "y")
        wait_for("ocr_document", "show-buffer")
    finally:
        tmux("kill-server")


BROKEN = """
import sys, tracetui.cli, tracetui.ui.views.detail as detail
def describe(painter, run, step, *rest):
    raise KeyError(step.arguments)
detail.describe = describe
sys.exit(tracetui.cli.main())
"""


def test_an_internal_error_is_one_line_with_no_trace_content():
    with Terminal(CLAIMS, program=("-c", BROKEN)) as terminal:
        assert terminal.finish() == 70
        assert terminal.restored
    assert "internal error (KeyError)" in terminal.printed
    assert "CLM-91077" not in terminal.printed
    assert terminal.printed.count("\n") == 1


def test_a_bad_theme_is_refused_before_the_screen_opens():
    with Terminal(CLAIMS, "--theme", "neon") as terminal:
        assert terminal.finish() == 2
        assert "no theme neon" in terminal.text
        assert b"\x1b[?1049h" not in terminal.output
