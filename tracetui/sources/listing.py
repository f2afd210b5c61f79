"""Which files a folder or a file's name stands for."""

import os
import re
import stat
from bisect import bisect_left
from collections.abc import Callable, Iterator

CLOCK_SLACK = 2.0
"""File times are coarser than the clock: seconds, on some file systems."""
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
    name, other_name = os.path.basename(path), re.sub(r"\.(gz|zst)$", "", os.path.basename(other))
    start, extension = os.path.splitext(name)
    if other_name.startswith(name):
        return bool(re.fullmatch(r"[._-](\d[\dT:._-]*|old)", other_name[len(name) :]))
    middle = other_name.removeprefix(start).removesuffix(extension)
    stamp = r"\.\d+|[._-]\d{4}-?\d\d[\dT:._-]*(-size|-time)?"
    return other_name == start + middle + extension and bool(re.fullmatch(stamp, middle))


def names_in(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder or "."))
    except OSError:
        return []


def siblings(path: str, list_folder: Callable[[str], list[str]] = names_in) -> list[str]:
    """The files beside this one that could be an earlier copy of it."""
    folder, own = os.path.split(path)
    names, start = list_folder(folder), stem(path)
    alike = names[bisect_left(names, start) : bisect_left(names, start + "\U0010ffff")]
    return [os.path.join(folder, name) for name in alike if name != own]


def rotations(
    path: str, list_folder: Callable[[str], list[str]] = names_in
) -> list[tuple[str, os.stat_result]]:
    return oldest_first([other for other in siblings(path, list_folder) if is_rotation_of(path, other)])


def oldest_first(paths: list[str]) -> list[tuple[str, os.stat_result]]:
    """The regular files among these. Rotated files keep their times, so this is the order of writing."""
    found = []
    for path in paths:
        try:
            status = os.stat(path)
        except OSError:
            continue
        if stat.S_ISREG(status.st_mode):
            found.append((path, status))
    return sorted(found, key=lambda file: (file[1].st_mtime_ns, file[0]))
