"""A payload as rows: JSON opened and folded, text wrapped, and every value something to walk.

Only a little of a big payload is drawn at first, along with every part that holds a value being followed.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from tracetui import payloads, provenance
from tracetui.model import Cut, SpanRef
from tracetui.plain import counted
from tracetui.ui.charset import shown
from tracetui.ui.line import Line, highlighted, text_of, width, wrap
from tracetui.ui.rows import Fold, Pick, Question, Row

Key = tuple[str | int, ...]

_SMALL = 40
"""A payload with no more leaves than this starts fully open."""
_FIRST_ITEMS, _FIRST_LINES, _GROWTH = 20, 8, 6
_SEARCHED_LEAVES, _STRETCH = 20_000, 20_000
_PHRASE = 60
"""Text up to this long can be walked whole; longer text, only by the values in it."""


class Painter:
    """Draws the payloads of one span, `room` cells wide."""

    def __init__(self, room: int, stages: dict[Key, int], followed: dict[str, str]) -> None:
        self.room, self._stages = room, stages
        self._followed = [
            (value, style, [needle.decode(errors="ignore") for needle in provenance.needles(value)])
            for value, style in followed.items()
        ]

    def stage(self, key: Key, is_open: bool) -> int:
        return self._stages.get(key, int(is_open))

    def fold(self, key: Key, stage: int, label: Line, indent: int = 0) -> Row:
        marker = " " * indent + ("▾ " if stage else "▸ ")
        return Row([(marker, "muted"), *label], [Pick(Fold(key, 0 if stage else 1))])

    def holds(self, value: Any) -> bool:
        return next(self._holders(value), None) is not None

    def held(self, value: Any, span: SpanRef, indent: int) -> list[Row]:
        """Only the first few places in a payload that hold a followed value."""
        rows: list[Row] = []
        for path, text in islice(self._holders(value), 3):
            label = [(" " * indent + (f"{payloads.field_name(path)}: " if path else ""), "muted")]
            short = len(text) <= _PHRASE
            rows += (
                self._paragraph(label, text, span, indent + 2, short)
                if short
                else self._excerpt(text, span, indent)
            )
        return rows

    def rows(self, key: Key, value: Any, span: SpanRef, indent: int = 1) -> list[Row]:
        holding = {path[:end] for path, _ in self._holders(value) for end in range(len(path) + 1)}
        small = next(islice(payloads.leaves(value), _SMALL, None), None) is None
        rows: list[Row] = []
        pending: list[Row | tuple[Key, Any]] = [((), value)]
        while pending:
            item = pending.pop()
            if isinstance(item, Row):
                rows.append(item)
                continue
            path, node = item
            inset = min(indent + 2 * max(len(path) - 1, 0), self.room // 2)
            label: Line = [(f"{path[-1]}: ", "muted")] if path else []
            if not isinstance(node, dict | list):
                rows += self.scalar(key + path, [(" " * inset, ""), *label], node, span, inset + 2)
            elif inline := self._inline([(" " * inset, ""), *label], node, span):
                rows.append(inline)
            else:
                stage = self.stage(key + path, small or not path or path in holding)
                if path:
                    rows.append(self.fold(key + path, stage, label + ([] if stage else _gist(node)), inset))
                pending += reversed(_children(key, path, node, stage, holding, inset + 2 * bool(path)))
        return rows

    def scalar(self, key: Key, label: Line, value: Any, span: SpanRef, indent: int) -> list[Row]:
        text = value if isinstance(value, str) else provenance.spell(value)
        stage = max(self.stage(key, True), 1)
        lines = _FIRST_LINES * _GROWTH ** (stage - 1)
        head = _head(text, lines, self.room)
        rows: list[Row] = []
        for paragraph in head.replace("\r\n", "\n").expandtabs(4).split("\n"):
            whole = paragraph == text and len(text) <= _PHRASE
            rows += self._paragraph(label, paragraph, span, indent, whole)
            label = [(" " * (indent if width(label) > indent else width(label)), "")]
        if len(head) < len(text):
            rows += self._excerpt(text[len(head) :], span, indent)
            rows.append(_more(key, stage, counted(len(text) - len(head), "more character"), indent))
        if isinstance(value, Cut):
            rows.append(Row([(" " * indent + "(cut short in the record)", "warning")]))
        return rows

    def _paragraph(self, label: Line, text: str, span: SpanRef, indent: int, whole: bool) -> list[Row]:
        values = [(0, len(text))] if whole and text.strip() else []
        if not whole or " " in text:
            values += [found for found in provenance.literals(text) if found not in values]
        line = label + (self._marked(text) if text or not whole else [('""', "muted")])
        drawn, lead = shown(text_of(line)), len(shown(text_of(label)))
        # Offsets move where a character is drawn as an escape.
        at = (
            (lambda n: lead + n)
            if len(drawn) == lead + len(text)
            else (lambda n: lead + len(shown(text[:n])))
        )
        picks = [Pick(Question(span.trace_id, span.span_id, text[a:b]), at(a), at(b)) for a, b in values]
        hang = indent if width(label) > indent - 2 else width(label)
        return list(_placed(wrap(line, self.room, hang, limit=len(text) + 2), drawn, picks))

    def _excerpt(self, rest: str, span: SpanRef, indent: int) -> list[Row]:
        """The first followed value in the part of a text that is not drawn, with some words around it."""
        found = self._first_mark(rest)
        if not found:
            return []
        start = rest.find(" ", max(found[0] - self.room, 0), found[0]) + 1 or found[0]
        end = max(rest.rfind(" ", found[1], found[1] + self.room), found[1])
        label = [(" " * indent + "… ", "muted")]
        return self._paragraph(label, " ".join(rest[start:end].split()), span, indent, whole=False)

    def _inline(self, label: Line, node: Any, span: SpanRef) -> Row | None:
        """An empty container, or a list of scalars that fits on one row."""
        if not node:
            return Row([*label, (str(node), "muted")])
        if isinstance(node, dict) or len(node) > self.room or any(isinstance(i, dict | list) for i in node):
            return None
        line, picks = [*label, ("[", "muted")], []
        for item in node:
            text = item if isinstance(item, str) else provenance.spell(item)
            if len(text) > self.room:
                return None
            start = len(shown(text_of(line)))
            picks.append(Pick(Question(span.trace_id, span.span_id, text), start, start + len(shown(text))))
            line += [*self._marked(text), (", ", "muted")]
        line[-1] = ("]", "muted")
        return (
            Row([(shown(text), style) for text, style in line], picks) if width(line) <= self.room else None
        )

    def _marked(self, text: str) -> Line:
        line = [(text, "")]
        for extents, style in self._marks(text):
            line = highlighted(line, extents, style)
        return line

    def _marks(self, text: str) -> Iterator[tuple[list[tuple[int, int]], str]]:
        lower = text.lower()
        for value, style, needles in self._followed:
            possible = not needles or any(needle in lower for needle in needles)
            if possible and (extents := provenance.marks(text, value)):
                yield extents, style

    def _first_mark(self, text: str) -> tuple[int, int] | None:
        """Looks a stretch at a time, because one long call into C would hold up the UI thread."""
        start = 0
        while start < len(text):
            end = text.find(" ", start + _STRETCH) + 1 or len(text)
            extents = [extent for found, _ in self._marks(text[start:end]) for extent in found]
            if extents:
                return start + min(extents)[0], start + min(extents)[1]
            start = end
        return None

    def _holders(self, value: Any) -> Iterator[tuple[Key, str]]:
        for path, leaf in islice(payloads.leaves(value), _SEARCHED_LEAVES if self._followed else 0):
            text = leaf if isinstance(leaf, str) else provenance.spell(leaf)
            if self._first_mark(text):
                yield path, text


def _children(
    key: Key, path: Key, node: Any, stage: int, holding: set[Key], indent: int
) -> list[Row | tuple[Key, Any]]:
    if not stage:
        return []
    limit = _FIRST_ITEMS * _GROWTH ** (stage - 1)
    items = islice(node.items() if isinstance(node, dict) else enumerate(node), limit + _SEARCHED_LEAVES)
    drawn: list[Row | tuple[Key, Any]] = []
    for number, (name, child) in enumerate(items):
        if number < limit or (len(drawn) < 2 * limit and (*path, name) in holding):
            drawn.append(((*path, name), child))
    if len(drawn) < len(node):
        drawn.append(_more(key + path, stage, f"{len(node) - len(drawn):,} more", indent))
    return drawn


def _more(key: Key, stage: int, what: str, indent: int) -> Row:
    return Row([(f"{' ' * indent}▸ {what}", "muted")], [Pick(Fold(key, stage + 1))])


def _gist(node: Any) -> Line:
    size = counted(len(node), "field" if isinstance(node, dict) else "item")
    return [(size + "  ", "muted"), (preview(node), "dead")]


def preview(value: Any) -> str:
    """The start of a payload, for a row that is folded."""
    return " ".join(" ".join(str(leaf)[:120].split()) for _, leaf in islice(payloads.leaves(value), 8))


def _head(text: str, lines: int, room: int) -> str:
    """As much as fills about this many lines, ending between words so that no value is cut in two."""
    head = "\n".join(text[: lines * room].split("\n")[:lines])
    if len(text) - len(head) < room and "\n" not in text[len(head) + 1 :]:
        return text
    space = max(head.rfind(" "), head.rfind("\n"))
    return head if text[len(head)].isspace() or space < 0 else head[:space]


def _placed(lines: list[Line], drawn: str, picks: list[Pick]) -> Iterator[Row]:
    """Gives each wrapped line the picks that fall on it."""
    at, waiting = 0, sorted(picks, key=lambda pick: -pick.start)
    here: list[Pick] = []
    for line in lines:
        text = text_of(line)
        words = text.lstrip()
        start = max(drawn.find(words, at), at)
        at, shift = start + len(words), len(text) - len(words) - start
        here = [pick for pick in here if pick.end > start]
        while waiting and waiting[-1].start < at:
            here.append(waiting.pop())
        here.sort(key=lambda pick: (pick.start, -pick.end))
        yield Row(line, [Pick(p.target, max(p.start, start) + shift, min(p.end, at) + shift) for p in here])
