import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracetui.fleet.limits import fragment, limits, rejects
from tracetui.fleet.readings import Field
from tracetui.fleet.spread import Spread, round_between
from tracetui.payloads import leaves

AMOUNTS = list(range(1000, 3000, 20))
numbers = st.integers(-(10**30), 10**30) | st.floats(-1e299, 1e299)


@pytest.mark.parametrize(
    ("name", "bad", "green", "expected"),
    [
        ("area", [205], AMOUNTS, [{"minimum": 600}]),
        ("area", [205], [*AMOUNTS, 190], [{"minimum": 600}]),
        ("area", [20500], AMOUNTS, [{"maximum": 10000}]),
        ("area", [1500], AMOUNTS, []),
        ("area", [None], AMOUNTS, [{"type": "number"}]),
        ("order_id", [205], AMOUNTS, []),
        ("seats", [0], [1] * 80 + [2] * 20, [{"minimum": 1}]),
        ("seats", [2], [1] * 80 + [2] * 20, []),
        ("cabin", ["first"], ["economy", "business"] * 20, [{"enum": ["business", "economy"]}]),
        ("folder", ["the March folder"], [f"f.{n}" for n in AMOUNTS], [{"pattern": r"^f\.[0-9]+$"}]),
        ("note", ["hello"], ["a" * length for length in range(1, 50)], []),
    ],
)
def test_the_limits_that_stop_a_bad_value(name, bad, green, expected):
    found = limits(Field("tool", "argument", (name,)), bad, green)
    assert [limit for limit in found if rejects(limit, bad[0])] == expected


def test_a_fragment_follows_lists_and_objects():
    field = Field("book", "argument", ("flights", 0, "price"))
    assert str(field) == "book.flights[].price"
    inner = {"items": {"properties": {"price": {"minimum": 1}}}}
    assert fragment(field, {"minimum": 1}) == {"properties": {"flights": inner}}


@given(numbers, numbers)
def test_a_round_limit_stops_the_bad_value_and_passes_the_good_one(bad, good):
    if bad != good:
        limit = {"minimum" if bad < good else "maximum": round_between(bad, good)}
        assert rejects(limit, bad)
        assert not rejects(limit, good)


@given(st.lists(numbers, min_size=30, max_size=60))
def test_most_green_values_are_always_usual(values):
    assert len(Spread(values).usual) >= 0.85 * len(values)


def test_a_limit_on_a_named_pair_applies_to_that_pair_alone():
    path = [path for path, _ in leaves({"settings": [{"name": "area", "value": 205}]})][1]
    item = fragment(Field("estimate", "argument", path), {"minimum": 600})["properties"]["settings"]["items"]
    assert item["then"] == {"properties": {"value": {"minimum": 600}}}
    assert {"properties": {"name": {"const": "area"}}, "required": ["name"]} in item["if"]["anyOf"]
