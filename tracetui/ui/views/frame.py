"""The whole screen: where each view goes, and the box around the panes."""

from typing import NamedTuple

from tracetui.model import SpanRef
from tracetui.plain import counted
from tracetui.ui.charset import shown
from tracetui.ui.cursor import Cursor
from tracetui.ui.line import Line, fit, highlighted, restyled, spread
from tracetui.ui.navigation.pointer import Spot
from tracetui.ui.rows import Rows
from tracetui.ui.state import State
from tracetui.ui.views import audit, bars, fields, hops, spans, top
from tracetui.ui.views.words import step_title

_TWO_PANES, _SHORT, _TALL = 70, 14, 36


class Layout(NamedTuple):
    above: list[Line]
    below: list[Line]
    width: int
    height: int
    """Rows inside the box."""
    tree: int
    detail: int
    """Cells inside each pane; 0 for one that is not on screen."""

    def locate(self, x: int, y: int) -> Spot | None:
        """What is at a cell of the screen."""
        row = y - len(self.above) - 1
        if not 0 <= row < self.height:
            return None
        if x <= self.tree:
            return Spot("tree", x - 2, row)
        return Spot("detail", x - 2 - (self.tree + 1 if self.tree else 0), row)


def _columns(state: State, width: int) -> tuple[int, int]:
    inside = max(width - 2, 1)
    if state.zoomed or width < _TWO_PANES:
        return (inside, 0) if state.pane == "tree" else (0, inside)
    tree = min(inside // 2 + 1, 80)
    return tree, inside - tree - 1


def text_room(state: State, width: int) -> int:
    """What the rows of the detail pane or a page may fill: all but the cursor's column and a margin."""
    detail = _columns(state, width)[1] if state.view == "trace" else 0
    return max((detail or width - 2) - 2, 8)


def lay_out(state: State, width: int, height: int) -> Layout:
    headline = top.headline(state, width, 1 if height < 8 else 2 if height < _SHORT else 4)
    above = [top.header(state, width)]
    if state.view not in ("help", "runs", "audit"):
        above += [[], *headline] if height >= _TALL else headline
    bar, footer = bars.bar(state, width), bars.footer(state, width)
    if height < _SHORT:
        below = bar[:1] if state.message or state.search.typing else [footer]
        above = above[1:] if height < 8 else above
    else:
        strip = _strip(state, width, height)
        # A long message borrows the strip's lines, so that the panes hold still.
        below = [*strip[: max(len(strip) + 1 - len(bar), 0)], *bar, footer]
    rows = max(height - len(above) - len(below) - 2, 1)
    return Layout(above, below, width, rows, *(_columns(state, width) if state.view == "trace" else (0, 0)))


def _strip(state: State, width: int, height: int) -> list[Line]:
    if state.view == "audit":
        return audit.strip(state, width)
    if state.view != "trace":
        return []
    if height >= _TALL and width >= 110 and state.path and not state.calm:
        return hops.whole_chain(state, width, height // 6)
    return hops.strip(state, width, 3)


def detail_height(state: State, layout: Layout) -> int:
    return layout.height - len(fields.pinned(state.detail.fields, layout.detail, layout.height))


def draw(state: State, layout: Layout) -> list[Line]:
    if state.view != "trace":
        box = _box([_page(state, layout)], layout.height)
    else:
        panes = [_tree(state, layout)] if layout.tree else []
        box = _box(panes + ([_detail(state, layout)] if layout.detail else []), layout.height)
    if layout.width < 3:
        box = [fit(line, layout.width) for line in box]
    above, below = ([fit(line, layout.width) for line in lines] for lines in (layout.above, layout.below))
    return above + box + below


class _Pane(NamedTuple):
    room: int
    title: Line
    lines: list[Line]
    foot: Line
    """Shown in the bottom border."""


def _box(panes: list[_Pane], height: int) -> list[Line]:
    rule = ("─", "border")
    titles = [fit([rule, (" ", ""), *pane.title, (" ", "")], pane.room, rule) for pane in panes]
    feet = [spread([], [*p.foot, rule], p.room, rule) for p in panes]
    rows = [[fit(p.lines[at] if at < len(p.lines) else [], p.room) for p in panes] for at in range(height)]
    return [_across(titles, "╭┬╮"), *(_across(row, "│││") for row in rows), _across(feet, "╰┴╯")]


def _across(cells: list[Line], edges: str) -> Line:
    left, between, right = ([(edge, "border")] for edge in shown(edges))
    return [*left, *cells[0], *(between + cells[1] if cells[1:] else []), *right]


def _title(text: str, note: str, active: bool) -> Line:
    return [(text, "accent bold" if active else "muted"), (f" · {note}" if note else "", "muted")]


def _beyond(cursor: Cursor, count: int, height: int) -> Line:
    counts = (("↑", cursor.top), ("↓", count - cursor.top - height))
    return [(f" {arrow} {rows:,} ", "dead") for arrow, rows in counts if rows > 0]


def _origin_pointer(state: State) -> Line:
    """Says which way the origin lies, when it is scrolled out of sight."""
    origin = state.walk.origin if state.walk and not state.calm else None
    run = state.outline.run if state.outline else None
    step = run.by_id.get(origin.span_id) if origin and run and run.trace_id == origin.trace_id else None
    in_view = state.rows[state.tree.top : state.tree.top + state.height]
    if not step or not in_view or in_view[0] <= step.index <= in_view[-1]:
        return []
    return [(f" ◆ origin {'above' if step.index < in_view[0] else 'below'} ", "origin bold")]


def _tree(state: State, layout: Layout) -> _Pane:
    outline, title, note = state.outline, "spans", ""
    if outline and state.answer:
        wrappers = len(outline.run.steps) - len(outline.main)
        if outline.run is not state.answer.run:
            title, note = "linked run", outline.run.summary.name or outline.run.trace_id
        elif state.chain_only and state.path:
            note = "only the chain"
        elif wrappers and not state.wrappers:
            note = f"W shows {counted(wrappers, 'wrapper')}"
    foot = _origin_pointer(state) + _beyond(state.tree, len(state.rows), layout.height)
    return _Pane(
        layout.tree, _title(title, note, state.pane == "tree"), spans.lines(state, layout.tree), foot
    )


def _detail(state: State, layout: Layout) -> _Pane:
    step, detail, active = state.step, state.detail, state.pane == "detail"
    if not step or detail.of != step.ref:
        waiting = [[(" reading…", "dead")]] if step else []
        return _Pane(layout.detail, _title(step_title(step) if step else "detail", "", active), waiting, [])
    lines = _listed(state, detail.rows, state.detail_cursor, state.detail_height, layout.detail, active)
    lines += fields.pinned(detail.fields, layout.detail, layout.height)
    foot = _beyond(state.detail_cursor, len(detail.rows), state.detail_height)
    return _Pane(layout.detail, _title(step_title(step), "", active), lines, foot)


def _page(state: State, layout: Layout) -> _Pane:
    page, room = state.page, max(layout.width - 2, 0)
    if page.view != state.view:
        return _Pane(room, _title(state.view, "", True), [[(" reading…", "dead")]], [])
    lines = _listed(state, page.rows, state.page_cursor, layout.height, room, active=True)
    foot = _beyond(state.page_cursor, len(page.rows), layout.height)
    return _Pane(room, _title(*page.title, True), lines, foot)


def _listed(state: State, rows: Rows, cursor: Cursor, height: int, room: int, active: bool) -> list[Line]:
    lines = []
    for at in range(cursor.top, cursor.top + height):
        row = rows[at]
        line = row.line
        if state.view == "audit" and row.picks and isinstance(row.picks[0].target, SpanRef):
            line = audit.edge(state, at, row.picks[0].target) + line
        if active and at == cursor.at and len(rows):
            line = fit([("▶", "accent"), *line], room)
            if (pick := state.picked) and pick.end:
                line = highlighted(restyled(line, "tint"), [(pick.start + 1, pick.end + 1)], "accent badge")
            else:
                line = restyled(line, "cursor")
        else:
            line = [(" ", ""), *line]
        lines.append(line)
    return lines
