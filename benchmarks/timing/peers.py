"""Other viewers and the floors, measured in the same run. A peer that is not on PATH is left out."""

import shutil
import socket
import sys
from pathlib import Path

from .processes import Finished, cpu_seconds, peak_memory, repeated, require, run
from .terminal import on_screen
from .workloads import Workload


def import_textual() -> float:
    return repeated(7, lambda: run(sys.executable, "-c", "import textual.app"))


def skim(workload: Workload) -> Finished:
    done = run(sys.executable, Path(__file__).with_name("skim.py"), workload.path)
    require(int(done.output.split()[0]) == workload.runs, "the skim missed runs")
    return done


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def command(peer: str, path: Path) -> list | None:
    program = shutil.which("tl" if peer == "toolong" else peer)
    if peer != "otel-tui":
        return program and [program, path]
    local = ["--host", "127.0.0.1", "--grpc", _free_port(), "--http", _free_port()]
    return program and [program, *local, "--disable-internal-metrics", "--from-json-file", path]


def load(launch: list, shows: str, home: Path, last: str = "") -> str:
    """What it costs a viewer to open a file and come to rest. `G` must then bring `last` into view."""
    with on_screen(launch, home) as screen, peak_memory(screen.pid, 0.1) as peak:
        screen.until(shows)
        screen.rest()
        cost = f"{cpu_seconds(screen.pid):.1f} CPU-s, {peak[0]:.0f} MB"
        if last:
            screen.press("G", last)
        return cost
