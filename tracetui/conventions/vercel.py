"""The Vercel AI SDK's own `ai.*` attributes, versions 3 to 6."""

from typing import Any

from msgspec import UNSET

from tracetui import messages
from tracetui.conventions import filling
from tracetui.conventions.filling import Attributes
from tracetui.messages import held
from tracetui.model import Context, Kind, Step
from tracetui.payloads import parsed

NAME = "vercel"
MARKERS = KIND_KEYS = ("ai.operationId",)
ADVICE = dict.fromkeys(
    ("action", "observation", "context"),
    "pass experimental_telemetry: { isEnabled: true, recordInputs: true, recordOutputs: true }",
)

OPENING = "ai.prompt.messages"
_TEXT = ("ai.response.text", "ai.response.object", "ai.result.text", "ai.result.object")
_CALLS = ("ai.response.toolCalls", "ai.result.toolCalls")
_TOKENS = (
    ("ai.usage.inputTokens", "ai.usage.promptTokens"),
    ("ai.usage.outputTokens", "ai.usage.completionTokens"),
)


def kind_of(name: str, attributes: Attributes) -> Kind | None:
    operation = attributes.get("ai.operationId")
    if not isinstance(operation, str):
        return None
    if operation == "ai.toolCall":
        return "tool"
    if operation.endswith((".doGenerate", ".doStream")):
        return "model"
    return "agent" if operation.endswith(("Text", "Object")) else "other"


def fill(step: Step) -> None:
    attributes = step.span.attributes
    if step.kind == "tool":
        filling.tool(
            step,
            name=attributes.get("ai.toolCall.name"),
            call_id=attributes.get("ai.toolCall.id"),
            arguments=held(attributes, ("ai.toolCall.args", "ai.toolCall.input")),
            result=held(attributes, ("ai.toolCall.result", "ai.toolCall.output")),
        )
    elif step.kind == "model":
        settings = {key: attributes.get(f"ai.settings.{key}") for key in filling.SAMPLING}
        filling.pins(step, attributes.get("ai.model.id"), settings)
        filling.usage(step, attributes, *_TOKENS)
        filling.model(step, output=_reply(attributes), context=_context if OPENING in attributes else None)
    elif step.kind == "agent":
        name = attributes.get("ai.telemetry.functionId")
        filling.agent(step, name=name, task=held(attributes, ("ai.prompt",)), answer=held(attributes, _TEXT))


def opening(attributes: Attributes) -> Any:
    return parsed(attributes.get(OPENING))


def _reply(attributes: Attributes) -> Any:
    text, calls = held(attributes, _TEXT), held(attributes, _CALLS)
    if text is UNSET and calls is UNSET:
        return UNSET
    reasoning = attributes.get("ai.response.reasoning")
    return {"role": "assistant", "content": text or None, "tool_calls": calls or None, "reasoning": reasoning}


def _context(attributes: Attributes) -> Context:
    tools = messages.schemas(attributes.get("ai.prompt.tools"))
    return Context(parts=tools + messages.request(attributes[OPENING]))
