"""Treats each span of a big OTLP batch as a record, since a batch holds parts of many runs.

A word in one span then says nothing of the others, and a run is read without the others.
"""

from itertools import groupby, pairwise
from operator import attrgetter

from tracetui.formats import framing
from tracetui.formats.framing import Batch
from tracetui.formats.skim import Glance
from tracetui.formats.skim_batch import span_bounds
from tracetui.store.sieve import Sieve

BIG_RECORD = 8 << 10


def divide(batch: Batch, sieve: Sieve, glances: list[Glance]) -> None:
    """Adds the spans' offsets and lengths after the records' own, and points glances and sieve at those."""
    if max(batch.lengths, default=0) < BIG_RECORD:
        return
    for position, own in [(at, list(group)) for at, group in groupby(glances, attrgetter("record"))]:
        record, length = batch.records[position], batch.lengths[position]
        if length < BIG_RECORD or all(glance.trace_id == own[0].trace_id for glance in own):
            continue
        # The framer may have put the record in an envelope, or taken log prefixes out of it.
        lead = framing.lead_of(record, length)
        if lead is None or not (bounds := span_bounds(record, own)):
            continue
        first, base = len(batch.offsets), batch.offsets[position] - lead
        sieve.divide(position, bounds, first)
        batch.offsets += [base + start for start in bounds[:-1]]
        batch.lengths += [start - end for start, end in pairwise(bounds)]
        for at, glance in enumerate(own, first):
            glance.record = at
