"""`tracetui bounds`: which check would have stopped a value sooner."""

import argparse

from tracetui import fleet
from tracetui.cli.common import add_sources, notice, opened, progress
from tracetui.model import NotFound
from tracetui.report import bounds as report

EXAMPLE = "tracetui bounds traces.jsonl"


def configure(parser: argparse.ArgumentParser) -> None:
    add_sources(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object for each proposed limit")


def run(args: argparse.Namespace) -> int:
    with opened(args) as store:
        store.scan(progress())
        found = fleet.bounds(store)
    if not found.checks:
        raise NotFound("no failed chain passes through a tool's field" if found.failed else "no run failed")
    proposals = [check for check in found.checks if check.limit]
    if args.json:
        for check in proposals:
            print(report.record(check))
        for reason, tools in report.passed_over(found).items():
            notice(f"no limit where {reason}: {'; '.join(tools)}")
    else:
        print(report.text(found))
    return 0 if proposals else 1
