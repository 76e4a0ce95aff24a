"""Another machine on loopback: a real sshd with keys of its own, and the engine that is sent there."""

import functools
import hashlib
import os
import platform
import shlex
import shutil
import socket
import subprocess
import sys
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil

from memlight.desk.link.remote import RemoteLink
from memlight.desk.machines import parts
from memlight.desk.machines.engine_start import platform_of
from memlight.desk.machines.machine import Machine
from memlight.desk.vault import Vault
from memlight.files.private import locked
from memlight.model.work import Job
from tests.support.cache import FOLDER, OUTER_ENVIRONMENT
from tests.support.client import Child
from tests.support.homes import free_port, write
from tests.support.live import eventually
from tools import ROOT, lockfile

HOST, JUMP = "harbour", "lighthouse"
PASSPHRASE = "low tide at six"
PLATFORM = platform_of(platform.system(), platform.machine(), "64", "glibc")
# All that the far side's PATH has. Python is not among them.
TOOLS = (
    *("sh", "uname", "getconf", "id", "ls", "grep", "mkdir", "chmod", "rm", "mv", "touch", "find"),
    *("head", "sha256sum", "shasum", "tar", "gzip", "sudo"),
)


@functools.cache
def engines(name=PLATFORM):
    """Built once for each state of the lock and of the recipe."""
    recipe = lockfile.PATH.read_bytes() + (ROOT / "packaging/installers/engines.py").read_bytes()
    folder = FOLDER / "engines" / f"{name}-{hashlib.sha256(recipe).hexdigest()[:12]}"
    with locked(FOLDER / "engines.lock"):
        if not parts.carried(folder, name):
            environment = {**OUTER_ENVIRONMENT, "PYTHONPATH": f"{ROOT}:{ROOT / 'packaging'}"}
            command = [sys.executable, "-P", "-m", "installers.engines", "--quick", "--only", name]
            subprocess.run([*command, "--output", folder], env=environment, check=True)
    return folder


def script(path, text):
    path.unlink(missing_ok=True)  # it may be a link to the real program
    write(path, f"#!/bin/sh\n{text}\n").chmod(0o755)


def make_key(path, passphrase=""):
    for old in (path, path.with_suffix(".pub")):
        old.unlink(missing_ok=True)
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", passphrase, "-f", path], check=True)
    return path.with_suffix(".pub").read_text()


def no_containers(folder):
    """No test may reach a real Docker or Podman."""
    for tool in ("docker", "podman"):
        script(folder / tool, "exit 1")


class Server:
    """A login there has `home`. `environ` is the desk's, whose `ssh` knows this server as HOST."""

    def __init__(self, folder, home, *, passphrase="", known=True):
        self.folder, self.home, self.port = folder, home, free_port()
        self.tools, self.desk, self.process = folder / "tools", folder / "desk", None
        self.tools.mkdir(parents=True)
        for tool in TOOLS:
            if found := shutil.which(tool, path="/usr/bin:/bin"):
                (self.tools / tool).symlink_to(found)
        self.known_hosts = write(self.desk / ".ssh/known_hosts", "")
        host_key = make_key(folder / "host_key")
        if known:
            write(self.known_hosts, f"{HOST} {host_key}")
        write(folder / "authorized", make_key(self.desk / ".ssh/key", passphrase))
        self.lead_to(self.port)
        config = shlex.quote(str(self.desk / ".ssh/config"))
        script(self.desk / "bin/ssh", f'exec {shutil.which("ssh", path="/usr/bin:/bin")} -F {config} "$@"')
        for programs in (self.tools, self.desk / "bin"):
            no_containers(programs)
        self.environ = {
            "HOME": str(self.desk),
            "PATH": f"{self.desk / 'bin'}:{self.tools}",
            "LANG": "C.UTF-8",
            "MEMLIGHT_ENGINES": str(engines()),
            "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
        }

    def lead_to(self, port, *more):
        ssh = self.desk / ".ssh"
        lines = [
            *(f"Host {HOST}", *more, "Host *", "HostName 127.0.0.1", f"Port {port}", f"HostKeyAlias {HOST}"),
            *(f"IdentityFile {ssh}/key", "IdentitiesOnly yes", "IdentityAgent none"),
            *(f"UserKnownHostsFile {self.known_hosts}", "GlobalKnownHostsFile /dev/null"),
        ]
        write(ssh / "config", "\n".join(lines) + "\n")

    @contextmanager
    def behind_a_jump_host(self, *, known=True):
        """Yields that second sshd, which takes the same key."""
        with closing(Server(self.folder / "jump", self.folder / "jump/home")) as jump:
            shutil.copy(self.folder / "authorized", jump.folder)
            if known:
                with self.known_hosts.open("a") as file:
                    file.write(f"{JUMP} {(jump.folder / 'host_key.pub').read_text()}")
            own = (f"Host {JUMP}", f"Port {jump.port}", f"HostKeyAlias {JUMP}")
            self.lead_to(self.port, f"ProxyJump {JUMP}", *own)
            yield jump.start()

    def start(self, *settings, within=()):
        path = f"{self.home}/bin:{self.tools}"
        lines = [
            *settings,
            *(f"ListenAddress 127.0.0.1:{self.port}", f"HostKey {self.folder}/host_key", "PidFile none"),
            *(f"AuthorizedKeysFile {self.folder}/authorized", "StrictModes no", "UsePAM no"),
            *("PasswordAuthentication no", "KbdInteractiveAuthentication no", "PermitUserRC no"),
            f"SetEnv HOME={self.home} PATH={path} LANG=C.UTF-8 OPENCLAW_NO_AUTO_UPDATE=1",
        ]
        config = write(self.folder / "sshd_config", "\n".join(lines) + "\n")
        if os.geteuid() == 0:
            Path("/run/sshd").mkdir(exist_ok=True)
        self.log = self.folder / "sshd.log"
        self.process = subprocess.Popen([*within, "/usr/sbin/sshd", "-D", "-E", self.log, "-f", config])
        eventually(self._listens)
        return self

    def _listens(self):
        assert self.process.poll() is None, self.log.read_text()
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True
        return False

    def final_log(self):
        """The log once every connection has ended. sshd writes its last line after the client has gone."""
        eventually(lambda: not psutil.Process(self.process.pid).children())
        return self.log.read_text()

    def logins(self):
        return self.log.read_text().count("Accepted ")

    def close(self):
        if self.process:
            self.process.terminate()
            self.process.wait()
            self.process = None

    @property
    def sent(self):
        return self.home / ".cache/memlight/engines"

    def install_memlight(self, module="memlight"):
        command = shlex.join([sys.executable, "-P", "-m", module])
        path = shlex.quote(f"{ROOT}:{ROOT / 'gui'}")
        script(self.tools / "memlight", f'PYTHONPATH={path} exec {command} "$@"')

    @contextmanager
    def client(self, machine=None, *, ask=None, vault=None):
        link = RemoteLink(machine or Machine(HOST), vault or Vault(), self.environ)
        link.attend(Job(), ask)
        try:
            yield Child(link)
        finally:
            link.close()
            link.wait(60)

    def memlight(self, *arguments, **options):
        options = {"stdin": subprocess.DEVNULL, "env": self.environ} | options
        command = [sys.executable, "-m", "memlight", *arguments]
        return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
