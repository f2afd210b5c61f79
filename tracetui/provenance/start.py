"""Where a walk starts, and with which value."""

import re
from typing import NamedTuple

from tracetui.model import Gap, Run, Step
from tracetui.provenance import errors
from tracetui.provenance.at_tool import MOST_ARGUMENTS, argument_values, producer
from tracetui.provenance.carrying import Holding, holdings
from tracetui.provenance.contents import Hit
from tracetui.provenance.copies import holders
from tracetui.provenance.follow import follow
from tracetui.provenance.subagents import Work
from tracetui.provenance.trail import Finding, Inquiry, Question, brief, reading, source_at, stopped
from tracetui.provenance.values import Value
from tracetui.provenance.view import argument_gaps, missing_at, title

_MOST_LITERALS = 12


class Start(NamedTuple):
    step: Step
    finding: Finding | None = None
    passed_over: tuple[Finding, ...] = ()
    """The other values that qualified, best first."""
    note: str = ""


def with_value(inquiry: Inquiry, run: Run, step: Step | None, value: Value) -> Start | None:
    """None where no span carries the value."""
    everywhere = holdings(run, value)
    here = [holding for holding in everywhere if holding.step is step]
    if step and step.kind == "model" and not here and (not step.output or _was_given(run, step, value)):
        named = next(
            (h.hit.value() for h in everywhere if h.step.asker is step and h.side == "argument"), None
        )
        if named or everywhere:
            return Start(step, follow(inquiry, Question(run, step, "written", named or value)))
    if not everywhere:
        return None
    inside = [h for h in everywhere if step and step.index <= h.step.index <= step.last]
    failed = [h for h in everywhere if h.step is run.symptom] or [
        h for h in everywhere if _stands_failed(h.step)
    ]
    last = (here or inside or failed or everywhere)[-1].step
    holding = next(h for h in everywhere if h.step is last)
    holding = next((h for h in everywhere if h.step is last and h.side == "written"), holding)
    note = f"{title(step)} does not hold {brief(value)}" if step and not inside else ""
    return Start(last, _from_holding(inquiry, run, holding, everywhere, value), note=note)


def _stands_failed(step: Step) -> bool:
    return step.error is not None and not step.recovered and step.kind in ("tool", "model")


def _was_given(run: Run, model: Step, value: Value) -> bool:
    return bool(holders(reading(run), reading(run).view(model), value))


def _from_holding(
    inquiry: Inquiry, run: Run, holding: Holding, everywhere: list[Holding], asked: Value
) -> Finding:
    step, side, hit, kind = holding
    value = hit.value() if not hit.respelled else asked
    if step.kind == "tool":
        side = "argument" if value.text == step.name else side
        if side == "result" and step.error is not None and step.asker and _was_given(run, step.asker, value):
            return _repeated_in_error(inquiry, run, step, value)
        return follow(
            inquiry, Question(run, step, "argument" if side == "argument" else "result", value, hit.path)
        )
    if step.kind == "model":
        return follow(inquiry, Question(run, step, "written", value))
    if side == "given":
        said = next((s for s in run.timeline if s.kind == "model" and s.position > step.position), None)
        if said and step.shared:
            return follow(inquiry, Question(run, said, "written", value))
        why = f"{brief(value)} is in {title(step, kind)}"
        source = source_at(run, step, value, why, kind)
        return Finding(
            run=run, step=step, value=value, link="entered", why=why, kind=kind, source=source, best=source
        )
    return _from_wrapper(inquiry, run, step, value, everywhere)


def _repeated_in_error(
    inquiry: Inquiry, run: Run, tool: Step, value: Value, how: str = "had seen"
) -> Finding:
    """An error can quote a total that the tool was not given as such, but that its asker had seen."""
    assert tool.asker
    answer = follow(inquiry, Question(run, tool.asker, "written", value))
    why = f"the error of {title(tool)} names {brief(value)}, which {title(tool.asker)} {how}"
    return _before(answer, run, tool, "argument", why)


def _before(answer: Finding, run: Run, step: Step, link: str, why: str) -> Finding:
    finding = Finding(run=run, step=step, value=answer.value, link=link, why=why, verdict=answer.verdict)  # type: ignore[arg-type]
    finding.answers, finding.next, finding.best, finding.tied = [answer], answer, answer.best, answer.tied
    return finding


def _from_wrapper(inquiry: Inquiry, run: Run, step: Step, value: Value, everywhere: list[Holding]) -> Finding:
    """An agent's answer, or an error raised outside any call, has the value from the calls before it."""
    calls = [s for s in run.timeline if s.index <= step.last or s.position < step.position]
    lead = producer(Work(run, calls), value)
    if not lead and (held := [h for h in everywhere if h.side == "argument" and h.step in calls]):
        lead = Question(run, held[-1].step, "argument", held[-1].hit.value())
    if lead:
        why = f"{title(step)} has {brief(value)} from {title(lead.step)}"
        return _before(follow(inquiry, lead), run, step, "returned", why)
    what = f"{title(step)} holds {brief(value)}, and no model or tool call before it does"
    gap = Gap("span", what, "record the calls that pass this value as tool spans, with arguments and results")
    return stopped(Question(run, step, "result", value), what, [missing_at(step, gap)])


def without_value(inquiry: Inquiry, run: Run, step: Step) -> Start:
    """Walks each value that qualifies, and picks the one most worth a look."""
    call = next((s for s in (step, *step.ancestors()) if s.kind in ("tool", "model")), None)
    error = step.error or (call.error if call else None) or ""
    error = (
        "" if re.search(r"(?i)\b(?:details?|error|message) (?:is|are|was|were) redacted", error) else error
    )
    if call and call.kind == "tool":
        findings, basis = _tool_values(inquiry, run, call, error)
    else:
        findings, basis = _other_values(inquiry, run, call or step, error)
    if not findings:
        return Start(step)
    findings.sort(key=lambda finding: _interest(finding, error))
    note = f"picked {brief(findings[0].value)} from {len(findings)} {basis}" if len(findings) > 1 else ""
    return Start(step, findings[0], tuple(findings[1:]), note)


