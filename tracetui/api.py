"""tracetui from Python."""

import os
from typing import TYPE_CHECKING

from tracetui import provenance
from tracetui.model import NotFound, Run
from tracetui.provenance.answer import Walk
from tracetui.store import Store

if TYPE_CHECKING:
    from tracetui.contract import Audit

Traces = Store | Run | str | os.PathLike[str]


def load(*sources: str | os.PathLike[str]) -> Store:
    """Opens files, folders or `user@host:path`. Use it in a `with` block to close them promptly."""
    return Store([os.fspath(source) for source in sources])


def walk(traces: Traces, trace: str | None = None, span: str | None = None, value: object = None) -> Walk:
    """As `tracetui walk`, on what `load` gave, on one run, or on a path."""
    text = None if value is None else provenance.spell(value)
    if isinstance(traces, Run):
        return provenance.walk(traces, span, text)
    if isinstance(traces, Store):
        return provenance.walk(choose(traces, trace, span, text), span, text, traces)
    with load(traces) as store:
        return walk(store, trace, span, text)


def audit(traces: Traces, trace: str | None = None, steps: tuple[int, int] | None = None) -> "Audit":
    """As `tracetui audit`, for one run."""
    from tracetui import contract

    if isinstance(traces, Run):
        return contract.audit(traces, steps)
    if isinstance(traces, Store):
        return contract.audit(choose(traces, trace), steps)
    with load(traces) as store:
        return audit(store, trace, steps)


def choose(store: Store, trace: str | None = None, span: str | None = None, value: str | None = None) -> Run:
    """The run that is named; else the latest that has the span or carries the value, failed runs first."""
    if trace is not None:
        return store.run(store.find(trace))
    latest = store.latest()
    if span is None and value is None:
        return latest

    def fits(run: Run) -> bool:
        return span in run.by_id if span is not None else bool(provenance.carriers(run, value or ""))

    if fits(latest):
        return latest
    green = None
    for run in store.holding(provenance.needles(value) if span is None and value else []):
        failed = run.summary.status == "failed"
        if (failed or not green) and fits(run):
            if failed:
                return run
            green = run
    if span is not None and not green and span.lower().removeprefix("0x") not in latest.by_id:
        raise NotFound(f"no run has a span {span}")
    return green or latest
