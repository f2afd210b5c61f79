"""Every command and screen action, on every format and on awkward shapes, at one size and at ten times it."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import structs

from . import commands
from .processes import TRACETUI, Wrong, peak_memory
from .rows import Setting, size
from .terminal import on_screen
from .workloads import MB, ORIGIN, RARE_VALUE, Shape, Workload
from .writers import WRITERS

SHAPES = {
    **{name: Shape(name) for name in WRITERS if name != "openai-functions"},
    "many small runs": Shape("native", steps=3, payload=1),
    "one huge run": Shape(forgetful=True),
    "long histories": Shape(steps=60),
    "heavy interleaving": Shape(lanes=5000),
    "batches of 512 spans": Shape(lanes=64, batch=512),
    "5 MB payloads": Shape("native", payload=5 * MB),
    "one OTLP document": Shape(document=('{"resourceSpans": [', "]}")),
    "one Jaeger document": Shape("jaeger", document=('{"data": [', '], "total": 0}')),
    "gzip": Shape(packing="gzip"),
    "zstd": Shape(packing="zstd"),
    "ssh": Shape(),
}
ACTIONS = {
    "b": ("b", ""),
    "o": ("o", ""),
    "g": ("g", ""),
    "c": ("c", ""),
    "Tab": ("\t", ""),
    "s": ("s", "suspects"),
    "a": ("a", "audit · "),
    "?": ("?", "Walk"),
    "r": ("r", rf"entered at {ORIGIN}|runs · \d,"),
    "x": ("x", r"tracetui-\S+\.txt"),
    "/": (f"/{RARE_VALUE}", RARE_VALUE),
}
"""The keys of each action, and what it must show."""
HEADINGS = ("Shape", "Size", *(f"`{c.__name__}`" for c in commands.HEADLESS), "Verdict", "Slowest key", "MB")
_BYTES_A_STEP = 3500


@contextmanager
def _source(name: str, workload: Workload, folder: Path) -> Iterator[str | None]:
    if name != "ssh":
        yield str(workload.path)
        return
    from tests.sources import sshd

    if not sshd.SSHD:
        yield None
        return
    folder.mkdir()
    server, path = sshd.Server(folder), os.environ["PATH"]
    server.start()
    os.environ["PATH"] = server.path
    try:
        yield f"{sshd.HOST}:{workload.path}"
    finally:
        os.environ["PATH"] = path
        server.stop()


def _screen(workload: Workload, source: str, home: Path, memory: list[float]) -> list[str]:
    with on_screen([TRACETUI, source], home) as screen, peak_memory(screen.pid, 0.1) as peak:
        opened = screen.until(commands.VERDICT) - screen.launched
        screen.until_counted(workload.runs)
        times = {}
        for name, (keys, shows) in ACTIONS.items():
            screen.pause(0.02)
            times[name] = screen.press(keys, shows)[0]
            if name in ("c", "Tab", "s", "a", "?", "r"):
                screen.press(keys)
    memory.append(peak[0])
    slowest = max(times, key=times.__getitem__)
    return [f"{opened:.2f}", f"{times[slowest]:.2f} `{slowest}`"]


def _cells(width: int, measure: Callable[[], list[str]]) -> list[str]:
    try:
        return measure()
    except Wrong as error:
        return [f"**WRONG**: {error}", *[""] * (width - 1)]


def _measure(workload: Workload, source: str, home: Path) -> list[str]:
    memory = [0.0]

    def timed(command: Callable) -> list[str]:
        done = command(workload, source)
        memory.append(done.megabytes)
        return [f"{done.seconds:.2f}"]

    cells = [cell for command in commands.HEADLESS for cell in _cells(1, lambda c=command: timed(c))]
    return [*cells, *_cells(2, lambda: _screen(workload, source, home, memory)), f"{max(memory):.0f}"]


def rows(setting: Setting, megabytes: float, only: list[str]) -> Iterator[list[str]]:
    for name, shape in SHAPES.items():
        if only and not any(word in name for word in only):
            continue
        for scale in (1, 10):
            wanted = int(max(megabytes * MB, shape.payload * 1.1) * scale)
            if shape.forgetful:
                workload = setting.generate("wide", structs.replace(shape, steps=wanted // _BYTES_A_STEP))
            else:
                workload = setting.generate("wide", shape, wanted)
            with _source(name, workload, setting.folder / f"sshd{scale}") as source:
                cells = _measure(workload, source, setting.folder) if source else ["no sshd"]
            yield [name if scale == 1 else "", size(workload.size), *cells]
    if not only or any(word in "legacy log" for word in only):
        for scale in (1, 10):
            yield [
                "legacy log" if scale == 1 else "",
                *_legacy(setting.folder, int(megabytes * MB * scale / 10)),
            ]


def _legacy(folder: Path, wanted: int) -> list[str]:
    """A legacy log holds no values, so only its runs can be listed. Its lines are short, so it is smaller."""
    steps = "".join(f"step {number}: read_page — ok\n" for number in range(1, 9)).encode()
    path, count = folder / "legacy.log", max(wanted // len(steps), 1)
    path.write_bytes(steps * count)
    workload = Workload(path, count * len(steps), count, spans=8 * count, failed=0, frequent=0, latest="")

    def timed() -> list[str]:
        done = commands.runs(workload, str(path))
        return [f"{done.seconds:.2f}", *[""] * (len(HEADINGS) - 4), f"{done.megabytes:.0f}"]

    return [size(workload.size), *_cells(len(HEADINGS) - 2, timed)]
