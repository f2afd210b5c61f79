"""When each key earns a place in the footer, and under which word. "" leaves it out."""

from collections.abc import Callable

from tracetui.model import SpanRef
from tracetui.ui.rows import Fold, Only, Question
from tracetui.ui.state import State

Hint = Callable[[State], str]


def when(word: str, matters: Callable[[State], object] = lambda state: True) -> Hint:
    return lambda state: word if matters(state) else ""


def _on_chain(state: State) -> bool:
    return state.in_tree and bool(state.path) and not state.calm


def _on_finding(state: State) -> bool:
    return state.in_tree and bool(state.answer and state.answer.finding)


def _can_walk(state: State) -> object:
    if state.in_tree:
        return (
            state.on_branch.value
            if state.on_branch
            else state.step and (state.calm or not (state.on_hop or state.role))
        )
    return state.view == "trace" and state.picked and isinstance(state.picked.target, Question)


def _has_matches(state: State) -> object:
    return state.view == "trace" and state.search.query and state.search.matches.span_ids


def enter(state: State) -> str:
    target = state.picked.target if state.picked else None
    if isinstance(target, Fold):
        return "open" if target.stage else "close"
    if isinstance(target, Question):
        return "" if state.view == "trace" else "walk" if target.value else "open"
    if isinstance(target, Only):
        return "show all" if state.group else "only these"
    return "go there" if isinstance(target, SpanRef) else ""


def tab(state: State) -> str:
    if not state.in_tree or not state.step:
        return ""
    return "detail" if _on_chain(state) or _on_finding(state) else "pick a value"


def submit(state: State) -> str:
    return "done" if state.view == "runs" else "walk it"


never = when("")
back = when("back", lambda s: _on_chain(s) and (not s.on_hop or s.hop < len(s.path) - 1))
forward = when("forward", lambda s: _on_chain(s) and s.hop and not s.on_branch)
walk = when("walk this", _can_walk)
origin = when(
    "origin",
    lambda s: _on_chain(s) and s.walk and s.walk.origin and s.role_name != "origin" and not s.on_branch,
)
branches = when("branches", lambda s: _on_chain(s) and s.path[s.hop].branches)
suspects = when("suspects", lambda s: _on_chain(s) and s.walk and (s.walk.suspects[1:] or not s.walk.origin))
tools = when("tools", lambda s: s.in_tree and s.calm)
all_spans = when("all spans", lambda s: s.in_tree and s.chain_only)
matches = when("matches", _has_matches)
complete = when("complete", lambda s: s.view != "runs" and s.search.matches.completion)
export = when("export", lambda s: s.view == "audit" or (s.view == "trace" and s.answer and s.answer.headline))
audit = when("audit", _on_finding)
edges = when("consumed", lambda s: s.view == "audit" or _on_finding(s))
runs = when("runs", lambda s: s.in_tree and s.feed and (s.feed.runs > 1 or (s.feed.runs and not s.answer)))
failures = when("failures", lambda s: s.in_tree and s.feed and s.feed.failed > 1)
follow = when("follow", lambda s: s.in_tree and s.new_failures)
move = when("move", lambda s: not s.in_tree)
values = when("values", lambda s: s.row and s.row.picks[1:])
zoom = when("zoom", lambda s: s.view == "trace" and s.pane == "detail" and not s.zoomed)
leave = when("return", lambda s: not s.in_tree or s.zoomed or s.history)
