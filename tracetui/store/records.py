"""Where a record is, and how the store has the real reader decode it."""

import re
import struct
from binascii import b2a_base64
from collections.abc import Iterable, Iterator

from tracetui import formats
from tracetui.formats import legacy, message_lines
from tracetui.formats.fields import NO_TRACE
from tracetui.model import Span

OFFSET_BITS = 44
"""An address is a segment's number and an offset in it, packed so that addresses sort in reading order."""
_PLACE = struct.Struct("=qi")
"""An address and a length. The length is negative for one span inside an OTLP batch."""
PLACE_BYTES = _PLACE.size

# Blocks are read in any order, so a record's ordinal is not known. The reader is told this one, which
# leaves a run with no id of its own easy to tell, and the index numbers it.
NO_ORDINAL = 9 * 10**20
_NAMELESS = str(NO_ORDINAL)[:12]


def address_of(segment: int, offset: int) -> int:
    return segment << OFFSET_BITS | offset


def located(address: int) -> tuple[int, int]:
    """The segment's number and the offset."""
    return divmod(address, 1 << OFFSET_BITS)


def packed(base: int, offsets: Iterable[int], lengths: Iterable[int]) -> list[bytes]:
    """The place of each record: its address and its length."""
    return list(map(_PLACE.pack, map(base.__add__, offsets) if base else offsets, lengths))


def unpacked(places: bytes | bytearray) -> Iterator[tuple[int, int]]:
    return _PLACE.iter_unpack(bytes(places))


def address_in(places: bytes | bytearray, at: int) -> int:
    address: int = _PLACE.unpack_from(places, at)[0]
    return address


def decode(record: bytes, prose: bool = False, position: int = NO_ORDINAL) -> list[Span]:
    """`prose` is a whole file whose runs have no ids: a legacy log, or messages a line each."""
    if not prose:
        return formats.decode(record, position)
    if message_lines.matches(record):
        return message_lines.decode(record, NO_ORDINAL)
    spans = legacy.decode(record)
    for span in spans:
        span.trace_id = str(NO_ORDINAL + int(span.trace_id))
    return spans


def is_nameless(trace_id: str) -> bool:
    """A run that one record holds whole, and that goes by its index."""
    return len(trace_id) == 21 and trace_id.startswith(_NAMELESS)


def is_stand_in(trace_id: str) -> bool:
    """The id that a reader gives to all records that name no run. It means one run for each source."""
    return trace_id in (NO_TRACE, "steps")


def spellings(trace_id: str) -> list[bytes]:
    """Lower-case bytes that are in the id as text, and for a hex id as an integer or in base64.

    Empty for an id that the records may not hold.
    """
    if is_stand_in(trace_id) or is_nameless(trace_id) or not re.fullmatch(r"[\w.-]{8,}", trace_id, re.ASCII):
        return []
    found = [trace_id.encode().lstrip(b"0")]
    if re.fullmatch("[0-9a-f]{32}|[0-9a-f]{16}", trace_id):
        encoded = b2a_base64(bytes.fromhex(trace_id))
        found += [b"%d" % int(trace_id, 16), max(re.split(rb"\W", encoded), key=len)]
    return [spelling.lower() for spelling in found]
