"""The list of runs, as a table or as JSON lines."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from tracetui.model import RunSummary
from tracetui.plain import iso, masked, shorten, visible
from tracetui.report import json_line

_name = lru_cache(256)(masked)


def records(runs: Sequence[RunSummary]) -> Iterator[str]:
    """Spelled out, because encoding a dict for each run takes nearly twice as long."""
    for run in runs:
        start = "null" if run.start is None else f'"{iso(run.start)}"'
        error = "null" if run.error is None else json_line(masked(run.error))
        yield (
            f'{{"trace_id": {json_line(run.trace_id)}, "name": {json_line(_name(run.name))}, '
            f'"label": {json_line(run.label)}, "start": {start}, "status": "{run.status}", '
            f'"error": {error}, "spans": {run.spans}, "model_calls": {run.model_calls}, '
            f'"tool_calls": {run.tool_calls}}}'
        )


def table(runs: Sequence[RunSummary]) -> Iterator[str]:
    ids = max((len(run.trace_id) for run in runs), default=0)
    spans = len(str(max((run.spans for run in runs), default=0)))
    for run in runs:
        start = "" if run.start is None else f"{iso(run.start)[:19]}Z  "
        words = (_name(run.name), run.label, run.error and shorten(masked(run.error), 120))
        said = "  ".join(filter(None, words))
        yield visible(f"{run.trace_id:<{ids}}  {start}{run.status:<7}  {run.spans:>{spans}} spans  {said}")
