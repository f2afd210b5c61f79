"""The answer in three short lines."""

from itertools import groupby
from typing import NamedTuple

from tracetui.plain import shorten
from tracetui.provenance.answer import Hop, Missing, Place, Source, Walk

_LONGEST_CHAIN = 6


class Headline(NamedTuple):
    verdict: str
    chain: str
    where: str
    detail: str


def at(place: Place) -> str:
    """`step 4 ocr_document`, `model call 9`, `the user's words`."""
    return (
        f"step {place.step} {place.name}" if place.kind == "tool" and place.step is not None else place.name
    )


def holding(place: Place, limit: int = 80) -> str:
    value = shorten(place.value or "", limit)
    return f"{place.field} = {value}" if place.field else value


def link_of(hop: Hop) -> str:
    return f"{hop.link}, inferred" if hop.inferred else hop.link


def described(source: Source) -> str:
    signals = (s.replace(", mean ", " against a mean of ") for s in source.signals)
    return ", ".join([holding(source), *(s.replace(", others ", " against others at ") for s in signals)])


def elided(items: list[str]) -> list[str]:
    if len(items) <= _LONGEST_CHAIN + 1:
        return items
    half = _LONGEST_CHAIN // 2
    return [*items[:half], f"({len(items) - 2 * half} more)", *items[-half:]]


def tied_sources(walk: Walk) -> list[Source]:
    """Where each operand entered, when none of them stands out."""
    values = {operand for hop in walk.path for operand in hop.operands}
    warned = [source for source in walk.suspects if source.signals]
    return warned if len(warned) > 1 else [s for s in walk.suspects if s.value in values] or walk.suspects[:2]


def lines(walk: Walk) -> Headline:
    values = [shorten(value, 40) for value, _ in groupby(hop.value for hop in walk.path) if value]
    chain = " ← ".join(elided(values)) or shorten(walk.symptom.value or "", 40)
    if walk.verdict == "traced" and not walk.origin:
        return _tie(walk, chain)
    where, detail = {"traced": _traced, "fabricated": _fabricated, "hypothesis": _hypothesis}.get(
        walk.verdict, _unknown
    )(walk)
    return Headline(walk.verdict.upper(), chain, where, detail)


def _traced(walk: Walk) -> tuple[str, str]:
    assert walk.origin
    origin = walk.origin
    if origin.kind != "tool":
        return f"entered in {origin.name}", _symptom_line(walk)
    reported = {"ok": "which reported OK", "error": "which failed"}.get(origin.status, "which is running")
    given = [holding(branch, 40) for branch in walk.path[-1].branches if branch.state == "argument"]
    detail = described(origin)
    if not origin.field:
        detail = f"it returned {detail}" + (f" for {given[0]}" if given else "")
    elsewhere = f" of run {origin.trace_id[:8]}" if origin.trace_id != walk.trace_id else ""
    return f"entered at {at(origin)}{elsewhere}, {reported}", detail


def _symptom_line(walk: Walk) -> str:
    first = walk.path[0]
    return (
        f"it reached {at(first)}" + (f" as {first.field}" if first.field else "")
        if len(walk.path) > 1
        else ""
    )


def _tie(walk: Walk, chain: str) -> Headline:
    fork = next((hop for hop in reversed(walk.path) if len(hop.operands) > 1), None)
    sources = "; ".join(f"{shorten(s.value or '', 30)} from {at(s)}" for s in tied_sources(walk))
    if not fork:
        return Headline("TRACED", chain, "has several sources that carry a warning", sources)
    values = [
        value for value, _ in groupby(hop.value or "" for hop in walk.path[: walk.path.index(fork) + 1])
    ]
    chain = " ← ".join([*elided(values), ", ".join(fork.operands)])
    return Headline("TRACED", chain, f"calculated by {fork.name}; no operand stands out", sources)


def _fabricated(walk: Walk) -> tuple[str, str]:
    assert walk.origin
    near = next((c for c in walk.candidates if c.kind == "near_miss"), None)
    detail = (
        f"near miss: {near.expression}"
        if near
        else f"{holding(walk.origin)} is in no result, message or prompt"
    )
    return f"written by {walk.origin.name} with no source in its context", detail


def _hypothesis(walk: Walk) -> tuple[str, str]:
    last = walk.path[-1]
    detail = last.why
    if walk.candidates and walk.candidates[0].kind != "arithmetic" and "amounts" not in detail:
        detail = f"perhaps from {walk.candidates[0].expression}"
    return f"written by {last.name}; no exact source", detail


def _unknown(walk: Walk) -> tuple[str, str]:
    if not walk.missing:
        return walk.upstream, ""
    gap = walk.missing[0]
    if walk.suspects:
        return lacking(gap), f"first suspect, inferred: {at(walk.suspects[0])}, {described(walk.suspects[0])}"
    if gap.field == "value":
        return gap.what, shorten(walk.symptom.message or gap.fix, 200)
    return lacking(gap), f"to record it: {gap.fix}"


def lacking(gap: Missing) -> str:
    return gap.what if gap.name in gap.what else f"{gap.name}: {gap.what}"
