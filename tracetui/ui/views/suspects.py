"""The rest of a walk's answer: suspects, candidates, gaps, later calls and dead branches."""

from collections.abc import Iterable

from tracetui.provenance.answer import Branch, Candidate, Missing, Place, Source, Walk
from tracetui.ui.line import Line, wrap
from tracetui.ui.roles import LOOKS, ref
from tracetui.ui.rows import BLANK, Pick, Question, Row, Rows, Target, heading
from tracetui.ui.state import Page
from tracetui.ui.views.words import place_title

_Entry = tuple[Line, Target | None]
_SHOWN = 200


def page(walk: Walk | None, room: int) -> Page:
    if walk is None:
        nothing = Row([("Nothing has been walked yet. Press / and type a value.", "muted")])
        return Page("suspects", ("suspects", ""), Rows([nothing]))
    beside = [branch for hop in walk.path for branch in hop.branches]
    live = [branch for branch in beside if branch.value and branch.state in ("operand", "argument")]
    sections: dict[str, Iterable[_Entry]] = {
        "suspects, best first": (_suspect(walk, source) for source in walk.suspects),
        "candidates, which are not links": map(_candidate, walk.candidates[:_SHOWN]),
        "not on record": map(_missing, walk.missing[:_SHOWN]),
        "other values to walk": map(_other_value, live[:_SHOWN]),
        "later calls that received it": map(_receiver, walk.forward[:_SHOWN]),
        "notes": (([("  " + note, "")], None) for note in (walk.upstream, *walk.notes) if note),
    }
    rows: list[Row] = []
    for title, entries in sections.items():
        body = [row for line, target in entries for row in _rows(line, target, room)]
        rows += [BLANK, heading(title), *body] if body else []
    dead = [branch for branch in beside if branch.state in ("ruled_out", "not_searched")]
    rows += [BLANK, heading("dead branches")] if dead else []

    def dead_row(at: int) -> Row:
        return Row(_place(dead[at], dead[at].state, dead[at].reason), [Pick(ref(dead[at]))])

    return Page("suspects", ("suspects", "and the rest of the answer"), Rows(rows[1:], len(dead), dead_row))


def _rows(line: Line, target: Target | None, room: int) -> list[Row]:
    """Where there is something to choose, the cursor stops once."""
    lines = wrap(line, room, 4, limit=3 if target else 8)
    return [Row(part, [Pick(target)] if target else (), bool(at and target)) for at, part in enumerate(lines)]


def _place(place: Place, role: str, about: str) -> Line:
    look = LOOKS[role]
    value = f"{place.field} = {place.value}" if place.field and place.value else place.value or ""
    line = [(f"{look.glyph} {place_title(place)}  ", look.style), (value + "  " * bool(value), "bold")]
    return [*line, (about, "muted")]


def _suspect(walk: Walk, source: Source) -> _Entry:
    about = "; ".join(filter(None, ("inferred" * source.inferred, *source.signals, source.why)))
    return _place(source, "origin" if source == walk.origin else "suspect", about), ref(source)


def _missing(gap: Missing) -> _Entry:
    return [(f"? {gap.what}", "warning"), (f"  To record it: {gap.fix}" if gap.fix else "", "")], None


def _other_value(branch: Branch) -> _Entry:
    return _place(branch, branch.state, branch.reason), Question(
        branch.trace_id, branch.span_id, branch.value
    )


def _receiver(place: Place) -> _Entry:
    return _place(place, "received", ""), ref(place)


def _candidate(candidate: Candidate) -> _Entry:
    chance = "" if candidate.chance is None else f"{candidate.chance:.0%} chance of coincidence"
    sources = ", ".join(dict.fromkeys(map(place_title, candidate.sources)))
    about = "; ".join(filter(None, (candidate.kind.replace("_", " "), chance, sources and f"from {sources}")))
    line = [("○ ", "warning"), (candidate.expression + "  ", "bold"), (about, "muted")]
    return line, ref(candidate.sources[0]) if candidate.sources else None
