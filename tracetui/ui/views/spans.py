"""The span tree's rows. The origin stands out most, then the green spans that carried its value."""

from tracetui.model import Step
from tracetui.ui.line import Line, crop, fit, restyled, spread, text_of, width
from tracetui.ui.outline import Outline
from tracetui.ui.roles import Role
from tracetui.ui.state import State
from tracetui.ui.views.payload import preview
from tracetui.ui.views.words import step_duration, step_name

_ROOM_FOR_TIMES, _ROOM_FOR_MARGIN, _ROOM_FOR_BARS = 34, 44, 62
_NAME_KEPT = 24
"""A value takes none of a name's first so many cells."""
_VALUE_AT_LEAST, _VALUE_AT_MOST = 4, 24


def lines(state: State, room: int) -> list[Line]:
    if not state.outline or not state.answer:
        return []
    outline, drawn = state.outline, []
    roles = {} if state.calm else state.answer.roles
    matches = state.search.matches.span_ids if state.search.query else {}
    for row in range(state.tree.top, min(state.tree.top + state.height, len(state.rows))):
        step = outline.run.steps[state.rows[row]]
        role = roles.get(step.ref)
        # A root is ruled out only as the holder of the user's words, which is no reason to grey a whole run.
        role = (
            None if role and role.name == "ruled_out" and step.last > step.index and not step.parent else role
        )
        name = _name(state, outline, step, role, room, step.span.span_id in matches)
        times = [*_times(outline, step, role, room), (" " * (room > _ROOM_FOR_MARGIN), "")]
        note = _note(step, role, room - 1 - width(times) - min(width(name), _NAME_KEPT) - 1)
        line = spread(name, [(" ", ""), *note, *times], room - 1)
        if row == state.tree.at:
            line = [("▶", "accent"), *line]
            drawn.append(restyled(line, "cursor") if state.pane == "tree" else line)
        else:
            drawn.append([(" ", ""), *line])
    return drawn


def _look(step: Step, role: Role | None) -> tuple[str, str]:
    if role and role.look.style == "origin":
        return role.look.glyph, "origin bold"
    if step.error is not None:
        return "✗", "warning" if step.recovered else "symptom bold" if role else "symptom"
    if role:
        return role.look.glyph, role.look.style + (" bold" if role.name == "carrier" else "")
    if step.span.running:
        return "↻", "accent"
    return " ", "muted" if step.kind in ("model", "other") else "text"


def _name(state: State, outline: Outline, step: Step, role: Role | None, room: int, matched: bool) -> Line:
    glyph, style = _look(step, role)
    depth = step.depth if state.wrappers else outline.depths[step.index]
    parent = outline.has_children(step, state.wrappers) and not state.chain_only
    fold = ("▸ " if step.span.span_id in state.folded else "▾ ") if parent else ""
    number = f"{step.number:>2} " if step.number is not None and step.kind != "other" else ""
    indent = " " * min(max(depth if room < _ROOM_FOR_BARS else 2 * depth, 0 if parent else 1), room // 4)
    name = step.span.name or step_name(step) if state.wrappers else step_name(step)
    line = [(glyph, style), (indent + (fold or ("" if number else "   ")) + number, "muted")]
    line.append((name, f"{style} match mark" if matched else style))
    if step.kind in ("user", "system") and step.output and not role:
        line.append(("  " + preview(step.output[0].content), "dead"))
    return line


def _note(step: Step, role: Role | None, room: int) -> Line:
    """The value that the span holds and its part in the walk."""
    if not role:
        word = "recovered" if step.recovered else "running" if step.span.running else ""
        return [(word, "muted")] if len(word) <= room else []
    look = role.look
    if role.name == "other_source":
        return [(look.word, "muted")] if step.error is None and len(look.word) <= room else []
    if look.style == "origin":
        value, word = _sharing(role.value or "", look.word, room - 2)
        return [(f" {f'{value} {word}'.strip()} ", "origin badge")]
    value = "" if look.style == "dead" else role.value or ""
    if role.given and width([(both := f"{role.given} → {value}", "")]) <= min(room, _VALUE_AT_MOST):
        value = both
    value, word = _sharing(value, look.word, room)
    return [(value, look.style + " bold"), (" " if value and word else "", ""), (word, look.style)]


def _sharing(value: str, word: str, room: int) -> tuple[str, str]:
    """The word gives way to a whole value, but not to a part of one."""
    size, beside = width([(value, "")]), room - len(word) - bool(word)
    if size <= min(max(room, _VALUE_AT_LEAST), _VALUE_AT_MOST):
        return value, word if size <= beside else ""
    kept = min(beside, _VALUE_AT_MOST)
    return text_of(crop([(value, "")], kept)) if kept >= _VALUE_AT_LEAST else "", word


def _times(outline: Outline, step: Step, role: Role | None, room: int) -> Line:
    if room < _ROOM_FOR_TIMES or not (outline.period or step_duration(step)):
        return []
    line = [(f" {step_duration(step):>5}", "dead" if role and role.look.style == "dead" else "muted")]
    if room < _ROOM_FOR_BARS or not outline.period:
        return line
    cells, (first, last) = room // 4, outline.period
    if step.span.start is None:
        return [*line, (" " * (cells + 1), "")]
    scale = cells / max(last - first, 1)
    start = min(int((step.span.start - first) * scale), cells - 1)
    end = min(round(((step.span.end or last) - first) * scale), cells)
    style = _look(step, role)[1] if role or step.error is not None else "border"
    return [*line, (" ", ""), *fit([(" " * start + "━" * max(end - start, 1), style)], cells)]
