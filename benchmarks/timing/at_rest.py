"""The goals for opening, indexing and searching a file that is not changing."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from . import commands, peers
from .processes import TRACETUI, cpu_seconds, peak_memory, repeated, require
from .rows import Row, Setting, against, duration, fact, size, verdict
from .terminal import on_screen
from .workloads import FREQUENT_VALUE, MB, RARE_VALUE, Shape, generate_calm, trace_id

MEMORY_GOAL = 120


def floors(setting: Setting) -> Iterator[Row]:
    big = setting.big
    yield fact("Floor: import Textual, whole process", duration(setting.textual))
    held = f"{big.runs:,} runs, {big.size // big.spans:,} bytes a span"
    yield fact(f"Floor: the skim of {setting.label} ({held})", duration(setting.skim))


def _launch(setting: Setting, path: Path, shows: str) -> float:
    def once() -> float:
        with on_screen([TRACETUI, path], setting.folder) as screen:
            return screen.until(shows) - screen.launched

    return median(once() for _ in range(setting.repeats))


def launch(setting: Setting) -> Iterator[Row]:
    path, label = setting.big.path, setting.label
    chain = _launch(setting, path, commands.CHAIN)
    yield against(f"Launch to the chain on screen, {label}", chain, 2, setting.textual, "the import")
    final = _launch(setting, path, commands.VERDICT)
    yield against(f"Launch to the final verdict, {label}", final, 1, setting.skim, "the skim")


def calm(setting: Setting) -> Iterator[Row]:
    path = setting.folder / "calm.jsonl"
    generate_calm(path, setting.megabytes * MB)
    try:
        final = _launch(setting, path, commands.VERDICT)
    finally:
        path.unlink()
    yield against("The same, where only the first run failed", final, 1, setting.skim, "the skim")


def tenfold(setting: Setting) -> Iterator[Row]:
    big, path = setting.big, setting.folder / "tenfold.jsonl"
    work = f"Launch to the chain on screen, {size(10 * setting.megabytes * MB)}"
    if shutil.disk_usage(setting.folder).free < 12 * big.size:
        yield fact(work, "not measured: too little disk")
        return
    # Only the end is read before the chain shows, so the same runs ten times over will do.
    with path.open("wb") as file:
        subprocess.run(["cat", *[big.path] * 10], stdout=file, check=True)
    subprocess.run(["sync", path], check=True)
    try:
        yield against(work, _launch(setting, path, commands.CHAIN), 2, setting.textual, "the import")
    finally:
        path.unlink()


def index(setting: Setting) -> Iterator[Row]:
    big, label = setting.big, setting.label
    alone = repeated(setting.repeats, lambda: commands.walk(big, big.path))
    yield against(f"The index and one walk (`walk`), {label}", alone, 1.2, setting.skim, "the skim")
    listing = repeated(setting.repeats, lambda: commands.runs(big, big.path))
    yield against(f"`runs`, {label}", listing, 1.2, setting.skim, "the skim")
    alerts = repeated(setting.repeats, lambda: commands.triage(big, big.path))
    yield against(f"`triage`, {label}, 1% of runs failed", alerts, 2, listing, "`runs`")
    yield _memory(f"Memory of `runs`, {label}", commands.runs(big, big.path).megabytes)


def search(setting: Setting) -> Iterator[Row]:
    big = setting.big
    for value, what, factor in ((RARE_VALUE, "in one run", 1.2), (FREQUENT_VALUE, "in a tenth of runs", 3)):
        seconds = repeated(setting.repeats, lambda value=value: commands.search(big, big.path, value))
        yield against(f"`search`, {setting.label}, a value {what}", seconds, factor, setting.skim, "the skim")


def memory(setting: Setting) -> Iterator[Row]:
    with (
        on_screen([TRACETUI, setting.big.path], setting.folder) as screen,
        peak_memory(screen.pid, 0.05) as peak,
    ):
        seconds = screen.until_counted(setting.big.runs) - screen.launched
        screen.rest()
        cpu = cpu_seconds(screen.pid)
        listed = screen.press("r", r"Please deal with .{10,100}9 spans")[0]
        screen.rest()
    yield _memory(f"Memory of the screen, {setting.label}", peak[0])
    yield fact(f"The screen indexes {setting.label}", f"{duration(seconds)}, {cpu:.1f} CPU-s")
    yield fact(f"`r` to the run list, {setting.label}", duration(listed))


def _memory(work: str, megabytes: float) -> Row:
    return work, f"{megabytes:.0f} MB", f"{MEMORY_GOAL} MB", verdict(megabytes, MEMORY_GOAL)


def others(setting: Setting) -> Iterator[Row]:
    # otel-tui holds every span in memory, so it gets a tenth of the file.
    tenth = setting.generate("tenth", Shape(), setting.megabytes * MB // 10)
    loads = (("lnav", setting.big, "resourceSpans"), ("toolong", setting.big, "resourceSpans"))
    for peer, workload, shows in (*loads, ("otel-tui", tenth, r"run\.clerk")):
        command = peers.command(peer, workload.path)
        last = trace_id(workload.runs - 1) if peer == "lnav" else ""
        cost = peers.load(command, shows, setting.folder, last) if command else "not installed"
        yield fact(f"Peer: {peer} opens {size(workload.size)}", cost)


def small(setting: Setting) -> Iterator[Row]:
    run = setting.generate("small", Shape("native", steps=9))
    seconds = repeated(15, lambda: commands.walk(run, run.path))
    yield against("`walk` on a small file, whole process", seconds, 0.5, setting.textual, "the import")


def recorder(_: Setting) -> Iterator[Row]:
    script = Path(__file__).parents[1] / "recorder.py"
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=False)
    if "No module named 'opentelemetry" in done.stderr:
        yield fact("Recorder", "not measured: the OpenTelemetry SDK and its file exporter are not installed")
        return
    require(not done.returncode, done.stderr.strip()[-120:])
    ours, *sdk = map(float, re.findall(r"([\d.]+) µs a span", done.stdout))
    measured, goal = f"{ours:.1f} µs ({ours / min(sdk):.2f}×)", f"0.5× the SDK's best, {min(sdk):.1f} µs"
    yield "Recording a span, CPU time", measured, goal, verdict(ours, min(sdk) / 2)
