"""Recorded values and steps as a verdict quotes them: short, and with credentials masked."""

import json
from typing import Any

from tracetui.model import Step
from tracetui.payloads import field_name, leaves
from tracetui.plain import is_secret_key, masked, shorten

_LENGTH = 80


def quoted(value: Any, key: str = "") -> str:
    """Masked before it is shortened, because half a credential no longer has its shape."""
    if not isinstance(value, dict | list) or not value:
        shown = value[: _LENGTH * 8] if isinstance(value, str) else value
        return shorten(masked(json.dumps(shown, ensure_ascii=False, default=str), key), _LENGTH)
    text = ""
    for path, leaf in leaves(value):
        name = field_name(path)
        secret = next((part for part in (key, *path) if is_secret_key(str(part))), "")
        named = isinstance(value, dict) or len(path) > 1
        text += f"{', ' if text else ''}{masked(name) + ': ' if named else ''}{quoted(leaf, str(secret))}"
        if len(text) > _LENGTH:
            break
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    return opening + shorten(text, _LENGTH) + closing


def called(step: Step) -> str:
    return f"step {step.number}" if step.number is not None else f"{step.name} span {step.span.span_id}"


def ranges(numbers: list[int]) -> str:
    """`1-4 7 8` for 1, 2, 3, 4, 7 and 8."""
    runs: list[list[int]] = []
    for number in sorted(set(numbers)):
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    return " ".join(str(a) if a == b else f"{a}{'-' if b > a + 1 else ' '}{b}" for a, b in runs)
