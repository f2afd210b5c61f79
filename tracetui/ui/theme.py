"""Themes: a TOML file names a dozen colours, and every style on the screen is made from them."""

import tomllib
from pathlib import Path

from rich.color import Color, ColorParseError
from rich.style import Style

from tracetui import bundled
from tracetui.model import TraceError

INKS = ("text", "muted", "accent", "origin", "carrier", "dead", "symptom", "ok", "warning", "match")
COLOURS = ("background", "cursor", "border", *INKS)


class Theme:
    def __init__(self, colours: dict[str, str]) -> None:
        self.colours = colours
        self._named = _styles(colours)
        self._combined: dict[str, Style] = {}

    def style(self, names: str) -> Style:
        """The style for a piece of a line."""
        if names not in self._combined:
            self._combined[names] = Style.chain(*(self._named[name] for name in ["", *names.split()]))
        return self._combined[names]


def _styles(colours: dict[str, str]) -> dict[str, Style]:
    styles = {name: Style(color=colours[name]) for name in (*INKS, "border")}
    ground = colours["background"]
    # With no colour of its own, the cursor is reverse video and a dead branch is faint.
    plain_cursor = colours["cursor"] == "default"
    return styles | {
        "": Style(color=colours["text"], bgcolor=ground),
        "bold": Style(bold=True),
        "badge": Style(bold=True, reverse=True, bgcolor=ground),
        "mark": Style(bold=True, underline=True),
        "dead": Style(color=colours["dead"], dim=colours["dead"] == "default"),
        "tint": Style() if plain_cursor else Style(bgcolor=colours["cursor"]),
        "cursor": Style(color="default", reverse=True) if plain_cursor else Style(bgcolor=colours["cursor"]),
    }


def names() -> list[str]:
    return sorted(path.stem for path in bundled.folder("themes").glob("*.toml"))


def colourless() -> Theme:
    return Theme(dict.fromkeys(COLOURS, "default"))


def load(choice: str) -> Theme:
    """A bundled theme by name, or a file. Colours that a file leaves out come from the theme it `extends`."""
    colours = _read(choice)
    if colours.keys() != set(COLOURS):
        base = colours.pop("extends", "dark")
        if base not in names():
            raise TraceError(f"theme {choice}: extends must be one of {', '.join(names())}")
        colours = _read(base) | colours
    for name, colour in colours.items():
        if name not in COLOURS:
            raise TraceError(f"theme {choice}: no colour is called {name}; there are {', '.join(COLOURS)}")
        try:
            Color.parse(colour)
        except ColorParseError:
            raise TraceError(f"theme {choice}: {name} = {colour} is not #rrggbb or a colour's name") from None
    return Theme(colours)


def _read(choice: str) -> dict[str, str]:
    path = bundled.folder("themes") / f"{choice}.toml" if choice in names() else Path(choice)
    try:
        return {key: str(value) for key, value in tomllib.loads(path.read_text("utf-8-sig")).items()}
    except FileNotFoundError:
        raise TraceError(f"no theme {choice}: give a TOML file or one of {', '.join(names())}") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise TraceError(f"theme {choice} is not TOML: {error}") from None
