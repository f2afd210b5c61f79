"""Every place in a run that holds a value."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from tracetui.model import Run, Step
from tracetui.provenance.answer import Carrier
from tracetui.provenance.contents import Contents, Hit, nested
from tracetui.provenance.trail import place, reading
from tracetui.provenance.values import Value, parse
from tracetui.provenance.view import Reading


class Holding(NamedTuple):
    step: Step
    side: Literal["argument", "result", "written", "given", "error", "attribute"]
    hit: Hit
    kind: str = ""


_typed = lru_cache(16)(parse)


def carriers(run: Run, value: str) -> list[Carrier]:
    """One for each span that holds the value, in the order of the run."""
    found: dict[Step, Carrier] = {}
    for step, side, hit, kind in holdings(run, _typed(value)):
        if step not in found:
            role: Literal["entered", "passed"] = "passed" if found or side == "argument" else "entered"
            found[step] = Carrier(**place(run, step, hit.value(), kind), role=role)
    return list(found.values())


def holdings(run: Run, value: Value) -> list[Holding]:
    found: list[Holding] = []
    record = reading(run)
    for step in run.derived(_in_order):
        found += _at(record, step, value, first=not found)
    written = any(holding.side == "written" for holding in found)
    for step in run.steps:
        # An agent's answer repeats its last model call's, and a wrapper's error its child's.
        if step.kind == "agent" and not written and (not step.parent or not found):
            found += [Holding(step, "result", hit) for hit in record.contents(step.result).hits(value)[:1]]
        if step is run.symptom and step.error and all(holding.step is not step for holding in found):
            found += [Holding(step, "error", hit) for hit in record.contents(step.error).hits(value)[:1]]
    return found or [holding for step in run.steps if step.kind == "other" for holding in _plain(step, value)]


def _in_order(run: Run) -> list[Step]:
    return sorted(
        (s for s in run.steps if s.kind != "other"), key=lambda step: (not step.shared, step.position)
    )


def _at(record: Reading, step: Step, value: Value, first: bool) -> Iterator[Holding]:
    if step.kind == "tool":
        if hits := record.arguments(step).hits(value):
            yield Holding(step, "argument", hits[0])
        if hits := record.result(step).hits(value):
            yield Holding(step, "result", hits[0])
        return
    # Words and spanless results are in every later context too; only where they come in counts.
    opens = first and step.kind == "model" and (step.span.start is not None or step is record.run.timeline[0])
    context = step.context if opens else None
    for part in (*step.shared, *(context.parts if context else ())):
        if hits := record.contents(part.content).hits(value):
            yield Holding(step, "given", hits[0], part.role if part.role in ("user", "system") else "")
            break
    if hits := record.written(step, value):
        yield Holding(step, "written" if step.kind == "model" else "given", hits[0])


def _plain(step: Step, value: Value) -> Iterator[Holding]:
    """A span of an ordinary service has no arguments or result, only attributes."""
    yield from (Holding(step, "attribute", hit) for hit in Contents(nested(step.metadata)).hits(value)[:1])
