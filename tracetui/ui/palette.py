"""Textual's command palette, filled from the key registry and dressed in our theme."""

from collections.abc import Iterator
from functools import partial

from rich.color import Color
from textual.app import App, SystemCommand
from textual.command import CommandPalette
from textual.theme import Theme as TextualTheme

from tracetui.ui import keys, terminal, theme
from tracetui.ui.canvas import Canvas
from tracetui.ui.session import Session

CSS = """
CommandPalette SearchIcon, CommandPalette.ascii LoadingIndicator { display: none; }
CommandPalette #--input CommandInput { color: $foreground; }
CommandPalette.ascii #--input, CommandPalette.ascii CommandList { border: ascii $foreground; }
CommandPalette.ascii CommandList { scrollbar-size-vertical: 0; }
"""


def commands(session: Session, canvas: Canvas) -> Iterator[SystemCommand]:
    for key in keys.COMMANDS:
        if key not in keys.MOVE and key.first not in (":", "ctrl+c"):
            yield SystemCommand(key.help, f"key {key.labels[0]}", partial(session.press, key.first))
    for name in theme.names():
        yield SystemCommand(f"Theme: {name}", f"--theme {name}", partial(_switch, canvas, name))


def _switch(canvas: Canvas, name: str) -> None:
    canvas.look = theme.load(name)
    canvas.refresh()


def show(app: App[None], look: theme.Theme) -> None:
    ground = Color.parse(look.colours["background"]).triplet
    if ground is None:
        app.theme = "ansi-dark"
    else:
        hexes = {name: Color.parse(colour).get_truecolor().hex for name, colour in look.colours.items()}
        dressed = TextualTheme(
            name=f"tracetui {ground.hex}",
            primary=hexes["accent"],
            foreground=hexes["text"],
            background=ground.hex,
            surface=hexes["cursor"],
            panel=hexes["cursor"],
            dark=sum(ground) < 384,
        )
        app.register_theme(dressed)
        app.theme = dressed.name
    app.push_screen(
        CommandPalette(placeholder="Type a command", classes="" if terminal.shows_unicode() else "ascii")
    )
