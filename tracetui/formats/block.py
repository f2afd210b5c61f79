"""Finds the records in one block of bytes, among prints and behind log prefixes."""

import re
from functools import cache
from io import BytesIO
from itertools import accumulate

import msgspec
import stringzilla

from tracetui.formats.extent import BROKEN, UNFINISHED, value_end
from tracetui.formats.transcript import is_conversation
from tracetui.payloads import loads

BIG_LIST = 1 << 20
"""A list of records that is longer than this is given out one element at a time."""
_LONG_BATCH = 16 * BIG_LIST
"""But a line of OTLP is taken whole up to this: an exporter's 512 spans often come to a few megabytes."""
_BATCH = b'{"resourceSpans"'

_COLOUR = rb"(?:\x1b\[[\d;]*m)*+"
LOG_PREFIX = (
    rb"(?:\[pod/[^\]\s]+\] )?+"  # kubectl logs --prefix
    rb"(?:%b[\w.@-]+ +\|%b %b)?+"  # docker compose logs
    rb"(?:\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-][\d:]+) (?:std(?:out|err) F )?)?+"  # --timestamps, and CRI files
) % (_COLOUR, _COLOUR, _COLOUR)
# Commas and closing brackets are what is left of a big list between its elements.
_LEAD = LOG_PREFIX + rb"(?:[ \t\r,\]\0\x1e]++|\xef\xbb\xbf|\x1b\[[\d;]*m)*+"
_GAP = rb"(?:[ \t\r]++|\n%b)*+" % LOG_PREFIX
_OPENING = rb"""(?:\[%b){0,3}+\{%b"|\{(?!')[^\n]{0,200}?":""" % (_GAP, _GAP)
_PLAIN_LINES = rb"(?:[^{\n]*+(?<!\[)(?<!\[[ \r])\n)*+"
_LONE_BRACKETS = rb"[\[{ ]++\r?\n"
_AFTER_ANY_PREFIX = rb'(?:(?!":)[^\n]){0,1024}?(\{(?: ?"|\r?\n))'
_SPAN_KEY = rb'(?i)"(?:trace_?id|span_?id|resource_?(?:spans|logs))"'
_LIST = rb'(?:\{\s*"(?:data|spans|traces|resourceSpans|batches)"\s*:\s*)?\[(?=\s*[{\[])'
_RESOURCE = rb'\{\s*"(?:resource"\s*:\s*\{\s*(?:"attributes"\s*:\s*\[|\})|scopeSpans")'
_ENVELOPE = b'{"resourceSpans":[%b]}'
_LOOK_AHEAD = 1024

pattern = cache(re.compile)
"""Compiled on first use, since a file of clean lines needs none of them."""


class Batch(msgspec.Struct):
    """Records, and where each one is."""

    offsets: list[int] = []
    lengths: list[int] = []
    records: list[bytes] = []
    refused: list[tuple[int, str]] = []
    """Where something could not be taken in, and why."""


