"""One content block or Responses API item, to parts."""

from collections.abc import Mapping
from typing import Any

from msgspec import UNSET

from tracetui.messages.envelopes import media_name, unwrapped
from tracetui.model import Part, Role
from tracetui.payloads import leaves, opened

Block = dict[str, Any]

_TEXT = ("text", "input_text", "output_text", "refusal", "user_prompt", "system_prompt")
_REASONING = ("reasoning", "thinking", "redacted_thinking", "redacted_reasoning", "reasoningContent")
_BUILT_IN = ("computer_call", "local_shell_call", "shell_call", "apply_patch_call")
_ITEM_CALLS = ("function_call", "custom_tool_call", *_BUILT_IN)
_CALLS = frozenset(
    (
        "tool_call",
        "tool_use",
        "function",
        "custom",
        "functionCall",
        "toolUse",
        "invalid_tool_call",
        *_ITEM_CALLS,
    )
)
_RESULTS = frozenset(
    (
        *("tool_call_response", "tool_result", "tool_return", "tool_error", "retry_prompt", "toolResult"),
        *("function_response", "functionResponse", "function_call_result"),
        *(f"{call}_output" for call in _ITEM_CALLS),
    )
)
_EMPTY = ("cachePoint", "cache_point", "step_start", "thought_signature", "thoughtSignature")
_PROVIDER_RUN = ("_call", "tool_use", "tool_result", "_response", "executable_code", "execution_result")
_IDS = ("call_id", "callId", "tool_call_id", "toolCallId", "tool_use_id", "toolUseId", "id")
_NAMES = ("name", "toolName", "tool_name", "tool.name")
_ARGUMENTS = ("arguments", "args", "input", "tool.args", "action", "operation")
_RESPONSES = ("response", "result", "output", "content", "error")
# Gemini and Bedrock name a block's type by its only key.
_KEYED = ("function_call", "functionCall", "toolUse", "function_response", "functionResponse", "toolResult")


def held(record: Mapping[str, Any], keys: tuple[str, ...]) -> Any:
    """The first of these keys' values that is not null; else null if one is recorded so; else UNSET."""
    found = UNSET
    for key in keys:
        if key in record and (found := record[key]) is not None:
            break
    return found


def word(record: Mapping[str, Any], keys: tuple[str, ...]) -> str | None:
    value = held(record, keys)
    if type(value) is str:
        return value or None
    return str(value) if value and isinstance(value, (str, int)) else None


def opaque(what: str, role: Role = "user") -> Part:
    return Part(kind="opaque", role=role, content=what)


def said(content: Any, role: Role) -> Part:
    return Part(kind="text", role=role, content=opened(content))


def call(block: Block) -> Part:
    inner = block.get("function") or block.get("custom")
    fields = inner if isinstance(inner, dict) else block
    kind, call_id = word(block, ("type",)), word(block, _IDS)
    if call_id and call_id.startswith("fc_") and "call_id" not in block:
        call_id = None  # OpenLLMetry records a Responses API item's own id, which no result names
    return Part(
        kind="call",
        role="assistant",
        content=opened(held(fields, _ARGUMENTS)),
        call_id=call_id,
        tool=word(fields, _NAMES) or (kind if kind in _BUILT_IN else None),
    )


def result(block: Block, content: Any) -> list[Part]:
    """A result, followed by an opaque part for each image or file in it."""
    found = unwrapped(content)
    flagged = block.get("is_error") is True or block.get("isError") is True or block.get("status") == "error"
    part = Part(
        kind="result",
        role="tool",
        content=found.value,
        call_id=word(block, _IDS) or found.call_id,
        tool=word(block, _NAMES),
        is_error=flagged or found.is_error,
    )
    return [part, *(opaque(name, "tool") for name in found.media)]


def is_exchange(block: Any) -> bool:
    """Whether a block is a call or a result."""
    return isinstance(block, dict) and ((kind := _typed(block)[0]) in _CALLS or kind in _RESULTS)


def is_result(block: Any) -> bool:
    return isinstance(block, dict) and _typed(block)[0] in _RESULTS


def is_known(block: Block) -> bool:
    """Whether an object is beyond doubt a content block, and not someone's data."""
    kind, fields = _typed(block)
    if kind in _TEXT:
        return block.keys() <= {"type", "text", "content", "cache_control", "annotations"}
    return is_exchange(block) or bool(media_name(kind) and ("source" in fields or kind in fields))


def parts(block: Block, role: Role) -> list[Part]:
    kind, fields = _typed(block)
    if kind in _TEXT:
        text = held(fields, ("text", "content", "refusal"))
        if text == "" or (text is None and role == "assistant"):
            return []
        return [said(UNSET if text is None else text, "system" if kind == "system_prompt" else role)]
    if kind in _CALLS:
        return [call(fields)]
    if kind in _RESULTS:
        failed = {"is_error": True} if kind in ("tool_error", "retry_prompt") else {}
        return result(fields | failed, held(fields, _RESPONSES))
    if kind in _REASONING:
        return _reasoning(fields)
    if kind in _EMPTY:
        return []
    return [opaque(_unreadable(kind, block), "assistant" if kind.endswith("_call") else role)]


def _typed(block: Block) -> tuple[str, Block]:
    """A block's type, and the object that holds its fields."""
    kind = block.get("type") or block.get("part_kind")
    if isinstance(kind, str):
        return kind.replace("-", "_"), block
    for key in _KEYED:
        if isinstance(fields := block.get(key), dict):
            return key, {"args": {}, **fields} if key.startswith("function") else fields
    if block.get("text") is not None:
        return "reasoning" if block.get("thought") else "text", block
    if "toolName" in block or "tool.name" in block or "function" in block:
        return "tool_call", block
    return next((key for key, value in block.items() if value is not None), ""), block


def _reasoning(block: Block) -> list[Part]:
    """Encrypted reasoning is no gap: it is the model's own work on a context that is recorded."""
    keys = ("text", "thinking", "content", "reasoning")
    texts = [leaf for path, leaf in leaves(block) if path[-1] in keys and leaf and isinstance(leaf, str)]
    return [Part(kind="reasoning", role="assistant", content=text) for text in texts]


def _unreadable(kind: str, block: Block) -> str:
    if name := media_name(kind) or media_name(kind.replace("_", "-")):
        return name
    if kind.endswith(_PROVIDER_RUN):
        return f"a tool that the provider ran ({word(block, _NAMES) or kind[:40]})"
    if kind in ("item_reference", "compaction"):
        return "history that the provider keeps"
    return f"a part of an unknown type ({kind[:40] or 'none given'})"
