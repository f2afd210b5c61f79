"""The list of runs, as a table or as JSON lines."""

from collections.abc import Iterator, Sequence

from tracetui.model import RunSummary
from tracetui.plain import iso, masked, shorten, visible
from tracetui.report import json_line


def records(runs: Sequence[RunSummary]) -> Iterator[str]:
    for run in runs:
        yield json_line(
            {
                "trace_id": run.trace_id,
                "name": masked(run.name),
                "label": masked(run.label),
                "start": None if run.start is None else iso(run.start),
                "status": run.status,
                "error": run.error and masked(run.error),
                "spans": run.spans,
                "model_calls": run.model_calls,
                "tool_calls": run.tool_calls,
            }
        )


def table(runs: Sequence[RunSummary]) -> Iterator[str]:
    ids = max((len(run.trace_id) for run in runs), default=0)
    spans = len(str(max((run.spans for run in runs), default=0)))
    for run in runs:
        start = "" if run.start is None else f"{iso(run.start)[:19]}Z  "
        words = (run.name, run.label, shorten(masked(run.error or ""), 120))
        said = masked("  ".join(filter(None, words)))
        yield visible(f"{run.trace_id:<{ids}}  {start}{run.status:<7}  {run.spans:>{spans}} spans  {said}")
