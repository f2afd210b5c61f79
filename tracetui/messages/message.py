"""One message, to parts."""

from typing import Any

from msgspec import UNSET

from tracetui.messages import blocks, prose
from tracetui.messages.blocks import Block, held, opaque, said, word
from tracetui.model import Part, Role
from tracetui.payloads import parsed

ROLES: dict[str, Role] = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "chatbot", "agent", "tool-call", "tool_call"), "assistant"),
    **dict.fromkeys(("tool", "function", "ipython", "tool-response", "tool_response"), "tool"),
}
_CONTENT = ("parts", "content", "contents", "blocks", "text")
_CALL_LISTS = ("tool_calls", "toolCalls", "invalid_tool_calls")
_ATTACHMENTS = ("audio", "images", "files", "attachments", "experimental_attachments")
_CALL_KEYS = (*_CALL_LISTS, "function_call")
_SAYING = frozenset((*_CONTENT, *_CALL_KEYS))
_PLAIN = frozenset(("role", "content", "parts", "finish_reason"))
_MAX_WRAPPERS = 4


def is_message(value: Any) -> bool:
    """Whether a value is a chat message, or an item that stands beside messages in a Responses API list."""
    if not isinstance(value, dict):
        return False
    message = _bare(value)
    if _role(message):
        return not _SAYING.isdisjoint(message)
    return "call_id" in message and blocks.is_exchange(message)


def parts_of(value: Any, default: Role = "user", *, written: bool = False) -> list[Part]:
    """The parts of a message. `written` says that it is a model's output, whose prose is only prose."""
    if isinstance(value, dict):
        pass
    elif isinstance(value, list) and len(value) == 2 and isinstance(value[0], str) and value[0] in ROLES:
        value = {"role": value[0], "content": value[1]}
    elif isinstance(value, str):
        value = _from_repr(value) or {"role": default, "content": value}
    else:
        return [opaque("a message that cannot be read", default)]
    message = _bare(value)
    role = _role(message)
    if role is None:
        if "role" not in message and _is_block(message):
            return blocks.parts(message, default)
        if message.get("role"):
            return [
                opaque(f"a message with an unknown role ({(word(message, ('role',)) or '?')[:40]})", default)
            ]
        role = "tool" if "tool_call_id" in message else default
    content = held(message, _CONTENT)
    if role == "tool":
        return _results(message, content)
    found = _content(content, role, written)
    if not _PLAIN.issuperset(message):
        found += _beside_content(message, role)
    if not found and role != "assistant":
        return [said(UNSET if content in (UNSET, None, []) else "", role)]
    return _without_repeats(found) if len(found) > 1 else found


def _from_repr(text: str) -> Block | None:
    """Instrumentation that cannot serialise a message object writes its repr."""
    message = parsed(f"Message({text})" if text.startswith("role=") else text)
    return message if is_message(message) else None


def _bare(message: Block) -> Block:
    """Take off LangChain's serialisation, and the choice or candidate around a reply."""
    for _ in range(_MAX_WRAPPERS):
        if "role" in message and not isinstance(message.get("content"), dict):
            break
        if isinstance(kwargs := message.get("kwargs"), dict):
            class_path = message.get("id")
            message = (
                {"type": class_path[-1], **kwargs} if isinstance(class_path, list) and class_path else kwargs
            )
        elif isinstance(data := message.get("data"), dict) and _role(message):
            message = {**data, "type": message["type"]} if "type" in message else data
        elif isinstance(inner := message.get("message"), dict):
            message = inner
        elif isinstance(inner := message.get("content"), dict) and isinstance(inner.get("parts"), list):
            message = {"role": message.get("role"), **inner}
        else:
            break
    return message


def _role(message: Block) -> Role | None:
    name = message.get("role")
    if name is None and message.get("type") != "function":
        name = message.get("type")
    if not isinstance(name, str):
        return None
    if name in ROLES:
        return ROLES[name]
    return ROLES.get(name.strip().rpartition(".")[2].lower().removesuffix("chunk").removesuffix("message"))


def _is_block(message: Block) -> bool:
    if message.get("type") in ("message", "Generation", "ChatGeneration"):
        return False
    return "type" in message or not any(key in message for key in (*_CONTENT, *_CALL_LISTS, "tool_call_id"))


def _content(content: Any, role: Role, written: bool) -> list[Part]:
    if content is UNSET or content is None:
        return []
    if isinstance(content, str) and content.startswith("[{") and _are_blocks(inner := parsed(content)):
        content = inner
    found = []
    for block in content if isinstance(content, list) else [content]:
        text = _text_in(block)
        if text is None and isinstance(block, dict) and (isinstance(content, list) or "type" in block):
            found += blocks.parts(block, role)
        elif text is None:
            found.append(said(block, role))
        elif text:
            found += [said(text, role)] if written else prose.parts(text, role)
    return found


def _text_in(block: Any) -> str | None:
    if (
        isinstance(block, dict)
        and block.get("type") in ("text", "input_text", None)
        and not block.get("thought")
    ):
        block = block.get("text", block.get("content"))
    return block if isinstance(block, str) else None


def _are_blocks(value: Any) -> bool:
    """Tell content blocks that were written as JSON text from JSON that someone typed or pasted."""
    return (
        isinstance(value, list)
        and all(isinstance(item, dict) for item in value)
        and any(map(blocks.is_known, value))
    )


def _results(message: Block, content: Any) -> list[Part]:
    listed = parsed(content) if isinstance(content, str) and content.startswith('[{"tool') else content
    if isinstance(listed, list) and any(map(blocks.is_result, listed)):
        return _content(listed, "tool", written=True)
    if message.get("role") in ("tool-response", "tool_response"):
        return [
            result
            for part in _content(content, "tool", written=False)
            for result in (blocks.result({}, part.content) if part.kind == "text" else [part])
        ]
    # A message's `id` is its own where it also names its call.
    return blocks.result({**message, "id": None} if "type" in message else message, content)


def _beside_content(message: Block, role: Role) -> list[Part]:
    """What OpenAI's format keeps outside the content: calls, reasoning, a refusal, sound."""
    extra = message.get("additional_kwargs")
    if isinstance(extra, dict):
        message = extra | {key: value for key, value in message.items() if value}
    found = []
    if reasoning := word(message, ("reasoning_content", "reasoning")):
        found.append(Part(kind="reasoning", role="assistant", content=reasoning))
    if refusal := word(message, ("refusal",)):
        found.append(said(refusal, "assistant"))
    if not message.keys().isdisjoint(_ATTACHMENTS):
        found += [opaque("an attachment", role) for key in _ATTACHMENTS if message.get(key)]
    for key in _CALL_KEYS:
        if key in message and (listed := parsed(message[key])):
            found += [
                blocks.call(call) if isinstance(call, dict) else opaque("a call that cannot be read", role)
                for call in (listed if isinstance(listed, list) else [listed])
            ]
    return found


def _without_repeats(parts: list[Part]) -> list[Part]:
    """LangChain lists a call both as a content block and under `tool_calls`."""
    kept: list[Part] = []
    calls: dict[str, Part] = {}
    for part in parts:
        if part.kind == "call" and part.call_id:
            earlier = calls.setdefault(part.call_id, part)
            if earlier is not part and earlier.tool == part.tool and earlier.content in (part.content, {}):
                earlier.content = part.content
                continue
        kept.append(part)
    return kept
