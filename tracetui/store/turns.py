"""Long work in the background stands aside while the screen answers a key.

Python's threads take equal turns, so with two of them busy a frame would take three times as long.
"""

import time
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TypeVar

Item = TypeVar("Item")

_FRAME_SECONDS = 0.012
_BREATH_SECONDS = 0.00005
_AT_ONCE = 1000
_claimed_until = _breath_due = 0.0


def claim() -> None:
    global _claimed_until
    _claimed_until = time.monotonic() + _FRAME_SECONDS


def give_way() -> None:
    """Waits for one frame at most, so that no stream of keys can stop the work."""
    global _breath_due
    if not _claimed_until:
        return
    now = time.monotonic()
    if now < _claimed_until:
        time.sleep(_claimed_until - now)
    elif now > _breath_due:
        # Quick reads drop the interpreter's lock and retake it before the thread that has the key can wake.
        time.sleep(_BREATH_SECONDS)
        _breath_due = time.monotonic() + 20 * _BREATH_SECONDS


def among(items: Sequence[Item]) -> Iterator[Item]:
    """For a pass over every run."""

    def pieces() -> Iterator[Sequence[Item]]:
        for at in range(0, len(items), _AT_ONCE):
            if at:
                give_way()
            yield items[at : at + _AT_ONCE]

    return chain.from_iterable(pieces())
