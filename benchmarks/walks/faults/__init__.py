"""Kinds of fault. Each acts out a story, and returns the question to ask of it with the right answer."""

from . import arithmetic, delegation, gaps, harness, lookalikes, reshaping, signals, sources, starts, values  # noqa: F401
from .moves import FAULTS, Question

__all__ = ["FAULTS", "Question"]
