"""The walk, from its start to the answer."""

from collections.abc import Iterator

from msgspec.structs import asdict, replace

from tracetui.model import Gap, Neighbours, NotFound, Run, Step
from tracetui.plain import counted
from tracetui.provenance.answer import Branch, Hop, Missing, Place, Source, Symptom, Verdict, Walk
from tracetui.provenance.at_tool import argument_values
from tracetui.provenance.branches import context_branches, near_candidates, other_arguments, side_trails
from tracetui.provenance.follow import follow, trail_from
from tracetui.provenance.picking import pick
from tracetui.provenance.start import Start, start_with
from tracetui.provenance.trail import Finding, Inquiry, Question, brief, place, reading
from tracetui.provenance.values import Value, parse
from tracetui.provenance.view import argument_gaps, missing_at, result_gaps, title

_ARGUMENTS_BEHIND = 12
_HOPS_IN_FULL = 16
"""On a longer path, dead branches are listed only at its ends: the latest call has seen them all."""


def walk(
    run: Run, span_id: str | None = None, value: str | None = None, others: Neighbours | None = None
) -> Walk:
    """Walks a value back from a span. By default that is the run's symptom, and the value is in its error."""
    answer = _walk(run, span_id, value, others)
    answer.asked = {option: text for option, text in (("--span", span_id), ("--value", value)) if text}
    return answer


def _walk(run: Run, span_id: str | None, value: str | None, others: Neighbours | None) -> Walk:
    step = None if span_id is None else _step(run, span_id)
    if not run.steps:
        raise NotFound(f"run {run.trace_id} has no spans")
    inquiry = Inquiry(others)
    default = step or run.symptom or (run.timeline or run.steps)[-1]
    if value is None or not value.strip():
        start = pick(inquiry, run, default)
        last_tool = next((s for s in reversed(run.timeline) if s.kind == "tool"), None)
        if not (start.finding or step or run.symptom) and last_tool:
            start = pick(inquiry, run, last_tool)
    elif found := start_with(inquiry, run, step, parse(value)):
        start = found
    else:
        return _not_there(run, default, parse(value))
    answer = _answer(inquiry, run, start, start.finding) if start.finding else _no_value(run, start.step)
    if not run.rooted:
        answer.notes.append("the run is incomplete: its root span has not arrived")
    if run.damage:
        answer.notes.append(f"{counted(len(run.damage), 'unreadable record')} may belong to this run")
    if start.step.recovered:
        answer.notes.append("this failure was recovered: the same call later succeeded")
    elif step is None and value is None and not run.symptom:
        answer.notes.append("nothing failed, so the walk starts at the run's last call that holds a value")
    return answer


def _step(run: Run, span_id: str) -> Step:
    step = run.by_id.get(span_id) or run.by_id.get(span_id.lower().removeprefix("0x"))
    if not step:
        raise NotFound(f"run {run.trace_id} has no span {span_id}")
    return step


def _symptom(run: Run, step: Step, value: Value | None) -> Symptom:
    return replace(Symptom(**place(run, step, value), message=step.error), name=step.span.name)


def _not_there(run: Run, step: Step, value: Value) -> Walk:
    missing = _gaps(run)
    upstream = f"{brief(value)} is nowhere in " + ("what is recorded of the run" if missing else "the run")
    symptom = _symptom(run, step, value)
    verdict: Verdict = "unknown" if missing else "absent"
    return Walk(trace_id=run.trace_id, verdict=verdict, symptom=symptom, missing=missing, upstream=upstream)


def _gaps(run: Run) -> list[Missing]:
    """What the run's record lacks, each kind of gap once."""
    record = reading(run)
    missing = []
    for step in run.timeline:
        if step.kind == "tool":
            missing += argument_gaps(step, record.arguments(step))
            missing += result_gaps(step, record.result(step)) if not step.span.running else []
        elif step.context:
            missing += [missing_at(step, gap) for gap in step.context.gaps]
    for damage in run.damage:
        what = f"{damage.source} line {damage.line} could not be read"
        missing.append(missing_at(run.steps[0], Gap("span", what, "mend that record")))
    return list({(one.field, one.fix): one for one in reversed(missing)}.values())[::-1]


def _no_value(run: Run, step: Step) -> Walk:
    """There is nothing to follow, which is an answer too."""
    missing = argument_gaps(step, reading(run).arguments(step)) if step.kind == "tool" else []
    what = f"{title(step)} " + (
        "has no value to follow" if step.error is None else "failed, and names no value"
    )
    what += " that came from this run" if step.error else ""
    what = what if run.symptom else f"nothing failed, and {what}"
    fix = "choose one: --value V, or / and w on screen"
    missing = missing or [
        Missing(span_id=step.span.span_id, name=title(step), field="value", what=what, fix=fix)
    ]
    hop = Hop(**place(run, step), link="unknown", why=what)
    symptom = _symptom(run, step, None)
    return Walk(
        trace_id=run.trace_id, verdict="unknown", symptom=symptom, path=[hop], missing=missing, upstream=what
    )


