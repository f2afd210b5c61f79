"""The command that gives an answer again, quoted so that a shell hands each word back as it is."""

import re
from collections.abc import Mapping, Sequence

from tracetui.plain import MASK, masked, visible


def command_line(command: str, sources: Sequence[str], options: Mapping[str, str]) -> str:
    names = [f"./{name}" if name.startswith("-") and name != "-" else masked(name) for name in sources]
    words = [w for o, v in options.items() for w in ([f"{o}={v}"] if re.match(r"-\D|-?$", v) else [o, v])]
    return " ".join(map(_quoted, ["tracetui", command, *names, *words]))


def _quoted(word: str) -> str:
    if re.fullmatch(r"[\w@%+=:,./-]+", word, re.ASCII):
        return word
    if visible(word) == word or MASK in word:
        return "'" + visible(word).replace("'", "'\\''") + "'"
    encoded = word.encode(errors="surrogatepass")
    return (
        "$'" + "".join(chr(b) if 32 <= b < 127 and b not in b"\\'" else f"\\x{b:02x}" for b in encoded) + "'"
    )
