"""Judges one step on the six fields. A recorded null is present; only what is absent is lacking."""

from typing import Any

from msgspec import UNSET

from tracetui.assembly import result_of
from tracetui.contract.answer import FORBIDS, Field, Key
from tracetui.contract.deltas import read_delta
from tracetui.contract.edges import Edges
from tracetui.contract.quoting import called, quoted
from tracetui.conventions.gaps import hole
from tracetui.model import Run, Step
from tracetui.payloads import redacted
from tracetui.plain import counted

PINS = {
    "model": "model",
    "sampling": "sampling",
    "prompt_rev": "prompt revision",
    "tools_rev": "tool revision",
}


def fields(run: Run, step: Step) -> list[Field]:
    """The six fields of a tool or model call. Other spans are not steps of the contract."""
    if step.kind not in ("tool", "model"):
        return []
    own = [_action(step), _observation(run, step)] if step.kind == "tool" else _model_fields(step)
    return [*own, _state(step), _timing(step), _context(run, step), _pins(step)]


def is_whole(payload: Any) -> bool:
    return hole(payload) is None


def whole_arguments(step: Step) -> bool:
    return is_whole(step.arguments) and all(gap.field != "arguments" for gap in step.gaps)


def observation(run: Run, step: Step) -> Any:
    """What a tool returned or raised, as far as it is on record. A status word in a log is not that."""
    result = result_of(run, step)
    if isinstance(result, str) and redacted(result) and len(result.split()) < 3:
        result = UNSET
    if result is UNSET and step.error and step.convention != "steps":
        return step.error
    return result


def observed(run: Run, step: Step) -> bool:
    return (
        bool(step.facts.truncated or hash_of(step.facts.result_hash)) or observation(run, step) is not UNSET
    )


def hash_of(recorded: Any) -> str:
    """A hash that can be compared, or nothing."""
    return "" if recorded is UNSET or recorded is None else str(recorded)


def pins_of(step: Step) -> dict[str, Any]:
    """The pins on record for a step: its own, else those of the call that asked for it."""
    holders = [step, step.asker] if step.asker and step.asked != "order" else [step]
    found = ((pin, getattr(holder.facts, pin)) for pin in PINS for holder in reversed(holders))
    return {pin: value for pin, value in found if value is not UNSET}


def latency_ms(step: Step) -> float | None:
    span, recorded = step.span, step.facts.latency_ms
    if isinstance(recorded, int | float):
        return recorded
    return None if span.start is None or span.end is None else (span.end - span.start) / 1e6


def _field(key: Key, held: list[str], lacking: list[str], decisive: bool) -> Field:
    """`decisive` says whether what is lacking is something that a verdict rests on."""
    if not held:
        return Field(key, "missing", "not recorded", lacking, FORBIDS[key])
    if not lacking:
        return Field(key, "present", "; ".join(held))
    detail = "; ".join([*held, f"no {', '.join(lacking)}"])
    return Field(key, "partial", detail, lacking, FORBIDS[key] if decisive else [])


def _absent(named: dict[str, Any]) -> list[str]:
    return [name for name, value in named.items() if value is UNSET]


def _action(step: Step) -> Field:
    facts, whole, digest = step.facts, whole_arguments(step), hash_of(step.facts.arguments_hash)
    given = quoted(step.arguments) if step.arguments is not UNSET else digest and f"hash {digest[:23]}"
    lacking = ([] if step.name else ["tool name"]) + ([] if whole else ["verbatim arguments"])
    decisive = not step.name or not (whole or digest)
    if step.span.contracted:
        extras = {"hash": facts.arguments_hash, "idempotency key": facts.idempotency_key}
        lacking += _absent(extras | {"retry count": facts.retry})
        decisive |= facts.idempotency_key is UNSET
    held = f"{step.name} {given}".strip()
    return _field("action", [held] if held else [], lacking, decisive)


def _observation(run: Run, step: Step) -> Field:
    facts, result, digest = step.facts, observation(run, step), hash_of(step.facts.result_hash)
    held = [quoted(result)] if result is not UNSET else [f"hash {digest[:23]}"] if digest else []
    if not held and step.metadata:
        held.append(counted(len(step.metadata), "attribute") + " about the result")
    if facts.truncated is not UNSET:
        held.append(f"truncated: {quoted(facts.truncated)}")
    if facts.error_code not in (UNSET, None):
        held.append(f"error_code: {quoted(facts.error_code)}")
    lacking = [] if digest or (is_whole(result) and not facts.clipped) else ["verbatim result or hash"]
    lacking += _absent({"truncation flag": facts.truncated})
    if facts.truncated:
        lacking += _absent({"truncation point": facts.truncation_point})
    if step.span.contracted:
        lacking += _absent({"error code": facts.error_code})
    decisive = not observed(run, step) or (facts.truncated is UNSET and not _messages_kept(run, step))
    return _field("observation", held, lacking, decisive)


def _messages_kept(run: Run, step: Step) -> bool:
    """Messages show what the model was given, so a cut can be seen in them with no flag."""
    reading = run.derived(Edges).reading(step)
    return reading is not None and reading.recorded and not reading.listed and not reading.holes


def _model_fields(step: Step) -> list[Field]:
    said = [part.tool or part.content for part in step.output if part.content is not UNSET]
    held = [quoted(said[-1])] if said else [quoted(step.error)] if step.error else []
    lacking = ["whole output"] if not held or any(gap.field == "output" for gap in step.gaps) else []
    # H1 is about a tool's result, so a model's own words forbid nothing.
    output = _field("observation", held, lacking, False)
    output.forbids = []
    return [Field("action", "present", "a model call"), output]


def _state(step: Step) -> Field:
    delta = read_delta(step)
    if delta is None:
        return _field("state", [], ["state delta"], True)
    return _field("state", [delta.summary], delta.lacking, True)


def _timing(step: Step) -> Field:
    latency, span = latency_ms(step), step.span
    held = [] if latency is None else [f"{latency:,.0f} ms"]
    lacking = [] if held or step.facts.latency_ms is None else ["latency"]
    if span.start is not None or not step.span.contracted or "step.index" in span.attributes:
        held.append(called(step))
    else:
        lacking.append("sequence")
    return _field("timing", held, lacking, True)


def _context(run: Run, step: Step) -> Field:
    reading = run.derived(Edges).reading(step)
    if reading is None or not reading.recorded:
        return _field("context", [], ["list of inputs"], True)
    lacking = ["whole message list"] if reading.holes else []
    if reading.strays:
        lacking.append(f"step for {counted(len(reading.strays), 'input')}")
    return _field("context", [counted(reading.inputs.bit_count(), "result")], lacking, True)


def _pins(step: Step) -> Field:
    pins = pins_of(step)
    held = [", ".join(quoted(value).strip('"') for value in pins.values())] if pins else []
    return _field("pins", held, [name for pin, name in PINS.items() if pin not in pins], True)
