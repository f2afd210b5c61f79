"""The keys and the tree's signs, as the help page and as docs/keys.md."""

from tracetui.ui import keys
from tracetui.ui.line import fit, wrap
from tracetui.ui.roles import LOOKS
from tracetui.ui.rows import BLANK, Row, Rows, heading
from tracetui.ui.state import Page

_KEY_COLUMN = 19
_TWO_COLUMNS = 140


def page(room: int) -> Page:
    column = room // 2 if room >= _TWO_COLUMNS else room
    rows: list[Row] = []
    for title, group in keys.SECTIONS.items():
        rows += [heading(title)]
        for key in group:
            names = f" {' '.join(key.labels)} "
            line = [(f"{names:<{_KEY_COLUMN}}", "accent bold"), (key.help, "")]
            rows += map(Row, wrap(line, column - 1, _KEY_COLUMN))
        rows.append(BLANK)
    rows.append(heading("Signs in the tree"))
    for look in LOOKS.values():
        rows.append(Row([(f" {look.glyph} {look.word or 'carrier':<14}", look.style), (look.meaning, "")]))
    if column < room:
        middle = next(at for at in range(len(rows) // 2 - 4, len(rows)) if rows[at] is BLANK)
        left, right = Rows(rows[:middle]), Rows(rows[middle + 1 :])
        rows = [Row(fit(left[at].line, column) + right[at].line) for at in range(max(len(left), len(right)))]
    return Page("help", ("help", ""), Rows(rows))


def markdown() -> str:
    lines = []
    for title, group in keys.SECTIONS.items():
        lines += [f"## {title}", "", "| Key | Does |", "|---|---|"]
        lines += [f"| {' '.join(f'`{label}`' for label in key.labels)} | {key.help} |" for key in group]
        lines.append("")
    lines += ["## Signs in the tree", "", "| Sign | Span | Means |", "|---|---|---|"]
    lines += [f"| {look.glyph} | {look.word or 'carrier'} | {look.meaning} |" for look in LOOKS.values()]
    return "\n".join(lines) + "\n"
