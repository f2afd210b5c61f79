import datetime
import json
import math
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracetui import payloads
from tracetui.model import Cut

words = st.text(max_size=12).map(lambda text: f"w{text}w")
scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | words
data = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3)
)
records = st.dictionaries(words, data, min_size=1, max_size=3)


@given(records)
def test_json_and_repr_open_to_the_same_value_at_any_depth(record):
    assert payloads.opened(repr(record)) == record
    assert payloads.opened(json.dumps(json.dumps({"in": repr(record)}))) == {"in": record}


@given(records, st.data())
def test_every_prefix_of_a_record_is_cut(record, draw):
    for text in (json.dumps(record), repr(record)):
        prefix = text[: draw.draw(st.integers(2, len(text) - 1))]
        assert type(payloads.opened(prefix)) is Cut


@pytest.mark.parametrize(
    "text",
    [
        "[INFO] started",
        "[1] Smith et al.",
        "[2,050]",
        "{name}",
        "[draft",
        '"So," he said',
        "max(1, 2)",
        "00123",
    ],
)
def test_prose_stays_as_written(text):
    opened = payloads.opened(text)
    assert (opened, type(opened)) == (text, str)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Observation:\n{'a': None}", {"a": None}),
        ('```json\n{"a": 1}\n```', {"a": 1}),
        (
            repr({"on": datetime.date(2026, 3, 4), "due": Decimal("12.50")}),
            {"on": "2026-03-04", "due": "12.50"},
        ),
        (repr([datetime.datetime(2026, 3, 4, 9, 5, tzinfo=datetime.UTC)]), ["2026-03-04T09:05"]),
        (
            "Order(id='K-1', lines=[(1, 2)], state=<State.OPEN: 'open'>)",
            {"id": "K-1", "lines": [[1, 2]], "state": "open"},
        ),
        ("{1: 'a'}", {"1": "a"}),
        ('{"n": 9007199254740993, "m": 18446744073709551617}', {"n": 2**53 + 1, "m": 2**64 + 1}),
        (json.dumps(json.dumps({"a": "内部"})), {"a": "内部"}),
    ],
)
def test_wrapped_values(text, value):
    assert payloads.opened(text) == value


def test_cut_text_is_searchable_with_its_escapes_decoded():
    whole = json.dumps([{"content": json.dumps({"note": "内部 total 2050"})}])
    cut = payloads.opened(whole[: whole.index("2050") + 3])
    assert type(cut) is Cut
    assert cut.endswith("内部 total 205")


def test_what_comes_before_a_cut_is_salvaged_and_its_last_value_marked():
    salvaged = payloads.salvaged(Cut('[{"a": 1}, {"b": 205'))
    assert salvaged == [{"a": 1}, {"b": "205"}]
    assert type(salvaged[1]["b"]) is Cut


def test_opening_leaves_its_input_alone():
    raw = {"a": ['{"b": 1}']}
    assert payloads.opened(raw) == {"a": [{"b": 1}]}
    assert raw == {"a": ['{"b": 1}']}


def test_nesting_past_the_limit_counts_as_cut():
    ((path, leaf),) = payloads.leaves(payloads.opened("[" * 50_000 + "1" + "]" * 50_000))
    assert (len(path), type(leaf)) == (payloads.MAX_DEPTH, Cut)


def test_what_python_writes_beyond_json_loads():
    loaded = payloads.loads(json.dumps([math.nan, -math.inf, "\ud83d"]).encode())
    assert math.isnan(loaded[0])
    assert loaded[1:] == [-math.inf, "\ud83d"]


def test_leaves_come_in_order_with_their_names():
    leaves = payloads.leaves({"flights": [{"price": 1}, {"price": 2}], "total": 3})
    named = [(payloads.field_name(path), leaf) for path, leaf in leaves]
    assert named == [("flights[0].price", 1), ("flights[1].price", 2), ("total", 3)]


@pytest.mark.parametrize(
    "text",
    ["__REDACTED__", "[Scrubbed due to 'auth']", "mail <EMAIL_ADDRESS>", "<redacted>", "****", "[Filtered]"],
)
def test_scrub_markers(text):
    assert payloads.redacted(text)


@pytest.mark.parametrize(
    "text", ["Error details are redacted.", "card ****1234", "[filtered list]", "<b>x</b>"]
)
def test_words_that_are_no_marker(text):
    assert not payloads.redacted(text)


@pytest.mark.parametrize(
    ("result", "error"),
    [
        ("Error: no such id", "Error: no such id"),
        ({"result": "Error: no such id"}, "Error: no such id"),
        ({"error": {"code": 404}}, "code: 404"),
        ({"isError": True, "content": "gone"}, "gone"),
        ("Errors found: 0", None),
        ({"error": None}, None),
        ({"error": "none"}, None),
        ({"job": {"error": "nested"}}, None),
    ],
)
def test_results_that_are_errors(result, error):
    assert payloads.error_in(result) == error
