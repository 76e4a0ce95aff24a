"""A real Podman container with OpenClaw in it, laid out as the official image is. It needs root.

Podman gets storage of its own, and no image is pulled: a nearly empty root borrows the host's programs.
"""

import shlex
import shutil
import subprocess
import tarfile
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.homes import answers_on, write
from tests.support.live import eventually
from tests.support.machines.remote import script
from tests.support.openclaw import install

NAME, IMAGE = "openclaw", "localhost/openclaw:local"
UID, HOME = 1000, "/home/node"
STATE = f"{HOME}/.openclaw"


def _image(folder):
    root = folder / "image"
    for name in ("usr", "tmp", "tools", HOME[1:]):
        (root / name).mkdir(parents=True)
    (root / "tmp").chmod(0o1777)
    shutil.chown(root / HOME[1:], UID, UID)
    for name in ("bin", "lib", "lib64"):
        (root / name).symlink_to(f"usr/{name}")
    write(root / "etc/passwd", f"root:x:0:0::/root:/bin/sh\nnode:x:{UID}:{UID}::{HOME}:/bin/sh\n")
    write(root / "etc/group", f"root:x:0:\nnode:x:{UID}:\n")
    script(root / "tools/openclaw", 'exec /node/bin/node /app/node_modules/openclaw/openclaw.mjs "$@"')
    with tarfile.open(folder / "image.tar", "w") as archive:
        archive.add(root, ".")
    return folder / "image.tar"


class Podman:
    """`programs` is the folder for PATH. `home` has the state folder that the container mounts."""

    def __init__(self, folder, home):
        self.home, self.programs = home, folder / "bin"
        words = [shutil.which("podman"), f"--root={folder}/root", f"--runroot={folder}/run"]
        words += [f"--tmpdir={folder}/tmp", "--storage-driver=vfs", "--runtime=runc"]
        words += ["--cgroup-manager=cgroupfs", "--events-backend=none"]
        script(self.programs / "podman", f'exec {shlex.join(words)} "$@"')
        script(self.programs / "docker", "exit 1")
        self("import", _image(folder), IMAGE)

    def __call__(self, *words):
        done = subprocess.run([self.programs / "podman", *words], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    def start(self):
        """A new container in place of the last, as after an upgrade. Returns once its gateway answers."""
        self.remove()
        subprocess.run(["chown", "-R", f"{UID}:{UID}", self.home.state], check=True)
        borrowed = {"/usr": "/usr", "/node": install.NODE.parents[1], "/app": install.package().parents[1]}
        variables = {"HOME": HOME, "PATH": "/tools:/usr/bin", "LANG": "C.UTF-8"}
        variables |= {name: value for name, value in self.home.env.items() if name.startswith("OPENCLAW_")}
        self(
            *("run", "--detach", f"--name={NAME}", "--pull=never", "--user=node", f"--workdir={HOME}"),
            # The stand-in provider is on the host's loopback. The default limits are above the hard ones.
            *("--network=host", "--ulimit=nofile=4096:4096", "--ulimit=nproc=2048:2048"),
            *(f"--volume={outside}:{inside}:ro" for inside, outside in borrowed.items()),
            *(f"--env={name}={value}" for name, value in variables.items()),
            *(f"--volume={self.home.state}:{STATE}", IMAGE, "openclaw", "gateway", "run"),
        )
        eventually(lambda: answers_on(self.home.port) or self._require_running(), 400)

    def _require_running(self):
        assert NAME in self("ps", "--format={{.Names}}"), self("logs", NAME)

    def remove(self):
        self("rm", "--force", "--ignore", "--time=30", NAME)


@contextmanager
def podman_for(home):
    home.configure({"agents": {"defaults": {"workspace": f"{STATE}/workspace"}}, "logging": None})
    for entry in home.config["agents"].get("entries", {}).values():
        for key in entry.keys() & {"workspace", "agentDir"}:
            entry[key] = entry[key].replace(str(home.state), STATE)
    # A short path, since Podman puts sockets in it.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        podman = Podman(Path(folder), home.configure({}))
        try:
            yield podman
        finally:
            podman.remove()
