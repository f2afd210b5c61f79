"""A story as the records of each format. Those that the accuracy benchmark writes come from there."""

import json
from collections.abc import Callable

from walks.dialects import DIALECTS, containers, conventions, messages
from walks.story import Call, Story

Writer = Callable[[Story], list[str]]


def _console(story: Story) -> list[dict]:
    return [json.loads(containers.console(span)) for span in containers.spans(story, conventions.GENAI)]


def jaeger(story: Story) -> list[str]:
    def record(span: containers.Span) -> dict:
        failure = {} if span.error is None else {"error": True, "otel.status_description": span.error}
        parent = {"refType": "CHILD_OF", "traceID": span.trace_id, "spanID": span.parent_id}
        return {
            "traceID": span.trace_id,
            "spanID": span.id,
            "operationName": span.name,
            "references": [parent] if span.parent_id else [],
            "startTime": span.start * 1000,
            "duration": (span.end - span.start) * 1000,
            "tags": [{"key": key, "value": value} for key, value in (span.attributes | failure).items()],
        }

    spans = [record(span) for span in containers.spans(story, conventions.GENAI)]
    return [json.dumps({"traceID": story.main.trace_id, "spans": spans, "processes": {}})]


def langfuse(story: Story) -> list[str]:
    kinds = {"chat": "GENERATION", "execute_tool": "TOOL", "invoke_agent": "AGENT"}
    observations = [
        {
            "id": span["context"]["span_id"][2:],
            "traceId": story.main.trace_id,
            "parentObservationId": span["parent_id"] and span["parent_id"][2:],
            "type": kinds[span["attributes"]["gen_ai.operation.name"]],
            "name": span["name"],
            "startTime": span["start_time"],
            "endTime": span["end_time"],
            "level": "ERROR" if "description" in span["status"] else "DEFAULT",
            "statusMessage": span["status"].get("description"),
            "metadata": {"attributes": span["attributes"]},
        }
        for span in _console(story)
    ]
    return [json.dumps({"id": story.main.trace_id, "observations": observations})]


def mlflow(story: Story) -> list[str]:
    spans = _console(story)
    for span in spans:
        attributes = span["attributes"] | {"mlflow.traceRequestId": f"tr-{story.main.trace_id}"}
        span["attributes"] = {key: json.dumps(value) for key, value in attributes.items()}
    return [json.dumps({"info": {"trace_id": f"tr-{story.main.trace_id}"}, "data": {"spans": spans}})]


def openai_agents(story: Story) -> list[str]:
    agent = story.main
    data = {agent.id: {"type": "agent", "name": "clerk"}}
    for turn in agent.turns:
        said = {"input": [*map(messages.openai, turn.context)], "output": [messages.openai(turn)]}
        data[turn.id] = {"type": "generation", "model": conventions.MODEL} | said
        for call in turn.calls:
            did = {"input": json.dumps(call.arguments), "output": messages.outcome_text(call)}
            data[call.id] = {"type": "function", "name": call.tool} | did
    return [
        json.dumps(
            {
                "object": "trace.span",
                "id": span["context"]["span_id"][2:],
                "trace_id": agent.trace_id,
                "parent_id": span["parent_id"] and span["parent_id"][2:],
                "started_at": span["start_time"],
                "ended_at": span["end_time"],
                "span_data": data[span["context"]["span_id"][2:]],
                "error": {"message": error} if (error := span["status"].get("description")) else None,
            }
        )
        for span in _console(story)
    ]


def step_records(story: Story) -> list[str]:
    turns = story.main.turns
    seq = {call: number for number, call in enumerate((call for t in turns for call in t.calls), 1)}
    return [
        json.dumps(
            {
                "trace_id": story.main.trace_id,
                "seq": seq[call],
                "action": call.tool,
                "args_verbatim": call.arguments,
                "obs_verbatim": messages.outcome(call),
                "error_code": call.error and "NotFound",
                "consumed": [seq[entry] for entry in turn.context if isinstance(entry, Call)],
            }
        )
        for turn in turns
        for call in turn.calls
    ]


WRITERS: dict[str, Writer] = {
    **{name: lambda story, write=dialect.write: write(story).records for name, dialect in DIALECTS.items()},
    "jaeger": jaeger,
    "langfuse": langfuse,
    "mlflow": mlflow,
    "openai-agents": openai_agents,
    "steps": step_records,
}
