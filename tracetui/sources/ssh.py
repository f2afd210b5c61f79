"""A plain `sh` on another machine, over the user's own `ssh`.

Commands go to its standard input. So one login serves them all, whatever the user's login shell is, no path
is ever on a command line, and the shell ends by itself when the connection does.
"""

import os
import re
import shlex
import subprocess
import tempfile

from tracetui.model import TraceError

_SPEC = re.compile(r"((?:[^/:]+@)?)(?:\[([^/\]]+)\]|([^/:@]+)):(.*)", re.DOTALL)
_OPTIONS = ["RemoteCommand=none", "ClearAllForwardings=yes", "ServerAliveInterval=5", "ServerAliveCountMax=3"]
_UNATTENDED = ["BatchMode=yes", "ConnectTimeout=10"]


class Disconnected(TraceError):
    """ssh has ended, with these last words."""


def parse(spec: str) -> tuple[str, str]:
    """`user@host:path` as the destination for ssh, and the path."""
    if re.match("https?://", spec):
        raise TraceError(f"{spec}: URLs are not fetched; pipe it in with curl -s URL | tracetui -")
    match = _SPEC.fullmatch(spec)
    if not match:
        raise TraceError(f"{spec}: no such file or folder")
    user, host, path = match[1], match[2] or match[3], match[4]
    if user.startswith("-") or host.startswith("-") or not re.fullmatch(r"[\w.@%:+\\-]+", user + host):
        raise TraceError(f"{spec}: no such file, and {user}{host} is not a host name")
    if not path or "\n" in path:
        raise TraceError(f"{spec}: name a file after the colon")
    return user + host, path


def quoted(path: str) -> str:
    """A path as one shell word that no program takes for an option. Only a leading `~` is expanded."""
    home = re.match(r"~[\w.-]*/", path)
    if home:
        return home[0] + shlex.quote(path[home.end() :])
    return shlex.quote(path if path.startswith(("/", "./")) else f"./{path}")


class Shell:
    def __init__(self, host: str, prompts: bool) -> None:
        """Without `prompts`, ssh stays off the terminal, which the screen has by then."""
        options = [f"-o{option}" for option in _OPTIONS + ([] if prompts else _UNATTENDED)]
        self._end = f"\n{os.urandom(16).hex()}\n".encode()
        # A file and not a pipe: a ControlPersist master would hold a pipe open long after we are done.
        self._messages = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            self._process = subprocess.Popen(
                ["ssh", "-T", *options, "--", host, "sh"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._messages,
                bufsize=0,
            )
        except OSError as error:
            self._messages.close()
            raise TraceError(f"cannot run ssh: {error.strerror}") from None

    def log_in(self) -> None:
        """Wait for the shell, and discard whatever its start-up files print."""
        self.run("export LC_ALL=C QUOTING_STYLE=literal; unset BLOCK_SIZE BLOCKSIZE LS_BLOCK_SIZE TIME_STYLE")

    def run(self, command: str) -> bytes:
        """What a command prints."""
        assert self._process.stdin and self._process.stdout
        line = b"{ %b; } </dev/null 2>/dev/null; echo; echo %b" % (os.fsencode(command), self._end[1:])
        reply = bytearray()
        try:
            self._process.stdin.write(line)
            while not reply.endswith(self._end):
                data = self._process.stdout.read(1 << 20)
                if not data:
                    raise BrokenPipeError
                reply += data
        except BrokenPipeError:
            raise Disconnected(self._last_words()) from None
        return bytes(memoryview(reply)[: -len(self._end)])

    def _last_words(self) -> str:
        status = self._process.wait()
        self._messages.seek(0)
        lines = self._messages.read().decode(errors="replace").strip().splitlines()
        return lines[-1].strip() if lines else f"ssh ended with status {status}"

    def interrupt(self) -> None:
        """End ssh, so that a `run` in another thread raises."""
        self._process.terminate()

    def close(self) -> None:
        self.interrupt()
        with self._process, self._messages:
            pass
