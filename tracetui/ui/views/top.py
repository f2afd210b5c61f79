"""The top of the screen: which source and run this is, then the answer."""

import os
import re
from typing import NamedTuple

from tracetui.plain import counted
from tracetui.report.headline import Headline
from tracetui.store.live import Snapshot
from tracetui.ui.line import Line, crop, highlighted, joined, keyed, spread, width, wrap
from tracetui.ui.state import Answer, State
from tracetui.ui.views.words import age, short_id, step_title

_VERDICT_STYLES = {"TRACED": "origin", "FABRICATED": "origin", "REPEAT": "origin", "ABSENT": "muted"}
_HOW_TO_WALK = "To see where a value came from: `/` and type it, or `Tab` and pick it."
_DOT = ("  ·  ", "border")


def header(state: State, room: int) -> Line:
    feed = state.feed
    right = [*_counts(state, feed), (" ", "")] if feed else []
    status = _status(state, feed) if feed else []
    source = crop([(" " + _source(state), "bold")], max(room // 4, 20))
    left = [*source, ("  ", ""), *status]
    if run := _run_name(state, room - width(left) - width(right) - width([_DOT]) - 2):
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
        word = re.split("[ :]", feed.state)[0]
        return [(word, "symptom bold"), (", retrying" * (word == "disconnected"), "muted")]
    if feed.progress is not None:
        return [(f"reading {feed.progress:.0%}", "accent")]
    if feed.state != "live":
        return [(feed.state, "muted")]
    since = f", {age(state.now - feed.last_data)} ago" if feed.last_data else ""
    return [("live" if state.following else "held", "ok" if state.following else "muted"), (since, "muted")]


def _counts(state: State, feed: Snapshot) -> Line:
    failed = (
        f"{feed.failed:,} of {counted(feed.runs, 'run')} failed" if feed.failed else counted(feed.runs, "run")
    )
    parts = [
        [(f"{feed.damage:,} unreadable", "warning")] if feed.damage else [],
        [(failed, "muted")] if feed.runs > 1 else [],
        [(f"{state.new_failures:,} new", "symptom bold")] if state.new_failures else [],
    ]
    return joined(parts, (", ", "muted"))


def _run_name(state: State, room: int) -> Line:
    """The fullest way to name the run on screen that fits."""
    if not state.outline:
        return []
    summary, tokens, cost = state.outline.run.summary, state.outline.tokens, state.outline.cost
    short = [(short_id(summary.trace_id), "muted")]
    name, label = crop([(summary.name, "")], 32), crop([(summary.label, "")], 48)
    spent = [
        [(f"{tokens:,} tokens", "muted")] if tokens else [],
        [(f"${cost:.2f}", "muted")] if cost >= 0.005 else [],
    ]
    spare = room - width(name) - width(short) - 4
    fitting = crop(label, spare) if spare >= 12 else []
    choices = (
        [name, short, label, *spent],
        [name, short, fitting, *spent],
        [name, short, fitting],
        [short, label],
        [short],
    )
    return next((line for parts in choices if width(line := joined(parts, ("  ", ""))) <= room), [])


class _Banner(NamedTuple):
    word: str
    style: str
    chain: Line
    where: Line
    detail: Line


def headline(state: State, room: int, limit: int) -> list[Line]:
    """The verdict as a badge, and beside it at most `limit` lines."""
    banner = _banner(state)
    badge = [(f" {banner.word} ", f"{banner.style} badge"), (" ", "")]
    indent = width(badge) if room >= 60 else 1
    margin = [(" " * indent, "")]
    together = badge + joined([banner.chain, banner.where], ("  ", ""))
    parts = (
        [together]
        if width(together) <= room or not banner.chain or limit < 3
        else [badge + banner.chain, margin + banner.where]
    )
    parts += [margin + banner.detail] if banner.detail else []
    lines: list[Line] = []
    for at, part in enumerate(parts[:limit]):
        lines += wrap(part, room, indent, max(limit - len(lines) - len(parts[at + 1 :]), 1))
    return lines + [[]] * (min(2, limit) - len(lines))


def _notice(word: str, style: str, text: str, advice: str = "") -> _Banner:
    return _Banner(word, style, [], [(text, "")], keyed(advice, "muted") if advice else [])


def _banner(state: State) -> _Banner:
    answer, feed = state.answer, state.feed
    if answer is None:
        if feed is None or state.expecting:
            return _notice("READING", "accent", "the end first, where the latest failure is")
        if trouble(feed) and not feed.runs:
            return _notice(
                "WAITING",
                "warning",
                trouble(feed),
                "It is tried again by itself. If the name is wrong, `q` quits.",
            )
        advice = "`r` lists the runs that there are." if feed.runs else "Spans show here as they are written."
        return _notice("WAITING", "accent", feed.problem or f"no spans in {_source(state)} yet", advice)
    if answer.pending:
        return _notice("WALKING", "accent", answer.question.value or "a big run takes a moment")
    if answer.problem:
        return _notice("NO WALK", "warning", answer.problem, _HOW_TO_WALK)
    if answer.headline:
        return _calm(answer) if state.calm else _verdict(answer, answer.headline)
    run = answer.run
    latest = f", the latest {step_title(run.timeline[-1])}" if run.timeline else ""
    so_far = f"{counted(run.summary.spans, 'span')} so far{latest}"
    return _notice("RUNNING", "accent", so_far, "Nothing has failed. A failure is walked as it arrives.")


def _calm(answer: Answer) -> _Banner:
    word = "PROVISIONAL" if answer.provisional else "OK"
    return _notice(word, "ok", "Nothing in this run raised an error.", _HOW_TO_WALK)


def _verdict(answer: Answer, headline: Headline) -> _Banner:
    walk = answer.walk
    origin = walk.origin if walk else None
    values = [(value, "carrier bold") for value in headline.chain.split(" ← ") if value]
    if values and walk and walk.symptom.message is not None:
        values[0] = (values[0][0], "symptom bold")
    if values and (origin or answer.finding):
        values[-1] = (values[-1][0], "origin bold")
    where = [(headline.where, "")]
    if origin and (at := headline.where.find(origin.name)) >= 0:
        where = highlighted(where, [(at, at + len(origin.name))], "origin bold")
    chain = joined(([value] for value in values), (" ← ", "muted"))
    style = _VERDICT_STYLES.get(headline.verdict, "warning")
    return _Banner(headline.verdict, style, chain, where, [(headline.detail, "")] if headline.detail else [])
