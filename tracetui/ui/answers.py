"""The slow questions that the screen asks. Each runs off the UI thread and yields as it learns more."""

import time
from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from tracetui import contract, fleet, payloads, provenance
from tracetui.model import Run, RunSummary, TraceError
from tracetui.provenance.answer import Carrier, Walk
from tracetui.report import audit as audit_report
from tracetui.report import walk as walk_report
from tracetui.report.headline import Headline
from tracetui.store import Store, turns
from tracetui.ui.outline import Outline
from tracetui.ui.roles import finding_roles, roles
from tracetui.ui.rows import Question
from tracetui.ui.state import Answer, Matches, Survey

Found = list[tuple[RunSummary, Carrier, int]]

BIG_RUN = 2000
"""With more spans than this, the tree is shown while the walk is made."""
_MOST_TRIALS = 20
_FEW_SUSPECTS = 50
_UPDATE_SECONDS = 0.1
_PROVISIONAL = "Provisional: the sources were still being read, and a span not seen yet could change this."


def answer(
    store: Store,
    run: Run,
    question: Question,
    provisional: bool,
    usual: fleet.Baseline | None,
    known: Outline | None,
) -> Iterator[Answer]:
    """`known` is the outline on screen, which is kept if it is still this run's."""
    outlines = {run.trace_id: known if known and known.run is run else Outline(run)}
    if len(run.steps) > BIG_RUN:
        yield Answer(question, outlines, pending=True)
    if not (run.symptom or question.span_id or question.value):
        audit = contract.audit(run)
        if finding := audit.headline_finding:
            headline = audit_report.headline(audit)
            trials = None if provisional else _trials(store)
            yield Answer(question, outlines, None, finding_roles(finding), finding, trials, headline=headline)
            return
        if run.summary.status == "running":
            yield Answer(question, outlines)
            return
    try:
        yield _walked(None if provisional else store, outlines[run.trace_id], question, usual)
    except TraceError as error:
        yield Answer(question, outlines, problem=str(error))


def _trials(store: Store) -> contract.Trials | None:
    """A handful of runs in one place are compared as trials, as `tracetui audit` compares them."""
    if len(store.index.entries) > _MOST_TRIALS:
        return None
    runs = filter(None, (store.get(summary.trace_id) for summary in store.runs()))
    return contract.trials([contract.trial(contract.audit(run)) for run in runs])


def _walked(
    store: Store | None, outline: Outline, question: Question, usual: fleet.Baseline | None
) -> Answer:
    """With no store, the sources are not yet scanned for this run, and the answer is provisional."""
    run = outline.run
    walk = provenance.walk(run, question.span_id, question.value, store)
    outlines = {run.trace_id: outline}
    if store is None:
        headline = _provisional_headline(walk)
        walk = replace(walk, verdict="unknown", origin=None, notes=[_PROVISIONAL, *walk.notes])
        return Answer(question, outlines, walk, roles(walk), provisional=True, headline=headline)
    walk = fleet.rerank(walk, usual, store) if usual else walk
    played = roles(walk)
    for trace_id in {span.trace_id for span in played} - {run.trace_id}:
        if linked := store.get(trace_id):
            outlines[trace_id] = Outline(linked)
    return Answer(question, outlines, walk, played, headline=walk_report.headline(walk))


def _provisional_headline(walk: Walk) -> Headline:
    suspect = next(iter(walk.suspects), None)
    where = f"first suspect: {suspect.tool or suspect.name}" if suspect else ""
    detail = "No verdict until every source has been scanned for this run."
    return Headline("PROVISIONAL", walk_report.headline(walk).chain, where, detail)


