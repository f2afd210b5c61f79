"""The Textual app through Pilot, compared as plain text."""

import time
from contextlib import asynccontextmanager
from pathlib import Path

from tests.ui.desk import CLAIMS, DEADLINE
from tracetui.store import Store
from tracetui.ui import keys, theme
from tracetui.ui.app import Debugger
from tracetui.ui.state import State
from tracetui.ui.views import help


@asynccontextmanager
async def running(size=(80, 24)):
    with Store([str(CLAIMS)], follow=True) as store:
        app = Debugger(store, State([str(CLAIMS)]), theme.load("dark"))
        async with app.run_test(size=size) as pilot:
            yield pilot
        assert app.crash is None


async def screen(pilot, until=lambda: True):
    """Without the header, which has a clock."""
    app, deadline = pilot.app, time.monotonic() + DEADLINE
    while not (app.session.settled and until()):
        assert time.monotonic() < deadline
        await pilot.pause(0.01)
    return [app.canvas.render_line(y).text.rstrip() for y in range(1, app.size.height)]


async def test_the_first_screen():
    async with running() as pilot:
        assert (await screen(pilot))[:19] == FIRST_SCREEN.strip("\n").splitlines()


FIRST_SCREEN = """
 TRACED  -4500 ← 20500 ← 205  entered at step 4 ocr_document, which reported OK
         damage_area_cm2 = 205, confidence 0.38 against a mean of 0.81
╭─ spans · W shows 9 wrappers ───────────┬─ step 9 write_decision ─────────────╮
│    2 model call                    1.9s│ error                               │
│ ○  2 fetch_claim    25000 operand  1.0s│  ValidationError: payout_cents must │
│    3 model call                    1.9s│  be non-negative, got -4500         │
│ ·  3 list_documents     ruled out  1.0s│                                     │
│    4 model call                    1.9s│ arguments                           │
│ ◆  4 ocr_document     205 origin   1.0s│  claim_id: CLM-91077                │
│    5 model call                    1.9s│  decision: approve                  │
│ ·  5 check_fraud        ruled out  1.0s│  payout_cents: -4500                │
│ ●  6 model call               205  1.9s│                                     │
│ ●  6 estimate_repair  205 → 20500  1.0s│ consumed-by edges                   │
│    7 model call                    1.9s│  < consumed    7 6 5 4 3 2 1        │
│ ·  7 fetch_policy       ruled out  1.0s│─ contract · verdicts left unknown ──│
│    8 model call                    1.9s│ ✓ action           ✓ timing         │
│ ●  9 model call             -4500  1.9s│ ~ observation H1?  ✓ context        │
│▶✗  9 write_decision -4500 symptom  1.0s│ ? state H2?        ~ pins replay?   │
╰────────────────────────────────── ↑ 3 ─┴─────────────────────────────── ↓ 6 ─╯
"""


async def test_a_narrow_window_has_one_pane_and_tab_switches_it():
    async with running(size=(50, 20)) as pilot:
        assert "arguments" not in "".join(await screen(pilot))
        await pilot.press("tab")
        assert "payout_cents: -4500" in "".join(await screen(pilot))


async def test_the_mouse_selects_a_span_and_walks_a_value():
    async with running() as pilot:
        rows = await screen(pilot)
        await pilot.click(offset=(10, 1 + next(y for y, row in enumerate(rows) if "fetch_claim" in row)))
        rows = await screen(pilot)
        y = next(y for y, row in enumerate(rows) if "POL-55310" in row)
        await pilot.double_click(offset=(rows[y].index("POL"), 1 + y))
        assert (await screen(pilot))[0].split()[:2] == ["TRACED", "POL-55310"]


async def test_the_palette_runs_a_command_and_changes_the_theme():
    async def choose(words):
        await pilot.press(":", *words)
        await pilot.app.workers.wait_for_complete()
        await screen(pilot, lambda: pilot.app.screen.query_one("CommandList").highlighted is not None)
        await pilot.press("enter")

    async with running() as pilot:
        await screen(pilot)
        await choose("jump")
        await screen(pilot, lambda: pilot.app.session.state.role_name == "origin")
        await choose("light")
        await screen(pilot, lambda: pilot.app.canvas.look.colours == theme.load("light").colours)


async def test_a_key_that_arrives_joined_to_escape_is_both_keys():
    async with running() as pilot:
        await screen(pilot)
        await pilot.press("question_mark", "alt+b")
        assert "hop 2 of 5" in "".join(await screen(pilot))


def test_no_key_is_bound_twice():
    for group in (keys.COMMANDS, keys.TYPING):
        names = [name for key in group for name in key.names.split()]
        assert len(names) == len(set(names))


def test_the_key_docs_are_what_the_registry_gives():
    page = Path(__file__).parents[2] / "docs" / "keys.md"
    assert help.markdown() in page.read_text(), "run scripts/screen_docs.py"
