"""Textual's terminal driver, made to outlast a stray byte and to notice a terminal that has gone."""

from textual import events
from textual.drivers.linux_driver import LinuxDriver
from textual.message import Message

from tracetui.store import turns

_ACTING = (events.Key, events.MouseDown, events.MouseScrollDown, events.MouseScrollUp)


class Driver(LinuxDriver):
    def process_message(self, message: Message) -> None:
        if isinstance(message, _ACTING):
            turns.claim()
        super().process_message(message)

    def run_input_thread(self) -> None:
        while True:
            try:
                return super().run_input_thread()
            except UnicodeDecodeError:
                # A keyboard that is not UTF-8 loses that key, and not the session.
                continue
            except OSError:
                self._app.call_later(self._app.exit, None, 1)
                return None
