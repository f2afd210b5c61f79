"""Finds the numbers, dates, times and ids in text, each as a whole token."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache, lru_cache
from typing import Literal, NamedTuple

Date = tuple[int | None, int, int]

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
SCALES = {"k": 3, "thousand": 3, "m": 6, "million": 6, "b": 9, "bn": 9, "billion": 9, "trillion": 12}
GROUP_SPACES = "\u00a0\u202f\u2009"
_UP_TO_19 = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = dict(zip(f"{_UP_TO_19} {_TENS}".split(), [*range(20), *range(20, 100, 10)], strict=True))

_MONTH = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
_DAY = r"\d\d?(?:st|nd|rd|th)?\b"
_UNITS = (
    "st|nd|rd|th|x|ms|s|secs?|mins?|h|hrs?|d|[mck]m2?|ft|mi|[mk]?g|lbs?|oz|ml|[kmgt]i?b|px|kwh?|usd|eur|gbp"
)
_NUMERIC_DATE = r"(?:\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3\d{4}|\d\d?/\d\d?/\d\d)(?:t(?=\d)|(?!-?\w))"
_DAYS = r"(?:\s*(?:-|to|and|or)\s*\d\d?(?:st|nd|rd|th)\b|-\d\d?\b)?"
_NAMED_DATE = (
    rf"|{_MONTH}\.?\s+{_DAY}(?!:){_DAYS}(?:,?\s+\d{{4}}\b)?"
    rf"|{_DAY}(?:\s+of\s+|[\s-]){_MONTH}(?!\s+{_DAY})(?:,?[\s-]\d{{4}}\b)?"
)
# 1,234.5 and 1.234,5 and 4,50 €, but not a cell of a CSV row.
_GROUPED = (
    r"(?<!\w,)(?:[1-9]\d{0,2}(?:(?:[,\v]\d{3})+(?:\.\d+)?|(?:\.\d{3})+,\d\d?)|\d+,\d\d(?=\s?(?:\$|eur)))"
    r"(?!,?\w)"
)
_NUMBER = (
    r"(?P<sign>(?<![.)%-])-)?(?P<currency>\$ ?-?|(?:usd|eur|gbp|chf|inr|rs\.?)(?=\d))?(?<!\d\.)"
    rf"(?P<digits>{_GROUPED}|\d(?:\.\d+)?e[-+]?\d\d?|(?:0|[1-9]\d*+)(?:\.\d++)?|(?<!\.)\.\d++)"
    r"(?:(?P<scale>(?:k|bn|\s(?:thousand|[mb]illion|trillion))\b|(?(currency)[mb]\b|(?!)))"
    rf"|(?P<percent>\s?(?:%|percent\b))|(?:{_UNITS})\b)?"
    # What follows must not make it part of an id, a version or a time.
    r"(?![\w@]|[.:]\d|\s?[ap]\.?m\b|-\w+-\w|-[a-z]+\d|-0\d)"
)
_ID = r"#?(?:[a-z_]++[-.@]?){0,12}+\d(?:\w++|[-.@](?=\w))*+(?!:\d|\s[ap]\.?m\b)(?<!\d[ap]m)"
_TIME = r"(?<![\d:])\d\d?(?:(?::\d\d){1,2}(?:\.\d+)?(?:\s?[ap]\.?m\b)?|\s?[ap]\.?m\b)"
_STACK_LINE = r'(?<=", )line \d+'
_PRONOUN = r"\b(?:the|this|that|which|each|any|no|first|second|new|old) one\b|\bone (?:of|way)"
# Each keeps the text's length, so that offsets hold.
_FOLDS = {"İ": "i", "−": "-", "–": "-", **dict.fromkeys("£€¥₹", "$"), **dict.fromkeys(GROUP_SPACES, "\v")}


class Token(NamedTuple):
    kind: Literal["number", "date", "time", "id"]
    start: int
    end: int
    number: Decimal = Decimal(0)
    dates: tuple[Date, ...] = ()
    """Every reading: 05/06/2024 has two."""
    seconds: int = 0
    money: bool = False
    percent: bool = False
    scaled: bool = False
    """Written with a word or letter for its zeros, as in `1.08 billion`."""
    in_words: bool = False


@cache
def _pattern(months: bool) -> re.Pattern[str]:
    """Month names take longer to compile than all the rest, and most runs have none."""
    dates = _NUMERIC_DATE + _NAMED_DATE * months
    whole = f"(?P<date>{dates})|(?P<number>{_NUMBER})|(?P<id>{_ID})|{_STACK_LINE}"
    return re.compile(rf"(?<!\w)(?:{whole})|(?P<time>{_TIME})", re.ASCII)


@lru_cache(maxsize=4096)
def _remembered(text: str) -> tuple[Token, ...]:
    return tuple(_scan(text))


def tokens(text: str) -> tuple[Token, ...]:
    # Messages repeat from call to call; a huge payload is not worth keeping alive.
    return _remembered(text) if len(text) < 20_000 else tuple(_scan(text))


def _scan(text: str) -> list[Token]:
    if not text.isascii():
        for mark, folded in _FOLDS.items():
            text = text.replace(mark, folded)
    text = text.lower()
    words = set(re.findall("[a-z]+", text)) if " " in text and len(text) < 20_000 else set()
    months = any(word[:3] in MONTHS for word in words) if words else any(month in text for month in MONTHS)
    found = list(_in_digits(text, months)) if re.search("[0-9]", text) else []
    if words.isdisjoint(NUMBER_WORDS):
        return found
    return sorted([*found, *_in_words(text)], key=lambda token: token.start)


def _in_words(text: str) -> Iterator[Token]:
    """`two`, `twenty-five`, `three hundred`. `one` alone is more often a pronoun than a number."""
    unit = "|".join(NUMBER_WORDS)
    phrase = rf"(?<![\w-])(?:{unit})(?:(?:[ -]|(?<=[dn]) and )(?:{unit}|hundred|thousand|million))*(?![\w-])"
    for match in re.finditer(phrase, text):
        total = group = 0
        for word in re.split(r" and |[ -]", match[0]):
            if word in SCALES:
                total, group = total + group * 10 ** SCALES[word], 0
            else:
                group = group * 100 if word == "hundred" else group + NUMBER_WORDS[word]
        if not re.search(_PRONOUN, text[max(match.start() - 7, 0) : match.end() + 4]):
            yield Token("number", *match.span(), Decimal(total + group), in_words=True)


def _in_digits(text: str, months: bool) -> Iterator[Token]:
    for match in _pattern(months).finditer(text):
        start, end = match.span()
        if match["number"]:
            if not _numbers_a_list(text, start, end):
                yield _number(match)
            if re.fullmatch(r"[1-9]\d\d(,[1-9]\d\d){2,}", match[0]):
                # As likely a list with no spaces.
                yield from (
                    Token("number", at, at + 3, Decimal(text[at : at + 3])) for at in range(start, end, 4)
                )
        elif match["id"]:
            yield Token("id", start, end)
        elif match["date"]:
            dates = _dates(match[0])
            yield Token(
                "date" if dates else "id", start, end - bool(re.search(r"\dt$", match[0])), dates=dates
            )
        elif match["time"]:
            yield Token("time", start, end, seconds=_seconds(match[0]))


def _numbers_a_list(text: str, start: int, end: int) -> bool:
    if end - start > 2 or not text.startswith((". ", ") "), end) or not text[start:end].isdigit():
        return False
    before = text[max(start - 12, 0) : start].rstrip(" *#")
    return before.endswith("\n") or (not before and "\n" in text)


def _number(match: re.Match[str]) -> Token:
    digits, currency, scale = match["digits"], match["currency"] or "", match["scale"]
    if re.search(r",\d\d?$", digits):
        digits = digits.replace(".", "").replace(",", ".")
    elif not digits.isdigit():
        digits = digits.replace(",", "").replace("\v", "")
    number = Decimal(("-" if match["sign"] or "-" in currency else "") + digits)
    if scale:
        number = number.scaleb(SCALES[scale.strip()])
    after = match.string[match.end() : match.end() + 8].lstrip()
    money = bool(currency) or after.startswith(("dollar", "usd", "eur", "gbp", "$ ")) or after == "$"
    percent = bool(match["percent"])
    return Token("number", *match.span(), number, money=money, percent=percent, scaled=bool(scale))


def _dates(text: str) -> tuple[Date, ...]:
    numbers = [int(digits) for digits in re.findall(r"\d+", text)]
    readings: list[Date]
    if name := re.search("|".join(MONTHS), text):
        year = numbers.pop() if numbers[-1] > 99 else None
        readings = [(year, MONTHS.index(name[0]) + 1, day) for day in numbers]
    elif numbers[0] > 99:
        readings = [(numbers[0], numbers[1], numbers[2])]
    else:
        year = numbers[2] if numbers[2] > 99 else 2000 + numbers[2]
        readings = [(year, numbers[0], numbers[1]), (year, numbers[1], numbers[0])]
    return tuple(date for date in readings if 1 <= date[1] <= 12 and 1 <= date[2] <= 31)


def _seconds(text: str) -> int:
    hours, minutes, seconds = [*map(int, re.findall(r"\d+", text)), 0, 0][:3]
    if "m" in text:
        hours = hours % 12 + (12 if "p" in text else 0)
    return hours * 3600 + minutes * 60 + seconds


def literals(text: str) -> list[tuple[int, int]]:
    """Where the values in a piece of prose are: its tokens, addresses, codes and anything in quotes."""
    found = [(token.start, token.end) for token in tokens(text) if not token.in_words]
    named = r"""(?<!\w)(['"`])([^'"`\n]{1,80})\1(?!\w)|\b([\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|[A-Z]{5,8})\b"""
    found += [match.span(match.lastindex or 0) for match in re.finditer(named, text)]
    apart: list[tuple[int, int]] = []
    for start, end in sorted(found, key=lambda span: (span[0], -span[1])):
        if not apart or start >= apart[-1][1]:
            apart.append((start, end))
    return apart
