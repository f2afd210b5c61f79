"""A first look at the end of the sources, which takes as long for 10 GB as for 1 MB."""

from collections.abc import Sequence
from contextlib import suppress

from tracetui.formats import framing
from tracetui.model import Run
from tracetui.sources import Gone, Segment
from tracetui.store.damage import Flaws
from tracetui.store.index import Index, lateness
from tracetui.store.loading import Loader
from tracetui.store.survey import Block, Wants, survey

_REACHES = (1 << 20, 4 << 20, 16 << 20)
_MOST_OPENED = 8
_MOST_SEGMENTS = 8


def last_run(segments: Sequence[Segment], prefix: str | None = None) -> Run | None:
    """The latest failed run near the end, else the latest; or the one with this id. It may lack earlier spans."""
    found = None
    for reach in _REACHES:
        found = _last_within(segments, reach, prefix)
        if found and (prefix or found.summary.status == "failed"):
            break
    return found


def _last_within(segments: Sequence[Segment], reach: int, prefix: str | None) -> Run | None:
    index = Index()
    chosen = list(enumerate(segments))[-_MOST_SEGMENTS:]
    for number, segment in chosen:
        with suppress(Gone):
            start = framing.boundary(segment, max(segment.start, segment.size - reach // len(chosen)))
            reports = (
                survey(Wants(), Block(number, framing.Framer(segment, start))) if start is not None else ()
            )
            for part in (part for report in reports for part in report.entries):
                index.add(part, segment.name)
    entries = [entry for entry in index.entries.values() if entry.trace_id.startswith(prefix or "")]
    entries.sort(key=lambda entry: (entry.suspect, lateness(entry)), reverse=True)
    loader = Loader(segments, Flaws())
    with suppress(Gone):
        for entry in entries[:_MOST_OPENED]:
            if entry.suspect and (run := loader.run(entry)).summary.status == "failed":
                return run
        return loader.run(max(entries, key=lateness)) if entries else None
    return None
