"""A line of styled text, and how it is measured, cut and wrapped. Text is never parsed as markup."""

import re
from collections.abc import Iterable

from rich.cells import chop_cells, set_cell_size

from tracetui.ui.charset import cells, measured, shown

Piece = tuple[str, str]
"""Text, and the names of its styles with spaces between. A later name wins."""
Line = list[Piece]


def width(line: Line) -> int:
    return sum([measured(text)[1] for text, _ in line])


def text_of(line: Line) -> str:
    return "".join(text for text, _ in line)


def crop(line: Line, room: int) -> Line:
    """At most `room` cells, ending in an ellipsis if any were cut."""
    return _cropped(line, room)[0]


def _cropped(line: Line, room: int) -> tuple[Line, int]:
    """Also gives the cells that are left over."""
    kept: Line = []
    spare = room = max(room, 0)
    # Nearly every character takes a cell, so a long text's head is enough.
    enough = 4 * room + 4
    for whole, style in line:
        text, size = measured(whole[:enough])
        if text:
            kept.append((text, style))
            spare -= size
        if spare < 0:
            return _cut(kept, room), 0
    return kept, spare


def _cut(line: Line, room: int) -> Line:
    ellipsis = shown("…")[:room]
    left = room - len(ellipsis)
    for at, (text, style) in enumerate(line):
        if cells(text) > left:
            return [*line[:at], (set_cell_size(text, left) + ellipsis, style)]
        left -= cells(text)
    return line


def fit(line: Line, room: int, fill: Piece = (" ", "")) -> Line:
    """Exactly `room` cells."""
    line, spare = _cropped(line, room)
    return [*line, (shown(fill[0]) * spare, fill[1])] if spare else line


def spread(left: Line, right: Line, room: int, fill: Piece = (" ", "")) -> Line:
    """One part at each end. The left part gives way."""
    right = crop(right, room)
    return fit(left, room - width(right), fill) + right


def restyled(line: Line, style: str) -> Line:
    return [(text, f"{own} {style}") for text, own in line]


def joined(parts: Iterable[Line], between: Piece) -> Line:
    line: Line = []
    for part in filter(None, parts):
        line += [between, *part] if line else part
    return line


def keyed(text: str, style: str = "") -> Line:
    """One of our own sentences, with each `key` in it drawn as a key."""
    parts = re.split(r"`(\S|Tab|Esc|Enter)`", text)
    return [(part, "accent bold" if at % 2 else style) for at, part in enumerate(parts)]


def highlighted(line: Line, spans: Iterable[tuple[int, int]], style: str) -> Line:
    """Adds a style to ranges of the line's text."""
    for start, end in spans:
        pieces: Line = []
        at = 0
        for text, own in line:
            first, last = max(start - at, 0), max(end - at, 0)
            pieces += [(text[:first], own), (text[first:last], f"{own} {style}"), (text[last:], own)]
            at += len(text)
        line = [piece for piece in pieces if piece[0]]
    return line


def wrap(line: Line, room: int, indent: int = 0, limit: int = 1000) -> list[Line]:
    """Breaks between words where it can. Lines after the first are indented; the last takes what is left."""
    indent = min(indent, room // 2)
    lines: list[Line] = [[]]
    used = 0
    for word, style in _words(line, max(room - indent, 2), room * limit):
        if used > indent and used + cells(word.rstrip()) > room and len(lines) < limit:
            lines.append([(" " * indent, "")])
            used = indent
        last = lines[-1]
        if last and last[-1][1] == style:
            last[-1] = (last[-1][0] + word, style)
        else:
            last.append((word, style))
        used += cells(word)
    return [crop([*one[:-1], (one[-1][0].rstrip(), one[-1][1])], room) if one else one for one in lines]


def _words(line: Line, longest: int, enough: int) -> Iterable[Piece]:
    for text, style in line:
        for word in re.findall(r"[^ ]+ *| +", shown(text[: enough + 1])):
            for part in [word] if cells(word.rstrip()) <= longest else chop_cells(word, longest):
                yield part, style
