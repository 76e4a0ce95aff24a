"""The life of the .deb: installed, opened, used for repairs, upgraded and removed."""

import re
import shutil
import subprocess

from memlight import __version__
from tests.packaging.screens import running, wait_for, weston, xvfb
from tests.packaging.trial.desktop import add_openclaw, desktop_session
from tests.packaging.trial.everyday import look_after_an_agent
from tests.packaging.trial.repairing import RECEIPT, repair_an_agent
from tests.packaging.trial.root import HOME, output, say
from tools import ROOT


def try_installers(root, dist, pictures):
    (package,) = dist.glob(f"memlight_{__version__}_*.deb")
    (archive,) = dist.glob(f"memlight-{__version__}-linux-*.tar.gz")
    say(f"Installing {package.name}")
    shutil.copy(package, root.outside("/srv"))
    root.install(f"/srv/{package.name}")
    licence = (ROOT / "LICENSE").read_text()
    assert licence.startswith("MIT License") and "The Memlight authors" in licence
    assert licence in root.outside("/usr/share/doc/memlight/copyright").read_text()
    assert licence == root.outside("/opt/memlight/LICENSE").read_text()
    shutil.copy(archive, root.home)
    output(*root.as_user("tar", "-xf", f"{HOME}/{archive.name}", "-C", HOME))

    with xvfb() as screen:
        # Before the keyring comes, whose own libraries would hide a gap in Depends.
        for program in ("/usr/bin/memlight", f"{HOME}/memlight/memlight"):
            say(f"{program} opens on X11 and on Wayland")
            open_on_x11(root, screen, program, pictures / "0-no-openclaw.png")
            open_on_wayland(root, program)
        shutil.rmtree(root.home / "memlight")

        root.install("dbus-x11", "dunst", "gnome-keyring")
        assert not list(root.outside("/usr/bin").glob("python*")), "the root has a Python"
        add_openclaw(root)
        with desktop_session(root) as session:
            look_after_an_agent(root, screen, session, pictures)
            repair_an_agent(root, screen, session, pictures)
            say("An upgrade leaves the user's data alone")
            before = users_files(root)
            assert any("memlight" in path.parts for path in before)
            root.install(next_release(root, package))
            assert users_files(root) == before
            output(*root.as_user("memlight", "verify", RECEIPT, **session))

    say("Removal leaves the user's data alone")
    before = users_files(root)
    root.run("apt-get", "purge", "--yes", "memlight")
    assert not root.outside("/opt/memlight").exists()
    assert users_files(root) == before


def open_on_x11(root, screen, program, picture):
    with running(root.as_user(program, DISPLAY=screen.display)) as app:
        screen.wait_for_window(app)
        screen.wait_until_still(picture)
    wait_for("the window to close", lambda: not screen.windows())


def open_on_wayland(root, program):
    folder = root.outside("/run/screen")
    folder.mkdir(mode=0o700, exist_ok=True)
    log = root.outside("/tmp/wayland.log")
    with weston(folder) as socket, log.open("w") as messages:
        root.give_to_user("/run/screen")
        variables = {
            "XDG_RUNTIME_DIR": "/run/screen",
            "WAYLAND_DISPLAY": socket.name,
            "WAYLAND_DEBUG": "client",
        }
        with running(root.as_user(program, **variables), stdout=subprocess.DEVNULL, stderr=messages) as app:
            painted = re.compile(r"xdg_toplevel.*set_app_id.*wl_surface.\d+\.attach\(wl_buffer", re.S)
            wait_for("a painted window", lambda: app.poll() is not None or painted.search(log.read_text()))
            assert app.poll() is None, log.read_text()
    wait_for("weston to end", lambda: not socket.exists())


def next_release(root, package):
    """The same files under a higher version."""
    tree = root.outside("/srv/next")
    output("dpkg-deb", "--raw-extract", package, tree)
    control = tree / "DEBIAN/control"
    control.write_text(control.read_text().replace(f"Version: {__version__}", f"Version: {__version__}+1"))
    output("dpkg-deb", "-Znone", "--build", tree, root.outside("/srv/next.deb"))
    return "/srv/next.deb"


def users_files(root):
    return {path.relative_to(root.home): path.read_bytes() for path in root.home.rglob("*") if is_plain(path)}


def is_plain(path):
    return not path.is_symlink() and path.is_file()
