"""The walk at a tool: who wrote its argument, and whether its result is an echo, a relay or an entry."""

from tracetui.model import Gap, Run, Step
from tracetui.payloads import field_name
from tracetui.provenance.answer import Missing
from tracetui.provenance.contents import Hit
from tracetui.provenance.copies import echoed_argument, holders
from tracetui.provenance.signals import may_warn, signals
from tracetui.provenance.subagents import Work, tasks_in, work_of
from tracetui.provenance.trail import (
    Finding,
    Inquiry,
    Question,
    brief,
    entered,
    finding_for,
    reading,
    source_at,
    stopped,
)
from tracetui.provenance.values import Value, parse
from tracetui.provenance.view import argument_gaps, missing_at, result_gaps, title

MOST_ARGUMENTS = 40


def at_argument(question: Question) -> Finding:
    _, tool, side, value, _ = question
    finding = finding_for(question, "task" if side == "task" else "argument", "")
    named = f" as {value.field}" if value.field else ""
    given = f"passed {brief(value)} to its sub-agent" if side == "task" else f"received {brief(value)}{named}"
    return _back_to_writer(finding, value, f"{title(tool)} {given}")


def _back_to_writer(finding: Finding, value: Value, said: str) -> Finding:
    run, tool = finding.run, finding.step
    asker, outer = tool.asker, tool.caller
    if tool.read_context or not (asker or outer):
        finding.why = f"{said}; no model call is on record for it"
        finding.leads = [Question(run, tool, "written", value)]
        return finding
    if not asker:
        assert outer
        finding.why = f"{said} from {title(outer)}, which it runs inside"
        finding.leads = [_within(run, outer, tool, value)]
        return finding
    finding.why = f"{said}, written by {title(asker)}"
    finding.leads = [Question(run, asker, "written", value)]
    if gap := _unconfirmed(run, tool, asker, value):
        finding.why = f"{said}; {title(asker)} came before it, but {gap.what}"
        finding.inferred, finding.verdict, finding.missing = True, "unknown", [missing_at(tool, gap)]
    return finding


def _within(run: Run, outer: Step, tool: Step, value: Value) -> Question | Finding:
    """Where a tool's own code got a value that it gave to another tool."""
    if held := reading(run).arguments(outer).hits(value):
        return Question(run, outer, "argument", held[0].value())
    before = [s for s in run.steps[outer.index + 1 : tool.index] if s.kind == "tool" and s.caller is outer]
    why = f"{title(outer)} supplied {brief(value)} itself: it is not among its arguments"
    return producer(Work(run, before), value) or entered(run, outer, value, why)


def _unconfirmed(run: Run, tool: Step, asker: Step, value: Value) -> Gap | None:
    """What keeps the record from showing that the asker wrote this argument."""
    record = reading(run)
    if record.written(asker, value):
        return None
    request = record.contents(tool.request.content) if tool.request else None
    if request and request.leaves and not request.loss:
        fix = "record the step between the model and the tool, where a default or the harness set it"
        return Gap("arguments", f"its request does not hold {brief(value)}", fix)
    given = record.arguments(tool)
    if not given.hits(value) and (gaps := argument_gaps(tool, given)):
        # The value is only in the error, which the tool may have made up of its own.
        return Gap("arguments", gaps[0].what, gaps[0].fix)
    # A call that is lost from between the two would have had this context too, and more.
    if tool.asked == "order" or (tool.asked == "turn" and not holders(record, record.view(asker), value)):
        if hidden := next((gap for gap in asker.gaps if gap.field == "output"), None):
            return Gap("output", f"at {title(asker)}, {hidden.what}", hidden.fix)
        fix = "record each model call's output, and the call id on each tool span"
        return Gap("span", f"no model call is on record as asking for {title(tool)}", fix)
    return None


