"""What an ordinary user has in the root: a keyring, and OpenClaw with an agent that forgets."""

import os
import shutil
import subprocess
from contextlib import contextmanager

from tests.packaging.screens import running, wait_for
from tests.packaging.trial.root import HOME, USER_ID, output
from tests.support.homes import Home, write
from tests.support.openclaw import install

_RUNTIME = f"/run/user/{USER_ID}"
_NODE_FOLDER = f"{HOME}/.nvm/versions/node/v24.16.0/bin"
OPENCLAW_PATH = f"{_NODE_FOLDER}:/usr/bin:/bin"
LOST_LINE = "- The spare key hangs behind the blue door."


def wait_for_service(root, session, name):
    """The bus is asked: a call to the service itself would have the bus start a second one."""
    ask = ("--print-reply", "--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.GetNameOwner")
    owner = root.as_user("dbus-send", *ask, f"string:{name}", **session)
    wait_for(name, lambda: subprocess.run(owner, capture_output=True).returncode == 0)


@contextmanager
def desktop_session(root):
    """Yields the variables that lead to the session's bus, on which gnome-keyring is unlocked."""
    root.outside(_RUNTIME).mkdir(mode=0o700, parents=True)
    root.give_to_user(_RUNTIME)
    address = f"unix:path={_RUNTIME}/bus"
    session = {"DBUS_SESSION_BUS_ADDRESS": address, "XDG_RUNTIME_DIR": _RUNTIME}
    bus = root.as_user("dbus-daemon", "--session", "--nofork", f"--address={address}")
    keyring = root.as_user(
        "gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets", **session
    )
    with running(bus):
        wait_for("the bus", root.outside(f"{_RUNTIME}/bus").exists)
        with running(keyring, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as daemon:
            daemon.stdin.write(b"test password")
            daemon.stdin.close()
            wait_for_service(root, session, "org.freedesktop.secrets")
            yield session


def add_openclaw(root):
    """As nvm does it, so not on the PATH that a launcher has."""
    root.share(install.NODE.parent.parent, "/opt/node")
    root.share(install.package().parent.parent, "/opt/openclaw")
    # This Node looks for OpenSSL's settings where it was installed. It accepts none, but no closed folder.
    root.outside("/root").chmod(0o755)
    programs = root.outside(_NODE_FOLDER)
    programs.mkdir(parents=True)
    os.symlink("/opt/node/bin/node", programs / "node")
    os.symlink("/opt/openclaw/node_modules/openclaw/openclaw.mjs", programs / "openclaw")


def new_home(root, provider):
    """Neither OpenClaw nor Memlight knows anything of an earlier one."""
    for folder in (".openclaw", ".config/memlight", ".local/share/memlight"):
        shutil.rmtree(root.home / folder, ignore_errors=True)
    return Home(root.home, provider).configure({"logging": {"file": f"{HOME}/openclaw.log"}})


def openclaws_variables(home):
    """They keep it off the network."""
    return {name: value for name, value in home.env.items() if name.startswith("OPENCLAW_")}


def add_forgetful_agent(root, provider):
    """The cut is its only fault. Returns OpenClaw's variables."""
    home = new_home(root, provider)
    filler = "".join(f"- Order {number} went out on time and was paid in full.\n" for number in range(500))
    write(home.workspace / "MEMORY.md", f"# Memory\n\n{filler[:17_000]}\n{LOST_LINE}\n{filler[17_000:]}")
    root.give_to_user(HOME)
    variables = openclaws_variables(home)
    output(*root.as_user("openclaw", "memory", "index", PATH=OPENCLAW_PATH, **variables))
    return variables
