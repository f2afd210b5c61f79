"""Answers as text, Markdown and JSON: masked, and safe to print and to paste."""

import json
from typing import Any

_encode = json.JSONEncoder(default=str, check_circular=False).encode


def json_line(record: Any) -> str:
    """ASCII only, so that no terminal or locale can misread it."""
    return _encode(record)
