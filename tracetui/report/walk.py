"""A walk as an alert, as text for a ticket, as Markdown and as JSON."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from tracetui.model import Run
from tracetui.plain import iso, shorten, visible
from tracetui.provenance.answer import Branch, Hop, Walk
from tracetui.report.headline import (
    Headline,
    at,
    described,
    elided,
    holding,
    lacking,
    lines,
    link_of,
    tied_sources,
)
from tracetui.report.secrets import hiding, masked_walk, of_walk
from tracetui.report.shell import command_line

Rows = list[tuple[str, str]]

_FOLDED = 6


def headline(walk: Walk) -> Headline:
    path = [replace(hop, branches=[b for b in hop.branches if b.state == "argument"]) for hop in walk.path]
    return Headline(*map(visible, lines(masked_walk(replace(walk, path=path)))))


def record(walk: Walk) -> dict[str, Any]:
    walk = masked_walk(walk)
    data: dict[str, Any] = msgspec.to_builtins(walk)
    for hop in data["path"]:
        hop["branches"] = [branch for branch in hop["branches"] if branch["state"] != "ruled_out"]
    return data | {"ruled_out": msgspec.to_builtins(walk.ruled_out)}


def alert(walk: Walk, run: Run) -> str:
    about, walk = run_line(run, of_walk(walk)), masked_walk(walk)
    return "\n".join(map(visible, [about, *_aligned(_summary(walk))]))


def text(walk: Walk, run: Run, sources: Sequence[str]) -> str:
    about, walk = run_line(run, of_walk(walk)), masked_walk(walk)
    out = [_verdict_line(walk), "", about, *_aligned(_summary(walk))]
    for title, rows in _sections(walk):
        out += ["", title, *(f"  {label} {row}" if label else f"  {row}" for label, row in rows)]
    return "\n".join(map(visible, [*out, "", "to reproduce", f"  {command(walk, sources)}"]))


def markdown(walk: Walk, run: Run, sources: Sequence[str]) -> str:
    about, walk = run_line(run, of_walk(walk)), masked_walk(walk)
    out = [f"## {walk.verdict.upper()}", "", _code(_verdict_line(walk).partition("  ")[2]), ""]
    out += [f"- **{label}**: {_code(row)}" for label, row in [("run", about), *_summary(walk)]]
    for title, rows in _sections(walk):
        out += ["", f"### {title.capitalize()}", ""]
        out += [f"{'    -' if label.isspace() else label or '-'} {_code(row)}" for label, row in rows]
    return "\n".join([*out, "", "### To reproduce", "", f"    {command(walk, sources)}"])


def _code(row: str) -> str:
    """In a code span nothing is a link, an image, a mention or HTML."""
    row = visible(row).strip()
    fence = "`" * (max(map(len, re.findall(r"`+", row)), default=0) + 1)
    return f"{fence} {row} {fence}" if "`" in row else f"`{row}`"


def command(walk: Walk, sources: Sequence[str]) -> str:
    """The command that gives this walk again."""
    return command_line("walk", sources, {"--trace": walk.trace_id, **walk.asked})


def _verdict_line(walk: Walk) -> str:
    verdict, chain, where, _ = lines(walk)
    return "  ".join(filter(None, (verdict, chain, where)))


def run_line(run: Run, secrets: Collection[str]) -> str:
    summary = run.summary
    started = iso(summary.start) if summary.start else ""
    parts = (summary.name, f"trace {summary.trace_id}", summary.label, summary.status, started)
    return "  ".join(shorten(hiding(part, secrets), 100) for part in parts if part)


def _aligned(rows: Rows) -> list[str]:
    return [f"  {label:<8}: {row}" for label, row in rows]


def _summary(walk: Walk) -> Rows:
    symptom = walk.symptom
    step = f"step {symptom.step} " if symptom.step is not None else ""
    said = shorten(symptom.message or "", 300)
    if symptom.value and symptom.value not in said:
        said = f"{said} ({holding(symptom)})" if said else holding(symptom)
    rows = [("symptom", f"{step}{symptom.name}" + (f": {said}" if said else "")), ("origin", _origin(walk))]
    if walk.path:
        rows.append(("path", " ← ".join(elided([_stop(hop) for hop in walk.path]))))
    rows += [("note", note) for note in (_first_note(walk), *walk.notes) if note]
    return rows


def _stop(hop: Hop) -> str:
    name = f"{hop.name} ({hop.step})" if hop.kind == "tool" and hop.step is not None else hop.name
    return f"{name} [inferred]" if hop.inferred else name


def _origin(walk: Walk) -> str:
    if walk.origin:
        made_up = ", FABRICATED" if walk.verdict == "fabricated" else ""
        return f"{at(walk.origin)}: {described(walk.origin)}{made_up}"
    if walk.verdict == "traced":
        return "no single one: " + "; ".join(f"{described(s)} from {at(s)}" for s in tied_sources(walk))
    return f"{walk.verdict.upper()}: {lines(walk).where}"


def _first_note(walk: Walk) -> str:
    origin = walk.origin
    if origin and origin.kind == "tool":
        status = {"ok": "reported OK", "error": "failed"}.get(origin.status, "is still running")
        return f"the origin span {status}"
    return lines(walk).detail if origin or walk.verdict != "traced" else walk.upstream


def _sections(walk: Walk) -> Iterator[tuple[str, Rows]]:
    unsearched = {
        (b.span_id, b.kind): b for hop in walk.path for b in hop.branches if b.state == "not_searched"
    }
    others = [source for source in walk.suspects if source != walk.origin]
    sections = {
        "is it upstream": [("", walk.upstream)],
        "evidence": [row for number, hop in enumerate(walk.path, 1) for row in _evidence(number, hop)],
        "candidates, not links": [
            ("", c.expression + (f" (chance of coincidence {c.chance:.1%})" if c.chance is not None else ""))
            for c in walk.candidates
        ],
        "other suspects" if walk.origin else "suspects": [
            ("", f"{at(s)} [{s.span_id}]: {described(s)}{' (inferred)' * s.inferred}") for s in others
        ],
        "ruled out": _by_reason(_with_what_was_sought(walk)),
        "not searched": _by_reason(list(unsearched.values())),
        "also received it": [("", f"{at(p)} [{p.span_id}]: {holding(p)}") for p in walk.forward],
        "unknown": [
            row
            for m in walk.missing
            for row in (("", f"{m.field} [{m.span_id}]: {lacking(m)}"), ("  ", f"fix: {m.fix}"))
        ],
    }
    return ((title, rows) for title, rows in sections.items() if rows)


def _evidence(number: int, hop: Hop) -> Iterator[tuple[str, str]]:
    yield f"{number}.", f"{at(hop)} [{hop.span_id}] {link_of(hop)}: {hop.why}"
    for branch in hop.branches:
        if branch.state in ("operand", "carrier") or (
            branch.state == "argument" and "not walked" not in branch.reason
        ):
            where = holding(branch) if branch.state != "carrier" else f"{at(branch)} [{branch.span_id}]"
            yield "  ", f"{where}: {branch.reason}"


def _with_what_was_sought(walk: Walk) -> list[Branch]:
    """Where the value changes along the chain, a span is ruled out for one value and may hold another."""
    if len({hop.value for hop in walk.path}) < 2:
        return walk.ruled_out
    sought = {id(branch): shorten(hop.value or "", 40) for hop in walk.path for branch in hop.branches}
    return [replace(b, reason=f"{b.reason} (looking for {sought[id(b)]})") for b in walk.ruled_out]


def _by_reason(branches: list[Branch]) -> Rows:
    """Folded, never dropped: those with one reason share their lines."""
    groups: dict[str, list[str]] = {}
    for branch in branches:
        groups.setdefault(branch.reason, []).append(f"{at(branch)} [{branch.span_id}]")
    rows = []
    for reason, names in groups.items():
        size = 1 if len(names) <= _FOLDED else 3
        rows += [("", f"{', '.join(names[i : i + size])}: {reason}") for i in range(0, len(names), size)]
    return rows
