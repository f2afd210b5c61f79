"""A tool's own result, out of the envelopes that frameworks and providers put around it."""

from typing import Any

from msgspec import UNSET, Struct

from tracetui.payloads import opened

_TEXT_TYPES = ("text", "input_text", "output_text")
_MEDIA = {
    **dict.fromkeys(("image", "image_url", "input_image", "image-url", "image-data", "media"), "an image"),
    **dict.fromkeys(
        ("computer_screenshot", "binary", "blob", "inline_data", "inlineData"), "an image or file"
    ),
    **dict.fromkeys(("file", "input_file", "file-data", "file-url", "document", "document-url"), "a file"),
    **dict.fromkeys(("file_data", "fileData", "uri"), "a file"),
    **dict.fromkeys(("audio", "input_audio", "audio-url", "video", "video-url"), "a recording"),
}
# A tool's own record may well have the type "file"; a block also says where its bytes are.
_MEDIA_FIELDS = frozenset(("source", "data", "image_url", "file_id", "file_data", "base64", "bytes", "file"))
_TYPED_OUTPUTS = ("json", "text", "content", "error-text", "error-json")


class Result(Struct):
    value: Any
    is_error: bool = False
    call_id: str | None = None
    media: list[str] = []
    """Images and files in the result. Each stands in `value` as a few words, not as its bytes."""


def media_name(kind: str) -> str | None:
    return _MEDIA.get(kind)


def unwrapped(raw: Any) -> Result:
    result = Result(opened(raw))
    while isinstance(result.value, dict | list) and (inner := _inside(result.value, result)) is not UNSET:
        result.value = inner
    if (
        isinstance(result.value, str)
        and result.value.startswith("data:")
        and ";base64," in result.value[:100]
    ):
        result.value = f"({_MEDIA['blob']})"
        result.media.append(_MEDIA["blob"])
    return result


def _inside(value: dict[str, Any] | list[Any], result: Result) -> Any:
    """What one envelope holds, noting on `result` what else it says. UNSET if this is no envelope."""
    if isinstance(value, list):
        return _from_blocks(value, result)
    kind = value.get("type")
    if value.keys() == {"output", "kwargs"}:  # OpenLLMetry's record of a LangChain callback
        return value["output"]
    if kind is None and "content" not in value and "update" not in value:
        return UNSET
    if kind in _TYPED_OUTPUTS and "value" in value and value.keys() <= {"type", "value", "providerOptions"}:
        result.is_error |= kind.startswith("error")
        return value["value"]
    if kind in _TEXT_TYPES and "text" in value and value.keys() <= {"type", "text", "annotations", "meta"}:
        return value["text"]
    if kind == "constructor" and "lc" in value:
        return value.get("kwargs", UNSET)
    if kind == "tool" and isinstance(value.get("data"), dict) and "tool_call_id" in value["data"]:
        return value["data"]
    if "content" in value and ("tool_call_id" in value or "toolUseId" in value):
        result.is_error |= value.get("status") == "error"
        result.call_id = str(value.get("tool_call_id") or value.get("toolUseId") or "") or None
        return value["content"]
    if "goto" in value and isinstance(update := value.get("update"), dict):  # LangGraph's Command
        messages = update.get("messages")
        return messages[-1] if isinstance(messages, list) and messages else UNSET
    return _from_mcp(value, result)


def _from_mcp(value: dict[str, Any], result: Result) -> Any:
    keys = {"content", "isError", "is_error", "structuredContent", "structured_content", "meta", "_meta"}
    if not (value.keys() <= keys and isinstance(value.get("content"), list)):
        return UNSET
    inner = _from_blocks(value["content"], result)
    if inner is UNSET:
        return UNSET
    result.is_error |= bool(value.get("isError") or value.get("is_error"))
    structured = value.get("structuredContent") or value.get("structured_content")
    return inner if structured in (None, inner, {"result": inner}) else [inner, structured]


def _from_blocks(blocks: list[Any], result: Result) -> Any:
    contents, media = [], []
    for block in blocks:
        if not isinstance(block, dict) or not block:
            return UNSET
        kind = block.get("type")
        if kind in _TEXT_TYPES and ("text" in block or block.keys() == {"type", "content"}):
            contents.append(block.get("text", block.get("content")))
        elif len(block) == 1 and ("text" in block or "json" in block):
            contents.append(block.get("text", block.get("json")))
        elif name := _media_in(block):
            contents.append(f"({name})")
            media.append(name)
        else:
            return UNSET
    result.media += media
    return UNSET if not contents else contents[0] if len(contents) == 1 else contents


def _media_in(block: dict[str, Any]) -> str | None:
    kind, body = next(iter(block.items())) if len(block) == 1 else (block.get("type"), block)
    is_block = isinstance(kind, str) and isinstance(body, dict) and not _MEDIA_FIELDS.isdisjoint(body)
    return _MEDIA.get(str(kind)) if is_block else None
