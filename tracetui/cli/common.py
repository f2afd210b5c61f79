"""What the commands share: their sources, notices and progress."""

import argparse
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tracetui.plain import counted, masked, visible
from tracetui.store import Store

_DAMAGE_SHOWN = 5
_CLEAR_LINE = "\r\x1b[K"


def add_sources(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sources", nargs="+", metavar="SOURCE", help="a file, a folder, user@host:path, or - for a pipe"
    )


def add_question(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--trace", metavar="ID", help="an id, a prefix or a label; default: the latest failed"
    )
    parser.add_argument("--value", metavar="V", help="the value to walk; default: the one in the error")


def notice(text: str) -> None:
    print(f"tracetui: {visible(masked(text))}", file=sys.stderr)


@contextmanager
def opened(args: argparse.Namespace, follow: bool = False) -> Iterator[Store]:
    """The command's sources. What could not be read is reported when the command is done with them."""
    with Store(args.sources, follow=follow) as store:
        # A cycle keeps it to the end of the process: freeing a big index or run would take 5% longer.
        kept: list[object] = [store]
        kept.append(kept)
        try:
            yield store
        finally:
            for text in store.notices:
                notice(text)
            skipped = store.damage
            for damage in skipped[:_DAMAGE_SHOWN]:
                notice(f"skipped {damage.source} line {damage.line}: {damage.reason}")
            if len(skipped) > _DAMAGE_SHOWN:
                notice(f"skipped {counted(len(skipped), 'unreadable record')} in all")


def progress(doing: str = "reading") -> Callable[[int, int], None]:
    """Shows how far long work has got, on a terminal only, and erases itself when the work is done."""
    due = time.monotonic() + 0.5
    shown = False

    def report(done: int, total: int) -> None:
        nonlocal due, shown
        if done >= total:
            sys.stderr.write(_CLEAR_LINE if shown else "")
            shown = False
        elif time.monotonic() >= due and sys.stderr.isatty():
            sys.stderr.write(f"{_CLEAR_LINE}{doing} {done / total:.0%}")
            due, shown = time.monotonic() + 0.1, True
        sys.stderr.flush()

    return report
