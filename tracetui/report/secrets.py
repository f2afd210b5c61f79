"""Removes credentials from a walk before any of it is written out."""

from typing import Any

import msgspec

from tracetui.plain import is_secret_key, masked, shorten, without
from tracetui.provenance.answer import Place, Walk

_LONGEST = 2000
_NOT_TEXT = frozenset(("kind", "link", "state", "verdict", "status", "role"))


def masked_walk(walk: Walk) -> Walk:
    """A value that stands under a credential's name anywhere is hidden everywhere, in sentences too."""
    places: list[Place] = [walk.symptom, *walk.suspects, *walk.path, *walk.forward]
    places += [branch for hop in walk.path for branch in hop.branches]
    places += [source for candidate in walk.candidates for source in candidate.sources]
    hidden = {p.value for p in places if p.value and p.field and is_secret_key(p.field)}
    if walk.symptom.value in hidden or masked(walk.symptom.value or "") != (walk.symptom.value or ""):
        # Another spelling of a credential, or a near miss of one, gives it away as well.
        hidden |= {p.value for p in walk.path if p.value} | {o for c in walk.candidates for o in c.operands}
    # A sentence quotes only the start of a long value.
    secrets = {s for text in hidden for s in (text, text[:199], text[:80])}
    cleaned: dict[str, str] = {}

    def clean(text: str) -> str:
        if text not in cleaned:
            cleaned[text] = shorten(masked(without(text[: _LONGEST * 2], secrets)), _LONGEST)
        return cleaned[text]

    data = msgspec.to_builtins(walk, enc_hook=str)
    stack: list[Any] = [data]
    while stack:
        holder = stack.pop()
        for key, item in holder.items() if isinstance(holder, dict) else enumerate(holder):
            if isinstance(item, dict | list):
                stack.append(item)
            elif isinstance(item, str) and key not in _NOT_TEXT:
                holder[key] = clean(item)
    return msgspec.convert(data, Walk)
