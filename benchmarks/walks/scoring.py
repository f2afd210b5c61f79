"""Puts each case to the walk and to the baseline, through a real file, and tabulates the marks."""

import shlex
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct

from tracetui import provenance
from tracetui.provenance.answer import Walk
from tracetui.store import Store

from . import textbook
from .cases import Case, Mark, mark

# The baseline names no path or dead branches, so it is marked on these alone.
BASELINE_ASPECTS = {"verdict", "origin", "value", "operands"}
COLUMNS = [
    "Cases",
    "Right",
    "Confidently wrong",
    "Textbook right",
    "Textbook confidently wrong",
    "p50 ms",
    "p95 ms",
]


class Answers(Struct):
    walk: Walk
    seconds: float
    baseline: Walk


class Result(Struct):
    case: Case
    ours: Mark
    baseline: Mark
    seconds: float


def answer(case: Case, folder: Path) -> Answers:
    file = folder / "case.trace"
    file.write_text(case.text, encoding="utf-8")
    with Store([str(file)]) as store:
        store.scan()
        run = store.run(case.trace_id)
        started = time.process_time()
        walk = provenance.walk(run, case.span_id, case.value, store)
        seconds = time.process_time() - started
        return Answers(walk, seconds, textbook.walk(run, case.span_id, case.value))


def score(cases: Iterable[Case]) -> list[Result]:
    with tempfile.TemporaryDirectory() as folder:
        return [_result(case, Path(folder)) for case in cases]


def _result(case: Case, folder: Path) -> Result:
    try:
        answers = answer(case, folder)
    except Exception as error:  # A crash is a miss to list, and must not hide the other cases.
        crashed = Mark({"verdict": f"crashed: {error!r}"}, False)
        return Result(case, crashed, crashed, 0.0)
    return Result(case, mark(answers.walk, case.truth), mark(answers.baseline, case.truth), answers.seconds)


def table(title: str, results: list[Result]) -> str:
    by_kind = defaultdict(list)
    for result in results:
        by_kind[result.case.kind].append(result)
    rows = [[title, *COLUMNS], ["---", *["--:"] * len(COLUMNS)]]
    rows += [_row(kind, group) for kind, group in by_kind.items()]
    rows.append(_row("**all**", results))
    aspects = Counter(aspect for result in results for aspect in result.ours.faults)
    tally = ", ".join(f"{aspect} {count}" for aspect, count in aspects.most_common())
    return "".join(f"| {' | '.join(row)} |\n" for row in rows) + f"\nMisses by aspect: {tally or 'none'}.\n"


def _row(name: str, results: list[Result]) -> list[str]:
    times = sorted(result.seconds * 1000 for result in results)
    return [
        name,
        str(len(results)),
        _share([not result.ours.faults for result in results]),
        str(sum(result.ours.confidently_wrong for result in results)),
        _share([BASELINE_ASPECTS.isdisjoint(result.baseline.faults) for result in results]),
        str(sum(result.baseline.confidently_wrong for result in results)),
        *(f"{times[int(len(times) * quantile)]:.1f}" for quantile in (0.5, 0.95)),
    ]


def _share(outcomes: list[bool]) -> str:
    # Rounded down, so that one miss in thousands never reads as 100%.
    return f"{1000 * sum(outcomes) // len(outcomes) / 10:.1f}%"


def misses(results: list[Result], folder: Path) -> Iterator[str]:
    """Writes the run of each miss into `folder`, and yields its faults with the command that shows them."""
    folder.mkdir(parents=True, exist_ok=True)
    for result in sorted(results, key=lambda result: not result.ours.confidently_wrong):
        if result.ours.faults:
            case = result.case
            file = folder / f"{case.name}.trace"
            file.write_text(case.text, encoding="utf-8")
            options = {"--trace": case.trace_id, "--span": case.span_id, "--value": case.value}
            words = [word for option in options.items() if option[1] for word in option]
            faults = "; ".join(f"{aspect}: {detail}" for aspect, detail in result.ours.faults.items())
            grade = "CONFIDENTLY WRONG" if result.ours.confidently_wrong else "miss"
            yield f"{grade} [{case.kind}] {faults}\n    {shlex.join(['tracetui', 'walk', str(file), *words])}"
