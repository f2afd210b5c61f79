"""A list of chat messages as one run: a span for each message, and for each result where it has several."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, overload

from msgspec import Struct
from msgspec.structs import replace

from tracetui import messages
from tracetui.formats.fields import Record, first
from tracetui.model import Kind, Part, Span
from tracetui.payloads import parsed

KIND, TURN = "transcript.kind", "transcript.turn"
_LISTS = ("messages", "traj", "trajectory", "conversation", "history", "contents", "input")


class Earlier(Sequence[Part]):
    """The first parts of a transcript, without copying them for each of its model calls."""

    def __init__(self, parts: list[Part]) -> None:
        self._parts, self._length = parts, len(parts)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Part]:
        return islice(self._parts, self._length)

    @overload
    def __getitem__(self, index: int) -> Part: ...
    @overload
    def __getitem__(self, index: slice) -> list[Part]: ...
    def __getitem__(self, index: int | slice) -> Part | list[Part]:
        chosen = range(self._length)[index]
        return self._parts[chosen] if isinstance(chosen, int) else [self._parts[i] for i in chosen]


class Turn(Struct, eq=False):
    """What one span of a transcript holds, already read, since it takes the whole list to read it."""

    parts: list[Part]
    earlier: Earlier
    request: Part | None = None
    """For a tool: the call that it answers."""

    def __repr__(self) -> str:
        return f"{len(self.parts)} parts, after {len(self.earlier)}"


def is_conversation(items: Any) -> bool:
    return isinstance(items, list) and any(map(messages.is_message, items[:3]))


def matches(record: Record) -> bool:
    return _conversation(record) is not None


def _conversation(record: Record) -> list[Any] | None:
    return next((items for key in _LISTS if is_conversation(items := parsed(record.get(key)))), None)


def spans(record: Record, position: int) -> list[Span]:
    own_id = first(record, "trace_id", "run_id", "conversation_id", "id")
    run = _Run(own_id if own_id and isinstance(own_id, str) else str(position))
    run.open_with(messages.settings(record))
    items = _conversation(record) or []
    for index, item in enumerate(items):
        run.add(index, messages.parts_of(item, written=_is_written(item)), _is_item(item))
    for key in ("response", "output"):  # a logged request, with its reply beside it
        if isinstance(record.get(key), dict | list) and (reply := messages.response(record[key])):
            run.add(len(items), reply, continues=False)
            break
    if isinstance(model := record.get("model"), str):
        for span in run.spans:
            span.attributes["gen_ai.request.model"] = model
    return run.finished()


def _is_written(item: Any) -> bool:
    return isinstance(item, dict) and item.get("role") == "assistant"


def _is_item(item: Any) -> bool:
    """The Responses API lists the pieces of one reply as separate items."""
    return (
        isinstance(item, dict) and "role" not in item and item.get("type") in ("function_call", "reasoning")
    )


class _Run:
    def __init__(self, trace_id: str) -> None:
        self.trace_id = trace_id
        self.spans: list[Span] = []
        self.parts: list[Part] = []
        self.waiting: list[Part] = []
        self.open_reply: Span | None = None

    def open_with(self, parts: list[Part]) -> None:
        if parts:
            self._span("system", "system", parts)

    def add(self, index: int, parts: list[Part], continues: bool) -> None:
        if self.open_reply and continues:
            self._extend(self.open_reply, parts)
            return
        self.open_reply = None
        results = [part for part in parts if part.kind == "result"]
        rest = [part for part in parts if part.kind != "result"]
        if not results and all(part.role == "assistant" for part in rest[:1]):
            self._close_calls()
            reply = self._span("model", str(index), rest)
            self.open_reply = reply if continues else None
            return
        ids = (f"{index}.{n}" if n else str(index) for n in range(len(parts)))
        for result in results:
            self._span("tool", next(ids), [result], self._answered(result))
        if all(part.role == "tool" for part in rest):
            self._extend(self.spans[-1], rest)
        else:
            kinds: dict[str, Kind] = {"system": "system", "assistant": "model"}
            self._span(kinds.get(rest[0].role, "user"), next(ids), rest)

    def finished(self) -> list[Span]:
        self._close_calls()
        return self.spans

    def _answered(self, result: Part) -> Part | None:
        """Take the waiting call that a result answers: by id, else by name, else the oldest."""
        fitting = [call for call in self.waiting if result.call_id and call.call_id == result.call_id]
        if not fitting:
            fitting = [call for call in self.waiting if not (call.call_id and result.call_id)]
        call = next((call for call in fitting if result.tool in (None, call.tool)), None)
        if call:
            self.waiting.remove(call)
        return call

    def _close_calls(self) -> None:
        """A call that the transcript never answers is still a step."""
        waiting, self.waiting = self.waiting, []
        for n, call in enumerate(waiting):
            self._span("tool", f"{call.span_id}.call{n}", [], call)

    def _span(self, kind: Kind, span_id: str, parts: list[Part], call: Part | None = None) -> Span:
        tool = next((part.tool for part in (call, *parts) if part and part.tool), "tool")
        span = Span(
            trace_id=self.trace_id,
            span_id=span_id,
            name={"tool": tool, "model": "assistant"}.get(kind, kind),
            order=len(self.spans),
            attributes={KIND: kind, TURN: Turn([], Earlier(self.parts), call)},
        )
        self.spans.append(span)
        self._extend(span, parts)
        return span

    def _extend(self, span: Span, parts: list[Part]) -> None:
        """Parts that the message reader remembers are shared between runs, so each is copied."""
        for shared in parts:
            part = replace(shared, span_id=span.span_id)
            span.attributes[TURN].parts.append(part)
            self.parts.append(part)
            if part.kind == "call":
                self.waiting.append(part)
