"""Bytes to records: JSON lines, indented values back to back, one document, or a big list's elements.

Prints and log prefixes are left out. A broken record is passed on, for its reader to say what is wrong.
"""

from collections.abc import Iterator

from tracetui.formats.block import LOG_PREFIX, Batch, Block, lead_of, pattern, standalone
from tracetui.formats.extent import value_end
from tracetui.sources import Gone, Segment

__all__ = ["RECORD_LIMIT", "Batch", "Framer", "boundary", "lead_of", "reread", "unglued"]

RECORD_LIMIT = 256 << 20

_CHUNK = 1 << 18
"""Small enough that a batch, and what is made of it, stay in the CPU's cache."""
_BOUNDARY_REACH = 16 << 20
_MARGIN = rb"\n(?=%b[^\s,}\]])" % LOG_PREFIX
# Within a JSON value, a closing bracket is followed only by a comma or another closing bracket.
_BOUNDARY = rb"\n(?:(?<=[}\]]\n)|(?<=[}\]][\r\n]\n)|(?<=\}\r\n\r\n))(?=%b[^\s,}\]])" % LOG_PREFIX


class Framer:
    """Reads a segment's records from `start`, which is 0, a `boundary` or an earlier framer's `offset`."""

    def __init__(self, segment: Segment, start: int = 0) -> None:
        self.segment = segment
        self.offset = start
        """Everything before this has been given out."""
        self._skipping = False
        self._fault_told = False

    def batches(self, stop: int | None = None) -> Iterator[Batch]:
        """The records from `offset` up to a `boundary`, or else as far as they are whole."""
        segment = self.segment
        ended, size = segment.final, segment.size
        end = size if stop is None else min(stop, size)
        length, more = _CHUNK, self.offset < end
        while more:
            batch, wanted = Batch(), min(length, end - self.offset)
            more = self.offset + wanted < end
            try:
                used = self._frame(wanted, batch, more, final=not more and (ended or end < size))
            except Gone:
                self.offset = end
                return
            self.offset += used
            # Records are mostly alike, and one that a read cuts short has to be read again.
            last = batch.lengths[-1] if batch.lengths else 0
            length = min(max(_CHUNK, last * 5 // 4) if used else length * 4, RECORD_LIMIT + 1)
            if batch.records or batch.refused:
                yield batch
            more = more or (bool(batch.refused or batch.records) and self.offset < end)
        if segment.fault and ended and end == size and not self._fault_told:
            self._fault_told = True
            yield Batch(refused=[(end, segment.fault)])

    def _frame(self, length: int, batch: Batch, more: bool, final: bool) -> int:
        data = self.segment.read(self.offset, length)
        skipped = 0
        if self._skipping:
            margin = pattern(_MARGIN).search(data)
            if not margin:
                return len(data) - data.endswith(b"\n")
            self._skipping, skipped = False, margin.end()
        used = skipped + Block(data[skipped:], self.offset + skipped, final, batch).frame(more)
        if not used and length > RECORD_LIMIT:
            batch.refused.append((self.offset, f"the record is over the limit of {RECORD_LIMIT >> 20} MB"))
            self._skipping = True
            return RECORD_LIMIT
        return used


def reread(segment: Segment, offset: int, length: int) -> bytes:
    """A record again, as its batch held it."""
    return standalone(segment.read(offset, length))


def boundary(segment: Segment, offset: int) -> int | None:
    """The first offset at or after this one that is known to be between records. None if none is near."""
    if offset <= 0:
        return 0
    start, length = max(segment.start, offset - 5), 1 << 14
    while length <= _BOUNDARY_REACH:
        data = segment.read(start, length)
        line_end = data.find(b"\n", max(0, offset - start - 1))
        found = line_end >= 0 and pattern(_BOUNDARY).search(data, line_end)
        # A log prefix that is cut short would pass for the start of a record.
        if found and (len(data) - found.end() > 512 or data.find(b"\n", found.end()) > 0):
            return start + found.end()
        if len(data) < length:
            break
        length *= 4
    return None


def unglued(record: bytes, offset: int) -> list[tuple[int, bytes]]:
    """The pieces of a line that holds several records, as when two threads print or a writer was killed."""
    pieces, at = [], 0
    while record.startswith(b"{", at) and (end := value_end(record, at)) > 0:
        pieces.append((offset + at, record[at:end]))
        gap = record[end : end + 8]
        at = end + len(gap) - len(gap.lstrip(b" ,\r\n"))
    if at == len(record):
        return pieces if len(pieces) > 1 else []
    # The records of one writer start with the same key.
    first_key = record[at : record.find(b":", at)]
    restart = record.find(first_key, at + 1) if first_key.startswith(b'{"') else -1
    if restart > 0 and value_end(record, restart) == len(record.rstrip()):
        return [*pieces, (offset + at, record[at:restart]), (offset + restart, record[restart:])]
    return [*pieces, (offset + at, record[at:])] if pieces and first_key.startswith(b'{"') else []
