"""Answers as text, Markdown and JSON: masked, and safe to print and to paste."""

import json
from typing import Any


def json_line(record: Any) -> str:
    """ASCII only, so that no terminal or locale can misread it."""
    return json.dumps(record, default=str).replace("\x7f", "\\u007f")
