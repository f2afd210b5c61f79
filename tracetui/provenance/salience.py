"""How much a number stood out to the model: what was said lately, and what the prompt says to calculate."""

import math
import re
from collections import Counter

from tracetui.provenance import names
from tracetui.provenance.contents import Path
from tracetui.provenance.numbers import Number, numbers_in
from tracetui.provenance.values import Value
from tracetui.provenance.view import Item

_CALCULATES = (
    r"\b(?:less|minus|plus|sum|times|total|differen|subtract|deduct|add|multipl|divid|percent|per\b|net\b"
    r"|average|combin|remain)|[%×*+−=]| - "
)
_WORD = r"\w[\w-]*"

# What is left of a message's or a result's weight after one more of them.
_SAID_FADE, _READ_FADE = 0.6, 0.8
_OWN, _SAID, _PROMPT = 3.0, 9.0, 0.3
_OLD_RESULT, _CROWDING = 0.3, 0.7
_RECORD, _KEY, _JOINED, _FORMULA = 4.0, 3.0, 0.6, 20.0


class Salience:
    def __init__(self, items: list[Item], own: list[Item], value: Value) -> None:
        """`own` is what the call itself wrote beside the value."""
        self._fresh = dict.fromkeys(own, _OWN) | _freshness(items)
        self._mentions: dict[str, float] = {}
        for item, fresh in self._fresh.items():
            if item.part.role != "tool":
                for word in set(re.findall(_WORD, item.contents.text[:20_000])):
                    self._mentions[word] = max(self._mentions.get(word, 0), min(fresh, 1.5))
        labels = {item: _labels(item) for item in items if item.part.role == "tool"}
        tools = {(item.part.tool, label) for item, found in labels.items() for _, label in found}
        self._joined = {label for label, count in Counter(label for _, label in tools).items() if count > 1}
        self._records = {item: self._spoken_of(found) for item, found in labels.items()}
        self._formulas, self._named = _formulas(items, own, value)

    def of(self, item: Item, held: Number) -> float:
        fresh, hit = self._fresh.get(item, 0), held.hit
        if item.part.role != "tool":
            in_formula = hit.in_prose and any(hit.nearby[30:-30] in text for text in self._formulas)
            return _PROMPT + _SAID * fresh + _FORMULA * in_formula
        field = names.field_of(hit.path)
        weight = (_OLD_RESULT + fresh) * math.pow(10 / len(numbers_in(item.contents)), _CROWDING)
        if hit.in_prose or not hit.path:
            return weight * _RECORD
        record = self.record(item, held)
        # A key that was spoken of picks one of several prices; a field's own name picks nothing.
        key = self._mentions.get(field.lower(), 0) if not names.is_money(field) and not held.length else 0
        return weight * (1 + _RECORD * record) * (1 + _KEY * key) * (_FORMULA if field in self._named else 1)

    def record(self, item: Item, held: Number) -> float:
        """How much the record that holds this number was spoken of."""
        records, path = self._records.get(item, {}), held.hit.path
        return next((records[path[:n]] for n in range(len(path) - 1, -1, -1) if path[:n] in records), 0)

    def _spoken_of(self, labels: list[tuple[Path, str]]) -> dict[Path, float]:
        """How lately each record was named, or whether another tool's result refers to it."""
        records: dict[Path, float] = {}
        repeated = Counter(label for _, label in labels)
        for path, label in labels:
            fresh = min((self._mentions.get(word, 0) for word in re.findall(_WORD, label)), default=0)
            fresh = (fresh + _JOINED * (label in self._joined)) / repeated[label] ** 0.5
            records[path] = max(records.get(path, 0), fresh)
        return records


def _freshness(items: list[Item]) -> dict[Item, float]:
    fresh = {}
    said = read = 1.0
    for item in reversed(items):
        if item.part.role == "tool":
            fresh[item] = read
            read *= _READ_FADE if numbers_in(item.contents) else 1
        elif item.part.kind == "call":
            fresh[item] = read / 4
        elif item.part.role != "system":
            fresh[item], said = said, said * _SAID_FADE
    return fresh


def _labels(item: Item) -> list[tuple[Path, str]]:
    """The ids and names in a result, each with the path of its record."""
    return [
        (path[:-1], scalar[:80].lower())
        for path, scalar in item.contents.leaves
        if isinstance(scalar, str) and path and isinstance(path[-1], str)
        if names.is_identifying(path[-1]) or path[-1] in ("name", "title")
    ]


def _formulas(items: list[Item], own: list[Item], value: Value) -> tuple[list[str], set[str]]:
    """The sentences that say how to calculate the value, and the fields that they name."""
    subject = {word[:5] for word in names.words(value.field) if not names.is_minor_units(word)}
    for hit in (hit for item in own for hit in item.contents.hits(value) if hit.in_prose):
        subject |= {word[:5] for word in names.words(str(hit.scalar)[: hit.start][-30:]) if len(word) > 3}
    sentences = [sentence for item in items + own for sentence in _about(item, subject - {"amoun", "value"})]
    results = (item for item in items if item.part.role == "tool" and sentences)
    fields = {names.field_of(held.hit.path) for item in results for held in numbers_in(item.contents)}
    named: set[str] = set()
    for sentence in sentences:
        said = names.stems(sentence) - subject
        fully = {field for field in fields if names.stems(field) and names.stems(field) - subject <= said}
        named |= {field for field in fully if names.stems(field) & said}
        # Failing a field that is named in full, a word of the sentence picks those that have it.
        rest = said.difference(*map(names.stems, fully))
        named |= {field for field in fields if names.stems(field) & rest}
    return sentences, named


def _about(item: Item, subject: set[str]) -> list[str]:
    if item.part.kind in ("result", "call") or not any(stem in item.contents.text for stem in subject):
        return []
    texts = (scalar for _, scalar in item.contents.leaves if isinstance(scalar, str))
    sentences = (sentence for text in texts for sentence in re.split(r"[.!?]\s|\n", text[:50_000]))
    return [
        s
        for s in sentences
        if any(stem in s.lower() for stem in subject) and re.search(_CALCULATES, s.lower())
    ]
