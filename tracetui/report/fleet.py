"""Answers across runs: failures by origin, and the runs that carry a value."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from tracetui.fleet import Group
from tracetui.model import Run
from tracetui.plain import counted, is_secret_key, masked, shorten, visible
from tracetui.provenance.answer import Carrier
from tracetui.report import json_line
from tracetui.report.headline import at, holding
from tracetui.report.secrets import hiding
from tracetui.report.walk import run_line

_SHARES = ("traced", "fabricated", "hypothesis", "unknown")


def groups(found: Sequence[Group], runs: int) -> str:
    verdicts: Counter[str] = Counter()
    for group in found:
        verdicts[group.verdict] += len(group.trace_ids)
    failed = verdicts.total()
    lines = [f"{failed:,} of {counted(runs, 'run')} failed"]
    for group in found:
        count = f"{len(group.trace_ids):,}".rjust(len(f"{failed:,}"))
        lines.append(visible(f"  {count} of {failed:,} {shorten(masked(group.label), 200)}"))
    shown = (verdict for verdict in _SHARES if verdicts[verdict] or verdict != "hypothesis")
    return "\n".join([*lines, ", ".join(f"{_percent(verdicts[v], failed)} {v}" for v in shown)])


def _percent(part: int, whole: int) -> str:
    """Rounding never makes some into none, or most into all."""
    share = round(100 * part / whole)
    return f"{min(max(share, 1), 99) if 0 < part < whole else share}%"


def carriers(run: Run, found: list[Carrier]) -> str:
    rows = [(c.role, shorten(visible(at(c)), 40), holding(c)) for c in _masked(found)]
    width = max(len(where) for _, where, _ in rows)
    lines = [
        f"  {'◆' if role == 'entered' else '·'} {role:<7}  {where:<{width}}  {what}"
        for role, where, what in rows
    ]
    unpaged = "  ← nobody was paged" if run.summary.status == "ok" else ""
    return "\n".join(map(visible, [run_line(run, _secrets(found)) + unpaged, *lines, ""]))


def carrier_records(run: Run, found: list[Carrier]) -> str:
    keys = ("trace_id", "span_id", "field", "value", "role", "name", "kind", "step")
    rows = (
        {key: getattr(c, key) for key in keys} | {"run_status": run.summary.status} for c in _masked(found)
    )
    return "\n".join(map(json_line, rows))


def _secrets(found: list[Carrier]) -> set[str]:
    """A value that stands under a credential's name in one span is hidden in the others too."""
    secret = any(is_secret_key(carrier.field or "") for carrier in found)
    return {carrier.value for carrier in found if secret and carrier.value}


def _masked(found: list[Carrier]) -> list[Carrier]:
    secrets = _secrets(found)
    return [
        replace(
            c, name=masked(c.name), field=c.field and masked(c.field), value=hiding(c.value or "", secrets)
        )
        for c in found
    ]


def reach(statuses: Counter[str]) -> str:
    parts = {"failed": "failed", "ok": "stayed green", "running": "still running"}
    counts = ", ".join(f"{statuses[status]:,} {words}" for status, words in parts.items() if statuses[status])
    return f"found in {counted(statuses.total(), 'run')}: {counts}"
