"""Reads and edits tau-bench's conversations. It shares no code with the walk, which it is used to judge."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

Message = dict[str, Any]
HALVES = {"development": 0, "held-out": 1}


class Call(Struct):
    """A tool call and its result. A span id in a transcript is the message's index."""

    run: int
    messages: list[Message]
    asked_at: int
    answered_at: int
    tool: str
    arguments: dict[str, Any]

    @property
    def history(self) -> list[Message]:
        return self.messages[: self.asked_at]

    @property
    def accepted(self) -> bool:
        return not self.messages[self.answered_at]["content"].startswith("Error")

    def name(self, scoring: str, value: object) -> str:
        return re.sub(r"[^\w.-]", "_", f"{scoring}-run{self.run}-message{self.answered_at}-{value}")


def calls(file: Path, half: str) -> list[Call]:
    """The halves are split by task, because the trials of one task are nearly the same conversation."""
    runs = json.loads(file.read_text(encoding="utf-8"))
    return [
        Call(number, run["traj"], at, at + offset, function["name"], json.loads(function["arguments"]))
        for number, run in enumerate(runs)
        if run["task_id"] % 2 == HALVES[half]
        for at, message in enumerate(run["traj"])
        for offset, request in enumerate(message.get("tool_calls") or [], 1)
        for function in [request["function"]]
    ]


def scalars(arguments: Any) -> Iterator[Any]:
    pending = [arguments]
    while pending:
        item = pending.pop(0)
        if isinstance(item, dict | list):
            pending += item.values() if isinstance(item, dict) else item
        else:
            yield item


def words(message: Message) -> str:
    requests = [request["function"]["arguments"] for request in message.get("tool_calls") or []]
    return "\n".join([message.get("content") or "", *requests])


def mentions(history: list[Message], *spellings: str) -> list[int]:
    """The messages that hold one of these as a whole word, in either case."""
    pattern = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, spellings))})(?!\w)", re.IGNORECASE)
    return [at for at, message in enumerate(history) if pattern.search(words(message))]


def ending_in(history: list[Message], tool: str, arguments: str, result: str) -> str:
    """A file of `history` followed by one call and its result."""
    request = {"id": "call_last", "type": "function", "function": {"name": tool, "arguments": arguments}}
    asking = {"role": "assistant", "content": None, "tool_calls": [request]}
    return as_file([*history, asking, {"role": "tool", "tool_call_id": "call_last", "content": result}])


def as_file(messages: list[Message]) -> str:
    return json.dumps({"messages": messages}) + "\n"
