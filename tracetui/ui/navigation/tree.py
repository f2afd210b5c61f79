"""The cursor in the span tree, and which spans the tree shows."""

from bisect import bisect_right

from tracetui.model import SpanRef, Step
from tracetui.ui.cursor import Cursor
from tracetui.ui.roles import ref
from tracetui.ui.state import State

_BESIDE_THE_CHAIN = ("ruled_out", "not_searched", "received", "other_source")


def rebuild(state: State, step: Step | None) -> None:
    """Lists the rows again, and keeps the cursor at the same height on `step` or the row that hides it."""
    if not state.outline or not state.answer:
        return
    trace_id = state.outline.run.trace_id
    roles = {at.span_id: role for at, role in state.answer.roles.items() if at.trace_id == trace_id}
    chain = {span_id for span_id, role in roles.items() if role.name not in _BESIDE_THE_CHAIN}
    only_chain = state.chain_only and bool(chain)
    state.rows = state.outline.rows(chain | state.revealed, state.folded, state.wrappers, only_chain)
    height_on_screen = state.tree.at - state.tree.top
    row = bisect_right(state.rows, step.index) - 1 if step else state.tree.at
    state.tree.at = max(min(row, len(state.rows) - 1), 0)
    state.tree.top = max(state.tree.at - height_on_screen, 0)


def go_to_row(state: State, row: int) -> None:
    state.tree.go(row, len(state.rows), state.height)
    state.branch = None
    here = [at for at, hop in enumerate(state.path) if state.step and ref(hop) == state.step.ref]
    if here and state.hop not in here and not state.calm:
        state.hop = here[0]


def visit(state: State, span: SpanRef) -> bool:
    """Puts the cursor on a span, wherever it is hidden: in a fold, among the wrappers, or in a linked run."""
    outline = state.answer.outlines.get(span.trace_id) if state.answer else None
    step = outline.run.by_id.get(span.span_id) if outline else None
    if not outline or not step:
        return False
    if outline is not state.outline:
        state.outline, state.rows, state.tree = outline, [], Cursor()
        state.folded, state.revealed = set(), set()
    row = bisect_right(state.rows, step.index) - 1
    if row < 0 or state.rows[row] != step.index:
        current = state.step
        state.folded -= {above.span.span_id for above in step.ancestors()}
        state.revealed.add(span.span_id)
        rebuild(state, current)
        row = bisect_right(state.rows, step.index) - 1
    go_to_row(state, row)
    return True


def next_tool(state: State, by: int) -> None:
    steps = state.outline.run.steps if state.outline else []
    onward = range(state.tree.at + by, len(state.rows) if by > 0 else -1, by)
    state.view = "trace"
    go_to_row(state, next((row for row in onward if steps[state.rows[row]].kind == "tool"), state.tree.at))


def fold(state: State) -> None:
    """Closes the span under the cursor, or goes up to its parent if there is nothing to close."""
    step, outline = state.step, state.outline
    if not step or not outline:
        return
    after = state.rows[state.tree.at + 1 : state.tree.at + 2]
    if after and after[0] <= step.last and not state.chain_only:
        state.folded.add(step.span.span_id)
        rebuild(state, step)
        go_to_row(state, state.tree.at)
        return
    for above in step.ancestors():
        row = bisect_right(state.rows, above.index) - 1
        if row >= 0 and state.rows[row] == above.index:
            go_to_row(state, row)
            return


def unfold(state: State) -> bool:
    step = state.step
    if not step or step.span.span_id not in state.folded:
        return False
    state.folded.remove(step.span.span_id)
    rebuild(state, step)
    return True


def toggle_wrappers(state: State) -> None:
    state.wrappers, state.chain_only = not state.wrappers, False
    _refilter(state)


def toggle_chain_only(state: State) -> None:
    if not state.path:
        state.say("There is no chain yet. Press `/` and type a value to walk it.")
        return
    state.chain_only = not state.chain_only
    _refilter(state)


def _refilter(state: State) -> None:
    state.view, state.revealed = "trace", set()
    rebuild(state, state.step)
    go_to_row(state, state.tree.at)
