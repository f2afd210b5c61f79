"""A typed value: what is being walked."""

import math
import re
from decimal import Decimal
from typing import Any

from msgspec import Struct

from tracetui.provenance import names
from tracetui.provenance.tokens import Date, tokens

_EVERYDAY = frozenset(("true", "false", "null", "none", "yes", "no", "ok", "n/a", "all", "any", "default"))


class Value(Struct, frozen=True, cache_hash=True):
    text: str
    """As reported: a number in plain form, anything else as it was written."""
    field: str = ""
    """The name that it stood under, which is evidence about where it came from."""
    number: Decimal | None = None
    dates: tuple[Date, ...] = ()
    seconds: int | None = None
    """A time of day."""
    money: bool = False
    quoted: bool = False
    """Digits that stood alone in a string, as ids do."""

    @property
    def common(self) -> bool:
        """Likely to turn up in any run, so that a match says little."""
        if self.number is None:
            return self.trivial
        return re.fullmatch(r"-?(\d\d?|\d00|1000|0\.\d)", self.text) is not None

    @property
    def trivial(self) -> bool:
        """So common that even a single match may be chance."""
        if self.number is None:
            return self.text.lower() in _EVERYDAY or (len(self.text) < 2 and self.text.isascii())
        return len(self.text.lstrip("-")) == 1

    @property
    def is_amount(self) -> bool:
        """A number that arithmetic could have produced."""
        if self.number is None:
            return False
        if self.money or not self.text.isdigit():
            return True
        return not names.is_identifying(self.field) and not (self.quoted and len(self.text) > 4)

    @property
    def is_id(self) -> bool:
        """It refers to something, so it has to come from somewhere. A word may be the model's choice."""
        if self.number is not None:
            return not self.is_amount
        if self.dates or self.seconds is not None or self.trivial:
            return False
        return (
            names.is_identifying(self.field) or re.fullmatch(r"\S*[\d@]\S*|[A-Z]{5,}", self.text) is not None
        )


def plain(number: Decimal) -> str:
    text = format(number, "f")
    text = text.rstrip("0").rstrip(".") if "." in text else text
    return "0" if text == "-0" else text


def number_in(scalar: Any) -> Decimal | None:
    """A JSON number, exactly; a float loses the noise of its last binary digits."""
    if type(scalar) is int:
        return Decimal(scalar)
    if type(scalar) is float and math.isfinite(scalar):
        if scalar.is_integer():
            return Decimal(repr(scalar))
        rounded = round(scalar, 4)
        return Decimal(repr(rounded if rounded and abs(rounded - scalar) < 1e-9 else scalar))
    return None


def spell(scalar: Any) -> str:
    """A payload's leaf as text."""
    if isinstance(scalar, str):
        return scalar
    if type(scalar) is int and -(10**18) < scalar < 10**18:
        return str(scalar)
    if (number := number_in(scalar)) is not None:
        return plain(number)
    return {"True": "true", "False": "false", "None": "null", "nan": "NaN"}.get(str(scalar), str(scalar))


def parse(scalar: Any, field: str = "") -> Value:
    """Types a payload's leaf, or a value as a person typed it."""
    money = names.is_money(field)
    if (number := number_in(scalar)) is not None:
        return Value(plain(number), field, number, money=money)
    text = spell(scalar).strip()
    # The versions 1.10 and 1.1 differ.
    found = tokens(text) if len(text) < 400 and "version" not in names.words(field) else ()
    if found and (token := found[0]).start == 0 and token.end == len(text):
        # `5kg` and `3rd` say more than their number does, but they are found by it.
        if token.kind == "number":
            return Value(plain(token.number), field, token.number, money=money or token.money, quoted=True)
        if token.kind != "id":
            return Value(text, field, dates=token.dates, seconds=token.seconds if not token.dates else None)
    if re.fullmatch(r"\d{4}-\d\d-\d\d[T ]\d\d:[\d:.]+ ?(Z|[-+][\d:]+)?", text) and len(found) > 1:
        return Value(text, field, dates=found[0].dates, seconds=found[1].seconds)
    return Value(text, field)
