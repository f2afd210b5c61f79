"""The moves that most stories share, and the registry of faults."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from ..cases import ANY_SPAN, Truth
from ..story import Agent, Call, Story, Turn

UNSURE = ("hypothesis", "unknown")
COMPLAINTS = ["{value} was not accepted", "ValueError: bad {field}: '{value}'", "rejected ({field}={value})"]


class Question(Struct):
    truth: Truth
    span_id: str | None = None
    value: str | None = None


Fault = Callable[[Story], Question]
FAULTS: dict[str, Fault] = {}


def fault(function: Fault) -> Fault:
    FAULTS[function.__name__] = function
    return function


def look_up(agent: Agent, result: Any, **arguments: Any) -> Call:
    story = agent.story
    if not arguments:
        # A sub-agent has not been told the subject.
        arguments = {"scope": "open"} if agent.caller else {story.subject_field: story.subject}
    return agent.call(story.name("lookups"), arguments, result)


def find(agent: Agent, value: Any, field: str = "") -> Call:
    """A lookup whose result holds the value, at some depth, beside other things."""
    story = agent.story
    record = {field or story.name("id_fields"): value, "state": "active"}
    other = dict.fromkeys(record, story.id()) | {"state": "closed"}
    shapes = [record, {"data": record}] + [{"items": [other, record]}] * isinstance(value, str)
    return look_up(agent, story.random.choice(shapes))


def busywork(agent: Agent) -> tuple[str, ...]:
    """Lookups that have nothing to do with the fault. One reports low confidence, to tempt the walk."""
    story = agent.story
    results = [
        {"handwriting": {"value": story.id(), "confidence": round(story.random.uniform(0.1, 0.4), 2)}},
        {"entries": [{"ref": story.id(), "owner": owner} for owner in ("north", "south")]},
        f"Nothing is outstanding. See note {story.id()}.",
    ]
    return tuple(
        look_up(agent, result).id for result in story.random.sample(results, story.random.randint(1, 3))
    )


def fail(agent: Agent, value: Any, field: str = "") -> Call:
    """An action that refuses the value, and quotes it."""
    story = agent.story
    field = field or story.name("id_fields")
    error = story.random.choice(COMPLAINTS).format(field=field, value=value)
    return agent.call(story.name("actions"), {story.subject_field: story.subject, field: value}, error=error)


def traced(origin: Call, **truth: Any) -> Truth:
    return Truth(verdicts=("traced",), origins=(origin.id,), kind="tool", **truth)


def traced_to_words(kind: str, **truth: Any) -> Truth:
    return Truth(verdicts=("traced",), origins=(ANY_SPAN,), kind=kind, **truth)


def fabricated(writer: Turn, **truth: Any) -> Truth:
    return Truth(verdicts=("fabricated",), origins=(writer.id,), kind="model", **truth)


def undecided(verdict: str, **truth: Any) -> Truth:
    return Truth(verdicts=(verdict,), **truth)


def never_invented(source: Call) -> Question:
    """For a value with a source but no exact link: that source, or no origin at all."""
    return Question(Truth(verdicts=("traced", *UNSURE), origins=(source.id, None)))
