"""`tracetui SOURCE`: the debugger, or the walk as text where there is no terminal to draw on."""

import argparse
import os
import sys
from contextlib import suppress

from tracetui import api
from tracetui.cli import walk
from tracetui.cli.common import add_sources, opened
from tracetui.model import TraceError

EXAMPLE = """
tracetui traces.jsonl
tracetui oncall@box:/var/log/agent/traces.jsonl --value POL-55310
my-agent | tracetui -
"""


def configure(parser: argparse.ArgumentParser) -> None:
    add_sources(parser)
    parser.add_argument(
        "--trace", metavar="ID", help="an id, a prefix or a label; default: the latest failed"
    )
    parser.add_argument("--value", metavar="V", help="the value to walk; default: the one in the error")
    add_theme(parser)


def add_theme(parser: argparse.ArgumentParser) -> None:
    themes = "dark, light, high-contrast, colour-blind, terminal, or a TOML file"
    parser.add_argument("--theme", metavar="NAME|FILE", help=themes)


def has_screen() -> bool:
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def run(args: argparse.Namespace) -> int:
    if not has_screen():
        return walk.run(args)
    from tracetui.ui import launch

    look = launch.look(args.theme)
    with opened(args, follow=True) as store:
        trace = args.trace
        if args.value and not trace:
            # A source that is still empty has no run to choose, and the screen says so.
            with suppress(TraceError):
                trace = api.choose(store, None, None, args.value).trace_id
        return launch.debug(store, args.sources, look, trace, args.value)
