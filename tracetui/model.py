"""The one shape that every trace is read into.

A `Span` is a record as its container held it, a `Step` says what that span did, and a `Run` is one trace.
`UNSET` always means "not recorded"; `None` in a payload or a fact is a recorded null.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Any, Literal, Protocol, TypeVar

from msgspec import UNSET, Struct, field

T = TypeVar("T")
Kind = Literal["model", "tool", "agent", "user", "system", "other"]
Role = Literal["system", "user", "assistant", "tool"]
RunStatus = Literal["ok", "failed", "running"]


def made_once(owner: Any, make: Callable[[Any], T]) -> T:
    """`make(owner)`, kept on the owner for as long as that lives."""
    made: dict[object, T] = vars(owner).setdefault("made", {})
    if make not in made:
        made[make] = make(owner)
    return made[make]


class TraceError(Exception):
    """Input or usage that we cannot work with. Its message is one line that names the cause."""


class NotFound(TraceError):
    """The input was read, and does not hold the run, span or value asked for."""


class Cut(str):
    """Text whose end the recorder lost, so its last token may be only the start of a value."""

    __slots__ = ()


class Event(Struct):
    name: str
    attributes: dict[str, Any] = {}
    time: int | None = None


class SpanRef(Struct, frozen=True):
    trace_id: str
    span_id: str


class Span(Struct, kw_only=True):
    """One record, with its container's spelling removed. Times are epoch nanoseconds."""

    trace_id: str
    span_id: str
    name: str = ""
    parent_id: str | None = None
    start: int | None = None
    end: int | None = None
    running: bool = False
    status: Literal["ok", "error", "unset"] = "unset"
    status_message: str = ""
    attributes: dict[str, Any] = {}
    events: list[Event] = []
    links: list[SpanRef] = []
    contracted: bool = False
    """Its format has a place for every field of the step contract."""
    dropped: int = 0
    """Attributes and events that the SDK evicted."""
    order: int = 0
    """Position in a record with no clock: a message's index or a step's number; -1 if it has neither."""
    fragment: bool = False
    """Not a span, but events (log records) that belong to the span with these ids."""


class Gap(Struct, frozen=True):
    """Something that the record does not hold, and how to record it."""

    field: Literal["arguments", "result", "context", "output", "span"]
    what: str
    fix: str = ""


class Part(Struct, kw_only=True, eq=False):
    """One piece of a model call's input or output.

    `role` is who really wrote it: a result sent under the role `user` has the role `tool`.
    `opaque` is content that the model saw and we cannot read: an image, a file, a provider-run tool.
    """

    kind: Literal["text", "reasoning", "call", "result", "schema", "opaque"]
    role: Role
    content: Any = UNSET
    """Text, a call's arguments, a result or a tool schema; nested JSON, repr and envelopes are opened."""
    call_id: str | None = None
    tool: str | None = None
    is_error: bool = False
    span_id: str | None = None
    """Set where the message is a span itself, as in a transcript."""


class Context(Struct, kw_only=True):
    """What a model call was given, as recorded at request time. With no gaps, it is all there."""

    parts: Sequence[Part] = ()
    """System prompt and tool schemas first, then the messages in order."""
    result_ids: list[str] | None = None
    """Results named by call id or hash, where the record lists those and not the messages."""
    message_ids: list[str] = []
    """Beside `result_ids`: the spans whose words were in the context too."""
    gaps: list[Gap] = []


class Facts(Struct, kw_only=True):
    """What the step contract asks for beyond arguments, result and context."""

    arguments_hash: Any = UNSET
    idempotency_key: Any = UNSET
    retry: Any = UNSET
    result_hash: Any = UNSET
    truncated: Any = UNSET
    """The harness cut the result before the model saw it."""
    truncation_point: Any = UNSET
    clipped: Any = UNSET
    """Only the recorder shortened the result."""
    error_code: Any = UNSET
    state_delta: Any = UNSET
    latency_ms: Any = UNSET
    model: Any = UNSET
    sampling: Any = UNSET
    prompt_rev: Any = UNSET
    tools_rev: Any = UNSET


class Usage(Struct):
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None


