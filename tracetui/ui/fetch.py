"""Keeps the state supplied: after every change, asks for whatever it now lacks."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from copy import copy
from functools import partial

from tracetui import contract, fleet
from tracetui.fleet.spread import ENOUGH_RUNS
from tracetui.model import Damage, RunSummary
from tracetui.plain import counted
from tracetui.store import Store
from tracetui.ui import answers, export
from tracetui.ui.jobs import Lane
from tracetui.ui.keys import Need
from tracetui.ui.navigation import chain, panes, search
from tracetui.ui.rows import Question
from tracetui.ui.state import Edges, Matches, Page, State, Survey
from tracetui.ui.views import audit, detail, help, runs, suspects
from tracetui.ui.views.payload import Painter

_PATIENCE = 0.008
_PAUSE = 0.3
_SHORT_RUN = 300


class Fetcher:
    def __init__(self, state: State, store: Store, new_lane: Callable[[], Lane]) -> None:
        self._state, self._store = state, store
        self.lanes: defaultdict[str, Lane] = defaultdict(new_lane)
        self._origins = answers.Origins(store)
        self._usual: fleet.Baseline | None = None
        self._survey: Survey | None = None
        self._in_view: dict[str, RunSummary] = {}
        self._found: tuple[str, answers.Found, bool] = ("", [], False)
        self._news = 0
        """Counts the survey's and the search's updates, as a version for the pages made from them."""

    def answer(self) -> None:
        state, feed, usual = self._state, self._state.feed, self._usual
        if not feed or not feed.run or state.question.trace_id not in (None, feed.run.trace_id):
            return
        question = state.question._replace(trace_id=feed.run.trace_id)
        work = partial(
            answers.answer, self._store, feed.run, question, feed.provisional, usual, state.outline
        )
        # A sub-agent's run can arrive after its caller's, so data for other runs can change the walk too.
        news = feed.last_data if len(feed.run.steps) <= answers.BIG_RUN else None
        shown = state.answer
        same = shown and not state.waiting and (shown.run, shown.provisional) == (feed.run, feed.provisional)
        self.lanes["answer"].ask(
            question,
            work,
            partial(chain.adopt, state),
            version=(feed.run, feed.provisional, usual, news),
            delay=_PAUSE if same else 0,
            patience=_PATIENCE,
        )

    def rows(self, room: int) -> None:
        """What the panes, the page and the search bar show, `room` cells wide."""
        self._edges()
        self._detail(room)
        self._matches()
        self._everywhere()
        self._page(room)
        self._runs_in_view()
        self._baseline()
        self._damage()

    def lacks(self, need: Need) -> bool:
        """Whether something that a key acts on is still on its way."""
        state, answer = self._state, self._state.answer
        if state.expecting or self.lanes["failed run"].fresh:
            if answer is None:
                return need not in ("", "asked")
            # A big run's tree can be browsed while its walk is made.
            return need not in (("", "asked", "rows") if answer.pending else ("",))
        if need == "verdict":
            return bool(answer and answer.provisional)
        if need in ("matches", "edges"):
            return self.lanes[need].fresh
        if need == "rows" and state.view != "trace":
            filtering = state.view == "runs" and state.run_filter and self.lanes["survey"].fresh
            return state.page.view != state.view or self.lanes["page"].fresh or bool(filtering)
        return need == "rows" and not state.in_tree and self.lanes["detail"].fresh

    def failed_run(self, by: int) -> None:
        state = self._state

        def use(found: tuple[str, int, int] | None) -> None:
            if found:
                chain.ask(state, Question(found[0]))
            state.say(f"Failed run {found[1]:,} of {found[2]:,}." if found else "There is no other failure.")

        if state.answer:
            work = partial(answers.failed_run, self._store, state.answer.run.trace_id, by)
            self.lanes["failed run"].ask(object(), work, use, patience=_PATIENCE)

    def export(self, use: Callable[[str, str], None]) -> None:
        """Gives `use` the run's id and its report, as of now: the user may move on while that is written."""
        state = copy(self._state)
        named = partial(use, state.answer.run.trace_id if state.answer else "")
        self.lanes["export"].ask(object(), lambda: [export.text(state)], named, patience=_PATIENCE)

    def _edges(self) -> None:
        """Finding consumers takes a pass over the run, so in a long one it waits for the cursor to rest."""
        state, step = self._state, self._state.step
        if not step or not state.outline:
            return
        run = state.outline.run
        quick = len(run.timeline) <= _SHORT_RUN
        self.lanes["edges"].ask(
            step.ref,
            lambda: [Edges(step.ref, contract.consumed(run, step), contract.consumers(run, step))],
            partial(setattr, state, "edges"),
            version=run,
            delay=0 if quick else _PAUSE / 2,
            patience=_PATIENCE / 2 if quick else 0,
        )

    def _detail(self, room: int) -> None:
        state, step, usual = self._state, self._state.step, self._usual
        if not step or not state.outline:
            return
        run, edges, stages = state.outline.run, state.edges, state.stages.copy()
        value = state.role.value if state.role else None
        followed = detail.followed(state)
        self.lanes["detail"].ask(
            (step.ref, room, tuple(stages.items()), tuple(followed.items())),
            lambda: [detail.describe(Painter(room, stages, followed), run, step, edges, usual, value)],
            partial(panes.adopt_detail, state),
            version=(run, edges, usual),
            patience=_PATIENCE,
        )

    def _matches(self) -> None:
        state, query = self._state, self._state.search.query.strip()
        if not query or not state.outline:
            self.lanes["matches"].cancel()
            state.search.matches = Matches()
            return
        run = state.outline.run
        work, use = partial(answers.matches, run, query), partial(search.adopt, state)
        self.lanes["matches"].ask((run.trace_id, query), work, use, version=run, patience=_PATIENCE)

    def _everywhere(self) -> None:
        """The search across every run."""
        state, feed = self._state, self._state.feed
        value = state.search.query.strip() if feed and feed.runs > 1 else ""
        value = state.found_value if state.view == "found" else value
        if value != self._found[0]:
            self._found, state.search.elsewhere = (value, [], False), "searching every run…" * bool(value)
        if not value:
            self.lanes["everywhere"].cancel()
            return

        def use(progress: tuple[answers.Found, bool]) -> None:
            found, done = progress
            self._found, self._news = (value, found, done), self._news + 1
            green = sum(summary.status == "ok" for summary, _, _ in found)
            count = f"{counted(len(found), 'run')}{'' if done else ' so far'}, {green:,} green"
            state.search.elsewhere = f"{count} (`v` lists them)" if found else "in no run"

        delay = _PAUSE if state.search.typing else 0
        self.lanes["everywhere"].ask(value, partial(answers.carrying, self._store, value), use, delay=delay)

    def _page(self, room: int) -> None:
        state, walk, step = self._state, self._state.walk, self._state.step
        run = state.outline.run if state.outline else None
        trials = state.answer.trials if state.answer else None
        makers: dict[str, Callable[[], Page]] = {
            "help": partial(help.page, room),
            "suspects": partial(suspects.page, walk, room),
            "found": partial(runs.carrying, *self._found, room),
        }
        if run:
            makers["audit"] = lambda: audit.page(
                contract.audit(run), trials, step.ref if step else None, room
            )
        else:
            makers["audit"] = audit.nothing
        if state.view == "runs":
            self._survey_runs()
        else:
            self.lanes["survey"].cancel()
        if self._survey:
            current = run.trace_id if run else ""
            makers["runs"] = partial(
                runs.run_list, self._survey, self._in_view, state.group, state.run_filter, current, room
            )
        if state.view not in makers:
            self.lanes["page"].cancel()
            return
        make, use = makers[state.view], partial(panes.adopt_page, state)
        key = (state.view, room, state.group, state.run_filter, self._survey and self._survey.worded)
        version = (run, {"suspects": id(walk), "runs": self._news, "found": self._news}.get(state.view))
        self.lanes["page"].ask(key, lambda: [make()], use, version=version, patience=_PATIENCE)

    def _survey_runs(self) -> None:
        def use(survey: Survey) -> None:
            self._survey, self._news = survey, self._news + 1

        feed, worded = self._state.feed, bool(self._state.run_filter.strip())
        version = feed and (feed.runs, feed.failed, feed.last_data)
        again = self._survey and self._survey.worded == worded and self.lanes["survey"].asked
        work = partial(self._origins.survey, worded)
        self.lanes["survey"].ask(("runs", worded), work, use, version=version, delay=_PAUSE if again else 0)

    def _runs_in_view(self) -> None:
        """The run list's rows in the window, and as many again on each side."""
        state, page = self._state, self._state.page
        if state.view != "runs" or not page.runs:
            return
        top = state.page_cursor.top - len(page.rows.first)
        near = page.runs[max(top - state.height, 0) : max(top + 2 * state.height, 0)]

        def use(summaries: list[RunSummary]) -> None:
            self._in_view.clear()
            self._in_view.update((summary.trace_id, summary) for summary in summaries)

        if not all(entry.summary for entry in near):
            key, version = (near[0].trace_id, len(near)), state.feed and state.feed.last_data
            self.lanes["in view"].ask(
                key, lambda: [self._store.summaries(near)], use, version=version, patience=_PATIENCE
            )

    def _baseline(self) -> None:
        """Made once the index is, and again each time that there are four times as many green runs."""
        feed = self._state.feed
        green = feed.runs - feed.failed if feed and feed.progress is None else 0

        def work() -> Iterator[fleet.Baseline]:
            yield fleet.baseline(self._store)

        def use(usual: fleet.Baseline) -> None:
            self._usual = usual

        if green >= ENOUGH_RUNS:
            self.lanes["baseline"].ask(
                "usual", work, use, version=min(green, 512).bit_length() // 2, delay=_PAUSE
            )

    def _damage(self) -> None:
        def use(damage: Damage) -> None:
            self._state.damage = (
                f"Skipped line {damage.line:,} of {os.path.basename(damage.source)}: {damage.reason}"
            )

        if count := self._state.feed and self._state.feed.damage:
            self.lanes["damage"].ask("latest", lambda: self._store.damage[-1:], use, version=count)
