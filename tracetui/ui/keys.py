"""Every key, once. The bindings, the footer, the help, the command palette and docs/keys.md come from here."""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

from tracetui.model import SpanRef
from tracetui.ui.navigation import chain, panes, search, tree
from tracetui.ui.rows import Fold, Only, Question
from tracetui.ui.state import State

Effect = Literal[
    "save", "copy", "page", "quit", "suspend", "palette", "later failed run", "earlier failed run"
]
"""What a key needs from outside the state."""

_FAR = 10**9


class Key(NamedTuple):
    keys: tuple[str, ...]
    help: str
    do: Callable[[State], Effect | None]
    hint: Callable[[State], object] = lambda state: ""
    """Its word in the footer, when it matters now. Neighbours with the same word share one entry."""
    needs: Literal["", "answer", "rows", "edges", "matches"] = ""
    """Typed ahead of this, it waits."""
    moves: bool = True
    """It ends following."""


def _chained(state: State) -> bool:
    return state.in_tree and bool(state.path)


def _branches(state: State) -> object:
    return _chained(state) and state.path[state.hop].branches and "branches"


def _edges(state: State) -> object:
    return (state.view == "audit" or (state.in_tree and state.answer and state.answer.finding)) and "consumed"


def _carriers(state: State) -> object:
    return state.in_tree and state.search.query and state.search.matches.span_ids and "carriers"


def _other_failures(state: State) -> object:
    return state.in_tree and state.feed and state.feed.failed > 1 and "failures"


def _walks(state: State) -> object:
    if state.in_tree:
        return (state.on_branch.value if state.on_branch else state.step and not state.on_hop) and "walk this"
    return (
        state.view == "trace" and state.picked and isinstance(state.picked.target, Question) and "walk this"
    )


def _chooses(state: State) -> object:
    target = state.picked.target if state.picked else None
    if isinstance(target, Fold):
        return "open" if target.stage else "close"
    if isinstance(target, Question):
        return state.view != "trace" and ("walk" if target.value else "open")
    return "filter" if isinstance(target, Only) else isinstance(target, SpanRef) and "go there"


def _sideways(state: State) -> object:
    return state.row and len(state.row.picks) > 1 and "values"


def _calm(state: State) -> bool:
    """Nothing failed, so the user has to choose what to walk."""
    return state.in_tree and state.answer is not None and not state.answer.run.symptom and not state.history


def _suspects(state: State) -> object:
    walk = state.walk
    return state.in_tree and walk and (not walk.origin or len(walk.suspects) > 1) and "suspects"


def _exports(state: State) -> object:
    return (
        state.view == "audit" or (state.view == "trace" and state.answer and state.answer.headline)
    ) and "export"


def _leaves(state: State) -> object:
    return (not state.in_tree or state.zoomed or state.history) and "return"


WALK = (
    Key(("b",), "One hop back toward the origin", chain.back, lambda s: _chained(s) and "back", "answer"),
    Key(("f",), "One hop forward again", chain.forward, lambda s: _chained(s) and s.hop and "forward", "answer"),
    Key(("w",), "Walk the value under the cursor; on a span, its likeliest value", panes.walk_here, _walks, "rows"),
    Key(("o",), "Jump to the origin", chain.origin, lambda s: _chained(s) and s.walk and s.walk.origin and "origin", "answer"),
    Key(("[",), "Previous branch at this hop, dead ones too", partial(chain.next_branch, by=-1), _branches, "answer"),
    Key(("]",), "Next branch at this hop, dead ones too", partial(chain.next_branch, by=1), _branches, "answer"),
    Key(("s",), "Suspects, candidates, gaps, and the later calls that got the value", partial(panes.toggle_view, view="suspects"), _suspects, "answer"),
    Key(("c",), "Show only the chain", tree.toggle_chain_only, lambda s: s.in_tree and s.chain_only and "all spans", "answer"),
    Key(("u",), "Return to the previous walk", chain.undo),
)  # fmt: skip

SEARCH = (
    Key(("/",), "Search as you type; in the run list, filter it", search.begin, lambda s: s.view == "runs" and "filter", "answer"),
    Key(("n",), "Next span that carries the value", partial(search.next_match, by=1), _carriers, "matches"),
    Key(("N",), "Previous span that carries the value", partial(search.next_match, by=-1), _carriers, "matches"),
    Key(("v",), "Every run that carries the value", search.everywhere, needs="answer"),
)  # fmt: skip

EXPORT = (
    Key(("x",), "Save the chain, or the audit, as a new text file in this folder", lambda s: "save", _exports, "answer", False),
    Key(("y",), "Copy it", lambda s: "copy", needs="answer", moves=False),
    Key(("p",), "Read it in $PAGER", lambda s: "page", needs="answer", moves=False),
)  # fmt: skip

