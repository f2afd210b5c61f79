"""A first look at the end of the sources, which takes as long for 10 GB as for 10 MB."""

from collections.abc import Sequence
from contextlib import suppress

from tracetui.formats import framing
from tracetui.model import Run
from tracetui.sources import Gone, Segment
from tracetui.store.damage import Flaws
from tracetui.store.index import Entry, Index, lateness
from tracetui.store.loading import Loader
from tracetui.store.records import is_nameless
from tracetui.store.survey import Block, Wants, survey

REACHES = (1 << 20, 8 << 20)
UNNUMBERED = "?"
"""A run that goes by its index has none until all before it are counted."""
_MOST_OPENED = 8
_MOST_SEGMENTS = 8


def last_run(segments: Sequence[Segment], prefix: str | None = None) -> Run | None:
    """The latest failed run near the end, else the latest; or the one named. It may lack earlier spans."""
    found = None
    for reach in REACHES:
        entries = [entry for entry in _near_end(segments, reach) if entry.trace_id.startswith(prefix or "")]
        with suppress(Gone):
            found = _best(entries, Loader(segments, Flaws()))
        if found and (prefix or found.summary.status == "failed"):
            break
    return found


def _near_end(segments: Sequence[Segment], reach: int) -> list[Entry]:
    index = Index()
    chosen = list(enumerate(segments))[-_MOST_SEGMENTS:]
    for number, segment in chosen:
        with suppress(Gone):
            start = framing.boundary(segment, max(segment.start, segment.size - reach // len(chosen)))
            if start is None:
                continue
            for report in survey(Wants(), Block(number, framing.Framer(segment, start))):
                for part in report.entries:
                    index.add(part, segment.name)
    for entry in index.entries.values():
        entry.trace_id = UNNUMBERED if is_nameless(entry.read_as) else entry.trace_id
    return list(index.entries.values())


def _best(entries: list[Entry], loader: Loader) -> Run | None:
    entries.sort(key=lateness, reverse=True)
    suspects = map(loader.run, [entry for entry in entries if entry.suspect][:_MOST_OPENED])
    failed = next((run for run in suspects if run.summary.status == "failed"), None)
    return failed or (loader.run(entries[0]) if entries else None)
