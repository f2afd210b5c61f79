"""`tracetui runs`: one line for each run."""

import argparse
import sys

from tracetui.cli.common import add_sources, notice, opened, progress
from tracetui.report import runs as report

EXAMPLE = "tracetui runs traces.jsonl --failed"


def configure(parser: argparse.ArgumentParser) -> None:
    add_sources(parser)
    parser.add_argument("--failed", action="store_true", help="list only the runs that failed")
    parser.add_argument("--json", action="store_true", help="print one JSON object for each run")


def run(args: argparse.Namespace) -> int:
    with opened(args) as store:
        runs = [one for one in store.runs(progress()) if one.status == "failed" or not args.failed]
        sys.stdout.writelines(f"{line}\n" for line in (report.records if args.json else report.table)(runs))
    if not runs:
        notice("no run failed" if args.failed else "no runs")
    return 0 if runs else 1
