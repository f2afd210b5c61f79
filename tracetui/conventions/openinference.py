"""OpenInference, as Arize's instrumentors write it: messages flattened into numbered attributes."""

from typing import Any

from msgspec import UNSET

from tracetui import messages
from tracetui.conventions import filling
from tracetui.conventions.filling import Attributes, indexed
from tracetui.model import Context, Part, Step
from tracetui.payloads import parsed

NAME = "openinference"
MARKERS = KIND_KEYS = ("openinference.span.kind",)
_CONTENT = (
    "unset OPENINFERENCE_HIDE_INPUTS, OPENINFERENCE_HIDE_OUTPUTS and the other OPENINFERENCE_HIDE_* settings"
)
ADVICE = dict.fromkeys(("action", "observation", "context"), _CONTENT)

kind_of = filling.kinds_under(
    "openinference.span.kind", {"llm": "model", "tool": "tool", "retriever": "tool", "agent": "agent"}
)
_INPUT, _OUTPUT = "llm.input_messages.", "llm.output_messages."
OPENING = _INPUT


def fill(step: Step) -> None:
    attributes = step.span.attributes
    if step.kind == "model":
        _fill_model(step, attributes)
    elif step.kind == "tool":
        step.handoff |= step.span.name.startswith("handoff") and "tool.name" not in attributes
        documents = list(indexed(attributes, "retrieval.documents.").values())
        filling.tool(
            step, call_id=attributes.get("tool.id") or _call_id(attributes), result=documents or UNSET
        )
    name = attributes.get("tool.name" if step.kind == "tool" else "agent.name")
    filling.by_kind(step, "input.value", "output.value", name=name)


def opening(attributes: Attributes) -> Any:
    return [_message(fields) for fields in indexed(attributes, _INPUT).values() if "message.role" in fields]


def _call_id(attributes: Attributes) -> Any:
    metadata = parsed(attributes.get("metadata"))
    return attributes.get("tool_call.id") or (isinstance(metadata, dict) and metadata.get("lc_tool_call_id"))


def _fill_model(step: Step, attributes: Attributes) -> None:
    filling.pins(step, attributes.get("llm.model_name"), attributes.get("llm.invocation_parameters"))
    tokens = ("llm.token_count.prompt",), ("llm.token_count.completion",)
    filling.usage(step, attributes, *tokens, cost=attributes.get("llm.cost.total"))
    # The flattened form leaves out the Responses API's provider-run tools, so the reply itself is read.
    replies = _responses_reply(attributes) or [_message(f) for f in indexed(attributes, _OUTPUT).values()]
    recorded = "llm.prompts" in attributes or any(key.startswith(_INPUT) for key in attributes)
    filling.model(step, output=replies or UNSET, context=_context if recorded else None)


def _responses_reply(attributes: Attributes) -> dict[str, Any] | None:
    raw = attributes.get("output.value")
    reply = parsed(raw) if isinstance(raw, str) and '"resp_' in raw[:40] else None
    return reply if isinstance(reply, dict) and "output" in reply else None


def _context(attributes: Attributes) -> Context:
    numbered = indexed(attributes, _INPUT)
    settings = _responses_reply(attributes) or parsed(attributes.get("llm.invocation_parameters"))
    settings = settings if isinstance(settings, dict) else {}
    if min(numbered, default=0) == 1 and "id" in settings and not settings.get("instructions"):
        numbered = {index - 1: fields for index, fields in numbered.items()}  # 0 is kept for instructions
    listed = [
        _message(fields) for fields in numbered.values() if "message.role" in fields or _is_result(fields)
    ]
    prompts = attributes.get("llm.prompts")
    parts = messages.request(listed or (prompts[0] if isinstance(prompts, list) and prompts else prompts))
    tools = [fields.get("tool.json_schema") for fields in indexed(attributes, "llm.tools.").values()]
    extras = messages.settings({**settings, "tools": tools} if tools else settings)
    if any(part.role == "system" for part in parts):
        extras = [part for part in extras if part.kind != "text"]
    parts = extras + _with_omitted(parts, attributes.get("input.value"))
    return Context(parts=parts, gaps=filling.evictions(numbered, "message.role"))


def _is_result(fields: Attributes) -> bool:
    return "message.tool_call_id" in fields


def _with_omitted(parts: list[Part], raw_request: Any) -> list[Part]:
    """Flattening drops what it has no attribute for: files, and all but one of a message's results."""
    raw = messages.request(raw_request)
    results_raw, results_kept = (sum(part.kind == "result" for part in side) for side in (raw, parts))
    if results_raw > results_kept and all(part.content not in (UNSET, "") for part in raw):
        prompt = [] if raw[0].role == "system" else [part for part in parts if part.role == "system"]
        return prompt + [part for part in raw if part.kind != "schema"]
    return parts + [part for part in raw if part.kind == "opaque" and part not in parts]


def _message(fields: Attributes) -> dict[str, Any]:
    message = {
        key: fields[f"message.{key}"]
        for key in ("role", "content", "name", "tool_call_id")
        if f"message.{key}" in fields
    }
    if len(message) == len(fields):
        return message
    blocks = [_block(block) for block in indexed(fields, "message.contents.").values()]
    if blocks:
        message["content"] = [message["content"], *blocks] if message.get("content") else blocks
    calls = [
        _call(call, "tool_call.id", "tool_call.function.name", "tool_call.function.arguments")
        for call in indexed(fields, "message.tool_calls.").values()
    ]
    if "message.function_call_name" in fields:
        calls.append(_call(fields, "", "message.function_call_name", "message.function_call_arguments_json"))
    return {**message, "tool_calls": calls}


def _block(fields: Attributes) -> dict[str, Any]:
    if "tool_call.function.name" in fields:
        return _call(fields, "tool_call.id", "tool_call.function.name", "tool_call.function.arguments")
    block = {key.removeprefix("message_content."): value for key, value in fields.items()}
    return {"type": "text" if "text" in block else "image", **block}


def _call(fields: Attributes, id_key: str, name_key: str, arguments_key: str) -> dict[str, Any]:
    """A call with no arguments has no attribute for them."""
    return {
        "type": "tool_call",
        "id": fields.get(id_key),
        "name": fields.get(name_key),
        "arguments": fields.get(arguments_key, {}),
    }
