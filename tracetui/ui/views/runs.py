"""Pages that list runs: all of them with their failures grouped by origin, or those that carry a value."""

from collections.abc import Mapping, Sequence

from tracetui.fleet import Group
from tracetui.model import RunSummary
from tracetui.plain import counted, iso
from tracetui.provenance.answer import Carrier
from tracetui.store import Entry, turns
from tracetui.ui.line import Line, fit, spread, wrap
from tracetui.ui.rows import BLANK, Only, Pick, Question, Row, Rows, heading
from tracetui.ui.state import Page, Survey
from tracetui.ui.views.words import place_title, short_id

_GROUPS_SHOWN = 8
_STATUS = {"failed": ("✗", "symptom"), "ok": ("✓", "ok"), "running": ("↻", "accent")}


def _id_and_time(trace_id: str, start: int | None, room: int) -> Line:
    when = "" if start is None else iso(start)[5 if room > 100 else 11 : 19].replace("T", " ") + "  "
    return [(f"{short_id(trace_id):<8}  ", ""), (when, "muted")]


def _run(summary: RunSummary, about: Line, room: int) -> Line:
    glyph, style = _STATUS[summary.status]
    line = [(f"{glyph} ", style), *_id_and_time(summary.trace_id, summary.start, room)]
    label = [(summary.label or summary.name, "")]
    line += [*fit(label, room // 5), ("  ", ""), *about] if about else label
    return spread(line, [(f"  {counted(summary.spans, 'span'):>9}" if room > 100 else "", "muted")], room)


def run_list(
    survey: Survey, in_view: Mapping[str, RunSummary], only: str, text: str, current: str, room: int
) -> Page:
    """`only` is a group's label, and `text` is what the user typed.

    A run is read only once its row is near the window. `in_view` holds those, and changes as they do.
    """
    entries, groups = survey.entries, survey.groups
    labels = {trace_id: group.label for group in groups for trace_id in group.trace_ids}
    shown = [entry for entry in entries if labels.get(entry.trace_id) == only] if only else entries

    def summary_of(entry: Entry) -> RunSummary | None:
        return entry.summary or in_view.get(entry.trace_id)

    if wanted := text.lower().strip():
        shown = [
            entry
            for entry in turns.among(shown)
            if wanted
            in f"{entry.trace_id} {_words(summary_of(entry))} {labels.get(entry.trace_id, '')}".lower()
        ]
    first = (
        _groups(groups, only, survey.failed, len(labels), room) if survey.failed > 1 and not wanted else []
    )
    if wanted and not survey.worded:
        first.append(Row([("Reading every run's label…", "muted")], heading=True))
    elif not shown:
        first.append(
            Row([("No run matches. Esc clears the filter." if entries else "No runs yet.", "muted")])
        )

    def row(at: int) -> Row:
        entry = shown[at]
        if summary := summary_of(entry):
            error = [(summary.error or labels.get(summary.trace_id, "failed"), "symptom")]
            line = _run(summary, error if summary.status == "failed" else [], room)
        else:
            line = [("  ", ""), *_id_and_time(entry.trace_id, entry.start or None, room), ("…", "muted")]
        return Row(line, [Pick(Question(entry.trace_id))])

    count = f"{len(shown):,} of {len(entries):,}" if len(shown) < len(entries) else f"{len(shown):,}"
    here = (at for at, entry in enumerate(shown) if entry.trace_id == current)
    start = len(first) if only else 0 if first else next(here, 0)
    rows, early = Rows(first, len(shown), row), survey.failed > 1 and not (groups or wanted)
    return Page("runs", ("runs", f"{count}, newest first"), rows, start, runs=shown, early=early)


def _words(summary: RunSummary | None) -> str:
    return f"{summary.name} {summary.label} {summary.status} {summary.error or ''}" if summary else ""


def _groups(groups: Sequence[Group], only: str, failed: int, walked: int, room: int) -> list[Row]:
    rows = [heading("failures by origin", f"walked {walked:,} of {failed:,}…" if walked < failed else "")]
    for group in [group for group in groups if only in ("", group.label)][:_GROUPS_SHOWN]:
        count = len(group.trace_ids)
        share = [
            ("━" * max(round(10 * count / failed), 1), "origin" if group.verdict == "traced" else "warning")
        ]
        line = [
            (f"{count:>{len(str(failed)) + 1},} of {failed:,} ", "bold"),
            *fit(share, 11),
            (group.label, ""),
        ]
        rows.append(
            Row(spread(line, [(" Esc shows all" if only else "", "muted")], room), [Pick(Only(group.label))])
        )
    if not only and len(groups) > _GROUPS_SHOWN:
        smaller = counted(len(groups) - _GROUPS_SHOWN, "smaller group")
        rows.append(Row([(f"  and {smaller}; / finds a run by its group's words", "muted")], heading=True))
    return [*rows, BLANK]


def carrying(value: str, found: Sequence[tuple[RunSummary, Carrier, int]], done: bool, room: int) -> Page:
    """Each run comes with the span where the value first shows, and how many spans carry it."""
    green = sum(summary.status == "ok" for summary, _, _ in found)
    if not value:
        text = "There is no value to look for. Press / and type one."
    elif not found:
        text = f"No run carries {value}." if done else "Searching every run…"
    else:
        text = f"{counted(len(found), 'run')}{'' if done else ' so far'}, of which {green:,} did not fail."
    first = [Row(line, heading=True) for line in wrap([(text, "muted")], room, limit=2)]

    def row(at: int) -> Row:
        summary, carrier, count = found[at]
        verb = "entered at" if carrier.role == "entered" else "passed on by"
        about = [
            (f"{verb} ", "muted"),
            (place_title(carrier), "carrier"),
            (f", {counted(count, 'span')}", "muted"),
        ]
        return Row(_run(summary, about, room), [Pick(Question(summary.trace_id, None, value))])

    return Page("found", ("runs that carry", value), Rows(first, len(found), row))
