"""The installed program in a real pseudo-terminal, with pyte as the screen."""

import contextlib
import fcntl
import os
import pty
import select
import struct
import subprocess
import sys
import termios
import time

import pyte

from tests.ui.desk import DEADLINE


class Terminal:
    def __init__(self, *arguments, size=(80, 24), env=None, cwd=None, stdin=None, program=("-m", "tracetui")):
        self.master, self.slave = pty.openpty()
        self.screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self.screen)
        self.output = b""
        self.resize(*size)
        self.modes = termios.tcgetattr(self.slave)
        unset = ("NO_COLOR", "TMUX", "LC_ALL", "LC_CTYPE", "COLUMNS", "LINES", "TRACETUI_TRACEBACK", "LESS")
        inherited = {name: value for name, value in os.environ.items() if name not in unset}
        usual = {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}
        self.process = subprocess.Popen(
            [sys.executable, *program, *map(str, arguments)],
            stdin=self.slave if stdin is None else stdin,
            stdout=self.slave,
            stderr=self.slave,
            env=inherited | usual | (env or {}),
            cwd=cwd,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(1, termios.TIOCSCTTY, 0),
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.hang_up()

    def hang_up(self):
        for name in ("master", "slave"):
            with contextlib.suppress(KeyError):
                os.close(vars(self).pop(name))

    def resize(self, width, height):
        self.screen.resize(height, width)
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("HHHH", height, width, 0, 0))

    def send(self, keys):
        os.write(self.master, keys.encode() if isinstance(keys, str) else keys)

    def read(self, timeout=0.02):
        data = os.read(self.master, 1 << 16) if select.select([self.master], [], [], timeout)[0] else b""
        self.output += data
        self._stream.feed(data)
        return data

    @property
    def text(self):
        return "\n".join(row.rstrip() for row in self.screen.display)

    def wait(self, *texts, until=lambda: True):
        deadline = time.monotonic() + DEADLINE
        while self.read() or not (all(text in self.text for text in texts) and until()):
            assert time.monotonic() < deadline, f"still waiting for {texts}:\n{self.text}"
        return self.text

    def finish(self):
        """The exit status, once all that the program wrote has been read."""
        self.wait(until=lambda: self.process.poll() is not None)
        while self.read():
            pass
        return self.process.returncode

    @property
    def restored(self):
        left = self.output.rfind(b"\x1b[?1049l") > self.output.rfind(b"\x1b[?1049h")
        return left and termios.tcgetattr(self.slave) == self.modes

    @property
    def printed(self):
        """What is left in the terminal after the screen has closed."""
        return self.output.rpartition(b"\x1b[?1049l")[2].decode()
