"""Text that every spelling of a value contains, so that most payloads are never tokenised."""

import re
from decimal import Decimal
from functools import lru_cache

from tracetui.provenance.matching import LEAST_SPACED, bare_digits, pieces
from tracetui.provenance.tokens import GROUP_SPACES, MONTHS, NUMBER_WORDS, SCALES
from tracetui.provenance.values import Value, parse, plain


def needles(value: str) -> list[bytes]:
    """For the lower-cased bytes of a record. Empty where no bytes can be counted on."""
    # JSON may escape what is not ASCII, so only the ASCII part of a clue is sure to be there.
    found = [max(re.findall(r"[ -!#-.0-\[\]-~]*", clue), key=len) for clue in clues(parse(value))]
    return [clue.encode() for clue in _shortest(found)] if all(found) else []


@lru_cache(maxsize=1024)
def clues(value: Value) -> tuple[str, ...]:
    """Lower-cased text that holds the value holds one of these."""
    if value.number is not None:
        return _shortest(_number_clues(value, abs(value.number) if len(value.text) < 25 else None))
    if value.dates:
        return _shortest([clue for _, month, day in value.dates for clue in _date_clues(month, day)])
    if value.seconds is not None:
        minutes = value.seconds // 60 % 60
        return (f":{minutes:02d}",) if minutes else (":00", "am", "pm", "a.m", "p.m")
    text = value.text.lower()
    if text.isalnum() and len(text) >= LEAST_SPACED and not text.isalpha():
        return _shortest([*_spaced(text), f"_{text[-1]}", f"_{text[-2:]}", f"_{text[-3:]}"])
    runs = pieces(text)
    return (bare_digits(value) or max(runs, key=lambda r: len(r) + r.isdigit(), default=value.text),)


def _shortest(found: list[str]) -> tuple[str, ...]:
    return tuple(sorted({a for a in found if not any(b in a and b != a for b in found)}))


def _number_clues(value: Value, number: Decimal | None) -> list[str]:
    if number is None:
        return [value.text.lstrip("-")[:3], *(f"{value.text.lstrip('-')[0]}{mark}" for mark in ",.")]
    found = _groupings(number)
    whole = number == number.to_integral_value()
    # The same amount in the other unit, and a fraction as a percentage.
    found += _groupings(number * 100)
    if whole and (value.field or number % 100):
        found += _groupings(number / 100)
    for word, zeros in SCALES.items():
        if number.adjusted() >= zeros - 1:
            short = plain(number.scaleb(-zeros))
            found += _groupings(Decimal(short)) if not short.isdigit() or len(short) > 3 else []
            found += [f"{short}{word}", f"{short} {word}", f"{short}.0"] if short.isdigit() else []
    mantissa = plain(number.scaleb(-number.adjusted()))
    found += [f"{mantissa}e", f"{mantissa}0" if "." in mantissa else f"{mantissa}.0"]
    if value.text.isdigit():
        found += _word_clues(int(number))
        found += _spaced(value.text) if len(value.text) >= LEAST_SPACED else []
    return found


def _word_clues(number: int) -> list[str]:
    """The first and largest part of a number in words: `two thou`, `twelve hun`, `forty`."""
    named = {value: word for word, value in NUMBER_WORDS.items()}
    if number < 100:
        return [named.get(number) or named[number // 10 * 10]]
    found = []
    for zeros, word in ((6, "mil"), (3, "thou"), (2, "hun")):
        count = number // 10**zeros
        if 0 < count < (100 if zeros == 2 else 1000):
            last = "hundred" if count % 100 == 0 else named.get(count % 100) or named[count % 10]
            found += [f"{last} {word}", f"{last}-{word}"]
    return found


def _spaced(text: str) -> list[str]:
    """Groups are at least two long, so the last four characters have at most one gap in them."""
    end = text[-4:]
    return [end, *(f"{end[:cut]}{mark}{end[cut:]}" for cut in (1, 2, 3) for mark in " -")]


def _groupings(number: Decimal) -> list[str]:
    whole, _, fraction = plain(number).partition(".")
    grouped = f"{int(whole):,}"
    spellings = [whole, grouped, *(grouped.replace(",", mark) for mark in GROUP_SPACES + ".")]
    if not fraction:
        return spellings
    return [f"{s if s != '0' else ''}{mark}{fraction}" for s in spellings for mark in ".,"]


def _date_clues(month: int, day: int) -> list[str]:
    pairs = [(month, day), (day, month)]
    numeric = [f"{a}{mark}{zero}{b}" for a, b in pairs for mark in "-/." for zero in ("", "0" * (b < 10))]
    return [MONTHS[month - 1], f"{month:02}{day:02}", f"{month:02}_{day:02}", *numeric]
