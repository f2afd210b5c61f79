"""What else was looked at from each hop, and why it was not taken."""

from collections.abc import Iterator

from msgspec import UNSET

from tracetui.assembly.tree import holds
from tracetui.provenance.answer import Branch, Candidate, Place
from tracetui.provenance.at_tool import MOST_ARGUMENTS, argument_values
from tracetui.provenance.copies import holders
from tracetui.provenance.leads import describe, place_of
from tracetui.provenance.near import near_misses
from tracetui.provenance.trail import Finding, place, reading
from tracetui.provenance.view import Item, View, result_gaps


def outcome(finding: Finding) -> str:
    """Where a side trail ends, in a few words."""
    best = finding.best
    if finding.verdict == "traced" and best and not finding.tied:
        where = "in" if best.kind != "tool" else "at" if best.step is None else f"at step {best.step}"
        return f"entered {where} {best.name}" + "".join(f"; {signal}" for signal in best.signals)
    if finding.verdict == "fabricated" and best:
        return f"is not in the record: {best.name} wrote it"
    if finding.verdict == "unknown":
        return "cannot be followed: the record has a gap"
    return "was calculated from several sources" if finding.verdict == "traced" else "has no exact source"


def near_candidates(finding: Finding) -> list[Candidate]:
    if finding.used is None or finding.link not in ("invented", "unexplained", "unknown"):
        return []
    view = reading(finding.run).view(finding.step)
    return [
        Candidate(
            kind="near_miss",
            expression=f"{hit.text} in {describe(item, hit)}: {how}",
            operands=[hit.value().text],
            sources=[Place(**place_of(finding.run, view, item, hit.value()))],
        )
        for item, hit, how in near_misses(view, finding.value)
    ]


def side_trails(finding: Finding) -> Iterator[Branch]:
    """The operands that the path does not take, or the inputs that a hypothesis offers."""
    if finding.link in ("derived", "unexplained"):
        for answer in finding.answers:
            if answer is not finding.next:
                where = place(answer.run, answer.step, answer.value, answer.kind)
                if finding.link == "derived":
                    yield Branch(**where, state="operand", reason=f"an operand; it {outcome(answer)}")
                else:
                    yield Branch(**where, state="candidate", reason=f"a possible input; it {outcome(answer)}")


def other_arguments(finding: Finding, walked: dict[str, Finding]) -> Iterator[Branch]:
    """A tool's other arguments, with where each came from if it was walked."""
    taken = finding.next.value.text if finding.next else None
    values = argument_values(finding.run, finding.step, inner=True)
    for value in values[: MOST_ARGUMENTS * 2]:
        if value.text != taken and not (finding.link == "argument" and value.text == finding.value.text):
            answer = walked.get(value.text)
            reason = f"another argument; it {outcome(answer)}" if answer else "another argument, not walked"
            yield Branch(**place(finding.run, finding.step, value), state="argument", reason=reason)


def context_branches(finding: Finding) -> Iterator[Branch]:
    """Each result and message in a model call's context that the value did not come from."""
    if finding.used is None:
        return
    run, record = finding.run, reading(finding.run)
    view = record.view(finding.step)
    held = {holder.item: holder for holder in holders(record, view, finding.value)}
    taken = {item.step for item in finding.used if item.step} | set(finding.used)
    words: set[object] = {item.part.span_id or item.part.role for item in (*finding.used, *held)}
    # A result may be in the view twice: what is left of it in the context, and inferred from its span.
    own = {item.step: item for item in view.items if item.inferred and item.part.kind == "result"}
    for item in view.items:
        if item.part.kind == "result" and item not in held and own.get(item.step, item) is not item:
            continue
        if item.part.role == "assistant" or item in taken or (item.step and item.step in taken):
            continue
        if holder := held.get(item):
            reason = "only echoes it" if holder.echo else "holds it too, but is not where it first appears"
            yield Branch(**place_of(run, view, item, holder.hit.value()), state="carrier", reason=reason)
        elif gap := _unsearchable(item):
            yield Branch(**place_of(run, view, item, None), state="not_searched", reason=gap)
        elif item.part.role == "tool" or (item.part.span_id or item.part.role) not in words:
            words.add(item.part.span_id or item.part.role)
            yield Branch(
                **place_of(run, view, item, None), state="ruled_out", reason="does not hold the value"
            )
    yield from _out_of_context(finding, view)


def _unsearchable(item: Item) -> str:
    part, tool = item.part, item.step
    if part.kind == "opaque":
        return f"cannot be read: {part.content}"
    if item.contents.loss and part.kind != "schema":
        return f"is {item.contents.loss}"
    if part.kind == "result" and tool and (part.content is tool.result or part.content is UNSET):
        return next((gap.what for gap in result_gaps(tool, item.contents)), "")
    return "is not recorded" if part.content is UNSET else ""


def _out_of_context(finding: Finding, view: View) -> Iterator[Branch]:
    run, model, record = finding.run, finding.step, reading(finding.run)
    if finding.value.common:
        return
    given = {item.step: item for item in view.items if item.part.kind == "result"}
    for tool in run.timeline:
        if tool.kind != "tool" or holds(tool, model):
            continue
        if tool.position > model.position and tool.asker is not model:
            continue
        shown = given.get(tool)
        if shown and shown.contents.hits(finding.value):
            continue
        hits = record.result(tool).hits(finding.value)
        if hits and not (tool.asker is model and record.arguments(tool).hits(finding.value)):
            reason = "holds it, but was not in this call's context"
            reason = "holds it, but not in the part that this call was given" if shown else reason
            yield Branch(**place(run, tool, hits[0].value()), state="ruled_out", reason=reason)
