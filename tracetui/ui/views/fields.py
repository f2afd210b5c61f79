"""A step's six contract fields, each gap with the verdicts that it forbids."""

from collections.abc import Sequence

from tracetui.contract import Field
from tracetui.ui.line import Line, fit, width, wrap
from tracetui.ui.rows import Row

MARKS = {"present": ("✓", "ok"), "partial": ("~", "warning"), "missing": ("?", "warning")}
_LEAST_HEIGHT, _ROOMY_HEIGHT = 10, 24


def forbidden(field: Field) -> str:
    return ", ".join(field.forbids).replace("_vs_", " vs ").replace("_", "-")


def _line(field: Field, detail: str) -> Line:
    mark, style = MARKS[field.state]
    forbids = f"forbids {forbidden(field)}: " if field.forbids else ""
    return [(f" {mark} ", style), (f"{field.key:<12}", ""), (forbids, "warning"), (detail, "muted")]


def in_full(fields: Sequence[Field], room: int) -> list[Row]:
    return [
        Row(line)
        for field in fields
        for line in wrap([("  ", ""), *_line(field, field.detail)], room, 5, limit=8)
    ]


def pinned(fields: Sequence[Field], room: int, height: int) -> list[Line]:
    """The foot of a detail pane `height` rows tall: a row for each field, or two fields to a row."""
    if not fields or height < _LEAST_HEIGHT:
        return []
    roomy = height >= _ROOMY_HEIGHT and room >= 50
    title = [
        ("─ ", "border"),
        ("contract ", "accent bold"),
        ("" if roomy or not any(field.forbids for field in fields) else "· verdicts left unknown ", "muted"),
    ]
    rule = fit(title, room, ("─", "border"))
    if roomy:
        return [rule, *(_line(field, _lack(field)) for field in fields)]
    cells = [_cell(field) for field in fields]
    column = max(map(width, cells[:3])) + 1
    return [rule, *(fit(left, column) + right for left, right in zip(cells[:3], cells[3:], strict=True))]


def _lack(field: Field) -> str:
    """With one row for it, what a partial field lacks says more than what it holds."""
    return f"lacks {', '.join(field.lacking)}" if field.state == "partial" and field.lacking else field.detail


def _cell(field: Field) -> Line:
    mark, style = MARKS[field.state]
    first = forbidden(field).replace(",", " ").partition(" ")[0]
    return [(f" {mark} ", style), (field.key, "muted"), (f" {first}?" if first else "", "warning")]
