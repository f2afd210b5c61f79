"""What an error's text says about the values of the call that failed."""

import re

from tracetui.payloads import redacted
from tracetui.provenance import names
from tracetui.provenance.contents import Contents, in_prose
from tracetui.provenance.tokens import literals
from tracetui.provenance.values import Value, parse

_MOST = 12
_LONGEST = 2000
_BEFORE_A_CODE = r"(?i)(?:^|\b(?:https?|status|code|error|errno|line|column|char|version|v)\W{0,3})$"
_BEFORE_A_LIMIT = (
    r"(?i)(?:at most|at least|must be|than|max\w*|min\w*|limit|exceed\w*|one of|between|[<>]=?)\b.{0,40}$"
)
_NO_SUCH_NAME = (
    r"(?i)(?:unknown|unexpected|unrecogni[sz]ed|no such|invalid|not a valid)"
    r"(?: \w+)? (?:tool|function|argument|parameter)"
    r"|(?:tool|function) \S+ (?:was |is )?not (?:found|defined|available)"
)


def unless_withheld(error: str) -> str:
    """A stand-in for the real text says nothing about any value."""
    return "" if re.search(r"(?i)\b(?:details?|error|message) (?:is|are|was|were) redacted", error) else error


def quoted_values(error: str) -> list[Value]:
    """The literals of an error: not its status code, its stack trace or the keys of a map that it prints."""
    error = re.sub(r"(?m)^\s+File .*(\n    .*)*|https?://\S+", "", error[:_LONGEST])
    spans = literals(error)
    if last := re.search(r"\w: ([^\W\d][\w.]*)\s*$", error):
        spans.append(last.span(1))
    values = []
    for start, end in spans:
        value = in_prose(error, start, end)
        cue = re.search(_BEFORE_A_CODE, error[max(start - 12, 0) : start]) if value.text.isdigit() else None
        is_code = cue and (len(value.text) <= 3 or re.search(r"(?i)code|errno", cue[0]))
        shouted = value.text.isupper() and value.text.isalpha() and error[start - 1 : start] not in "'\"`"
        if not (
            value.common or is_code or shouted or error[end : end + 2] in ("':", '":') or redacted(value.text)
        ):
            values.append(value)
    return list({value.text: value for value in values}.values())[:_MOST]


def is_limit(error: str, value: Value) -> bool:
    """`at most 5000` states the rule, not the value that broke it."""
    before = (error[: hit.start].rpartition(", got")[2] for hit in Contents(error).hits(value))
    return all(re.search(_BEFORE_A_LIMIT, text[-60:]) for text in before)


def names_value(error: Contents, value: Value) -> bool:
    """`1 validation error` does not name an argument that happens to be 1."""
    hits = [hit for hit in error.hits(value) if hit.respelled != "in digits"]
    if not value.trivial:
        return bool(hits)
    return any(re.search(r"""(?:got|was|is|be|value|[=:'"`]) ?$""", hit.scalar[: hit.start]) for hit in hits)


def names_field(error: str, value: Value) -> bool:
    pattern = r"[_\s-]?".join(f"{word}s?" for word in names.words(value.field))
    return bool(pattern) and re.search(rf"(?i)(?<![a-z_]){pattern}(?![a-z_])", error) is not None


def shared_words(error: str, value: Value) -> int:
    """`gift card balance is not enough` speaks of `gift_card_5094406`, and a little of any `card_id`."""
    said = names.stems(error[:_LONGEST])
    return len(said & names.stems(value.field)) + 2 * len(
        said & names.stems(value.text if value.is_id else "")
    )


def rejected_names(error: str, own: list[str]) -> list[Value]:
    """The tool's name, or an argument's, where the error says that there is none such."""
    if not (said := re.search(_NO_SUCH_NAME, error)):
        return []
    candidates = own[:1] if re.search("(?i)tool|function", said[0]) else own[1:]
    after = error[said.start() :][:200]
    named = [name for name in candidates if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", after)]
    return [parse(name, "name") for name in named] if "invalid a" not in said[0].lower() else []
