"""Everything that the screen shows, as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from tracetui.contract import Field, Finding, Trials
from tracetui.fleet import Group
from tracetui.model import Run, SpanRef, Step
from tracetui.provenance.answer import Branch, Hop, Walk
from tracetui.report.headline import Headline
from tracetui.store import Entry
from tracetui.store.live import Snapshot
from tracetui.ui.cursor import Cursor
from tracetui.ui.outline import Outline
from tracetui.ui.roles import Role, ref
from tracetui.ui.rows import Pick, Question, Row, Rows

View = Literal["trace", "runs", "audit", "suspects", "found", "help"]


@dataclass
class Answer:
    """What is known about a question so far."""

    question: Question
    outlines: dict[str, Outline]
    """The question's run first, then the runs that the walk crosses into."""
    walk: Walk | None = None
    roles: dict[SpanRef, Role] = field(default_factory=dict)
    finding: Finding | None = None
    """What a run that raised nothing opens on, in place of a walk."""
    trials: Trials | None = None
    pending: bool = False
    provisional: bool = False
    problem: str = ""
    headline: Headline | None = None

    @property
    def run(self) -> Run:
        return next(iter(self.outlines.values())).run

    @property
    def calm(self) -> bool:
        """Nothing failed and nothing was asked, so the walk is only of the last call, and raises no alarm."""
        asked = self.run.symptom or self.question.span_id or self.question.value
        return not asked and self.walk is not None and self.walk.verdict != "fabricated"


@dataclass
class Detail:
    """One span in full."""

    of: SpanRef | None = None
    rows: Rows = field(default_factory=Rows)
    start: int = 0
    """The row that the cursor opens on."""
    fields: Sequence[Field] = ()


@dataclass(eq=False)
class Edges:
    """The steps whose results one span consumed, and those that consumed its own, each in run order."""

    of: SpanRef | None = None
    consumed: Sequence[Step] = ()
    consumers: Sequence[Step] = ()

    def __post_init__(self) -> None:
        self.spans = frozenset(step.ref for step in (*self.consumed, *self.consumers))


@dataclass
class Survey:
    """What the run list is made from."""

    entries: list[Entry]
    """Newest first."""
    groups: list[Group]
    failed: int
    worded: bool
    """Every run has been read for its label, so that a filter misses none."""


@dataclass
class Page:
    """What takes the place of the two panes in every view but `trace`."""

    view: View
    title: tuple[str, str] = ("", "")
    """A name, and a note beside it."""
    rows: Rows = field(default_factory=Rows)
    start: int = 0
    """The row that the cursor opens on."""
    places: dict[SpanRef, int] = field(default_factory=dict)
    """The row of each span, where the page is a table of spans."""
    runs: Sequence[Entry] = ()
    """The run of each row after `rows.first`, where the page is the run list."""
    early: bool = False
    """The row that the cursor should open on has yet to come."""


@dataclass
class Matches:
    """The spans of the run on screen that hold the query, in run order."""

    query: str = ""
    span_ids: dict[str, None] = field(default_factory=dict)
    exact: bool = False
    """They carry it as a value, and not just as part of one."""
    completion: str = ""


@dataclass
class Search:
    query: str = ""
    typing: bool = False
    matches: Matches = field(default_factory=Matches)
    elsewhere: str = ""
    """How the search across every run stands, in a few words."""


@dataclass
class State:
    sources: Sequence[str] = ()
    named_run: str | None = None
    """As the command line gave it: an id, a prefix or a label."""
    feed: Snapshot | None = None
    now: float = 0
    damage: str = ""
    """The latest record that could not be read."""
    height: int = 15
    """Rows in a pane."""
    detail_height: int = 15
    view: View = "trace"
    pane: Literal["tree", "detail"] = "tree"
    zoomed: bool = False
    message: tuple[str, str] | None = None
    """Text and style, shown until the next key."""

    question: Question = field(default_factory=Question)
    history: list[Question] = field(default_factory=list)
    answer: Answer | None = None
    following: bool = True
    failed_when_held: int | None = None
    moved: bool = False
    """The user has moved since asking, so a fresh answer leaves the cursor alone."""
    hop: int = 0
    branch: int | None = None

    outline: Outline | None = None
    rows: list[int] = field(default_factory=list)
    tree: Cursor = field(default_factory=Cursor)
    folded: set[str] = field(default_factory=set)
    revealed: set[str] = field(default_factory=set)
    wrappers: bool = False
    chain_only: bool = False

    detail: Detail = field(default_factory=Detail)
    edges: Edges = field(default_factory=Edges)
    detail_cursor: Cursor = field(default_factory=Cursor)
    stages: dict[tuple[str | int, ...], int] = field(default_factory=dict)
    """How far each fold of the detail pane has been opened by hand."""
    pick: int = 0
    """Which of the cursor row's values is selected."""

    page: Page = field(default_factory=lambda: Page("trace"))
    page_cursor: Cursor = field(default_factory=Cursor)
    search: Search = field(default_factory=Search)
    found_value: str = ""
    run_filter: str = ""
    group: str = ""

    @property
    def focus(self) -> str | None:
        """The run to read; None for the latest failure."""
        return self.question.trace_id or (None if self.following else self.named_run)

    @property
    def walk(self) -> Walk | None:
        return self.answer.walk if self.answer else None

    @property
    def path(self) -> list[Hop]:
        return self.walk.path if self.walk else []

    @property
    def calm(self) -> bool:
        """A calm answer's chain is drawn only once the user sets out along it."""
        return self.answer is not None and self.answer.calm and self.hop == 0

    @property
    def step(self) -> Step | None:
        """The span under the tree's cursor."""
        return self.outline.run.steps[self.rows[self.tree.at]] if self.outline and self.rows else None

    @property
    def on_hop(self) -> Hop | None:
        hop = self.path[self.hop] if self.path else None
        return hop if hop and self.branch is None and self.step and self.step.ref == ref(hop) else None

    @property
    def on_branch(self) -> Branch | None:
        return None if self.branch is None else self.path[self.hop].branches[self.branch]

    @property
    def role(self) -> Role | None:
        return self.answer.roles.get(self.step.ref) if self.answer and self.step else None

    @property
    def role_name(self) -> str:
        return self.role.name if self.role else ""

    @property
    def new_failures(self) -> int:
        """Runs that have failed since following stopped."""
        if self.following or not self.feed or self.failed_when_held is None:
            return 0
        return max(self.feed.failed - self.failed_when_held, 0)

    @property
    def in_tree(self) -> bool:
        return self.view == "trace" and self.pane == "tree"

    @property
    def row(self) -> Row | None:
        """The row under the cursor, when that is in the detail pane or on a page."""
        if self.view != "trace":
            return self.page.rows[self.page_cursor.at]
        return self.detail.rows[self.detail_cursor.at] if self.pane == "detail" else None

    @property
    def picked(self) -> Pick | None:
        picks = self.row.picks if self.row else ()
        return picks[min(self.pick, len(picks) - 1)] if picks else None

    @property
    def waiting(self) -> bool:
        """An answer is on its way, and the one on screen is not it."""
        if self.answer is None or self.answer.pending:
            return True
        asked = self.question
        return self.answer.question != asked._replace(trace_id=asked.trace_id or self.answer.run.trace_id)

    @property
    def expecting(self) -> bool:
        """It is waiting, and there is something to answer from."""
        feed = self.feed
        readable = not feed or (not feed.problem and bool(feed.run or feed.runs or feed.progress is not None))
        return self.waiting and readable

    def say(self, text: str, style: str = "text") -> None:
        self.message = (text, style) if text else None
