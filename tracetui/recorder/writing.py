"""Writes spans. Nothing here may break the agent: a failure is warned of once, and leaves a gap."""

import logging
import os
from types import TracebackType
from typing import Any, Self

import msgspec

from tracetui.formats.recorded import VERSION
from tracetui.model import SpanRef
from tracetui.recorder.lines import LineFile
from tracetui.recorder.values import Redact, canonical, clipped_copy, digest, plain, redacted_copy

UNRECORDABLE = "a value could not be recorded"

_encode = msgspec.json.Encoder().encode


class Output:
    """One file, and the rules for what may go into it."""

    def __init__(self, path: str, max_bytes: int, redact: Redact | None) -> None:
        self.file, self.max_bytes, self.redact = LineFile(path), max_bytes, redact
        self._warned: set[str] = set()

    def warn(self, what: str, error: Exception) -> None:
        if what not in self._warned:
            self._warned.add(what)
            # Only the type of another error is shown, because its text may quote a value.
            cause = error.strerror if isinstance(error, OSError) else type(error).__name__
            logging.getLogger("tracetui").warning("tracetui: %s (%s); the trace will have gaps", what, cause)

    def write(self, record: dict[str, Any]) -> None:
        try:
            self.file.append(_encode(record) + b"\n")
        except Exception as error:
            self.warn(f"cannot write to {self.file.path}", error)

    def keeps(self, data: bytes) -> bool:
        return len(data) <= self.max_bytes and (not self.redact or redacted_copy(data, self.redact) is data)


class OpenSpan:
    """A span that is written when its `with` block starts, and again when it ends."""

    def __init__(self, output: Output, trace_id: str, parent_id: str | None, name: str) -> None:
        self._output = output
        self.ref = SpanRef(trace_id, os.urandom(6).hex())
        self._attributes: dict[str, Any] = {}
        self._record: dict[str, Any] = {
            "tracetui": VERSION,
            "name": name if name.isprintable() else ascii(name)[1:-1],
            "trace_id": trace_id,
            "span_id": self.ref.span_id,
            "parent_span_id": parent_id,
            "start_time": None,
            "end_time": None,
            "status": {"code": "UNSET"},
            "attributes": self._attributes,
        }

    def _start(self) -> int:
        """Returns the time, and may add to the span."""
        raise NotImplementedError

    def _end(self, error: BaseException | None) -> int:
        raise NotImplementedError

    def __enter__(self) -> Self:
        self._record["start_time"] = self._start()
        self._output.write(self._record)
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        if isinstance(error, GeneratorExit) or (isinstance(error, SystemExit) and not error.code):
            error = None
        self._record["status"] = {"code": "OK"} if error is None else self._failure(error)
        self._record["end_time"] = self._end(error)
        self._output.write(self._record)

    async def __aenter__(self) -> Self:
        return self.__enter__()

    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self.__exit__(kind, error, traceback)

    def _failure(self, error: BaseException) -> dict[str, Any]:
        message: Any = type(error).__name__
        try:
            message = self._fitted(canonical(f"{message}: {error}".removesuffix(": ")))[0]
        except Exception as failure:
            self._output.warn(UNRECORDABLE, failure)
        return {"code": "ERROR", "message": message}

    def _put(self, key: str, value: Any, hash_key: str = "") -> str:
        """Sets an attribute. Returns how it falls short of `value`, if it does: clipped, redacted or lost."""
        try:
            data = canonical(plain(value))
            if hash_key:
                self._attributes[hash_key] = digest(data)
            self._attributes[key], loss = self._fitted(data)
        except Exception as error:
            self._output.warn(UNRECORDABLE, error)
            loss = "lost"
        if loss:
            self._note(loss, key)
        return loss

    def _note(self, loss: str, key: str) -> None:
        self._attributes.setdefault(f"record.{loss}", []).append(key)

    def _fitted(self, data: bytes) -> tuple[msgspec.Raw, str]:
        output = self._output
        kept = redacted_copy(data, output.redact) if output.redact else data
        if len(kept) > output.max_bytes:
            return msgspec.Raw(clipped_copy(kept, output.max_bytes)), "clipped"
        return msgspec.Raw(kept), "" if kept is data else "redacted"

    def _amended(self) -> None:
        """What is added after the block has ended is not lost: the later record replaces the earlier."""
        if self._record["end_time"] is not None:
            self._output.write(self._record)
