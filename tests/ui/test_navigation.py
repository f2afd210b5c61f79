"""Keys against the bare state: no session, no threads and no widgets."""

import pytest

from tests.ui.desk import SAMPLES
from tracetui.store import Store
from tracetui.ui import answers, keys
from tracetui.ui.cursor import Cursor
from tracetui.ui.navigation import chain
from tracetui.ui.rows import Question
from tracetui.ui.state import State


def opened(name="claims.jsonl"):
    state = State([name])
    with Store([str(SAMPLES / name)]) as store:
        run = store.latest()
        for answer in answers.answer(store, run, Question(run.trace_id), False, None, None):
            chain.adopt(state, answer)
    return state


def press(state, pressed):
    for name in pressed.split():
        key = keys.bound(state, name)
        if key.moves:
            chain.stay(state)
        key.do(state)
    return state


@pytest.mark.parametrize(
    ("pressed", "span"),
    [
        ("", "i2"),
        ("b", "i0"),
        ("b b", "f2"),
        ("b b b", "f0"),
        ("b b b b", "d2"),
        ("b b b b b", "d2"),
        ("o", "d2"),
        ("o f", "f0"),
        ("f", "i2"),
        ("k", "i0"),
        ("k b", "f2"),  # Landing on a hop by any key takes up the chain from there.
        ("k k b", "i0"),  # Off the chain, the first press returns to it.
        ("j", "i2"),
        ("g", "r0"),
        ("g G", "i2"),
        ("pageup pagedown", "i2"),
        ("K", "g2"),
        ("K K J", "g2"),
        ("b ]", "b2"),
        ("b ] [", "i0"),
        ("b ] escape", "i0"),
        ("b ] b", "f2"),
        ("h", "r0"),
        ("h h j", "r0"),
        ("h h l j", "a0"),
        ("h h o", "d2"),  # A fold never hides where a key is going.
        ("W k k", "i1"),
        ("W k k W", "h0"),
        ("c k k", "f2"),
    ],
)
def test_where_the_cursor_ends(pressed, span):
    assert press(opened(), pressed).step.span.span_id == span


def test_the_branches_go_round_and_include_the_dead_ones():
    state = press(opened(), "b")
    visited = [press(state, "]").on_branch for _ in state.path[1].branches]
    assert visited == state.path[1].branches
    assert {"operand", "ruled_out"} <= {branch.state for branch in visited}
    assert press(state, "]").on_hop is state.path[1]


def test_only_the_chain_leaves_out_dead_branches():
    state = press(opened(), "c")
    shown = {state.outline.run.steps[index].span.span_id for index in state.rows}
    assert shown == {"b2", "d2", "f0", "f2", "i0", "i2"}


@pytest.mark.parametrize(
    ("pressed", "question"),
    [
        ("b ] w", ("9b40c1d5", "b2", "25000")),
        ("b ] enter", ("9b40c1d5", "b2", "25000")),
        ("K w", ("9b40c1d5", "g2", None)),
        ("K w u", ("9b40c1d5", None, None)),
        ("/ 2 0 6 backspace 5 enter", ("9b40c1d5", None, "205")),
        ("/ q escape", ("9b40c1d5", None, None)),
        ("K w F", (None, None, None)),
    ],
)
def test_what_is_asked(pressed, question):
    assert press(opened(), pressed).question == question


def test_a_hop_crosses_into_a_linked_run_and_back():
    state = opened("subagent.jsonl")
    caller = state.step.span.trace_id
    assert press(state, "o").step.span.trace_id == state.walk.origin.trace_id != caller
    assert press(state, "f " * len(state.path)).step.span.trace_id == caller


@pytest.mark.parametrize(
    ("before", "row", "after"),
    [
        ((0, 0), 7, (7, 0)),
        ((0, 0), 8, (8, 1)),
        ((0, 0), 500, (99, 90)),
        ((50, 45), 46, (46, 44)),
        ((9, 5), -3, (0, 0)),
    ],
)
def test_the_window_keeps_a_margin_round_the_cursor(before, row, after):
    cursor = Cursor(*before)
    cursor.go(row, count=100, height=10)
    assert cursor == Cursor(*after)
