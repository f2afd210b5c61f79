"""What the record shows to be wrong with single steps."""

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec import UNSET

from tracetui.assembly.tree import holds
from tracetui.contract.answer import Flag
from tracetui.contract.coverage import latency_ms
from tracetui.contract.cuts import arrival, in_prose
from tracetui.contract.edges import Edges
from tracetui.contract.hashes import contradictions
from tracetui.contract.quoting import called, quoted
from tracetui.model import Step

_TIMEOUT = r"(?i)timed?[ _-]?out|deadline[ _]?exceeded|\A(?:408|504)\Z"


def flags_of(edges: Edges) -> defaultdict[Step, list[Flag]]:
    flags: defaultdict[Step, list[Flag]] = defaultdict(list)
    for step in edges.rows:
        flags[step] += _own_flags(edges, step)
    for step, flag in (*_unconsumed(edges), *contradictions(edges.rows)):
        flags[step].append(flag)
    return flags


def timed_out(step: Step) -> bool:
    return step.error is not None and any(
        re.search(_TIMEOUT, str(s)) for s in (step.error, step.facts.error_code)
    )


def _own_flags(edges: Edges, step: Step) -> Iterator[Flag]:
    reading, point = edges.first_readings.get(step), step.facts.truncation_point
    if step.facts.truncated:
        where = "" if point in (UNSET, None) else f" at {quoted(point)}"
        yield Flag("truncated", f"cut{where} before the model saw it")
    elif reading and not reading.listed and arrival(step, reading.given[step], reading) == "cut":
        yield Flag("truncated", f"{called(reading.reader)}'s context holds only part of the result")
    if step.facts.clipped:
        yield Flag("clipped", "the recorder shortened the result; the model's copy is not affected")
    if timed_out(step):
        latency = latency_ms(step)
        yield Flag("timeout", "timed out" + ("" if latency is None else f" after {latency:,.0f} ms"))
    if step.span.running:
        yield Flag("running", "started, and has not ended")


def _unconsumed(edges: Edges) -> Iterator[tuple[Step, Flag]]:
    """Claimed only where a later context exists, and every later one is wholly on record."""
    following = None
    for step in reversed([] if edges.run.damage else edges.run.timeline):
        unread = step.kind == "tool" and step not in edges.first_readings
        if unread and following and not (step.handoff or step.span.running or holds(step, following.reader)):
            same_hash = step.facts.result_hash in (following.context.result_ids or ())
            if not same_hash and not in_prose(step.result, following):
                yield step, Flag("unconsumed", "its result is in no later context")
        reading = edges.reading(step)
        if reading is None or not reading.recorded or reading.holes or reading.strays:
            return
        following = reading if reading.reader is step else following
