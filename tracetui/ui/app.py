"""Wires a session to Textual."""

import asyncio
import signal
from collections.abc import Callable, Iterable
from contextlib import suppress
from contextvars import copy_context
from functools import partial

from textual import events
from textual.app import App, ComposeResult, SuspendNotSupported, SystemCommand
from textual.screen import Screen

from tracetui.store import Store
from tracetui.ui import keys, palette, terminal
from tracetui.ui.canvas import Canvas
from tracetui.ui.driver import Driver
from tracetui.ui.line import Line
from tracetui.ui.session import Session
from tracetui.ui.state import State
from tracetui.ui.theme import Theme


class Debugger(App[None], inherit_bindings=False):
    CSS = palette.CSS
    session: Session

    def __init__(self, store: Store, state: State, look: Theme) -> None:
        super().__init__(driver_class=Driver, ansi_color=True)
        self.canvas = Canvas(look)
        self.crash: Exception | None = None
        self._begin = partial(Session, self, store, state)

    def compose(self) -> ComposeResult:
        yield self.canvas

    def on_load(self) -> None:
        """Reading starts before the first paint, so that the answer can be in it."""
        self._ui_loop, self._ui_context = asyncio.get_running_loop(), copy_context()
        self.session = self._begin()

    def on_mount(self) -> None:
        if not self.is_headless:
            for number in (signal.SIGHUP, signal.SIGTERM):
                self._ui_loop.add_signal_handler(number, self.exit, None, 128 + number)
        # Back from the shell or the pager, the terminal holds none of our rows.
        self.app_resume_signal.subscribe(self, lambda _: self.canvas.refresh())
        self.set_interval(1, self.session.tick)

    def on_unmount(self) -> None:
        self.session.close()

    def on_resize(self, event: events.Resize) -> None:
        self.session.resize(*event.size)

    async def on_event(self, event: events.Event) -> None:
        """Input goes straight to the session, unless the palette is open."""
        if len(self.screen_stack) != 1 or not self._take(event):
            await super().on_event(event)

    def _take(self, event: events.Event) -> bool:
        if isinstance(event, events.Key):
            pressed = event.character if event.is_printable and event.character else event.key
            # A key that follows Escape closely arrives joined to it.
            joined = event.key.startswith("alt+")
            self.session.press(*(("escape", event.character or event.key[4:]) if joined else (pressed,)))
        elif isinstance(event, events.Paste) and self.session.state.search.typing:
            self.session.press(*event.text.strip()[:500])
        elif isinstance(event, events.MouseScrollDown | events.MouseScrollUp):
            self.session.point(event.x, event.y, wheel=1 if isinstance(event, events.MouseScrollDown) else -1)
        else:
            return False
        return True

    def on_click(self, event: events.Click) -> None:
        if len(self.screen_stack) == 1:
            self.session.point(event.screen_x, event.screen_y, clicks=event.chain)

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        return palette.commands(self.session, self.canvas)

    def _handle_exception(self, error: Exception) -> None:
        """Textual would print every local variable, and those hold prompts and keys."""
        self.crash = self.crash or error
        self.exit(return_code=1)

    # What the session asks of its host.

    def post(self, work: Callable[[], None], delay: float = 0) -> None:
        def guarded() -> None:
            try:
                work()
            except Exception as error:
                self.fail(error)

        with suppress(RuntimeError):  # The loop has closed, and nothing is left to draw.
            self._ui_loop.call_soon_threadsafe(
                self._ui_loop.call_later, delay, guarded, context=self._ui_context
            )

    def show(self, lines: list[Line]) -> None:
        self.canvas.show(lines)

    def fail(self, error: Exception) -> None:
        self._handle_exception(error)

    def send_to_clipboard(self, text: str) -> None:
        self.copy_to_clipboard(text)
        terminal.copy_through_tmux(text)

    def page(self, text: str) -> str:
        try:
            with self.suspend():
                return terminal.page(text)
        except SuspendNotSupported:
            return "This terminal cannot run a pager."

    def perform(self, effect: keys.Effect) -> None:
        if effect == "quit":
            self.exit()
        elif effect == "suspend":
            self.action_suspend_process()
        else:
            palette.show(self, self.canvas.look)
