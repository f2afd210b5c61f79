"""The mouse, and the window changing size."""

from typing import Literal, NamedTuple

from tracetui.ui.navigation import chain, panes
from tracetui.ui.state import State

_WHEEL_ROWS = 3


class Spot(NamedTuple):
    pane: Literal["tree", "detail"]
    column: int
    row: int


def point(state: State, spot: Spot | None, wheel: int, clicks: int) -> None:
    """A click selects, a double click is Enter, and the wheel scrolls the pane under it."""
    if spot is None:
        return
    chain.stay(state)
    if state.view == "trace" and state.step:
        state.pane = spot.pane
    if wheel:
        panes.scroll(state, wheel * _WHEEL_ROWS)
        return
    cursor, _ = panes.window(state)
    top = cursor.top
    if clicks > 1:
        panes.choose(state)
        return
    panes.go_to_row(state, top + spot.row)
    # The row stays under the pointer, for a second click.
    cursor.top = min(top, cursor.at)
    picks = state.row.picks if state.row else ()
    under = [at for at, pick in enumerate(picks) if pick.start <= spot.column < pick.end]
    state.pick = under[-1] if under else 0


def fit_to(state: State, height: int, detail_height: int) -> None:
    """Keeps each cursor on screen, and no pane scrolled past its end."""
    grown, state.height, state.detail_height = height - state.height, height, detail_height
    if grown and not state.moved:
        chain.open_on_answer(state)
    for cursor, count, rows in (
        (state.tree, len(state.rows), height),
        (state.detail_cursor, len(state.detail.rows), detail_height),
        (state.page_cursor, len(state.page.rows), height),
    ):
        cursor.top = max(min(cursor.top, cursor.at, count - rows), cursor.at + 1 - rows, 0)
