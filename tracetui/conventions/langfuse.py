"""Langfuse observations, whether exported from Langfuse or sent by its SDK over OpenTelemetry."""

from tracetui import messages
from tracetui.conventions import filling
from tracetui.conventions.filling import Attributes
from tracetui.model import Context, Part, Step
from tracetui.payloads import parsed

NAME = "langfuse"
MARKERS = KIND_KEYS = ("langfuse.observation.type",)
ADVICE = dict.fromkeys(
    ("action", "observation", "context"),
    "leave capture_input and capture_output on, and export the observations with their input and output",
)

kind_of = filling.kinds_under(
    "langfuse.observation.type",
    {"generation": "model", "tool": "tool", "retriever": "tool", "agent": "agent"},
)
_INPUT, _OUTPUT = "langfuse.observation.input", "langfuse.observation.output"


def fill(step: Step) -> None:
    attributes = step.span.attributes
    if step.kind == "model":
        get = attributes.get
        filling.pins(
            step, get("langfuse.observation.model.name"), get("langfuse.observation.model.parameters")
        )
        costs = parsed(get("langfuse.observation.cost_details"))
        cost = costs.get("total") if isinstance(costs, dict) else None
        filling.usage(step, get("langfuse.observation.usage_details"), ("input",), ("output",), cost)
        if (version := get("langfuse.observation.prompt.version")) is not None:
            step.facts.prompt_rev = version
        filling.model(step, context=_context if get(_INPUT) is not None else None)
    filling.by_kind(step, _INPUT, _OUTPUT)


def _context(attributes: Attributes) -> Context:
    """Langfuse's LangChain handler lists the tools' schemas as if they were results."""
    parts = messages.request(attributes[_INPUT])
    tools = [part.content for part in parts if _is_schema(part)]
    parts = messages.schemas(tools) + [part for part in parts if not _is_schema(part)]
    reply = parsed(attributes.get(_OUTPUT))
    if isinstance(reply, dict) and reply.get("object") == "response":
        parts = messages.settings(reply) + parts
    return Context(parts=parts)


def _is_schema(part: Part) -> bool:
    content = part.content
    described = isinstance(content, dict) and ("function" in content or "input_schema" in content)
    return part.kind == "result" and not part.call_id and described
