"""Which runs some records belong to, when those ran, and whether they may have failed."""

import re
from collections.abc import Callable, Sequence

from msgspec import Struct
from stringzilla import contains

from tracetui import conventions
from tracetui.formats import Foreign, Unreadable, skim, transcript_id
from tracetui.formats.fields import identifier, status_of
from tracetui.formats.skim import Glance, trace_of
from tracetui.model import Span
from tracetui.store.markers import marks_of
from tracetui.store.records import NO_ORDINAL, decode, is_nameless
from tracetui.store.sieve import Sieve, lowered

_TROUBLE = (b"error", b"exception", b"retry-prompt", b"retry_prompt")
"""A green span that failed has one of these words somewhere."""
_ERROR_MEANT = rb"error\w*+(?!\\*[\"']\s*:\s*(?:null|none|false))"
_GREEN = frozenset((1, "OK", "UNSET", "STATUS_CODE_OK", "STATUS_CODE_UNSET"))
_NEVER = 1 << 63


class Sighting(Struct, gc=False):
    """What some records show of one run. A time of 0 is none."""

    trace_id: str
    glances: list[Glance]
    suspect: bool = False
    """A span failed. Only the whole run can say whether the failure was recovered."""
    decoded: list[Span] | None = None
    """The spans of the records that could not be skimmed."""
    logs_only: bool = False
    links: tuple[str, ...] = ()

    def extent(self) -> tuple[list[int], int, int]:
        """The positions of its records, its start, and its last sign of life: a running span's start."""
        records: list[int] = []
        record, start, end = -1, _NEVER, 0
        for glance in self.glances:
            if glance.record != record:
                records.append(record := glance.record)
            if glance.start < start and glance.start:
                start = glance.start
            if (glance.end or glance.start) > end:
                end = glance.end or glance.start
        return records if self.decoded is None else sorted(set(records)), start % _NEVER, end

    @property
    def rooted(self) -> bool:
        # The root is mostly written last.
        for glance in reversed(self.glances):
            if not (glance.parent_id and identifier(glance.parent_id)) and (glance.end or not glance.start):
                return True
        return False

    def extend(self, later: "Sighting") -> None:
        """Adds what a summary is made from."""
        self.glances += later.glances
        self.suspect |= later.suspect
        if later.decoded:
            self.decoded = (self.decoded or []) + later.decoded


class Found(Struct):
    runs: dict[tuple[str, int], Sighting] = {}
    """By trace id and, for a run with no id, the record that holds it."""
    broken: list[tuple[int, str]] = []
    """The position of each unreadable record, and why it is."""
    partial: dict[int, Unreadable] = {}
    """Those of them that have sound spans too."""
    foreign: str = ""
    """What the records that hold no trace are."""

    def sighting(self, trace_id: str, record: int) -> Sighting:
        key = trace_id, record if is_nameless(trace_id) else -1
        return self.runs.get(key) or self.runs.setdefault(key, Sighting(trace_id, [], logs_only=True))


def runs_in(
    records: Sequence[bytes],
    sieve: Sieve | None = None,
    prose: bool = False,
    eager: bool = False,
    divide: Callable[[list[Glance]], None] | None = None,
) -> Found:
    """`eager` is for summaries: it also reads keys, and the transcripts that cannot have failed.

    `divide` may give the glances, and the sieve, the positions of pieces in place of whole records.
    """
    found = Found()
    glances, left = ([], list(range(len(records)))) if prose else skim.skim(records, keyed=eager)
    if divide:
        divide(glances)
    troubled = (sieve or Sieve(records)).holding(_TROUBLE)
    _add_glances(found, glances, troubled)
    for position in left:
        record = records[position]
        may_fail = position in troubled and _means_trouble(record)
        if not (may_fail or eager or prose) and (trace_id := transcript_id(record, NO_ORDINAL)):
            sighting = found.sighting(trace_id, position)
            sighting.glances.append(Glance(trace_id, "", 0, 0, record=position))
            sighting.decoded, sighting.logs_only = sighting.decoded or [], False
            continue
        try:
            spans = decode(record, prose)
        except Unreadable as error:
            found.broken.append((position, str(error)))
            if error.kept:
                found.partial[position] = error.with_traceback(None)
        except Foreign as error:
            found.foreign = str(error)
        else:
            _add_spans(found, spans, position, may_fail)
    return found


def salvage(found: Found) -> None:
    """Takes in the sound spans of the broken records."""
    for position, error in found.partial.items():
        _add_spans(found, error.kept, position, troubled=True)


def _add_glances(found: Found, glances: list[Glance], troubled: set[int]) -> None:
    by_spelling: dict[str, Sighting] = {}
    for glance in glances:
        sighting = by_spelling.get(glance.trace_id)
        if sighting is None:
            trace_id = trace_of(glance.trace_id)
            sighting = found.runs.setdefault((trace_id, -1), Sighting(trace_id, []))
            by_spelling[glance.trace_id] = sighting
        sighting.glances.append(glance)
        if glance.links:
            sighting.links += tuple(trace_of(link.trace_id) for link in glance.links)
        code = glance.status.code
        if code and code not in _GREEN and status_of(code) == "error":
            sighting.suspect = True
        elif glance.record in troubled and not sighting.suspect:
            sighting.suspect = _fails_unseen(glance)


def _means_trouble(data: bytes) -> bool:
    """Whether the words are there for more than `"error": null`."""
    text = lowered(data)
    if any(contains(text, word) for word in _TROUBLE[1:]):
        return True
    return contains(text, _TROUBLE[0]) and bool(re.search(_ERROR_MEANT, text))


def _fails_unseen(glance: Glance) -> bool:
    """Whether a green span failed. Prompts often speak of errors, so most spans are let off by their keys."""
    try:
        if not contains(bytes(glance.events), b'"exception"') and not marks_of(glance).may_fail:
            return False
        if not _means_trouble(skim.payloads(glance)):
            return False
        return conventions.describe(skim.opened(glance)).error is not None
    except (*skim.MISFITS, TypeError, KeyError, AttributeError):
        return True


def _add_spans(found: Found, spans: list[Span], position: int, troubled: bool) -> None:
    sighting = None
    for span in spans:
        if not sighting or sighting.trace_id != span.trace_id:
            sighting = found.sighting(span.trace_id, position)
            decoded = sighting.decoded = sighting.decoded or []
        decoded.append(span)
        sighting.glances.append(skim.of_span(span, position))
        if not span.fragment:
            sighting.logs_only = False
        if span.links:
            sighting.links += tuple(link.trace_id for link in span.links)
        if (troubled or span.status == "error") and not sighting.suspect:
            sighting.suspect = conventions.describe(span).error is not None
