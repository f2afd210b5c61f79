"""What every kind of source has in common."""

from collections.abc import Callable

from tracetui.sources.content import Feed
from tracetui.sources.segment import Segment


class Shared:
    """What the sources of one command share."""

    def __init__(self, follow: bool, wake: Callable[[], None]) -> None:
        self.follow = follow
        self.wake = wake
        self.segments: list[Segment] = []
        self.notices: list[str] = []


class Source:
    """One or more feeds, whose text joins the shared list of segments as it appears."""

    def __init__(self, shared: Shared) -> None:
        self.shared = shared
        self.feeds: list[Feed] = []
        self.trouble = ""
        """Why nothing can arrive just now."""
        self.ended = False

    @property
    def loading(self) -> bool:
        """What was there at launch has not all been taken in."""
        return any(feed.busy for feed in self.feeds)

    def refresh(self) -> None:
        for feed in list(self.feeds):
            self.advance(feed)

    def advance(self, feed: Feed) -> None:
        known = feed.text
        feed.advance()
        if feed.text and not known:
            self.shared.segments.append(feed.text)

    def drop(self, segment: Segment) -> None:
        for feed in [feed for feed in self.feeds if feed.text is segment]:
            self.feeds.remove(feed)
            feed.close()

    def close(self) -> None:
        for feed in self.feeds:
            feed.close()
