"""Asking for a walk, taking in its answer, and moving along it."""

from dataclasses import replace
from typing import Literal

from tracetui.store.live import Snapshot
from tracetui.ui.cursor import Cursor
from tracetui.ui.navigation import tree
from tracetui.ui.roles import ref
from tracetui.ui.rows import Question
from tracetui.ui.state import Answer, State


def stay(state: State) -> None:
    """The user has moved: from now on, nothing that arrives changes the run or the cursor."""
    if state.answer:
        if state.following and state.feed:
            state.failed_when_held = state.feed.failed if state.feed.progress is None else None
        state.following, state.moved = False, True
        state.question = state.question._replace(
            trace_id=state.question.trace_id or state.answer.run.trace_id
        )


def toggle_follow(state: State) -> None:
    if state.following:
        stay(state)
        state.following = False
    else:
        state.following, state.moved, state.view = True, False, "trace"
        state.question, state.history = Question(), []
        open_on_answer(state)


def ask(state: State, question: Question) -> None:
    if question != state.question:
        state.history.append(state.question)
    _turn_to(state, question)


def undo(state: State) -> None:
    if state.history:
        _turn_to(state, state.history.pop())
    else:
        state.say("This is the first walk.")


def _turn_to(state: State, question: Question) -> None:
    state.question, state.moved = question, False
    state.view, state.pane, state.zoomed = "trace", "tree", False
    if not state.waiting:
        open_on_answer(state)


def adopt_feed(state: State, feed: Snapshot) -> None:
    if feed.notices and feed.notices != (state.feed.notices if state.feed else ()):
        state.say(feed.notices[-1], "warning")
    # Failures that the first reading finds are not new.
    if state.failed_when_held is None and not state.following and feed.progress is None:
        state.failed_when_held = feed.failed
    state.feed = feed


def adopt(state: State, answer: Answer) -> None:
    """Takes in a new answer, or a fresher one to the same question."""
    before, step = state.answer, state.step
    if answer.pending and before and before.question == answer.question and not before.pending:
        # The run has grown: show its new spans under the old walk, until the new walk is made.
        answer = replace(before, outlines=before.outlines | answer.outlines)
    outline = answer.outlines.get(step.span.trace_id) if step else None
    if outline is None or (before and before.run.trace_id != answer.run.trace_id):
        outline, step = answer.outlines[answer.run.trace_id], None
        state.tree, state.folded, state.revealed = Cursor(), set(), set()
    state.answer, state.outline = answer, outline
    if not before or before.walk != answer.walk:
        state.hop, state.branch = min(state.hop, max(len(state.path) - 1, 0)), None
    tree.rebuild(state, outline.run.by_id.get(step.span.span_id) if step else None)
    if not state.moved:
        open_on_answer(state)


def open_on_answer(state: State) -> None:
    """Puts the cursor where the answer starts, with the origin in view if both fit."""
    if not state.answer:
        return
    run, finding = state.answer.run, state.answer.finding
    state.tree.top = 0
    if state.path:
        _go_to_hop(state, _origin_hop(state))
        _go_to_hop(state, 0)
    elif finding:
        tree.visit(state, finding.earlier.ref)
        tree.visit(state, finding.step.ref)
    elif run.symptom:
        tree.visit(state, run.symptom.ref)
    else:
        tree.go_to_row(state, len(state.rows) - 1)


def _go_to_hop(state: State, hop: int) -> None:
    state.hop, state.branch = hop, None
    tree.visit(state, ref(state.path[hop]))


def _origin_hop(state: State) -> int:
    origin = state.walk.origin if state.walk else None
    at = [number for number, hop in enumerate(state.path) if origin and ref(hop) == ref(origin)]
    return at[-1] if at else len(state.path) - 1


def _has_chain(state: State) -> bool:
    state.view = "trace"
    if not state.path:
        state.say("There is no chain yet. Press `w` on a call, or `/` and type a value.")
    return bool(state.path)


def back(state: State) -> None:
    if not _has_chain(state):
        return
    if state.on_hop and state.hop == len(state.path) - 1:
        state.say("The chain ends here. `x` saves it; `f` goes forward again.")
    _go_to_hop(state, min(state.hop + _stride(state), len(state.path) - 1))


def forward(state: State) -> None:
    if not _has_chain(state):
        return
    if state.on_hop and state.hop == 0:
        state.say("The chain starts here. `s` lists the later calls that received its values.")
    _go_to_hop(state, max(state.hop - _stride(state), 0))


def _stride(state: State) -> int:
    """Off the chain, the first press returns to the hop that was left."""
    return 1 if state.on_hop or state.on_branch else 0


def origin(state: State) -> None:
    if state.answer and state.answer.finding:
        state.view = "trace"
        open_on_answer(state)
        return
    if not _has_chain(state) or not state.walk:
        return
    _go_to_hop(state, _origin_hop(state))
    best = state.walk.origin or next(iter(state.walk.suspects), None)
    if best:
        tree.visit(state, ref(best))
    if not state.walk.origin:
        state.say(f"No single origin is known. This is {'the first suspect' if best else 'the last hop'}.")


def branch(state: State, by: int) -> None:
    """Goes round the hop's branches and back to the hop."""
    if not _has_chain(state):
        return
    hop = state.hop
    branches = state.path[hop].branches
    if not branches:
        _go_to_hop(state, hop)
        state.say("Nothing else was looked at from this hop. `b` goes back to the next one.")
        return
    at = ((len(branches) if state.branch is None else state.branch) + by) % (len(branches) + 1)
    _go_to_hop(state, hop)
    if at < len(branches):
        tree.visit(state, ref(branches[at]))
        state.hop, state.branch = hop, at


def failure(state: State, by: int) -> Literal["later failure", "earlier failure"] | None:
    """Walks the run's next failure. Past its last, the session finds the next run that failed."""
    if state.answer and state.walk:
        outline = state.answer.outlines[state.answer.run.trace_id]
        current = outline.run.by_id.get(state.walk.symptom.span_id)
        for step in outline.failures[::by]:
            if current and (step.index - current.index) * by > 0:
                ask(state, Question(outline.run.trace_id, step.span.span_id))
                return None
    return "later failure" if by > 0 else "earlier failure"
