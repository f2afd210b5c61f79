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
        stale = [Region(0, y, self._reach(was, now), 1) for y, (was, now) in pairs if was != now]
        if stale:
            self.refresh(*stale)

    def _reach(self, was: Line, now: Line) -> int:
        """How far along the row the change goes. Textual always paints a row from its start."""
        same = takewhile(lambda pair: pair[0] == pair[1], zip(reversed(was), reversed(now), strict=False))
        return self.size.width - width([piece for piece, _ in same])

    def render_lines(self, crop: Region) -> list[Strip]:
        # The widget has no border, padding or tint, so Textual's pass that adds them is only a cost.
        return [self.render_line(y).crop(crop.x, crop.right) for y in crop.line_range]

    def render_line(self, y: int) -> Strip:
        # Textual asks for every row between the first and the last that changed.
        line = self.lines[y] if y < len(self.lines) else []
        made_from = (line, self.look, self.size.width)
        if y not in self._strips or self._strips[y][0] != made_from:
            self._strips[y] = (made_from, self._strip(line))
        return self._strips[y][1]

    def _strip(self, line: Line) -> Strip:
        segments: list[Segment] = []
        for text, names in line:
            style = self.look.style(names)
            # Each change of style costs some forty bytes on the wire, and blanks seldom need one.
            if segments and text.isspace() and _same_blank(style, segments[-1].style):
                style = segments[-1].style or style
            segments.append(Segment(text, style))
        return Strip(Segment.simplify(segments)).adjust_cell_length(self.size.width, self.look.style(""))


def _same_blank(one: Style, other: Style | None) -> bool:
    return (
        other is not None
        and one.bgcolor == other.bgcolor
        and not (one.reverse or other.reverse or one.underline or other.underline)
    )
