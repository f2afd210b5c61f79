"""Writes traces that hold all six fields of the step contract, from a harness of your own."""

from tracetui.recorder.harness import ModelCall, RecordedRun, Recorder, ToolCall

__all__ = ["ModelCall", "RecordedRun", "Recorder", "ToolCall"]
