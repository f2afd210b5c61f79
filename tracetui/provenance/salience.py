"""How much a number stood out to the model: what was said lately, and what the prompt says to calculate."""

import re

from tracetui.provenance import names
from tracetui.provenance.contents import Contents, Hit, Path
from tracetui.provenance.values import Value
from tracetui.provenance.view import Item

_CALCULATES = (
    r"\b(?:less|minus|plus|sum|times|total|differen|subtract|deduct|add|multipl|divid|percent|per\b|net\b"
    r"|average|combin|remain)|[%×*+−=]| - "
)
_FADE = 0.6
"""What is left of a message's weight after one more turn."""


class Salience:
    def __init__(self, items: list[Item], own: list[Item], value: Value) -> None:
        """`own` is what the call itself wrote beside the value."""
        self._fresh: dict[Item, float] = dict.fromkeys(own, 3.0)
        self._mentions: dict[str, float] = {}
        self._records: dict[Item, dict[Path, float]] = {}
        said = read = 1.0
        for item in reversed(items):
            if item.part.role == "tool":
                self._fresh[item], read = read, read * 0.8
            elif item.part.role != "system":
                self._fresh[item] = said if item.part.kind != "call" else read / 4
                said *= _FADE if item.part.kind != "call" else 1
        for item, fresh in self._fresh.items():
            if item.part.role != "tool":
                for word in set(re.findall(r"\w[\w-]*", item.contents.text[:20_000])):
                    self._mentions[word] = max(self._mentions.get(word, 0), fresh)
        subject = {word[:5] for word in names.words(value.field) if not names.is_minor_units(word)}
        for hit in (hit for item in own for hit in item.contents.hits(value) if hit.in_prose):
            subject |= {word[:5] for word in names.words(str(hit.scalar)[: hit.start][-30:]) if len(word) > 3}
        self._formulas = [sentence for item in items + own for sentence in _formulas(item, subject)]
        self._named = {stem for text in self._formulas for stem in names.stems(text)} - subject

    def of(self, item: Item, hit: Hit, name: str) -> float:
        fresh = self._fresh.get(item, 0)
        if item.part.role != "tool":
            in_formula = hit.in_prose and any(hit.nearby[30:-30] in text for text in self._formulas)
            return 0.5 + 12 * fresh + 4 * in_formula
        stems = names.stems(names.field_of(hit.path))
        named = 1 if not stems & self._named else 30 if stems <= self._named else 6
        key = self._mentions.get(names.field_of(hit.path).lower(), 0) if "." in name else 0
        return (0.5 + 2 * fresh) * named * (1 + 6 * self._record(item, hit.path)) * (1 + 2 * min(key, 1))

    def _record(self, item: Item, path: Path) -> float:
        """How lately the record that holds this path was spoken of, by its id or name."""
        if item not in self._records:
            self._records[item] = self._mentioned(item.contents)
        records = self._records[item]
        return next((records[path[:n]] for n in range(len(path) - 1, -1, -1) if path[:n] in records), 0)

    def _mentioned(self, contents: Contents) -> dict[Path, float]:
        records: dict[Path, float] = {}
        for path, scalar in contents.leaves:
            name = names.field_of(path)
            if isinstance(scalar, str) and (names.is_identifying(name) or name in ("name", "title")):
                words = re.findall(r"\w[\w-]*", scalar[:80].lower())
                fresh = min((self._mentions.get(word, 0) for word in words), default=0)
                records[path[:-1]] = max(records.get(path[:-1], 0), min(fresh, 1.5))
        return records


def _formulas(item: Item, subject: set[str]) -> list[str]:
    """The sentences that name the value and speak of arithmetic."""
    if item.part.kind in ("result", "call") or not any(stem in item.contents.text for stem in subject):
        return []
    texts = (scalar for _, scalar in item.contents.leaves if isinstance(scalar, str))
    return [
        sentence
        for text in texts
        for sentence in re.split(r"[.!?]\s|\n", text[:50_000])
        if any(stem in (lowered := sentence.lower()) for stem in subject) and re.search(_CALCULATES, lowered)
    ]
