"""`tracetui search`: every run and span that carries a value."""

import argparse
from collections import Counter

from tracetui import fleet
from tracetui.cli.common import add_sources, opened
from tracetui.model import NotFound, TraceError
from tracetui.report import fleet as report

EXAMPLE = "tracetui search 205 traces.jsonl"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("value", metavar="VALUE", help="a number, an id, a date or words, in any spelling")
    add_sources(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object for each span")


def run(args: argparse.Namespace) -> int:
    if not args.value.strip():
        raise TraceError("the value to search for is empty")
    show = report.carrier_records if args.json else report.carriers
    statuses: Counter[str] = Counter()
    with opened(args) as store:
        for status, text in fleet.search_all(store, args.value, lambda r, c: (r.summary.status, show(r, c))):
            statuses[status] += 1
            print(text)
    if not statuses:
        raise NotFound(f"no run carries {args.value}")
    if not args.json:
        print(report.reach(statuses))
    return 0
