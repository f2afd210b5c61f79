"""Local files and folders, followed through rotation.

An open file is followed by its descriptor, whatever becomes of its name. A file that turns up later is
told by its content: the rescue of one that was truncated, a copy of one that is open, or new.
"""

import errno
import os
import threading
import time
from collections.abc import Sequence

from tracetui.model import TraceError
from tracetui.sources import listing
from tracetui.sources.content import Feed, NotText
from tracetui.sources.segment import Mark, Segment, version_of
from tracetui.sources.source import Shared, Source

Inode = tuple[int, int]
_CLOCK_SLACK = 2.0
"""File times are coarser than the clock: seconds, on some file systems."""


class Files(Source):
    """All the local files of one command, kept together so that none is opened under two names."""

    def __init__(self, shared: Shared, marks: Sequence[Mark]) -> None:
        super().__init__(shared)
        self.named: list[str] = []
        self.folders: list[str] = []
        self.subfolders: list[str] = []
        self._marks = marks
        self._open: dict[Inode, Feed] = {}
        self._at: dict[str, Feed] = {}
        self._passed: dict[Inode, tuple[int, int]] = {}
        """Files that were looked at and left out, until they change."""
        self._dropped: list[Segment] = []
        self._pid = os.getpid()
        self._lock = threading.RLock()

    def add(self, path: str) -> None:
        with self._lock:
            if os.path.isdir(path):
                self.folders.append(path)
                self._list_folders(late=False)
                return
            self.named.append(path)
            if self.shared.follow:
                self._take_history(path)
            try:
                self._take(path, os.stat(path), late=False)
            except FileNotFoundError:
                if not self.shared.follow:
                    raise TraceError(f"{path}: no such file or folder") from None

    def add_open(self, name: str, fd: int) -> None:
        self._keep(self._feed(name, fd))

    def refresh(self) -> None:
        with self._lock:
            whole = [feed for feed in self.feeds if not feed.raw.gone]
            super().refresh()
            truncated = [feed for feed in whole if feed.raw.gone]
            for feed in truncated:
                self._forget(feed)
            if self.shared.follow:
                self._find_new_files(truncated)

    def _recover(self) -> None:
        # A forked worker shares our descriptors, but may not take a lock that it inherited.
        if os.getpid() == self._pid:
            self.refresh()
            self.shared.wake()

    def _find_new_files(self, truncated: list[Feed]) -> None:
        for feed in truncated:
            self._rescue(feed)
        missing = [path for path in self.named if not self._follow_name(path)]
        self.trouble = f"waiting for {missing[0]}" if missing else ""
        self._list_folders(late=True)

    def _follow_name(self, path: str) -> bool:
        """Open whatever is now at this name. False if nothing is."""
        found = listing.oldest_first([path])
        current = self._at.get(path)
        if current and found and self._open.get(_inode(found[0][1])) is current:
            return True
        if current:
            del self._at[path]
            if not current.raw.gone:
                current.raw.retired = True
                change = "was replaced; following the new file" if found else "was moved or deleted"
                self.shared.notices.append(f"{path} {change}")
        # It may have been rotated more than once since the last look.
        for other, status in self._rotations(path):
            self._take_later(other, status)
        if found:
            self._take_later(*found[0])
        return bool(found)

    def _rotations(self, path: str) -> list[tuple[str, os.stat_result]]:
        beside = listing.siblings(path)
        return listing.oldest_first([other for other in beside if listing.is_rotation_of(path, other)])

    def _take_history(self, path: str) -> None:
        """Open the rotated files that an earlier process had not finished, and pass over the older ones."""
        since = min((mark.time for mark in self._marks), default=time.time() + 2 * _CLOCK_SLACK)
        for other, status in self._rotations(path):
            if status.st_mtime >= since - _CLOCK_SLACK:
                self._take_later(other, status)
            else:
                self._passed[_inode(status)] = version_of(status)

    def _list_folders(self, late: bool) -> None:
        tree = [entry for folder in self.folders for entry in listing.folders_under(folder)]
        self.subfolders = [folder for folder, _ in tree]
        present = set()
        for path, status in listing.oldest_first([path for _, paths in tree for path in paths]):
            present.add(self._open.get(_inode(status)) if _inode(status) in self._open else None)
            present.add(self._take_later(path, status, late=late, in_folder=True))
        for feed in self.feeds:
            if feed.raw.in_folder and late and feed not in present:
                feed.raw.retired = True

    def _take_later(
        self, path: str, status: os.stat_result, late: bool = True, in_folder: bool = False
    ) -> Feed | None:
        """As `_take`, for a file whose being unreadable does not stop the rest."""
        try:
            return self._take(path, status, late, in_folder)
        except FileNotFoundError:
            return None
        except TraceError as error:
            self._passed[_inode(status)] = version_of(status)
            if not (in_folder and isinstance(error, NotText)):
                self.shared.notices.append(str(error))
            return None

    def _take(self, path: str, status: os.stat_result, late: bool, in_folder: bool = False) -> Feed | None:
        inode = _inode(status)
        if inode not in self._open and self._passed.get(inode) != version_of(status):
            feed = self._feed(path, _open(path))
            feed.raw.in_folder = in_folder
            if late and (not feed.text or self._continues_or_repeats(feed)):
                self._passed[inode] = version_of(status)
                feed.close()
            else:
                feed.raw.retired = late and not in_folder and path not in self.named
                self._keep(feed)
        if inode in self._open and not in_folder and path in self.named:
            self._at[path] = self._open[inode]
        return self._open.get(inode)

    def _feed(self, name: str, fd: int) -> Feed:
        feed = Feed(Segment(name, fd))
        feed.raw.final = not self.shared.follow
        try:
            feed.advance()
        except TraceError:
            feed.close()
            raise
        return feed

    def _keep(self, feed: Feed) -> None:
        feed.raw.recover = self._recover
        self._open[_inode(os.fstat(feed.raw.fd))] = feed
        self.feeds.append(feed)
        if feed.text:
            feed.text.in_folder = feed.raw.in_folder
            self.shared.segments.append(feed.text)

    def _forget(self, feed: Feed) -> None:
        self._open = {inode: other for inode, other in self._open.items() if other is not feed}

    def _continues_or_repeats(self, feed: Feed) -> bool:
        """Whether a file that has just appeared is one we have, as after a copy, gzip or `rsync`."""
        assert feed.text
        new = feed.text
        for old in [*(other.text for other in self.feeds), *self._dropped]:
            if old is None or not _start_alike(old, new):
                continue
            _unpack_all(feed)
            if old.gone:
                if old in self._dropped and new.size == old.size and old.ends_as(new):
                    return True
            elif new.size <= old.size and new.ends_as(old):
                return True
            elif not old.spooled and not os.fstat(old.fd).st_nlink and old.ends_as(new):
                self._move(old, feed)
                return True
        return False

    def _rescue(self, truncated: Feed) -> None:
        """After copy-and-truncate, go on in the copy: it also holds what was written since the last look."""
        old, name = truncated.raw, truncated.raw.name
        for path, status in reversed(listing.oldest_first(listing.siblings(os.path.realpath(name)))):
            if _inode(status) in self._open or not old.head or truncated.text is not old:
                continue
            try:
                copy = self._feed(path, _open(path))
            except (TraceError, FileNotFoundError):
                continue
            if copy.text and _start_alike(old, copy.text):
                _unpack_all(copy)
                # A copy is shorter than what we saw if a record came between the copying and the truncation.
                if copy.text.size < old.size or old.ends_as(copy.text):
                    self._move(old, copy)
                    copy.close()
                    self.shared.notices.append(f"{name} was copied to {path} and truncated; following both")
                    return
            copy.close()
        if old.size:
            self.shared.notices.append(f"{name} was truncated or overwritten; following it from its start")
        self.feeds.remove(truncated)
        self.feeds.append(truncated)

    def _move(self, old: Segment, copy: Feed) -> None:
        assert copy.text
        feed = next(feed for feed in self.feeds if feed.text is old)
        self._forget(feed)
        old.move_to(copy.text)
        status = os.fstat(copy.raw.fd)
        if copy.text is copy.raw:
            self._open[_inode(status)] = feed
            old.retired = copy.raw.name not in self.named
        else:
            self._passed[_inode(status)] = version_of(status)

    def drop(self, segment: Segment) -> None:
        with self._lock:
            for feed in [feed for feed in self.feeds if feed.text is segment]:
                status = os.fstat(feed.raw.fd)
                self._passed[_inode(status)] = version_of(status)
                self._forget(feed)
                # Its compressed copy may yet appear.
                self._dropped = [*self._dropped[-63:], segment]
            super().drop(segment)


def _inode(status: os.stat_result) -> Inode:
    return status.st_dev, status.st_ino


def _start_alike(one: Segment, other: Segment) -> bool:
    return one.head.startswith(other.head) or other.head.startswith(one.head)


def _unpack_all(feed: Feed) -> None:
    while feed.busy:
        feed.advance()


def _open(path: str) -> int:
    try:
        return os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    except FileNotFoundError:
        raise
    except OSError as error:
        if error.errno == errno.EMFILE and _allow_more_open_files():
            return _open(path)
        raise TraceError(f"{path}: {error.strerror}") from None


def _allow_more_open_files() -> bool:
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    try:
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft * 2 if hard < 0 else min(soft * 2, hard), hard))
    except (ValueError, OSError):
        return False
    return soft != hard
