"""Every key, once. The bindings, footer, help, command palette and docs/keys.md all come from here."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from tracetui.ui import hints
from tracetui.ui.navigation import chain, panes, search, tree
from tracetui.ui.state import State, View

Effect = Literal["save", "copy", "page", "quit", "suspend", "palette", "later failure", "earlier failure"]
"""What a key needs from outside the state."""
Need = Literal[
    "",
    "asked",  # the walk that was just asked for, if that is quick
    "answer",  # the walk
    "verdict",  # the walk, and not a provisional one
    "rows",  # the rows of the pane that has the cursor
    "edges",  # what the span under the cursor consumed, and what consumed it
    "matches",  # the spans that hold the search bar's text
]
Action = Callable[[State], Effect | None]


class Key(NamedTuple):
    names: str
    """Textual's names for the keys that do this, with spaces between. The footer shows the first."""
    help: str
    do: Action
    hint: hints.Hint = hints.never
    """Neighbours that give the same word share one entry in the footer."""
    needs: Need = ""
    """Typed before this is on screen, the key waits for it."""
    moves: bool = True
    """It ends following."""

    @property
    def first(self) -> str:
        return self.names.split()[0]

    @property
    def labels(self) -> list[str]:
        return [_LABELS.get(name) or (name.title() if len(name) > 1 else name) for name in self.names.split()]


_LABELS = {"escape": "Esc", "pagedown": "PgDn", "pageup": "PgUp"}
_FAR = 10**9


def _by(action: Callable[[State, int], Effect | None], amount: int) -> Action:
    return lambda state: action(state, amount)


def _open(view: View) -> Action:
    return lambda state: panes.toggle_view(state, view)


def _effect(effect: Effect) -> Action:
    return lambda state: effect


QUIT_NOW = Key("ctrl+c", "Quit at once", _effect("quit"), moves=False)
WALK = (
    Key("b", "One hop back toward the origin", chain.back, hints.back, "answer"),
    Key("f", "One hop forward again", chain.forward, hints.forward, "answer"),
    Key("w", "Walk the value under the cursor, or the span's likeliest", panes.walk_here, hints.walk, "rows"),
    Key("o", "Jump to the origin", chain.origin, hints.origin, "answer"),
    Key("[", "Previous branch at this hop, dead ones too", _by(chain.branch, -1), hints.branches, "answer"),
    Key("]", "Next branch at this hop, dead ones too", _by(chain.branch, 1), hints.branches, "answer"),
    Key("s", "Suspects, candidates, gaps, and later calls", _open("suspects"), hints.suspects, "answer"),
    Key("c", "Show only the chain", tree.toggle_chain_only, hints.all_spans, "answer"),
    Key("K", "Previous tool call", _by(tree.next_tool, -1), hints.tools, "rows"),
    Key("J", "Next tool call", _by(tree.next_tool, 1), hints.tools, "rows"),
    Key("u", "Return to the previous walk", chain.undo),
)
SEARCH = (
    Key("/", "Search as you type; in the run list, filter it", search.begin, needs="answer"),
    Key("n", "Next span that carries the value", _by(search.next_match, 1), hints.matches, "matches"),
    Key("N", "Previous span that carries the value", _by(search.next_match, -1), hints.matches, "matches"),
    Key("v", "Every run that carries the value", search.everywhere, needs="answer"),
)
EXPORT = (
    Key("x", "Save the chain or audit as a new file here", _effect("save"), hints.export, "verdict", False),
    Key("y", "Copy it", _effect("copy"), needs="verdict", moves=False),
    Key("p", "Read it in $PAGER", _effect("page"), needs="verdict", moves=False),
)
RUNS = (
    Key("F", "Follow new failures, on and off", chain.toggle_follow, hints.follow, moves=False),
    Key("r", "The run list, with failures grouped by origin", _open("runs"), hints.runs),
    Key("e", "Next failure, in this run and then the next", _by(chain.failure, 1), hints.failures, "answer"),
    Key("E", "Previous failure", _by(chain.failure, -1), hints.failures, "answer"),
    Key("a", "The audit: repeats, contract fields and edges", _open("audit"), hints.audit, "answer"),
    Key("<", "To the step whose result this one consumed", _by(panes.follow_edge, -1), hints.edges, "edges"),
    Key(">", "To the step that consumed this one's result", _by(panes.follow_edge, 1), hints.edges, "edges"),
)
MOVE = (
    Key("enter", "Open, close, go to or walk what is under the cursor", panes.choose, hints.enter, "rows"),
    Key("j down", "Down", _by(panes.move, 1), hints.move, "rows"),
    Key("k up", "Up", _by(panes.move, -1), hints.move, "rows"),
    Key("h left", "Fold, or the previous value in the row", panes.left, hints.values, "rows"),
    Key("l right", "Unfold, or the next value in the row", panes.right, hints.values, "rows"),
    Key("g home", "Top", _by(panes.move, -_FAR), needs="rows"),
    Key("G end", "Bottom", _by(panes.move, _FAR), needs="rows"),
    Key("pagedown space ctrl+d", "Page down", _by(panes.turn_page, 1), needs="rows"),
    Key("pageup ctrl+u", "Page up", _by(panes.turn_page, -1), needs="rows"),
)
PANES = (
    Key("tab shift+tab", "Switch between the tree and the detail", panes.switch_pane, hints.tab, "rows"),
    Key("z", "This pane on the whole screen", panes.toggle_zoom, hints.zoom),
    Key("W", "Show or hide the framework's wrapper spans", tree.toggle_wrappers),
    Key("escape backspace", "Leave the page, pane, search or walk", panes.leave, hints.leave),
)
GENERAL = (
    Key(": ctrl+p", "The command palette, which also has the themes", _effect("palette"), moves=False),
    Key("ctrl+z", "Suspend to the shell", _effect("suspend"), moves=False),
    Key("?", "Help", _open("help"), hints.when("help"), moves=False),
    Key("q", "Quit, leaving the chain in the terminal", _effect("quit"), hints.when("quit"), "asked", False),
    QUIT_NOW,
)
TYPING = (
    Key("enter", "Walk the value; in the run list, keep the filter", search.submit, hints.submit),
    Key("tab", "Complete the value", search.complete, hints.complete, "matches"),
    Key("down", "Next match", _by(search.next_match, 1), hints.matches),
    Key("up", "Previous match", _by(search.next_match, -1), hints.matches),
    Key("backspace", "Erase a character", search.erase),
    Key("ctrl+u", "Erase everything", lambda state: search.set_text(state, "")),
    Key("escape", "Cancel", search.cancel, hints.when("cancel")),
    QUIT_NOW,
)

SECTIONS = {
    "Walk": WALK,
    "Search": SEARCH,
    "Export": EXPORT,
    "Runs and the audit": RUNS,
    "Move": MOVE,
    "Panes": PANES,
    "General": GENERAL,
    "In the search bar": TYPING,
}
COMMANDS = tuple(key for section in SECTIONS.values() if section is not TYPING for key in section)
"""In the footer's order."""


def active(state: State) -> tuple[Key, ...]:
    return TYPING if state.search.typing else COMMANDS


def bound(state: State, pressed: str) -> Key | None:
    """What a key does now. In the search bar, any character is typed."""
    if state.search.typing and len(pressed) == 1:
        return Key(pressed, "", lambda state: search.set_text(state, search.text(state) + pressed))
    name = "space" if pressed == " " else pressed
    return next((key for key in active(state) if name in key.names.split()), None)
