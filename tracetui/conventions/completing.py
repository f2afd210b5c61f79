"""The last pass over a tool or model step: its error, and a gap for all that its record lacks."""

from collections.abc import Sequence
from typing import Literal

from msgspec import UNSET

from tracetui.conventions import gaps
from tracetui.model import Context, Gap, Part, Step
from tracetui.payloads import error_in, prose

_HANDOFF_TOOLS = ("transfer_to_agent",)


def tool(step: Step, record_arguments: str, record_result: str) -> None:
    step.handoff |= step.name in _HANDOFF_TOOLS
    if step.result is not UNSET and not step.error:
        stated = step.error is not None and not gaps.hole(step.result)
        step.error = error_in(step.result) or (prose(step.result) if stated else step.error)
    if step.handoff:
        return
    _note_hole(step, "arguments", record_arguments)
    in_metadata = step.metadata and any(key.endswith(".value") for key in step.metadata)
    if step.result is not UNSET or not (step.error is not None or step.span.running or in_metadata):
        _note_hole(step, "result", record_result)
    if step.span.dropped and step.result is UNSET:
        step.gaps.append(Gap("result", _evicted(step), gaps.RAISE_COUNT_LIMIT))


def _note_hole(step: Step, field: Literal["arguments", "result"], setting: str) -> None:
    how = gaps.hole(getattr(step, field))
    if how and not any(gap.field == field for gap in step.gaps):
        what = f"its arguments are {how}" if field == "arguments" else f"its result is {how}"
        step.gaps.append(Gap(field, what, gaps.fix_for(how, setting)))


def model(step: Step, setting: str) -> None:
    if step.output:
        step.gaps += gaps.gaps_in(step.output, "output", setting)
    elif step.error is None and not step.span.running and not step.gaps:
        step.gaps.append(Gap("output", "its output is not recorded", setting))
    read = step.read_context
    step.read_context = lambda own: _judged(own, read(own) if read else Context(), setting)


def _judged(step: Step, context: Context, setting: str) -> Context:
    found = list(context.gaps)
    if step.span.dropped:
        found.insert(0, Gap("context", _evicted(step), gaps.RAISE_COUNT_LIMIT))
    if context.result_ids is None and not found:
        found += _missing_start(context.parts, setting)
    # What a provider-run tool found was in front of the model when it wrote the rest of its reply.
    found += gaps.gaps_in([part for part in step.output if part.kind == "opaque"], "context", setting)
    context.gaps = list(dict.fromkeys(found + gaps.gaps_in(context.parts, "context", setting)))
    return context


def _missing_start(parts: Sequence[Part], setting: str) -> list[Gap]:
    opening = next((part for part in parts if part.role != "system"), None)
    if opening is None and not any(part.kind == "text" for part in parts):
        return [Gap("context", "its messages are not recorded", setting)]
    if opening and opening.kind == "result" and opening.call_id:
        return [
            gaps.unreadable("context", "a result with no call before it, so history that the provider keeps")
        ]
    return []


def _evicted(step: Step) -> str:
    return f"the SDK dropped {step.span.dropped} of its attributes or events"
