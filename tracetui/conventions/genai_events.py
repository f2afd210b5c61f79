"""GenAI content that is held in span events or log records, a message each."""

from typing import Any

from msgspec import UNSET

from tracetui import messages
from tracetui.conventions.filling import Attributes
from tracetui.messages import held
from tracetui.model import Cut, Event, Gap, Span, Step
from tracetui.payloads import parsed

Message = dict[str, Any]

_ROLES = {f"gen_ai.{role}.message": role for role in ("system", "user", "assistant", "tool")}
_MESSAGE_FIELDS = ("content", "tool_calls", "id", "tool_call_id", "name")
_CHOICE = "gen_ai.choice"
_DETAILS = ("gen_ai.client.inference.operation.details", "gen_ai.content.prompt", "gen_ai.content.completion")


def with_details(span: Span) -> Attributes:
    """The span's attributes, with those that the conventions allow on an event instead."""
    merged = span.attributes
    for event in span.events:
        if event.name in _DETAILS:
            merged = event.attributes | merged
    return merged


def conversation(span: Span) -> tuple[list[Any], list[Any]]:
    """The messages that a model was given, and those that it wrote."""
    given: list[Any] = []
    chosen: list[Any] = []
    for event in span.events + _inlined(span) if "events" in span.attributes else span.events:
        if event.name in _ROLES:
            given.append(_message(_fields(event), _ROLES[event.name]))
        elif event.name == _CHOICE:
            fields = _fields(event)
            reply = fields.get("message", fields)
            chosen.append(_message(reply if isinstance(reply, dict) else {"content": reply}, "assistant"))
    return given, chosen


def _inlined(span: Span) -> list[Event]:
    """Early pydantic-ai writes the events as one attribute."""
    listed = parsed(span.attributes["events"])
    if not isinstance(listed, list):
        return []
    return [Event(str(item.get("event.name")), item) for item in listed if isinstance(item, dict)]


def _fields(event: Event) -> Message:
    """Azure and Semantic Kernel put the whole body in one attribute."""
    if "gen_ai.event.content" not in event.attributes:
        return event.attributes
    body = parsed(event.attributes["gen_ai.event.content"])
    return body if isinstance(body, dict) else {"content": body}


def _message(fields: Message, role: str) -> Message:
    message = {key: value for key, value in fields.items() if key in _MESSAGE_FIELDS}
    content = message.get("content")
    # Strands writes blocks as JSON text, and a list of them that was cut has no roles left to trust.
    if isinstance(content, str) and content.startswith('[{"') and isinstance(parsed(content), Cut):
        message["content"] = Cut(content)
    return {"role": role, **message}


def unfinished(step: Step) -> list[Gap]:
    """The reply is logged last, so without it some of the messages may not have arrived either."""
    if step.output or step.error is not None:
        return []
    fix = "flush the log exporter, and pass every file of log records"
    return [Gap("context", "its message records stop before the reply", fix)]


def tool_exchange(span: Span, attributes: Attributes) -> tuple[Any, Any]:
    """On a tool's span, Strands uses a model call's names for the arguments and the result."""
    found = {event.name: event.attributes for event in span.events}
    arguments = held(found.get("gen_ai.tool.message", {}), ("content",))
    result = held(found.get(_CHOICE, {}), ("message",))
    for key in ("gen_ai.input.messages", "gen_ai.output.messages"):
        for part in messages.request(attributes.get(key)):
            if part.kind == "call" and arguments is UNSET:
                arguments = part.content
            elif part.kind == "result" and result is UNSET:
                result = part.content
    return arguments, result
