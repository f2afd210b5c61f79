"""The last two lines: the search bar, which also carries messages, and the keys that matter now."""

from itertools import groupby

from tracetui.plain import counted
from tracetui.ui import keys
from tracetui.ui.line import Line, joined, keyed, spread, width, wrap
from tracetui.ui.navigation import search
from tracetui.ui.state import State
from tracetui.ui.views.top import trouble

_GAP = ("  ", "")
_FIRST_TO_GO, _LAST_TO_GO = ("failures", "move", "suspects"), ("export", "return", "cancel")


def bar(state: State, room: int) -> list[Line]:
    """One line, but for a message that needs more."""
    if state.message:
        return wrap([(" ", ""), *keyed(*state.message)], room - 1, 1, 3)
    typed, typing = search.text(state), state.search.typing
    if not typed and not typing:
        return [_idle(state)]
    # The end of a long text is the part being typed.
    line = [(" / ", "accent bold"), (typed[-max(room // 2, 1) :], "match bold"), (" " * typing, "badge")]
    return [line if state.view == "runs" else [*line, _GAP, *_found(state)]]


def _idle(state: State) -> Line:
    feed = state.feed
    if feed and feed.problem and state.answer:
        return [(f" {feed.problem}", "warning")]
    if feed and trouble(feed):
        return [(f" {trouble(feed)}", "symptom")]
    walk = state.walk if state.view == "trace" and not state.calm else None
    if walk and walk.verdict == "unknown" and walk.missing:
        return [
            (" s ", "accent"),
            ("lists what the record lacks, and the setting that would record it", "muted"),
        ]
    if state.damage:
        return [(f" {state.damage}", "warning")]
    prompt = "filter the runs" if state.view == "runs" else "search for a value"
    return [(" / ", "accent"), (prompt, "dead")]


def _found(state: State) -> Line:
    matches = state.search.matches
    if not state.search.query.strip():
        return [("type a value, such as an id or an amount", "dead")]
    if matches.query != state.search.query.strip():
        return [("searching…", "dead")]
    count = counted(len(matches.span_ids), "span")
    here = (
        f"in {count}"
        if matches.exact
        else f"part of a text in {count}"
        if matches.span_ids
        else "not in this run"
    )
    completion = (
        [("Tab ", "accent"), (matches.completion, "")] if state.search.typing and matches.completion else []
    )
    elsewhere = keyed(state.search.elsewhere, "muted") if state.search.elsewhere else []
    return joined(
        [[(here, "muted")] if matches.exact or not completion else [], completion, elsewhere],
        (" · ", "border"),
    )


def footer(state: State, room: int) -> Line:
    hinted = [(key, word) for key in keys.active(state) if (word := key.hint(state))]
    entries = {
        word: [(" ".join(key.labels[0] for key, _ in group), "accent bold"), (f" {word}", "muted")]
        for word, group in groupby(hinted, lambda pair: pair[1])
    }
    right = joined([entries.pop(word) for word in ("help", "quit") if word in entries], _GAP)
    spare = sorted(entries, key=lambda word: (word not in _LAST_TO_GO, word in _FIRST_TO_GO))
    while spare and width(joined(entries.values(), _GAP)) + width(right) + 4 > room:
        del entries[spare.pop()]
    return spread([(" ", ""), *joined(entries.values(), _GAP)], [*right, (" ", "")], room)
