"""`tracetui demo`: a bundled run, written into a pipe a little at a time as an agent would write it."""

import argparse
import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from tracetui import bundled
from tracetui.cli import debug
from tracetui.fleet import sample
from tracetui.store import Store

EXAMPLE = """
tracetui demo
tracetui demo subagent
tracetui demo fleet > fleet.jsonl
"""

_SECONDS, _BEATS = 2.5, 30


def samples() -> dict[str, Path]:
    """`refund.steps.jsonl` is `refund`, and `refund.legacy.log` is `legacy`."""
    found: dict[str, Path] = {}
    for path in sorted(bundled.folder("sample_traces").glob("[!.]*.*"), key=lambda path: path.suffix):
        if path.suffix != ".md":
            found[next((name for name in path.name.split(".") if name not in found), path.name)] = path
    return found


def configure(parser: argparse.ArgumentParser) -> None:
    names = sorted([*samples(), "fleet"])
    parser.add_argument(
        "name", nargs="?", default="claims", choices=names, metavar="NAME", help=", ".join(names)
    )
    debug.add_theme(parser)


def run(args: argparse.Namespace) -> int:
    path = samples().get(args.name)
    if not debug.has_screen():
        if path:
            return debug.as_text(argparse.Namespace(sources=[str(path)], trace=None, value=None))
        sys.stdout.writelines(sample.lines())
        return 0
    from tracetui.ui import launch

    look = launch.look(args.theme)
    lines = (
        path.read_bytes().splitlines(keepends=True) if path else [line.encode() for line in sample.lines()]
    )
    reading, writing = os.pipe()
    with Store([f"/dev/fd/{reading}"], follow=True) as store:
        os.close(reading)
        threading.Thread(target=_play, args=(lines, writing), daemon=True).start()
        return launch.debug(store, [str(path or "fleet.jsonl")], look)


def _play(lines: list[bytes], descriptor: int) -> None:
    beats = min(len(lines), _BEATS)
    with suppress(BrokenPipeError), open(descriptor, "wb") as pipe:
        for beat in range(beats):
            pipe.writelines(lines[beat * len(lines) // beats : (beat + 1) * len(lines) // beats])
            pipe.flush()
            time.sleep(_SECONDS / beats)
