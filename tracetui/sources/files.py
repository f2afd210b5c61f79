"""Local files and folders, followed through rotation.

An open file is followed by its descriptor, whatever becomes of its name. A file that turns up later is
told by its content: the rescue of one that was truncated, a copy of one that is open, or new.
"""

import os
import threading
import time
from collections import deque
from collections.abc import Sequence
from functools import cache

from tracetui.model import TraceError
from tracetui.sources import copies, listing
from tracetui.sources.content import Feed, NotText
from tracetui.sources.segment import Mark, Segment, version_of
from tracetui.sources.source import Shared, Source

Inode = tuple[int, int]
_SLOW_LISTING = 0.02


class Files(Source):
    """All the local files of one command, kept together so that none is opened under two names."""

    def __init__(self, shared: Shared, marks: Sequence[Mark]) -> None:
        super().__init__(shared)
        self.named: dict[str, Feed | None] = {}
        """Each name that was given, and the file that is at it."""
        self.folders: list[str] = []
        self.subfolders: list[str] = []
        self._stopped_at = min((mark.time for mark in marks), default=float("inf"))
        self._names_at_launch = cache(listing.names_in)
        self._open: dict[Inode, Feed] = {}
        self._passed: dict[Inode, tuple[int, int]] = {}
        """Files that were looked at and left out, until they change."""
        self._dropped: deque[Segment] = deque(maxlen=64)
        """Closed files, whose compressed copies may yet appear."""
        self._next_listing = 0.0
        self._pid = os.getpid()
        self._lock = threading.RLock()

    def add(self, path: str) -> None:
        if os.path.isdir(path):
            self.folders.append(path)
            self._list_folder(path, late=False)
            return
        self.named[path] = None
        if self.shared.follow:
            self._take_history(path)
        try:
            status = os.stat(path)
            # An empty file has nothing to be known by, so its truncation would pass unseen.
            self.named[path] = self._take(path, status, late=self.shared.follow and not status.st_size)
        except FileNotFoundError:
            if not self.shared.follow:
                raise TraceError(f"{path}: no such file or folder") from None

    def add_open(self, name: str, fd: int) -> None:
        self._keep(copies.open_feed(name, fd, final=not self.shared.follow))

    def refresh(self) -> None:
        with self._lock:
            super().refresh()
            for feed in [feed for feed in self._open.values() if feed.raw.gone]:
                self._rescue(feed)
            if self.shared.follow:
                missing = [path for path in self.named if not self._follow_name(path)]
                self.trouble = f"waiting for {missing[0]}" if missing else ""
                self._follow_folders()

    def drop(self, segment: Segment) -> None:
        with self._lock:
            for feed in self.feeds:
                if feed.text is segment:
                    self._pass_over(os.fstat(feed.raw.fd))
                    self._forget(feed)
                    self._dropped.append(segment)
            super().drop(segment)

    def _recover(self) -> None:
        # A forked worker shares our descriptors, but may not take a lock that it inherited.
        if os.getpid() == self._pid:
            self.refresh()
            self.shared.wake()

    def _follow_name(self, path: str) -> bool:
        """Open whatever is now at this name. False if nothing is."""
        found, current = listing.oldest_first([path]), self.named[path]
        if current and found and self._open.get(_inode(found[0][1])) is current:
            return True
        if current and not current.raw.retired:
            current.raw.retired = True
            change = "was replaced; following the new file" if found else "was moved or deleted"
            self.shared.notices.append(f"{path} {change}")
        # It may have been rotated more than once since the last look, and again while we open it.
        self._take_rotations(listing.rotations(path))
        self.named[path] = self._try(*found[0]) if found else None
        if feed := self.named[path]:
            feed.raw.retired = False
            self._take_rotations(listing.rotations(path))
        return bool(found)

    def _take_history(self, path: str) -> None:
        """Open the rotated files that an earlier process had not finished, and pass over the older ones."""
        since = self._stopped_at - listing.CLOCK_SLACK
        rotations = listing.rotations(path, self._names_at_launch)
        for _, status in rotations:
            if status.st_mtime < since:
                self._pass_over(status)
        self._take_rotations(rotations)

    def _take_rotations(self, rotations: list[tuple[str, os.stat_result]]) -> None:
        for path, status in rotations:
            if _inode(status) not in self._open and (feed := self._try(path, status)):
                feed.raw.retired = True

    def _follow_folders(self) -> None:
        began = time.monotonic()
        if not self.folders or began < self._next_listing:
            return
        self.subfolders = []
        present = {feed for folder in self.folders for feed in self._list_folder(folder, late=True)}
        for feed in self.feeds:
            if feed.raw.in_folder and feed not in present:
                feed.raw.retired = True
        # Every write wakes us, and a huge folder must not be listed for each.
        cost = time.monotonic() - began
        self._next_listing = began + 5 * cost if cost > _SLOW_LISTING and len(present) > 100 else 0.0

    def _list_folder(self, top: str, late: bool) -> list[Feed | None]:
        tree = list(listing.folders_under(top))
        self.subfolders += [folder for folder, _ in tree]
        files = listing.oldest_first([path for _, paths in tree for path in paths])
        return [self._try(path, status, late, in_folder=True) for path, status in files]

    def _try(
        self, path: str, status: os.stat_result, late: bool = True, in_folder: bool = False
    ) -> Feed | None:
        """As `_take`, for a file whose being unreadable does not stop the rest."""
        try:
            return self._take(path, status, late, in_folder)
        except FileNotFoundError:
            return None
        except TraceError as error:
            self._pass_over(status)
            if not (in_folder and isinstance(error, NotText)) and str(error) not in self.shared.notices:
                self.shared.notices.append(str(error))
            return None

    def _take(self, path: str, status: os.stat_result, late: bool, in_folder: bool = False) -> Feed | None:
        inode = _inode(status)
        if inode in self._open or (late and self._passed.get(inode) == version_of(status)):
            return self._open.get(inode)
        feed = copies.open_feed(path, final=not self.shared.follow)
        for segment in filter(None, (feed.raw, feed.text)):
            segment.in_folder = in_folder
        if late:
            moved = _inode(os.fstat(feed.raw.fd)) != inode
            known = not moved and (not feed.text or self._is_known(feed))
            if known:
                self._pass_over(status)
            # What was renamed or truncated under our hands is left for the next look.
            if known or moved or self._may_rescue(feed):
                feed.close()
                return self._open.get(inode)
        self._keep(feed)
        return feed

    def _keep(self, feed: Feed) -> None:
        feed.raw.recover = self._recover
        self._open[_inode(os.fstat(feed.raw.fd))] = feed
        self.feeds.append(feed)
        if feed.text:
            self.shared.segments.append(feed.text)

    def _pass_over(self, status: os.stat_result) -> None:
        self._passed[_inode(status)] = version_of(status)

    def _forget(self, feed: Feed) -> None:
        self._open = {inode: other for inode, other in self._open.items() if other is not feed}

    def _is_known(self, feed: Feed) -> bool:
        """Whether a file that has just appeared is one that we have, as after a copy, gzip or rsync."""
        new = feed.text
        assert new
        for owner in self.feeds:
            old = owner.text
            if not old or not copies.starts_like(feed, old):
                continue
            # The copy may be of more than we had seen when this refresh began.
            owner.advance()
            if new.size <= old.size and new.ends_as(old):
                return True
            orphaned = new.name != old.name if old.gone else not os.fstat(old.fd).st_nlink
            if orphaned and not old.spooled and old.ends_as(new):
                self._move(owner, feed)
                return True
        dropped = (old for old in self._dropped if copies.starts_like(feed, old))
        return any(new.size == old.size and old.ends_as(new) for old in dropped)

    def _may_rescue(self, feed: Feed) -> bool:
        alike = (other.raw for other in self._open.values() if copies.starts_like(feed, other.raw))
        return any(old.gone or not old.intact() for old in alike)

    def _rescue(self, feed: Feed) -> None:
        """After copy-and-truncate, go on in the copy: it also holds what was written since the last look."""
        self._forget(feed)
        name = feed.raw.name
        beside = listing.oldest_first(listing.siblings(os.path.realpath(name)))
        unopened = [(path, status) for path, status in beside if _inode(status) not in self._open]
        if copy := feed.text is feed.raw and copies.copy_of(feed.raw, unopened):
            self._move(feed, copy)
            copy.close()
            self.shared.notices.append(f"{name} was copied to {copy.raw.name} and truncated; following both")
        else:
            self.shared.notices.append(f"{name} was truncated or overwritten; following it from its start")

    def _move(self, feed: Feed, copy: Feed) -> None:
        assert copy.text
        self._forget(feed)
        feed.raw.move_to(copy.text)
        feed.raw.retired = copy.raw.name != feed.raw.name
        status = os.fstat(copy.raw.fd)
        if copy.text is copy.raw:
            self._open[_inode(status)] = feed
        else:
            self._pass_over(status)


def _inode(status: os.stat_result) -> Inode:
    return status.st_dev, status.st_ino