RUNS = (
    Key(("a",), "The audit: contract fields, consumed-by edges and repeats", partial(panes.toggle_view, view="audit"), lambda s: s.in_tree and s.answer and s.answer.finding and "audit", "answer"),
    Key(("<",), "To the step whose result this one consumed", partial(panes.follow_edge, downstream=False), _edges, "edges"),
    Key((">",), "To the step that consumed this one's result", partial(panes.follow_edge, downstream=True), _edges, "edges"),
    Key(("r",), "The run list, with failures grouped by origin", partial(panes.toggle_view, view="runs"), lambda s: s.in_tree and s.feed and s.feed.runs > 1 and "runs"),
    Key(("e",), "Next failure, in this run and then in the next", partial(chain.next_failure, by=1), _other_failures, "answer"),
    Key(("E",), "Previous failure", partial(chain.next_failure, by=-1), _other_failures, "answer"),
    Key(("F",), "Follow new spans and failures, on and off", chain.toggle_follow, moves=False),
)  # fmt: skip

MOVE = (
    Key(("enter",), "Open, close, go to or walk what is under the cursor", panes.choose, _chooses, "rows"),
    Key(("j", "down"), "Down", partial(panes.move, by=1), lambda s: not s.in_tree and "move", "rows"),
    Key(("k", "up"), "Up", partial(panes.move, by=-1), lambda s: not s.in_tree and "move", "rows"),
    Key(("h", "left"), "Fold; the previous value in a row", panes.left, _sideways, "rows"),
    Key(("l", "right"), "Unfold; the next value in a row", panes.right, _sideways, "rows"),
    Key(("g", "home"), "Top", partial(panes.move, by=-_FAR), needs="rows"),
    Key(("G", "end"), "Bottom", partial(panes.move, by=_FAR), needs="rows"),
    Key(("pagedown", "ctrl+d", " "), "Page down", lambda s: panes.scroll(s, max(s.height - 1, 1)), needs="rows"),
    Key(("pageup", "ctrl+u"), "Page up", lambda s: panes.scroll(s, -max(s.height - 1, 1)), needs="rows"),
    Key(("tab", "shift+tab"), "Switch between the tree and the detail pane", panes.switch_pane, lambda s: s.in_tree and s.step and ("pick a value" if _calm(s) else "detail"), "rows"),
    Key(("z",), "This pane on the whole screen", panes.toggle_zoom, lambda s: s.view == "trace" and s.pane == "detail" and "zoom"),
    Key(("W",), "Show or hide the framework's wrapper spans", tree.toggle_wrappers),
    Key(("escape", "backspace"), "Leave the page, pane, search or walk", panes.leave, _leaves),
)  # fmt: skip

GENERAL = (
    Key((":", "ctrl+p"), "The command palette", lambda s: "palette", moves=False),
    Key(("ctrl+z",), "Suspend to the shell", lambda s: "suspend", moves=False),
    Key(("?",), "Help", partial(panes.toggle_view, view="help"), lambda s: "help", moves=False),
    Key(("q", "ctrl+c"), "Quit, and leave the chain printed in the terminal", lambda s: "quit", lambda s: "quit", moves=False),
)  # fmt: skip

TYPING = (
    Key(("enter",), "Walk the value; in the run list, keep the filter", search.submit, lambda s: "done" if s.view == "runs" else "walk it"),
    Key(("tab",), "Complete the value", search.complete, lambda s: s.view != "runs" and s.search.matches.completion and "complete", "matches"),
    Key(("down",), "Next match", partial(search.next_match, by=1), lambda s: _carriers(s) and "matches"),
    Key(("up",), "Previous match", partial(search.next_match, by=-1), lambda s: _carriers(s) and "matches"),
    Key(("backspace",), "Erase a character", search.erase),
    Key(("ctrl+u",), "Erase everything", partial(search.set_text, typed="")),
    Key(("escape",), "Cancel", search.cancel, lambda s: "cancel"),
    Key(("ctrl+c",), "Quit", lambda s: "quit", moves=False),
)  # fmt: skip

GROUPS = {
    "Walk": WALK,
    "Search": SEARCH,
    "Export": EXPORT,
    "Runs and audit": RUNS,
    "Move": MOVE,
    "General": GENERAL,
}
"""In the footer's order."""
SECTIONS = GROUPS | {"In the search bar": TYPING}
COMMANDS = [key for group in GROUPS.values() for key in group]

_NAMES = {" ": "Space", "escape": "Esc", "pagedown": "PgDn", "pageup": "PgUp"}


def active(state: State) -> list[Key]:
    return list(TYPING) if state.search.typing else COMMANDS


def bound(state: State, pressed: str) -> Key | None:
    """What a key does now. In the search bar, any other character is typed."""
    key = next((key for key in active(state) if pressed in key.keys), None)
    if key is None and state.search.typing and len(pressed) == 1:
        return Key((pressed,), "", lambda s: search.set_text(s, search.text(s) + pressed))
    return key


def name(pressed: str) -> str:
    return _NAMES.get(pressed) or (pressed.title() if len(pressed) > 1 else pressed)
