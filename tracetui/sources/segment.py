"""A segment: bytes that only grow, read at any offset. Every kind of source ends up as these."""

import os
import time
import zlib
from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct

from tracetui.model import TraceError

WINDOW = 4096
"""How much of each end of a stretch of bytes stands for all of it."""
BLOCK = 1 << 20

# glibc gives memory back after each buffer that is read or unpacked, and has it zeroed again for the next,
# until it has seen a bigger one freed. That cost a third of the time for a compressed file.
bytes(4 * BLOCK)


class Gone(TraceError):
    """The bytes asked for were truncated away, and no copy of them was found."""


class Mark(Struct, frozen=True):
    """A place in a source that is known by the bytes before it, so it outlives renaming and copying."""

    name: str
    offset: int
    checksum: int
    time: float


class Segment:
    """One file, or the spool of one stream. `size` moves only in `Sources.refresh`."""

    def __init__(self, name: str, fd: int, *, spooled: bool = False) -> None:
        self.name = name
        self.fd = fd
        self.spooled = spooled
        self.size = 0
        self.start = 0
        """Bytes before this have not been fetched yet."""
        self.head = b""
        self.final = False
        """Nothing more will be added, so an unfinished last record is broken and not merely late."""
        self.fault = ""
        """Why the source stops short of its real end, if it does."""
        self.gone = False
        self.retired = False
        """It is no longer the file at its name."""
        self.in_folder = False
        self.recover: Callable[[], object] | None = None
        """Looks for a copy, when a read finds that the file was truncated."""
        self._seen: tuple[tuple[int, int], Mark] | None = None
        self._lines_before = [0]
        self._released = 0

    @property
    def modified(self) -> float:
        """When the bytes that were last seen were written."""
        return self._seen[0][1] / 1e9 if self._seen else 0.0

    def read(self, offset: int, length: int) -> bytes:
        return self.read_each([(offset, max(0, min(length, self.size - offset)))])[0]

    def read_each(self, places: Sequence[tuple[int, int]]) -> list[bytes]:
        """The bytes at each offset, of each length."""
        pieces = self._read_unchanged(places)
        if pieces is None and self.recover and not self.gone:
            self.recover()
            pieces = self._read_unchanged(places)
        if pieces is None or (self._released and min(places)[0] < self._released):
            raise Gone(f"{self.name} was truncated or overwritten, and these records are gone")
        return pieces

    def _read_unchanged(self, places: Sequence[tuple[int, int]]) -> list[bytes] | None:
        if self.gone:
            return None
        pieces = []
        for offset, length in places:
            pieces.append(piece := os.pread(self.fd, length, offset))
            if len(piece) != length:
                return None
        # Checked after the read, since a truncation may come in between.
        return pieces if self.intact() else None

    def intact(self) -> bool:
        """Whether the file still holds the bytes that it was last seen to hold."""
        if self.spooled or self._seen is None:
            return True
        version, end = self._seen
        return version == version_of(os.fstat(self.fd)) or self._checksum(end.offset) == end.checksum

    def grow(self) -> None:
        """Take in what was appended, or find that the file was truncated."""
        if self.gone:
            return
        version = version_of(os.fstat(self.fd))
        if self._seen and version == self._seen[0]:
            return
        size = version[0]
        end = self.mark(size)
        head = self.head if len(self.head) == WINDOW else os.pread(self.fd, min(size, WINDOW), 0)
        if not self.intact():
            self.gone = self.retired = True
        elif size >= self.size:
            self._seen, self.head, self.size = (version, end), head, size

    def move_to(self, copy: "Segment") -> None:
        """Go on reading from a copy, under the same descriptor so that no reader is left with a stale one."""
        os.dup2(copy.fd, self.fd, inheritable=False)
        self._seen, self.spooled, self.gone = copy._seen, copy.spooled, False
        self.size = max(self.size, copy.size)

    def mark(self, offset: int) -> Mark:
        return Mark(self.name, offset, self._checksum(offset), time.time())

    def holds(self, mark: Mark) -> bool:
        return not self.gone and self._checksum(mark.offset) == mark.checksum

    def resume_at(self, marks: Iterable[Mark]) -> int:
        """How far an earlier process had read these same bytes, under whatever name."""
        return max((mark.offset for mark in marks if self.holds(mark)), default=0)

    def ends_as(self, other: "Segment") -> bool:
        """Whether `other` holds what this segment held when it was last seen."""
        return self._seen is not None and other.holds(self._seen[1])

    def _checksum(self, offset: int) -> int:
        if self.gone:
            return 0
        length = min(offset, WINDOW)
        return zlib.crc32(os.pread(self.fd, length, 0) + os.pread(self.fd, length, offset - length))

    def line_at(self, offset: int) -> int:
        """The number of the line that holds this offset, or 0 if the bytes before it are gone."""
        block, rest = divmod(offset, BLOCK)
        try:
            while (known := len(self._lines_before)) <= block:
                lines = self.read((known - 1) * BLOCK, BLOCK).count(b"\n")
                self._lines_before[known:] = [self._lines_before[known - 1] + lines]
            return self._lines_before[block] + self.read(offset - rest, rest).count(b"\n") + 1
        except Gone:
            return 0

    def release(self, offset: int) -> None:
        """Give a spool's disk space back, up to about this offset, where the file system can."""
        import contextlib
        import mmap

        # The first block and the last one stay, because marks are made of them.
        start, end = max(self._released, BLOCK), (offset // BLOCK - 1) * BLOCK
        if not self.spooled or end <= start or not hasattr(mmap, "MADV_REMOVE"):
            return
        self.line_at(end)
        self._released = end
        with contextlib.suppress(OSError), mmap.mmap(self.fd, end - start, offset=start) as pages:
            pages.madvise(mmap.MADV_REMOVE)

    def close(self) -> None:
        self.gone = True
        if self.fd >= 0:
            fd, self.fd = self.fd, -1
            os.close(fd)

    def __repr__(self) -> str:
        return f"<Segment {self.name} {self.size} bytes>"


def version_of(status: os.stat_result) -> tuple[int, int]:
    return status.st_size, status.st_mtime_ns


def spool(name: str) -> Segment:
    """An empty segment on a temporary file that has no name, so even a kill leaves nothing behind."""
    import tempfile

    try:
        with tempfile.TemporaryFile() as file:
            return Segment(name, os.dup(file.fileno()), spooled=True)
    except OSError as error:
        raise _no_room(name, error) from None


def write(target: Segment, data: bytes, offset: int) -> int:
    """Put bytes in a spool, and return the offset after them."""
    rest = memoryview(data)
    try:
        while rest:
            written = os.pwrite(target.fd, rest, offset)
            rest, offset = rest[written:], offset + written
    except OSError as error:
        raise _no_room(target.name, error) from None
    return offset


def _no_room(name: str, error: OSError) -> TraceError:
    return TraceError(f"{name}: cannot spool it ({error.strerror}); set TMPDIR to a folder with room")
