"""The one widget. It shows a frame of lines, and repaints only the rows that changed."""

from itertools import takewhile, zip_longest

from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tracetui.ui.line import Line, width
from tracetui.ui.theme import Theme


class Canvas(Widget, can_focus=True):
    DEFAULT_CSS = "Canvas { width: 100%; height: 100%; }"
    ALLOW_SELECT = False

    def __init__(self, look: Theme) -> None:
        super().__init__()
        self.look = look
        self.lines: list[Line] = []
        self._strips: dict[int, tuple[object, Strip]] = {}

    def show(self, lines: list[Line]) -> None:
        old, self.lines = self.lines, lines
        blank: Line = []
        pairs = enumerate(zip_longest(old, lines, fillvalue=blank))
        room = self.size.width
        stale = [Region(0, y, room - _same_end(was, now), 1) for y, (was, now) in pairs if was != now]
        if stale:
            self.refresh(*stale)

    def render_lines(self, crop: Region) -> list[Strip]:
        # The widget has no border, padding or tint, so Textual's pass that adds them is only a cost.
        room = self.size.width
        return [self._row(y, room).crop(crop.x, crop.right) for y in crop.line_range]

    def render_line(self, y: int) -> Strip:
        return self._row(y, self.size.width)

    def _row(self, y: int, room: int) -> Strip:
        # Textual asks for every row between the first and the last that changed.
        line = self.lines[y] if y < len(self.lines) else []
        made_from = (line, self.look, room)
        if y not in self._strips or self._strips[y][0] != made_from:
            strip = Strip(_segments(line, self.look), width(line))
            self._strips[y] = (made_from, strip.adjust_cell_length(room, self.look.style("")))
        return self._strips[y][1]


def _same_end(was: Line, now: Line) -> int:
    """How many cells at the end of a row need no painting. Textual always paints a row from its start."""
    same = takewhile(lambda pair: pair[0] == pair[1], zip(reversed(was), reversed(now), strict=False))
    return width([piece for piece, _ in same])


def _segments(line: Line, look: Theme) -> list[Segment]:
    segments: list[Segment] = []
    last: Style | None = None
    for text, names in line:
        style = look.style(names)
        # Each change of style costs some forty bytes on the wire, and blanks seldom need one.
        if style is last or (text.isspace() and _same_blank(style, last)):
            segments[-1] = Segment(segments[-1].text + text, last)
        else:
            segments.append(Segment(text, last := style))
    return segments


def _same_blank(one: Style, other: Style | None) -> bool:
    return (
        other is not None
        and one.bgcolor == other.bgcolor
        and not (one.reverse or other.reverse or one.underline or other.underline)
    )
