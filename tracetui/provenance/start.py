"""Where a walk starts, and with which value."""

import re
from typing import NamedTuple

from tracetui.model import Gap, Run, Step
from tracetui.provenance import names
from tracetui.provenance.at_tool import MOST_ARGUMENTS, argument_values, producer
from tracetui.provenance.carrying import Holding, holdings
from tracetui.provenance.contents import in_prose
from tracetui.provenance.copies import holders
from tracetui.provenance.follow import follow
from tracetui.provenance.subagents import Work
from tracetui.provenance.tokens import literals
from tracetui.provenance.trail import Finding, Inquiry, Question, brief, reading, source_at, stopped, title
from tracetui.provenance.values import Value
from tracetui.provenance.view import missing_at

_MOST_LITERALS = 12
_BEFORE_A_CODE = r"(?i)(?:^|\b(?:https?|status|code|error|errno|line|column|char|version|v)\W{0,3})$"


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


def _repeated_in_error(inquiry: Inquiry, run: Run, tool: Step, value: Value) -> Finding:
    """An error can quote a total that the tool was not given as such, but that its asker had seen."""
    assert tool.asker
    answer = follow(inquiry, Question(run, tool.asker, "written", value))
    why = f"the error of {title(tool)} names {brief(value)}, which {title(tool.asker)} had in its context"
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

    arguments = argument_values(run, tool)
    quoted = [v for v in argument_values(run, tool, inner=True) if error and _names_value(run, error, v)]
    if quoted:
        return walked(
            [v for v in quoted if not v.common or _names_field(error, v)] or quoted
        ), "arguments in the error"
    said = _literals_of(error, arguments)
    known = [v for v in said if tool.asker and _was_given(run, tool.asker, v)]
    if known:
        return [_repeated_in_error(inquiry, run, tool, v) for v in known], "values in the error"
    named = [v for v in arguments if _names_field(error, v)]
    findings = walked(named or arguments)
    if not arguments and tool.asker:
        findings = walked(said)
    elif not any(_interest(finding, error)[0] < 2 for finding in findings) and not named:
        findings = [follow(inquiry, Question(run, tool, "result", v)) for v in said[:1]] or findings
    return findings, "arguments, as the error names none" if tool.error is not None else "arguments"


def _other_values(inquiry: Inquiry, run: Run, step: Step, error: str) -> tuple[list[Finding], str]:
    said = _literals_of(error, [])
    if step.kind == "model" and step.error is not None:
        values = [value for value in said if _was_given(run, step, value)]
        return [follow(inquiry, Question(run, step, "written", v)) for v in values], "values in the error"
    if not said and step.error is None:
        payloads = [part.content for part in step.output] + [step.result]
        hits = [hit for payload in payloads for hit in reading(run).contents(payload).literals]
        said = [hit.value() for hit in hits if hit.in_prose or hit.path or " " not in hit.text]
        said = list({value.text: value for value in said if not value.trivial}.values())[:_MOST_LITERALS]
    if step.kind == "model":
        return [follow(inquiry, Question(run, step, "written", v)) for v in said], "values that it wrote"
    starts = [with_value(inquiry, run, step, value) for value in said]
    findings = [start.finding for start in starts if start and start.finding]
    return [f for f in findings if f.link != "unknown"], "values in the error" if error else "values in it"


def _literals_of(error: str, arguments: list[Value]) -> list[Value]:
    """The values that an error's text quotes: not its status code, its limits or the names of fields."""
    fields = {value.field for value in arguments}
    values = []
    for start, end in literals(error[:2000]):
        value = in_prose(error, start, end)
        is_code = len(value.text) <= 3 and re.search(_BEFORE_A_CODE, error[max(start - 12, 0) : start])
        shouted = value.text.isupper() and value.text.isalpha() and error[start - 1 : start] not in "'\"`"
        if not (
            value.common or is_code or shouted or value.text in fields or "://" in error[: start + 1][-60:]
        ):
            values.append(value)
    return list({value.text: value for value in values}.values())[:_MOST_LITERALS]


def _names_value(run: Run, error: str, value: Value) -> bool:
    """`1 validation error` does not name an argument that happens to be 1."""
    hits = [hit for hit in reading(run).contents(error).hits(value) if hit.respelled != "in digits"]
    if not value.trivial:
        return bool(hits)
    return any(re.search(r"""(?:got|was|is|value|[=:'"`]) ?$""", error[: hit.start]) for hit in hits)


def _names_field(error: str, value: Value) -> bool:
    pattern = r"[_\s-]?".join(f"{word}s?" for word in names.words(value.field))
    return bool(pattern) and re.search(rf"(?i)(?<![a-z]){pattern}(?![a-z_])", error) is not None


def _interest(finding: Finding, error: str) -> tuple[int, bool, bool]:
    """Lower is more worth a look: made up, then warned of, then from a tool, then the user's."""
    value, best = finding.value, finding.best
    made_up = finding.verdict == "fabricated"
    if made_up and (value.is_id or value.dates or (value.number is not None and not value.common)):
        rank = 0
    elif finding.warned:
        rank = 1
    elif value.is_amount and not value.common and (finding.verdict == "hypothesis" or finding.tied):
        rank = 2
    elif made_up and value.text[0].isupper() and len(value.text.split()) < 4:
        rank = 3
    elif best and not made_up:
        rank = {"tool": 4, "user": 5}.get(best.kind, 6)
    else:
        rank = 7
    return rank, value.common, not (value.is_id or value.number is not None)
