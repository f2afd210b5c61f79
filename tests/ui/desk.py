"""A session on real files with no terminal: press keys, then read the screen as plain text."""

import json
import queue
import time

from tracetui import bundled
from tracetui.store import Store
from tracetui.ui.line import text_of
from tracetui.ui.rows import Question
from tracetui.ui.session import Session
from tracetui.ui.state import State

SAMPLES = bundled.folder("sample_traces")
CLAIMS = SAMPLES / "claims.jsonl"
DEADLINE = 60


class Desk:
    def __init__(self, *sources, size=(80, 24), trace=None, value=None):
        self.lines, self.effects, self.copied = [], [], []
        self._posted = queue.SimpleQueue()
        self._store = Store([str(source) for source in sources], follow=True)
        self.state = State(
            [str(s) for s in sources], trace, question=Question(value=value), following=not trace
        )
        self.session = Session(self, self._store, self.state)
        self.session.resize(*size)
        self.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.session.close()
        self._store.close()

    def post(self, work, delay=0):
        self._posted.put(work)

    def show(self, lines):
        self.lines = lines

    def send_to_clipboard(self, text):
        self.copied.append(text)

    def page(self, text):
        return ""

    def perform(self, effect):
        self.effects.append(effect)

    def fail(self, error):
        raise error

    @property
    def screen(self):
        return "\n".join(text_of(line).rstrip() for line in self.lines)

    def row_with(self, text):
        return next(row for row in self.screen.splitlines() if text in row)

    @property
    def at(self):
        return self.state.step.span.span_id

    def wait(self, text="", until=lambda: True):
        """Until everything asked for is on screen, and `text` with it."""
        deadline = time.monotonic() + DEADLINE
        while not (self.session.settled and self._posted.empty() and text in self.screen and until()):
            assert time.monotonic() < deadline, f"still waiting for {text!r}:\n{self.screen}"
            try:
                self._posted.get(timeout=0.002)()
            except queue.Empty:
                continue
        return self.screen

    def press(self, keys):
        """Names with spaces between, all typed at once. A word in quotes is typed letter by letter."""
        for word in keys.split():
            self.session.press(*(word.strip("'") if word.startswith("'") else [word]))
        return self.wait()


def span(span_id, name, start, parent="root", trace="t1", error=None, **attributes):
    """One line of the project's own span format. `tool_input` stands for `tool.input`."""
    record = {
        "name": name,
        "trace_id": trace,
        "span_id": span_id,
        "parent_span_id": None if span_id == "root" else parent,
        "start_time": 1_800_000_000 + start,
        "end_time": 1_800_000_000 + start + (100_000 if span_id == "root" else 0.5),
        "status": {"code": "ERROR", "message": error} if error else {"code": "OK"},
        "attributes": {k if "." in k else k.replace("_", ".", 1): v for k, v in attributes.items()},
    }
    return json.dumps(record) + "\n"


def claims_as(trace_id, day=3):
    """The claims run under another id, on another day."""
    return CLAIMS.read_text().replace("9b40c1d5", trace_id).replace("2026-11-03", f"2026-11-{day:02}")
