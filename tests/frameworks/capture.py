"""Runs the scenarios on a real framework with a scripted model, and saves the traces in captures/.

    python -m tests.frameworks.capture langgraph

Each module in agents/ names the packages that it needs, beside opentelemetry-sdk and
opentelemetry-exporter-otlp-json-file. The tests read only the saved files.
"""

import gzip
import importlib
import io
import os
import sys
from contextlib import contextmanager, nullcontext
from pathlib import Path

from opentelemetry import context, trace
from opentelemetry.exporter.otlp.json.file.trace_exporter import FileSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

from examples.scripted_model import scripted_model

from .scenarios import SCENARIOS

# Nothing but the file exporter may record, and nothing may leave the machine.
SETTINGS = {
    "LANGSMITH_TRACING": "false",
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "NO_PROXY": "127.0.0.1",
}


@contextmanager
def own_trace(linked):
    """Runs a sub-agent as another service would: in a new trace, with or without a link to its caller."""
    links = [trace.Link(trace.get_current_span().get_span_context())] if linked else []
    with trace.get_tracer("depots").start_as_current_span("depots.request", context.Context(), links=links):
        yield


def without_local_paths(text):
    for folder in (sys.prefix, sys.base_prefix + "/lib", os.getcwd()):
        text = text.replace(folder, "/app")
    return text


def capture(framework):
    os.environ.update(SETTINGS)
    lines, provider = io.StringIO(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(FileSpanExporter(stream=lines)))
    trace.set_tracer_provider(provider)
    agents = importlib.import_module(f"{__package__}.agents.{framework}")
    for name, (shape, replies) in SCENARIOS.items():
        if shape not in agents.SHAPES:
            continue

        def boundary(shape=shape):
            return own_trace(shape == "linked") if shape in ("separate", "linked") else nullcontext()

        with scripted_model([getattr(agents, "reword", lambda reply: reply)(r) for r in replies]) as url:
            try:
                agents.run(url, shape, boundary)
            except ValueError as error:
                print(f"{name} ended with {error!r}")
        file = Path(__file__).parent / "captures" / f"{framework}.{name}.jsonl.gz"
        file.write_bytes(gzip.compress(without_local_paths(lines.getvalue()).encode(), mtime=0))
        lines.seek(0)
        lines.truncate()


if __name__ == "__main__":
    capture(sys.argv[1])
