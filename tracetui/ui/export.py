"""The text that leaves the screen, and the file that it is saved in."""

import os
import re
from itertools import count

from tracetui import contract
from tracetui.plain import masked
from tracetui.report import audit as audit_report
from tracetui.report import walk as walk_report
from tracetui.ui.state import State


def text(state: State) -> str:
    """The audit where that is what the screen shows, else the current walk, else nothing."""
    answer = state.answer
    if answer and state.outline and (state.view == "audit" or answer.finding):
        audit = contract.audit(state.outline.run)
        again = audit_report.command(audit, answer.trials, state.sources)
        return f"{audit_report.text(audit, answer.trials)}\n\nto reproduce\n  {again}\n"
    if answer and answer.walk:
        return walk_report.text(answer.walk, answer.run, state.sources) + "\n"
    return ""


def save(report: str, trace_id: str) -> str:
    """Writes a new file in the current folder, for its owner alone, and returns its name."""
    stem = re.sub(r"[^A-Za-z0-9_-]+", "_", masked(trace_id))[:40]
    names = (f"tracetui-{stem}{f'-{copy}' if copy > 1 else ''}.txt" for copy in count(1))
    while True:
        name = next(names)
        try:
            descriptor = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        except FileExistsError:
            continue
        try:
            with open(descriptor, "w", encoding="utf-8") as file:
                file.write(report)
        except OSError:
            os.unlink(name)
            raise
        return name
