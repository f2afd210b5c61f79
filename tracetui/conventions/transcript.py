"""The spans of a transcript, where everything earlier is a model call's context."""

from msgspec import UNSET

from tracetui.conventions import gaps
from tracetui.conventions.filling import Attributes
from tracetui.formats.transcript import KIND, TURN, Turn
from tracetui.model import Context, Kind, Part, Step
from tracetui.payloads import prose

NAME = "transcript"
MARKERS = KIND_KEYS = (KIND,)
_SAVE = "save every message, with its content, as it was sent to the model"
_TRACE = "a message list cannot hold it: record with tracetui.Recorder or OpenTelemetry"
ADVICE = dict.fromkeys(("action", "observation", "context"), _SAVE) | dict.fromkeys(
    ("timing", "pins"), _TRACE
)

_KINDS: dict[str, Kind] = {"model": "model", "tool": "tool", "user": "user", "system": "system"}


def kind_of(name: str, attributes: Attributes) -> Kind | None:
    return _KINDS.get(str(attributes[KIND])) if KIND in attributes else None


def fill(step: Step) -> None:
    turn = step.span.attributes.get(TURN)
    if not isinstance(turn, Turn):
        return
    if step.kind == "tool":
        _fill_tool(step, turn.request, turn.parts)
        return
    step.output = turn.parts or [Part(kind="text", role="assistant", content="", span_id=step.span.span_id)]
    if step.kind == "model":
        step.read_context = lambda _: Context(parts=turn.earlier)


def _fill_tool(step: Step, call: Part | None, parts: list[Part]) -> None:
    step.call_id = next((part.call_id for part in (call, *parts) if part and part.call_id), None)
    step.arguments = call.content if call else UNSET
    for part in parts:
        if part.kind == "opaque":
            step.gaps.append(gaps.unreadable("result", part.content))
        elif part.kind == "result":
            step.result = part.content
            step.error = prose(part.content) if part.is_error else None
