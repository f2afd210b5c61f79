"""The spellings of ids, times and statuses that containers share, and what they raise."""

import re
from binascii import a2b_base64, crc32
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any, Literal

from tracetui.model import Span, TraceError

Record = dict[str, Any]
Status = Literal["ok", "error", "unset"]

TRACE_DIGITS, SPAN_DIGITS = 32, 16
NO_TRACE = "no-trace-id"

_HEX = "0123456789abcdefABCDEF"
_LAST_INSTANT = 2**63
_STATUSES: dict[str, Status] = {"1": "ok", "ok": "ok", "success": "ok"}
_STATUSES |= dict.fromkeys(("2", "error", "failed", "failure"), "error")


class Unreadable(TraceError):
    """A record that is broken, in whole or in part."""

    def __init__(self, reason: str, kept: Sequence[Span] = (), losers: Sequence[str] = ()) -> None:
        super().__init__(reason)
        self.kept = list(kept)
        """The spans in it that are sound."""
        self.losers = tuple(losers)
        """The runs among those that may have lost a span."""


class Foreign(TraceError):
    """Sound JSON that holds no trace. The message says what it is, as a noun: "OTLP metrics"."""


class Lost(Span, kw_only=True):
    """Stands in for a span that could not be read, so that those beside it are kept."""

    reason: str


def attempt(read: Callable[..., list[Span] | Span], raw: Any, *more: Any) -> list[Span]:
    """What `read(raw, *more)` gives, or else one `Lost`."""
    try:
        found = read(raw, *more)
        return found if isinstance(found, list) else [found]
    except Unreadable as error:
        reason = str(error)
    except KeyError as error:
        reason = f"the field {error} is missing"
    except (TypeError, ValueError, AttributeError, OverflowError, RecursionError) as error:
        reason = f"a field has the wrong type or value: {str(error)[:80]}"
    owner = first(raw, "traceId", "trace_id", "traceID") if isinstance(raw, dict) else None
    trace_id = identifier(owner, TRACE_DIGITS) if isinstance(owner, str) else ""
    return [Lost(trace_id=trace_id, span_id="", reason=reason)]


def sound(spans: list[Span]) -> list[Span]:
    """The spans, each with ids. If any is `Lost`, raises `Unreadable` with the rest."""
    kept, lost = [], []
    for span in spans:
        if isinstance(span, Lost):
            lost.append(span)
        else:
            kept.append(span if span.span_id and span.trace_id else _identified(span))
    if lost:
        runs, owners = {span.trace_id for span in kept}, {span.trace_id for span in lost}
        # An id that no sound span has may be what is broken, so then any of the runs may have lost it.
        raise Unreadable(lost[0].reason, kept, sorted(owners if owners <= runs else runs))
    return kept


def first(record: Record, *keys: str) -> Any:
    """The value of the first of these keys that is there and not null."""
    for key in keys:
        if (value := record.get(key)) is not None:
            return value
    return None


def text(value: Any) -> str:
    if type(value) is str:
        return value
    if isinstance(value, dict | list):
        raise Unreadable(f"a {type(value).__name__} stands where text belongs")
    return "" if value is None else str(value)


def number(value: Any, kind: type[int] | type[float]) -> Any:
    """An attribute that says it is a number, quoted or not. One that is not keeps its span all the same."""
    try:
        return kind(value) if isinstance(value, str) else value
    except ValueError:
        return value


def identifier(value: Any, digits: int = SPAN_DIGITS) -> str:
    """An OTel id as lower-case hex, from hex, `0x` hex, base64 or an integer. Other ids stay as written.

    An id of all zeros is OTel's way to write none, and gives "".
    """
    if type(value) is str and value.islower() and value[-1] != "=" and value[:2] != "0x":
        return value
    if type(value) is int:
        value = f"{value % 16**digits:0{digits}x}"
    elif type(value) is not str:
        value = text(value)
    if value.startswith(("0x", "0X")) and not value[2:].strip(_HEX):
        value = value[2:].zfill(digits)
    elif value.endswith("=") and re.fullmatch(r"[\w+/-]{11}=|[\w+/-]{22}==", value, re.ASCII):
        value = a2b_base64(value.replace("-", "+").replace("_", "/")).hex()
    if len(value) in (SPAN_DIGITS, TRACE_DIGITS) and not value.strip(_HEX):
        return str(value.lower()) if value.strip("0") else ""
    return str(value)


def nanoseconds(value: Any) -> int | None:
    """A time that the container defines as epoch nanoseconds, where 0 means none."""
    if not value:
        return None
    count = int(value)
    if not 0 <= count < _LAST_INSTANT:
        raise Unreadable("a time is out of range")
    return count or None


def instant(value: Any) -> int | None:
    """Epoch nanoseconds from ISO 8601 (UTC unless it says otherwise) or an epoch number in any unit."""
    if value is None or value == "":
        return None
    if isinstance(value, str):
        if value[4:5] == "-":
            return _from_iso(value)
        value = int(value) if value.isdigit() else float(value)
    if isinstance(value, list):  # JavaScript's [seconds, nanoseconds]
        seconds, rest = value
        return nanoseconds(int(seconds) * 10**9 + int(rest))
    scale = 10**9 if value < 1e11 else 10**6 if value < 1e14 else 10**3 if value < 1e17 else 1
    if isinstance(value, float) and scale > 1:
        return nanoseconds(round(value * (scale // 1000)) * 1000) or 0
    return nanoseconds(value * scale) or 0


def _from_iso(value: str) -> int | None:
    moment = datetime.fromisoformat(value)
    seconds = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    nanos = round(seconds * 1e6) * 1000
    if value[26:27].isdigit() and (finer := re.match(r"\.\d{6}(\d{1,3})", value[19:])):
        nanos += int(finer[1].ljust(3, "0"))
    # Go writes the year 1 for a time that was never set.
    return nanoseconds(nanos) if nanos > 0 else None if nanos else 0


def status_of(code: Any) -> Status:
    """From 2, 2.0, `ERROR`, `STATUS_CODE_ERROR`, `StatusCode.ERROR` and the like."""
    if not code:
        return "unset"
    return _STATUSES.get(text(code).removesuffix(".0").lower().rpartition("_")[2].rpartition(".")[2], "unset")


def _identified(span: Span) -> Span:
    """Give ids to a span that has none: the same ones each time that it is written."""
    span.trace_id = span.trace_id or NO_TRACE
    if not span.span_id:
        content = ascii((span.name, span.start, span.end, span.parent_id, span.attributes, span.events))
        span.span_id = f"no-id-{crc32(content.encode()):08x}"
    return span
