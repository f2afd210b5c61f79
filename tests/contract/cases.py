"""Runs to audit, built as step records, transcripts and OTel spans."""

import json

from tracetui import bundled, contract, formats
from tracetui.assembly import build_run

SAMPLES = bundled.folder("sample_traces")
KEYS = {
    "action": ("args_verbatim", "args_hash", "idempotency_key", "retry"),
    "observation": ("obs_verbatim", "obs_hash", "truncated", "truncation_point", "error_code"),
    "state": ("state_delta",),
    "timing": ("latency_ms",),
    "context": ("consumed",),
    "pins": ("model_rev", "sampling", "prompt_rev", "toolspec_rev"),
}


def run_of(records):
    lines = enumerate(json.dumps(record).encode() for record in records)
    return build_run(one for position, line in lines for one in formats.decode(line, position))


def audited(records, steps=None):
    return contract.audit(run_of(records), steps)


def verdicts(finding):
    return tuple(judgement.verdict for judgement in finding.judgements.values())


def flags(audit, kind):
    return [row.step.number for row in audit.rows if any(flag.kind == kind for flag in row.flags)]


def refund(**changes):
    """The first trial of the double refund. `s4={...}` changes step 4, and `...` removes a key."""
    lines = (SAMPLES / "refund.steps.jsonl").read_text().splitlines()[:8]
    records = [record | changes.get(f"s{record['seq']}", {}) for record in map(json.loads, lines)]
    return [{key: value for key, value in record.items() if value is not ...} for record in records]


def delta(before, after, **changes):
    keys = {"added": {}, "removed": {}, "overwritten": {}} | changes
    return {"state_delta": keys | {"before_hash": before, "after_hash": after}}


def transcript(*turns):
    """Each turn is a list of (call id, tool, arguments, result)."""
    messages = [{"role": "user", "content": "Refund order 8841, as asked in R-1 and R-2."}]
    for turn in turns:
        calls = {
            call_id: {"id": call_id, "function": {"name": tool, "arguments": json.dumps(arguments)}}
            for call_id, tool, arguments, _ in turn
        }
        messages.append({"role": "assistant", "content": None, "tool_calls": list(calls.values())})
        messages += [
            {"role": "tool", "tool_call_id": call[0], "content": json.dumps(call[3])} for call in turn
        ]
    return [{"messages": [*messages, {"role": "assistant", "content": "Done."}]}]


def span(index, name, attributes):
    times = {"start_time": 1_800_000_000 + 2 * index, "end_time": 1_800_000_001 + 2 * index}
    ids = {"trace_id": "t", "span_id": f"s{index}", "parent_span_id": "s0" if index else None}
    return {"name": name, **ids, **times, "attributes": attributes}


def otel_refund(result, given, extra=(), limit=None):
    """Two equal calls in GenAI spans. `given` is the first result as the second request holds it, or None."""
    asks = [
        {"type": "tool_call", "id": f"c{n}", "name": "refund", "arguments": {"order": 8841}} for n in (1, 2)
    ]
    opening = [{"role": "user", "parts": [{"type": "text", "content": "Refund order 8841."}]}]
    answered = [
        {"role": "assistant", "parts": [asks[0]]},
        {"role": "tool", "parts": [{"type": "tool_call_response", "id": "c1", "response": given}]},
    ]
    spans = [span(0, "agent", {})]
    for ask, history in zip(asks, (opening, [*opening, *(answered if given else ()), *extra]), strict=True):
        chat = {
            "gen_ai.operation.name": "chat",
            "gen_ai.input.messages": json.dumps(history)[:limit],
            "gen_ai.output.messages": json.dumps([{"role": "assistant", "parts": [ask]}]),
        }
        tool = {
            "gen_ai.operation.name": "execute_tool",
            "gen_ai.tool.name": "refund",
            "gen_ai.tool.call.id": ask["id"],
            "gen_ai.tool.call.arguments": json.dumps(ask["arguments"]),
            "gen_ai.tool.call.result": json.dumps(result),
        }
        spans += [span(len(spans), "chat", chat), span(len(spans) + 1, "execute_tool refund", tool)]
    return spans