class Block:
    """Bytes that start between records. Each method returns how far it got, or UNFINISHED to wait."""

    def __init__(self, data: bytes, base: int, final: bool, batch: Batch) -> None:
        self.data, self.base, self.final, self.batch = data, base, final, batch

    def frame(self, more: bool = False) -> int:
        """With `more` bytes to come, the line that the block ends in is left to the next block."""
        at = self._clean_lines()
        if more and (at or self._inside_a_batch()):
            return at
        lines = BytesIO(self.data)
        lines.seek(at)
        for line in lines:
            line_end = at + len(line)
            if line.startswith(b'{"') and line.endswith((b"}\n", b"}\r\n")) and _is_short(line):
                self._add(at, line_end, line)
                at = line_end
                continue
            while at < line_end:
                after = self._next(at, line_end)
                if after == UNFINISHED:
                    return at
                at = after
                if at > BIG_LIST and self.batch.records:
                    return at  # A long list's other elements are left to later, smaller blocks.
            lines.seek(at)
        return at

    def _inside_a_batch(self) -> bool:
        return self.data.startswith(_BATCH) and len(self.data) < _LONG_BATCH and b"\n" not in self.data

    def _clean_lines(self) -> int:
        """Take a block of nothing but JSON lines at once, on their looks: a reader will parse each anyway."""
        data, end = self.data, self.data.rfind(b"\n") + 1
        if not (data.startswith(b'{"') and data.endswith(b"}\n", 0, end) and _is_short(data)):
            return 0
        lines = BytesIO(data).readlines()
        if end < len(data):
            lines.pop()
        if stringzilla.count(data, b'}\n{"', 0, end) != len(lines) - 1:
            return 0
        batch = self.batch
        batch.records, batch.lengths = lines, list(map(len, lines))
        batch.offsets = list(accumulate(batch.lengths[:-1], initial=self.base))
        return end

    def _add(self, start: int, end: int, record: bytes) -> None:
        self.batch.offsets.append(self.base + start)
        self.batch.lengths.append(end - start)
        self.batch.records.append(record)

    def _next(self, at: int, line_end: int) -> int:
        data = self.data
        if self._whole(line_end) and (after := _end_of(_PLAIN_LINES, data, at)) > at:
            return after
        start = _end_of(_LEAD, data, at)
        if data.startswith((b"{", b"["), start) and pattern(_OPENING).match(data, start):
            return self._record(start, line_end)
        if start - at > _LOOK_AHEAD:
            return start
        if not self._whole(line_end) and line_end - start < BIG_LIST:
            return UNFINISHED
        return self._print(start, line_end)

    def _print(self, start: int, line_end: int) -> int:
        """After an unknown prefix, JSON is a record only if it names a span: programs print JSON too."""
        data = self.data
        inner = data.find(b"{", start, line_end) >= 0 and pattern(_AFTER_ANY_PREFIX).match(data, start)
        indented = inner.end() == line_end if inner else self._lone(start)
        reach = line_end + _LOOK_AHEAD if indented else line_end
        if inner and inner.start(1) > start and pattern(_SPAN_KEY).search(data, inner.start(1), reach):
            return self._record(inner.start(1), line_end)
        undecided = reach > len(data) and not self.final and b"}\n" not in data[line_end:]
        return UNFINISHED if undecided else line_end

    def _record(self, start: int, line_end: int) -> int:
        data = self.data
        if inside := self._big_list(start):
            return inside
        prefixed = self._lone(start) and _end_of(LOG_PREFIX, data, line_end) > line_end
        end = self._prefixed_end(line_end) if prefixed else value_end(data, start)
        if end == BROKEN or (end == UNFINISHED and self.final):
            end = self._broken_end(start, line_end)
        if end != UNFINISHED:
            self._add(start, end, standalone(data[start:end]))
        return end

    def _big_list(self, start: int) -> int:
        """Where the elements begin, if a long list of records starts here; else 0."""
        opening = len(self.data) - start > BIG_LIST and pattern(_LIST).match(self.data, start)
        if not opening or value_end(self.data[start : start + BIG_LIST], 0) != UNFINISHED:
            return 0
        first = _end_of(rb"\s*", self.data, opening.end())
        end = value_end(self.data, first)
        # A list of messages is one run, however long it is.
        return 0 if end < 0 or _is_message(memoryview(self.data)[first:end]) else opening.end()

    def _prefixed_end(self, line_end: int) -> int:
        """The end of an indented value that has a log prefix on every line."""
        margin = pattern(rb"\n%b(?:([}\]])|[{\[].*\n)" % LOG_PREFIX).search(self.data, line_end - 1)
        if not margin:
            return UNFINISHED
        return margin.end() if margin[1] else BROKEN

    def _broken_end(self, start: int, line_end: int) -> int:
        """A broken record takes its line, and the lines nested under it, whose objects are no records."""
        data = self.data
        if not self._lone(start):
            return line_end if self._whole(line_end) else UNFINISHED
        before = data[max(0, start - 64) : start].rpartition(b"\n")[2]
        indent = len(before) if before.isspace() else 0
        margin = pattern(rb"\n(?=%b {0,%d}[{}\]])" % (LOG_PREFIX, indent)).search(data, line_end - 1)
        if margin:
            return margin.end()
        return len(data) if self.final else UNFINISHED

    def _lone(self, start: int) -> bool:
        return bool(pattern(_LONE_BRACKETS).match(self.data, start))

    def _whole(self, line_end: int) -> bool:
        return self.final or self.data.endswith(b"\n", 0, line_end)


def _is_short(lines: bytes) -> bool:
    return len(lines) <= (_LONG_BATCH if lines.startswith(_BATCH) else BIG_LIST)


def _end_of(optional: bytes, data: bytes, at: int) -> int:
    match = pattern(optional).match(data, at)
    assert match
    return match.end()


def _is_message(element: memoryview) -> bool:
    """Judged on its keys and short values, since the element may be most of a huge file."""
    if element[0] != ord("{"):
        return False
    try:
        members = msgspec.json.decode(element, type=dict[str, msgspec.Raw])
        outline = {key: loads(bytes(raw)) if len(raw) < BIG_LIST else "" for key, raw in members.items()}
    except (ValueError, RecursionError):
        return True  # when in doubt, the list stays whole
    return is_conversation([outline])


def standalone(record: bytes) -> bytes:
    """A record as it would be by itself: with no log prefixes, and in the envelope that its list had."""
    if record.startswith(_BATCH):
        return record
    second_line = record.find(b"\n", 0, 4) + 1
    if second_line and _end_of(LOG_PREFIX, record, second_line) > second_line:
        record = pattern(rb"\n" + LOG_PREFIX).sub(b"\n", record)
    if pattern(_RESOURCE).match(record):
        return _ENVELOPE % record
    return record


def lead_of(record: bytes, length: int) -> int | None:
    """How many bytes `standalone` put in front of `length` bytes. None if it changed them too."""
    if len(record) == length:
        return 0
    wrapped = len(record) == length + len(_ENVELOPE % b"")
    return _ENVELOPE.index(b"%") if wrapped else None
