"""What a value that is not in the context could have been made from, short of exact arithmetic.

Any of these keeps a verdict from being `fabricated`. None is ever a link.
"""

import re
from collections.abc import Iterator

from tracetui.provenance import names
from tracetui.provenance.contents import Hit
from tracetui.provenance.copies import first_appearance, holders
from tracetui.provenance.numbers import numbers_in
from tracetui.provenance.tokens import literals
from tracetui.provenance.values import Value, parse
from tracetui.provenance.view import Item, Reading, View

Ingredient = tuple[Item, Hit]

_MOST = 5
_FULL_WIDTH = ord("０") - ord("0")
_RELATIVE = (
    r"(?i)\b(?:today|tomorrow|yesterday|tonight|(?:mon|tues|wednes|thurs|fri|satur|sun)day|\d\d?(?:st|nd|rd|th)"
    r"|(?:next|last|following|previous|same) (?:day|week|month|year)"
    r"|(?:in|by|within) \w+ (?:day|week|month|hour)s?"
    r"|(?:day|week|month|hour)s? (?:after|before|later|earlier|ago|from)|noon|midnight)\b"
)
_INTERVAL = r"\b\d+ (?:\w+ )?(?:day|week|month|night)s?\b|(?:days|weeks|months|nights)(?:\n|$)"


def ingredients(reading: Reading, view: View, value: Value) -> list[Ingredient]:
    given = [item for item in view.items if item.part.role != "assistant"]
    if value.dates or value.seconds is not None or re.fullmatch(r"20\d\d-(?:[01]\d|Q[1-4])", value.text):
        found = [*_held(reading, view, _same_day(value)), *_for_a_date(given, value)]
    elif value.number is not None:
        found = [*_for_a_number(given, value), *_shortened(given, value)]
    else:
        found = list(_encoded(given, value)) or _held(reading, view, _pieces(reading, view, value))
        found = (
            found or [*_cut_from(given, value), *_shortened(given, value)] or list(_reworded(given, value))
        )
    return found[:_MOST]


def _held(reading: Reading, view: View, parts: list[Value]) -> list[Ingredient]:
    found = ((holders(reading, view, part), part) for part in parts[: _MOST * 2] if not part.trivial)
    firsts = (first_appearance(held, part) for held, part in found if held)
    return [(first.item, first.hit) for first in firsts if first]


def _same_day(value: Value) -> list[Value]:
    """The day at another time, or in the year that the context leaves out."""
    yearless = tuple((None, month, day) for _, month, day in value.dates)
    return [Value(value.text[:10], value.field, dates=yearless)] if value.dates else []


def _dates_in(items: list[Item]) -> Iterator[Ingredient]:
    return ((item, hit) for item in reversed(items) for hit in item.contents.literals if hit.value().dates)


def _for_a_date(items: list[Item], value: Value) -> Iterator[Ingredient]:
    for item in items:
        if item.part.role == "user" and (match := re.search(_RELATIVE, str(item.part.content))):
            yield item, Hit((), match.string, *match.span(), "")
        # A year that stands in no date that we can read is in one of another notation or language.
        year = item.contents.hits(parse(value.text[:4])) if re.match(r"\d{4}-", value.text) else []
        yield from ((item, hit) for hit in year[:1] if hit.in_prose and item.part.role != "system")
    told = [item for item in items if item.part.role != "system"]
    if value.dates and any(re.search(_INTERVAL, item.contents.text) for item in told):
        yield from _dates_in(told)


def _for_a_number(items: list[Item], value: Value) -> Iterator[Ingredient]:
    """A count of entries, or a moment in seconds or milliseconds since 1970."""
    for item in items:
        yield from ((item, n.hit) for n in numbers_in(item.contents) if n.length and n.number == value.number)
    if value.is_amount and re.fullmatch(r"[12]\d{9}(\d{3})?", value.text):
        yield from _dates_in(items)


