"""Whether a span failed, and its error's text with no stack trace."""

import re

from tracetui.messages import word
from tracetui.model import Span

_STATUS_KEYS = ("gen_ai.tool.status", "tool.status")
ERROR_KEYS = ("error.type", *_STATUS_KEYS)
"""Attributes that can fail a span whose status does not."""

# LangGraph and pydantic-ai raise these to pause or to hand over, and the instrumentation records them.
_CONTROL_FLOW = ("GraphInterrupt", "ParentCommand", "CallDeferred", "ApprovalRequired")
_STACK = r"Traceback \(most recent call last\)|\n\s+at \S.*:\d+|\n\s+File \""


def error_of(span: Span, is_call: bool) -> str | None:
    """Only a tool or model call fails without saying so in its status: other spans log what they catch."""
    attributes = span.attributes
    if span.status != "error" and not (is_call and (span.events or attributes.keys() & ERROR_KEYS)):
        return None
    raised = next((e.attributes for e in reversed(span.events) if e.name == "exception"), None)
    named = word(attributes, ("error.type",))
    if span.status != "error":
        flagged = "error" in map(attributes.get, _STATUS_KEYS)
        # An exception on a span that was then marked OK was handled.
        if not flagged and (span.status == "ok" or not (named or raised is not None)):
            return None
    fields = raised or attributes
    kind = (word(fields, ("exception.type",)) or named or "").rpartition(".")[2]
    if kind in _CONTROL_FLOW or span.status_message.startswith(_CONTROL_FLOW):
        return None
    said = _without_stack(word(fields, ("exception.message",)) or "")
    status = _without_stack(span.status_message or word(attributes, ("error.message",)) or "")
    message = said or status
    return message if kind in message else f"{kind}: {message}".removesuffix(": ")


def _without_stack(text: str) -> str:
    """Of a bare Python traceback, the last line is the error."""
    before = re.split(_STACK, text, maxsplit=1)[0].strip()
    return before or text.strip().rpartition("\n")[2]
