"""Which value to walk when none is given. Each that qualifies is walked, and one is picked."""

from enum import IntEnum, auto
from typing import NamedTuple

from tracetui.model import Run, Step
from tracetui.provenance import errors
from tracetui.provenance.at_tool import MOST_ARGUMENTS, argument_values
from tracetui.provenance.follow import follow
from tracetui.provenance.start import Start, leading_to, named_in_error, start_with, was_given
from tracetui.provenance.trail import Finding, Inquiry, Question, brief, reading
from tracetui.provenance.values import Value
from tracetui.provenance.view import argument_gaps, title

_MOST_LITERALS = 12


class _Walked(NamedTuple):
    findings: list[Finding]
    basis: str
    """What they are, for the note that says one was picked."""


class _Interest(IntEnum):
    """Most worth a look first."""

    INVENTED = auto()
    WARNED = auto()
    OPEN = auto()
    INVENTED_NAME = auto()
    FROM_A_TOOL = auto()
    FROM_THE_USER = auto()
    FROM_THE_PROMPT = auto()
    OTHER = auto()


def pick(inquiry: Inquiry, run: Run, step: Step) -> Start:
    call = next((s for s in (step, *step.ancestors()) if s.kind in ("tool", "model")), step)
    error = errors.unless_withheld(step.error or call.error or "")
    findings, basis = (_at_tool if call.kind == "tool" else _elsewhere)(inquiry, run, call, error)
    if not findings:
        return Start(step)
    best, *others = sorted(findings, key=lambda finding: _order(finding, error))
    note = f"picked {brief(best.value)} from {len(findings)} {basis}" if others else ""
    return Start(step, best, tuple(others), note)


def _at_tool(inquiry: Inquiry, run: Run, tool: Step, error: str) -> _Walked:
    def walked(values: list[Value]) -> list[Finding]:
        return [follow(inquiry, Question(run, tool, "argument", v)) for v in values[:MOST_ARGUMENTS]]

    given, arguments = reading(run).arguments(tool), argument_values(run, tool)
    if tool.asker and (rejected := errors.rejected_names(error, [tool.name, *given.keys])):
        return _Walked(
            [named_in_error(inquiry, run, tool, v, "wrote") for v in rejected], "names in the error"
        )
    said = [v for v in errors.quoted_values(error) if v.text not in (tool.name, *given.keys)]
    if quoted := _quoted_arguments(run, tool, error, said):
        return _Walked(walked(quoted), "arguments in the error")
    said = [v for v in said if not (arguments and errors.is_limit(error, v))]
    if known := [v for v in said if was_given(run, tool.asker, v)]:
        return _Walked([named_in_error(inquiry, run, tool, v) for v in known], "values in the error")
    if named := [v for v in arguments if errors.names_field(error, v)]:
        return _Walked(walked(named), "arguments that the error speaks of")
    if arguments and all(" " in value.text for value in arguments):
        # A command or a sentence is the model's own, and the ids in it are what it refers to.
        arguments += [v for v in argument_values(run, tool, inner=True) if v.is_id and v not in arguments]
    if arguments:
        return _Walked(
            walked(arguments), "arguments" if tool.error is None else "arguments, as the error names none"
        )
    if argument_gaps(tool, given):
        return _Walked(walked(said), "values in the error")
    return _Walked([follow(inquiry, Question(run, tool, "result", v)) for v in said], "values in the error")


def _quoted_arguments(run: Run, tool: Step, error: str, said: list[Value]) -> list[Value]:
    """The arguments, or parts of them, that the error repeats."""
    record = reading(run)
    quoted = [
        v for v in argument_values(run, tool, inner=True) if errors.names_value(record.contents(error), v)
    ]
    # The error may mark off a word or an id that the text of a command does not.
    texts = {value.text for value in quoted}
    quoted += [
        v for v in said if (v.is_id or not texts) and v.text not in texts and record.arguments(tool).hits(v)
    ]
    # A path or an address that is quoted whole is the value, and its pieces are not.
    own, whole = argument_values(run, tool), [v.text for v in quoted if " " not in v.text]
    quoted = [v for v in quoted if v in own or not any(v.text in text != v.text for text in whole)]
    return [v for v in quoted if not v.common or errors.names_field(error, v)] or quoted


def _elsewhere(inquiry: Inquiry, run: Run, step: Step, error: str) -> _Walked:
    values = errors.quoted_values(error) if step.error is not None else _facts_stated(run, step)
    basis = "values that it wrote" if step.error is None else "values in the error"
    if step.kind == "model":
        values = [value for value in values if step.error is None or was_given(run, step, value)]
        return _Walked([follow(inquiry, Question(run, step, "written", value)) for value in values], basis)
    starts = (start_with(inquiry, run, step, value) for value in values)
    findings = [
        start.finding for start in starts if start and start.finding and start.finding.link != "unknown"
    ]
    return _Walked(findings, basis) if findings or step.error is None else _unanswered(inquiry, run, step)


def _facts_stated(run: Run, step: Step) -> list[Value]:
    payloads = [*(part.content for part in step.output), step.result]
    values = (hit.value() for payload in payloads for hit in reading(run).contents(payload).literals)
    facts = {v.text: v for v in values if v.is_id or v.dates or (v.number and not v.trivial)}
    return list(facts.values())[:_MOST_LITERALS]


def _unanswered(inquiry: Inquiry, run: Run, agent: Step) -> _Walked:
    """An agent that fails on its model's request, before any tool runs, names no value of its own."""
    last = next((s for s in reversed(run.timeline) if agent.index < s.index <= agent.last), agent)
    calls = (reading(run).contents(part.content) for part in last.output if part.kind == "call")
    questions = [Question(run, last, "written", hit.value()) for call in calls for hit in call.literals]
    why = f"{title(agent)} failed on the request that {title(last)} had just written"
    findings = [leading_to(inquiry, one, agent, "argument", why) for one in questions[:_MOST_LITERALS]]
    return _Walked(findings, "arguments of the last request")


def _order(finding: Finding, error: str) -> tuple[int, int, bool, bool]:
    value = finding.value
    is_word = not value.is_id and value.number is None
    return _interest(finding), -errors.shared_words(error, value), value.common, is_word


def _interest(finding: Finding) -> _Interest:
    value, best, verdict = finding.value, finding.best, finding.verdict
    is_sum = value.is_amount and not value.common
    if verdict == "fabricated":
        if value.is_id or value.dates or is_sum:
            return _Interest.INVENTED
        # A word or a short code, such as an airport's, is the model's to choose: it has no source to lack.
        is_name = value.text.istitle() and len(value.text.split()) < 4
        just_written = finding.next is not None and finding.next.link == "invented"
        return _Interest.INVENTED_NAME if is_name and just_written else _Interest.OTHER
    if finding.warned:
        return _Interest.WARNED
    hidden = verdict == "unknown" and not finding.inferred and (value.is_id or is_sum)
    if hidden or (is_sum and (verdict == "hypothesis" or finding.tied)):
        return _Interest.OPEN
    # What the same tool's earlier error said is no news.
    if not best or (best.status == "error" and best.tool == finding.step.name):
        return _Interest.OTHER
    return {"tool": _Interest.FROM_A_TOOL, "user": _Interest.FROM_THE_USER}.get(
        best.kind, _Interest.FROM_THE_PROMPT
    )
