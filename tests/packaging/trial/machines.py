"""The installed window looks after another user's agent over ssh, with no Python anywhere in the root."""

import shutil
from contextlib import closing

from memlight import __version__
from tests.packaging.screens import running, wait_for, xvfb
from tests.packaging.trial.desktop import LOST_LINE, add_forgetful_agent, add_openclaw
from tests.packaging.trial.repairing import YES, next_prompt, raise_the_budget, undo
from tests.packaging.trial.root import HOME, USER, output, say
from tests.support.homes import free_port, write
from tests.support.machines.remote import PASSPHRASE, TOOLS, make_key
from tests.support.openclaw.provider import Provider

_VISITOR = "visitor"
_FAR_PATH = "/srv/far"  # without the installed Memlight, so that the carried engine is needed


def _server(root, port, variables):
    """Returns sshd's command. The visitor gets a key with a passphrase, and knows no host."""
    root.run("useradd", "--create-home", _VISITOR)
    root.run("usermod", "--password", "*", USER)  # sshd turns a locked account away
    root.home.chmod(0o700)
    keys = root.outside(f"/home/{_VISITOR}/.ssh")
    keys.mkdir(mode=0o700)
    write(root.outside("/srv/authorized"), make_key(keys / "id_ed25519", PASSPHRASE))
    root.run("chown", "--recursive", f"{_VISITOR}:", f"/home/{_VISITOR}")
    for folder in (_FAR_PATH, "/run/sshd"):
        root.outside(folder).mkdir(exist_ok=True)
    for tool in TOOLS:
        root.outside(f"{_FAR_PATH}/{tool}").symlink_to(f"/usr/bin/{tool}")
    given = " ".join(f"{name}={value}" for name, value in (variables | {"PATH": _FAR_PATH}).items())
    settings = f"ListenAddress 127.0.0.1:{port}\nAuthorizedKeysFile /srv/authorized\nSetEnv {given}\n"
    write(root.outside("/srv/sshd_config"), settings + "UsePAM no\nPasswordAuthentication no\n")
    return root.as_root("/usr/sbin/sshd", "-D", "-f", "/srv/sshd_config")


def _add_machine(screen, window, address, pictures):
    screen.wait_until_still(pictures / "far-0-nothing-here.png")
    screen.press(window, "ctrl+shift+a")
    dialog = screen.wait_for_dialog(window)

    def at(title, picture):
        wait_for(title, lambda: screen.title(dialog) == title)
        screen.press(dialog, "shift")
        screen.save_picture(pictures / picture)

    at("Add a machine", "far-1-add.png")
    screen.xdotool("type", address)
    screen.xdotool("key", "Return")
    at("Is this your machine?", "far-2-fingerprint.png")
    screen.press(dialog, *YES)
    at("Unlock your SSH key", "far-3-passphrase.png")
    screen.xdotool("type", PASSPHRASE)
    screen.xdotool("key", "Return")
    screen.wait_until_alone(window)


def try_another_machine(root, dist, pictures):
    (package,) = dist.glob(f"memlight_{__version__}_*.deb")
    say(f"Installing {package.name} and an SSH server")
    shutil.copy(package, root.outside("/srv"))
    root.install(f"/srv/{package.name}", "openssh-server")
    assert not list(root.outside("/usr/bin").glob("python*")), "the root has a Python"
    assert len(list(root.outside("/opt/memlight").rglob("python-*.tar.zst"))) == 4
    add_openclaw(root)
    with closing(Provider()) as provider, xvfb() as screen:
        provider.model = lambda chat: "Noted."
        variables, port = add_forgetful_agent(root, provider), free_port()
        config = root.outside(f"{HOME}/.openclaw/openclaw.json")
        before = config.read_bytes()
        server = _server(root, port, variables)
        launch = root.as_user("memlight", user=_VISITOR, DISPLAY=screen.display)
        with running(server), running(launch) as app, screen.pictured_if_stuck(pictures):
            window = screen.wait_for_window(app)
            say("The window adds the machine, with its fingerprint and a passphrase")
            _add_machine(screen, window, f"{USER}@127.0.0.1:{port}", pictures)
            assert list(root.home.glob(".cache/memlight/engines/python-*"))
            say("It repairs the cut file, and OpenClaw there sends the lost line")
            raise_the_budget(screen, window, pictures, "far-4")
            screen.wait_until_still(pictures / "far-4-repaired.png")
            assert LOST_LINE in next_prompt(root, provider, variables, "after")
            output(*root.as_user("memlight", "check", **variables))  # it exits with 0: no light is bad
            say("It undoes the repair")
            undo(screen, window, pictures, "far-5-undo")
            screen.press(window, "ctrl+q")
            assert app.wait(120) == 0
    assert config.read_bytes() == before
    assert not output(*root.as_root("find", HOME, "!", "-user", USER))