class Step(Struct, kw_only=True, eq=False, dict=True):
    """What one span did. Its convention fills in the first two groups of fields, and assembly the last."""

    span: Span
    kind: Kind = "other"
    name: str = ""
    """The tool's or agent's own name, else the span's."""
    convention: str = ""
    error: str | None = None
    """Not None when the step failed: the error's text with no stack trace, or "" if none was recorded."""
    label: str = ""
    """The run's own label or conversation id, if this span records one."""
    facts: Facts = field(default_factory=Facts)
    usage: Usage | None = None
    gaps: list[Gap] = []
    """What is missing from the arguments, result or output. The context holds its own gaps."""

    call_id: str | None = None
    asked_by: str | None = None
    """The span id of the model call that asked for this tool, where that is recorded outright."""
    arguments: Any = UNSET
    result: Any = UNSET
    shown: Any = UNSET
    """What the model was given, where the harness cut the result."""
    metadata: dict[str, Any] = {}
    """A tool span's own attributes about its result (`ocr.field.x.value`): no ids, clocks or counts."""
    handoff: bool = False
    """A tool that passes the conversation to another agent and returns no data."""
    output: list[Part] = []
    """What a model call wrote; for a `user` or `system` step, the message."""
    shared: list[Part] = []
    """Words that are in the context of every model call below this span that lists only result ids."""
    read_context: "Callable[[Step], Context] | None" = None
    """Deferred, because histories repeat in every call and a walk reads only a few of them.

    It is given the step, since holding it would make a cycle, and those are slow to collect.
    """

    number: int | None = None
    """The recorded step index, else the one that assembly counted."""
    index: int = 0
    """Position in `Run.steps`."""
    position: int = 0
    """Position in order of starting."""
    parent: "Step | None" = None
    caller: "Step | None" = None
    """The nearest tool that this step runs inside."""
    depth: int = 0
    last: int = 0
    """Index of the last step in this one's subtree."""
    asker: "Step | None" = None
    """The model call that asked for this tool."""
    asked: Literal["call id", "arguments", "only call", "turn", "order", ""] = ""
    """How the asker was found. `order` is a guess, and so is `turn`: a later tool after the same call."""
    request: Part | None = None
    """The call in the asker's output."""
    recovered: bool = False
    """It failed, and the same call later succeeded."""

    @cached_property
    def context(self) -> Context | None:
        """None for a step that has no context of its own, as most tool steps do not."""
        return self.read_context(self) if self.read_context else None

    @property
    def ref(self) -> SpanRef:
        return SpanRef(self.span.trace_id, self.span.span_id)

    def ancestors(self) -> Iterator["Step"]:
        step = self.parent
        while step:
            yield step
            step = step.parent

    def __repr__(self) -> str:
        return f"<Step {self.span.span_id} {self.kind} {self.name}>"


class Damage(Struct, frozen=True):
    """A record that could not be read."""

    source: str
    line: int
    reason: str


class RunSummary(Struct, gc=False):
    """One line of the run list."""

    trace_id: str
    name: str = ""
    label: str = ""
    """Credentials in it are masked."""
    start: int | None = None
    end: int | None = None
    status: RunStatus = "ok"
    error: str | None = None
    spans: int = 0
    model_calls: int = 0
    tool_calls: int = 0


class Run(Struct, kw_only=True, eq=False, dict=True, weakref=True):
    """One trace, decoded in full."""

    summary: RunSummary
    steps: list[Step]
    """Every span once, in tree order: a parent, then its children in order of starting."""
    by_id: dict[str, Step]
    symptom: Step | None = None
    rooted: bool = True
    """False while no finished root span has arrived."""
    damage: list[Damage] = []
    """Unreadable records that may have belonged to this run."""

    @property
    def trace_id(self) -> str:
        return self.summary.trace_id

    @cached_property
    def timeline(self) -> list[Step]:
        """The model and tool calls, in order of starting."""
        return sorted([s for s in self.steps if s.kind in ("model", "tool")], key=attrgetter("position"))

    def derived(self, make: Callable[["Run"], T]) -> T:
        """An index over this run, made once and dropped with it."""
        return made_once(self, make)

    def below(self, step: Step) -> list[Step]:
        return self.steps[step.index + 1 : step.last + 1]

    def __repr__(self) -> str:
        return f"<Run {self.trace_id} {self.summary.status}, {len(self.steps)} spans>"


class Neighbours(Protocol):
    """The other runs in the open sources, for following a value into a sub-agent or out to its caller."""

    @property
    def ready(self) -> bool:
        """False while asking about other runs would mean waiting for the index."""

    def get(self, trace_id: str) -> Run | None: ...

    def linking_to(self, trace_id: str) -> Sequence[Run]:
        """Runs with a span that links to this trace."""

    def within(self, start: int, end: int, text: str = "") -> Sequence[Run]:
        """Runs that start and end inside this interval. Those that cannot hold `text` may be left out."""

    def around(self, start: int, end: int, text: str = "") -> Sequence[Run]:
        """Runs that were going all through this interval. Those that cannot hold `text` may be left out."""
