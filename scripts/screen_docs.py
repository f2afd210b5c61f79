"""Writes docs/keys.md from the key registry, and docs/screenshot.svg and docs/demo.svg from the running app.

Run it from the project's environment: .venv/bin/python scripts/screen_docs.py
"""

import asyncio
import contextlib
import html
import re
import tempfile
from pathlib import Path

from rich.cells import cell_len

from tracetui.cli.demo import samples
from tracetui.store import Store
from tracetui.ui import theme
from tracetui.ui.app import Debugger
from tracetui.ui.state import State
from tracetui.ui.views import help

DOCS = Path(__file__).resolve().parent.parent / "docs"
COLUMNS, ROWS = 100, 28
CELL, LINE, MARGIN = 9, 18, 14
FONT = "font:15px 'DejaVu Sans Mono',Menlo,Consolas,monospace;white-space:pre"
LOOK = theme.load("dark")

STORY = [
    ("", 4.0, "the failure is walked as it arrives"),
    ("b", 2.4, "b  one hop back"),
    ("b", 2.4, "b  one hop back"),
    ("b", 2.4, "b  one hop back"),
    ("b", 3.2, "b  the origin"),
    ("x", 3.0, "x  save the chain"),
]

KEYS_PAGE = """# Keys

`?` shows this list in the debugger, and the footer shows the keys that matter at the moment.
The mouse works too: a click selects, a double click is `Enter`, and the wheel scrolls.
Hold Shift to select text.
`scripts/screen_docs.py` writes this page from `tracetui/ui/keys.py`.

"""


async def record():
    """The frames of the claims run arriving and being walked, each with its seconds and its caption."""
    frames = []
    trace = Path("claims.jsonl")
    with trace.open("wb", buffering=0) as file, Store([str(trace)], follow=True) as store:
        app = Debugger(store, State([str(trace)]), LOOK)

        async def take(seconds, caption, spans):
            state = app.session.state
            while not (app.session.settled and state.answer and len(state.answer.run.steps) == spans):
                await asyncio.sleep(0.01)
            frames.append(([app.canvas.render_line(y) for y in range(ROWS)], seconds, caption))

        async with app.run_test(size=(COLUMNS, ROWS)) as pilot:
            lines = samples()["claims"].read_bytes().splitlines(keepends=True)
            for at in range(0, len(lines), 3):
                file.write(b"".join(lines[at : at + 3]))
                await take(0.3, "an agent is running", min(at + 3, len(lines)))
            for key, seconds, caption in STORY:
                await pilot.press(*key)
                await take(seconds, caption, len(lines))
    return frames


def row_svg(strip):
    shapes, x = [], 0
    for text, style, _ in strip:
        ink, ground = (colour.get_truecolor().hex for colour in (style.color, style.bgcolor))
        ink, ground = (ground, ink) if style.reverse else (ink, ground)
        if ground != LOOK.colours["background"]:
            shapes.append(f'<rect x="{x}" width="{cell_len(text) * CELL}" height="{LINE}" fill="{ground}"/>')
        for found in re.finditer(r"\S+(?: \S+)*", text):
            words, left = found[0], x + CELL * cell_len(text[: found.start()])
            extra = ' font-weight="bold"' * bool(style.bold) + ' text-decoration="underline"' * bool(
                style.underline
            )
            # The length is given, so that columns line up in whatever font the reader has.
            place = f'x="{left}" y="14" textLength="{cell_len(words) * CELL}"'
            shapes.append(f'<text {place} fill="{ink}"{extra}>{html.escape(words)}</text>')
        x += cell_len(text) * CELL
    return "".join(sorted(shapes, key=lambda shape: shape.startswith("<text")))


def svg(frames):
    """One frame is a picture. Several are stacked like film, and stepped through."""
    moving = len(frames) > 1
    width, height = COLUMNS * CELL + 2 * MARGIN, (ROWS + 2 * moving) * LINE + 2 * MARGIN
    rows, film, stops = {}, [], []
    total, elapsed = sum(seconds for _, seconds, _ in frames), 0
    for number, (strips, seconds, caption) in enumerate(frames):
        top = number * height + MARGIN
        for y, strip in enumerate(strips):
            row = rows.setdefault(row_svg(strip), len(rows))
            film.append(f'<use href="#r{row}" x="{MARGIN}" y="{top + y * LINE}"/>')
        if moving:
            place = f'x="{width // 2}" y="{top + (ROWS + 2) * LINE - 4}" text-anchor="middle"'
            film.append(f'<text {place} fill="{LOOK.colours["accent"]}">{caption}</text>')
        stops.append(f"{elapsed / total:.2%}{{transform:translateY({-number * height}px)}}")
        elapsed += seconds
    motion = f"#film{{animation:play {total:.1f}s step-end infinite}}@keyframes play{{{''.join(stops)}}}"
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
            f' viewBox="0 0 {width} {height}" xml:space="preserve" style="{FONT}">',
            f"<style>{motion if moving else ''}</style><defs>",
            *(f'<g id="r{number}">{shapes}</g>' for shapes, number in rows.items()),
            f'</defs><rect width="100%" height="100%" rx="8" fill="{LOOK.colours["background"]}"/>',
            f'<g id="film">{"".join(film)}</g></svg>\n',
        ]
    )


def main():
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        frames = asyncio.run(record())
    (DOCS / "keys.md").write_text(KEYS_PAGE + help.markdown(), "utf-8")
    (DOCS / "screenshot.svg").write_text(svg([frames[1 - len(STORY)]]), "utf-8")
    (DOCS / "demo.svg").write_text(svg(frames), "utf-8")


if __name__ == "__main__":
    main()
