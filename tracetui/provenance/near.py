"""Near misses: what a value that is not in the context looks like. Always candidates, never links."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tracetui.provenance.contents import Hit
from tracetui.provenance.values import Value
from tracetui.provenance.view import Item, View

_MOST = 5


class NearMiss(NamedTuple):
    item: Item
    hit: Hit
    how: str


def near_misses(view: View, value: Value) -> list[NearMiss]:
    wanted = value.text.lower()
    if not 3 <= len(wanted) <= 80:
        return []
    digits = max(re.findall(r"\d{4,}", wanted), key=len, default="") if value.is_id else ""
    halves = (
        wanted[: len(wanted) // 2 - 1 or 1],
        wanted[len(wanted) // 2 + 1 :],
        digits or wanted,
        wanted[:-1],
    )
    found: dict[str, NearMiss] = {}
    for item in view.items:
        if item.part.role != "assistant" and any(half in item.contents.text for half in halves):
            for hit in item.contents.literals_with(halves):
                text = hit.text.lower()
                if text not in found and (how := _likeness(wanted, digits, text, value)):
                    found[text] = NearMiss(item, hit, how)
    return sorted(found.values(), key=lambda miss: "digits" not in miss.how)[:_MOST]


def _likeness(wanted: str, digits: str, text: str, value: Value) -> str:
    if digits and digits in text and digits in re.findall(r"\d+", text):
        return "the same digits, bare" if text == digits else "the same digits under another prefix"
    if value.number is not None:
        text = text.lstrip("$£€").replace(",", "")
    if (
        abs(len(text) - len(wanted)) > 1
        or text == wanted
        or (value.is_amount and len(wanted) < 4 > len(text))
    ):
        return ""
    return next(_one_edit(wanted, text), "")


def _one_edit(a: str, b: str) -> Iterator[str]:
    at = next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
    what = "digit" if (a[at : at + 1] or b[at]).isdigit() else "character"
    if a[at + 1 :] == b[at + 1 :] and len(a) == len(b):
        yield f"one {what} off"
    if a[at : at + 2] == b[at : at + 2][::-1] and a[at + 2 :] == b[at + 2 :]:
        yield f"two {what}s swapped"
    if a[at + 1 :] == b[at:] or a[at:] == b[at + 1 :]:
        yield f"one {what} more" if len(a) > len(b) else f"one {what} fewer"
