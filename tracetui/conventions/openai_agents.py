"""The OpenAI Agents SDK's own span data."""

from tracetui.conventions import filling
from tracetui.model import Step

NAME = "openai-agents"
MARKERS = KIND_KEYS = ("span_data.type",)
_SENSITIVE = "leave trace_include_sensitive_data on in RunConfig"
ADVICE = {
    "action": _SENSITIVE,
    "observation": _SENSITIVE,
    "context": "a response span exports no messages: use openinference-instrumentation-openai-agents, "
    f"or set_default_openai_api('chat_completions'), and {_SENSITIVE}",
}

kind_of = filling.kinds_under(
    "span_data.type",
    {
        "generation": "model",
        "response": "model",
        "function": "tool",
        "handoff": "tool",
        "agent": "agent",
    },
)


def fill(step: Step) -> None:
    attributes = step.span.attributes
    if attributes["span_data.type"] == "handoff":
        step.handoff, step.name = True, f"handoff to {attributes.get('span_data.to_agent')}"
    elif step.kind == "model":
        filling.pins(step, attributes.get("span_data.model"), attributes.get("span_data.model_config"))
        filling.usage(step, attributes.get("span_data.usage"), ("input_tokens",), ("output_tokens",))
    filling.by_kind(step, "span_data.input", "span_data.output")
