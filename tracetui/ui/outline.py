"""The rows of the span tree: which steps show, and how deep. Folding is slicing, so huge runs stay quick."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterable

from tracetui.model import Run, Step


class Outline:
    """What never changes about a run's tree. Making it takes a pass over the whole run."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.failures = _own_failures(run)
        has_calls = bool(run.timeline)
        failed = {step.index for step in self.failures}
        self.main: list[int] = []
        """Every step but the framework's wrappers."""
        self.depths: list[int] = []
        """Each step's depth when wrappers are left out."""
        below: list[int] = []
        for step in run.steps:
            # Until the root arrives its children stand in its place, and are wrappers all the same.
            inner = step.parent or (step.span.parent_id and not run.rooted)
            wrapper = has_calls and step.kind == "other" and inner and step.index not in failed
            depth = below[step.parent.index] if step.parent else 0
            self.depths.append(depth)
            below.append(depth if wrapper else depth + 1)
            if not wrapper:
                self.main.append(step.index)
        starts = [step.span.start for step in run.steps if step.span.start is not None]
        ends = [step.span.end for step in run.steps if step.span.end is not None]
        self.period = (min(starts), max(starts + ends)) if starts else None
        self.tokens = int(_spent(run, "input_tokens") + _spent(run, "output_tokens"))
        self.cost = _spent(run, "cost_usd")

    def rows(
        self, pinned: Iterable[str], folded: Iterable[str], wrappers: bool, only_pinned: bool
    ) -> list[int]:
        """Indexes into `run.steps`. A pinned span shows even if it is a wrapper."""
        rows = [] if only_pinned else list(range(len(self.run.steps))) if wrappers else self.main.copy()
        for step in self._steps(pinned):
            at = bisect_left(rows, step.index)
            if rows[at : at + 1] != [step.index]:
                insort(rows, step.index)
        for step in [] if only_pinned else self._steps(folded):
            at = bisect_right(rows, step.index)
            if at and rows[at - 1] == step.index:
                del rows[at : bisect_right(rows, step.last)]
        return rows

    def has_children(self, step: Step, wrappers: bool) -> bool:
        if wrappers:
            return step.last > step.index
        return bisect_right(self.main, step.last) > bisect_right(self.main, step.index)

    def _steps(self, span_ids: Iterable[str]) -> list[Step]:
        return [self.run.by_id[span_id] for span_id in span_ids if span_id in self.run.by_id]


def _own_failures(run: Run) -> list[Step]:
    """Failed steps with no failure below them: the rest only passed an exception up."""
    failed = [step for step in run.steps if step.error is not None]
    following = [step.index for step in failed[1:]] + [len(run.steps)]
    return [step for step, index in zip(failed, following, strict=False) if index > step.last]


def _spent(run: Run, figure: str) -> float:
    """A parent's figure is its children's total, so only the deepest ones are added."""
    total, next_counted = 0.0, len(run.steps)
    for step in reversed(run.steps):
        amount = getattr(step.usage, figure) if step.usage else None
        if amount is not None and next_counted > step.last:
            total, next_counted = total + amount, step.index
    return total
