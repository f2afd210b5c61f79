"""Legacy logs: `step 4: issue_refund — ok`, with a tool's name and little else."""

import re
from typing import Literal

from tracetui.model import Span

LINE = re.compile(
    rb"(?i)\bstep[ \t]+\d{1,9}[ \t]*:[ \t]*[A-Za-z_][\w.:/-]*[ \t]*(?:\r?$|\xe2\x80|-|\()", re.M
)

_PARTS = r"(?i)\bstep\s+(\d+)\s*:\s*([\w.:/-]+)\s*(?:\(.*?\))?\s*[—–-]*\s*(.*)"
_ENDINGS = ("done", "end", "finished", "complete", "completed")
_FAILURE = r"(?i)\w*(?:err|fail|exception|time[d ]*out)"


def decode(data: bytes) -> list[Span]:
    """A step number that goes down, or starts again, begins the next run. Its id is its index."""
    spans: list[Span] = []
    run, first, previous = 0, 0, -1
    for line in data.splitlines():
        parts = re.search(_PARTS, line.decode(errors="replace")) if LINE.search(line) else None
        if not parts:
            continue
        number = int(parts[1])
        if number < previous or (number == previous == first):
            run += 1
        if number < previous or previous < 0:
            first = number
        # A number that is logged twice is two calls, and both are kept.
        again = number == previous != first
        span_id = f"{number}.{len(spans)}" if again else str(number)
        spans.append(_span(str(run), span_id, number, parts[2], parts[3].strip(), len(spans)))
        previous = number
    return spans


def _span(trace_id: str, span_id: str, number: int, action: str, outcome: str, order: int) -> Span:
    attributes: dict[str, object] = {"step.index": number}
    if outcome or action.lower() not in _ENDINGS:
        # The outcome is a paraphrase, so it is never the step's result.
        attributes |= {"step.record": True, "record.extra.outcome": outcome}
    status: Literal["ok", "error", "unset"] = "ok" if outcome.lower() == "ok" else "unset"
    failed = bool(re.match(_FAILURE, outcome))
    return Span(
        trace_id=trace_id,
        span_id=span_id,
        name=action,
        status="error" if failed else status,
        status_message=outcome if failed else "",
        attributes=attributes,
        contracted=True,
        order=order,
    )
