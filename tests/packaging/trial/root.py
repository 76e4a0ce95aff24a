"""A bare Debian 12 root that reaches packages as this machine does."""

import os
import re
import shutil
import ssl
import subprocess
from pathlib import Path

from tests.support.cache import FOLDER
from tests.support.homes import write

USER = "tester"
USER_ID = 1000
HOME = f"/home/{USER}"
_CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"
_NETWORK_VARIABLES = re.compile(r"(https?|no|all)_proxy|pip_index_url|npm_config_registry", re.I)


def say(step):
    print(f"== {step}", flush=True)


def output(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def pristine():
    """Made once, then kept in the cache folder."""
    folder = FOLDER / "debian-12"
    if not folder.exists():
        say("Making a bare Debian 12 root")
        unfinished = folder.with_suffix(".unfinished")
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir(parents=True)
        sources = output(
            "apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian", "Codename: bookworm"
        )
        output(
            "unshare",
            "--mount",
            "debootstrap",
            "--variant=minbase",
            "bookworm",
            unfinished,
            *sources.split()[:1],
        )
        unfinished.rename(folder)
    return folder


class Root:
    """Use it only inside a private mount namespace, which takes its mounts along when it ends."""

    def __init__(self, folder):
        self.folder = folder
        self.home = self.outside(HOME)
        output("mount", "--bind", folder, folder)
        output("mount", "--types", "proc", "proc", folder / "proc")
        output("mount", "--rbind", "/dev", folder / "dev")
        self._carry_network_settings()
        write(folder / "usr/sbin/policy-rc.d", "#!/bin/sh\nexit 101\n").chmod(0o755)
        self.run("useradd", "--create-home", "--uid", str(USER_ID), USER)
        self.run("apt-get", "update")

    def _carry_network_settings(self):
        for name in ("/etc/hosts", "/etc/resolv.conf"):
            write(self.outside(name), Path(name).read_bytes())
        trusted = Path(ssl.get_default_verify_paths().cafile or _CERTIFICATES).read_bytes()
        write(self.outside("/usr/local/share/ca-certificates/host.crt"), trusted)
        settings = re.findall(r"^Acquire::(?:https?::|Check-).*\n", output("apt-config", "dump"), re.M)
        write(self.outside("/etc/apt/apt.conf.d/99host"), "".join(settings))

    def outside(self, path):
        return self.folder / path.lstrip("/")

    def share(self, source, path):
        self.outside(path).mkdir(parents=True)
        output("mount", "--bind", "--read-only", source, self.outside(path))

    def give_to_user(self, path):
        self.run("chown", "--recursive", "--no-dereference", f"{USER}:", path)

    def as_root(self, *command, **variables):
        """The command line that runs it inside."""
        network = {name: value for name, value in os.environ.items() if _NETWORK_VARIABLES.fullmatch(name)}
        own = {"HOME": "/root", "PATH": "/usr/sbin:/usr/bin", "DEBIAN_FRONTEND": "noninteractive"}
        trust = {"NODE_EXTRA_CA_CERTS": _CERTIFICATES}
        return self._inside("0:0", command, network | own | trust | variables)

    def as_user(self, *command, user=USER, **variables):
        """With no more than a launcher would hand over."""
        own = {"HOME": f"/home/{user}", "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}
        return self._inside(f"{user}:{user}", command, own | variables)

    def _inside(self, identity, command, variables):
        settings = [f"{name}={value}" for name, value in variables.items()]
        return ["chroot", f"--userspec={identity}", self.folder, "env", "-i", *settings, *command]

    def run(self, *command):
        return output(*self.as_root(*command))

    def install(self, *packages):
        self.run(
            "apt-get",
            "install",
            "--yes",
            "--no-install-recommends",
            "-oDpkg::Options::=--force-unsafe-io",
            *packages,
        )
