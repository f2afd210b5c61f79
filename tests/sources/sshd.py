"""A real sshd on loopback with keys of its own, and an `ssh` that knows only that server."""

import os
import shlex
import shutil
import socket
import subprocess
import time
from pathlib import Path

HOST = "box"
SSHD = shutil.which("sshd", path=f"{os.environ.get('PATH', '')}:/usr/sbin")
SSH = shutil.which("ssh")


class Server:
    def __init__(self, folder: Path):
        self.folder = folder
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        for name, phrase in (("host", ""), ("user", ""), ("locked", "open sesame")):
            subprocess.run(
                ["ssh-keygen", "-q", "-t", "ed25519", "-a1", "-N", phrase, "-f", folder / name], check=True
            )
        self._configure()
        self.process = None
        if os.geteuid() == 0:
            os.makedirs("/run/sshd", exist_ok=True)

    def _configure(self):
        folder = self.folder
        (folder / "authorized").write_text(
            (folder / "user.pub").read_text() + (folder / "locked.pub").read_text()
        )
        (folder / "known").write_text(f"[127.0.0.1]:{self.port} {(folder / 'host.pub').read_text()}")
        (folder / "sshd_config").write_text(
            f"ListenAddress 127.0.0.1:{self.port}\nHostKey {folder}/host\n"
            f"AuthorizedKeysFile {folder}/authorized\nPidFile none\nStrictModes no\nUsePAM no\n"
            "PasswordAuthentication no\nKbdInteractiveAuthentication no\n"
        )
        (folder / "ssh_config").write_text(
            f"Host locked\n IdentityFile {folder}/locked\nHost stranger\n IdentityFile {folder}/host\n"
            f"Host {HOST}\n IdentityFile {folder}/user\n"
            f"Host *\n HostName 127.0.0.1\n Port {self.port}\n UserKnownHostsFile {folder}/known\n"
            " IdentitiesOnly yes\n IdentityAgent none\n KexAlgorithms curve25519-sha256\n"
        )
        # ssh reads its config from the real home folder, whatever HOME says.
        (folder / "bin").mkdir()
        wrapper = folder / "bin/ssh"
        config, pid = (shlex.quote(str(folder / name)) for name in ("ssh_config", "ssh.pid"))
        wrapper.write_text(f'#!/bin/sh\necho $$ >{pid}\nexec {SSH} -F {config} "$@"\n')
        wrapper.chmod(0o755)
        self.path = f"{folder}/bin:{os.environ['PATH']}"

    @property
    def client_pid(self):
        """The ssh that was started last."""
        return int((self.folder / "ssh.pid").read_text())

    def start(self):
        self.process = subprocess.Popen(
            [SSHD, "-D", "-E", self.folder / "log", "-f", self.folder / "sshd_config"]
        )
        while True:
            assert self.process.poll() is None, (self.folder / "log").read_text()
            try:
                return socket.create_connection(("127.0.0.1", self.port)).close()
            except ConnectionRefusedError:
                time.sleep(0.01)

    def stop(self):
        self.process.terminate()
        self.process.wait()
