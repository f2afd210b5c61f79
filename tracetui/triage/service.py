"""`triage --follow`: decides when each run is judged, and saves its place so that no alert is lost."""

import json
import time
from collections.abc import Callable, Sequence

import msgspec
from msgspec import Struct

from tracetui.model import Damage
from tracetui.store.glance import Sighting
from tracetui.triage.alerts import Herald, alert_for
from tracetui.triage.delivery import Courier
from tracetui.triage.filing import Filer
from tracetui.triage.intake import Intake, Progress
from tracetui.triage.spool import Held, Spool
from tracetui.triage.state import State

# Some exporters write a root just before the last of its children.
_SETTLE = 0.05
_TURN = 0.05
_RECHECK = 1.0
_IDLE = 0.25
_WARNING_PAUSE = 600
_UNSAVED_BYTES = 48 << 20


class Checkpoint(Struct):
    progress: Progress = msgspec.field(default_factory=Progress)
    due: list[str] = []
    """Runs that may have failed, and have not been judged since they last grew."""
    nameless: int = 0


class Settings(Struct, kw_only=True):
    specs: Sequence[str]
    quiet: float
    spool: int


class Service:
    def __init__(
        self,
        settings: Settings,
        state: State,
        herald: Herald,
        courier: Courier | None,
        notice: Callable[[str], None],
    ) -> None:
        self._settings, self._state, self._herald, self._courier = settings, state, herald, courier
        self._notice = notice
        self.stopping = False
        saved = msgspec.convert(json.loads(state.checkpoint() or "{}"), Checkpoint)
        self._spool = Spool(state, settings.spool)
        self._filer = Filer(self._spool, saved.nameless, len(settings.specs) > 1, self._skipped)
        self._intake = Intake(settings.specs, saved.progress)
        self._filer.restore(state.records())
        runs = self._spool.runs
        self._due: dict[str, float] = {}
        self._alerted = {
            name: held for name, held in runs.items() if held.suspect and state.known(name).digest
        }
        for trace_id in filter(runs.__contains__, saved.due):
            self._schedule(runs[trace_id])
        self._resumed = bool(saved.progress.launched)
        self._next_warning = 0.0

    def run(self) -> None:
        """Until `stopping` is set, or the sources are pipes that have ended."""
        with self._intake.sources as sources:
            while not self._intake.loaded():
                if self.stopping:
                    return
                sources.wait(_IDLE)
            self._commit()
            since = "from where it stopped" if self._resumed else "for runs that fail from now on"
            self._notice(f"following {', '.join(self._settings.specs)} {since}")
            self._read_history()
            while not self.stopping and self._turn():
                pass
            self._commit()
            if self._due and not self._state.durable:
                self._judge_due(float("inf"))

    def _read_history(self) -> None:
        """Following the wrong file would look just like a quiet night, so that is worth a notice."""
        if self._intake.in_history:
            while not self.stopping and self._intake.in_history:
                self._turn()
            if not (self.stopping or self._spool.runs):
                self._notice("what the sources hold so far has no spans that can be followed")

    def _turn(self) -> bool:
        sources = self._intake.sources
        ended = sources.ended
        read, behind = self._read()
        now = time.monotonic()
        self._judge_due(float("inf") if ended and not behind else now, behind)
        self._trim()
        if read and not (self._intake.in_history and self._spool.unsaved < _UNSAVED_BYTES):
            self._commit()
        while sources.notices:
            self._notice(sources.notices.pop(0))
        if self._courier:
            self._courier.tend()
        if ended and not behind and not (self._courier and self._state.durable and self._state.undelivered()):
            return False
        if not behind:
            longest = 0.01 if self._courier and self._courier.busy else _IDLE
            sources.wait(
                max(min(min(self._due.values(), default=now + _IDLE) - time.monotonic(), longest), 0)
            )
        return True

    def _read(self) -> tuple[bool, bool]:
        """Whether anything was read, and whether more is waiting. It stops early to let alerts out."""
        read, deadline = False, time.monotonic() + _TURN
        for segment, batch, history in self._intake.batches():
            read = True
            for held, sighting in self._filer.file(segment, batch, history):
                if not history:
                    self._grew(held, sighting)
            # The intake counts a batch as read only when it has given out the part that is not history.
            if not history and time.monotonic() > deadline:
                return read, True
        return read, False

    def _grew(self, held: Held, sighting: Sighting) -> None:
        if held.suspect and not held.history:
            self._schedule(held)
        if not self._alerted or not (held.rooted or sighting.links):
            return
        for other in self._spool.linked(held):
            self._reopen(other, _SETTLE)
        # With no link, a sub-agent and its caller are told by one enclosing the other.
        for other in self._alerted.values() if held.rooted and held.start else ():
            if other.start <= held.start and held.end <= other.end:
                self._reopen(other, _SETTLE)
            elif held.start <= other.start and other.end <= held.end:
                self._reopen(other, _RECHECK)

    def _schedule(self, held: Held) -> None:
        self._due[held.trace_id] = time.monotonic() + (_SETTLE if held.rooted else self._settings.quiet)

    def _reopen(self, held: Held, delay: float) -> None:
        if held.trace_id in self._alerted:
            self._due.setdefault(held.trace_id, time.monotonic() + delay)

    def _judge_due(self, now: float, behind: bool = False) -> None:
        """While behind, silence means nothing: the rest of a run may be among what is unread."""
        runs = self._spool.runs
        due = [
            runs[name] for name, at in self._due.items() if at <= now and (runs[name].rooted or not behind)
        ]
        for held in sorted(due, key=lambda held: held.end):
            # A caller that has had its alert goes first, so that its late sub-agent comes under its key.
            callers = [other for other in self._spool.linked(held) if other.trace_id in self._alerted]
            for one in (*callers, held) if held.trace_id not in self._alerted else (held,):
                self._judge(one)

    def _judge(self, held: Held) -> None:
        if self._due.pop(held.trace_id, None) is None:
            return
        known = self._state.known(held.trace_id)
        if known.digest and known.dropped:  # With less than we had then, we could only say something worse.
            return
        run = self._spool.get(held.trace_id)
        if run and run.summary.status == "failed":
            self._herald.announce(alert_for(run, self._spool))
            self._alerted[held.trace_id] = held
            self._commit()
        elif self._alerted.pop(held.trace_id, None):
            self._notice(f"run {held.trace_id} has recovered since its alert")

    def _trim(self) -> None:
        # History is mostly finished runs that nothing will ask for, and need not go through the disk.
        window = self._spool.cap // (8 if self._intake.in_history else 2)
        for held in self._spool.excess(window):
            self._judge(held)
            if self._alerted.pop(held.trace_id, None) or not held.rooted:
                self._state.remember(held.trace_id, self._state.known(held.trace_id)._replace(dropped=True))
            if not held.rooted and time.monotonic() >= self._next_warning:
                self._next_warning = time.monotonic() + _WARNING_PAUSE
                self._notice("the spool is full, so unfinished runs are being dropped; --spool sets its size")
            self._spool.drop(held)

    def _commit(self) -> None:
        self._spool.save()
        checkpoint = Checkpoint(self._intake.progress(), list(self._due), self._filer.nameless)
        self._state.commit(json.dumps(msgspec.to_builtins(checkpoint)))

    def _skipped(self, damage: Damage) -> None:
        self._notice(f"skipped {damage.source} line {damage.line}: {damage.reason}")
