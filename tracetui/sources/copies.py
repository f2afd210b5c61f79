"""Opens local files, and tells by their content which are copies of which."""

import contextlib
import os
import resource

from tracetui.model import TraceError
from tracetui.sources import listing
from tracetui.sources.content import Feed
from tracetui.sources.segment import Segment


def open_feed(name: str, fd: int | None = None, final: bool = False) -> Feed:
    """A file with its first bytes taken in. Raises FileNotFoundError, or TraceError for any other fault."""
    feed = Feed(Segment(name, _open(name) if fd is None else fd))
    feed.raw.final = final
    try:
        feed.advance()
    except TraceError:
        feed.close()
        raise
    return feed


def _open(path: str) -> int:
    try:
        fd = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    except FileNotFoundError:
        raise
    except OSError as error:
        raise TraceError(f"{path}: {error.strerror}") from None
    # Every file of a folder stays open, and the rest of the program needs descriptors too.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if fd * 2 > soft > 0:
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(soft * 4, hard) if hard > 0 else soft * 4, hard))
    return fd


def starts_like(feed: Feed, known: Segment) -> bool:
    """Whether a file could be a copy of a segment. If so it is unpacked, so that the ends can be compared."""
    head = feed.text.head if feed.text else b""
    if not head or not (head.startswith(known.head) or known.head.startswith(head)):
        return False
    while feed.busy:
        feed.advance()
    return True


def copy_of(truncated: Segment, candidates: list[tuple[str, os.stat_result]]) -> Feed | None:
    """The file that a truncated one was copied to, compressed or not."""
    shorter = None
    for path, status in reversed(candidates):
        try:
            feed = open_feed(path)
            alike = starts_like(feed, truncated)
        except (TraceError, FileNotFoundError):
            continue
        if alike and feed.text and truncated.ends_as(feed.text):
            if shorter:
                shorter.close()
            return feed
        # We may have seen a record that was written between the copying and the truncation.
        recent = status.st_mtime >= truncated.modified - listing.CLOCK_SLACK
        if alike and recent and not shorter and feed.text and feed.text.size < truncated.size:
            shorter = feed
        else:
            feed.close()
    return shorter
