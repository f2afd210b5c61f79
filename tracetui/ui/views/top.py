"""The top of the screen: which source and run this is, then the answer."""

import os
import re

from tracetui.plain import counted
from tracetui.report.headline import Headline
from tracetui.store.live import Snapshot
from tracetui.ui.line import Line, crop, highlighted, joined, spread, width, wrap
from tracetui.ui.state import Answer, State
from tracetui.ui.views.words import age, step_title

_VERDICT_STYLES = {"TRACED": "origin", "FABRICATED": "origin", "REPEAT": "origin", "ABSENT": "muted"}
_DOT = ("  ·  ", "border")


def header(state: State, room: int) -> Line:
    feed = state.feed
    right = [*_counts(state, feed), (" ", "")] if feed else []
    status = _status(state, feed) if feed else []
    source = crop([(" " + _source(state), "bold")], max(room // 4, 8))
    left = [*source, ("  ", ""), *status]
    for run in _run_names(state):
        if width(left) + width(run) + width(right) + 6 <= room:
            return spread([*left, _DOT, *run], right, room)
    return spread(left, right if width(left) + width(right) < room else [], room)


def _source(state: State) -> str:
    """The first source's last name, with its host if it has one."""
    first = "stdin" if state.sources[0] == "-" else state.sources[0].rstrip("/") or "/"
    host = re.match(r"(?:[^/@]*@)?([^/]+:)", first)
    name = (host[1] if host else "") + os.path.basename(first[host.end() if host else 0 :])
    return name + (f" +{len(state.sources) - 1}" if state.sources[1:] else "")


def trouble(feed: Snapshot) -> str:
    """What is wrong with a source, such as a dropped connection."""
    return "" if feed.state in ("live", "loading", "ended") else feed.state


def _status(state: State, feed: Snapshot) -> Line:
    if trouble(feed):
        return [(feed.state.partition(":")[0][:24], "symptom bold")]
    if feed.progress is not None:
        return [(f"reading {feed.progress:.0%}", "accent")]
    if feed.state != "live":
        return [(feed.state, "muted")]
    since = f", {age(state.now - feed.last_data)} ago" if feed.last_data else ""
    return [("live" if state.following else "held", "ok" if state.following else "muted"), (since, "muted")]


def _counts(state: State, feed: Snapshot) -> Line:
    new = 0 if state.following or state.failed_when_held is None else feed.failed - state.failed_when_held
    failed = (
        f"{feed.failed:,} of {counted(feed.runs, 'run')} failed" if feed.failed else counted(feed.runs, "run")
    )
    parts = [
        [(f"{feed.damage:,} unreadable", "warning")] if feed.damage else [],
        [(failed, "muted")] if feed.runs > 1 else [],
        [(f"{new:,} new", "symptom bold")] if new > 0 else [],
    ]
    return joined(parts, (", ", "muted"))


def _run_names(state: State) -> list[Line]:
    """Ways to name the run on screen, fullest first."""
    if not state.outline:
        return []
    summary = state.outline.run.summary
    short_id = [(summary.trace_id if len(summary.trace_id) <= 16 else summary.trace_id[:8], "muted")]
    label, name = crop([(summary.label, "")], 48), crop([(summary.name, "")], 32)
    tokens = [(f"{state.outline.tokens:,} tokens", "muted")] if state.outline.tokens else []
    cost = [(f"${state.outline.cost:.2f}", "muted")] if state.outline.cost >= 0.005 else []
    choices = ([name, short_id, label, tokens, cost], [name, short_id, label], [name, short_id], [short_id])
    return [joined(parts, ("  ", "")) for parts in choices]


def headline(state: State, room: int, limit: int) -> list[Line]:
    """The verdict as a badge, and beside it at most `limit` lines."""
    word, style, first, second = _content(state)
    badge = [(" ", ""), (f" {word} ", f"{style} badge"), (" ", "")]
    indent = width(badge) if room >= 60 else 1
    lines = wrap(badge + first, room - 1, indent, max(limit - 1, 1))
    if second and len(lines) < limit:
        lines += wrap([(" " * indent, ""), *second], room - 1, indent, limit - len(lines))
    return lines + [[]] * (min(2, limit) - len(lines))


def _content(state: State) -> tuple[str, str, Line, Line]:
    answer, feed = state.answer, state.feed
    if answer is None:
        if feed and feed.problem:
            return (
                "WAITING",
                "warning",
                [(feed.problem, "")],
                [("Spans show here as they arrive. q quits.", "muted")],
            )
        if feed is None or feed.run or feed.progress is not None:
            return "READING", "accent", [("the end first, where the latest failure is", "")], []
        hint = "Start the agent: its spans show here as they are written. q quits."
        return "WAITING", "accent", [(f"no spans in {_source(state)} yet", "")], [(hint, "muted")]
    if answer.pending:
        return "WALKING", "accent", [(answer.question.value or "from the symptom", "")], []
    if answer.headline:
        return _verdict(answer, answer.headline)
    return _no_walk(answer)


def _verdict(answer: Answer, headline: Headline) -> tuple[str, str, Line, Line]:
    walk = answer.walk
    origin = walk.origin if walk else None
    values = [[(value, "carrier bold")] for value in headline.chain.split(" ← ") if value]
    if values and walk and walk.symptom.message is not None:
        values[0] = [(values[0][0][0], "symptom bold")]
    if values and (origin or answer.finding):
        values[-1] = [(values[-1][0][0], "origin bold")]
    where = [(headline.where, "")]
    name = origin and (origin.tool or origin.name)
    if name and (at := headline.where.find(name)) >= 0:
        where = highlighted(where, [(at, at + len(name))], "origin bold")
    first = joined([joined(values, (" ← ", "muted")), where], ("  ", ""))
    second = [(headline.detail, "")] if headline.detail else []
    if walk and not answer.run.symptom and answer.question[1:] == (None, None):
        calm = "Nothing failed. To walk a value, press / and type it, or Tab to pick one."
        if walk.verdict != "fabricated":
            return "OK", "ok", [(calm, "")], [(f"The last call is {walk.verdict}: ", "muted"), *first]
    return headline.verdict, _VERDICT_STYLES.get(headline.verdict, "warning"), first, second


def _no_walk(answer: Answer) -> tuple[str, str, Line, Line]:
    run = answer.run
    hint = [("To walk a value, press / and type it, or Tab to pick one.", "muted")]
    if answer.problem:
        return "NO WALK", "warning", [(answer.problem, "")], hint
    latest = f", the latest {step_title(run.timeline[-1])}" if run.timeline else ""
    progress = [(f"{counted(run.summary.spans, 'span')} so far{latest}", "")]
    return (
        "RUNNING",
        "accent",
        progress,
        [("Nothing has failed. A failure is walked as it arrives.", "muted")],
    )
