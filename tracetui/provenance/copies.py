"""Which part of its context a model call copied a value from."""

import re
from typing import NamedTuple

from tracetui.provenance import names
from tracetui.provenance.contents import Hit
from tracetui.provenance.matching import PREFIX_ADDED, bare_digits
from tracetui.provenance.prefilter import clues
from tracetui.provenance.values import Value, parse
from tracetui.provenance.view import Item, Reading, View

_CONVERTED = ("in cents", "from cents", "as a fraction", "in digits", "without its prefix", PREFIX_ADDED)
_LEAST_DIGITS_UNCONFIRMED = 5


class Holder(NamedTuple):
    item: Item
    hit: Hit
    agreement: int
    """How well the name it stands under, or the words around it, fit the value's own field."""
    echo: bool
    """The model's own earlier words, or a result that hands back its call's argument."""


def holders(reading: Reading, view: View, value: Value) -> list[Holder]:
    """The parts of the context that hold the value, in order."""
    found: list[Holder] = []
    likely = {item for clue in clues(value) for item in view.items if clue in item.contents.text}
    for item in filter(likely.__contains__, view.items):
        own = item.part.role == "assistant"
        # Of the model's own repetitions only the first matters, unless it is the name that must agree.
        if own and found and not value.common and found[-1].hit.respelled != PREFIX_ADDED and not value.dates:
            continue
        if hits := item.contents.hits(value):
            hit = max(hits, key=lambda h: (not h.at_cut, _agreement(value, h), not h.respelled, not h.is_key))
            echo = own or _is_echo(reading, item, hit, value, view)
            found.append(Holder(item, hit, _agreement(value, hit), echo))
    if any(h.hit.respelled == PREFIX_ADDED for h in found) and not _fits_format(view, value):
        return [h for h in found if h.hit.respelled != PREFIX_ADDED]
    if value.dates and found and not _year_fits(view, value):
        return [h for h in found if re.search(r"\d{4}|/\d\d?/", h.hit.text)]
    return found


def first_appearance(found: list[Holder], value: Value) -> Holder | None:
    """The holder that the value came from, or None where it is too common to say."""
    sources = [h for h in found if not h.echo]
    if any(h.hit.respelled not in _CONVERTED for h in sources) and not value.is_id:
        sources = [h for h in sources if h.hit.respelled not in _CONVERTED]
    if said := [h for h in sources if h.item.part.role != "system"]:
        sources = [h for h in sources if h in said or not _is_background(h, said, value)]
    if sources and not (sources := [h for h in sources if h.agreement or not _is_counted(h, value)]):
        return None
    if value.common:
        return _among_common(sources, value) if sources else _own_common(found, value)
    if not sources:
        return found[0]
    source = sources[0]
    if value.is_amount and not source.agreement and not source.hit.in_prose:
        source = next((h for h in sources if h.agreement), source)
    # A word that the model offered and the user then chose is the user's.
    chosen = source.item.part.role == "user" and _is_word(value)
    earlier = found[0].echo and not chosen and (source is sources[0] or found[0].agreement)
    return found[0] if earlier else source


def _is_counted(holder: Holder, value: Value) -> bool:
    """Among line numbers, every number like this one would match too."""
    if not holder.hit.in_prose or not value.text.isdigit() or value.number is None or value.number < 20:
        return False
    neighbours = (parse(int(value.number) + step) for step in (-2, -1, 1))
    return all(holder.item.contents.hits(neighbour) for neighbour in neighbours)


def _year_fits(view: View, value: Value) -> bool:
    """`May 20th` is 2023-05-20 only if nothing says that it is some other year."""
    year = value.dates[0][0]
    given = "\n".join(item.contents.text for item in view.items if item.part.role != "assistant")
    if year is None or str(year) in given or str(year - 1) in given:
        return True
    return not any(int(other) > year for other in re.findall(r"(?<![\w$.,-])20[1-4]\d(?![\w,]\d)", given))


def _is_word(value: Value) -> bool:
    return value.number is None and not any(character.isdigit() for character in value.text)


def _is_background(holder: Holder, others: list[Holder], value: Value) -> bool:
    """A system prompt lists the vocabulary and gives examples, which the conversation outranks."""
    before = holder.hit.nearby.lower()
    example = holder.item.part.kind == "schema" or re.search(r"e\.g|such as|example|for instance", before)
    outnamed = not value.is_id and any(h.agreement > holder.agreement for h in others)
    return bool(example) or outnamed or (_is_word(value) and not value.is_id)


def _among_common(sources: list[Holder], value: Value) -> Holder | None:
    best = max(h.agreement for h in sources)
    top = [h for h in sources if h.agreement == best]
    first = top[0]
    if all(h.item.part.role == "user" for h in top) and (best or len(top) == 1 or not value.trivial):
        return first
    if best:
        return first if len(top) == 1 or not value.trivial else None
    misnamed = value.field and first.hit.field and not first.hit.in_prose
    other_kind = misnamed and value.money != names.is_money(first.hit.field)
    places = len(top) + len(first.item.contents.hits(value)) - 1
    return first if places == 1 and not value.trivial and not other_kind else None


def _own_common(found: list[Holder], value: Value) -> Holder | None:
    return next((h for h in found if h.agreement or not value.trivial), None)


def _agreement(value: Value, hit: Hit) -> int:
    if not value.field:
        return 0
    named = max(
        (names.agreement(value.field, key) for key in hit.path[-2:] if isinstance(key, str)), default=0
    )
    if named or not hit.in_prose:
        return named
    # People shorten words: `bags` for `baggage`.
    around = names.stems.__wrapped__(hit.nearby)
    return int(any(a.startswith(b) or b.startswith(a) for a in names.stems(value.field) for b in around))


def _is_echo(reading: Reading, item: Item, hit: Hit, value: Value, view: View) -> bool:
    if item.part.kind != "result":
        return False
    if item.step:
        return echoed_argument(reading.arguments(item.step).hits(value), hit, value) is not None
    before = reversed(view.items[: view.items.index(item)])
    call = next((i for i in before if i.part.kind == "call" and i.part.call_id == item.part.call_id), None)
    return bool(call and call.contents.hits(value))


def echoed_argument(arguments: list[Hit], result: Hit, value: Value) -> Hit | None:
    """The argument that a result only hands back. `limit: 5` is not why `stock` is 5."""
    for hit in arguments:
        if (
            not value.common
            or result.in_prose
            or names.agreement(hit.field, result.field)
            or not result.field
        ):
            return hit
    return None


def _fits_format(view: View, value: Value) -> bool:
    """Bare digits become an id only if they are as long as such ids are, and belong to no other."""
    digits = bare_digits(value)
    prefix = value.text.removesuffix(digits).lower()
    lengths: set[int] = set()
    for item in view.items:
        if item.part.role == "assistant" or (item.part.kind == "result" and item.part.is_error):
            continue
        text = item.contents.text
        lengths.update(map(len, re.findall(rf"(?<!\w){re.escape(prefix)}(\d+)", text)))
        others = re.findall(rf"([a-z_-]*[a-z_][-_]?){digits}(?!\d)", text) if digits in text else []
        if any(not prefix.endswith(other) for other in others):
            return False
    return len(digits) in lengths if lengths else len(digits) >= _LEAST_DIGITS_UNCONFIRMED
