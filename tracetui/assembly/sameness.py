"""When two payloads, written down by different layers, are the same."""

from typing import Any

from msgspec import UNSET

from tracetui.payloads import leaves


def fingerprint(payload: Any) -> frozenset[Any]:
    """Equal for equal payloads, whatever the order of their keys and however their numbers are typed."""
    return frozenset(leaves(payload)) if payload is not UNSET else frozenset([UNSET])


def same_arguments(asked: Any, received: Any) -> bool:
    """A tool span may leave out the names of its arguments, or add their defaults."""
    if asked is UNSET or received is UNSET:
        return False
    if isinstance(asked, dict) and isinstance(received, dict):
        return asked == received or (bool(asked) and all(received.get(k, UNSET) == asked[k] for k in asked))
    return [str(value) for _, value in leaves(asked)] == [str(value) for _, value in leaves(received)]
