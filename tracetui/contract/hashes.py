"""Finds hashes that contradict their values, or each other."""

import json
from collections.abc import Hashable, Iterator
from itertools import product
from typing import Any

from msgspec import UNSET

from tracetui.contract.answer import Flag
from tracetui.contract.coverage import hash_of, is_whole
from tracetui.contract.quoting import called
from tracetui.model import Step

_SCHEMES = ("md5", "sha1", "sha224", "sha256", "sha384", "sha512")
_SIDES = (("arguments", "tool.input", "arguments_hash"), ("result", "tool.output", "result_hash"))


def contradictions(tools: list[Step]) -> Iterator[tuple[Step, Flag]]:
    first_with: dict[Hashable, tuple[Step, Any]] = {}
    for step, (side, key, fact) in product(tools, _SIDES):
        digest, value = hash_of(getattr(step.facts, fact)), step.span.attributes.get(key, UNSET)
        shortened = side == "result" and (step.facts.truncated or step.facts.clipped)
        if not digest or shortened or not is_whole(value) or any(gap.field == side for gap in step.gaps):
            continue
        if _refutes(digest, value):
            yield step, Flag("hash_mismatch", f"{digest[:23]} is not the hash of its {side}")
            continue
        text = json.dumps(value, sort_keys=True)
        other, other_text = first_with.setdefault((side, step.name, "hash", digest), (step, text))
        if other_text != text and other.span.attributes[key] != value:
            yield step, Flag("hash_mismatch", f"same hash as {called(other)}, but other {side}")
        # A hash may also cover the idempotency key, and depend on the order of the keys.
        call = (side, step.name, json.dumps(value), repr(step.facts.idempotency_key))
        other, other_digest = first_with.setdefault(call, (step, digest))
        if other_digest != digest:
            yield step, Flag("hash_mismatch", f"same {side} as {called(other)}, but another hash")


def _refutes(digest: str, value: Any) -> bool:
    """Only a hash that names its scheme is checked. It may be shortened, and of any usual spelling."""
    scheme, _, digits = digest.lower().partition(":")
    if scheme not in _SCHEMES or not digits or digits.strip("0123456789abcdef"):
        return False
    import hashlib

    hashed = (hashlib.new(scheme, text.encode(errors="backslashreplace")) for text in _spellings(value))
    return not any(one.hexdigest().startswith(digits) for one in hashed)


def _spellings(value: Any) -> Iterator[str]:
    for sort, separators, escape in product((True, False), ((",", ":"), (", ", ": ")), (False, True)):
        yield json.dumps(value, sort_keys=sort, separators=separators, ensure_ascii=escape)
    yield str(value)
