"""The attributes that each convention puts on a model call, a tool call and an agent.

They follow what the real instrumentation writes, and share no code with the readers.
"""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from ..story import Agent, Call, Turn
from . import messages
from .messages import dumps, outcome_text

Attributes = dict[str, Any]
EVENTS = "events"
"""The key under which a convention returns span events, as (name, attributes)."""
MODEL = "scripted-1"


class Convention(Struct):
    model: Callable[[Turn], Attributes]
    content: Callable[[Agent, Turn], Attributes]
    """What a model span holds only when content capture is on."""
    tool: Callable[[Call], Attributes]
    agent: Callable[[Agent], Attributes]


def _chat(agent: Agent, turn: Turn) -> list[messages.Message]:
    return [{"role": "system", "content": agent.system}, *map(messages.openai, turn.context)]


def _result(key: str, call: Call) -> Attributes:
    return {key: outcome_text(call)} if call.error is None else {}


def _native_tool(call: Call) -> Attributes:
    result = {"tool.output": call.result} if call.error is None else {}
    return {"tool.call_id": call.call_id, "tool.input": call.arguments} | result


NATIVE = Convention(
    lambda turn: {"gen_ai.request.model": MODEL, "gen_ai.usage.input_tokens": turn.input_tokens},
    lambda _, turn: {"gen_ai.input.tool_results": [e.call_id for e in turn.context if isinstance(e, Call)]},
    _native_tool,
    lambda agent: {"run.input": agent.task.text, "run.system_prompt": agent.system},
)


def _genai_model(turn: Turn) -> Attributes:
    return {"gen_ai.operation.name": "chat"} | NATIVE.model(turn)


def _genai_content(agent: Agent, turn: Turn) -> Attributes:
    return {
        "gen_ai.system_instructions": dumps([{"type": "text", "content": agent.system}]),
        "gen_ai.tool.definitions": dumps([{"type": "function"} | schema for schema in agent.schemas]),
        "gen_ai.input.messages": dumps([messages.genai(entry) for entry in turn.context]),
        "gen_ai.output.messages": dumps([messages.genai(turn)]),
    }


def _genai_named(call: Call) -> Attributes:
    named = {"gen_ai.tool.name": call.tool, "gen_ai.tool.call.id": call.call_id}
    return {"gen_ai.operation.name": "execute_tool"} | named


def _genai_tool(call: Call) -> Attributes:
    arguments = {"gen_ai.tool.call.arguments": dumps(call.arguments)}
    return _genai_named(call) | arguments | _result("gen_ai.tool.call.result", call)


