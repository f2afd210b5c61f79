"""What every convention does once it has found its keys.

Spans mix conventions, so each of these fills only what an earlier convention left unfilled.
"""

from collections.abc import Callable, Mapping
from typing import Any

from msgspec import UNSET

from tracetui import messages
from tracetui.conventions import gaps
from tracetui.model import Context, Gap, Kind, Part, Step, Usage
from tracetui.payloads import error_in, opened, parsed, prose, redacted

Attributes = Mapping[str, Any]
ContextReader = Callable[[Attributes], Context]

SAMPLING = (
    *("temperature", "top_p", "top_k", "seed", "frequency_penalty", "presence_penalty", "reasoning_effort"),
    *("max_tokens", "max_completion_tokens", "max_output_tokens"),
)
_TASK_KEYS = ("task", "input", "prompt", "query", "user_prompt", "new_message")


def kinds_under(key: str, kinds: dict[str, Kind]) -> Callable[[str, Attributes], Kind | None]:
    """`kind_of` for a convention that states a span's kind in one attribute, in any letter case."""

    def kind_of(name: str, attributes: Attributes) -> Kind | None:
        stated = attributes.get(key)
        # MLflow's value keeps the quotes of its JSON encoding when it is sent over OTLP.
        return kinds.get(stated.strip('"').lower(), "other") if isinstance(stated, str) else None

    return kind_of


def tool(
    step: Step, *, name: Any = None, call_id: Any = None, arguments: Any = UNSET, result: Any = UNSET
) -> None:
    if name and isinstance(name, str) and step.name == step.span.name:
        step.name = name
    if call_id and not step.call_id and not redacted(str(call_id)):
        step.call_id = str(call_id)
    if step.arguments is UNSET and arguments is not UNSET:
        step.arguments = _arguments(opened(_whole_or_cut(step, arguments)))
    if step.result is UNSET and result is not UNSET:
        found = messages.unwrapped(_whole_or_cut(step, result))
        step.result, step.call_id = found.value, step.call_id or found.call_id
        for name in found.media:
            step.gaps.append(gaps.unreadable("result", name))
        if found.is_error and not step.error:
            step.error = error_in(found.value) or prose(found.value)


def _whole_or_cut(step: Step, value: Any) -> Any:
    if type(value) is not str or len(value) < gaps.SHORTEST_LIMIT:
        return value
    for other in step.span.attributes.values():
        if type(other) is str and len(other) > len(value):
            return value
    marked = gaps.with_cuts(step.span.attributes)
    if marked is step.span.attributes:
        return value
    return next((held for held in marked.values() if held == value), value)


def _arguments(value: Any) -> Any:
    """A tool's own arguments, out of the record of how its Python function was called."""
    if not isinstance(value, dict):
        return value
    if "input_str" in value and "tags" in value:  # LangChain's callback
        return value.get("inputs") or value["input_str"]
    if "kwargs" not in value:
        return value
    args, kwargs = value.get("args"), value["kwargs"]
    if not (isinstance(args, list) and isinstance(kwargs, dict)) or len(value) > 3:
        return value
    if not args:
        return kwargs
    return {"args": args, **kwargs} if kwargs else args[0] if len(args) == 1 else args


def model(step: Step, *, output: Any = UNSET, context: ContextReader | None = None) -> None:
    """`context` is None where this convention's keys hold no input."""
    if not step.output and output is not UNSET:
        step.output = messages.response(_whole_or_cut(step, output))
        if not step.output and not step.span.running:
            step.output = [Part(kind="text", role="assistant", content="")]
    if context and not step.read_context:
        step.read_context = lambda own: context(gaps.with_cuts(own.span.attributes))


def context_under(attributes: Attributes, key: str) -> ContextReader | None:
    """For conventions that keep a whole request under one key."""
    if attributes.get(key) is None:
        return None
    return lambda marked: Context(parts=messages.request(marked[key]))


def agent(step: Step, *, name: Any = None, task: Any = UNSET, answer: Any = UNSET) -> None:
    if name and isinstance(name, str) and step.name == step.span.name:
        step.name = name
    if step.arguments is UNSET and task is not UNSET:
        step.arguments = _task(task)
    if step.result is UNSET and answer is not UNSET:
        step.result = _last_words(messages.response(answer), "assistant", default=answer)


def _task(raw: Any) -> Any:
    value = parsed(raw)
    if isinstance(value, dict) and "messages" not in value:
        raw = next((value[key] for key in _TASK_KEYS if value.get(key)), raw)
    return _last_words(messages.request(raw), "user", default=raw)


def _last_words(parts: list[Part], role: str, default: Any) -> Any:
    words = (p.content for p in reversed(parts) if p.kind == "text" and p.role == role and p.content)
    return next(words, None) or opened(default)


def by_kind(step: Step, inputs: str, outputs: str, *, name: Any = None) -> None:
    """For conventions that keep any span's input under one key, and its output under another."""
    attributes = step.span.attributes
    given, returned = attributes.get(inputs, UNSET), attributes.get(outputs, UNSET)
    if step.kind == "tool":
        tool(step, name=name, arguments=given, result=returned)
    elif step.kind == "model":
        model(step, output=returned, context=context_under(attributes, inputs))
    elif step.kind == "agent" or not step.span.parent_id:
        agent(step, name=name, task=given, answer=returned)


def pins(step: Step, model: Any, settings: Any = None) -> None:
    if model and step.facts.model is UNSET:
        step.facts.model = model
    if settings and isinstance(settings := parsed(settings), dict):
        found = {key: settings[key] for key in SAMPLING if settings.get(key) not in (None, [])}
        known = step.facts.sampling or {}
        step.facts.sampling = (found | known or UNSET) if isinstance(known, dict) else known


def usage(
    step: Step, record: Any, inputs: tuple[str, ...], outputs: tuple[str, ...], cost: Any = None
) -> None:
    if step.usage or not isinstance(record := parsed(record), dict):
        return
    read, written = _number(messages.held(record, inputs)), _number(messages.held(record, outputs))
    if read is not None or written is not None or cost is not None:
        step.usage = Usage(
            None if read is None else int(read), None if written is None else int(written), _number(cost)
        )


def _number(value: Any) -> float | None:
    if value is None or value is UNSET:
        return None
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if 0 <= number < 1e18 else None


def indexed(attributes: Attributes, prefix: str) -> dict[int, dict[str, Any]]:
    """Attributes named `<prefix><n>.<field>`, as the fields of each n, in order."""
    groups: dict[int, dict[str, Any]] = {}
    skip = len(prefix)
    for key, value in attributes.items():
        if key.startswith(prefix):
            index, _, field = key[skip:].partition(".")
            if index.isdecimal() and len(index) < 10:
                groups.setdefault(int(index), {})[field] = value
    return dict(sorted(groups.items()))


def evictions(numbered: Mapping[int, Mapping[str, Any]], role_key: str) -> list[Gap]:
    """A message list that does not count up from 0, or has lost a role, was hit by the attribute limit."""
    lost = max(numbered, default=-1) + 1 - sum(role_key in fields for fields in numbered.values())
    what = f"{lost} of its messages {'was' if lost == 1 else 'were'} evicted or left out"
    return [Gap("context", what, gaps.RAISE_COUNT_LIMIT)] if lost else []