def _tool_values(inquiry: Inquiry, run: Run, tool: Step, error: str) -> tuple[list[Finding], str]:
    def walked(values: list[Value]) -> list[Finding]:
        return [follow(inquiry, Question(run, tool, "argument", v)) for v in values[:MOST_ARGUMENTS]]

    given, arguments = reading(run).arguments(tool), argument_values(run, tool)
    if tool.asker and (rejected := errors.rejected_names(error, [tool.name, *given.keys])):
        return [_repeated_in_error(inquiry, run, tool, v, "wrote") for v in rejected], "names in the error"
    said = [v for v in errors.quoted_values(error) if v.text not in (tool.name, *given.keys)]
    text = reading(run).contents(error)
    quoted = [v for v in argument_values(run, tool, inner=True) if errors.names_value(text, v)]
    # An id inside a command is quoted whole in the error, however the command's text splits it.
    quoted += [v for v in said if v.is_id and given.hits(v) and all(v.text != q.text for q in quoted)]
    if quoted := quoted or [v for v in said if given.hits(v)]:
        # A path or an address that is quoted whole is the value, and its pieces are not.
        whole = [v.text for v in quoted if " " not in v.text]
        quoted = [v for v in quoted if v in arguments or not any(v.text in t != v.text for t in whole)]
        telling = [v for v in quoted if not v.common or errors.names_field(error, v)]
        return walked(telling or quoted), "arguments in the error"
    named = [v for v in arguments if errors.names_field(error, v)]
    said = [v for v in said if not (arguments and errors.is_limit(error, v))]
    if known := [v for v in said if tool.asker and _was_given(run, tool.asker, v)]:
        return [_repeated_in_error(inquiry, run, tool, v) for v in known], "values in the error"
    if arguments and all(" " in value.text for value in arguments):
        # A command or a sentence is the model's own, and the ids in it are what it refers to.
        arguments += [v for v in argument_values(run, tool, inner=True) if v.is_id and v not in arguments]
    if arguments:
        return walked(named or arguments), "arguments" + ", as the error names none" * (
            tool.error is not None
        )
    if argument_gaps(tool, given):
        return walked(said), "values in the error"
    return [follow(inquiry, Question(run, tool, "result", v)) for v in said], "values in the error"


def _other_values(inquiry: Inquiry, run: Run, step: Step, error: str) -> tuple[list[Finding], str]:
    said = errors.quoted_values(error)
    if step.kind == "model" and step.error is not None:
        values = [value for value in said if _was_given(run, step, value)]
        return [follow(inquiry, Question(run, step, "written", v)) for v in values], "values in the error"
    if not said and step.error is None:
        payloads = [part.content for part in step.output] + [step.result]
        hits = [hit for payload in payloads for hit in reading(run).contents(payload).literals]
        facts = (v for v in map(Hit.value, hits) if v.is_id or v.dates or (v.number and not v.trivial))
        said = list({value.text: value for value in facts}.values())[:_MOST_LITERALS]
    if step.kind == "model":
        return [follow(inquiry, Question(run, step, "written", v)) for v in said], "values that it wrote"
    starts = [with_value(inquiry, run, step, value) for value in said]
    findings = [start.finding for start in starts if start and start.finding]
    if findings := [finding for finding in findings if finding.link != "unknown"]:
        return findings, "values in the error" if error else "values in it"
    return _unanswered(inquiry, run, step), "arguments of the last request"


def _unanswered(inquiry: Inquiry, run: Run, step: Step) -> list[Finding]:
    """An agent that fails on its model's request, before any tool runs, names no value of its own."""
    last = next((s for s in reversed(run.timeline) if step.index < s.index <= step.last), None)
    calls = [part for part in last.output if part.kind == "call"] if last and step.error is not None else []
    values = [hit.value() for call in calls for hit in reading(run).contents(call.content).literals]
    answers = [follow(inquiry, Question(run, last, "written", v)) for v in values[:_MOST_LITERALS] if last]
    why = f"{title(step)} failed on the request that {title(last)} had just written" if last else ""
    return [_before(answer, run, step, "argument", why) for answer in answers]


def _interest(finding: Finding, error: str) -> tuple[int, int, bool, bool]:
    """Lower is more worth a look: made up, then warned of, then from a tool, then the user's."""
    value, best = finding.value, finding.best
    made_up = finding.verdict == "fabricated"
    # A word or a short code, such as an airport's, is the model's to choose, so it has no source to lack.
    proper_name = value.text.istitle() and len(value.text.split()) < 4
    if made_up and (value.is_id or value.dates or (value.number is not None and not value.common)):
        rank = 0
    elif finding.warned:
        rank = 1
    elif (finding.verdict == "unknown" and not finding.inferred and (value.is_id or _is_sum(value))) or (
        _is_sum(value) and (finding.verdict == "hypothesis" or finding.tied)
    ):
        rank = 2
    elif (
        made_up
        and proper_name
        and best
        and finding.step.asker
        and best.span_id == finding.step.asker.span.span_id
    ):
        rank = 3
    elif best and not made_up and not (best.status == "error" and best.tool == finding.step.name):
        rank = {"tool": 4, "user": 5}.get(best.kind, 6)
    else:
        rank = 7
    shared = errors.shared_words(error, value)
    return rank, -shared, value.common, not (value.is_id or value.number is not None)


def _is_sum(value: Value) -> bool:
    return value.is_amount and not value.common
