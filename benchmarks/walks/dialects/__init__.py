"""The ways in which a story can be written down, and what each is able to record."""

from collections.abc import Callable

from msgspec import Struct

from ..story import Story, Words
from . import containers, conventions, messages


class Recording(Struct):
    records: list[str]
    span_ids: dict[str, str] = {}
    """The ids of a file that has none of its own, by the story's."""


class Dialect(Struct):
    write: Callable[[Story], Recording]
    records: set[str]

    def can_tell(self, story: Story) -> bool:
        needs = story.needs | {f"{story.call_ids} call ids"} - {"unique call ids"}
        if any(len(turn.calls) > 1 for turn in story.main.turns):
            needs.add("parallel calls")
        return needs <= self.records


def _spans(
    convention: conventions.Convention, container: Callable[[containers.Span], str], *records: str
) -> Dialect:
    def write(story: Story) -> Recording:
        lines = {span.id: container(span) for span in containers.spans(story, convention)}
        if story.broken:
            lines[story.broken.id] = lines[story.broken.id][:150]
        return Recording(list(lines.values()))

    return Dialect(write, {"spans", "parallel calls", *records})


def _transcript(shape: Callable[[messages.Entry], messages.Message], *records: str) -> Dialect:
    def write(story: Story) -> Recording:
        history = story.main.history
        listed = [{"role": "system", "content": story.main.system}, *map(shape, history)]
        ids = {entry.id: str(at) for at, entry in enumerate(history, 1) if not isinstance(entry, Words)}
        return Recording([messages.dumps({"messages": listed})], ids | {story.main.trace_id: "0"})

    return Dialect(write, {"messages", *records})


CONTENT = ("messages", "reused call ids", "missing call ids")
ATTRIBUTES = (*CONTENT, "schemas", "length limit")
DIALECTS = {
    "native": _spans(conventions.NATIVE, containers.native, "results only in spans"),
    "genai": _spans(conventions.GENAI, containers.otlp, *ATTRIBUTES),
    "genai-events": _spans(conventions.GENAI_EVENTS, containers.otlp, *CONTENT),
    "openinference": _spans(conventions.OPENINFERENCE, containers.otlp, *ATTRIBUTES, "eviction"),
    "openinference-console": _spans(conventions.OPENINFERENCE, containers.console, *ATTRIBUTES, "eviction"),
    "openllmetry": _spans(conventions.OPENLLMETRY, containers.otlp, *ATTRIBUTES, "eviction"),
    "vercel": _spans(conventions.VERCEL, containers.otlp, *ATTRIBUTES),
    "adk": _spans(conventions.ADK, containers.otlp, *ATTRIBUTES),
    "openai-messages": _transcript(messages.openai, "parallel calls", "reused call ids"),
    "openai-functions": _transcript(messages.openai_functions, "missing call ids"),
    "anthropic-messages": _transcript(messages.anthropic, "parallel calls", "reused call ids"),
}
