"""MLflow Tracing's `mlflow.*` attributes."""

from tracetui import messages
from tracetui.conventions import filling
from tracetui.conventions.filling import Attributes
from tracetui.model import Context, Step
from tracetui.payloads import parsed

NAME = "mlflow"
MARKERS = KIND_KEYS = ("mlflow.spanType",)
ADVICE = dict.fromkeys(
    ("action", "observation", "context"),
    "call mlflow.<flavor>.autolog(), or span.set_inputs() and span.set_outputs() on your own spans",
)

kind_of = filling.kinds_under(
    "mlflow.spanType",
    {
        "llm": "model",
        "chat_model": "model",
        "tool": "tool",
        "retriever": "tool",
        "agent": "agent",
    },
)
_INPUTS, _OUTPUTS = "mlflow.spanInputs", "mlflow.spanOutputs"


def fill(step: Step) -> None:
    attributes = step.span.attributes
    if step.kind == "tool":
        filling.tool(step, call_id=parsed(attributes.get("tool_call_id")))
    elif step.kind == "model":
        model = messages.held(attributes, ("mlflow.llm.model", "model"))
        filling.pins(step, parsed(model), attributes.get("invocation_params") or attributes)
        filling.usage(step, attributes.get("mlflow.chat.tokenUsage"), ("input_tokens",), ("output_tokens",))
        filling.model(step, context=_context if _INPUTS in attributes else None)
    filling.by_kind(step, _INPUTS, _OUTPUTS)


def _context(attributes: Attributes) -> Context:
    parts = messages.request(attributes[_INPUTS])
    offered = any(part.kind == "schema" for part in parts)
    return Context(parts=parts if offered else messages.schemas(attributes.get("mlflow.chat.tools")) + parts)