def _genai_agent(_: Agent) -> Attributes:
    return {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": "clerk"}


GENAI = Convention(_genai_model, _genai_content, _genai_tool, _genai_agent)


def _event_content(agent: Agent, turn: Turn) -> Attributes:
    events = [("gen_ai.system.message", {"content": dumps([{"text": agent.system}])})]
    for entry in turn.context:
        role = messages.openai(entry)["role"]
        events.append((f"gen_ai.{role}.message", {"content": dumps(messages.bedrock(entry))}))
    return {EVENTS: [*events, ("gen_ai.choice", {"message": dumps(messages.bedrock(turn))})]}


def _event_tool(call: Call) -> Attributes:
    given = ("gen_ai.tool.message", {"role": "tool", "content": dumps(call.arguments)})
    returned = ("gen_ai.choice", {"message": dumps([{"text": outcome_text(call)}])})
    return _genai_named(call) | {EVENTS: [given, returned]}


GENAI_EVENTS = Convention(_genai_model, _event_content, _event_tool, _genai_agent)


def _openinference_message(prefix: str, message: messages.Message) -> Attributes:
    flat = {key: value for key, value in message.items() if isinstance(value, str)}
    if isinstance(message.get("content"), list):
        text, image = message["content"]
        flat["contents.0.message_content.type"] = "text"
        flat["contents.0.message_content.text"] = text["text"]
        flat["contents.1.message_content.type"] = "image"
        flat["contents.1.message_content.image.image.url"] = image["image_url"]["url"]
    for number, request in enumerate(message.get("tool_calls", [])):
        flat[f"tool_calls.{number}.tool_call.id"] = request["id"]
        flat |= {f"tool_calls.{number}.tool_call.function.{k}": v for k, v in request["function"].items()}
    return {f"{prefix}.message.{key}": value for key, value in flat.items()}


def _openinference_content(agent: Agent, turn: Turn) -> Attributes:
    attributes = {}
    for number, message in list(enumerate(_chat(agent, turn)))[turn.evicted :]:
        attributes |= _openinference_message(f"llm.input_messages.{number}", message)
    for number, schema in enumerate(agent.schemas):
        attributes[f"llm.tools.{number}.tool.json_schema"] = dumps({"type": "function", "function": schema})
    return attributes | _openinference_message("llm.output_messages.0", messages.openai(turn))


OPENINFERENCE = Convention(
    lambda turn: {
        "openinference.span.kind": "LLM",
        "llm.model_name": MODEL,
        "llm.token_count.prompt": turn.input_tokens,
    },
    _openinference_content,
    lambda call: (
        {"openinference.span.kind": "TOOL", "tool.name": call.tool, "input.value": dumps(call.arguments)}
        | _result("output.value", call)
    ),
    lambda _: {"openinference.span.kind": "AGENT"},
)


def _openllmetry_message(prefix: str, message: messages.Message) -> Attributes:
    flat = {k: v if isinstance(v, str) else dumps(v) for k, v in message.items() if k != "tool_calls"}
    for number, request in enumerate(message.get("tool_calls", [])):
        flat |= {
            f"tool_calls.{number}.{k}": v for k, v in ({"id": request["id"]} | request["function"]).items()
        }
    return {f"{prefix}.{key}": value for key, value in flat.items()}


def _openllmetry_content(agent: Agent, turn: Turn) -> Attributes:
    attributes = {}
    for number, message in list(enumerate(_chat(agent, turn)))[turn.evicted :]:
        attributes |= _openllmetry_message(f"gen_ai.prompt.{number}", message)
    for number, schema in enumerate(agent.schemas):
        attributes[f"llm.request.functions.{number}.name"] = schema["name"]
        attributes[f"llm.request.functions.{number}.parameters"] = dumps(schema["parameters"])
    return attributes | _openllmetry_message("gen_ai.completion.0", messages.openai(turn))


def _openllmetry_tool(call: Call) -> Attributes:
    named = {"traceloop.span.kind": "tool", "traceloop.entity.name": call.tool}
    given = {"traceloop.entity.input": dumps({"args": [], "kwargs": call.arguments})}
    return named | given | ({"traceloop.entity.output": dumps(call.result)} if call.error is None else {})


OPENLLMETRY = Convention(
    lambda turn: {
        "llm.request.type": "chat",
        "gen_ai.request.model": MODEL,
        "gen_ai.usage.prompt_tokens": turn.input_tokens,
    },
    _openllmetry_content,
    _openllmetry_tool,
    lambda _: {"traceloop.span.kind": "agent", "traceloop.entity.name": "clerk"},
)


def _vercel_content(agent: Agent, turn: Turn) -> Attributes:
    prompt = [{"role": "system", "content": agent.system}, *map(messages.vercel, turn.context)]
    calls = [{"toolCallId": c.call_id, "toolName": c.tool, "input": dumps(c.arguments)} for c in turn.calls]
    tools = [
        dumps({"type": "function", "name": s["name"], "inputSchema": s["parameters"]}) for s in agent.schemas
    ]
    response = {"ai.response.toolCalls": dumps(calls)} if calls else {"ai.response.text": turn.text}
    return {"ai.prompt.messages": dumps(prompt), "ai.prompt.tools": tools} | response


def _vercel_tool(call: Call) -> Attributes:
    named = {"ai.operationId": "ai.toolCall", "ai.toolCall.name": call.tool, "ai.toolCall.id": call.call_id}
    result = {"ai.toolCall.result": dumps(call.result)} if call.error is None else {}
    return named | {"ai.toolCall.args": dumps(call.arguments)} | result


VERCEL = Convention(
    lambda turn: {
        "ai.operationId": "ai.generateText.doGenerate",
        "ai.model.id": MODEL,
        "ai.usage.promptTokens": turn.input_tokens,
    },
    _vercel_content,
    _vercel_tool,
    lambda _: {"ai.operationId": "ai.generateText"},
)


def _adk_content(agent: Agent, turn: Turn) -> Attributes:
    config = {"system_instruction": agent.system, "tools": [{"function_declarations": agent.schemas}]}
    request = {"model": MODEL, "config": config, "contents": [messages.gemini(e) for e in turn.context]}
    return {
        "gcp.vertex.agent.llm_request": dumps(request),
        "gcp.vertex.agent.llm_response": dumps({"content": messages.gemini(turn)}),
    }


def _adk_tool(call: Call) -> Attributes:
    response = messages.gemini_response(call) if call.error is None else {"result": "<not specified>"}
    return _genai_named(call) | {
        "gcp.vertex.agent.llm_request": "{}",
        "gcp.vertex.agent.tool_call_args": dumps(call.arguments),
        "gcp.vertex.agent.tool_response": dumps(response),
    }


ADK = Convention(
    lambda turn: (
        {"gen_ai.system": "gcp.vertex.agent", "gcp.vertex.agent.llm_request": "{}"}
        | {"gcp.vertex.agent.llm_response": "{}"}
        | NATIVE.model(turn)
    ),
    _adk_content,
    _adk_tool,
    _genai_agent,
)
