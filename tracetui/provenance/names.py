"""What a field's name says about its value."""

import re
from collections.abc import Sequence
from functools import lru_cache

Path = Sequence[str | int]

_WRAPPERS = frozenset(("value", "val", "text", "content", "result", "data", "raw", "output"))
_FILLER = _WRAPPERS | {"the", "and", "for", "per", "num", "new", "old", "field", "total", "has", "get"}
_MINOR_UNITS = frozenset(("cent", "pence", "minor", "subunit", "paise"))
_CURRENCIES = frozenset(("usd", "eur", "gbp", "jpy", "chf", "cad", "aud", "inr", "dollar", "euro", "pound"))
_MONEY = (
    _MINOR_UNITS
    | _CURRENCIES
    | {"amount", "price", "cost", "fee", "total", "subtotal", "balance", "pay", "paid", "payment", "payout"}
    | {"refund", "charge", "fare", "tax", "discount", "credit", "debit", "salary", "revenue", "budget", "due"}
)
_IDENTIFYING = frozenset(
    ("id", "uuid", "guid", "key", "ref", "reference", "number", "no", "nr", "code", "sku", "zip", "postcode")
) | {"phone", "iban", "pin", "port", "account", "ticket", "order", "invoice", "serial", "sha", "hash", "year"}
_COUNTS = frozenset(("qty", "quantity", "count", "num", "unit", "night", "day", "hour", "month", "week"))
_RATES = frozenset(("rate", "percent", "percentage", "pct", "ratio", "factor", "multiplier", "share", "bps"))
_FREE_TEXT = frozenset(("query", "q", "search", "question", "prompt", "task", "instruction", "request")) | {
    *("message", "summary", "reason", "thought", "note", "comment", "description", "answer", "body"),
}
_MEASURES = frozenset(("kg", "g", "lb", "km", "cm", "mm", "ms", "byte", "kb", "mb", "gb", "kwh", "ml", "sec"))
_CONFIDENCE = frozenset(("confidence", "conf", "certainty", "reliability"))


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """`totalPrices_usd` is total, price, usd."""
    found = (word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\x00-\x7f]+", name))
    return tuple(w[:-1] if len(w) > 3 and w.endswith("s") and not w.endswith("ss") else w for w in found)


@lru_cache(maxsize=4096)
def stems(name: str) -> frozenset[str]:
    """The words that say what a field is about, without its units, cut short so that `bags` meets `bag`."""
    telling = (w for w in words(name) if len(w) > 2 and w not in _FILLER and w not in _MINOR_UNITS)
    return frozenset(word[:5] for word in telling if word not in _CURRENCIES)


def field_of(path: Path) -> str:
    """The name that a person would call the value by: `fields.area.value` is `area`."""
    keys = [key for key in path if isinstance(key, str)]
    return next((key for key in reversed(keys) if key not in _WRAPPERS), keys[-1] if keys else "")


def agreement(name: str, other: str) -> int:
    """2 for the same name, 1 for names that share a word, else 0."""
    if name and words(name) == words(other):
        return 2
    return int(bool(stems(name) & stems(other)))


def is_money(name: str) -> bool:
    return not _MONEY.isdisjoint(words(name)) and not is_identifying(name)


def is_minor_units(name: str) -> bool:
    return not _MINOR_UNITS.isdisjoint(words(name))


def is_identifying(name: str) -> bool:
    """A number under such a name is a label, so nobody adds it up."""
    return bool(words(name)) and words(name)[-1] in _IDENTIFYING


def is_count(name: str) -> bool:
    return not _COUNTS.isdisjoint(words(name)[-2:]) and not is_money(name)


def is_rate(name: str) -> bool:
    return not _RATES.isdisjoint(words(name))


def is_confidence(name: str) -> bool:
    return not _CONFIDENCE.isdisjoint(words(name))


def is_free_text(name: str) -> bool:
    """The model is meant to put such a field in its own words."""
    return bool(words(name)) and words(name)[-1] in _FREE_TEXT


def in_other_units(name: str, other: str) -> bool:
    """Kilograms are not added to dollars, nor to milliseconds."""
    mine, theirs = (_MEASURES.intersection(words(one)[-1:]) for one in (name, other))
    return mine != theirs and bool(mine or is_money(name)) and bool(theirs or is_money(other))
