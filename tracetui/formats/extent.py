"""Where one JSON value ends, in bytes that may hold more, less, or something else."""

import re

import msgspec

UNFINISHED = -1
BROKEN = -2

_DEEPEST = 1000
_skip = msgspec.json.Decoder(msgspec.Raw).decode
_TRAILING = "trailing characters (byte "
_OPEN_STRING = rb'"(?:[^"\\\n]++|\\.)*+'
_BETWEEN_BRACKETS = rb'(?:[\s,:\d.eE+-]++|%b"|true|false|null|NaN|Infinity)*+' % _OPEN_STRING
_CUT_TOKEN = rb"(?:%b\\?|[A-Za-z]{1,7})?\Z" % _OPEN_STRING


def value_end(data: bytes, start: int) -> int:
    """The offset after the object or array that opens at `start`, else UNFINISHED or BROKEN."""
    try:
        return start + len(_skip(memoryview(data)[start:]))
    except msgspec.DecodeError as error:
        # msgspec is many times quicker than the scanner, but says where it stopped only in its message.
        message = str(error)
        if _TRAILING in message:
            after = start + int(message.partition(_TRAILING)[2].rstrip(")")) - 1
            return data.rfind(b"}" if data.startswith(b"{", start) else b"]", start, after) + 1
        # It also says "truncated" of a lone surrogate near the end.
        if "truncated" in message and b"\\u" not in data[-16:]:
            return UNFINISHED
    except RecursionError:
        pass
    return _scan(data, start)


def _scan(data: bytes, at: int) -> int:
    """Count brackets, which works for NaN and lone surrogates too."""
    skip = re.compile(_BETWEEN_BRACKETS).match
    depth = 0
    while True:
        bracket = data[at : at + 1]
        if bracket in (b"{", b"["):
            if depth and data[max(0, at - 64) : at].rstrip()[-1:] not in b"[,:":
                return BROKEN
            depth += 1
            # No reader takes this. Giving it up whole saves scanning it again from each of its lines.
            if depth > _DEEPEST:
                return data.find(b"\n", at) + 1 or UNFINISHED
        elif bracket in (b"}", b"]"):
            depth -= 1
            if not depth:
                return at + 1
        else:
            return UNFINISHED if re.compile(_CUT_TOKEN).match(data, at) else BROKEN
        skipped = skip(data, at + 1)
        assert skipped
        at = skipped.end()
