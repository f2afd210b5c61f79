"""The attributes that a span's own code set, as against those that instrumentation did."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from tracetui.payloads import opened

_INSTRUMENTATION = (
    *(
        "gen_ai.",
        "llm.",
        "ai.",
        "openinference.",
        "traceloop.",
        "mlflow.",
        "langfuse.",
        "gcp.vertex.",
        "logfire.",
    ),
    *("span_data.", "transcript.", "pydantic_ai.", "langsmith.", "graph.", "agent.", "agno.", "event_loop."),
    *("tool.", "tool_", "input.", "output.", "step.", "state.", "pins.", "run.", "record.", "tracetui."),
    *("error.", "exception.", "otel.", "code.", "thread.", "telemetry.", "span.", "internal.", "sampler."),
    *(
        "retrieval.",
        "session.",
        "operation.",
        "resource.",
        "metadata",
        "tag.",
        "server.",
        "net.",
        "network.",
        "client.",
    ),
)
_NOT_VALUES = (
    "span_id",
    "trace_id",
    "request_id",
    "_ms",
    "_ns",
    "tokens",
    "timestamp",
    "_time",
    "stacktrace",
)


# Where and for whom a span ran. On a tool's span they say nothing of its result.
_CIRCUMSTANCES = (
    *("user.", "enduser.", "app.", "service.", "deployment.", "host.", "process.", "k8s.", "cloud."),
    *("http.", "url.", "db.", "rpc.", "mcp.", "jsonrpc.", "messaging.", "invocation_params"),
)


def own_attributes(attributes: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in attributes.items() if is_own(key)}


def about_result(attributes: Mapping[str, Any]) -> dict[str, Any]:
    own = filter(is_own, attributes)
    return {key: opened(attributes[key]) for key in own if not key.startswith(_CIRCUMSTANCES)}


@lru_cache(maxsize=4096)
def is_own(key: str) -> bool:
    return not key.startswith(_INSTRUMENTATION) and not key.endswith(_NOT_VALUES)
