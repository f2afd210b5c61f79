"""`tracetui SOURCE`: the debugger, or the walk as text where there is no terminal to draw on."""

import argparse
import os
import sys
from contextlib import suppress

from tracetui import api
from tracetui.cli import walk
from tracetui.cli.common import add_question, add_sources, notice, opened
from tracetui.model import TraceError

EXAMPLE = """
tracetui traces.jsonl
tracetui oncall@box:/var/log/agent/traces.jsonl --value POL-55310
my-agent | tracetui -
"""


def configure(parser: argparse.ArgumentParser) -> None:
    add_sources(parser)
    add_question(parser)
    add_theme(parser)


def add_theme(parser: argparse.ArgumentParser) -> None:
    themes = "dark, light, high-contrast, colour-blind, terminal, or a TOML file"
    parser.add_argument("--theme", metavar="NAME|FILE", help=themes)


def has_screen() -> bool:
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def as_text(args: argparse.Namespace) -> int:
    """The walk. Where the screen would have opened on a finding instead, a notice says so."""
    with opened(args) as store:
        chosen = api.choose(store, args.trace, None, args.value)
        status = walk.show(store, args.sources, chosen, None, args.value)
        if not (chosen.symptom or args.value) and (audit := api.audit(chosen)).headline_finding:
            from tracetui.report.audit import headline

            _, tool, pair, _ = headline(audit)
            sys.stdout.flush()
            notice(f"nothing raised, but {pair} ({tool}); `tracetui audit` judges that")
    return status


def run(args: argparse.Namespace) -> int:
    if not has_screen():
        return as_text(args)
    from tracetui.ui import launch

    look = launch.look(args.theme)
    with opened(args, follow=True) as store:
        trace = args.trace
        if args.value and not trace:
            # A source that is still empty has no run to choose, and the screen says so.
            with suppress(TraceError):
                trace = api.choose(store, None, None, args.value).trace_id
        return launch.debug(store, args.sources, look, trace, args.value)
