"""The one widget. It shows a frame of lines, and repaints only the rows that changed."""

from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tracetui.ui.line import Line
from tracetui.ui.theme import Theme


class Canvas(Widget, can_focus=True):
    DEFAULT_CSS = "Canvas { width: 100%; height: 100%; }"
    ALLOW_SELECT = False

    def __init__(self, look: Theme) -> None:
        super().__init__()
        self.look = look
        self.lines: list[Line] = []

    def show(self, lines: list[Line]) -> None:
        old, self.lines = self.lines, lines
        changed = [y for y in range(max(len(old), len(lines))) if old[y : y + 1] != lines[y : y + 1]]
        if changed:
            self.refresh(*(Region(0, y, self.size.width, 1) for y in changed))

    def render_lines(self, crop: Region) -> list[Strip]:
        # The widget has no border, padding or tint, so Textual's pass that adds them is only a cost.
        return [self.render_line(y).crop(crop.x, crop.right) for y in crop.line_range]

    def render_line(self, y: int) -> Strip:
        line = self.lines[y] if y < len(self.lines) else []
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
