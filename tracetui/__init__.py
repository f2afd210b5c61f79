"""A terminal debugger for LLM-agent traces: see where the bad value entered."""

__version__ = "0.1.0"
