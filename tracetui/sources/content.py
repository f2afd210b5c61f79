"""Tells from its first bytes what a source holds, and unpacks it if it is compressed."""

import zlib
from collections.abc import Callable
from typing import Any

from tracetui.model import TraceError
from tracetui.sources.segment import Segment, spool, write

UNPACKED_LIMIT = 64 << 30
UNPACKED_FREELY = 256 << 20
"""Past this size, a source may be at most `RATIO_LIMIT` times its compressed size."""
RATIO_LIMIT = 1000

_STEP = 8 << 20
_PIECE = 1 << 18
"""How much is unpacked and written at a time. A bigger buffer is mapped afresh each time."""
_ENOUGH_TO_TELL = 8
_GZIP, _ZSTD = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"
_ZSTD_SKIPPABLE = b"\x50\x2a\x4d\x18"
_LENGTH_PREFIX = 4
_UTF16 = "UTF-16 text, which PowerShell's > writes; save it as UTF-8, or pipe it through iconv -f utf-16"
_REFUSED = {
    b"\xff\xfe": _UTF16,
    b"\xfe\xff": _UTF16,
    b"\xfd7zXZ": "xz-compressed; pipe it through xz -dc",
    b"BZh9": "bzip2-compressed; pipe it through bzip2 -dc",
    b"PK\x03\x04": "a zip archive; unpack it first",
}
_CONTROLS = bytes([*range(7), *range(14, 27), *range(28, 30)])


class NotText(TraceError):
    """A source that cannot hold JSON or a text log."""


class Feed:
    """Bytes as they arrive, and the segment of text that they amount to."""

    def __init__(self, raw: Segment) -> None:
        self.raw = raw
        self.text: Segment | None = None
        """None until there are enough bytes to tell what they are."""
        self._unpacker: _Unpacker | None = None
        self._stopped = False

    @property
    def busy(self) -> bool:
        """More text can be had without waiting for the writer."""
        return not self._stopped and bool(self.raw.start or (self._unpacker and self._unpacker.behind))

    def advance(self) -> None:
        """Take in what has arrived, unpacking only so much that the screen is not kept waiting."""
        if self._stopped:
            return
        try:
            self._advance()
        except TraceError as error:
            self._stopped = True
            if self.text:
                self.text.fault, self.text.final = str(error).removeprefix(f"{self.raw.name}: "), True
            raise

    def _advance(self) -> None:
        raw = self.raw
        raw.grow()
        if not self.text and not self._unpacker and _can_tell(raw):
            self._unpacker = _unpacker_for(raw)
        if self._unpacker:
            self._unpacker.step()
        plain = self._unpacker.plain if self._unpacker else raw
        if not self.text and _can_tell(plain):
            _require_text(plain)
            self.text = plain

    def close(self) -> None:
        self._stopped = True
        self.raw.close()
        if self._unpacker:
            self._unpacker.plain.close()


def _can_tell(segment: Segment) -> bool:
    return segment.size >= _ENOUGH_TO_TELL or (segment.final and bool(segment.size or segment.fault))


def _require_text(segment: Segment) -> None:
    for magic, what in _REFUSED.items():
        if segment.head.startswith(magic):
            raise NotText(f"{segment.name}: is {what}")
    # A writer that keeps its offset across a truncation leaves a hole of zeros before its records.
    head = segment.head.lstrip(b"\0")
    controls = len(head) - len(head.translate(None, _CONTROLS))
    if controls > len(head) // 64 and not head.startswith((b'{"', b"[{")):
        raise NotText(f"{segment.name}: is binary, not JSON or text (protobuf and tar files are not read)")


def _unpacker_for(raw: Segment) -> "_Unpacker | None":
    if raw.head.startswith(_GZIP):
        return _Unpacker(raw, lambda: zlib.decompressobj(wbits=31), zlib.error, sip=8192)
    # The OpenTelemetry Collector's file exporter puts each message's length before its frame.
    prefixed = raw.head.startswith(_ZSTD, _LENGTH_PREFIX)
    if prefixed or raw.head.startswith((_ZSTD, _ZSTD_SKIPPABLE)):
        import zstandard

        begin = zstandard.ZstdDecompressor().decompressobj
        return _Unpacker(raw, begin, zstandard.ZstdError, sip=512, gap=_LENGTH_PREFIX if prefixed else 0)
    return None


class _Unpacker:
    """Unpacks frame after frame into a spool. Input goes in by the `sip`, which bounds what can come out."""

    def __init__(
        self, raw: Segment, begin: Callable[[], Any], failure: type[Exception], sip: int, gap: int = 0
    ) -> None:
        self.plain = spool(raw.name)
        self._raw, self._begin, self._failure, self._sip, self._gap = raw, begin, failure, sip, gap
        self._frame: Any = None
        self._taken = gap
        self._given = 0

    @property
    def behind(self) -> bool:
        return self._taken < self._raw.size and not self._raw.gone

    def step(self) -> None:
        ended, goal = self._raw.final, self._given + _STEP
        while self.behind and not self._raw.start and self._given < goal:
            self._given = write(self.plain, self._unpack(self._raw.read(self._taken, 1 << 16)), self._given)
            if self._given > min(UNPACKED_LIMIT, max(UNPACKED_FREELY, self._taken * RATIO_LIMIT)):
                raise TraceError(
                    f"{self._raw.name}: unpacks to over {RATIO_LIMIT} times its size or over "
                    f"{UNPACKED_LIMIT >> 30} GB, which is the limit; if you trust it, unpack it first"
                )
        self.plain.grow()
        self.plain.retired, self.plain.in_folder = self._raw.retired, self._raw.in_folder
        if ended and not self.behind:
            self.plain.fault = "the compressed data is cut short" if self._frame else self._raw.fault
            self.plain.final = True

    def _unpack(self, packed: bytes) -> bytes:
        pieces, size, at = [], 0, 0
        while at < len(packed) and size < _PIECE:
            sip = packed[at : at + self._sip]
            self._frame = self._frame or self._begin()
            try:
                pieces.append(self._frame.decompress(sip))
            except self._failure as error:
                raise TraceError(f"{self._raw.name}: the compressed data is corrupt ({error})") from None
            size += len(pieces[-1])
            at += len(sip)
            if self._frame.eof:
                at += self._gap - len(self._frame.unused_data)
                pieces.append(b"\n" if self._gap else b"")
                self._frame = None
        self._taken += at
        return b"".join(pieces)
