"""Where the walk of a given value starts."""

from typing import NamedTuple

from tracetui.assembly.tree import holds
from tracetui.model import Gap, Run, Step
from tracetui.provenance.answer import Link
from tracetui.provenance.at_tool import producer
from tracetui.provenance.carrying import Holding, holdings
from tracetui.provenance.copies import holders
from tracetui.provenance.follow import follow, settled
from tracetui.provenance.subagents import Work
from tracetui.provenance.trail import Finding, Inquiry, Question, brief, entered, reading, stopped
from tracetui.provenance.values import Value
from tracetui.provenance.view import missing_at, title


class Start(NamedTuple):
    step: Step
    finding: Finding | None = None
    passed_over: tuple[Finding, ...] = ()
    """The other values that qualified, best first."""
    note: str = ""


def start_with(inquiry: Inquiry, run: Run, step: Step | None, value: Value) -> Start | None:
    """At the span that was named, else a failed one that carries the value, else the latest that does."""
    everywhere = holdings(run, value)
    if not everywhere:
        return None
    here = [holding for holding in everywhere if holding.step is step]
    if step and step.kind == "model" and not here and (not step.output or was_given(run, step, value)):
        # Its output is not on record, or the question is where it got what it was given.
        asked = (h.hit.value() for h in everywhere if h.step.asker is step and h.side == "argument")
        return Start(step, follow(inquiry, Question(run, step, "written", next(asked, value))))
    inside = [h for h in everywhere if step and holds(step, h.step)]
    symptom = [h for h in everywhere if h.step is run.symptom]
    failed = [h for h in everywhere if _is_failed_call(h.step)]
    last = (here or inside or symptom or failed or everywhere)[-1].step
    holding = min((h for h in everywhere if h.step is last), key=lambda h: h.side != "written")
    note = f"{title(step)} does not hold {brief(value)}" if step and not inside else ""
    return Start(last, _from_holding(inquiry, run, holding, everywhere, value), note=note)


def was_given(run: Run, model: Step | None, value: Value) -> bool:
    return model is not None and bool(holders(reading(run), reading(run).view(model), value))


def named_in_error(inquiry: Inquiry, run: Run, tool: Step, value: Value, how: str = "had seen") -> Finding:
    """An error can quote a total that the tool was not given as such, but that its asker had seen."""
    assert tool.asker
    why = f"the error of {title(tool)} names {brief(value)}, which {title(tool.asker)} {how}"
    return leading_to(inquiry, Question(run, tool.asker, "written", value), tool, "argument", why)


def leading_to(inquiry: Inquiry, question: Question, step: Step, link: Link, why: str) -> Finding:
    """A first hop at a step that does not itself ask the question."""
    first = Finding(run=question.run, step=step, value=question.value, link=link, why=why, leads=[question])
    return settled(inquiry, first)


def _is_failed_call(step: Step) -> bool:
    return step.error is not None and not step.recovered and step.kind in ("tool", "model")


def _from_holding(
    inquiry: Inquiry, run: Run, holding: Holding, everywhere: list[Holding], asked: Value
) -> Finding:
    step, side, hit, kind = holding
    value = asked if hit.respelled else hit.value()
    if step.kind == "tool":
        # A tool's name is the model's to write, like an argument.
        if side == "argument" or value.text == step.name:
            return follow(inquiry, Question(run, step, "argument", value))
        if step.error is not None and was_given(run, step.asker, value):
            return named_in_error(inquiry, run, step, value)
        return follow(inquiry, Question(run, step, "result", value, hit.path))
    if step.kind == "model":
        return follow(inquiry, Question(run, step, "written", value))
    if side != "given":
        return _from_wrapper(inquiry, run, step, value, everywhere)
    reader = next((s for s in run.timeline if s.kind == "model" and s.position > step.position), None)
    if reader and step.shared:
        return follow(inquiry, Question(run, reader, "written", value))
    return settled(inquiry, entered(run, step, value, f"{brief(value)} is in {title(step, kind)}", kind))


def _from_wrapper(inquiry: Inquiry, run: Run, step: Step, value: Value, everywhere: list[Holding]) -> Finding:
    """An agent's answer, or an error raised outside any call, has the value from the calls before it."""
    calls = [s for s in run.timeline if s.index <= step.last or s.position < step.position]
    lead = producer(Work(run, calls), value)
    if not lead and (held := [h for h in everywhere if h.side == "argument" and h.step in calls]):
        lead = Question(run, held[-1].step, "argument", held[-1].hit.value())
    if lead:
        why = f"{title(step)} has {brief(value)} from {title(lead.step)}"
        return leading_to(inquiry, lead, step, "returned", why)
    what = f"{title(step)} holds {brief(value)}, and no model or tool call before it does"
    gap = Gap("span", what, "record the calls that pass this value as tool spans, with arguments and results")
    return stopped(Question(run, step, "result", value), what, [missing_at(step, gap)])
