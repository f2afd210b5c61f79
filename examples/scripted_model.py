"""A stand-in for a model: an OpenAI-compatible server on loopback that gives fixed replies."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from typing import Any

Reply = str | list[tuple[str, dict[str, Any]]]
"""What the model says, or the tools that it calls with their arguments."""


@contextmanager
def scripted_model(replies: list[Reply], pause: float = 0.0) -> Iterator[str]:
    """Yields the base URL. Each request gets the next reply, whatever it asks."""
    remaining, call_ids = iter(replies), (f"call_{number}" for number in count(1))

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            time.sleep(pause)
            content_type, body = _completion(request, _message(next(remaining), call_ids))
            self.send_response(200)
            self.send_header("Content-Type", content_type)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()


def _message(reply: Reply, call_ids: Iterator[str]) -> dict[str, Any]:
    if isinstance(reply, str):
        return {"role": "assistant", "content": reply}
    functions = [{"name": name, "arguments": json.dumps(arguments)} for name, arguments in reply]
    calls = [
        {"index": index, "id": next(call_ids), "type": "function", "function": function}
        for index, function in enumerate(functions)
    ]
    return {"role": "assistant", "content": None, "tool_calls": calls}


def _completion(request: dict[str, Any], message: dict[str, Any]) -> tuple[str, str]:
    choice = {"index": 0, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
    usage = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}
    head = {"id": "scripted", "created": int(time.time()), "model": request["model"], "usage": usage}
    if request.get("stream"):
        chunk = head | {"object": "chat.completion.chunk", "choices": [choice | {"delta": message}]}
        return "text/event-stream", f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n"
    whole = head | {"object": "chat.completion", "choices": [choice | {"message": message}]}
    return "application/json", json.dumps(whole)
