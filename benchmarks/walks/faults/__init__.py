"""Kinds of fault. Each acts out a story, and returns the question to ask of it with the right answer."""

from . import arithmetic, delegation, gaps, signals, sources, starts, values
from .moves import FAULTS, Question

__all__ = ["FAULTS", "Question", "arithmetic", "delegation", "gaps", "signals", "sources", "starts", "values"]
