"""OpenTelemetry's GenAI conventions, with content in attributes, span events or log records."""

from typing import Any

from msgspec import UNSET

from tracetui import messages
from tracetui.conventions import filling, genai_events
from tracetui.conventions.filling import Attributes
from tracetui.messages import held
from tracetui.model import Context, Kind, Part, Step
from tracetui.payloads import parsed

NAME = "genai"
KIND_KEYS = ("gen_ai.operation.name",)
MARKERS = (
    *KIND_KEYS,
    "gen_ai.tool.name",
    "gen_ai.request.model",
    "gen_ai.agent.name",
    "gen_ai.input.messages",
)
OPENING = "gen_ai.input.messages"
_CONTENT = (
    "set OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental and "
    "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=span_only (pydantic-ai: include_content=True)"
)
ADVICE = {
    "action": f"record gen_ai.tool.call.arguments on each tool span: {_CONTENT}",
    "observation": f"record gen_ai.tool.call.result on each tool span: {_CONTENT}",
    "context": f"{_CONTENT}, or pass the file of log records too",
}

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("chat", "generate_content", "text_completion", "call_llm", "completion"), "model"),
    **dict.fromkeys(("chat.completions", "chat.streaming_completions", "responses", "response"), "model"),
    **dict.fromkeys(("execute_tool", "retrieval", "agent_handoff", "handoff"), "tool"),
    **dict.fromkeys(("invoke_agent", "invoke_workflow"), "agent"),
}
_INPUT = ("gen_ai.input.messages", "gen_ai.request.messages", "gen_ai.prompt", "request_data")
_OUTPUT = (
    "gen_ai.output.messages",
    "gen_ai.output",
    "gen_ai.completion",
    "gen_ai.response.text",
    "response_data",
)
_SYSTEM = ("gen_ai.system_instructions", "system_prompt")
_ARGUMENTS = (
    "gen_ai.tool.call.arguments",
    "tool_arguments",
    "gen_ai.tool.args",
    "gen_ai.tool.input",
    "gen_ai.retrieval.query.text",
    "gen_ai.prompt",
)
_RESULT = (
    "gen_ai.tool.call.result",
    "tool_response",
    "gen_ai.output",
    "gen_ai.tool.output",
    "gen_ai.retrieval.documents",
    "gen_ai.completion",
)
_SERVER_SIDE = (
    *("gen_ai.request.previous_response_id", "gen_ai.request.previous_response.id"),
    *("gen_ai.openai.request.previous_response_id", "openai.request.previous_response_id"),
)


def kind_of(name: str, attributes: Attributes) -> Kind | None:
    operation = attributes.get("gen_ai.operation.name")
    if isinstance(operation, str) and (operation in _KINDS or "gen_ai.input.messages" not in attributes):
        return _KINDS.get(operation, "other")
    if "gen_ai.tool.name" in attributes:
        return "tool"
    if "gen_ai.input.messages" in attributes:
        return "model"
    if "gen_ai.agent.name" in attributes and "agent" in name.lower():
        return "agent"
    return "model" if "gen_ai.request.model" in attributes and "embed" not in name.lower() else None


def fill(step: Step) -> None:
    attributes = genai_events.with_details(step.span)
    if step.kind == "tool":
        _fill_tool(step, attributes)
    elif step.kind == "model":
        _fill_model(step, attributes)
    elif step.kind == "agent":
        task = held(attributes, (*_INPUT, "pydantic_ai.all_messages"))
        answer = held(attributes, (*_OUTPUT, "final_result"))
        filling.agent(step, name=attributes.get("gen_ai.agent.name"), task=task, answer=answer)
        # Early Strands records the system prompt here alone.
        step.shared = step.shared or messages.system(held(attributes, _SYSTEM))
        if step.span.events:
            given, chosen = genai_events.conversation(step.span)
            filling.agent(step, task=given or UNSET, answer=chosen or UNSET)


def opening(attributes: Attributes) -> Any:
    return parsed(attributes.get(OPENING))


def _fill_tool(step: Step, attributes: Attributes) -> None:
    step.handoff |= attributes.get("gen_ai.operation.name") in ("agent_handoff", "handoff")
    filling.tool(
        step,
        name=attributes.get("gen_ai.tool.name") or step.span.name.removeprefix("execute_tool "),
        call_id=attributes.get("gen_ai.tool.call.id"),
        arguments=held(attributes, _ARGUMENTS),
        result=held(attributes, _RESULT),
    )
    if step.span.events or "gen_ai.input.messages" in attributes:
        arguments, result = genai_events.tool_exchange(step.span, attributes)
        filling.tool(step, arguments=arguments, result=result)


def _fill_model(step: Step, attributes: Attributes) -> None:
    given, chosen = genai_events.conversation(step.span)
    output = held(attributes, _OUTPUT)
    unanswered = step if given and not chosen else None

    def context(marked: Attributes) -> Context:
        fields = {**attributes, **marked}
        parts = messages.request(held(fields, _INPUT) or given)
        parts = _system_prompt(fields, parts) + parts
        return Context(
            parts=offered(fields) + parts, gaps=genai_events.unfinished(unanswered) if unanswered else []
        )

    recorded = given or held(attributes, _INPUT)
    filling.model(
        step, output=chosen if output is UNSET and chosen else output, context=context if recorded else None
    )


def offered(attributes: Attributes) -> list[Part]:
    """The tools' schemas, and any history that the request only points to."""
    parts = messages.schemas(attributes.get("gen_ai.tool.definitions"))
    kept = held(attributes, _SERVER_SIDE)
    return parts + messages.settings({"previous_response_id": kept}) if kept else parts


def _system_prompt(attributes: Attributes, given: list[Part]) -> list[Part]:
    """Some libraries repeat it among the messages."""
    listed = [part.content for part in given if part.role == "system"]
    return [part for part in messages.system(held(attributes, _SYSTEM)) if part.content not in listed]
