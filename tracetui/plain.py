"""Makes trace text safe to show: no control characters for the terminal to obey, and no credentials."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta

MASK = "‹masked›"

_EPOCH = datetime(1970, 1, 1)
_HIDDEN = "\x00-\x09\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff\ud800-\udfff"
_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}

_SECRET_NAME = (
    r"(?:authorization|api[_-]?key|(?:access|private|secret|signing)[_-]?key|secret|pass(?:word|wd|phrase)"
    r"|(?<!page_)(?<!next_)(?<!page)(?<!next)token|cookie|credentials?)"
)
_SECRET_SHAPES = (
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)"
    r"|\b(?:[sr]k[-_](?=[\w-]*[\dA-Z])[\w-]{16,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}"
    r"|xox[a-z]-[\w-]{10,}|A[KS]IA[0-9A-Z]{16}|AIza[\w-]{30,}|(?:hf|gsk|npm|whsec)_[A-Za-z0-9]{20,}"
    r"|ya29\.[\w.-]{20,}|eyJ[\w-]{6,}\.[\w-]{6,}\.[\w-]*)"
)
# The full patterns are slow to compile and to run, and most text passes neither of these.
# Each choice starts with a plain character, which halves the time of a search.
_maybe_shaped = re.compile(
    r"-----|sk[-_]|rk[-_]|gh._|github_|glpat|xox|A[KS]IA|AIza|hf_|gsk_|npm_|whsec_|ya29|eyJ"
).search
_SECRET_WORDS = ("auth", "key", "secret", "pass", "token", "cookie", "credential", "bearer", "basic", "://")
_SECRETS_AFTER = (
    r"(?i)(\b(?:bearer|basic) +(?=[\w.~+/-]*[\d=]|[\w.~+/-]{20}))[\w.~+/=-]{8,}"
    r"|(://[^\s/:@]*:)[^\s/@]+(?=@)"
    rf"|({_SECRET_NAME}\\?[\"']? *[:=] *\\?[\"'])[^\"'\\\n]+"
    r"|((?:password|passphrase|api key) is +(?=[a-z]*[^a-z\s.,]))\S+"
    rf"|({_SECRET_NAME}\\?[\"']?(?: *= *|: *(?=\S*\d|\w+ \S*\d))(?:bearer +|basic +|token +)?)[^\s\"'&,;‹]+"
)


def visible(text: str, multiline: bool = False) -> str:
    """Spells out every character that a terminal would act on, or that would reorder or hide text."""
    if text.isprintable():
        return text
    if multiline:
        text = text.replace("\r\n", "\n").expandtabs(4)
    return re.sub(f"[{_HIDDEN}]" if multiline else f"[\n{_HIDDEN}]", _spelled_out, text)


def _spelled_out(match: re.Match[str]) -> str:
    code = ord(match[0])
    return _ESCAPES.get(match[0]) or (f"\\x{code:02x}" if code < 0x100 else f"\\u{code:04x}")


def is_secret_key(key: str) -> bool:
    """Whether a field with this name, or path, holds a credential."""
    return _has_secret_word(key) and bool(re.search(_SECRET_NAME + r"(?:\[\d+\])?$", key.lower()))


def masked(text: str, key: str = "") -> str:
    """Hides credentials of a known shape, and all of a value that stands under a key for credentials."""
    if not text:
        return text
    if key and is_secret_key(key):
        return MASK
    if _maybe_shaped(text):
        text = re.sub(_SECRET_SHAPES, MASK, text)
    if _has_secret_word(text):
        text = re.sub(_SECRETS_AFTER, lambda match: match[match.lastindex or 0] + MASK, text)
    return text


def without(text: str, secrets: Iterable[str]) -> str:
    """Hides these values wherever they stand. One of under four characters is hidden only as a whole."""
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, MASK) if len(secret) > 3 or text == secret else text
    return text


def _has_secret_word(text: str) -> bool:
    lowered = text.lower()
    for word in _SECRET_WORDS:  # noqa: SIM110 - this runs for each line of a long list
        if word in lowered:
            return True
    return False


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: max(limit - 1, 0)] + "…"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def iso(nanoseconds: int) -> str:
    """UTC, to the millisecond."""
    bounded = nanoseconds if 0 <= nanoseconds < 2**63 else min(max(nanoseconds, 0), 2**63)
    return (_EPOCH + timedelta(0, 0, bounded // 1000)).isoformat("T", "milliseconds") + "Z"
