"""Opens the screen on a store, and leaves the terminal as it was found."""

import gc
import os
import sys

from tracetui.store import Store
from tracetui.ui import charset, export, terminal, theme
from tracetui.ui.app import Debugger
from tracetui.ui.rows import Question
from tracetui.ui.state import State


def look(choice: str | None) -> theme.Theme:
    if choice:
        return theme.load(choice)
    if os.environ.get("NO_COLOR"):
        return theme.colourless()
    return theme.load("terminal" if terminal.is_basic() else "dark")


def debug(
    store: Store, sources: list[str], look: theme.Theme, trace: str | None = None, value: str | None = None
) -> int:
    """Returns the exit status. `sources` are as the exported command should name them."""
    terminal.attach()
    charset.use_ascii(not terminal.shows_unicode())
    # Reading and walking run in threads, and a key should not wait Python's usual 5 ms behind each.
    sys.setswitchinterval(0.0005)
    # A collection stops every thread, so they are kept small, and leave out the libraries' own objects.
    gc.freeze()
    gc.set_threshold(2000, 2, 500)
    state = State(sources, trace, question=Question(value=value), following=trace is None)
    app = Debugger(store, state, look)
    app.run()
    if app.crash:
        raise app.crash
    if app.return_code == 0:
        for line in export.text(state).splitlines():
            print(line if terminal.shows_unicode() else charset.shown(line))
    # Only SIGINT ends the app without a status.
    return 130 if app.return_code is None else app.return_code
