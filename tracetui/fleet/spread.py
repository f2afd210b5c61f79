"""What is usual for a number, judged from green runs, some of which hold bad values too."""

import math
import re
from collections.abc import Iterable
from typing import Any, Literal

ENOUGH_RUNS = 30
"""With fewer green runs than this, nothing is called unusual and no limit is proposed."""

Direction = Literal["low", "high", ""]


def is_amount(value: Any) -> bool:
    """NaN fails the comparison, and so does an integer too big for a float."""
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e300


def is_identifier(field: str) -> bool:
    """A number that names something has no too small or too large."""
    return bool(re.search(r"(?:(?:^|[_.])(?i:ids?|code|zip|phone)|[a-z]Ids?)(?:\[\])?$", field))


class Spread:
    def __init__(self, values: Iterable[float]) -> None:
        self.values = sorted(values)
        first, third = self.quantile(0.25), self.quantile(0.75)
        # Tukey's fences. Amounts are skewed and go wrong by factors, so positive ones are judged by ratio.
        if first > 0:
            factor = min(third / first, 1e100) ** 1.5
            low, high = first / factor, third * factor
        else:
            low, high = first - 1.5 * (third - first), third + 1.5 * (third - first)
        least, most = self.values[0], self.values[-1]
        margin = (most - least) / 4
        # The middle 90% is always usual, and a value well past every green run never is.
        self._low = max(min(low, self.quantile(0.05)), least - margin)
        self._high = min(max(high, self.quantile(0.95)), most + margin)
        self.usual = [value for value in self.values if not self.unusual(value)]

    def quantile(self, share: float) -> float:
        return self.values[round(share * (len(self.values) - 1))]

    def unusual(self, value: float) -> Direction:
        return "low" if value < self._low else "high" if value > self._high else ""


def round_between(bad: float, good: float) -> float:
    """A round limit that lets `good` through and not `bad`, as near halfway as roundness allows."""
    middle = (bad + good) / 2
    coarsest = -math.floor(math.log10(max(abs(bad), abs(good)))) - 1
    for digits in range(coarsest, coarsest + 16):
        limit = round(middle, digits)
        if min(bad, good) < limit < max(bad, good) and (digits <= 0 or not _whole(bad, good)):
            return int(limit) if limit.is_integer() else limit
    return good


def _whole(*numbers: float) -> bool:
    return all(number == int(number) for number in numbers)
