"""Google ADK's `gcp.vertex.agent.*` attributes, which hold Gemini requests and replies."""

from typing import Any

from msgspec import UNSET

from tracetui.conventions import filling
from tracetui.conventions.filling import Attributes
from tracetui.model import Kind, Step
from tracetui.payloads import parsed

NAME = "adk"
_REQUEST, _RESPONSE = "gcp.vertex.agent.llm_request", "gcp.vertex.agent.llm_response"
_ARGUMENTS, _RESULT = "gcp.vertex.agent.tool_call_args", "gcp.vertex.agent.tool_response"
MARKERS = (_REQUEST, _ARGUMENTS, _RESULT, "gen_ai.tool.name")
ADVICE = dict.fromkeys(("action", "observation", "context"), "set ADK_CAPTURE_MESSAGE_CONTENT_IN_SPANS=true")

# What ADK writes where it has no content, or may not record it.
_PLACEHOLDERS = ("{}", "N/A", "<not serializable>", '{"result": "<not specified>"}')


def kind_of(name: str, attributes: Attributes) -> Kind | None:
    if name == "execute_tool (merged)":
        return "other"  # repeats the results of a parallel batch
    if _ARGUMENTS in attributes or _RESULT in attributes:
        return "tool"
    return "model" if _REQUEST in attributes else None


def fill(step: Step) -> None:
    attributes = step.span.attributes
    if step.kind == "tool":
        result = _content(attributes, _RESULT)
        # Empty arguments beside a real result are a tool that takes none.
        arguments = _content(attributes, _ARGUMENTS) if result is UNSET else attributes.get(_ARGUMENTS, UNSET)
        filling.tool(step, arguments=arguments, result=result)
    elif step.kind == "model":
        request = _content(attributes, _REQUEST)
        context = filling.context_under(attributes, _REQUEST) if request else None
        filling.model(step, output=_content(attributes, _RESPONSE), context=context)
        if isinstance(body := parsed(request), dict):
            filling.pins(step, body.get("model"), body.get("config"))


def _content(attributes: Attributes, key: str) -> Any:
    value = attributes.get(key, UNSET)
    return UNSET if value in _PLACEHOLDERS else value
