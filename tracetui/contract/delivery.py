"""H1: was the earlier result cut, or never passed in?"""

import re

from msgspec import UNSET

from tracetui.contract.answer import Judgement, Key, Kind, unknown
from tracetui.contract.coverage import hash_of, observation, observed
from tracetui.contract.cuts import arrival, in_prose, letters
from tracetui.contract.edges import Edges, Reading
from tracetui.contract.quoting import called, quoted, ranges
from tracetui.model import Part, Step

_TOO_EARLY = {
    "same_turn": "one model turn asked for both calls",
    "ran_twice": "one request was run twice",
}
_LISTED = 12


def judge_delivery(edges: Edges, earlier: Step, repeat: Step, kind: Kind) -> Judgement:
    reading = edges.reading(repeat)
    absent: list[tuple[Key, Step]] = [] if observed(edges.run, earlier) else [("observation", earlier)]
    if reading is None or not reading.recorded:
        absent.append(("context", repeat))
    if absent or reading is None:
        return unknown(" and ".join(_lacks(key, step) for key, step in absent), *absent)
    if kind in _TOO_EARLY:
        return Judgement("ruled_out", f"{_TOO_EARLY[kind]}, so no result could have been in its context")
    if edges.holds(reading, earlier) or _hash_listed(earlier, reading):
        return _judge_present(earlier, repeat, reading)
    doubt = _doubt(edges, earlier, repeat, reading)
    if doubt and earlier.facts.truncated:
        return _flagged_cut(earlier)
    return doubt or _never_passed_in(edges, earlier, repeat, reading)


def _lacks(key: Key, step: Step) -> str:
    if key == "context":
        return f"{called(step)} has no record of its context"
    return f"{called(step)} has no verbatim result or hash"


def _hash_listed(earlier: Step, reading: Reading) -> bool:
    """Equal results have one hash, which names each of them."""
    digest = hash_of(earlier.facts.result_hash)
    return bool(digest) and digest in (reading.context.result_ids or ())


def _flagged_cut(earlier: Step) -> Judgement:
    point = earlier.facts.truncation_point
    where = "" if point in (UNSET, None) else f", truncation_point: {quoted(point)}"
    return Judgement("supported", f"cut: {called(earlier)} has truncated: true{where}", "cut")


def _judge_present(earlier: Step, repeat: Step, reading: Reading) -> Judgement:
    if earlier.facts.truncated:
        return _flagged_cut(earlier)
    there = f"{called(repeat)}'s context holds {called(earlier)}'s result"
    if reading.listed:
        if earlier.facts.truncated is UNSET:
            return unknown(f"{there}, which has no truncation flag", ("observation", earlier))
        flag = quoted(earlier.facts.truncated)
        return Judgement(
            "ruled_out", f"{called(repeat)} consumed {called(earlier)}, which has truncated: {flag}"
        )
    given = reading.given[earlier]
    how = arrival(earlier, given, reading)
    if how == "whole":
        return Judgement("ruled_out", f"{there} whole: {quoted(given.content)}")
    if given.content is UNSET:
        return unknown(f"{there}, but not its text", ("context", repeat))
    there += f" as {quoted(given.content)}"
    if how == "cut":
        return Judgement("supported", f"cut: {there}, only part of {quoted(earlier.result)}", "cut")
    if how == "different":
        return unknown(f"{there}, which is not what the tool returned", ("observation", earlier))
    return unknown(f"{there}, and the record does not show that this was all of it", ("observation", earlier))


def _doubt(edges: Edges, earlier: Step, repeat: Step, reading: Reading) -> Judgement | None:
    """Any reason why a result that no reference names may still have been in the context."""
    if stray := next((part for part in reading.strays if _may_be(part, earlier, reading)), None):
        name = quoted(stray.call_id or stray.content)
        lacking: Key = "context" if earlier.call_id or not reading.listed else "timing"
        what = f"{called(repeat)}'s context holds {name}, which may be {called(earlier)}'s result"
        return unknown(what, (lacking, repeat))
    if reading.holes:
        return unknown(
            f"{called(repeat)}'s context is not all on record: {reading.holes[0]}", ("context", repeat)
        )
    result = observation(edges.run, earlier)
    if in_prose(result, reading):
        what = f"a message in {called(repeat)}'s context quotes {quoted(result)}"
        return (
            Judgement("ruled_out", what) if len(letters(result)) > 11 else unknown(what, ("context", repeat))
        )
    return None


def _may_be(stray: Part, earlier: Step, reading: Reading) -> bool:
    if not reading.listed:
        other_call = stray.call_id and earlier.call_id and stray.call_id != earlier.call_id
        return stray.tool in (None, earlier.name) and not (other_call and earlier.request)
    if earlier.call_id is None:
        return True
    reference, digest = str(stray.call_id), hash_of(earlier.facts.result_hash).rpartition(":")[2]
    if not (as_hash := re.fullmatch(r"(?:\w+:)?([0-9a-fA-F]{6,})", reference)):
        # A reference in a spelling that joins nothing at all may be anything.
        return not reading.inputs and not reference.isdigit()
    return not digest or digest.startswith(as_hash[1]) or as_hash[1].startswith(digest)


def _never_passed_in(edges: Edges, earlier: Step, repeat: Step, reading: Reading) -> Judgement:
    if reading.inputs.bit_count() > _LISTED:
        inputs = f"{reading.inputs.bit_count():,} results"
    else:
        inputs = f"[{ranges([tool.number or 0 for tool in edges.tools(reading.inputs)])}]"
    facts = earlier.facts
    flag = "" if facts.truncated is UNSET else f", which has truncated: {quoted(facts.truncated)}"
    what = f"never passed in: {called(repeat)} consumed {inputs}, not {called(earlier)}{flag}"
    if (earlier.span.end or 0) > (reading.reader.span.end or earlier.span.end or 0):
        what += "; it was still running"
    return Judgement("supported", what, "never_passed_in")
