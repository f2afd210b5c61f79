"""A terminal debugger for LLM-agent traces: see where the bad value entered."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tracetui.api import audit, load, walk
    from tracetui.model import TraceError
    from tracetui.recorder import Recorder

__version__ = "0.1.0"
__all__ = ["Recorder", "TraceError", "audit", "load", "walk"]

_HOMES = {"Recorder": "recorder", "TraceError": "model", "audit": "api", "load": "api", "walk": "api"}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that an agent which only records does not load the readers.
    if name not in _HOMES:
        raise AttributeError(f"module 'tracetui' has no attribute {name!r}")
    return getattr(import_module(f"tracetui.{_HOMES[name]}"), name)
