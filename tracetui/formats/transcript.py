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


class History:
    """Every part of one transcript, in order."""

    def __init__(self) -> None:
        self.parts: list[Part] = []


class Earlier(Sequence[Part]):
    """The history so far, without copying it for each of its model calls."""

    def __init__(self, history: History) -> None:
        self.history = history
        self._parts, self._length = history.parts, len(history.parts)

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


def has_prompt(record: Record) -> bool:
    """Whether it opens as most do, and so is sure to give a span."""
    opening = (_conversation(record) or [None])[0]
    return isinstance(opening, dict) and opening.get("role") in ("system", "developer", "user")


def spans(record: Record, position: int) -> list[Span]:
    return run_of(_conversation(record) or [], record, position)


def trace_id(record: Record, position: int) -> str:
    own = first(record, "trace_id", "run_id", "conversation_id", "id")
    return own if own and isinstance(own, str) else str(position)


def run_of(items: list[Any], record: Record, position: int) -> list[Span]:
    """`record` is what stands beside the messages."""
    run = _Run(trace_id(record, position))
    run.open_with(messages.settings(record))
    for index, item in enumerate(items):
        fields = item if isinstance(item, dict) else {}
        parts = messages.parts_of(item, written=fields.get("role") == "assistant")
        run.add(index, parts, is_item="role" not in fields and fields.get("type") == "function_call")
    reply = first(record, "response", "output")  # a logged request, with its reply beside it
    if isinstance(reply, dict | list) and (parts := messages.response(reply)):
        run.add(len(items), parts, is_item=False)
    found = run.finished()
    if isinstance(model := record.get("model"), str):
        for span in found:
            span.attributes["gen_ai.request.model"] = model
    return found


class _Run:
    def __init__(self, trace_id: str) -> None:
        self.trace_id = trace_id
        self.spans: list[Span] = []
        self.history = History()
        self.answered: set[Part] = set()
        self.by_id: dict[str | None, Part] = {}
        self.waiting: list[Part] = []
        """The unanswered calls of the latest reply that made any."""
        # The Responses API lists one reply as several items: its reasoning, then each of its calls.
        self.reasoning: list[Part] = []
        self.calling: Span | None = None

    def open_with(self, parts: list[Part]) -> None:
        """A system prompt beside the list is a message like any other. Tool schemas are not."""
        if any(part.kind == "text" for part in parts):
            self._span("system", "system", parts)
        else:
            self.history.parts += parts

    def add(self, index: int, parts: list[Part], is_item: bool) -> None:
        calling, self.calling = self.calling, None
        if calling and is_item:
            self.calling = self._extend(calling, parts)
        elif parts and all(part.kind == "reasoning" for part in parts):
            self.reasoning += parts
        elif all(part.role == "assistant" for part in parts):
            reply = self._span("model", str(index), self.reasoning + parts)
            self.reasoning, self.calling = [], reply if is_item else None
        else:
            self._add_input(index, parts)

    def _add_input(self, index: int, parts: list[Part]) -> None:
        ids = (f"{index}.{n}" if n else str(index) for n in range(len(parts)))
        kinds: dict[str, Kind] = {"system": "system", "assistant": "model"}
        latest: dict[str, Span] = {}
        for part in parts:
            if part.kind == "result":
                latest = {"tool": self._span("tool", next(ids), [part], self._call_for(part))}
            elif part.role in latest:
                self._extend(latest[part.role], [part])
            else:
                latest[part.role] = self._span(kinds.get(part.role, "user"), next(ids), [part])

    def _call_for(self, result: Part) -> Part | None:
        """The call that a result answers: by id, else by name, else the oldest that is waiting."""
        same_id = [call for call in self.waiting if result.call_id and call.call_id == result.call_id]
        fitting = same_id or [call for call in self.waiting if not (call.call_id and result.call_id)]
        call = next((call for call in fitting if result.tool in (None, call.tool)), None)
        if call:
            self.waiting.remove(call)
        elif result.call_id:
            call = self.by_id.get(result.call_id)
        if call:
            self.answered.add(call)
        return call

    def finished(self) -> list[Span]:
        """The spans in order. A call that the transcript never answers is still a step."""
        found = []
        for span in self.spans:
            found.append(span)
            turn: Turn = span.attributes[TURN]
            lone = (part for part in turn.parts if part.kind == "call" and part not in self.answered)
            found += [self._made("tool", f"{span.span_id}.call{n}", call) for n, call in enumerate(lone)]
        for order, span in enumerate(found):
            span.order = order
        return found

    def _made(self, kind: Kind, span_id: str, call: Part | None) -> Span:
        name = (call and call.tool) or ("assistant" if kind == "model" else kind)
        attributes = {KIND: kind, TURN: Turn([], Earlier(self.history), call)}
        return Span(trace_id=self.trace_id, span_id=span_id, name=name, attributes=attributes)

    def _span(self, kind: Kind, span_id: str, parts: list[Part], call: Part | None = None) -> Span:
        span = self._made(kind, span_id, call)
        if kind == "tool" and not call:
            span.name = parts[0].tool or span.name
        self.spans.append(span)
        return self._extend(span, parts)

    def _extend(self, span: Span, parts: list[Part]) -> Span:
        for shared in parts:
            part = replace(shared, span_id=span.span_id)  # the message reader shares parts between runs
            span.attributes[TURN].parts.append(part)
            self.history.parts.append(part)
            if part.kind == "call":
                if self.waiting and self.waiting[0].span_id != span.span_id:
                    self.waiting = []
                self.waiting.append(part)
                self.by_id[part.call_id] = part
        return span
