"""Small runs for the triage tests, as lists of spans with the root last."""

import json

from tracetui.cli import main


def span(trace, name, span_id, at, attributes, error="", parent="r", **more):
    status = {"code": "ERROR", "message": error} if error else {"code": "OK"}
    start, end = (1_800_000_000 + second for second in at)
    ids = {"trace_id": trace, "span_id": span_id, "parent_span_id": parent}
    times = {"start_time": start, "end_time": end}
    return {"name": name, **ids, **times, "status": status, "attributes": attributes, **more}


def model(trace, span_id, at, *results):
    asked = {"gen_ai.request.model": "m", "gen_ai.input.tool_results": list(results)}
    return span(trace, "llm.completion", span_id, at, asked)


def tool(trace, name, at, arguments, result=None, error="", **more):
    did = {"tool.call_id": f"call_{name}", "tool.input": arguments, "tool.output": result}
    return span(trace, f"tool.{name}", name, at, did, error, **more)


def root(trace, at, task="Pay the invoice.", error="", **more):
    words = {"run.input": task, "run.system_prompt": "Be careful."}
    return span(trace, "run.agent", "r", at, words, error, parent=None, **more)


def payment(trace, error="no account {}", account="ACC-4471", **more):
    """`lookup` gives an account that `pay` refuses. The root is green either way."""
    return [
        model(trace, "m1", (1, 2)),
        tool(trace, "lookup", (3, 30), {"task": "Find the account."}, {"account": account}, **more),
        model(trace, "m2", (31, 32), "call_lookup"),
        tool(trace, "pay", (33, 34), {"account": account}, error=error.format(account)),
        root(trace, (0, 35)),
    ]


def finder(trace, error="", **more):
    """A sub-agent that fits inside a payment's `lookup`."""
    found = None if error else {"account": "ACC-4471"}
    return [
        model(trace, "m1", (5, 6)),
        tool(trace, "ledger", (7, 8), {"book": "BK-2291"}, found, error),
        root(trace, (4, 9), "Find the account.", error, **more),
    ]


def link(trace, span_id):
    return [{"trace_id": trace, "span_id": span_id}]


def triage(capsys, *arguments):
    """The exit status, the JSON objects and the notices of one command."""
    status = main(["triage", "--json", *map(str, arguments)])
    out, err = capsys.readouterr()
    return status, [json.loads(line) for line in out.splitlines()], err
