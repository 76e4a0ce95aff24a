"""Stands in for `docker` and `podman`, whose engines cannot run everywhere that the tests do.

A container is a real root of its own, entered with bubblewrap. Only its mounts are shared with the host.
"""

import json
import os
import shlex
import shutil
import sys
from pathlib import Path

NAME = "openclaw-gateway-1"


class Container:
    def __init__(self, folder, programs, tools, home, mounts, tool="docker"):
        """`programs` gets the stand-in, and `tools` is the PATH inside."""
        self.root, self._file = folder / "root", folder / "container.json"
        self.settings = {"root": str(self.root), "tools": str(tools), "home": str(home)}
        self.settings["mounts"] = {str(inside): str(outside) for inside, outside in mounts.items()}
        self.replace()
        command = shlex.join([sys.executable, "-I", "-S", __file__, str(self._file)])
        (programs / tool).write_text(f'#!/bin/sh\nexec {command} "$@"\n')

    def replace(self):
        """As an upgrade of the image does."""
        shutil.rmtree(self.root, ignore_errors=True)
        (self.root / self.settings["home"].lstrip("/")).mkdir(parents=True)
        for name in ("bin", "lib", "lib64"):
            (self.root / name).symlink_to(f"usr/{name}")
        self.set(running=True)

    def set(self, **settings):
        self.settings |= settings
        self._file.write_text(json.dumps(self.settings))


def _enter(container, options, command):
    words = ["--bind", container["root"], "/", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"]
    words += ["--ro-bind", "/usr", "/usr", "--ro-bind", container["tools"], "/tools"]
    for inside, outside in container["mounts"].items():
        words += ["--bind", outside, inside]
    if container.get("read_only"):
        words += ["--remount-ro", "/"]
    for user in (option.removeprefix("--user=") for option in options if option.startswith("--user=")):
        uid, gid = user.split(":")
        command = ["/usr/bin/setpriv", f"--reuid={uid}", f"--regid={gid}", "--clear-groups", *command]
    if "-i" not in options:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    environment = {"HOME": container["home"], "PATH": "/tools", **container.get("variables", {})}
    os.execve("/usr/bin/bwrap", ["bwrap", *words, "--chdir", "/", "--", *command], environment)


def _main(file, *words):
    container = json.loads(Path(file).read_text())
    if words == ("ps", "--format", "{{.Names}} {{.Image}}"):
        print("database postgres:16")
        print("openclaw-sbx-agent-main-1f2e openclaw-sandbox:bookworm-slim")
        print("openclaw-openclaw-cli-run-9a1b openclaw/openclaw:latest")
        return print(f"{NAME} openclaw/openclaw:latest") if container["running"] else None
    options, (name, *command) = words[: words.index("--")], words[words.index("--") + 1 :]
    if name != NAME:
        sys.exit(f"Error response from daemon: No such container: {name}")
    if options == ("container", "inspect", "--format", "{{.State.Running}}"):
        return print(json.dumps(container["running"]))
    assert options[0] == "exec" and container["running"], words
    return _enter(container, options, command)


if __name__ == "__main__":
    _main(*sys.argv[1:])
