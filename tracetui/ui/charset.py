"""Which characters reach the terminal: never a control, and only ASCII where it can show no more."""

from functools import lru_cache

from rich.cells import cell_len

from tracetui.plain import visible

_SIGNS = {
    "╭╮╰╯┬┴├": "+", "─−–—": "-", "│▅▆": "|", "━": "=", "▸": "+", "▾": "-", "▶›": ">", "‹": "<",
    "◆▇█": "#", "●": "*", "○": "o", "◇▃▄": ":", "·▁▂": ".", "✗×": "x", "✓": "+", "↑▲": "^", "↓": "v",
    "÷": "/", "“”": '"', "‘’": "'", "↻": "@", "←": "<-", "→": "->", "…": "...", "≈": "~",
}  # fmt: skip
_ASCII = {ord(sign): plain for signs, plain in _SIGNS.items() for sign in signs}

# Terminals disagree on the width of joined and modified emoji, and agree on the width of their parts.
_JOINERS = dict.fromkeys([0x200D, 0xFE0E, 0xFE0F, *range(0x1F3FB, 0x1F400)])

_ascii_only = False


def use_ascii(only: bool) -> None:
    """Like the locale that it follows, this holds for the whole process."""
    global _ascii_only
    _ascii_only = only
    measured.cache_clear()


def shown(text: str) -> str:
    """Text as it is drawn. Every piece of every line passes through here before it is measured."""
    text = visible(text)
    if text.isascii():
        return text
    if _ascii_only:
        return text.translate(_ASCII).encode("ascii", "backslashreplace").decode()
    return text.translate(_JOINERS)


@lru_cache(maxsize=4096)
def measured(text: str) -> tuple[str, int]:
    """Text as it is drawn, and its cells. A frame asks a thousand times, mostly as the last one did."""
    text = shown(text)
    return text, cells(text)


def cells(drawn: str) -> int:
    return len(drawn) if drawn.isascii() else cell_len(drawn)
