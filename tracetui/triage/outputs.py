"""Keeps the files that triage writes, the annotated copy and the state, apart from those that it reads."""

import os
from collections.abc import Sequence
from contextlib import suppress

from tracetui.model import TraceError


def refuse_sources(out: str, sources: Sequence[str]) -> None:
    """Compares files as well as names, so that no link or redirected standard input can hide one."""
    target = os.path.realpath(out)
    if out == "-" or (os.path.exists(target) and not os.path.isfile(target)):
        raise TraceError(f"{out} is not a file, and one is to be written")
    for source in sources:
        place = os.path.realpath(source)
        if os.path.isdir(place) and os.path.commonpath((place, target)) == place:
            raise TraceError(f"{out} is inside the source {source}, and would be read as one of its files")
        same = place == target
        with suppress(OSError):  # a remote source, or a file that is not there yet
            same = same or os.path.samestat(os.stat(0 if source == "-" else source), os.stat(out))
        if same:
            raise TraceError(f"{out} is a source, and sources are never changed")
