"""Where a step's numbers lie among the same numbers in green runs."""

from tracetui.fleet import Comparison
from tracetui.model import SpanRef
from tracetui.provenance import spell
from tracetui.report.bounds import bars
from tracetui.ui.line import Line, wrap
from tracetui.ui.rows import BLANK, Pick, Question, Row, heading

_SHOWN = 4


def rows(comparisons: list[Comparison], span: SpanRef, room: int) -> list[Row]:
    if not comparisons:
        return []
    drawn = [BLANK, heading("against green runs", f"{max(found.runs for found in comparisons):,} of them")]
    for found in sorted(comparisons, key=lambda found: not found.unusual)[:_SHOWN]:
        style = "origin bold" if found.unusual else "bold"
        verdict = f", unusually {found.unusual};" if found.unusual else ";"
        usual = f" usually {spell(found.low)} to {spell(found.high)}"
        title = [(f" {found.field}: ", "muted"), (spell(found.value) + verdict, style), (usual, "muted")]
        picks = [Pick(Question(span.trace_id, span.span_id, spell(found.value)))]
        drawn += [Row(line, picks) for line in wrap(title, room, 3)]
        drawn += [Row(_bars(found, style)), Row([(" " * (3 + found.mark) + "▲", style)], heading=True)]
    return drawn


def _bars(found: Comparison, style: str) -> Line:
    line = [("   ", "")]
    for at, bar in enumerate(bars(found)):
        line.append((bar, style if at == found.mark else "accent") if bar != " " else ("·", "border"))
    return line
