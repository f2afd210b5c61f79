"""A step's six contract fields, each gap with the verdicts that it forbids."""

from collections.abc import Sequence

from tracetui.contract import Field
from tracetui.ui.line import Line, fit, width, wrap
from tracetui.ui.rows import BLANK, Row, heading

MARKS = {"present": ("✓", "ok"), "partial": ("~", "warning"), "missing": ("?", "warning")}


def forbidden(field: Field) -> str:
    return ", ".join(field.forbids).replace("_vs_", " vs ").replace("_", "-")


def _shortly(field: Field) -> str:
    return forbidden(field).split(",")[0].split(" ")[0]


def in_full(fields: Sequence[Field], room: int) -> list[Row]:
    rows = [BLANK, heading("contract")] if fields else []
    for field in fields:
        mark, style = MARKS[field.state]
        forbids = f"  forbids {forbidden(field)}" if field.forbids else ""
        line = [(f" {mark} ", style), (f"{field.key:<12}", ""), (field.detail, "muted"), (forbids, "warning")]
        rows += map(Row, wrap(line, room, 15 if room > 60 else 5, limit=6))
    return rows


def summary(fields: Sequence[Field], room: int) -> list[Line]:
    """Three rows of two, for when the fields in full are below the fold."""
    cells = [
        [(MARKS[f.state][0] + " ", MARKS[f.state][1]), (f.key + " ", "muted"), (_shortly(f), "warning")]
        for f in fields
    ]
    column = min(max(map(width, cells[:3])) + 2, room // 2 + 2)
    return [
        fit(left, column - 1) + [(" ", "")] + right for left, right in zip(cells[:3], cells[3:], strict=True)
    ]
