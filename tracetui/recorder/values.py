"""Turns a harness's values into what is written: canonical JSON, hashed whole, then redacted and clipped."""

import json
from collections.abc import Callable, Iterator
from hashlib import sha256
from typing import Any

import msgspec

from tracetui.payloads import field_name, leaves, opened

Redact = Callable[[str, Any], Any]

# The standard encoder, because msgspec writes NaN as null, and a NaN is often the very fault.
_encode = json.JSONEncoder(sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode


def plain(value: Any) -> Any:
    """A copy in JSON's own types. Raises for a value that has no such form."""
    return msgspec.to_builtins(value, str_keys=True, enc_hook=_unwrapped)


def _unwrapped(value: Any) -> Any:
    for method in ("model_dump", "tolist", "__fspath__"):  # pydantic, numpy, paths
        if hasattr(value, method):
            return getattr(value, method)()
    if hasattr(value, "keys"):
        return dict(value)
    for kind in (str, int, float):
        if isinstance(value, kind):
            return kind(value)
    raise TypeError(f"a {type(value).__name__} has no JSON form")


def canonical(value: Any) -> bytes:
    # The escape that Python gives a lone surrogate is also JSON's.
    return _encode(value).encode(errors="backslashreplace")


def digest(data: bytes) -> str:
    return f"sha256:{sha256(data).hexdigest()}"


def redacted_copy(data: bytes, redact: Redact) -> bytes:
    """`data` itself if the hook changes nothing. JSON inside strings is opened, so that it hides no field."""
    top = [opened(json.loads(data))]
    changed = False
    for (path, leaf), (holder, key) in list(zip(leaves(top), _slots(top), strict=True)):
        kept = redact(field_name(path[1:]), leaf)
        if kept is not leaf and kept != leaf:
            holder[key], changed = kept, True
    return canonical(plain(top[0])) if changed else data


def _slots(top: list[Any]) -> Iterator[tuple[Any, Any]]:
    """Where each leaf is kept. Its path does not say: the value of a pair goes by the name beside it."""
    pending: list[tuple[Any, Any]] = [(top, 0)]
    while pending:
        holder, key = pending.pop()
        item = holder[key]
        if isinstance(item, dict | list):
            pending += [(item, k) for k in reversed(item if isinstance(item, dict) else range(len(item)))]
        else:
            yield holder, key


def clipped_copy(data: bytes, limit: int) -> bytes:
    """The start of a value's text, as a string."""
    text = json.loads(data) if data.startswith(b'"') else data.decode()
    return canonical(text.encode(errors="backslashreplace")[:limit].decode(errors="ignore"))


def shows_all(shown: Any, value: Any) -> bool:
    """Whether what the model was given holds the whole result, however it was spelled or wrapped."""
    shown, value = plain(shown), plain(value)
    if shown == value:
        return True
    from tracetui.contract.cuts import compare

    return compare(*(opened(json.loads(json.dumps(side))) for side in (shown, value))) == "whole"