def matches(run: Run, query: str) -> Iterator[Matches]:
    """The spans that carry the query as a value; failing that, those with it anywhere in a name or text."""
    carriers = dict.fromkeys(carrier.span_id for carrier in provenance.carriers(run, query))
    wanted = query.lower()
    span_ids: dict[str, None] = {}
    completions: list[str] = []
    for step in sorted(run.steps, key=lambda step: step.position):
        said = [part.content for part in (*step.output, *step.shared)]
        leaves = payloads.leaves([step.error or "", step.arguments, step.result, step.metadata, said])
        texts = (leaf if isinstance(leaf, str) else provenance.spell(leaf) for _, leaf in leaves)
        text = next((text for text in texts if wanted in text.lower()), None)
        if text is not None or wanted in step.name.lower():
            span_ids[step.span.span_id] = None
        if text is not None and len(completions) < 20:
            completions += islice(_values_with(wanted, text), 2)
    best = min(completions, key=lambda value: not value.lower().lstrip("-#$").startswith(wanted), default="")
    whole = carriers and not best.lower().startswith(wanted)
    yield Matches(
        query, carriers or span_ids, bool(carriers), "" if whole or best.lower() == wanted else best
    )


def _values_with(wanted: str, text: str) -> Iterator[str]:
    at = text.lower().find(wanted)
    near = text[max(at - 200, 0) : at + 200]
    values = [near[start:end] for start, end in provenance.literals(near)]
    return (value for value in values + [text] * (len(text) < 60) if wanted in value.lower())


def carrying(store: Store, value: str) -> Iterator[tuple[Found, bool]]:
    """The runs that carry a value so far, and whether that is all of them."""
    found: Found = []
    due = 0.0
    for run, carriers in fleet.search(store, value):
        found.append((run.summary, carriers[0], len({carrier.span_id for carrier in carriers})))
        if time.monotonic() >= due:
            yield found.copy(), False
            due = time.monotonic() + _UPDATE_SECONDS
    yield found, True


class Origins:
    """Failures grouped by origin. Each failed run is walked once, and again only if it has grown."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._walks: dict[str, tuple[int, Walk]] = {}

    def survey(self, worded: bool) -> Iterator[Survey]:
        """Every run, with the groups so far. All are read only for a filter, which needs their words."""
        entries = self._store.listed()[::-1]
        if worded:
            self._store.summaries(entries)
        suspects = [entry for entry in turns.among(entries) if entry.failed]
        if len(suspects) > _FEW_SUSPECTS and not self._walks:
            yield Survey(entries, [], len(suspects), worded)
        failed = [summary for summary in self._store.summaries(suspects) if summary.status == "failed"]
        due = time.monotonic() + _UPDATE_SECONDS / 2
        fresh = {s.trace_id for s in failed if self._walks.get(s.trace_id, (0,))[0] != s.spans}
        for run in self._store.sweep([entry for entry in suspects if entry.trace_id in fresh]):
            self._walk(run)
            if time.monotonic() >= due:
                yield Survey(entries, self._groups(failed), len(failed), worded)
                due = time.monotonic() + 3 * _UPDATE_SECONDS
        yield Survey(entries, self._groups(failed), len(failed), worded)

    def _walk(self, run: Run) -> None:
        walk = provenance.walk(run, others=self._store)
        # A group needs only the two ends, and there may be thousands of these.
        ends = Walk(trace_id=walk.trace_id, verdict=walk.verdict, symptom=walk.symptom, origin=walk.origin)
        self._walks[run.trace_id] = (run.summary.spans, ends)

    def _groups(self, failed: list[RunSummary]) -> list[fleet.Group]:
        return fleet.groups(self._walks[s.trace_id][1] for s in failed if s.trace_id in self._walks)


def failed_run(store: Store, current: str, by: int) -> Iterator[tuple[str, int, int] | None]:
    """The next run that failed, going round at the ends, and its place among those that did."""
    failed = store.failed()
    if current in failed:
        at = failed.index(current) + by
    else:
        started = store.index.entries[current].start or 0
        at = sum((store.index.entries[other].start or 0) <= started for other in failed) - (by < 0)
    others = len(failed) > (current in failed)
    yield (failed[at % len(failed)], at % len(failed) + 1, len(failed)) if others else None
