"""A span's attributes to what it did. A convention is a module, and one line in `CONVENTIONS`."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol

from msgspec import Struct

from tracetui.conventions import (
    adk,
    completing,
    filling,
    genai,
    langfuse,
    mlflow,
    native,
    openai_agents,
    openinference,
    openllmetry,
    step_records,
    transcript,
    vercel,
)
from tracetui.conventions.errors import ERROR_KEYS, error_of
from tracetui.conventions.filling import Attributes
from tracetui.conventions.metadata import about_result, is_own, own_attributes
from tracetui.conventions.shapes import ByKeys
from tracetui.messages import held, word
from tracetui.model import Kind, Span, Step

__all__ = [
    "ERROR_KEYS",
    "KIND_KEYS",
    "LABEL_KEYS",
    "advice",
    "describe",
    "kind_of",
    "label_of",
    "opening_reader",
]


class Convention(Protocol):
    @property
    def NAME(self) -> str: ...
    @property
    def MARKERS(self) -> tuple[str, ...]:
        """The attributes that `kind_of` looks for."""

    @property
    def ADVICE(self) -> Mapping[str, str]:
        """How to record each contract field."""

    def kind_of(self, name: str, attributes: Attributes, /) -> Kind | None:
        """None for a span that is not in this convention."""

    def fill(self, step: Step) -> None: ...


# Spans mix conventions. The first that knows a span gives its kind, and each adds what is still lacking.
CONVENTIONS: tuple[Convention, ...] = (
    transcript,
    step_records,
    native,
    adk,
    vercel,
    openinference,
    mlflow,
    openai_agents,
    openllmetry,
    genai,
    langfuse,
)

KIND_KEYS = frozenset(key for convention in CONVENTIONS for key in getattr(convention, "KIND_KEYS", ()))
"""The markers whose value matters, and not only their presence."""
LABEL_KEYS = ("run.label", "gen_ai.conversation.id", "session.id")

_ADVICE = {convention.NAME: convention.ADVICE for convention in CONVENTIONS}
_ANYWHERE = {
    "action": "set tool.input and tool.idempotency_key on each tool span",
    "observation": "set tool.output and tool.truncated on each tool span",
    "state": "set state.delta on each tool span",
    "timing": "record each span's start and end time",
    "context": "set gen_ai.input.messages on each model span",
    "pins": "set gen_ai.request.model and .temperature, pins.prompt and pins.tools on each model span",
}
_SAMPLING = {f"gen_ai.request.{name}": name for name in filling.SAMPLING}
_TOKENS = (
    ("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens"),
    ("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens"),
)


def kind_of(name: str, attributes: Attributes) -> Kind:
    """A span's kind from its name and each convention's `MARKERS` alone, so an index can skip the rest."""
    return _decided(_claims(name, attributes))[1]


def label_of(attributes: Attributes) -> str:
    """The run's own label or conversation id, from `LABEL_KEYS` alone."""
    return str(attributes.get("run.label") or word(attributes, LABEL_KEYS) or "")


def opening_reader(name: str, attributes: Attributes) -> tuple[str, Callable[[Attributes], Any]] | None:
    """For the run list, which needs only a model call's first words: the prefix of the attributes that hold
    its messages, and what lists the messages in those. None where the span has to be described in full.
    """
    claims = _claims(name, attributes)
    first: Any = claims[0][0] if claims else None
    return (first.OPENING, first.opening) if hasattr(first, "opening") else None


def advice(convention: str, field: str) -> str:
    """How to record a contract field in a convention."""
    return _ADVICE.get(convention, _ANYWHERE).get(field) or _ANYWHERE[field]


def describe(span: Span) -> Step:
    attributes = span.attributes
    keys = _sorted_out[tuple(attributes)]
    claims = _claims(span.name, attributes, keys)
    convention, kind = _decided(claims)
    error = error_of(span, kind in ("tool", "model"))
    step = Step(span=span, kind=kind, name=span.name, convention=convention, error=error)
    if keys.label:
        step.label = label_of(attributes)
    if kind == "model":
        _fill_common(step, attributes, keys)
    for claimant, _ in claims:
        claimant.fill(step)
    if keys.facts and convention != native.NAME:
        native.fill_facts(step)
    if kind == "tool":
        if keys.own and not step.metadata:
            step.metadata = about_result(attributes)
        completing.tool(step, advice(convention, "action"), advice(convention, "observation"))
    elif kind == "model":
        completing.model(step, advice(convention, "context"))
    elif keys.own and not claims:
        step.metadata = own_attributes(attributes)
    return step


class _Keys(Struct, gc=False):
    """What is worth looking for in a span with these attribute keys."""

    marked: list[Convention]
    label: bool
    facts: bool
    own: bool
    sampling: list[str]


@ByKeys
def _sorted_out(keys: tuple[str, ...]) -> _Keys:
    present = frozenset(keys)
    return _Keys(
        marked=[convention for convention in CONVENTIONS if not present.isdisjoint(convention.MARKERS)],
        label=not present.isdisjoint(LABEL_KEYS),
        facts=not present.isdisjoint(native.FACT_KEYS),
        own=any(map(is_own, keys)),
        sampling=[key for key in _SAMPLING if key in present],
    )


def _claims(name: str, attributes: Attributes, keys: _Keys | None = None) -> list[tuple[Convention, Kind]]:
    claims = []
    for convention in (keys or _sorted_out[tuple(attributes)]).marked:
        if kind := convention.kind_of(name, attributes):
            claims.append((convention, kind))
    return claims


def _decided(claims: list[tuple[Convention, Kind]]) -> tuple[str, Kind]:
    return (claims[0][0].NAME, claims[0][1]) if claims else ("", "other")


def _fill_common(step: Step, attributes: Attributes, keys: _Keys) -> None:
    """The GenAI keys for the model and its tokens, which nearly every convention borrows."""
    settings = keys.sampling and {_SAMPLING[key]: attributes[key] for key in keys.sampling}
    filling.pins(step, held(attributes, ("gen_ai.response.model", "gen_ai.request.model")), settings)
    cost = attributes.get("operation.cost", attributes.get("gen_ai.usage.cost"))
    filling.usage(step, attributes, *_TOKENS, cost=cost)
