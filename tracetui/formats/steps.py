"""Step records: one line for each tool call, in which any key may be absent."""

from typing import Any

from tracetui.model import Span

UNORDERED = -1
"""The `order` of a step with no sequence number, whose run is then taken in the order it was written."""

_ATTRIBUTES = {
    "args_verbatim": "tool.input",
    "args_hash": "tool.input_hash",
    "idempotency_key": "tool.idempotency_key",
    "retry": "tool.retry",
    "obs_verbatim": "tool.output",
    "obs_hash": "tool.output_hash",
    "truncated": "tool.truncated",
    "truncation_point": "tool.truncation_point",
    "clipped": "tool.clipped",
    "error_code": "tool.error_code",
    "state_delta": "state.delta",
    "latency_ms": "step.latency_ms",
    "consumed": "gen_ai.input.tool_results",
    "model_rev": "gen_ai.request.model",
    "sampling": "pins.sampling",
    "prompt_rev": "pins.prompt",
    "toolspec_rev": "pins.tools",
    "criterion": "run.criterion",
    "check": "run.check",
}
_OWN_KEYS = frozenset(
    ("args_verbatim", "args_hash", "obs_verbatim", "obs_hash", "state_delta", "model_rev", "toolspec_rev")
)
_SUCCESS_CODES = ("none", "", "0", "false", "ok", "200")


def matches(record: dict[str, Any]) -> bool:
    if "span_id" in record:
        return False
    if not _OWN_KEYS.isdisjoint(record):
        return True
    # An application's own log lines have an `action` or a `seq` too, but seldom two such keys.
    return ("seq" in record) + ("action" in record) + ("consumed" in record) + ("truncated" in record) > 1


def spans(record: dict[str, Any], position: int) -> list[Span]:
    seq = _whole_number(record.get("seq"))
    # Other keys are shown, but are never values of the run: a paraphrase or a score decides nothing.
    attributes = {
        _ATTRIBUTES.get(key) or f"record.extra.{key}": value
        for key, value in record.items()
        if key not in ("trace_id", "seq", "action")
    }
    attributes["step.record"] = True
    if seq is not None:
        attributes |= {"step.index": seq, "tool.call_id": str(seq)}
    if isinstance(consumed := record.get("consumed"), list):
        attributes["gen_ai.input.tool_results"] = [_reference(one) for one in consumed]
    trace_id, code = record.get("trace_id"), record.get("error_code")
    failed = str(code).lower() not in _SUCCESS_CODES
    # Without a trace id one file may hold several runs, so `seq` alone neither names nor orders a step.
    placed = seq is not None and trace_id not in (None, "")
    return [
        Span(
            trace_id="steps" if trace_id in (None, "") else str(trace_id),
            span_id=str(seq) if placed else f"record-{position}",
            name=str(record.get("action") or ""),
            status="error" if failed else "ok" if "error_code" in record else "unset",
            status_message=str(code) if failed else "",
            attributes=attributes,
            contracted=True,
            order=seq if placed and seq is not None else UNORDERED,
        )
    ]


def _whole_number(value: Any) -> int | None:
    text = str(value).removesuffix(".0")
    return int(text) if text.isdecimal() else None


def _reference(value: Any) -> str:
    """A `seq` in any spelling (4, "004", "refund@4") as its number; a hash, which is longer, as it is."""
    text = str(value).rpartition("@")[2]
    seq = _whole_number(text) if len(text) < 6 else None
    return text if seq is None else str(seq)
