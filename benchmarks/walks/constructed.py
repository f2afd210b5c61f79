"""Seeded runs with a planted fault, each written in every dialect that can record it."""

from collections.abc import Iterator

from msgspec import structs

from .cases import Case, Truth
from .dialects import DIALECTS, Recording
from .faults import FAULTS, Question
from .faults.moves import fail, find, look_up, traced
from .story import Story

SPAN_LISTS = ("origins", "path", "dead", "alive", "suspects", "forward")


def cases(seed: int, rounds: int) -> Iterator[Case]:
    for fault in FAULTS:
        for number in range(rounds):
            yield from (case for case, _ in tellings(fault, f"{seed}.{number}").values())


def tellings(fault: str, seed: str) -> dict[str, tuple[Case, Recording]]:
    """One story, by dialect."""
    story = Story(f"{fault} {seed}")
    question = FAULTS[fault](story)
    family = FAULTS[fault].__module__.rpartition(".")[2]
    return {
        name: _told(story, question, name, family, f"{fault}-{seed}")
        for name, dialect in DIALECTS.items()
        if dialect.can_tell(story)
    }


def long_runs(seed: int, steps: int = 500) -> Iterator[Case]:
    """A value that enters at the first step of a long run, is echoed all the way, and fails at the last."""
    story = Story(f"long {seed}")
    agent, value, field = story.main, story.id(), story.name("id_fields")
    source = find(agent, value)
    for _ in range(steps - 2):
        look_up(
            agent,
            {field: value, "ref": story.id(), story.name("amount_fields"): story.amount()},
            **{field: value},
        )
    fail(agent, value)
    for name in ("native", "genai", "openai-messages"):
        yield _told(story, Question(traced(source)), name, f"{steps} steps, {name}", "long")[0]


def _told(story: Story, question: Question, dialect: str, kind: str, name: str) -> tuple[Case, Recording]:
    recording = DIALECTS[dialect].write(story)
    ids = recording.span_ids
    starts_in = next(
        (a for a in story.agents for turn in a.turns for call in turn.calls if call.id == question.span_id),
        story.main,
    )
    case = Case(
        kind=kind,
        name=f"{name}-{dialect}",
        text="\n".join(recording.records) + "\n",
        truth=_renamed(question.truth, ids),
        trace_id=ids.get(starts_in.trace_id, starts_in.trace_id),
        span_id=ids.get(question.span_id, question.span_id),
        value=question.value,
    )
    return case, recording


def _renamed(truth: Truth, ids: dict[str, str]) -> Truth:
    lists = {name: tuple(ids.get(span, span) for span in getattr(truth, name)) for name in SPAN_LISTS}
    return structs.replace(truth, first_suspect=ids.get(truth.first_suspect, truth.first_suspect), **lists)
