"""`tracetui walk`: the chain as text, Markdown or JSON."""

import argparse
from typing import Literal

from tracetui import api
from tracetui.cli.common import add_question, add_sources, opened
from tracetui.model import Run
from tracetui.report import json_line
from tracetui.report import walk as report
from tracetui.store import Store

Form = Literal["text", "markdown", "json"]

EXAMPLE = """
tracetui walk traces.jsonl
tracetui walk traces.jsonl --trace 9b40 --value -4500 --json
"""


def configure(parser: argparse.ArgumentParser) -> None:
    add_sources(parser)
    add_question(parser)
    parser.add_argument("--span", metavar="ID", help="the span to start at; default: the symptom")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", dest="form", action="store_const", const="json", help="print one JSON object")
    form.add_argument(
        "--markdown", dest="form", action="store_const", const="markdown", help="print Markdown"
    )
    parser.set_defaults(form="text")


def run(args: argparse.Namespace) -> int:
    with opened(args) as store:
        chosen = api.choose(store, args.trace, args.span, args.value)
        return show(store, args.sources, chosen, args.span, args.value, args.form)


def show(
    store: Store, sources: list[str], chosen: Run, span: str | None, value: str | None, form: Form = "text"
) -> int:
    """Prints the walk, and returns the exit status."""
    walk = api.walk(store, chosen.trace_id, span, value)
    if form == "json":
        print(json_line(report.record(walk)))
    else:
        print((report.markdown if form == "markdown" else report.text)(walk, chosen, sources))
    return 1 if walk.verdict == "absent" else 0
