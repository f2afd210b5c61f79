"""Langfuse traces and observations, from its API or its UI's download.

An observation becomes the span that Langfuse's own SDK would have sent, with any OTel attributes that
Langfuse kept in its metadata.
"""

from typing import Any

from tracetui import messages
from tracetui.formats.fields import TRACE_DIGITS, Foreign, Record, attempt, first, identifier, instant, text
from tracetui.model import Span
from tracetui.payloads import parsed

_TYPE, _MODEL = "langfuse.observation.type", "langfuse.observation.model.name"
_OUTPUT = "langfuse.observation.output"
_FIELDS = {
    "langfuse.observation.input": ("input",),
    _OUTPUT: ("output",),
    _MODEL: ("model", "providedModelName", "provided_model_name"),
    "langfuse.observation.model.parameters": ("modelParameters", "model_parameters"),
    "langfuse.observation.usage_details": ("usageDetails", "usage_details", "usage"),
    "langfuse.observation.cost_details": ("costDetails", "cost_details"),
    "langfuse.observation.prompt.version": ("promptVersion", "prompt_version"),
}


def matches(record: Record) -> bool:
    return isinstance(record.get("observations"), list) or _is_observation(record)


def _is_observation(record: Record) -> bool:
    return (
        "id" in record
        and "type" in record
        and ("traceId" in record or "trace_id" in record)
        and ("startTime" in record or "start_time" in record)
    )


def spans(record: Record, position: int) -> list[Span]:
    if _is_observation(record):
        return [_span(record, {})]
    trace = record.get("trace") or record
    observations = record["observations"] or trace.get("observations") or []
    if any(isinstance(observation, str) for observation in observations):
        raise Foreign("a Langfuse trace list with only the ids of its observations")
    found = [span for observation in observations for span in attempt(_span, observation, trace)]
    _retype([span for span in found if _TYPE in span.attributes])
    return found


def _retype(trace: list[Span]) -> None:
    """Applications type their observations loosely, and the trace as a whole says what each really is."""
    parents = {span.parent_id for span in trace}
    replies = (span.attributes.get(_OUTPUT) for span in trace if span.attributes[_TYPE] == "generation")
    called = {part.tool for reply in replies for part in messages.response(reply) if part.kind == "call"}
    for span in trace:
        kind = span.attributes[_TYPE]
        if kind == "span" and span.name in called:
            span.attributes[_TYPE] = "tool"
        elif kind == "generation" and span.span_id in parents and _MODEL not in span.attributes:
            span.attributes[_TYPE] = "span"  # a whole handler: a real model call names its model


def _span(raw: Record, trace: Record) -> Span:
    metadata = _mapping(raw.get("metadata"))
    attributes = dict(_mapping(metadata.get("attributes")))
    attributes[_TYPE] = _type(raw)
    for key, names in _FIELDS.items():
        if (value := first(raw, *names)) is not None:
            attributes[key] = value
    if session := first(trace, "sessionId", "session_id"):
        attributes.setdefault("session.id", session)
    failed = raw.get("level") == "ERROR"
    start = instant(first(raw, "startTime", "start_time"))
    return Span(
        trace_id=identifier(first(raw, "traceId", "trace_id") or trace["id"], TRACE_DIGITS),
        span_id=identifier(raw["id"]),
        parent_id=identifier(first(raw, "parentObservationId", "parent_observation_id")) or None,
        name=text(raw.get("name")),
        start=start,
        end=instant(first(raw, "endTime", "end_time")) or start,
        status="error" if failed else "unset",
        status_message=text(first(raw, "statusMessage", "status_message")),
        attributes=attributes,
    )


def _mapping(value: Any) -> Record:
    value = parsed(value)
    return value if isinstance(value, dict) else {}


def _type(raw: Record) -> str:
    """Before Langfuse had a type for tools, LangChain's were plain spans that returned a tool message."""
    kind = text(raw["type"]).lower()
    return "tool" if kind == "span" and "tool_call_id" in _mapping(raw.get("output")) else kind
