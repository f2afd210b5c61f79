"""What a step record, or a line of a legacy log, has besides the native attributes: its own context."""

from collections.abc import Mapping
from typing import Any

from tracetui.conventions.native import RESULT_IDS, listed
from tracetui.model import Context, Gap, Kind, Step

NAME = "steps"
MARKERS = ("step.record",)

ADVICE = {
    "action": "write action, args_verbatim and idempotency_key in each step record",
    "observation": "write obs_verbatim and truncated in each step record",
    "state": "write state_delta, with its hashes, in each step record",
    "timing": "write seq and latency_ms in each step record",
    "context": "write consumed in each step record",
    "pins": "write model_rev, sampling, prompt_rev and toolspec_rev in each step record",
}

_NO_PROMPT = Gap("context", "a step record does not hold the prompt", "record with tracetui.Recorder")


def kind_of(name: str, attributes: Mapping[str, Any]) -> Kind | None:
    return "tool" if "step.record" in attributes else None


def fill(step: Step) -> None:
    attributes = step.span.attributes
    if RESULT_IDS in attributes:
        step.read_context = lambda _: Context(result_ids=listed(attributes[RESULT_IDS]), gaps=[_NO_PROMPT])
