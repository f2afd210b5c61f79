"""A history in each provider's message shapes."""

import json
from typing import Any

from ..story import Call, Turn, Words

Entry = Words | Turn | Call
Message = dict[str, Any]
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="


def dumps(value: Any) -> str:
    return json.dumps(value, default=float)


def outcome(call: Call) -> Any:
    """What the model is told of a call."""
    return call.result if call.error is None else f"Error: {call.error}"


def outcome_text(call: Call) -> str:
    return outcome(call) if isinstance(outcome(call), str) else dumps(outcome(call))


def openai(entry: Entry) -> Message:
    if isinstance(entry, Call):
        return {"role": "tool", "tool_call_id": entry.call_id, "content": outcome_text(entry)}
    if isinstance(entry, Turn):
        requests = [{"id": c.call_id, "type": "function", "function": _function(c)} for c in entry.calls]
        return {"role": "assistant"} | ({"tool_calls": requests} if requests else {"content": entry.text})
    image = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{PIXEL}"}}
    return {
        "role": "user",
        "content": [{"type": "text", "text": entry.text}, image] if entry.image else entry.text,
    }


def openai_functions(entry: Entry) -> Message:
    """The shape from before call ids."""
    if isinstance(entry, Call):
        return {"role": "function", "name": entry.tool, "content": outcome_text(entry)}
    if isinstance(entry, Turn) and entry.calls:
        return {"role": "assistant", "content": None, "function_call": _function(entry.calls[0])}
    return openai(entry)


def _function(call: Call) -> dict[str, str]:
    return {"name": call.tool, "arguments": dumps(call.arguments)}


def anthropic(entry: Entry) -> Message:
    if isinstance(entry, Call):
        content = outcome_text(entry) if entry.error is None else entry.error
        block = {"type": "tool_result", "tool_use_id": entry.call_id, "content": content}
        return {"role": "user", "content": [block | {"is_error": entry.error is not None}]}
    text = [{"type": "text", "text": entry.text}]
    if isinstance(entry, Turn):
        uses = [
            {"type": "tool_use", "id": c.call_id, "name": c.tool, "input": c.arguments} for c in entry.calls
        ]
        return {"role": "assistant", "content": uses or text}
    image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": PIXEL}}
    return {"role": "user", "content": text + [image] * entry.image}


def genai(entry: Entry) -> Message:
    if isinstance(entry, Call):
        part = {"type": "tool_call_response", "id": entry.call_id, "response": outcome(entry)}
        return {"role": "tool", "parts": [part]}
    text = [{"type": "text", "content": entry.text}]
    if isinstance(entry, Turn):
        calls = [
            {"type": "tool_call", "id": c.call_id, "name": c.tool, "arguments": c.arguments}
            for c in entry.calls
        ]
        return {"role": "assistant", "parts": calls or text}
    image = {"type": "blob", "modality": "image", "mime_type": "image/png", "content": PIXEL}
    return {"role": "user", "parts": text + [image] * entry.image}


def vercel(entry: Entry) -> Message:
    if isinstance(entry, Call):
        output = {"type": "json" if entry.error is None else "error-text", "value": outcome(entry)}
        part = {"type": "tool-result", "toolCallId": entry.call_id, "toolName": entry.tool, "output": output}
        return {"role": "tool", "content": [part]}
    text = [{"type": "text", "text": entry.text}]
    if isinstance(entry, Turn):
        calls = [
            {"type": "tool-call", "toolCallId": c.call_id, "toolName": c.tool, "input": c.arguments}
            for c in entry.calls
        ]
        return {"role": "assistant", "content": calls or text}
    return {
        "role": "user",
        "content": text + [{"type": "file", "mediaType": "image/png", "data": PIXEL}] * entry.image,
    }


def gemini(entry: Entry) -> Message:
    if isinstance(entry, Call):
        response = {"id": entry.call_id, "name": entry.tool, "response": gemini_response(entry)}
        return {"role": "user", "parts": [{"function_response": response}]}
    text = [{"text": entry.text}]
    if isinstance(entry, Turn):
        calls = [
            {"function_call": {"id": c.call_id, "name": c.tool, "args": c.arguments}} for c in entry.calls
        ]
        return {"role": "model", "parts": calls or text}
    return {
        "role": "user",
        "parts": text + [{"inline_data": {"mime_type": "image/png", "data": PIXEL}}] * entry.image,
    }


def gemini_response(call: Call) -> dict[str, Any]:
    return outcome(call) if isinstance(outcome(call), dict) else {"result": outcome(call)}


def bedrock(entry: Entry) -> list[Message]:
    """A message's content blocks, as Strands records them."""
    if isinstance(entry, Call):
        status = "success" if entry.error is None else "error"
        content = [{"text": outcome_text(entry)}]
        return [{"toolResult": {"toolUseId": entry.call_id, "status": status, "content": content}}]
    text = [{"text": entry.text}]
    if isinstance(entry, Turn):
        uses = [
            {"toolUse": {"toolUseId": c.call_id, "name": c.tool, "input": c.arguments}} for c in entry.calls
        ]
        return uses or text
    return text + [{"image": {"format": "png", "source": {"bytes": PIXEL}}}] * entry.image
