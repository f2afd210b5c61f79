"""Which files a folder or a file's name stands for."""

import os
import re
from collections.abc import Iterator

_NEVER_TRACES = ("node_modules", "site-packages", "__pycache__")


def folders_under(top: str) -> Iterator[tuple[str, list[str]]]:
    """Each folder with its files, leaving out hidden ones and installed code."""
    for folder, below, names in os.walk(top):
        below[:] = sorted(name for name in below if not name.startswith(".") and name not in _NEVER_TRACES)
        yield folder, [os.path.join(folder, name) for name in names if not name.startswith(".")]


def stem(path: str) -> str:
    """The start of a file's name, which its rotated copies share."""
    return os.path.splitext(os.path.basename(path))[0]


def is_rotation_of(path: str, other: str) -> bool:
    """Whether `other` is named as logrotate, Python's logging or the Collector would name an old `path`.

    `traces-2.jsonl` is not: that is more likely another worker's file.
    """
    start, extension = map(re.escape, os.path.splitext(os.path.basename(path)))
    after = rf"{extension}[._-](\d[\dT:._-]*|old)"
    within = rf"(\.\d+|[._-]\d{{4}}-?\d\d[\dT:._-]*(-size|-time)?){extension}"
    return bool(re.fullmatch(rf"{start}({after}|{within})(\.gz|\.zst)?", os.path.basename(other)))


def siblings(path: str) -> list[str]:
    """The files beside this one that could be an earlier copy of it."""
    folder, own = os.path.split(path)
    try:
        names = os.listdir(folder or ".")
    except OSError:
        return []
    start = stem(path)
    return [os.path.join(folder, name) for name in names if name.startswith(start) and name != own]


def oldest_first(paths: list[str]) -> list[tuple[str, os.stat_result]]:
    """The regular files among these. Rotated files keep their times, so this is the order of writing."""
    import stat

    found = []
    for path in paths:
        try:
            status = os.stat(path)
        except OSError:
            continue
        if stat.S_ISREG(status.st_mode):
            found.append((path, status))
    return sorted(found, key=lambda file: (file[1].st_mtime_ns, file[0]))
