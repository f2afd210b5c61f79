"""The goals for keys, and for following a file that is being written."""

import json
import multiprocessing
import os
import random
import select
import string
import subprocess
import time
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from statistics import median, quantiles

from walks.dialects import containers

from . import commands, peers
from .processes import TIME_LIMIT, TRACETUI, Wrong, cpu_seconds, require, started
from .rows import Row, Setting, against, duration, fact, verdict, within
from .terminal import Terminal, on_screen
from .workloads import MB, Shape, Stamper, trace_id

KEY_GOAL = 0.016
SPANS_A_SECOND = 5000
_SAMPLES = 20
_SECONDS = 5


def _append(path: Path, records: list[bytes]) -> float:
    """The moment just before the write."""
    with path.open("ab", buffering=0) as file:
        data, began = b"\n".join(records) + b"\n", time.perf_counter()
        file.write(data)
    return began


def _failed_span(number: int) -> tuple[str, bytes]:
    """A failure named so that every viewer shows it, and no cell of the name is on the screen already."""
    name, now = string.ascii_uppercase[number] * 10, int(time.time() * 1000)
    span = containers.Span(trace_id(10**7 + number), f"{number + 1:016x}", None, name, now, now + 1, {}, name)
    (resource,) = json.loads(containers.otlp(span))["resourceSpans"]
    service = {"attributes": [{"key": "service.name", "value": {"stringValue": name}}]}
    return name, json.dumps({"resourceSpans": [{"resource": service} | resource]}).encode()


def _append_to_screen(setting: Setting, viewer: str) -> float | None:
    path, chance = setting.folder / f"{viewer}.jsonl", random.Random(0)
    command = [TRACETUI, path] if viewer == "tracetui" else peers.command(viewer, path)
    if not command:
        return None
    name, record = _failed_span(0)
    _append(path, [record])
    delays = []
    with on_screen(command, setting.folder) as screen:
        screen.until(name)
        screen.rest()
        for name, record in map(_failed_span, range(1, _SAMPLES + 1)):
            # At random moments, so as not to fall in step with a viewer that polls.
            screen.pause(chance.uniform(0.1, 0.35))
            written = _append(path, [record])
            delays.append(screen.until(name, 10) - written)
    return median(delays)


def append(setting: Setting) -> Iterator[Row]:
    delays = {peer: _append_to_screen(setting, peer) for peer in ("toolong", "lnav", "otel-tui")}
    work, ours = "Append to screen, median", _append_to_screen(setting, "tracetui")
    toolong = delays["toolong"]
    yield against(work, ours, 0.5, toolong, "toolong") if toolong else fact(work, duration(ours))
    for peer, delay in delays.items():
        yield fact(f"Peer: {peer}, append to screen", duration(delay) if delay else "not installed")


