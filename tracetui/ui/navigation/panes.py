"""Keys that mean the same in the tree, the detail pane and the pages: move, open, choose and leave."""

from tracetui.model import SpanRef
from tracetui.ui.cursor import Cursor
from tracetui.ui.navigation import chain, tree
from tracetui.ui.rows import Fold, Only, Question
from tracetui.ui.state import Detail, Page, Search, State, View


def window(state: State) -> tuple[Cursor, int]:
    """The cursor that keys move, and the height of its pane."""
    if state.view != "trace":
        return state.page_cursor, state.height
    return (state.tree, state.height) if state.in_tree else (state.detail_cursor, state.detail_height)


def go_to_row(state: State, row: int, heading_for: int = 1) -> None:
    if state.in_tree:
        tree.go_to_row(state, row)
        return
    cursor, height = window(state)
    rows = state.detail.rows if state.view == "trace" else state.page.rows
    row = max(min(row, len(rows) - 1), 0)
    cursor.go(row, len(rows), height)
    onward = range(row, len(rows)) if heading_for > 0 else range(row, -1, -1)
    backward = range(row, -1, -1) if heading_for > 0 else range(row, len(rows))
    stop = next((at for way in (onward, backward) for at in way if not rows[at].heading), row)
    cursor.go(stop, len(rows), height)
    state.pick = 0
    if state.view == "audit" and state.picked and isinstance(state.picked.target, SpanRef):
        tree.visit(state, state.picked.target)


def move(state: State, by: int) -> None:
    cursor, _ = window(state)
    go_to_row(state, cursor.at + by, by)


def scroll(state: State, by: int) -> None:
    """Moves the window, and the cursor with it."""
    cursor, _ = window(state)
    cursor.top += by
    move(state, by)


def turn_page(state: State, by: int) -> None:
    _, height = window(state)
    scroll(state, by * max(height - 1, 1))


def left(state: State) -> None:
    if state.in_tree:
        tree.fold(state)
    elif state.pick > 0:
        state.pick -= 1
    elif state.picked and isinstance(fold := state.picked.target, Fold) and fold.stage == 0:
        state.stages[fold.key] = 0
    elif state.view == "trace":
        switch_pane(state)


def right(state: State) -> None:
    if state.in_tree:
        if not tree.unfold(state):
            switch_pane(state)
    elif state.picked and isinstance(fold := state.picked.target, Fold) and fold.stage > 0:
        state.stages[fold.key] = fold.stage
    elif state.row:
        state.pick = max(min(state.pick + 1, len(state.row.picks) - 1), 0)


def switch_pane(state: State) -> None:
    if state.view != "trace":
        state.view = "trace"
    elif state.step:
        state.pane = "detail" if state.pane == "tree" else "tree"


def toggle_zoom(state: State) -> None:
    state.view, state.zoomed = "trace", not state.zoomed


def choose(state: State) -> None:
    """Enter: whatever the thing under the cursor offers."""
    target = state.picked.target if state.picked else None
    if state.in_tree:
        if state.on_branch and state.on_branch.value:
            walk_here(state)
        else:
            right(state)
    elif isinstance(target, Question):
        chain.ask(state, target)
    elif isinstance(target, Fold):
        state.stages[target.key] = target.stage
    elif isinstance(target, Only):
        state.group = "" if state.group == target.group else target.group
        _reopen_page(state)
    elif isinstance(target, SpanRef) and tree.visit(state, target):
        state.view, state.pane = "trace", "tree"


def walk_here(state: State) -> None:
    """Walks the selected value. On a span, the walk picks among its values."""
    target = state.picked.target if state.picked else None
    branch, step = state.on_branch, state.step
    if isinstance(target, Question):
        chain.ask(state, target)
    elif isinstance(target, SpanRef):
        chain.ask(state, Question(target.trace_id, target.span_id))
    elif not state.in_tree or not step:
        state.say("There is no value on this row. `j` and `k` move to one; `h` and `l` choose within a row.")
    elif branch and branch.value:
        chain.ask(state, Question(branch.trace_id, branch.span_id, branch.value))
    else:
        chain.ask(state, Question(step.span.trace_id, step.span.span_id))


def toggle_view(state: State, view: View) -> None:
    state.view = "trace" if state.view == view else view
    _reopen_page(state)


def _reopen_page(state: State) -> None:
    state.page, state.page_cursor, state.pick = Page("trace"), Cursor(), 0


def leave(state: State) -> None:
    """Undoes the latest transient thing: a filter, a page, the zoom, the pane, the search, the walk."""
    if state.view == "runs" and (state.run_filter or state.group):
        state.run_filter = state.group = ""
    elif state.view != "trace":
        state.view = "trace"
    elif state.zoomed or state.pane == "detail":
        state.zoomed, state.pane = False, "tree"
    elif state.branch is not None:
        chain.branch(state, -state.branch - 1)
    elif state.search.query:
        state.search = Search()
    elif state.history:
        chain.undo(state)


def follow_edge(state: State, by: int) -> None:
    """Goes to the nearest step that consumed this one's result, or whose result this one consumed."""
    steps = state.edges.consumers if by > 0 else state.edges.consumed[::-1]
    if not steps:
        nothing = "Nothing on record consumed this step." if by > 0 else "It consumed nothing on record."
        state.say(nothing)
        return
    tree.visit(state, steps[0].ref)
    if state.view == "audit" and steps[0].ref in state.page.places:
        go_to_row(state, state.page.places[steps[0].ref])
    else:
        state.view = "trace"


def adopt_detail(state: State, detail: Detail) -> None:
    """A new span opens on the value that matters; the same span keeps its place."""
    same = detail.of == state.detail.of
    state.detail = detail
    if not same:
        state.detail_cursor = Cursor()
        # Room is left for the contract, which may be pinned under the rows.
        state.detail_cursor.go(
            detail.start, len(detail.rows), min(state.detail_height, max(state.height - 4, 1))
        )
        state.pick = state.pick if state.view != "trace" else 0
    state.detail_cursor.at = max(min(state.detail_cursor.at, len(detail.rows) - 1), 0)


def adopt_page(state: State, page: Page) -> None:
    """A fresher page keeps the cursor on the same thing, as rows arrive above it."""
    if page.view != state.view:
        return
    opening, held = state.page.view != page.view or not state.page.rows, state.picked
    unmoved = state.page.early and state.page_cursor.at == len(state.page.rows.first)
    grown = len(page.rows) - len(state.page.rows)
    cursor, state.page = state.page_cursor, page
    if opening or unmoved:
        go_to_row(state, page.start)
    elif held and state.picked != held and list(page.rows[max(cursor.at + grown, 0)].picks) == [held]:
        cursor.at, cursor.top = cursor.at + grown, max(cursor.top + grown, 0)
    else:
        go_to_row(state, cursor.at)
