"""Scores the walk and the textbook method on runs whose origin is known, and prints Markdown tables.

python benchmarks/accuracy.py --tau-bench historical_trajectories/gpt-4o-airline.json
"""

import argparse
from collections.abc import Iterable
from pathlib import Path

from walks import constructed, real, scoring, transcripts
from walks.cases import Case


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=["constructed", "real", "long"], help="default: all")
    parser.add_argument("--tau-bench", type=Path, metavar="FILE", help="the real runs; skipped without it")
    parser.add_argument("--half", choices=transcripts.HALVES, default="held-out", help="of the real runs")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rounds", type=int, default=5, help="constructed stories for each kind of fault")
    parser.add_argument("--only", default="", metavar="TEXT", help="the cases whose row or name holds this")
    parser.add_argument("--misses", type=Path, metavar="FOLDER", help="list each miss, and save its run here")
    args = parser.parse_args()
    if args.part == "real" and not args.tau_bench:
        parser.error("the real runs need --tau-bench FILE")
    return args


def report(title: str, cases: Iterable[Case], only: str, misses: Path | None) -> None:
    results = scoring.score(case for case in cases if only in case.kind or only in case.name)
    if results:
        print(scoring.table(title, results))
        if misses:
            print(*scoring.misses(results, misses), sep="\n")


def main() -> None:
    args = options()
    if args.part in (None, "constructed"):
        report("Constructed runs", constructed.cases(args.seed, args.rounds), args.only, args.misses)
    if args.part in (None, "long"):
        report("Long runs", constructed.long_runs(args.seed), args.only, args.misses)
    if args.part in (None, "real") and args.tau_bench:
        # The held-out half stays a fair test only while nobody mends its misses one by one.
        misses = args.misses if args.half == "development" else None
        report(
            f"Real runs, {args.half} half",
            real.cases(args.tau_bench, args.half, args.seed),
            args.only,
            misses,
        )


if __name__ == "__main__":
    main()
