"""Whether a scalar holds a value: whole tokens only, in any of the value's spellings."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from tracetui.provenance import names
from tracetui.provenance.tokens import Token, tokens
from tracetui.provenance.values import Value, number_in, parse, spell

PREFIX_ADDED = "with its prefix added"

# Shorter runs of digits turn up by chance, whatever stands before them.
_LEAST_BARE_DIGITS = 4
_LEAST_STRIPPED_DIGITS = 6
LEAST_SPACED = 9
_LONGEST_RESPELLED = 200
_NOT_IDS = frozenset(("zip", "zipcode", "postcode", "postal", "phone", "pin", "year", "port", "ending"))


class Match(NamedTuple):
    start: int
    end: int
    respelled: str = ""
    """How the spelling differs, where it is more than formatting."""


def matches(value: Value, scalar: Any, field: str = "") -> Iterator[Match]:
    """Each place where the scalar holds the value, as offsets into `spell(scalar)`."""
    if not isinstance(scalar, str):
        text, number = spell(scalar), number_in(scalar)
        if number is None:
            if text.lower() == value.text.lower():
                yield Match(0, len(text))
        else:
            # A price that happens to have an id's digits is not that id.
            if value.number is not None or names.is_identifying(field) or not field:
                yield from _in_tokens(value, text, (Token("number", 0, len(text), number),), field)
    elif value.number is not None:
        yield from _in_tokens(value, scalar, tokens(scalar), field)
        yield from _spaced_digits(value, scalar)
    elif value.dates or value.seconds is not None:
        yield from _moments(value, scalar)
    else:
        yield from _in_text(value.text, scalar)
        if (digits := bare_digits(value)) and digits in scalar:
            yield from _in_tokens(value, scalar, tokens(scalar), field)


def marks(text: str, value: str) -> list[tuple[int, int]]:
    """Where to highlight a value in text."""
    return sorted({(match.start, match.end) for match in matches(parse(value), text)})


def bare_digits(value: Value) -> str:
    """The digits of an id that is a prefix and a number, such as `#W9502126`."""
    found = re.fullmatch(rf"[^\d\s]{{1,24}}(\d{{{_LEAST_BARE_DIGITS},}})", value.text)
    return found[1] if found and value.number is None else ""


def _in_tokens(value: Value, text: str, found: tuple[Token, ...], field: str) -> Iterator[Match]:
    digits = bare_digits(value)
    for token in found:
        written = text[token.start : token.end]
        how = None
        if value.number is None:
            how = PREFIX_ADDED if written == digits and _may_be_id(value, token, text, field) else None
        elif token.kind == "number":
            how = _same_number(value, value.number, token, field)
        elif token.kind == "id" and written.endswith(value.text):
            prefix = written.removesuffix(value.text)
            long_id = len(value.text) >= _LEAST_STRIPPED_DIGITS or not value.is_amount
            if prefix == "#" or (long_id and not value.common and not re.search(r"[1-9]", prefix)):
                how = "without its prefix"
        if how is not None:
            yield Match(token.start, token.end, how)


def _may_be_id(value: Value, token: Token, text: str, field: str) -> bool:
    """Not where the digits are said to be a price, a postcode or the like."""
    called = names.words(f"{field} {text[max(token.start - 16, 0) : token.start]}")
    other = _NOT_IDS.intersection(called) - set(names.words(f"{value.field} {value.text}"))
    return not (token.money or names.is_money(field) or other)


def _same_number(value: Value, number: Decimal, token: Token, field: str) -> str | None:
    held = token.number
    if held == number:
        return "in digits" if token.in_words else "written out" if token.scaled else ""
    if token.in_words or not held or abs(held.adjusted() - number.adjusted()) != 2 or len(value.text) > 20:
        return None
    if token.percent:
        return "as a fraction" if held == number * 100 else None
    money = token.money or names.is_money(field)
    if number == held * 100 and _cents_of(held, money, field, value.field):
        return "in cents"
    if held == number * 100 and not token.money and _cents_of(number, value.money, value.field, field):
        return "from cents"
    return None


def _cents_of(units: Decimal, money: bool, units_field: str, cents_field: str) -> bool:
    """A factor of 100 is a change of unit only where the names say so: an area of 205 is not 20500 cents."""
    if names.is_minor_units(units_field):
        return False
    has_cents = units != units.to_integral_value()
    if names.is_minor_units(cents_field):
        return money or has_cents or names.agreement(units_field, cents_field) > 0
    return has_cents and money and (names.is_money(cents_field) or not cents_field)


def _spaced_digits(value: Value, text: str) -> Iterator[Match]:
    """A phone or card number, as people space them."""
    if value.text.isdigit() and LEAST_SPACED <= len(value.text) <= 24:
        for found in re.finditer(r"(?<![\d.,])" + r"[ )-]{0,2}".join(value.text) + r"(?![ -]?\d)", text):
            if found[0] != value.text and _stands_alone(text, *found.span()):
                yield Match(*found.span(), "without its spaces")


def _moments(value: Value, text: str) -> Iterator[Match]:
    found = tokens(text)
    days = [t for t in found if any(_same_day(a, b) for a in t.dates for b in value.dates)]
    times = [t for t in found if t.kind == "time" and t.seconds == value.seconds]
    if value.dates and value.seconds is not None:
        spans = [
            (min(day.start, time.start), max(day.end, time.end))
            for day in days
            for time in times
            if abs(day.start - time.start) < 40
        ]
        spans = spans or [(day.start, day.end) for day in days if value.seconds == 0]
    else:
        spans = [(token.start, token.end) for token in days + times]
        if not spans and value.dates and value.dates[0][0]:
            # Inside a file name, or with no separators.
            pattern = r"(?<!\d){}([-_]?){:02}(?:\1){:02}(?!\d)".format(*value.dates[0])
            spans = [found.span() for found in re.finditer(pattern, text)]
    for start, end in spans:
        exact = text.startswith(value.text, start)
        yield Match(start, start + len(value.text)) if exact else Match(start, end, "in another format")


def _same_day(one: tuple[int | None, int, int], other: tuple[int | None, int, int]) -> bool:
    return one[1:] == other[1:] and (one[0] == other[0] or None in (one[0], other[0]))


def _in_text(wanted: str, text: str) -> Iterator[Match]:
    if wanted == text.strip():
        yield Match(0, len(text))
        return
    exact = []
    start = text.find(wanted) if wanted else -1
    while start >= 0:
        exact.append((start, start + len(wanted)))
        start = text.find(wanted, start + len(wanted))
    yield from (Match(*span) for span in exact if _stands_alone(text, *span))
    spellings = _spellings(wanted) if len(wanted) <= _LONGEST_RESPELLED else None
    for found in spellings.finditer(text) if spellings else ():
        start, end = found.span()
        # The punctuation at a value's ends is no part of the pattern.
        as_written = wanted in text[max(start - 8, 0) : end + 8] and found[0] in wanted
        if not as_written and _stands_alone(text, start, end) and _may_respell(wanted, found[0]):
            yield Match(start, end, "in another case or punctuation")


def _may_respell(wanted: str, written: str) -> bool:
    """The code `SEA` is not the word `sea`."""
    return not (len(wanted) < 4 and wanted.isupper() and written.islower() and wanted.isalpha())


def pieces(text: str) -> list[str]:
    """The runs of letters and of digits, which every spelling of the text has in this order."""
    return re.findall(r"\d+|[^\W\d_]+", text)


@lru_cache(maxsize=1024)
def _spellings(wanted: str) -> re.Pattern[str] | None:
    runs = pieces(wanted)
    # In a short value of digits the punctuation carries meaning: 1.2.3 is not 1-2-3.
    if not runs or (len(wanted) < 9 and all(run.isdigit() for run in runs) and len(runs) > 1):
        return None
    if wanted.isalnum() and len(wanted) >= LEAST_SPACED and not wanted.isalpha():
        return re.compile(r"[-_ ]?".join(wanted), re.IGNORECASE)
    gap = r"[-_\s*.,:/()'’‑–]{0,3}" if " " in wanted else r"(?:[-_\s*/()‑–]{0,3}|[^\w\s])"
    return re.compile(gap.join(map(re.escape, runs)), re.IGNORECASE)


def _stands_alone(text: str, start: int, end: int) -> bool:
    """Not part of a longer word, id, address or file name. Scripts without spaces have no such edges."""
    inside = text[start:end]
    joiners = "-" * any(map(str.isdigit, inside)) + ".-" * ("." in inside or "@" in inside)
    for edge, outside in (
        (inside[0], text[max(start - 2, 0) : start][::-1]),
        (inside[-1], text[end : end + 2]),
    ):
        # Markdown's underscores and a version's `v` are no part of a value.
        if outside and _joins(edge) and not re.fullmatch(r"_\W?|__" + r"|v\W?" * edge.isdigit(), outside):
            goes_on = outside[0] in joiners and outside[1:].isalnum()
            if _joins(outside[0]) or goes_on or re.match(r"[-.]\d" if joiners else r"-\d", outside):
                return False
    return True


def _joins(character: str) -> bool:
    return character == "_" or (character.isalnum() and character < "\u0e00")
