"""The rows of the detail pane and of the pages: a line to draw, and what Enter does there."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tracetui.model import SpanRef
from tracetui.ui.line import Line


class Question(NamedTuple):
    """A walk to make. With only a trace id it opens that run, and with none, the run that matters most."""

    trace_id: str | None = None
    span_id: str | None = None
    value: str | None = None


class Fold(NamedTuple):
    """Part of a payload that opens in stages: 0 is closed, and each further stage shows more of it."""

    key: tuple[str | int, ...]
    stage: int
    """The stage that Enter leads to."""


class Only(NamedTuple):
    """Narrows the run list to one group."""

    group: str


Target = Question | SpanRef | Fold | Only


class Pick(NamedTuple):
    target: Target
    start: int = 0
    end: int = 0
    """Where it stands in the line's text. With no extent, it is the whole row."""


class Row(NamedTuple):
    line: Line
    picks: Sequence[Pick] = ()
    heading: bool = False
    """The cursor passes over it."""


BLANK = Row([], heading=True)


def heading(title: str, note: str = "") -> Row:
    return Row([(title, "accent bold"), (f"  {note}" if note else "", "muted")], heading=True)


class Rows:
    """Rows made in advance, then any number more that are made only when they are on screen."""

    def __init__(
        self, first: Sequence[Row] = (), more: int = 0, make: Callable[[int], Row] = lambda _: BLANK
    ) -> None:
        self.first, self._more, self._make = first, more, make

    def __len__(self) -> int:
        return len(self.first) + self._more

    def __getitem__(self, index: int) -> Row:
        if index < len(self.first):
            return self.first[index]
        return self._make(index - len(self.first)) if index < len(self) else BLANK
