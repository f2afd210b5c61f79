"""The project's own attributes: what the recorder writes, and what step records are read into."""

from collections.abc import Mapping
from typing import Any, Literal

from msgspec import UNSET

from tracetui.model import Context, Cut, Gap, Kind, Part, Role, Step, Usage
from tracetui.payloads import opened

NAME = "native"

_TOOL = ("tool.call_id", "tool.input", "tool.output")
RESULT_IDS = "gen_ai.input.tool_results"
_RUN = ("run.input", "run.system_prompt", "run.label", "run.stop", "run.output")
_WORDS: dict[str, Kind] = {"message.user": "user", "message.system": "system"}
MARKERS = (*_TOOL, RESULT_IDS, *_RUN, *_WORDS, "step.index", "step.record", "state.delta")

ADVICE = {
    "action": "set tool.input on each tool span (Recorder: turn.tool(name, arguments))",
    "observation": "set tool.output and tool.truncated on each tool span (Recorder: call.result(value))",
    "state": "set state.delta on each tool span (Recorder: run(state=...))",
    "timing": "give each span a start_time and an end_time",
    "context": "set gen_ai.input.tool_results on each model span (Recorder: run.model(results=...))",
    "pins": "set gen_ai.request.model, pins.sampling, pins.prompt and pins.tools on each model span",
}
_NO_OUTPUT = Gap(
    "output", "its output is not recorded", "set gen_ai.output.text on it (Recorder: turn.output(text))"
)

_FACTS = {
    "tool.input_hash": "arguments_hash",
    "tool.idempotency_key": "idempotency_key",
    "tool.retry": "retry",
    "tool.output_hash": "result_hash",
    "tool.truncated": "truncated",
    "tool.truncation_point": "truncation_point",
    "tool.clipped": "clipped",
    "tool.error_code": "error_code",
    "state.delta": "state_delta",
    "step.latency_ms": "latency_ms",
    "gen_ai.request.model": "model",
    "pins.sampling": "sampling",
    "pins.prompt": "prompt_rev",
    "pins.tools": "tools_rev",
}
FACT_KEYS = ("step.index", *_FACTS)
_SIDES: dict[str, Literal["arguments", "result"]] = {
    "tool.input": "arguments",
    "tool.output": "result",
    "tool.shown": "result",
}
_ANSWERS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "none": None}
_LOSSES = {
    "record.clipped": ("clipped by the recorder", "raise the recorder's max_bytes"),
    "record.redacted": ("redacted by the recorder's hook", "let the hook pass this field"),
    "record.omitted": ("not given to the recorder", "give it to Recorder.run"),
    "record.lost": ("not serialisable", "give the recorder plain data"),
}


def kind_of(name: str, attributes: Mapping[str, Any]) -> Kind | None:
    if "step.record" in attributes or not attributes.keys().isdisjoint(_TOOL):
        return "tool"
    if RESULT_IDS in attributes:
        return "model"
    for key, kind in _WORDS.items():
        if key in attributes:
            return kind
    if not attributes.keys().isdisjoint(_RUN):
        return "agent"
    if "step.index" not in attributes:
        return "other" if name == "state.change" and "state.delta" in attributes else None
    if name.startswith("tool."):
        return "tool"
    return "model" if name.startswith("llm.") else "other" if name.startswith("step.") else None


def fill_facts(step: Step) -> None:
    """The contract's attributes, which an application can add to a span of any convention."""
    attributes = step.span.attributes
    if "step.index" in attributes and (index := str(attributes["step.index"])).isdecimal():
        step.number = int(index)
    for key, value in attributes.items():
        if key in _FACTS and getattr(step.facts, fact := _FACTS[key]) is UNSET:
            setattr(step.facts, fact, _flag(value) if fact in ("truncated", "clipped") else value)


