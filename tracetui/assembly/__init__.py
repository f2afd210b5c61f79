"""Spans to a run: one tree, each tool joined to the model call that asked for it, and the symptom."""

from tracetui.assembly.contexts import result_of, seen
from tracetui.assembly.run import build_run

__all__ = ["build_run", "result_of", "seen"]
