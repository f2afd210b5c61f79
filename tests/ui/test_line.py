import pytest
from hypothesis import given
from hypothesis import strategies as st
from wcwidth import wcswidth

from tracetui.model import SpanRef
from tracetui.ui import charset
from tracetui.ui.line import fit, highlighted, text_of, width, wrap
from tracetui.ui.views.payload import Painter

AWKWARD = st.text("ab 1内部é\u0301🙂\u200d\ufe0f\x1b\t\n\u202e[]/←", max_size=40)
LINES = st.lists(st.tuples(AWKWARD, st.sampled_from(["", "bold"])), max_size=4)


@pytest.fixture
def ascii_only():
    charset.use_ascii(True)
    yield
    charset.use_ascii(False)


@given(LINES, st.integers(0, 30))
def test_a_fitted_line_is_exactly_as_wide_as_a_terminal_draws_it(line, room):
    assert wcswidth(text_of(fit(line, room))) == room


@given(LINES, st.integers(4, 30), st.integers(0, 6))
def test_wrapping_fits_and_loses_nothing(line, room, indent):
    lines = wrap(line, room, indent)
    assert all(width(one) <= room for one in lines)
    assert "".join(map(text_of, lines)).replace(" ", "") == charset.shown(text_of(line)).replace(" ", "")


def test_the_last_line_allowed_says_that_more_was_cut():
    assert [text_of(one) for one in wrap([("one two three four", "")], 8, 1, limit=2)] == [
        "one two",
        " three …",
    ]


def test_a_highlight_can_cross_pieces():
    marked = highlighted([("ab", "x"), ("cd", "y")], [(1, 3)], "z")
    assert marked == [("a", "x"), ("b", "x z"), ("c", "y z"), ("d", "y")]


def test_in_ascii_signs_are_respelled_and_other_scripts_escaped(ascii_only):
    assert text_of(fit([("1 ← 2 内", "")], 15)) == r"1 <- 2 \u5185  "


@pytest.mark.parametrize("room", range(14, 40, 5))
def test_each_value_in_wrapped_prose_is_picked_where_it_is_drawn(room):
    prose = "Paid\x1b 内部 $1,250.00 on 2026-03-14,\nthen opened ticket T-4471 for order #W9502126 for you."
    rows = Painter(room, {("k",): 2}, {}).rows(("k",), prose, SpanRef("t", "s"))
    picked = [
        (text_of(row.line)[pick.start : pick.end], pick.target.value) for row in rows for pick in row.picks
    ]
    assert all(drawn == value for drawn, value in picked)
    assert {"2026-03-14", "T-4471"} <= {value for _, value in picked}
