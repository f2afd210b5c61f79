"""The search bar. In the run list it filters the runs; everywhere else it looks for a value."""

from tracetui.model import SpanRef
from tracetui.ui.navigation import chain, panes, tree
from tracetui.ui.rows import Question
from tracetui.ui.state import Matches, Search, State

_LONGEST = 500


def begin(state: State) -> None:
    if state.view == "runs":
        state.search.typing = True
    else:
        state.view, state.search = "trace", Search(typing=True)
    set_text(state, "")


def text(state: State) -> str:
    return state.run_filter if state.view == "runs" else state.search.query


def set_text(state: State, typed: str) -> None:
    if state.view == "runs":
        state.run_filter = typed[:_LONGEST]
    else:
        state.search.query = typed[:_LONGEST]


def erase(state: State) -> None:
    if text(state):
        set_text(state, text(state)[:-1])
    else:
        cancel(state)


def complete(state: State) -> None:
    if state.view != "runs" and state.search.matches.completion:
        set_text(state, state.search.matches.completion)


def cancel(state: State) -> None:
    set_text(state, "")
    state.search.typing = False


def submit(state: State) -> None:
    state.search.typing = False
    value = state.search.query.strip()
    if state.view != "runs" and value and state.outline:
        chain.ask(state, Question(state.outline.run.trace_id, None, value))


def adopt(state: State, matches: Matches) -> None:
    """While the user types, the cursor goes to the first span that holds the text."""
    fresh = matches.query != state.search.matches.query
    state.search.matches = matches
    if fresh and matches.span_ids and state.search.typing and state.outline:
        tree.visit(state, SpanRef(state.outline.run.trace_id, next(iter(matches.span_ids))))


def next_match(state: State, by: int) -> None:
    span_ids, step = state.search.matches.span_ids, state.step
    if not span_ids or not step or not state.outline:
        state.say("No span here holds that value." if sought(state) else "Press `/` and type a value first.")
        return
    run = state.outline.run
    steps = [run.by_id[span_id] for span_id in span_ids if span_id in run.by_id][::by]
    onward = next((other for other in steps if (other.position - step.position) * by > 0), None)
    if steps:
        state.view = "trace"
        tree.visit(state, (onward or steps[0]).ref)


def everywhere(state: State) -> None:
    state.found_value = sought(state)
    panes.toggle_view(state, "found")


def sought(state: State) -> str:
    """The text in the bar, else the value at the cursor's place on the chain."""
    if state.search.query or state.search.typing:
        return state.search.query.strip()
    place = state.on_branch or (state.path[state.hop] if state.path else None)
    return (place.value if place else None) or ""
