"""Bytes to records: JSON lines, indented values back to back, one document, or a big array's elements.

Prints and log prefixes are left out. A broken record is passed on, for its reader to say what is wrong.
"""

import re
from collections.abc import Iterator
from functools import cache
from io import BytesIO

from msgspec import Struct

from tracetui.formats.extent import BROKEN, UNFINISHED, value_end
from tracetui.sources import Gone, Segment

RECORD_LIMIT = 256 << 20
BIG_ARRAY = 1 << 20
"""An array longer than this is read an element at a time."""

_CHUNK = 1 << 19
_LONGEST_PREFIX = 1 << 16
_BOUNDARY_REACH = 32 << 20
_COLOUR = rb"(?:\x1b\[[\d;]*m)*+"
_LOG_PREFIX = (
    rb"(?:\[pod/[^\]\s]+\] )?+"  # kubectl logs --prefix
    rb"(?:%b[\w.@-]+ +\|%b %b)?+"  # docker compose logs
    rb"(?:\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-][\d:]+) (?:std(?:out|err) F )?)?+"  # --timestamps, and CRI files
) % (_COLOUR, _COLOUR, _COLOUR)
_PATTERNS = {
    "log prefix": rb"(?m)^" + _LOG_PREFIX,
    # Commas and closing brackets are what is left of a big array between its elements.
    "lead": _LOG_PREFIX + rb"(?:[ \t\r,\]\0\x1e]++|\xef\xbb\xbf|\x1b\[[\d;]*m)*+",
    "opening": rb'(?:\[\s*+)*+(?:\{\s*+(?:"|\Z)|\Z)|\{(?!\')[^\n]{0,200}?":',
    "inner opening": rb'(?<!": )(?<!":)\{(?:"| "|\r?\n)',
    "span key": rb'(?i)"(?:trace_?id|span_?id|resource_?(?:spans|logs))"',
    "boundary": rb"\n(?:(?<=[}\]]\n)|(?<=[}\]]\r\n)|(?<=\}\n\n))(?=" + _LOG_PREFIX + rb"[^\s,}\]])",
    "margin": rb"\n(?=" + _LOG_PREFIX + rb"[^\s,}\]])",
}


@cache
def _pattern(name: str) -> re.Pattern[bytes]:
    return re.compile(_PATTERNS[name])


class Batch(Struct):
    """Records, and where each one is."""

    offsets: list[int] = []
    lengths: list[int] = []
    records: list[bytes] = []
    refused: list[tuple[int, str]] = []
    """Where something could not be taken in, and why."""


class Framer:
    """Reads a segment's records from `start`, which is 0, a `boundary` or an earlier framer's `offset`."""

    def __init__(self, segment: Segment, start: int = 0) -> None:
        self.segment = segment
        self.offset = start
        """Everything before this has been given out."""
        self._skipping = False
        self._fault_told = False

    def batches(self, stop: int | None = None) -> Iterator[Batch]:
        """The records from `offset` up to a `boundary`, or as far as they are whole."""
        segment = self.segment
        final = segment.final or (stop is not None and stop < segment.size)
        end = segment.size if stop is None else min(stop, segment.size)
        length = _CHUNK
        while self.offset < end:
            try:
                data = segment.read(self.offset, min(length, end - self.offset))
            except Gone:
                self.offset = end
                return
            last = self.offset + len(data) == end
            batch = Batch()
            used = self._frame(data, batch, final and last)
            self.offset += used
            if batch.records or batch.refused:
                yield batch
            if last and not self._skipping or not used and last:
                break
            length = _CHUNK if used else min(length * 4, RECORD_LIMIT + 1)
        if segment.fault and segment.final and end == segment.size and not self._fault_told:
            self._fault_told = True
            yield Batch(refused=[(end, segment.fault)])

    def _frame(self, data: bytes, batch: Batch, final: bool) -> int:
        if self._skipping:
            margin = _pattern("margin").search(data)
            self._skipping = not margin
            return margin.end() if margin else len(data) - data.endswith(b"\n")
        used = _Block(data, self.offset, final, batch).frame()
        if not used and len(data) > RECORD_LIMIT:
            batch.refused.append((self.offset, f"the record is over the limit of {RECORD_LIMIT >> 20} MB"))
            self._skipping = True
            return RECORD_LIMIT
        return used


