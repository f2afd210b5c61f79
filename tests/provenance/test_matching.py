import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracetui import provenance
from tracetui.provenance.contents import Contents
from tracetui.provenance.matching import matches
from tracetui.provenance.values import parse

SAME = [
    ("2050", "it costs $2,050.00 in all"),
    ("2050", 2050.0),
    ("2050", "2.05e3"),
    ("2050", "2\u00a0050 kr"),
    ("2050.5", "2.050,50 €"),
    ("1080000000", "revenue of $1.08 billion"),
    ("45000", "set it to 45k"),
    ("25", "make it twenty-five, please"),
    ("300", "about three hundred units"),
    ("0.15", "a tip of 15%"),
    ("-4500", "got −4,500"),
    ("205", "**205**"),
    ("205", "金额205元"),
    ("205", "area 205cm2"),
    ("450", "bolt,12,450"),
    ("9007199254740993", 9007199254740993),
    ("2024-05-20", "on May 20th"),
    ("2024-05-20", "20 May 2024"),
    ("2024-05-20", "05/20/2024"),
    ("2024-05-20", "2024-05-20T15:00:00Z"),
    ("2024-05-22", "from May 20-22"),
    ("2024-05-20", "report_20240520.csv"),
    ("4871.5", "EUR4871.50"),
    ("2.14.3", "now at v2.14.3"),
    ("TK-88213", "see _TK-88213_ for more"),
    ("19:30", "at 7:30\u202fPM"),
    ("one_way", "One-way, please"),
    ("#W9502126", "order 9502126"),
    ("DOC-7731", "https://files.example/DOC-7731.pdf?page=2"),
    ("5551234567", "(555) 123-4567"),
    ("DE44500105175407324931", "DE44 5001 0517 5407 3249 31"),
    ("内部", "这是内部文件"),
]
DIFFERENT = [
    ("205", 20500),
    ("205", "0.205"),
    ("205", "a205f"),
    ("205", "DOC-205"),
    ("205", "205,000"),
    ("205", 'File "agent.py", line 205, in run'),
    ("4500", -4500),
    ("-4500", "pages 100-4500"),
    ("20", "2024-05-20"),
    ("41", "10.0.41.7"),
    ("30", "at 10:30"),
    ("2", "1. Economy\n2. Window"),
    ("1", "the first one is fine"),
    ("9007199254740993", 9007199254740992),
    ("2024-05-20", "2023-05-20"),
    ("DOC-773", "DOC-7731"),
    ("POL", "POL-55310"),
    ("economy", "basic_economy"),
    ("SEA", "by the sea"),
    ("ann@example.com", "mary.ann@example.com"),
    ("config.yaml", "config.yaml.bak"),
]


@pytest.mark.parametrize(("value", "held"), SAME)
def test_a_spelling_is_found_and_passes_the_prefilter(value, held):
    assert Contents({"x": [held]} if isinstance(held, str) else held).hits(parse(value))
    needles, record = provenance.needles(value), json.dumps(held).lower().encode()
    assert not needles or any(needle in record for needle in needles)


@pytest.mark.parametrize(("value", "held"), DIFFERENT)
def test_a_lookalike_is_not_found(value, held):
    assert not list(matches(parse(value), held))


def test_a_factor_of_100_needs_the_names_to_say_cents():
    assert list(matches(parse(4999, "amount_cents"), 49.99, "price"))
    assert not list(matches(parse(20500, "repair_cents"), 205, "damage_area_cm2"))


@given(st.integers(1, 10**13), st.sampled_from(["{}", "{:,}", "${:,}.00", "{:.1f}", "{:.12e}", "is {}."]))
def test_the_prefilter_passes_whatever_the_matcher_takes(number, form):
    text = form.format(number)
    if list(matches(parse(number), text)):
        assert any(needle in text.encode() for needle in provenance.needles(str(number)))
    else:
        assert "e+" in text


def test_marks_and_literals_point_into_the_text():
    text = "İ paid $1,200 for 'blue chair' on May 3, ref AB-1234"
    assert [text[a:b] for a, b in provenance.literals(text)] == ["$1,200", "blue chair", "May 3", "AB-1234"]
    assert [text[a:b] for a, b in provenance.marks(text, "1200")] == ["$1,200"]