def _presses(screen: Terminal, go_on: Callable[[int], bool]) -> list[tuple[float, int]]:
    """Up five rows and down again, at about the rate of a held key."""
    # It draws nothing if the cursor is at the top already.
    os.write(screen.fd, b"g")
    screen.pause(0.025)
    presses: list[tuple[float, int]] = []
    while go_on(len(presses)):
        screen.pause(0.025)
        presses.append(screen.press("jk"[len(presses) // 5 % 2]))
    return presses


def _keys_row(where: str, presses: list[tuple[float, int]]) -> Row:
    work = f"Key to paint {where}, 95th percentile of {len(presses)}"
    if len(presses) < 10:
        return fact(work, "over too soon to measure")
    return within(
        work, quantiles((seconds for seconds, _ in presses), n=20, method="inclusive")[-1], KEY_GOAL
    )


def keys(setting: Setting) -> Iterator[Row]:
    with on_screen([TRACETUI, setting.big.path], setting.folder) as screen:
        screen.until(commands.CHAIN)
        presses = _presses(screen, lambda n: screen.counted != setting.big.runs and n < 1000)
        yield _keys_row(f"while indexing {setting.label}", presses)
        # The walk is made again with the other runs, and the usual values of green runs are gathered.
        yield _keys_row("just after that", _presses(screen, lambda n: n < 60))
        screen.rest()
        presses = _presses(screen, lambda n: n < 100)
        yield _keys_row("at rest", presses)
        yield fact("Bytes sent for a key at 140×40, median", f"{median(sent for _, sent in presses):,.0f}")
        before, sent = cpu_seconds(screen.pid), screen.pause(2 * _SECONDS)
        share = (cpu_seconds(screen.pid) - before) / (2 * _SECONDS)
        yield (
            "Idle",
            f"{share:.1%} of a core, {sent // (2 * _SECONDS)} bytes a second",
            "2%",
            verdict(share, 0.02),
        )


def long_run(setting: Setting) -> Iterator[Row]:
    run = setting.generate("long", Shape(steps=50 * setting.megabytes, forgetful=True))
    with on_screen([TRACETUI, run.path], setting.folder) as screen:
        yield fact(
            f"Launch to the verdict, one run of {run.spans:,} spans",
            duration(screen.until(commands.VERDICT) - screen.launched),
        )
        yield _keys_row(f"in a run of {run.spans:,} spans", _presses(screen, lambda n: n < 100))


def _pour(path: Path, runs: list[list[bytes]], spans_a_run: int) -> None:
    began = time.perf_counter()
    for first in range(0, len(runs), 5):
        time.sleep(max(0, began + first * spans_a_run / SPANS_A_SECOND - time.perf_counter()))
        _append(path, [record for run in runs[first : first + 5] for record in run])


def stream(setting: Setting) -> Iterator[Row]:
    before, stamper = setting.generate("stream", Shape(), MB), Stamper(Shape())
    spans_a_run = before.spans // before.runs
    numbers = range(before.runs, before.runs + _SECONDS * SPANS_A_SECOND // spans_a_run)
    runs = [stamper.run(number, "" if number % 100 else "raised") for number in numbers]
    writer = multiprocessing.get_context("fork").Process(target=_pour, args=(before.path, runs, spans_a_run))
    with on_screen([TRACETUI, before.path], setting.folder) as screen:
        screen.until_counted(before.runs)
        writer.start()
        presses = _presses(screen, lambda _: writer.is_alive())
        shown = screen.until_counted(numbers.stop)
        lag = time.time() - before.path.stat().st_mtime - (time.perf_counter() - shown)
    yield within(f"Following {SPANS_A_SECOND:,} spans a second: last write to its count", lag, 0.25)
    yield _keys_row("meanwhile", presses)


def _next_alert(service: subprocess.Popen, limit: float) -> dict | None:
    if not select.select([service.stdout], [], [], limit)[0]:
        return None
    line = service.stdout.readline()
    require(line, "triage ended")
    return json.loads(line)


def alert(setting: Setting) -> Iterator[Row]:
    path, stamper, numbers = setting.generate("alerts", Shape(), MB).path, Stamper(Shape()), count(10**4)
    command, delays = [TRACETUI, "triage", path, "--follow", "--json"], []
    with started(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0) as service:
        # It alerts only on runs that finish after it is up, so the first alert says that it is.
        deadline = time.perf_counter() + TIME_LIMIT
        while not _next_alert(service, 1):
            if time.perf_counter() > deadline:
                raise Wrong("no alert came")
            _append(path, stamper.run(next(numbers), "raised"))
        while _next_alert(service, 0.5):
            pass
        for _, number in zip(range(_SAMPLES), numbers, strict=False):
            written = _append(path, stamper.run(number, "raised"))
            answer = _next_alert(service, 10)
            delays.append(time.perf_counter() - written)
            require(answer and answer["trace_id"] == trace_id(number), "not the alert for this run")
            commands.require_origin(answer)
    yield within(f"A run's last record to its alert, slowest of {_SAMPLES}", max(delays), 0.25)