class _Block:
    """Some bytes that start between records. Methods return how far they got; UNFINISHED asks for more."""

    def __init__(self, data: bytes, base: int, final: bool, batch: Batch) -> None:
        self.data, self.base, self.final, self.batch = data, base, final, batch

    def frame(self) -> int:
        base, at = self.base, 0
        add_offset, add_length = self.batch.offsets.append, self.batch.lengths.append
        add_record = self.batch.records.append
        lines = BytesIO(self.data)
        for line in lines:
            length = len(line)
            # The usual line is taken on its looks: its reader is about to parse it anyway.
            if line.startswith(b'{"') and line.endswith((b"}\n", b"}\r\n")):
                add_offset(base + at)
                add_length(length)
                add_record(line)
                at += length
                continue
            line_end = at + length
            while at < line_end:
                after = self._next(at, line_end)
                if after == UNFINISHED:
                    return at
                at = after
            lines.seek(at)
        return at

    def _next(self, at: int, line_end: int) -> int:
        data = self.data
        lead = _pattern("lead").match(data, at)
        assert lead
        start = lead.end()
        if start == len(data) and not lead.group().strip(b"\0"):
            return start
        if data.startswith((b"{", b"["), start) and self._opens_record(start, line_end):
            return self._record(at, start, line_end)
        whole_line = self.final or data.endswith(b"\n", 0, line_end)
        if not whole_line and line_end - start < _LONGEST_PREFIX:
            return UNFINISHED
        # After a prefix that we do not know, JSON is a record only if it names a span: programs print JSON too.
        inner = _pattern("inner opening").search(data, start, min(line_end, start + _LONGEST_PREFIX))
        if inner and not data.startswith(b'"', start):
            indented = inner.end() == line_end
            reach = line_end + 512 if indented else line_end
            if _pattern("span key").search(data, inner.start(), reach):
                return self._record(at, inner.start(), line_end)
            if not self.final and (reach > len(data) or not whole_line):
                if not indented or value_end(data, inner.start()) == UNFINISHED:
                    return UNFINISHED
        return line_end

    def _opens_record(self, start: int, line_end: int) -> bool:
        if _pattern("opening").match(self.data, start):
            return not (self.final and not self.data[start + 1 : start + 64].strip(b"[ \r\n"))
        return line_end - start <= 3 and self._prefixed(line_end)

    def _prefixed(self, line_start: int) -> bool:
        prefix = _pattern("log prefix").match(self.data, line_start)
        return bool(prefix and prefix.group())

    def _record(self, at: int, start: int, line_end: int) -> int:
        data = self.data
        end = value_end(data, start)
        if end == BROKEN and line_end - start <= 3 and start > at:
            end = self._prefixed_end(line_end)
        length = (len(data) if end == UNFINISHED else end) - start
        if length > BIG_ARRAY and data.startswith(b"[", start) and not self._is_conversation(start):
            return start + 1
        if end == UNFINISHED and not self.final:
            return UNFINISHED
        if end < 0:
            end = self._broken_end(at, start, line_end)
            if end == UNFINISHED:
                return end
        self.batch.offsets.append(self.base + start)
        self.batch.lengths.append(end - start)
        self.batch.records.append(_unprefixed(data[start:end]))
        return end

    def _is_conversation(self, start: int) -> bool:
        """A list of messages is one run, however long it is."""
        first = self.data.find(b"{", start)
        if self.data[start + 1 : first].strip():
            return False
        end = value_end(self.data, first)
        if end < 0:
            return end == UNFINISHED and not self.final
        from tracetui.payloads import loads

        try:
            return "role" in loads(self.data[first:end])
        except (ValueError, RecursionError):
            return False

    def _prefixed_end(self, line_end: int) -> int:
        """The end of an indented value that has a log prefix on every line."""
        closing = re.compile(rb"\n" + _LOG_PREFIX + rb"(\S)").search(self.data, line_end - 1)
        while closing and closing.end() < len(self.data) and closing[1] not in b"{}[]":
            closing = closing.re.search(self.data, closing.end())
        if not closing or closing[1] not in b"{}[]":
            return UNFINISHED
        return closing.end() if closing[1] in b"}]" else BROKEN

    def _broken_end(self, at: int, start: int, line_end: int) -> int:
        """A broken record takes its line and the lines nested under it, whose objects are no records."""
        data = self.data
        margin = data[data.rfind(b"\n", max(0, start - 256), start) + 1 : start]
        indent = len(margin) if margin.isspace() else 0
        next_record = re.compile(rb"\n(?=" + _LOG_PREFIX + rb" {0,%d}(?:[{\[]|[^\s{]*+[^\n{]*\{\"))" % indent)
        if data[start:line_end].strip() not in (b"{", b"["):
            return line_end if self.final or data.endswith(b"\n", 0, line_end) else UNFINISHED
        following = next_record.search(data, line_end - 1)
        if following:
            return following.end()
        return len(data) if self.final else UNFINISHED


def _unprefixed(record: bytes) -> bytes:
    if record.startswith((b"{\n", b"{\r\n", b"[\n", b"[\r\n")):
        prefix = _pattern("log prefix").match(record, record.index(b"\n") + 1)
        if prefix and prefix.group():
            return _pattern("log prefix").sub(b"", record)
    return record


def reread(segment: Segment, offset: int, length: int) -> bytes:
    """A record again, as its batch held it."""
    return _unprefixed(segment.read(offset, length))


def boundary(segment: Segment, offset: int) -> int | None:
    """The first offset at or after this one that is known to be between records. None if none is near.

    Within a JSON value, a closing bracket is followed only by a comma or another closing bracket.
    """
    if offset <= 0:
        return 0
    start, length = max(segment.start, offset - 3), 1 << 14
    while length <= _BOUNDARY_REACH:
        data = segment.read(start, length)
        found = _pattern("boundary").search(data, max(0, offset - start - 1))
        complete = start + len(data) == segment.size
        # A log prefix that is cut short would pass for the start of a record.
        if found and (len(data) - found.end() > 512 or data.find(b"\n", found.end()) > 0):
            return start + found.end()
        if complete:
            return None
        length *= 2
    return None


def unglued(record: bytes, offset: int) -> list[tuple[int, bytes]]:
    """The pieces of a line that holds several records, as when two threads print or a writer was killed."""
    pieces, at = [], 0
    while record.startswith(b"{", at) and (end := value_end(record, at)) > 0:
        pieces.append((offset + at, record[at:end]))
        at = end + len(record[end : end + 8]) - len(record[end : end + 8].lstrip(b" ,\r\n"))
    # Records of one writer start with the same key.
    restart = record.rfind(record[at : record.find(b":", at)], at + 1) if at < len(record) else -1
    if restart > 0 and value_end(record, restart) == len(record.rstrip()):
        pieces += [(offset + at, record[at:restart]), (offset + restart, record[restart:])]
    elif pieces and record.startswith(b'{"', at):
        pieces.append((offset + at, record[at:]))
    elif record[at:].strip():
        return []
    return pieces if len(pieces) > 1 else []
