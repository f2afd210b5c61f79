"""The claims run as real instrumentation wrote it, and other people's exports."""

import gzip
import json
from collections import defaultdict
from pathlib import Path

import pytest

from tracetui import api, conventions

DATA = Path(__file__).parent.parent / "data"
BUNDLED = sorted((DATA / "captured").glob("*.gz"))
# A provider's own SDK under each instrumentor. A scripted model calls `find` twice at once, is given K-48213
# and Z-10001, and passes K-99871 to a tool that fails.
SDKS = sorted((DATA / "sdks").glob("*.gz"))


def runs_in(*files):
    with api.load(*files) as store:
        store.scan()
        assert store.damage == []
        return [store.run(summary.trace_id) for summary in store.runs()]


@pytest.mark.parametrize("file", BUNDLED, ids=lambda file: file.name.partition(".")[0])
def test_each_dialect_leads_to_the_misread_area(file):
    walk = api.walk(file)
    assert walk.verdict == ("unknown" if "truncated" in file.name else "traced")
    assert (walk.symptom.value, walk.suspects[0].tool, walk.suspects[0].value) == (
        "-4500",
        "ocr_document",
        "205",
    )


@pytest.mark.parametrize("file", BUNDLED, ids=lambda file: file.name.partition(".")[0])
def test_the_markers_alone_give_a_spans_kind(file):
    markers = {key for convention in conventions.CONVENTIONS for key in convention.MARKERS}
    for span in (step.span for run in runs_in(file) for step in run.steps):
        present = dict.fromkeys(markers & span.attributes.keys())
        skimmed = present | {key: span.attributes[key] for key in conventions.KIND_KEYS & present.keys()}
        assert conventions.kind_of(span.name, skimmed) == conventions.describe(span).kind


@pytest.mark.parametrize("file", SDKS, ids=lambda file: file.name.partition(".")[0])
def test_each_providers_messages_tell_an_invented_id_from_a_copied_one(file, tmp_path):
    assert api.walk(file).verdict == ("unknown" if "previous" in file.name else "fabricated")
    copied = tmp_path / "copied"
    copied.write_bytes(gzip.decompress(file.read_bytes()).replace(b"K-99871", b"K-48213"))
    origin = api.walk(copied).origin
    assert (origin.tool, origin.step) == ("find", 1)


@pytest.fixture(scope="module")
def truths(corpus):
    files = json.loads((corpus / "captured" / "truth.json").read_text())["files"]
    return {corpus / "captured" / name: truth for name, truth in files.items() if "verdict" in truth}


def test_every_capture_gives_its_truth(truths):
    for file, truth in truths.items():
        runs, walk = runs_in(file), api.walk(file)
        counts = (
            len(runs),
            sum(run.summary.spans for run in runs),
            sum(run.summary.model_calls for run in runs),
        )
        assert counts == (truth["trace_count"], truth["span_count"], truth["model_calls"]), file.name
        assert walk.symptom.span_id == truth["symptom_span_id"], file.name
        whole = truth["context_recorded"] == "full"
        assert walk.verdict == ("traced" if whole else "unknown"), file.name
        if truth["verdict"] != "unknown":
            assert walk.suspects[0].span_id == truth["origin_span_id"], file.name
        contexts = [step.context for run in runs for step in run.steps if step.kind == "model"]
        assert any(context.gaps for context in contexts) != whole, file.name


def test_containers_of_one_run_load_to_the_same_steps(truths):
    by_trace = defaultdict(list)
    for file, truth in truths.items():
        logs = file.with_name(file.name.replace(".otlp.", ".logs.otlp."))
        run = runs_in(*{file, logs if logs.exists() else file})[-1]
        by_trace[truth["trace_id"]].append(
            [
                (s.span.span_id, s.span.parent_id, s.kind, s.name, s.error, s.arguments, s.result)
                for s in run.steps
            ]
        )
    pairs = [loads for loads in by_trace.values() if len(loads) > 1]
    assert len(pairs) > 5
    assert all(load == loads[0] for loads in pairs for load in loads)


@pytest.mark.parametrize(
    ("name", "spans", "model_calls", "tool_calls"),
    [
        ("agent-prism/langfuse-1.json", 5, 1, 0),
        ("agent-prism/rag_earnings_agent.json", 18, 1, 1),
        ("agent-prism/smol_deep_research_agent.json", 8, 6, 0),
        ("agentevals/helm.json", 96, 2, 1),
        ("agentevals/tempo_export_with_batches.json", 86, 2, 1),
        ("any-agent/LANGCHAIN_trace.json", 7, 4, 2),
        ("any-agent/OPENAI_trace.json", 6, 3, 2),
        ("any-agent/SMOLAGENTS_trace.json", 7, 3, 3),
        ("langfuse/agno-2025-06-11.trace.json", 6, 2, 1),
        ("langfuse/autogen-2025-06-06.trace.json", 2, 1, 0),
        ("langfuse/google-adk-2025-08-28.trace.json", 5, 2, 1),
        ("langfuse/langgraph-python-2025-08-22.trace.json", 9, 2, 1),
        ("langfuse/openai-agents-2025-09-30.trace.json", 5, 2, 1),
        ("langfuse/pydantic-ai-tools-2025-12-04.trace.json", 12, 4, 3),
        ("langfuse/vercel-aisdk-2025-11-17.trace.json", 3, 1, 1),
        ("otel-spec/traces.jsonl", 8, 0, 0),
        ("otlp-proto/trace.json", 1, 0, 0),
        ("strands-evals/adk_live_spans.json", 7, 2, 1),
        ("strands-evals/openai_agents_genai_live_spans.json", 17, 8, 5),
        ("strands-evals/openinference_live_spans.json", 6, 2, 1),
        ("strands-evals/smolagents_live_spans.json", 7, 2, 2),
        ("tau-bench/gpt-4o-airline.json", 5308, 2454, 1164),
    ],
)
def test_public_traces_load_whole(corpus, name, spans, model_calls, tool_calls):
    steps = [step for run in runs_in(corpus / "public" / name) for step in run.steps]
    models, tools = ([step for step in steps if step.kind == kind] for kind in ("model", "tool"))
    assert (len(steps), len(models), len(tools)) == (spans, model_calls, tool_calls)
    assert all(model.output for model in models)
    assert not any(tool.gaps for tool in tools)
    assert all(any(part.role == "user" for part in model.context.parts) for model in models[:1])