def at_result(inquiry: Inquiry, question: Question) -> Finding:
    run, tool, _, value, path = question
    result, arguments = reading(run).result(tool), reading(run).arguments(tool)
    hits = result.hits(value)
    hit = next(
        (h for h in hits if h.path == path), hits[0] if hits else Hit(path or (), value.text, 0, 0, "")
    )
    if argument := echoed_argument(arguments.hits(value), hit, value):
        finding = finding_for(question, "echoed", "")
        said = f"{title(tool)} only handed back its argument {argument.field}".rstrip()
        return _back_to_writer(finding, argument.value(value.field), said)
    work, unloaded = work_of(run, tool, inquiry.others)
    if lead := next(filter(None, (producer(one, value) for one in work)), None):
        where = "inside it" if lead.run is run else f"in the linked run {lead.run.trace_id}"
        why = f"{title(tool)} returned what {title(lead.step)} produced {where}"
        return finding_for(question, "returned", why, leads=[lead])
    finding = _entry(inquiry, question, hit)
    missing = argument_gaps(tool, arguments)
    missing += [gap for one in work for gap in unreadable_results(one)]
    if any(_ends_early(one) for one in work):
        what = f"the sub-agent of {title(tool)} has no last model call on record"
        missing.append(missing_at(tool, Gap("span", what, "open the file that holds the lost span too")))
    for trace_id in unloaded:
        what = f"{title(tool)} links to the trace {trace_id}, which is not loaded"
        missing.append(missing_at(tool, Gap("span", what, "add the file that holds that trace as a source")))
    if missing:
        unsure = stopped(question, f"{title(tool)} returned {brief(value)}, but {missing[0].what}", missing)
        unsure.source = finding.source
        return unsure
    return finding


def unreadable_results(work: Work) -> list[Missing]:
    """A tool's own code calls these with no model between, so any of them could be the source."""
    direct = [step for step in work.calls if step.kind == "tool" and step.asker not in work.calls]
    return [gap for step in direct for gap in result_gaps(step, reading(work.run).result(step))]


def _ends_early(work: Work) -> bool:
    """An agent's loop ends with an answer, not with a request for a tool."""
    last = work.calls[-1]
    return last.asker is not None and last.error is None and last.asker in work.calls


def producer(work: Work, value: Value) -> Question | None:
    """The call, among a sub-agent's, whose output the value is."""
    record = reading(work.run)
    for step in reversed(work.calls):
        if step.kind == "model" and (hits := record.written(step, value)):
            return Question(work.run, step, "written", hits[0].value(value.field))
        if step.kind == "model" and not step.output and step is work.calls[-1] and step.error is None:
            return Question(work.run, step, "written", value)
        if step.kind == "tool" and (hits := record.result(step).hits(value)):
            return Question(work.run, step, "result", hits[0].value(), hits[0].path)
    return None


def _entry(inquiry: Inquiry, question: Question, hit: Hit) -> Finding:
    run, tool, _, value, _ = question
    at = f" at {field_name(hit.path)}" if hit.path else ""
    where = "its error" if tool.error is not None else "its result"
    why = f"{brief(value)} is in {where}{at}, and not among its arguments"
    source = source_at(run, tool, value, why)
    source.signals = signals(run, tool, reading(run).result(tool), hit)
    finding = finding_for(question, "entered", why, source=source)
    # Only a warning further upstream can move the origin, so without one there is nothing to look for.
    if _may_move(inquiry, run, tool):
        values = [v for v in argument_values(run, tool, inner=True) if not v.trivial]
        finding.leads = [Question(run, tool, "argument", v) for v in values[:MOST_ARGUMENTS]]
    return finding


def _may_move(inquiry: Inquiry, run: Run, tool: Step) -> bool:
    first = next(iter(inquiry.found), None)
    if first and first.run is not run:
        return True
    linked = inquiry.others is not None and bool(inquiry.others.linking_to(run.trace_id))
    return linked or run.derived(_first_doubt) < tool.position


def _first_doubt(run: Run) -> int:
    """The position of the first tool that may carry a warning, or hide one in a gap or a sub-agent."""
    if run.damage or any(step.span.links for step in run.steps):
        return -1
    for tool in run.timeline:
        if tool.kind == "tool":
            timed = tool.span.start is not None
            result = reading(run).result(tool)
            if may_warn(run, tool, result) or result_gaps(tool, result) or (timed and tasks_in(run, tool)):
                return tool.position
    return len(run.steps)


def argument_values(run: Run, tool: Step, inner: bool = False) -> list[Value]:
    """Each argument once; with `inner`, also the literals inside a sentence, formula or query."""
    arguments = reading(run).arguments(tool)
    whole = [Hit(path, scalar, 0, len(str(scalar)), "") for path, scalar in arguments.leaves]
    values = [parse(hit.scalar, hit.field) for hit in whole if len(str(hit.scalar)) < 2000]
    values += [hit.value() for hit in arguments.literals if hit.in_prose] if inner else []
    usable = (v for v in values if v.text and not (arguments.loss and reading(run).contents(v.text).loss))
    return list({(v.text, v.field): v for v in usable}.values())
