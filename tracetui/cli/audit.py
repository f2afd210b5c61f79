"""`tracetui audit`: each run against the step contract, and the runs side by side as trials."""

import argparse
from collections.abc import Iterator

from tracetui import contract
from tracetui.cli.common import add_sources, notice, opened, progress
from tracetui.model import NotFound
from tracetui.report import audit as report
from tracetui.report import json_line
from tracetui.store import Store

EXAMPLE = """
tracetui audit traces.jsonl
tracetui audit trials/ --steps 4,7 --criterion "one refund in the ledger" --check failed
"""


def configure(parser: argparse.ArgumentParser) -> None:
    add_sources(parser)
    parser.add_argument(
        "--trace",
        action="append",
        metavar="ID",
        help="audit this run; give it once for each trial (default: all)",
    )
    parser.add_argument("--steps", type=_pair, metavar="A,B", help="also judge these two steps as a repeat")
    parser.add_argument("--criterion", metavar="TEXT", help="what success means, to show in the record")
    parser.add_argument("--check", choices=("passed", "failed"), help="what your outside check of it found")
    parser.add_argument("--json", action="store_true", help="print one JSON object for each run")


def _pair(text: str) -> tuple[str, str]:
    names = [name.strip() for name in text.split(",")]
    if len(names) != 2 or not all(names) or names[0] == names[1]:
        raise argparse.ArgumentTypeError("give two different steps, as in 4,7")
    return names[0], names[1]


def run(args: argparse.Namespace) -> int:
    # Runs are let go one by one: only their reports are kept until the trials can be compared.
    records, pages, digests = [], [], []
    with opened(args) as store:
        for audit in _audits(store, args):
            digests.append(contract.trial(audit))
            if args.json:
                records.append(report.record(audit))
            else:
                pages.append((report.findings_text(audit), report.table(audit)))
    trials = contract.trials(digests)
    for record in records:
        print(json_line(record | {"trials": report.trials_record(trials, record["trace_id"])}))
    for findings, table in pages:
        print(findings, table, "", sep="\n\n", end="")
    if pages:
        print(report.trials_text(trials))
    return 0


def _audits(store: Store, args: argparse.Namespace) -> Iterator[contract.Audit]:
    store.scan(progress())
    ids = [store.find(query) for query in args.trace] if args.trace else [s.trace_id for s in store.runs()]
    if not ids:
        raise NotFound("the sources hold no run")
    unpaired: list[NotFound] = []
    for trace_id in dict.fromkeys(ids):
        loaded = store.run(trace_id)
        try:
            audit = contract.audit(loaded, args.steps)
        except NotFound as error:
            unpaired.append(error)
            audit = contract.audit(loaded)
        audit.criterion = contract.Criterion(
            args.criterion or audit.criterion.text,
            # The trace's check was of the trace's criterion, and says nothing about another.
            args.check or (audit.criterion.check if args.criterion in (None, audit.criterion.text) else None),
        )
        yield audit
    if len(unpaired) == len(set(ids)):
        raise unpaired[0]
    for lacking in unpaired:
        notice(str(lacking))
