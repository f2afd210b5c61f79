"""The strip under the panes: why the hop, branch or span under the cursor is or is not on the chain."""

from tracetui.contract import Finding
from tracetui.provenance.answer import Branch, Hop
from tracetui.report.audit import QUESTIONS
from tracetui.report.headline import link_of
from tracetui.ui.line import Line, fit, keyed, restyled, width, wrap
from tracetui.ui.roles import LOOKS, branch_role, ref
from tracetui.ui.state import State
from tracetui.ui.views.words import place_title


def strip(state: State, room: int, limit: int) -> list[Line]:
    """As tall as the longest hop needs, so that the panes hold still along the chain."""
    needed = [len(_wrapped(_hop(state, at), room, limit)) for at in range(min(len(state.path), 12))]
    height = min(max([2, *needed]), limit)
    lines = _wrapped(_explained(state), room, height)
    return lines + [[]] * (height - len(lines))


def whole_chain(state: State, room: int, limit: int) -> list[Line]:
    """Every hop with its reason, where there is room, and a line for what is beside the chain."""
    first = max(min(state.hop - limit // 2, len(state.path) - limit), 0)
    shown = state.path[first : first + limit]
    places = min(max(width([(place_title(hop), "")]) for hop in shown), 36)
    values = min(max(width([(hop.value or "", "")]) for hop in shown), 24)
    links = max(len(link_of(hop)) for hop in shown) + 2
    lines = []
    for at, hop in enumerate(shown, first):
        role = state.answer.roles.get(ref(hop)) if state.answer else None
        look = role.look if role else LOOKS["carrier"]
        line = [
            (" ▶" if at == state.hop and (state.on_hop or state.on_branch) else "  ", "accent"),
            (f"{look.glyph} ", look.style),
            *fit([(place_title(hop), look.style)], places + 2),
            *fit([(hop.value or "", f"{look.style} bold")], values + 2),
            *fit([(link_of(hop), "muted")], links),
            (hop.why, "" if at == state.hop else "muted"),
        ]
        lines.append(restyled(fit(line, room), "cursor") if at == state.hop and state.on_hop else line)
    hop_now = state.on_hop
    whole = hop_now and places + values + links + 8 + width([(hop_now.why, "")]) <= room
    below = _wrapped(_branches(hop_now) if hop_now and whole else _explained(state), room, 2)
    return lines + below + [[]] * (2 - len(below))


def _wrapped(line: Line, room: int, limit: int) -> list[Line]:
    return wrap([(" ", ""), *line], room - 1, 1, limit)


def _hop(state: State, at: int) -> Line:
    hop = state.path[at]
    link = (f"{link_of(hop)}: ", "warning bold" if hop.inferred else "bold")
    return [(f"hop {at + 1} of {len(state.path)}  ", "accent"), link, (hop.why, "")]


def _branches(hop: Hop) -> Line:
    dead = sum(branch.state == "ruled_out" for branch in hop.branches)
    text = f"   `]` shows the other branches at this hop: {len(hop.branches) - dead} live, {dead} ruled out."
    return keyed(text, "muted") if hop.branches else []


def _branch(state: State, branch: Branch) -> Line:
    word = LOOKS[branch_role(branch.state)].word
    count = f"branch {(state.branch or 0) + 1} of {len(state.path[state.hop].branches)}  "
    about = place_title(branch) + (f" ({branch.value})" if branch.value else "")
    about += "" if word in branch.reason else f", {word}"
    return [(count, "accent"), (f"{about}: ", "bold"), (branch.reason, "")]


def _finding(finding: Finding) -> Line:
    for name, judgement in finding.judgements.items():
        if judgement.verdict == "supported":
            return [(f"{name}, {QUESTIONS[name]}: ", "bold"), (judgement.deciding, "")]
    if finding.next == "instrument":
        return keyed("The record cannot say why it was repeated. `a` lists the fields that would.")
    return keyed("`a` shows the field that decides each hypothesis, and what to do next.")


def _explained(state: State) -> Line:
    finding, role = state.answer.finding if state.answer else None, state.role
    if state.calm:
        return keyed("`K` and `J` go to the tool calls; `w` walks a span's likeliest value.", "muted")
    if state.on_hop:
        return _hop(state, state.hop)
    if state.on_branch:
        return _branch(state, state.on_branch)
    if finding:
        return (
            _finding(finding) if role else keyed("`o` returns to the repeat; `w` walks from here.", "muted")
        )
    if role:
        word = role.look.word or "on the chain"
        return [("" if word in role.why else f"{word}: ", "bold"), (role.why or role.look.meaning, "")]
    if state.path:
        return keyed("This span is not on the chain. `b` returns to it; `w` walks from here.", "muted")
    if state.walk and state.feed and state.feed.runs > 1:
        return keyed("`v` looks for it in the other runs; `u` returns to the last walk.", "muted")
    return keyed("`/` tries another value; `u` returns to the last walk.", "muted") if state.walk else []
