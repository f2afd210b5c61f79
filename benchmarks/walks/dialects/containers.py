"""A story's spans, and the files that hold them."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from msgspec import Struct, structs

from ..story import Agent, Call, Story
from .conventions import EVENTS, Attributes, Convention
from .messages import dumps


class Span(Struct):
    trace_id: str
    id: str
    parent_id: str | None
    name: str
    start: int
    end: int
    attributes: Attributes
    error: str | None = None
    links: list[tuple[str, str]] = []
    dropped: int = 0
    events: list[tuple[str, Attributes]] = []


def spans(story: Story, convention: Convention) -> list[Span]:
    """In the order in which they end, as exporters write them."""
    loaded = [agent for agent in story.agents if agent.joined != "not loaded"]
    found = sorted((span for agent in loaded for span in _of_agent(agent, convention)), key=lambda s: s.end)
    if story.red_root and any(s.error is not None and s.parent_id == story.main.id for s in found):
        next(span for span in found if span.id == story.main.id).error = "the run failed"
    for span in found:
        span.events = span.attributes.pop(EVENTS, [])
        span.attributes = {
            key: value[: story.attribute_limit] if isinstance(value, str) else value
            for key, value in span.attributes.items()
        }
    return found


def _of_agent(agent: Agent, convention: Convention) -> Iterator[Span]:
    trace_id, attributes = agent.trace_id, convention.agent(agent)
    links = [(agent.caller[0].trace_id, agent.caller[1].id)] if agent.joined == "links to caller" else []
    yield Span(
        trace_id, agent.id, agent.parent_id, "run.clerk", agent.start, agent.end, attributes, links=links
    )
    for turn in agent.turns:
        attributes = convention.model(turn) | (convention.content(agent, turn) if turn.recorded else {})
        name, dropped = "llm.completion", 2 * turn.evicted
        yield Span(trace_id, turn.id, agent.id, name, turn.start, turn.end, attributes, dropped=dropped)
        yield from (_of_call(agent, call, convention) for call in turn.calls)


def _of_call(agent: Agent, call: Call, convention: Convention) -> Span:
    received = structs.replace(call, arguments=call.arguments | call.injected)
    attributes = convention.tool(received) | call.metadata
    if agent.story.call_ids == "missing":
        attributes = {key: value for key, value in attributes.items() if value != call.call_id}
    helper = call.delegate
    links = (
        [(helper.trace_id, helper.id)]
        if helper and helper.joined in ("linked from caller", "not loaded")
        else []
    )
    name = f"tool.{call.tool}"
    return Span(agent.trace_id, call.id, agent.id, name, call.start, call.end, attributes, call.error, links)


def native(span: Span) -> str:
    status = {"code": "OK"} if span.error is None else {"code": "ERROR", "message": span.error}
    ids = {"trace_id": span.trace_id, "span_id": span.id, "parent_span_id": span.parent_id}
    times = {"start_time": _iso(span.start), "end_time": _iso(span.end)}
    return dumps({"name": span.name} | ids | times | {"status": status, "attributes": span.attributes})


def otlp(span: Span) -> str:
    record = {
        "traceId": span.trace_id,
        "spanId": span.id,
        "parentSpanId": span.parent_id or "",
        "name": span.name,
        "startTimeUnixNano": str(span.start * 10**6),
        "endTimeUnixNano": str(span.end * 10**6),
        "attributes": _key_values(span.attributes),
        "droppedAttributesCount": span.dropped,
        "events": [{"name": name, "attributes": _key_values(values)} for name, values in span.events],
        "links": [{"traceId": trace_id, "spanId": span_id} for trace_id, span_id in span.links],
        "status": {} if span.error is None else {"code": 2, "message": span.error},
    }
    return dumps({"resourceSpans": [{"scopeSpans": [{"scope": {"name": "scripted"}, "spans": [record]}]}]})


def console(span: Span) -> str:
    status = (
        {"status_code": "UNSET"}
        if span.error is None
        else {"status_code": "ERROR", "description": span.error}
    )
    record = {
        "name": span.name,
        "context": _context(span.trace_id, span.id),
        "kind": "SpanKind.INTERNAL",
        "parent_id": span.parent_id and f"0x{span.parent_id}",
        "start_time": _iso(span.start),
        "end_time": _iso(span.end),
        "status": status,
        "attributes": span.attributes,
        "events": [{"name": name, "attributes": values} for name, values in span.events],
        "links": [{"context": _context(*link), "attributes": {}} for link in span.links],
    }
    return json.dumps(record, indent=4)


def _context(trace_id: str, span_id: str) -> dict[str, str]:
    return {"trace_id": f"0x{trace_id}", "span_id": f"0x{span_id}"}


def _iso(milliseconds: int) -> str:
    return datetime.fromtimestamp(milliseconds / 1000, UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def _key_values(attributes: Attributes) -> list[dict[str, Any]]:
    return [{"key": key, "value": _any_value(value)} for key, value in attributes.items()]


def _any_value(value: Any) -> dict[str, Any]:
    if isinstance(value, list):
        return {"arrayValue": {"values": [{"stringValue": item} for item in value]}}
    if isinstance(value, int):
        return {"intValue": str(value)}
    return {"doubleValue" if isinstance(value, float) else "stringValue": value}
