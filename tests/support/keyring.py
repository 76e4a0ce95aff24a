"""A real gnome-keyring on a private bus. The user's own keyring is never reached."""

import shutil
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

# No service folders: nothing can be started on this bus, a password prompt included.
_BUS = """<busconfig>
  <type>session</type>
  <listen>unix:path={socket}</listen>
  <auth>EXTERNAL</auth>
  <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>"""


def _program(name):
    path = shutil.which(name)
    assert path, f"{name} is missing: install the dbus and gnome-keyring packages"
    return path


@contextmanager
def _running(arguments, **options):
    with subprocess.Popen(arguments, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def private_bus():
    """Yields the environment variables that lead to a bus with no keyring on it."""
    # A short folder, because the path of a socket is limited to about 100 bytes.
    with tempfile.TemporaryDirectory(prefix="bus") as folder:
        config = Path(folder, "bus.conf")
        config.write_text(_BUS.format(socket=Path(folder, "bus")))
        command = [_program("dbus-daemon"), "--nofork", "--print-address", f"--config-file={config}"]
        with _running(command, stdout=subprocess.PIPE, text=True) as bus:
            address = bus.stdout.readline().strip()
            assert address, "dbus-daemon did not start"
            yield {
                "DBUS_SESSION_BUS_ADDRESS": address,
                "PYTHON_KEYRING_BACKEND": "keyring.backends.SecretService.Keyring",
            }


def _wait_for(address, daemon, *, collection):
    import secretstorage
    from jeepney.io.blocking import open_dbus_connection

    deadline = time.monotonic() + 60
    with open_dbus_connection(address) as bus:
        while daemon.poll() is None and time.monotonic() < deadline:
            try:
                is_there = secretstorage.check_service_availability(bus)
                if is_there and not (collection and secretstorage.Collection(bus).is_locked()):
                    return
            except secretstorage.SecretStorageException:
                pass
            time.sleep(0.02)
    raise AssertionError("gnome-keyring did not start")


@contextmanager
def keyring_daemon(home, *, unlock):
    """Yields the environment variables and the daemon's process."""
    home.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        variables = stack.enter_context(private_bus())
        runtime = stack.enter_context(tempfile.TemporaryDirectory(prefix="run"))
        command = [_program("gnome-keyring-daemon"), "--foreground", "--components=secrets"]
        daemon = stack.enter_context(
            _running(
                command + ["--unlock"] * unlock,
                env=variables | {"HOME": str(home), "XDG_RUNTIME_DIR": runtime},
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
            )
        )
        if unlock:
            daemon.stdin.write(b"test password")
        daemon.stdin.close()
        _wait_for(variables["DBUS_SESSION_BUS_ADDRESS"], daemon, collection=unlock)
        yield variables, daemon


@contextmanager
def private_keyring(home, *, locked=False):
    """Yields the environment variables for a process that is to use it. Linux only.

    The keyring's files are in `home`, so a second use of the same folder is a restart.
    """
    if locked and not any(home.rglob("login.keyring")):
        with keyring_daemon(home, unlock=True):
            pass
    with keyring_daemon(home, unlock=not locked) as (variables, _daemon):
        yield variables
