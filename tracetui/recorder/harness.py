"""The recorder as a harness uses it: a run, and its model calls and tool calls."""

import os
import threading
import time
from collections.abc import Iterable
from typing import Any, Self

from msgspec import UNSET, Raw

from tracetui.model import SpanRef
from tracetui.recorder.state import STATELESS, Watch
from tracetui.recorder.values import Redact, canonical, plain, shows_all
from tracetui.recorder.writing import UNRECORDABLE, OpenSpan, Output

_PIN_KEYS = ("gen_ai.request.model", "pins.sampling", "pins.prompt", "pins.tools")


class Recorder:
    """Appends runs to the file at `path`. One recorder serves any number of threads, tasks and runs.

    `model`, `sampling`, `prompt_rev` and `tools_rev` are the pins of every run. A value longer than
    `max_bytes` is clipped. `redact(field, value)` is given each scalar, and returns what to write.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        model: Any = UNSET,
        sampling: Any = UNSET,
        prompt_rev: Any = UNSET,
        tools_rev: Any = UNSET,
        max_bytes: int = 64_000,
        redact: Redact | None = None,
    ) -> None:
        self._output = Output(os.path.abspath(path), max_bytes, redact)
        self._pins = _pins(self._output, model, sampling, prompt_rev, tools_rev)

    def run(
        self,
        name: str,
        *,
        input: Any = UNSET,
        system_prompt: Any = UNSET,
        tools: Any = None,
        label: str | None = None,
        state: Any = None,
        criterion: str | None = None,
        caller: SpanRef | None = None,
    ) -> "RecordedRun":
        """One trace, for a `with` block.

        `input` is the user's first words and `tools` the tools' schemas. Give `system_prompt=None` for none.
        `state` is the agent's working state, as a mapping or dataclass or a function that returns one; give
        `{}` if it has none. `caller` is the `ref` of the tool call that this run is the sub-agent of.
        """
        run = RecordedRun(self._output, str(name), self._pins, state, caller)
        for key, words in (("run.input", input), ("run.system_prompt", system_prompt)):
            # Words that were left out may hold any value, so a walk must not take them for none.
            if words is UNSET:
                run._note("omitted", key)
            else:
                run._put(key, words)
        for key, value in (("run.tools", tools), ("run.label", label), ("run.criterion", criterion)):
            if value is not None:
                run._put(key, value)
        return run

    def close(self) -> None:
        """Lets go of the file. Nothing is buffered, so a program that just exits loses nothing."""
        self._output.file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _pins(output: Output, *values: Any) -> dict[str, Raw]:
    pins = {}
    for key, value in zip(_PIN_KEYS, values, strict=False):
        try:
            if value is not UNSET:
                pins[key] = Raw(canonical(plain(value)))
        except Exception as error:
            output.warn(UNRECORDABLE, error)
    return pins


class RecordedRun(OpenSpan):
    def __init__(
        self, output: Output, name: str, pins: dict[str, Raw], state: Any, caller: SpanRef | None
    ) -> None:
        super().__init__(output, os.urandom(16).hex(), None, f"run.{name}")
        self._attributes["run.stop"] = None
        if caller:
            self._record["links"] = [caller]
        self._pins = pins
        self._watch = None if state is None else Watch(state, output.keeps)
        self._lock = threading.RLock()
        # Steps stay in order even if the wall clock is set back.
        self._epoch = time.time_ns() - time.monotonic_ns()
        self._steps = 0
        self._messages: list[str] = []

    def model(
        self,
        *,
        results: "Iterable[ToolCall | str]",
        messages: Iterable[SpanRef] | None = None,
        model: Any = UNSET,
        sampling: Any = UNSET,
    ) -> "ModelCall":
        """A model call. `results` are the tool calls, or call ids, whose results the request really holds.

        `messages` are the refs of the user's later messages and the model's own replies that it holds: all
        so far, unless you say otherwise. `model` and `sampling` replace the recorder's for this call.
        """
        call = ModelCall(self)
        call._attributes |= self._pins | _pins(self._output, model, sampling)
        said = self._messages.copy() if messages is None else [ref.span_id for ref in messages]
        ids = [result.id if isinstance(result, ToolCall) else str(result) for result in results]
        call._attributes |= {"gen_ai.input.tool_results": ids, "gen_ai.input.message_spans": said}
        return call

    def user(self, words: Any) -> SpanRef:
        """A later message from the user."""
        return self._message("user", words)

    def system(self, words: Any) -> SpanRef:
        """Words that the harness itself adds to the context, such as a retrieved document or a summary."""
        return self._message("system", words)

    def output(self, answer: Any) -> None:
        self._put("run.output", answer)
        self._amended()

    def checked(self, passed: bool) -> None:
        """What your own check of the criterion found."""
        self._attributes["run.check"] = "passed" if passed else "failed"
        self._amended()

    def _message(self, role: str, words: Any) -> SpanRef:
        span = self._child(f"message.{role}")
        span._attributes[f"message.{role}"] = None
        span._put(f"message.{role}", words)
        self._messages.append(span.ref.span_id)
        self._write_instant(span)
        return span.ref

    def _child(self, name: str) -> OpenSpan:
        return OpenSpan(self._output, self.ref.trace_id, self.ref.span_id, name)

    def _write_instant(self, span: OpenSpan) -> None:
        now = self._now()
        span._record |= {"start_time": now, "end_time": now, "status": {"code": "OK"}}
        self._output.write(span._record)

    def _now(self) -> int:
        return self._epoch + time.monotonic_ns()

    def _start(self) -> int:
        self._delta()
        return self._now()

    def _end(self, error: BaseException | None) -> int:
        self._attributes["run.stop"] = "done" if error is None else "error"
        return self._now()

    def _delta(self) -> dict[str, Any]:
        """The state's change since the last look, as attributes. Empty where it cannot be told."""
        try:
            delta = self._watch.delta() if self._watch else None
            return {"state.delta": delta if delta == STATELESS else Raw(canonical(delta))} if delta else {}
        except Exception as error:
            self._output.warn(UNRECORDABLE, error)
            return {}

    def _begin_step(self, asker: "ModelCall | None") -> tuple[int, dict[str, Any]]:
        """The step's time and attributes. A model call opens a step, and its first tool shares it."""
        with self._lock:
            delta = self._delta()
            if delta.get("state.delta", STATELESS) is not STATELESS:
                # What the harness changes between steps is no step's doing, and is often the fault.
                change = self._child("state.change")
                change._attributes |= delta
                self._write_instant(change)
            shared = asker._attributes.get("step.index") if asker and not asker._served else None
            if asker:
                asker._served = True
            self._steps += shared is None
            return self._now(), {"step.index": shared or self._steps}


