"""A row of the table of goals, and what the rows of one run share."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from . import peers, processes, workloads
from .workloads import MB, Shape, Workload

Row = tuple[str, str, str, str]
HEADINGS = ("Work", "Measured", "Goal", "Result")


class Setting:
    def __init__(self, folder: Path, megabytes: int, repeats: int) -> None:
        self.folder, self.megabytes, self.repeats = folder, megabytes, repeats

    def generate(self, name: str, shape: Shape, size: int = 0) -> Workload:
        return workloads.generate(self.folder / f"{name}.jsonl", shape, size)

    @cached_property
    def big(self) -> Workload:
        return self.generate("big", Shape(), self.megabytes * MB)

    @cached_property
    def textual(self) -> float:
        return peers.import_textual()

    @cached_property
    def skim(self) -> float:
        return processes.repeated(self.repeats, lambda: peers.skim(self.big))

    @property
    def label(self) -> str:
        return size(self.megabytes * MB)


def size(count: int) -> str:
    return f"{count / 1e9:.3g} GB" if count >= 999 * MB else f"{count / MB:.3g} MB"


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.{int(seconds < 0.02)}f} ms"


def verdict(measured: float, limit: float) -> str:
    return "met" if measured <= limit else f"**missed** by {measured / limit - 1:.0%}"


def against(work: str, seconds: float, factor: float, floor: float, name: str) -> Row:
    measured = f"{duration(seconds)} ({seconds / floor:.2f}×)"
    return work, measured, f"{factor:g}× {name}", verdict(seconds, factor * floor)


def within(work: str, seconds: float, limit: float) -> Row:
    return work, duration(seconds), f"{limit * 1000:.0f} ms", verdict(seconds, limit)


def fact(work: str, measured: str) -> Row:
    return work, measured, "", ""


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> bool:
    """Prints each row as soon as it is measured. False if any answer was wrong."""
    print(f"\n| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    right = True
    for row in rows:
        print("|", " | ".join(" ".join(cell.replace("|", "/").split()) for cell in row), "|", flush=True)
        right &= not any("WRONG" in cell for cell in row)
    return right
