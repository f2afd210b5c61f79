"""A question to put to the walk, its right answer, and how an answer is marked."""

from decimal import Decimal

from msgspec import Struct

from tracetui.provenance.answer import Walk

CONFIDENT = ("traced", "fabricated")
# A number up to this is a count of people or nights, which a reconstruction may spell as repetition.
LARGEST_COUNT = 9
# The words of a user or a system prompt are on many spans, so only their kind is marked.
ANY_SPAN = "*"


class Truth(Struct, kw_only=True):
    """What a right answer holds. An empty field asks for nothing."""

    verdicts: tuple[str, ...]
    origins: tuple[str | None, ...] = (None,)
    """Span ids, any of which is right; None stands for naming no origin."""
    kind: str = ""
    picked: str = ""
    """The value that the walk must start from, when it is not told."""
    path: tuple[str, ...] = ()
    """Spans that the path passes, in this order."""
    dead: tuple[str, ...] = ()
    """Spans that must be ruled out."""
    alive: tuple[str, ...] = ()
    """Spans that must not be ruled out."""
    suspects: tuple[str, ...] = ()
    first_suspect: str = ""
    candidate: str = ""
    """A value that some candidate must hold."""
    forward: tuple[str, ...] = ()


class Sum(Struct):
    """The right answer for a hidden calculation, which is judged on its operands alone."""

    operands: frozenset[Decimal]
    must_link: bool


class Case(Struct, kw_only=True):
    kind: str
    name: str
    text: str
    """The trace file."""
    truth: Truth | Sum
    trace_id: str = "0"
    span_id: str | None = None
    value: str | None = None


class Mark(Struct):
    faults: dict[str, str]
    """What was wrong, by aspect. Empty for a right answer."""
    confidently_wrong: bool


def mark(walk: Walk, truth: Truth | Sum) -> Mark:
    if isinstance(truth, Sum):
        return _mark_sum(walk, truth)
    faults = {aspect: detail for aspect, holds, detail in _checks(walk, truth) if not holds}
    return Mark(faults, walk.verdict in CONFIDENT and ("verdict" in faults or "origin" in faults))


def _checks(walk: Walk, truth: Truth) -> list[tuple[str, bool, str]]:
    origin = walk.origin
    right_origin = None in truth.origins
    if origin:
        right_origin = bool({origin.span_id, ANY_SPAN} & set(truth.origins)) and truth.kind in (
            "",
            origin.kind,
        )
    path = [hop.span_id for hop in walk.path]
    hops = iter(path)
    dead = {branch.span_id for branch in walk.ruled_out if branch.reason}
    suspects = [suspect.span_id for suspect in walk.suspects]
    candidates = [c.expression for c in walk.candidates] + [o for c in walk.candidates for o in c.operands]
    forward = {place.span_id for place in walk.forward}
    explained = bool(walk.missing) and all(gap.what and gap.fix for gap in walk.missing)
    return [
        ("verdict", walk.verdict in truth.verdicts, f"{walk.verdict}, not {' or '.join(truth.verdicts)}"),
        (
            "origin",
            right_origin,
            f"{origin and (origin.span_id, origin.kind)}, not {truth.origins} {truth.kind}",
        ),
        ("value", truth.picked in ("", walk.symptom.value), f"{walk.symptom.value}, not {truth.picked}"),
        ("path", all(span in hops for span in truth.path), f"{path} does not pass {truth.path}"),
        ("dead branches", dead >= set(truth.dead), f"not ruled out: {sorted(set(truth.dead) - dead)}"),
        ("live branches", dead.isdisjoint(truth.alive), f"ruled out: {sorted(dead & set(truth.alive))}"),
        ("missing", explained or walk.verdict != "unknown", "does not say what is missing, and the fix"),
        ("suspects", set(suspects) >= set(truth.suspects), f"{suspects} lack one of {truth.suspects}"),
        ("first suspect", truth.first_suspect in ("", *suspects[:1]), f"{suspects}: {truth.first_suspect}"),
        ("candidates", any(truth.candidate in c for c in ["", *candidates]), f"no {truth.candidate}"),
        ("forward", forward >= set(truth.forward), f"{sorted(forward)} lack one of {truth.forward}"),
    ]


def _mark_sum(walk: Walk, truth: Sum) -> Mark:
    link = next((hop.operands for hop in walk.path if hop.link == "derived" and not hop.inferred), None)
    offered = [link] if link else []
    if not truth.must_link:
        offered += [candidate.operands for candidate in walk.candidates[:3]]
    if any(amounts(operands) == truth.operands for operands in offered):
        confident_and_wrong = bool(link) and amounts(link) != truth.operands and walk.verdict in CONFIDENT
        if not confident_and_wrong:
            return Mark({}, False)
    wanted = sorted(map(str, truth.operands))
    return Mark({"operands": f"{walk.verdict} with {offered}, not {wanted}"}, walk.verdict in CONFIDENT)


def amounts(operands: list[str]) -> frozenset[Decimal]:
    """The operands that tell one reconstruction from another: unsigned, and without the counts."""
    numbers = (abs(Decimal(text)) for text in operands if text.lstrip("-").replace(".", "", 1).isdigit())
    return frozenset(number for number in numbers if number > LARGEST_COUNT)