class ModelCall(OpenSpan):
    def __init__(self, run: RecordedRun) -> None:
        super().__init__(run._output, run.ref.trace_id, run.ref.span_id, "llm.completion")
        self._run = run
        self._served = False

    def output(self, words: Any) -> None:
        """What the model wrote, besides its tool calls."""
        if words is not None and words != "":
            self._put("gen_ai.output.text", words)
            self._run._messages.append(self.ref.span_id)
            self._amended()

    def tool(
        self,
        name: str,
        arguments: Any,
        *,
        call_id: str | None = None,
        idempotency_key: Any = None,
        retry: int = 0,
    ) -> "ToolCall":
        """A tool call that this model call asked for."""
        call = ToolCall(self, str(name), call_id)
        call._put("tool.input", arguments, "tool.input_hash")
        for key, value in (("tool.idempotency_key", idempotency_key), ("tool.retry", retry)):
            if value is None or type(value) is int:
                call._attributes[key] = value
            else:
                call._put(key, value)
        return call

    def _start(self) -> int:
        now, attributes = self._run._begin_step(None)
        self._attributes |= attributes | ({"state.delta": STATELESS} if self._run._watch else {})
        return now

    def _end(self, error: BaseException | None) -> int:
        return self._run._now()


class ToolCall(OpenSpan):
    """`id` is its call id, and `ref` is what a sub-agent's run takes as its `caller`."""

    def __init__(self, asker: ModelCall, name: str, call_id: str | None) -> None:
        run = asker._run
        super().__init__(run._output, run.ref.trace_id, run.ref.span_id, f"tool.{name}")
        self._run, self._asker = run, asker
        self.id = f"call_{self.ref.span_id}" if call_id is None else str(call_id)
        self._attributes |= {"tool.call_id": self.id, "tool.asked_by": asker.ref.span_id}

    def result(self, value: Any, *, shown: Any = UNSET) -> None:
        """What the tool returned. If the harness may cut it, `shown` is what the model is given."""
        loss = self._put("tool.output", value, "tool.output_hash")
        self._attributes["tool.clipped"] = loss == "clipped"
        try:
            cut = shown is not UNSET and not shows_all(shown, value)
        except Exception as error:
            self._output.warn(UNRECORDABLE, error)
            self._attributes.pop("tool.truncated", None)
        else:
            self._attributes["tool.truncated"] = cut
            if cut:
                self._attributes["tool.truncation_point"] = len(shown) if isinstance(shown, str) else None
            # A hook that goes by field names cannot find them in text that stops halfway.
            if cut and self._output.redact and loss:
                self._note("redacted", "tool.shown")
            elif cut:
                self._put("tool.shown", shown)
        self._amended()

    def _start(self) -> int:
        now, attributes = self._run._begin_step(self._asker)
        self._attributes |= attributes
        return now

    def _end(self, error: BaseException | None) -> int:
        self._attributes["tool.error_code"] = None if error is None else type(error).__name__
        if error is not None:
            self._attributes.setdefault("tool.truncated", False)
        # One lock for both, so that steps end in the order that their deltas were taken.
        with self._run._lock:
            self._attributes |= self._run._delta()
            return self._run._now()
