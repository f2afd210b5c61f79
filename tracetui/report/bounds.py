"""Proposed limits and their replay, as text and as JSON."""

import json
from collections.abc import Iterator
from typing import Any

from tracetui import provenance
from tracetui.fleet import Bounds, Check, Comparison
from tracetui.fleet.limits import fragment
from tracetui.plain import counted, masked, shorten, visible
from tracetui.report import json_line

_BARS = " ▁▂▃▄▅▆▇█"
_SHOWN = 3


def text(found: Bounds) -> str:
    lines = [line for check in found.checks if check.limit for line in _proposal(check, found.failed)]
    for reason, tools in passed_over(found).items():
        lines += [f"no limit where {reason}", *(f"  {tool}" for tool in tools)]
    return "\n".join(visible(masked(line)) for line in lines).rstrip()


def passed_over(found: Bounds) -> dict[str, list[str]]:
    """For each reason to propose nothing, a line for each tool."""
    fields: dict[str, dict[str, dict[str, None]]] = {}
    for check in found.checks:
        if not check.limit:
            name = shorten(masked(check.field.name), 40) or f"its {check.field.side}"
            fields.setdefault(check.reason, {}).setdefault(check.field.tool, {})[name] = None
    return {
        reason: [masked(f"{tool}: {_few(list(names))}") for tool, names in sorted(tools.items())]
        for reason, tools in fields.items()
    }


def record(check: Check) -> str:
    field = check.field
    data = {
        "tool": field.tool,
        "side": field.side,
        "field": field.name,
        "limit": check.limit,
        "schema": fragment(field, check.limit or {}),
        "green_runs": check.green_runs,
        "failures_caught": len(check.caught),
        "steps_saved": check.steps_saved,
        "green_rejected": len(check.also_rejected),
        "caught": check.caught,
        "also_rejected": check.also_rejected,
    }
    return json_line(_masked(data))


def _masked(data: dict[str, Any]) -> Any:
    """Each string on its own, since masking the finished line could take a quote with it."""

    def each(value: Any) -> Any:
        return masked(value) if isinstance(value, str) else value

    def members(held: dict[str, Any]) -> dict[str, Any]:
        return {masked(k): list(map(each, v)) if isinstance(v, list) else each(v) for k, v in held.items()}

    return json.loads(json.dumps(data), object_hook=members)


def _proposal(check: Check, failed: int) -> Iterator[str]:
    [(keyword, limit)] = (check.limit or {}).items()
    yield f"{check.field} ({check.field.side}): {keyword} {limit if keyword != 'enum' else json.dumps(limit)}"
    yield f"  schema  : {json.dumps(fragment(check.field, check.limit or {}))}"
    values = sorted(dict.fromkeys(check.values), key=lambda value: (len(str(value)), str(value)))
    yield f"  stops   : {_few([shorten(masked(provenance.spell(value)), 30) for value in values])}"
    if usual := check.comparison:
        low, median, high = map(provenance.spell, (usual.low, usual.median, usual.high))
        yield f"  usual   : {low} to {high}, median {median}, in {counted(usual.runs, 'green run')}"
        yield f"            {_histogram(usual)}"
    saved = f"{counted(check.steps_saved, 'step')} saved" if check.steps_saved else "at the step that failed"
    yield f"  catches : {len(check.caught):,} of {counted(failed, 'failure')}, {saved}"
    rejected = f"{len(check.also_rejected):,} of {counted(check.green_runs, 'green run')}"
    yield f"  rejects : {rejected}" + (
        ", so expect that many more visible errors" if check.also_rejected else ""
    )
    if check.also_rejected:
        yield f"            {_few(check.also_rejected)}"
    yield ""


def _few(items: list[str]) -> str:
    return ", ".join(items[:_SHOWN]) + (f" and {len(items) - _SHOWN:,} more" if items[_SHOWN:] else "")


def bars(usual: Comparison) -> list[str]:
    """One for each bin. Only an empty bin is blank."""
    tallest = max(usual.bins)
    return [_BARS[-(-count * (len(_BARS) - 1) // tallest)] for count in usual.bins]


def _histogram(usual: Comparison) -> str:
    marked = bars(usual)
    marked[usual.mark] = "✗"
    return f"{provenance.spell(usual.start)} {''.join(marked)} {provenance.spell(usual.stop)}"
