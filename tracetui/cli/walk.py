"""`tracetui walk`: the chain as text, Markdown or JSON."""

import argparse

from tracetui import api
from tracetui.cli.common import add_sources, opened
from tracetui.report import json_line
from tracetui.report import walk as report

EXAMPLE = """
tracetui walk traces.jsonl
tracetui walk traces.jsonl --trace 9b40 --value -4500 --json
"""


def configure(parser: argparse.ArgumentParser) -> None:
    add_sources(parser)
    parser.add_argument(
        "--trace", metavar="ID", help="an id, a prefix or a label; default: the latest failed"
    )
    parser.add_argument("--span", metavar="ID", help="the span to start at; default: the symptom")
    parser.add_argument("--value", metavar="V", help="the value to walk; default: the one in the error")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print one JSON object")
    form.add_argument("--markdown", action="store_true", help="print Markdown")


def run(args: argparse.Namespace) -> int:
    span = getattr(args, "span", None)
    with opened(args) as store:
        chosen = api.choose(store, args.trace, span, args.value)
        walk = api.walk(store, chosen.trace_id, span, args.value)
        if getattr(args, "json", False):
            print(json_line(report.record(walk)))
        else:
            write = report.markdown if getattr(args, "markdown", False) else report.text
            print(write(walk, chosen, args.sources))
    return 1 if walk.verdict == "absent" else 0
