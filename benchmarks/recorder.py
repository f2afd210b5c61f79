"""What recording costs an agent, against the OpenTelemetry SDK writing the same spans to a file.

    pip install opentelemetry-sdk opentelemetry-exporter-otlp-json-file
    python benchmarks/recorder.py

The figure is the process's CPU time, so that the SDK's export thread counts. The SDK is given its hashes
and state deltas ready made, while the recorder works its own out and writes each span twice.
"""

import argparse
import json
import os
import tempfile
import time
from functools import partial

from opentelemetry.exporter.otlp.json.file import FileSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SimpleSpanProcessor

from tracetui import Recorder

STEPS = 10
SPANS_IN_A_RUN = 1 + 2 * STEPS
TASK, PROMPT, REPLY = "Triage claim CLM-91077.", "You triage motor claims.", "Fetching the next document."
SAMPLING = {"temperature": 0, "seed": 7}
RESULT = {"rows": [{"id": f"DOC-{n}", "pages": n, "title": "Repair estimate, front wing"} for n in range(8)]}
HASH = "sha256:" + "0" * 64


def with_recorder(path, runs):
    with Recorder(path, model="m-1", sampling=SAMPLING, prompt_rev="p1", tools_rev="t1") as recorder:
        for _ in range(runs):
            state, results = {}, []
            with recorder.run("claims", input=TASK, system_prompt=PROMPT, state=state) as run:
                for step in range(STEPS):
                    with run.model(results=results) as turn:
                        turn.output(REPLY)
                    with turn.tool("fetch", {"claim_id": "CLM-91077", "page": step}) as call:
                        call.result(RESULT)
                        state["page"] = step
                    results.append(call.id)


def with_sdk(processor, path, runs):
    provider = TracerProvider()
    provider.add_span_processor(processor(FileSpanExporter(path)))
    span = provider.get_tracer("benchmark").start_as_current_span
    pins = {"gen_ai.request.model": "m-1", "pins.sampling": json.dumps(SAMPLING)}
    pins |= {"pins.prompt": "p1", "pins.tools": "t1", "state.delta": "stateless"}
    delta = json.dumps({"overwritten": {"page": [0, 1]}, "before_hash": HASH, "after_hash": HASH})
    for _ in range(runs):
        results, replies = [], []
        with span("run.claims", attributes={"run.input": TASK, "run.system_prompt": PROMPT}):
            for step in range(STEPS):
                context = {"gen_ai.input.tool_results": results, "gen_ai.input.message_spans": replies}
                with span("llm.completion", attributes={"step.index": step, **pins, **context}) as turn:
                    turn.set_attribute("gen_ai.output.text", REPLY)
                request = {"step.index": step, "tool.call_id": f"call_{step}", "tool.asked_by": "0" * 12}
                request |= {"tool.input": json.dumps({"claim_id": "CLM-91077", "page": step})}
                request |= {"tool.input_hash": HASH, "tool.idempotency_key": "", "tool.retry": 0}
                with span("tool.fetch", attributes=request) as call:
                    call.set_attributes({"tool.output": json.dumps(RESULT), "tool.output_hash": HASH})
                    call.set_attributes({"tool.truncated": False, "tool.clipped": False})
                    call.set_attributes({"tool.error_code": "", "state.delta": delta})
                results.append(f"call_{step}")
                replies.append("0" * 12)
    provider.shutdown()


def microseconds_a_span(write, runs):
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "trace.jsonl")
        started = time.process_time()
        write(path, runs)
        spent = time.process_time() - started
        with open(path) as file:
            # A batch processor drops spans when its queue is full, which would flatter it.
            written = file.read().count('"tool.output"')
    if written != runs * STEPS:
        raise SystemExit(f"only {written} of {runs * STEPS} tool spans were written")
    return spent * 1e6 / (runs * SPANS_IN_A_RUN)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    batching = partial(BatchSpanProcessor, max_queue_size=max(args.runs * SPANS_IN_A_RUN, 2048))
    writers = {
        "tracetui.Recorder": with_recorder,
        "OpenTelemetry, each span as it ends": partial(with_sdk, SimpleSpanProcessor),
        "OpenTelemetry, in batches": partial(with_sdk, batching),
    }
    rounds = [[microseconds_a_span(w, args.runs) for w in writers.values()] for _ in range(args.rounds)]
    best = [min(costs) for costs in zip(*rounds, strict=True)]
    print(f"{args.runs * SPANS_IN_A_RUN:,} spans, best of {args.rounds} rounds")
    for name, cost in zip(writers, best, strict=True):
        print(f"{name:<38}{cost:7.1f} µs a span; the recorder costs {best[0] / cost:.0%} of this")


if __name__ == "__main__":
    main()
