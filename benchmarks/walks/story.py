"""What happened in a constructed run, before any format records it."""

import string
from decimal import Decimal
from itertools import count
from random import Random
from typing import Any, Literal

from msgspec import Struct

from .domains import DOMAINS

Joined = Literal["nested", "links to caller", "linked from caller", "unlinked", "not loaded"]
EPOCH_MS = 1_790_000_000_000


class Words(Struct, eq=False):
    text: str
    image: bool = False


class Call(Struct, eq=False):
    """A tool call. In a history it stands for its result."""

    tool: str
    arguments: dict[str, Any]
    result: Any = None
    error: str | None = None
    metadata: dict[str, Any] = {}
    injected: dict[str, Any] = {}
    """Arguments that the tool received and the model did not write."""
    id: str = ""
    call_id: str = ""
    start: int = 0
    end: int = 0
    asker: "Turn | None" = None
    delegate: "Agent | None" = None


class Turn(Struct, eq=False):
    """A model call. In a history it stands for what the model wrote."""

    id: str
    start: int
    end: int
    context: list["Words | Turn | Call"]
    text: str
    calls: list[Call]
    input_tokens: int
    recorded: bool = True
    evicted: int = 0
    """How many of the earliest messages the SDK dropped."""


class Story:
    """One run's agents, clock and supply of values. No two values that it hands out share their digits."""

    def __init__(self, seed: str) -> None:
        self.random = Random(seed)
        self.domain = self.random.choice(DOMAINS)
        self.needs: set[str] = set()
        """What a dialect must be able to record to tell this story."""
        self.agents: list[Agent] = []
        self.call_ids: Literal["unique", "reused", "missing"] = "unique"
        self.attribute_limit: int | None = None
        self.broken: Call | None = None
        """A call whose record is cut short in the file."""
        self.red_root = self.random.random() < 0.5
        self._clock = count(EPOCH_MS, 250)
        self._digits: set[str] = set()
        self._names: set[str] = set()
        self.subject = self.id()
        self.subject_field = self.name("id_fields")
        self.main = Agent(self, self.domain.job, f"Please deal with {self.subject} today.", self.hex(32))

    def now(self) -> int:
        return next(self._clock)

    def hex(self, length: int = 16) -> str:
        return self.random.randbytes(length // 2).hex()

    def name(self, kind: str) -> str:
        """A name from one of the domain's lists, not yet used while any such is left."""
        names = getattr(self.domain, kind)
        name = self.random.choice([name for name in names if name not in self._names] or names)
        self._names.add(name)
        return name

    def id(self, shape: str = "") -> str:
        alphabets = {"#": "123456789", "^": string.ascii_lowercase[:6]}
        shape = shape or self.random.choice(self.domain.id_shapes)
        while True:
            value = "".join(self.random.choice(alphabets.get(char, char)) for char in shape)
            digits = "".join(filter(str.isdigit, value))
            if digits not in self._digits:
                self._digits.add(digits)
                return value

    def number(self, digits: int = 4) -> int:
        return int(self.id("#" * digits))

    def amount(self, digits: int = 3) -> Decimal:
        return Decimal(self.id("#" * digits + ".##"))


class Agent:
    def __init__(self, story: Story, system: str, task: str, trace_id: str) -> None:
        self.story = story
        self.system = system
        self.task = Words(task)
        self.trace_id = trace_id
        self.id = story.hex()
        self.start = story.now()
        self.history: list[Words | Turn | Call] = [self.task]
        self.turns: list[Turn] = []
        self.schemas: list[dict[str, Any]] = []
        self.parent_id: str | None = None
        self.caller: tuple[Agent, Call] | None = None
        self.joined: Joined = "nested"
        story.agents.append(self)

    @property
    def end(self) -> int:
        if self.caller:
            return self.caller[1].end - 1
        return max(agent.turns[-1].end for agent in self.story.agents) + 10_000

    def hear(self, text: str, image: bool = False) -> None:
        self.story.needs.add("messages")
        self.history.append(Words(text, image))

    def say(self, text: str) -> Turn:
        self.story.needs.add("messages")
        return self._turn(text, [])

    def call(
        self, tool: str, arguments: dict[str, Any], result: Any = None, error: str | None = None
    ) -> Call:
        return self.together(Call(tool, arguments, result, error))[0]

    def together(self, *calls: Call) -> tuple[Call, ...]:
        """Calls asked for in one turn, which finish in any order."""
        story = self.story
        turn = self._turn("", list(calls))
        for number, call in enumerate(calls):
            call.id, call.asker, call.start = story.hex(), turn, story.now()
            call.call_id = f"call_{number if story.call_ids == 'reused' else story.hex(12)}"
        for call in story.random.sample(calls, len(calls)):
            call.end = story.now()
            self.history.append(call)
        return calls

    def forget(self, call: Call) -> None:
        """Trims a call and its result from the history, as a harness that is short of room does."""
        self.story.needs.add("spans")
        self.history = [entry for entry in self.history if entry is not call and entry is not call.asker]

    def delegate(self, task: str, joined: Joined = "nested") -> "Agent":
        self.story.needs |= {"spans", "messages"}
        call = self.call("ask_specialist", {"request": task})
        nested = joined == "nested"
        trace_id = self.trace_id if nested else self.story.hex(32)
        call.delegate = Agent(self.story, "You answer a colleague's question.", task, trace_id)
        call.delegate.caller, call.delegate.joined = (self, call), joined
        call.delegate.parent_id = call.id if nested else None
        return call.delegate

    def report(self, text: str) -> Turn:
        """A sub-agent's last words, which become the result of the call that started it."""
        turn, (_, call) = self.say(text), self.caller
        call.result, call.end = text, self.story.now()
        return turn

    def hand_off(self) -> "Agent":
        self.story.needs |= {"spans", "messages"}
        self.call("transfer_to_back_office", {}, {"assistant": "back_office"})
        successor = Agent(self.story, "You finish what the front desk began.", self.task.text, self.trace_id)
        successor.history, successor.parent_id = list(self.history), self.id
        return successor

    def _turn(self, text: str, calls: list[Call]) -> Turn:
        story = self.story
        tokens = 90 + 7 * len(self.history)
        turn = Turn(story.hex(), story.now(), story.now(), list(self.history), text, calls, tokens)
        self.turns.append(turn)
        self.history.append(turn)
        return turn
