"""Small conversations and span lists, for tests that state a run in a few lines."""

import json

from tracetui import formats, provenance
from tracetui.assembly import build_run


def says(role, text):
    return [{"role": role, "content": text}]


def calls(tool, arguments, result):
    function = {"name": tool, "arguments": json.dumps(arguments)}
    return [
        {"role": "assistant", "tool_calls": [{"id": "call_0", "type": "function", "function": function}]},
        {
            "role": "tool",
            "tool_call_id": "call_0",
            "content": result if isinstance(result, str) else json.dumps(result),
        },
    ]


def finds(result):
    return calls("look_up", {}, result)


def fails(field, value, error=None, **others):
    return calls("act", {**others, field: value}, f"Error: {error or f'invalid {field} {value}'}")


def conversation(*turns):
    messages = says("user", "Please help.") + [message for turn in turns for message in turn]
    return build_run(formats.decode(json.dumps({"messages": messages}).encode()))


def walked(*turns, **start):
    return provenance.walk(conversation(*turns), **start)


def span(span_id, parent=None, start=0, end=None, error=None, name=None, **attributes):
    """A record of the span format. Keyword names stand for attributes, with `__` for a dot."""
    return {
        "name": name or span_id,
        "trace_id": "t",
        "span_id": span_id,
        "parent_span_id": parent,
        "start_time": 1_800_000_000_000_000_000 + start,
        "end_time": 1_800_000_000_000_000_000 + (start + 1 if end is None else end),
        "status": {"code": "OK"} if error is None else {"code": "ERROR", "message": error},
        "attributes": {key.replace("__", "."): value for key, value in attributes.items()},
    }


def run_of(*records):
    return build_run([one for record in records for one in formats.decode(json.dumps(record).encode())])