def _encoded(items: list[Item], value: Value) -> Iterator[Ingredient]:
    """The same text with its accents, in HTML entities or in a URL's escapes."""
    marked = [item for item in items if re.search(r"[^\x00-\x7f]|&\w+;|&#|%\w\w|\w\+\w", item.contents.text)]
    wanted = _bare(value.text) if marked or not value.text.isascii() else ""
    for item in (marked if value.text.isascii() else items) if len(wanted) > 3 else ():
        for path, scalar in item.contents.leaves:
            if isinstance(scalar, str) and len(scalar) < 100_000 and wanted in (bare := _bare(scalar)):
                changed = wanted != value.text.lower() or wanted not in scalar.lower()
                if changed and re.search(rf"(?<!\w){re.escape(wanted)}(?!\w)", bare):
                    start = max(scalar.lower().find(wanted[:2]), 0) if len(scalar) > 80 else 0
                    yield item, Hit(path, scalar, start, min(start + 80, len(scalar)), "")


def _cut_from(items: list[Item], value: Value) -> Iterator[Ingredient]:
    """`0.9.0` can be read off `chart-0.9.0`. Part of an address is another address."""
    wanted = value.text.lower()
    for item in items if 2 < len(wanted) < 80 and "@" not in wanted else ():
        for hit in item.contents.literals_with([wanted]) if wanted in item.contents.text else ():
            if re.search(rf"(?<![^-_@]){re.escape(wanted)}(?![^-_@])", hit.text.lower()):
                yield item, hit


def _shortened(items: list[Item], value: Value) -> Iterator[Ingredient]:
    """A hash's first characters, a file name's number, a phone number with its country code, a spelled id."""
    wanted = value.text.lower()
    patterns = []
    if re.fullmatch(r"[0-9a-f]{7,31}", wanted):
        patterns.append(rf"\b{wanted}(?=[0-9a-f]{{9}}|-[0-9a-f]{{4}}-)")
    if wanted.isdigit() and len(wanted) > 4:
        patterns.append(rf"(?<=_){wanted}(?=\.[a-z])")
    if value.is_amount and len(wanted) > 3:
        patterns.append(rf"(?<=\b[a-z]){re.escape(wanted)}\b")
    if re.fullmatch(r"20\d\d[01]\d[0-3]\d", wanted):
        patterns.append(f"{wanted[:4]}-{wanted[4:6]}-{wanted[6:]}")
    if re.fullmatch(r"\+\d{10,15}", wanted):
        patterns.append(r"[ ).-]{0,2}".join(wanted[-9:]))
    if wanted.isalnum() and 4 < len(wanted) < 13:
        patterns += [
            " ".join(wanted),
            "".join(chr(ord(letter) + _FULL_WIDTH) for letter in wanted if letter.isascii()),
        ]
    for item in items if patterns else ():
        pattern = "|".join(filter(None, patterns))
        for path, scalar in item.contents.leaves if re.search(pattern, item.contents.text) else ():
            if isinstance(scalar, str) and (match := re.search(pattern, scalar, re.IGNORECASE)):
                yield item, Hit(path, scalar, *match.span(), "")


def _reworded(items: list[Item], value: Value) -> Iterator[Ingredient]:
    """The messages that a query or a summary takes most of its words from."""
    own = names.stems(value.text[:2000]) if names.is_free_text(value.field) and " " in value.text else ()
    for item in items:
        if item.part.role == "user" and 2 * sum(stem in item.contents.text for stem in own) >= len(own) > 0:
            path, scalar = item.contents.leaves[0]
            yield item, Hit(path, scalar, 0, 80, "")


def _bare(text: str) -> str:
    import html
    import unicodedata
    from urllib.parse import unquote_plus

    letters = unicodedata.normalize("NFKD", unquote_plus(html.unescape(text)).casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _pieces(reading: Reading, view: View, value: Value) -> list[Value]:
    """The pieces of a path or a full name, if all are known; else the literals of a sentence or a query."""
    pieces = [parse(piece) for piece in re.split(r"[\s/\\:,;|]+", value.text) if piece]
    if 1 < len(pieces) <= _MOST * 2 and all(holders(reading, view, piece) for piece in pieces):
        return pieces[::-1]
    if value.is_id and not re.search(r"[/?=]", value.text):
        return []
    inner = (value.text[start:end] for start, end in literals(value.text))
    return [parse(text) for text in inner if text != value.text]
