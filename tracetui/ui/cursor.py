"""A cursor in a list of rows, and the window that follows it."""

from dataclasses import dataclass

_MARGIN = 2


@dataclass
class Cursor:
    at: int = 0
    top: int = 0

    def go(self, row: int, count: int, height: int) -> None:
        """Moves to a row, and scrolls as little as keeps a margin around it."""
        self.at = max(min(row, count - 1), 0)
        margin = min(_MARGIN, max(height - 1, 0) // 2)
        self.top = min(max(self.top, self.at + margin + 1 - height), self.at - margin)
        self.top = max(min(self.top, count - height), 0)
