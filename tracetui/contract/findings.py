"""Audits a run: its table of steps, a finding for each repeat, and what to do next."""

from tracetui import conventions
from tracetui.contract.answer import Audit, Criterion, Finding, Flag, Key, Kind, Next, Row
from tracetui.contract.coverage import fields
from tracetui.contract.delivery import judge_delivery
from tracetui.contract.edges import Edges
from tracetui.contract.flags import flags_of, timed_out
from tracetui.contract.quoting import called
from tracetui.contract.repeats import judge_drift, kind_of, repeats
from tracetui.contract.state import Ledger
from tracetui.model import NotFound, Run, Step, TraceError

_REPAIRS = {
    "cut": "pass the whole result of {tool} to the model, or cut it so that what confirms the action stays",
    "never_passed_in": "put the result of {tool} in the context of the calls that follow it",
    "H2": "keep what {tool} wrote in working state",
    "H3": "send {tool} the same arguments and idempotency key on each attempt",
    "same_turn": "run equal calls to {tool} from one turn only once",
    "ran_twice": "run each request for {tool} once, or retry it under an idempotency key",
}
_CHECKS = {"true": "passed", "pass": "passed", "false": "failed", "fail": "failed"}


def audit(run: Run, steps: tuple[int | str, int | str] | None = None) -> Audit:
    """`steps` names one more pair to judge, by step numbers or span ids."""
    edges = run.derived(Edges)
    flags = flags_of(edges)
    pairs: dict[tuple[Step, Step], Kind] = dict.fromkeys(repeats(run), "repeat")
    for earlier, repeat in pairs:
        flags[repeat].append(Flag("repeat", f"repeats {called(earlier)}"))
    if steps:
        named = _named_pair(edges, steps)
        pairs = {named: "named", **pairs}
    ledger = Ledger(run)
    findings = [_judge(edges, ledger, *pair, kind_of(*pair) or kind) for pair, kind in pairs.items()]
    rows = [Row(step=s, fields=fields(run, s), flags=flags[s], inputs=edges.inputs(s)) for s in edges.rows]
    # A step that does not name its tool may be a repeat that cannot be found.
    needs: list[tuple[Key, Step]] = [("action", s) for s in edges.rows if s.kind == "tool" and not s.name]
    needs += [need for finding in findings for need in finding.needs]
    repairing = any(finding.next == "repair" for finding in findings)
    return Audit(
        trace_id=run.trace_id,
        rows=rows,
        findings=findings,
        next="instrument" if needs else "repair" if repairing else "none",
        actions=_instrumenting(needs) or _repairs(findings),
        criterion=_criterion(run),
    )


def _named_pair(edges: Edges, names: tuple[int | str, int | str]) -> tuple[Step, Step]:
    tools = [step for step in edges.rows if step.kind == "tool"]
    choices = []
    for name in map(str, names):
        found = [s for s in tools if str(s.number) == name] or [s for s in tools if s.span.span_id == name]
        if not found:
            raise NotFound(f"run {edges.run.trace_id} has no tool call at step {name}")
        choices.append(found)
    pairs = {
        tuple(sorted((a, b), key=lambda s: s.position)) for a in choices[0] for b in choices[1] if a is not b
    }
    # Parallel calls can share a number, and then the pair is the one that calls one tool twice.
    pairs = {pair for pair in pairs if pair[0].name == pair[1].name} or pairs
    if len(pairs) != 1:
        raise TraceError(f"steps {names[0]} and {names[1]} do not name one pair of calls; give two span ids")
    earlier, repeat = pairs.pop()
    return earlier, repeat


def _judge(edges: Edges, ledger: Ledger, earlier: Step, repeat: Step, kind: Kind) -> Finding:
    h1 = judge_delivery(edges, earlier, repeat, kind)
    h2, h3 = ledger.judge(earlier, repeat), judge_drift(earlier, repeat)
    reading = edges.reading(repeat)
    one_turn = kind in ("same_turn", "ran_twice")
    # State cannot have hidden a result that had not come yet, or one that the messages show whole.
    shown = h1.verdict == "ruled_out" and reading is not None and not reading.listed
    matter = [h3] if one_turn else [h1, h3] if shown else [h1, h2, h3]
    needs = [need for judgement in matter for need in judgement.needs]
    # Running a call again after it plainly failed is a retry. After a timeout, it may have acted twice.
    retried = kind == "ran_twice" and earlier.error is not None and not timed_out(earlier)
    faulty = any(j.verdict == "supported" for j in (h1, h2, h3)) or (one_turn and not retried)
    following: Next = "instrument" if needs else "repair" if faulty else "none"
    informed = reading is not None and edges.holds(reading, earlier)
    return Finding(
        step=repeat,
        earlier=earlier,
        kind=kind,
        H1=h1,
        H2=h2,
        H3=h3,
        next=following,
        informed=informed,
        needs=needs,
    )


def _instrumenting(needs: list[tuple[Key, Step]]) -> list[str]:
    """A context is recorded by the model call's instrumentation, which may not be the tool's."""
    dialects = {(key, (step.asker or step if key == "context" else step).convention) for key, step in needs}
    return list(dict.fromkeys(f"{key}: {conventions.advice(name, key)}" for key, name in sorted(dialects)))


def _repairs(findings: list[Finding]) -> list[str]:
    repairs: dict[str, None] = {}
    for finding in findings:
        faults = [j.cause or name for name, j in finding.judgements.items() if j.verdict == "supported"]
        for fault in (finding.kind, *faults) if finding.next == "repair" else ():
            if fault in _REPAIRS:
                repairs[_REPAIRS[fault].format(tool=finding.earlier.name)] = None
    return list(repairs)


def _criterion(run: Run) -> Criterion:
    """Only what the user wrote down: a green root is not a passed check."""
    recorded = {
        key: str(value)
        for step in reversed(run.steps)
        for key in ("run.criterion", "run.check")
        if (value := step.span.attributes.get(key)) is not None
    }
    check = recorded.get("run.check")
    return Criterion(recorded.get("run.criterion"), check and _CHECKS.get(check.lower(), check))
