"""One sitting at the debugger: keys and snapshots come in, and frames go out. It needs no terminal."""

import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Protocol

from msgspec.structs import replace

from tracetui.model import TraceError
from tracetui.store import Store
from tracetui.store.live import Live, Snapshot
from tracetui.ui import export, keys
from tracetui.ui.fetch import Fetcher
from tracetui.ui.jobs import Lane
from tracetui.ui.line import Line
from tracetui.ui.navigation import chain, pointer, search
from tracetui.ui.state import State
from tracetui.ui.views import frame

_COUNTS_SECONDS = 0.1
_PATIENT_TICKS = 5
"""How many seconds a key that was typed ahead waits for what it acts on."""


class Host(Protocol):
    """What a session needs from the terminal."""

    def post(self, work: Callable[[], None], delay: float = 0, /) -> object:
        """Runs `work` on the UI thread. Any thread may call it."""

    def show(self, lines: list[Line], /) -> None: ...
    def send_to_clipboard(self, text: str, /) -> None: ...
    def page(self, text: str, /) -> str:
        """Returns what went wrong, if anything."""

    def perform(self, effect: keys.Effect, /) -> None: ...
    def fail(self, error: Exception, /) -> None: ...


class Session:
    def __init__(self, host: Host, store: Store, state: State) -> None:
        self.state = state
        self._host = host
        self._fetcher = Fetcher(state, store, lambda: Lane(self._post, self._fail))
        self._size = (80, 24)
        self._layout = frame.lay_out(state, *self._size)
        self._typed: deque[str] = deque()
        self._waited = 0
        self._focus = state.focus
        self._snapshots: deque[Snapshot] = deque(maxlen=1)
        self._take_posted, self._taken_at = False, 0.0
        self._live = Live(store, self._notify, self._focus)

    def close(self) -> None:
        for lane in self._fetcher.lanes.values():
            lane.cancel()
        self._live.close()

    @property
    def settled(self) -> bool:
        """Everything asked for is on screen."""
        feed = self.state.feed
        read = feed and feed.progress is None and not feed.provisional and feed.state != "loading"
        busy = self._typed or self._snapshots or any(lane.busy for lane in self._fetcher.lanes.values())
        return bool(read and not busy and not self.state.expecting)

    def resize(self, width: int, height: int) -> None:
        self._size = (width, height)
        self.update()

    def press(self, *pressed: str) -> None:
        if "ctrl+c" in pressed or (self._waited > 1 and pressed[-1:] in (("escape",), ("q",))):
            self._typed.clear()
        self._typed += pressed
        self.update()

    def tick(self) -> None:
        """Once a second: for the clock, and so that no key waits for ever."""
        self._waited += 1
        if self._waited == 2:
            self.state.say("Still working; your keys will follow. `Esc` forgets them.", "muted")
        self.update()

    def point(self, x: int, y: int, wheel: int = 0, clicks: int = 1) -> None:
        self.state.message = None
        pointer.point(self.state, self._layout.locate(x, y), wheel, clicks)
        self.update()

    def update(self) -> None:
        """Acts on the keys that can be acted on, asks for what the state lacks, and draws."""
        self._supply()
        while self._typed:
            key = keys.bound(self.state, self._typed[0])
            if key and self._must_wait(key.needs):
                break
            self._typed.popleft()
            if key:
                self._act(key)
                self._supply()
        self._waited = self._waited if self._typed else 0
        self.state.now = time.time()
        self._layout = frame.lay_out(self.state, *self._size)
        pointer.fit_to(self.state, self._layout.height, frame.detail_height(self.state, self._layout))
        self._host.show(frame.draw(self.state, self._layout)[: self._size[1]])

    def _supply(self) -> None:
        state = self.state
        if state.focus != self._focus:
            self._focus = state.focus
            self._live.focus(self._focus)
            # Whatever kept the last run from opening says nothing about this one.
            state.feed = replace(state.feed, problem="") if state.feed and state.feed.runs else state.feed
        self._fetcher.answer()
        self._fetcher.rows(frame.text_room(state, self._size[0]))

    def _must_wait(self, need: keys.Need) -> bool:
        state = self.state
        # Quitting, or exporting again, would abandon an export in the making.
        if need in ("asked", "verdict") and self._fetcher.lanes["export"].fresh:
            return True
        if self._waited >= _PATIENT_TICKS:
            return False
        if need == "matches" and not state.search.query and not state.expecting:
            # With an empty bar, the value to look for is the one at the cursor.
            state.search.query = search.sought(state)
            self._supply()
        return self._fetcher.lacks(need)

    def _act(self, key: keys.Key) -> None:
        self.state.message = None
        if key.moves:
            chain.stay(self.state)
        effect = key.do(self.state)
        if effect in ("later failure", "earlier failure"):
            self._fetcher.failed_run(1 if effect == "later failure" else -1)
        elif effect in ("save", "copy", "page"):
            self.state.say("Writing the report…", "muted")
            self._fetcher.export(partial(self._hand_over, effect))
        elif effect:
            self._host.perform(effect)

    def _hand_over(self, how: keys.Effect, trace_id: str, text: str) -> None:
        self.state.say(*self._export(how, trace_id, text))

    def _export(self, how: keys.Effect, trace_id: str, text: str) -> tuple[str, str]:
        """Returns the message to show."""
        if not text:
            return "There is nothing to export yet. Press `/` and type a value to walk it.", "warning"
        if how == "copy":
            self._host.send_to_clipboard(text)
            return "Sent to the clipboard. If it does not paste, `x` saves a file.", "ok"
        if how == "page":
            problem = self._host.page(text)
            return problem and f"{problem} `x` saves a file.", "warning"
        try:
            return f"Saved {export.save(text, trace_id)}", "ok bold"
        except OSError as error:
            return f"Cannot save here: {error.strerror}. `p` opens it in the pager; `y` copies it.", "warning"

    def _fail(self, error: Exception) -> None:
        """A run whose bytes have gone is worth a message; anything else is a fault of ours."""
        if isinstance(error, TraceError):
            self.state.say(str(error), "warning")
        else:
            self._host.fail(error)

    def _post(self, work: Callable[[], bool]) -> None:
        def then_draw() -> None:
            if work():
                self.update()

        self._host.post(then_draw)

    def _notify(self, snapshot: Snapshot) -> None:
        """Only the newest snapshot is kept, so no backlog can form."""
        self._snapshots.append(snapshot)
        shown = self.state.feed
        if not shown or shown.run is not snapshot.run:
            self._host.post(self._take_snapshot)
        elif not self._take_posted:
            # Only the header's counts have changed, and drawing them for every record would slow the keys.
            self._take_posted = True
            self._host.post(self._take_snapshot, max(self._taken_at + _COUNTS_SECONDS - time.monotonic(), 0))

    def _take_snapshot(self) -> None:
        self._take_posted, self._taken_at = False, time.monotonic()
        if self._snapshots:
            snapshot = self._snapshots.pop()
            if snapshot.crash:
                raise snapshot.crash
            chain.adopt_feed(self.state, snapshot)
            self.update()
