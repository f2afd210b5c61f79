"""Reads the sources in order, tells history from what came after the launch, and says how far it has got."""

import os
import time
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from operator import add

from msgspec import Struct
from msgspec.structs import replace

from tracetui.formats.framing import Batch, Framer
from tracetui.sources import Mark, Segment, Sources

# A writer goes on in a renamed file until it is told to reopen, so a rotated file is not closed at once.
_LINGER_SECONDS = 600
_MOST_RETIRED = 16


class Progress(Struct):
    """The intake's part of a checkpoint."""

    launched: float = 0
    """When the first process to use this state started."""
    specs: list[str] = []
    read: list[Mark] = []
    history: list[Mark] = []
    """Where history ends, in the files that have not been read that far."""


class _Reader:
    def __init__(self, segment: Segment, offset: int, history: Mark | None) -> None:
        self.framer = Framer(segment, offset)
        self.mark = segment.mark(offset)
        self.history = history
        self.seen = (offset, False)
        self.heard = time.monotonic()


class Intake:
    def __init__(self, specs: Sequence[str], saved: Progress) -> None:
        self._saved, self._specs = saved, list(specs)
        self._caught_up = min((mark.time for mark in saved.read), default=time.time())
        self._launched = saved.launched or self._caught_up
        self.sources = Sources(specs, follow=True, marks=saved.read)
        self._closed: list[Mark] = []
        self._readers = {s: self._at_launch(s) for s in self.sources.segments if not s.spooled}

    def loaded(self) -> bool:
        """Call until true: how much history a compressed or remote file has is known only once it is here."""
        self.sources.refresh()
        if self.sources.loading:
            return False
        for segment in self.sources.segments:
            if segment.spooled and segment not in self._readers:
                self._readers[segment] = self._at_launch(segment)
        return True

    @property
    def in_history(self) -> bool:
        return any(reader.history for reader in self._readers.values())

    def _at_launch(self, segment: Segment) -> _Reader:
        saved = self._saved
        offset = self._resume_at(segment)
        new = tuple(spec for spec in self._specs if _identity(spec) not in saved.specs)
        unknown = not saved.launched or segment.name.startswith(new)
        older = not segment.spooled and segment.modified < self._launched
        end = segment.size if not offset and (unknown or older) else segment.resume_at(saved.history)
        return _Reader(segment, offset, segment.mark(end) if end > offset and not _piped(segment) else None)

    def _resume_at(self, segment: Segment) -> int:
        own = (mark for mark in self._saved.read if mark.name == segment.name)
        return segment.resume_at(own) or segment.resume_at(self._saved.read)

    def batches(self) -> Iterator[tuple[Segment, Batch, bool]]:
        """What is unread, and whether it is history. Oldest file first, so that children precede roots."""
        began = time.time()
        self.sources.refresh()
        for segment in list(self.sources.segments):
            if segment.start:
                continue
            if segment not in self._readers:
                self._readers[segment] = _Reader(segment, self._resume_at(segment), None)
            reader = self._readers[segment]
            if reader.seen != (now := (segment.size, segment.final)):
                yield from self._read(segment, reader)
                reader.seen, reader.heard = now, time.monotonic()
        self._caught_up = began
        self._close_rotated()

    def _read(self, segment: Segment, reader: _Reader) -> Iterator[tuple[Segment, Batch, bool]]:
        for batch in reader.framer.batches():
            history = reader.history
            # A record that was half written at the launch is not history.
            cut = bisect_right(list(map(add, batch.offsets, batch.lengths)), history.offset) if history else 0
            if cut:
                yield segment, _part(batch, slice(cut)), True
            if history and reader.framer.offset >= history.offset:
                reader.history = None
            mark = segment.mark(reader.framer.offset)
            # A mark that was taken from a file just truncated would match nothing.
            reader.mark = mark if segment.intact() else reader.mark
            yield segment, replace(_part(batch, slice(cut, None)), refused=batch.refused), False
        reader.history = None
        segment.release(reader.framer.offset)

    def _close_rotated(self) -> None:
        retired = [segment for segment in self._readers if segment.retired]
        for number, segment in enumerate(retired):
            reader = self._readers[segment]
            silent = time.monotonic() - reader.heard > _LINGER_SECONDS
            if reader.seen[0] == segment.size and (silent or number < len(retired) - _MOST_RETIRED):
                self._closed = [*self._closed[-_MOST_RETIRED:], self._readers.pop(segment).mark]
                self.sources.drop(segment)

    def progress(self) -> Progress:
        """Each mark bears the time when all had last been read: a file rotated since is not done with."""
        readers = self._readers.values()
        marks = [Mark("", 0, 0, 0), *self._closed, *(reader.mark for reader in readers)]
        return Progress(
            self._launched,
            [_identity(spec) for spec in self._specs],
            [replace(mark, time=self._caught_up) for mark in marks],
            [reader.history for reader in readers if reader.history],
        )


def _part(batch: Batch, part: slice) -> Batch:
    return Batch(batch.offsets[part], batch.lengths[part], batch.records[part])


def _identity(spec: str) -> str:
    return spec if ":" in spec else os.path.abspath(spec)


def _piped(segment: Segment) -> bool:
    """All that comes through a pipe comes after the launch."""
    name = segment.name
    return segment.spooled and (name == "stdin" or (os.path.exists(name) and not os.path.isfile(name)))
