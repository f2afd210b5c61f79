"""Makes trace files for the store's tests, and reads them the plain way for comparison."""

import base64
import json
from datetime import UTC, datetime

from tracetui import formats
from tracetui.assembly import build_run

EPOCH = 1_790_000_000 * 10**9
MS = 10**6
ENDINGS = ("ok", "ok", "ok", "red", "green error", "recovered", "handled", "unfinished")


def trace_id(number):
    return f"{number + 1:04x}" + "ab" * 14


def span(trace, span_id, name, start, end, parent="root", attributes=None, **more):
    """Times are milliseconds. `more` may hold `error`, `events` and `links`."""
    return {
        "trace": trace,
        "id": span_id,
        "parent": parent,
        "name": name,
        "start": start,
        "end": end,
        "attributes": attributes or {},
        **more,
    }


def model(trace, span_id, start, words, parent="root"):
    messages = json.dumps([{"role": "user", "parts": [{"type": "text", "content": words}]}])
    attributes = {"gen_ai.operation.name": "chat", "gen_ai.input.messages": messages}
    return span(trace, span_id, "chat", start, start + 4, parent, attributes)


def tool(trace, span_id, start, arguments, result, **more):
    attributes = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": "pay",
        "gen_ai.tool.call.arguments": json.dumps(arguments),
        "gen_ai.tool.call.result": json.dumps(result),
    }
    return span(trace, span_id, "execute_tool pay", start, start + 4, attributes=attributes, **more)


def run(number, ending="ok", start=None, steps=2, label=None, words=None):
    """One run's spans in the order an exporter writes them: the root last."""
    trace, start = trace_id(number), number * 1000 if start is None else start
    words = words or f"Pay invoice INV-{number}, and report any error"
    spans = []
    for step in range(steps):
        at = start + 1 + step * 10
        spans.append(model(trace, f"m{step}", at, words))
        spans.append(
            tool(trace, f"t{step}", at + 5, {"step": step}, {"receipt": f"R-{number}", "error": None})
        )
    at = start + 1 + steps * 10
    if ending in ("red", "recovered"):
        spans.append(tool(trace, "bad", at, {"amount": -5}, None, error="amount -5 is negative"))
    if ending == "recovered":
        spans.append(tool(trace, "again", at + 5, {"amount": -5}, {"paid": True}))
    if ending == "green error":
        spans.append(tool(trace, "bad", at, {"amount": 7}, {"error": "no such account"}))
    if ending == "handled":
        spans.append(span(trace, "log", "cleanup", at, at + 1, attributes={"note": "Error: none at all"}))
    if ending != "unfinished":
        attributes = {"gen_ai.operation.name": "invoke_agent"}
        attributes |= {"gen_ai.conversation.id": label} if label else {}
        spans.append(span(trace, "root", "invoke_agent payer", start, at + 10, None, attributes))
    return spans


def _pairs(attributes):
    return [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()]


def _hex(span_id):
    return span_id.encode().hex().rjust(16, "e")


def otlp_span(one, spell=str):
    record = {
        "traceId": spell(one["trace"]),
        "spanId": spell(_hex(one["id"])),
        "parentSpanId": spell(_hex(one["parent"])) if one["parent"] else "",
        "name": one["name"],
        "startTimeUnixNano": str(EPOCH + one["start"] * MS),
        "attributes": _pairs(one["attributes"]),
        "status": {"code": 2, "message": one["error"]} if "error" in one else {},
        "events": [
            {"name": name, "attributes": _pairs(held)} for name, held in one.get("events", {}).items()
        ],
        "links": [{"traceId": spell(other), "spanId": _hex("root")} for other in one.get("links", ())],
    }
    return record | ({"endTimeUnixNano": str(EPOCH + one["end"] * MS)} if one["end"] is not None else {})


def otlp(spans, spell=str, **layout):
    """A scope for each few spans, as when several libraries record one run."""
    scopes = [
        {"scope": {"name": "test"}, "spans": [otlp_span(one, spell) for one in spans[at : at + 4]]}
        for at in range(0, len(spans), 4)
    ]
    return json.dumps({"resourceSpans": [{"resource": {}, "scopeSpans": scopes}]}, **layout) + "\n"


def as_base64(hex_id):
    return base64.b64encode(bytes.fromhex(hex_id)).decode()


def flat(one, indent=None):
    def iso(ms):
        return None if ms is None else datetime.fromtimestamp(EPOCH // 10**9 + ms / 1000, UTC).isoformat()

    record = {
        "name": one["name"],
        "trace_id": one["trace"],
        "span_id": _hex(one["id"]),
        "parent_span_id": _hex(one["parent"]) if one["parent"] else None,
        "start_time": iso(one["start"]),
        "end_time": iso(one["end"]),
        "status": {"code": "ERROR", "message": one["error"]} if "error" in one else {"code": "UNSET"},
        "attributes": one["attributes"],
        "events": [{"name": name, "attributes": held} for name, held in one.get("events", {}).items()],
        "links": [{"trace_id": other, "span_id": _hex("root")} for other in one.get("links", ())],
    }
    return json.dumps(record | ({"kind": "SpanKind.INTERNAL"} if indent else {}), indent=indent) + "\n"


def lines(*runs):
    return "".join(otlp([one]) for spans in runs for one in spans)


def transcript(words):
    return {"messages": [{"role": "user", "content": words}, {"role": "assistant", "content": "Done."}]}


def write(path, text):
    path.write_text(text)
    return str(path)


def append(path, text):
    with open(path, "a") as file:
        file.write(text)


def plainly(records):
    """Every record through the real reader, with no index: the runs by id."""
    spans = {}
    for record in records:
        try:
            decoded = formats.decode(record.encode())
        except (formats.Unreadable, formats.Foreign):
            continue
        for one in decoded:
            spans.setdefault(one.trace_id, []).append(one)
    return {trace: build_run(own) for trace, own in spans.items()}


def outline(built):
    return built.summary, [(step.span, step.kind, step.error, step.recovered) for step in built.steps]