def fill(step: Step) -> None:
    fill_facts(step)
    if step.kind == "tool":
        _fill_tool(step)
    elif step.kind == "model":
        _fill_model(step)
    elif step.kind == "agent":
        _fill_run(step)
    elif step.kind in ("user", "system"):
        step.output = _words(step, f"message.{step.kind}", "user" if step.kind == "user" else "system")


def _fill_run(step: Step) -> None:
    attributes = step.span.attributes
    step.shared = _words(step, "run.system_prompt", "system") + _words(step, "run.input", "user")
    if (schemas := _payload(step, "run.tools")) is not UNSET:
        step.shared.append(Part(kind="schema", role="system", content=schemas, span_id=step.span.span_id))
    step.arguments, step.result = _payload(step, "run.input"), _payload(step, "run.output")
    if isinstance(cost := attributes.get("run.cost_usd"), int | float):
        step.usage = Usage(cost_usd=cost)


def _fill_tool(step: Step) -> None:
    attributes = step.span.attributes
    step.name = str(attributes.get("tool.name") or step.span.name.removeprefix("tool."))
    if (call_id := attributes.get("tool.call_id")) is not None:
        step.call_id = str(call_id)
    step.arguments, step.result = _payload(step, "tool.input"), _payload(step, "tool.output")
    if asked_by := attributes.get("tool.asked_by"):
        step.asked_by = str(asked_by)
    step.shown = _payload(step, "tool.shown")
    for key, what, fix in _losses(step):
        if side := _SIDES.get(key):
            step.gaps.append(Gap(side, f"{side} {what}", fix))


def _fill_model(step: Step) -> None:
    attributes = step.span.attributes
    step.output = _words(step, "gen_ai.output.text", "assistant")
    step.gaps += [Gap("output", f"output {what}", fix) for _, what, fix in _losses(step)]
    if not (step.output or step.gaps or step.span.running) and step.error is None:
        step.gaps.append(_NO_OUTPUT)
    if RESULT_IDS in attributes:
        step.read_context = lambda _: Context(
            result_ids=listed(attributes[RESULT_IDS]),
            message_ids=listed(attributes.get("gen_ai.input.message_spans")),
        )


def _flag(recorded: Any) -> Any:
    """A flag that says neither yes nor no is not on record."""
    return _ANSWERS.get(str(recorded).lower(), UNSET)


def listed(recorded: Any) -> list[str]:
    """A recorded null is an empty list, and a lone id is a list of one."""
    if isinstance(recorded, str) and recorded.startswith("["):
        recorded = opened(recorded)
    if recorded is None or recorded == "":
        return []
    return [str(one) for one in (recorded if isinstance(recorded, list | tuple) else [recorded])]


def _words(step: Step, key: str, role: Role) -> list[Part]:
    """Words that the recorder did not keep whole are followed by an opaque part: the model saw more."""
    content = _payload(step, key)
    parts = [] if content is UNSET or content is None else [Part(kind="text", role=role, content=content)]
    if role != "assistant":
        lost = (f"{key}, which was {what}" for lacking, what, _ in _losses(step) if lacking == key)
        parts += [Part(kind="opaque", role=role, content=what) for what in lost]
    for part in parts:
        part.span_id = step.span.span_id
    return parts


def _payload(step: Step, key: str) -> Any:
    attributes = step.span.attributes
    if key not in attributes:
        return UNSET
    value = opened(attributes[key])
    clipped = "record.clipped" in attributes and key in listed(attributes["record.clipped"])
    return Cut(value) if clipped and isinstance(value, str) else value


def _losses(step: Step) -> list[tuple[str, str, str]]:
    """Each attribute that the recorder did not write whole, with what happened and how to avoid it."""
    attributes = step.span.attributes
    if not step.facts.clipped and attributes.keys().isdisjoint(_LOSSES):
        return []
    losses = [(key, *loss) for mark, loss in _LOSSES.items() for key in listed(attributes.get(mark))]
    if step.facts.clipped and "record.clipped" not in attributes:
        losses.append(("tool.output", *_LOSSES["record.clipped"]))
    return losses