def _answer(inquiry: Inquiry, run: Run, start: Start, first: Finding) -> Walk:
    trail = trail_from(first)
    behind = _behind(inquiry, trail[-1])
    confident = first.verdict in ("traced", "fabricated")
    suspects = _suspects(trail, list(start.passed_over), confident)
    near = near_candidates(trail[-1])
    return Walk(
        trace_id=run.trace_id,
        verdict=first.verdict,
        symptom=_symptom(run, start.step, first.value),
        origin=first.best if confident and not first.tied else None,
        suspects=suspects,
        path=list(_hops(trail, [*start.passed_over, *behind], [c.sources[0] for c in near])),
        candidates=[candidate for finding in trail for candidate in finding.candidates] + near,
        missing=list(dict.fromkeys(one for finding in trail for one in finding.missing)),
        upstream=_upstream(trail),
        forward=_forward(run, trail),
        notes=list(dict.fromkeys(filter(None, [start.note, *(note for f in trail for note in f.notes)]))),
    )


def _behind(inquiry: Inquiry, end: Finding) -> list[Finding]:
    """Where the origin's own arguments came from. It is shown, and changes nothing."""
    if end.link != "entered" or (end.kind or end.step.kind) != "tool":
        return []
    if inquiry.others and not inquiry.others.ready:
        return []
    inquiry.searches = min(inquiry.searches, 2)
    values = [v for v in argument_values(end.run, end.step, inner=True) if not v.trivial]
    return [follow(inquiry, Question(end.run, end.step, "argument", v)) for v in values[:_ARGUMENTS_BEHIND]]


def _hops(trail: list[Finding], walked: list[Finding], near: list[Place]) -> Iterator[Hop]:
    inferred = False
    listed = False
    for finding in trail:
        branches = list(side_trails(finding))
        if finding.step.kind == "tool" and not finding.kind and finding.used is None:
            answers = [a for a in (*walked, *finding.answers) if a.step is finding.step]
            branches += other_arguments(finding, {answer.value.text: answer for answer in answers})
        if finding is trail[-1]:
            branches += [Branch(**asdict(one), state="candidate", reason="a near miss") for one in near]
        if len(trail) <= _HOPS_IN_FULL or not listed or finding is trail[-1]:
            branches += context_branches(finding)
            listed = listed or finding.used is not None
        yield Hop(
            **place(finding.run, finding.step, finding.value, finding.kind),
            link=finding.link,
            why=finding.why,
            operands=finding.operands,
            inferred=(inferred := inferred or finding.inferred),
            branches=branches,
        )


def _suspects(trail: list[Finding], aside: list[Finding], confident: bool) -> list[Source]:
    """The end of the trail, then the entry points on it and beside it. Warnings come first."""
    inferred = any(finding.inferred for finding in trail) or not confident
    own = [trail[0].best] if trail[0].best else []
    forks = (finding for finding in reversed(trail) if finding.link != "entered")
    beside = [a for f in forks for a in f.answers if a is not f.next and (f.link != "computed" or a.warned)]
    others = [end for f in beside for end in _ends(f)] + [f.source for f in reversed(trail)]
    for finding in aside:
        why = f"the source of {brief(finding.value)}, at {title(finding.step)}"
        others += [replace(end, why=why) for end in _ends(finding) if end]
    ranked = own + sorted(filter(None, others), key=lambda source: not source.signals)
    once: dict[object, Source] = {}
    for source in ranked:
        once.setdefault((source.trace_id, source.span_id, source.kind), source)
    return [replace(source, inferred=True) if inferred else source for source in once.values()]


def _ends(finding: Finding) -> list[Source | None]:
    """Where a trail ends, or each of its branches if they tie."""
    if not finding.tied:
        return [finding.best]
    fork = next((hop for hop in trail_from(finding) if hop.tied and len(hop.answers) > 1), finding)
    return [answer.best for answer in fork.answers]


def _upstream(trail: list[Finding]) -> str:
    """The cheap test: did the first model call on the trail have the value in its context?"""
    value = brief(trail[0].value)
    finding = next((f for f in trail if f.used is not None and f.value.text == trail[0].value.text), None)
    if not finding:
        return f"{value} is in the record at {title(trail[-1].step, trail[-1].kind)}"
    view = reading(finding.run).view(finding.step)
    results = counted(sum(item.part.kind == "result" and not item.inferred for item in view.items), "result")
    held = any(item.contents.hits(finding.value) for item in view.items if not item.inferred)
    whole = "only partly recorded" if view.missing else "all on record"
    return f"{value} is {'' if held else 'not '}in the context of {title(finding.step)} ({results}, {whole})"


def _forward(run: Run, trail: list[Finding]) -> list[Place]:
    """The calls off the path that were given one of its values, after that value came in."""
    on_path = {finding.step for finding in trail}
    since = {f.value.text: f for f in trail if f.run is run and not f.value.common}
    values = list(since.values())[:_HOPS_IN_FULL]
    found = []
    for tool in run.timeline:
        if tool.kind == "tool" and tool not in on_path:
            earlier = (f for f in values if f.kind or f.step.position < tool.position)
            hits = (hit for f in earlier for hit in reading(run).arguments(tool).hits(f.value)[:1])
            found += [Place(**place(run, tool, hit.value())) for hit in hits]
    return found
