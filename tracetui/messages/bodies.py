"""A whole request or response, as an API or a framework's callback holds it, to parts."""

import re
from collections.abc import Callable
from typing import Any

import msgspec
from msgspec import UNSET

from tracetui.messages.blocks import Block, held, is_exchange, opaque, said, word
from tracetui.messages.message import ROLES, is_message, parts_of
from tracetui.model import Cut, Part, Role
from tracetui.payloads import opened, parsed, salvaged

_HISTORY = ("messages", "contents", "input", "prompt", "prompts", "inputs", "args", "kwargs")
_SYSTEM = ("system", "instructions", "system_instruction", "systemInstruction", "system_prompt")
_SERVER_SIDE = (
    "previous_response_id",
    "previousResponseId",
    "conversation",
    "cached_content",
    "cachedContent",
)
_PROVIDER_TOOLS = (
    *("web_search", "web_fetch", "file_search", "code_interpreter", "code_execution", "codeExecution", "mcp"),
    *("google_search", "googleSearch", "url_context", "urlContext", "provider", "retrieval"),
)
_REPLIES = ("choices", "candidates", "generations", "output", "outputs", "message", "messages", "completion")
_REPLY_MARKS = frozenset(("role", "finish_reason", "generation_info", "tool_calls", "toolCalls"))
_MAX_WRAPPERS = 6


class _Memo:
    """Parts by their JSON, because every call of a run repeats the history and the tools."""

    BYTES, ENTRIES = 32 << 20, 4096

    def __init__(self, read: Callable[[Any], list[Part]]) -> None:
        self._read = read
        self._parts: dict[bytes, list[Part]] = {}
        self._size = 0

    def parts_of(self, value: Any, among: int = 0) -> list[Part]:
        """A history keeps room for itself: `among` is its length."""
        try:
            key = msgspec.json.encode(value)
        except (TypeError, ValueError, RecursionError):  # cut text or a lone surrogate
            return self._read(value)
        if (parts := self._parts.get(key)) is None:
            if self._size > self.BYTES or len(self._parts) > self.ENTRIES + 2 * among:
                self._parts, self._size = {}, 0
            self._size += len(key)
            parts = self._parts[key] = self._read(value)
        return parts


_memo = _Memo(parts_of)


def request(raw: Any) -> list[Part]:
    """Everything that a model was given: a prompt, a list of messages, or a request with its settings."""
    value, cut = _body(raw)
    parts: list[Part] = []
    indirect = False
    for _ in range(_MAX_WRAPPERS):
        if not isinstance(value, dict) or is_message(value):
            break
        parts += settings(value)
        key = next((key for key in _HISTORY if value.get(key)), None)
        indirect |= key in ("args", "kwargs")
        value = parsed(value[key]) if key else UNSET
    if indirect and not any(map(is_message, _listed(value))):
        parts.append(opaque("a function's arguments, and not the messages that it made of them"))
    elif value is UNSET or value is None:
        parts.append(said(UNSET, "user"))
    elif isinstance(value, str) and not isinstance(value, Cut):
        parts += [part for message in _dialogue(value) for part in parts_of(message)]
    else:
        history = _listed(value)
        parts += [part for message in history for part in _memo.parts_of(message, len(history))]
    return [*parts, said(Cut(""), "user")] if cut else parts


def settings(body: Block) -> list[Part]:
    """What a request gives the model besides its messages. A Responses API reply repeats all of it."""
    config = body.get("config")
    fields = body | config if isinstance(config, dict) else body
    parts = system(held(fields, _SYSTEM)) + schemas(held(fields, ("tools", "functions", "toolConfig")))
    kept = [key for key in _SERVER_SIDE if fields.get(key) and not isinstance(fields[key], list)]
    parts += [opaque(f"history that the provider keeps ({key})", "system") for key in kept]
    if isinstance(prompt := fields.get("prompt"), dict) and "id" in prompt:
        parts.append(opaque("a prompt that the provider keeps", "system"))
    if fields.get("web_search_options") is not None:
        parts.append(opaque("a tool that the provider runs (web search)", "system"))
    return parts


def system(raw: Any) -> list[Part]:
    """A system prompt: text, blocks or messages."""
    return list(_prompts.parts_of(raw)) if raw else []


def _system(raw: Any) -> list[Part]:
    value = parsed(raw)
    if isinstance(value, list) and all(map(is_message, value)):
        return [part for message in value for part in _memo.parts_of(message)]
    content = value["parts"] if isinstance(value, dict) and "parts" in value else raw
    return _memo.parts_of({"role": "system", "content": value if isinstance(value, Cut) else content})


def schemas(raw: Any) -> list[Part]:
    """The tools on offer. One that the provider runs feeds the model things that no message shows."""
    return list(_offers.parts_of(raw)) if raw else []


def _schemas(raw: Any) -> list[Part]:
    parts = []
    for tool in _listed(opened(raw)):
        fields = tool if isinstance(tool, dict) else {}
        kind = word(fields, ("type",)) or next((key for key in fields if fields[key] is not None), "")
        if kind.startswith(_PROVIDER_TOOLS):
            parts.append(opaque(f"a tool that the provider runs ({kind[:40]})", "system"))
        else:
            named = fields["function"] if isinstance(fields.get("function"), dict) else fields
            parts.append(Part(kind="schema", role="system", content=tool, tool=word(named, ("name",))))
    return parts


_prompts, _offers = _Memo(_system), _Memo(_schemas)


def response(raw: Any) -> list[Part]:
    """What a model wrote. A reply that is JSON of no known shape is structured output, and so is text."""
    value, cut = _body(raw)
    for _ in range(_MAX_WRAPPERS):
        if not isinstance(value, dict) or is_message(value):
            break
        inner = next((value[key] for key in _REPLIES if isinstance(value.get(key), dict | list)), None)
        if inner is None or not (isinstance(inner, dict) or any(map(_is_reply, _listed(inner)))):
            break
        value = inner
    replies = _listed(value)
    if any(map(_is_reply, replies)):
        parts = []
        for reply in replies:
            parts += parts_of(reply, "assistant", written=True)
    else:
        parts = [] if value in (None, "", []) else [said(raw, "assistant")]
    return [*parts, said(Cut(""), "assistant")] if cut else parts


def _is_reply(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    typed = not _REPLY_MARKS.isdisjoint(value) or value.get("type") in ("text", "reasoning", "thinking")
    return typed or is_message(value) or is_exchange(value)


def _body(raw: Any) -> tuple[Any, bool]:
    """The parsed body, or as much of it as comes before a cut; and whether it was cut."""
    value = parsed(raw)
    if isinstance(value, Cut):
        return salvaged(value), True
    return value, False


def _listed(value: Any) -> list[Any]:
    if not isinstance(value, list):
        return [value]
    # LangChain passes a batch of conversations, which for one call holds one.
    batch = len(value) == 1 and isinstance(value[0], list) and not isinstance(next(iter(value[0]), ""), str)
    return value[0] if batch else value


def _dialogue(text: str) -> list[dict[str, Role | str]]:
    """Some recorders join a conversation into one text, each turn on a line that starts `role: `."""
    if text[:12].partition(": ")[0].lower() not in ROLES:
        return [{"role": "user", "content": text}]
    _, *turns = re.split(rf"(?im)^({'|'.join(ROLES)}): ", text)
    return [{"role": r.lower(), "content": c.strip()} for r, c in zip(turns[::2], turns[1::2], strict=True)]
