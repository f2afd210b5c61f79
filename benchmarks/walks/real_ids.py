"""Cases about ids and words, with labels derived from real conversations."""

import json
import re
import string
from collections.abc import Iterator
from datetime import date
from random import Random

from .cases import Case, Truth
from .transcripts import Call, as_file, ending_in, mentions, scalars, words

ID = re.compile(r"(?=.*\d)(?=.*[A-Za-z])\w{5,}")


def accepted_ids(call: Call, _: Random) -> Iterator[Case]:
    for value in _known_ids(call):
        first = mentions(call.history, value)[0]
        # The user may have given the id without its prefix before any result spelled it out.
        bare = [at for at in mentions(call.history[:first], *_spellings(value)) if _role(call, at) == "user"]
        yield _traced(
            "accepted id: traced to its first appearance", "accepted", call, value, [first, *bare[:1]]
        )


def mutated_ids(call: Call, random: Random) -> Iterator[Case]:
    for value in _known_ids(call):
        fresh = _fresh(value, call, random)
        yield _mutation("mutated id: fabricated", "mutated", call, value, fresh, f"Error: {fresh} not found")


def unnamed_mutations(call: Call, random: Random) -> Iterator[Case]:
    known = _known_ids(call)
    if known and known == _ids(call) and len(set(scalars(call.arguments))) > 1:
        value = random.choice(known)
        kind = "one of several mutated, none named: picked"
        yield _mutation(kind, "unnamed", call, value, _fresh(value, call, random), "Error: request refused")


def respelled_by_user(call: Call, _: Random) -> Iterator[Case]:
    for value in dict.fromkeys(v for v in scalars(call.arguments) if call.accepted and isinstance(v, str)):
        if not 3 < len(value) < 40 or any(
            value in words(m) for m in call.history if m["role"] != "assistant"
        ):
            continue
        holders = [at for at in mentions(call.history, *_spellings(value)) if _role(call, at) != "assistant"]
        roles = {_role(call, at) for at in holders}
        if "user" in roles and "tool" not in roles:
            # A choice that the system prompt lists first and the user then makes is rightly traced to either.
            yield _traced("the user's other spelling: traced to it", "respelled", call, value, holders)


def _traced(kind: str, scoring: str, call: Call, value: str, origins: list[int]) -> Case:
    return Case(
        kind=kind,
        name=call.name(scoring, value),
        text=as_file(call.messages),
        span_id=str(call.answered_at),
        value=value,
        truth=Truth(verdicts=("traced",), origins=tuple(map(str, origins))),
    )


def _role(call: Call, at: int) -> str:
    return call.messages[at]["role"]


def _ids(call: Call) -> list[str]:
    return list(dict.fromkeys(v for v in scalars(call.arguments) if isinstance(v, str) and ID.fullmatch(v)))


def _known_ids(call: Call) -> list[str]:
    """The ids of an accepted call that the model was not the first to write."""
    firsts = {value: mentions(call.history, value)[:1] for value in _ids(call) if call.accepted}
    return [value for value, first in firsts.items() if first and _role(call, first[0]) != "assistant"]


def _spellings(value: str) -> list[str]:
    if re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        day = date.fromisoformat(value)
        days = [f"{day.day}{suffix}" for suffix in ("", "st", "nd", "rd", "th")]
        forms = ("{month} {day}", "{day} {month}", "{day} of {month}")
        return [form.format(month=f"{day:%B}", day=spelled) for form in forms for spelled in days]
    return [value, value.replace("_", " "), value.replace("_", "-"), *re.findall(r"\d{6,}$", value)]


def _fresh(value: str, call: Call, random: Random) -> str:
    """An id of the same shape that the run never holds. Letters are redrawn only where digits are few."""
    redrawn = [string.digits] + [string.ascii_uppercase] * (sum(map(str.isdigit, value)) < 3)
    while True:
        fresh = "".join(random.choice(next((a for a in redrawn if char in a), char)) for char in value)
        if not mentions(call.messages, fresh):
            return fresh


def _mutation(kind: str, scoring: str, call: Call, value: str, fresh: str, error: str) -> Case:
    arguments = json.dumps(call.arguments).replace(f'"{value}"', f'"{fresh}"')
    return Case(
        kind=kind,
        name=call.name(scoring, fresh),
        text=ending_in(call.history, call.tool, arguments, error),
        truth=Truth(verdicts=("fabricated",), origins=(str(call.asked_at),), kind="model", picked=fresh),
    )
