"""The terminal around the screen: what it can show, its keyboard, its clipboard and its pager."""

import locale
import os
import shlex
import signal
import subprocess
import sys
from contextlib import suppress

from tracetui.model import TraceError

_BASIC_TERMINALS = ("linux", "vt100", "vt102", "vt220", "ansi", "cons25")


def is_basic() -> bool:
    """Sixteen colours at most, and a font without our signs."""
    return os.environ.get("TERM") in _BASIC_TERMINALS


def shows_unicode() -> bool:
    # Python writes UTF-8 under LC_ALL=C too, so it is the locale that is asked, and not the stream.
    return locale.getencoding().upper().replace("-", "") == "UTF8" and not is_basic()


def attach() -> None:
    """Textual reads keys from descriptor 0 and draws on descriptor 2, whatever they were redirected to."""
    for descriptor in (0, 2):
        if not os.isatty(descriptor):
            try:
                terminal = os.open(os.ttyname(sys.stdout.fileno()), os.O_RDWR | os.O_NOCTTY)
            except OSError as error:
                raise TraceError(f"cannot open the terminal: {error.strerror}") from None
            os.dup2(terminal, descriptor)
            os.close(terminal)


def copy_through_tmux(text: str) -> None:
    """tmux drops the clipboard sequence by default, but passes on a buffer that is loaded this way."""
    if os.environ.get("TMUX"):
        with suppress(OSError, subprocess.TimeoutExpired):
            subprocess.run(
                ["tmux", "load-buffer", "-w", "-"], input=text.encode(), capture_output=True, timeout=2
            )


def page(text: str) -> str:
    """Shows text in the user's pager, and returns what went wrong, if anything."""
    pager = os.environ.get("PAGER") or "less"
    # Ctrl+C belongs to the pager. A handler, unlike SIG_IGN, is not handed down to it.
    previous = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        # A short text must not make less quit at once, since the screen then covers it.
        environment = os.environ | {"LESS": os.environ.get("LESS", "") + " -+F"}
        subprocess.run(shlex.split(pager), input=text.encode(), env=environment, check=False)
    except (OSError, ValueError, IndexError):
        return f"The pager ({pager}) did not start."
    finally:
        signal.signal(signal.SIGINT, previous)
    return ""
