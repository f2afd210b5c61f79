"""The one reader of chat messages, whichever provider or framework spelled them.

Whatever the model saw and we cannot read comes out as an `opaque` part, and content that was not
recorded as a part with no content, so that nothing is ever dropped in silence.
"""

from tracetui.messages.blocks import held, opaque, word
from tracetui.messages.bodies import request, response, schemas, settings, system
from tracetui.messages.envelopes import unwrapped
from tracetui.messages.message import is_message, parts_of

__all__ = [
    "held",
    "is_message",
    "opaque",
    "parts_of",
    "request",
    "response",
    "schemas",
    "settings",
    "system",
    "unwrapped",
    "word",
]
