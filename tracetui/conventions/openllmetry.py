"""Traceloop's OpenLLMetry: its workflow, task and tool spans, and its older numbered messages."""

from typing import Any

from msgspec import UNSET

from tracetui import messages
from tracetui.conventions import filling, genai
from tracetui.conventions.filling import Attributes, indexed
from tracetui.model import Context, Kind, Step

NAME = "openllmetry"
KIND_KEYS = ("traceloop.span.kind", "llm.request.type")
MARKERS = (*KIND_KEYS, "gen_ai.prompt.0.role", "gen_ai.completion.0.role")
ADVICE = dict.fromkeys(("action", "observation", "context"), "set TRACELOOP_TRACE_CONTENT=true")

_KINDS: dict[str, Kind] = {"tool": "tool", "handoff": "tool", "agent": "agent", "workflow": "agent"}
_INPUT, _OUTPUT = "gen_ai.prompt.", "gen_ai.completion."
OPENING = _INPUT


def kind_of(name: str, attributes: Attributes) -> Kind | None:
    if "llm.request.type" in attributes:
        return "other" if attributes["llm.request.type"] in ("embedding", "rerank") else "model"
    if "traceloop.span.kind" in attributes:
        return _KINDS.get(str(attributes["traceloop.span.kind"]), "other")
    return (
        "model" if "gen_ai.prompt.0.role" in attributes or "gen_ai.completion.0.role" in attributes else None
    )


def fill(step: Step) -> None:
    attributes = step.span.attributes
    if step.kind == "model":
        replies = [_message(fields, "assistant") for fields in indexed(attributes, _OUTPUT).values()]
        recorded = any(key.startswith(_INPUT) for key in attributes)
        filling.model(step, output=replies or UNSET, context=_context if recorded else None)
        return
    if step.kind == "tool":
        step.handoff |= attributes.get("traceloop.span.kind") == "handoff"
        filling.tool(step, call_id=attributes.get("traceloop.association.properties.lc_tool_call_id"))
    name = attributes.get("gen_ai.tool.name") or attributes.get("traceloop.entity.name")
    filling.by_kind(step, "traceloop.entity.input", "traceloop.entity.output", name=name)


def opening(attributes: Attributes) -> Any:
    return _listed(indexed(attributes, _INPUT))


def _listed(numbered: dict[int, dict[str, Any]]) -> list[dict[str, Any]]:
    return [_message(f, "tool") for f in numbered.values() if "role" in f or "tool_call_id" in f]


def _context(attributes: Attributes) -> Context:
    numbered = indexed(attributes, _INPUT)
    tools = messages.schemas(list(indexed(attributes, "llm.request.functions.").values()))
    parts = tools + genai.offered(attributes) + messages.request(_listed(numbered))
    return Context(parts=parts, gaps=filling.evictions(numbered, "role"))


def _message(fields: Attributes, role: str) -> dict[str, Any]:
    calls = list(indexed(fields, "tool_calls.").values())
    if "function_call.name" in fields:
        calls.append(
            {"name": fields["function_call.name"], "arguments": fields.get("function_call.arguments")}
        )
    plain = {key: value for key, value in fields.items() if "." not in key}
    if plain.get("role") in (None, "unknown"):
        plain["role"] = role if role == "assistant" or "tool_call_id" in plain else "unknown"
    if calls and plain.get("content") == "null":
        del plain["content"]
    return {**plain, "tool_calls": calls}
