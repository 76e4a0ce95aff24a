"""Screens without a monitor, on which a separate program can be watched and typed at."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

_GRAB = """
import sys
from PySide6.QtGui import QGuiApplication
app = QGuiApplication([])
sys.exit(not app.primaryScreen().grabWindow(0).save(sys.argv[1]))
"""


def wait_for(what, condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.2)
    return result


@contextmanager
def running(command, **options):
    """Ends the program and its children afterwards."""
    with subprocess.Popen(command, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)


class Screen:
    def __init__(self, display):
        self.display = display
        self._env = {"PATH": os.environ["PATH"], "DISPLAY": display, "LANG": "C.UTF-8"}

    def xdotool(self, *arguments):
        done = subprocess.run(["xdotool", *arguments], env=self._env, capture_output=True, text=True)
        return done.stdout.strip()

    def windows(self):
        return self.xdotool("search", "--onlyvisible", "--class", "memlight").split()

    def wait_for_window(self, process, seconds=120):
        wait_for("the window", lambda: process.poll() is not None or self.windows(), seconds)
        assert process.poll() is None, f"the app ended with status {process.returncode}"
        return self.windows()[0]

    def wait_for_dialog(self, *behind):
        (dialog,) = wait_for("a dialog", lambda: set(self.windows()) - set(behind), 60)
        return dialog

    def title(self, window):
        return self.xdotool("getwindowname", window)

    def wait_until_still(self, picture):
        """A bar moves for as long as the app works."""
        seen = []

        def is_still():
            time.sleep(1)
            self.save_picture(picture)
            seen.append(picture.read_bytes())
            return seen[-3:] == seen[-1:] * 3

        wait_for("the work to end", is_still, 900)

    def press(self, window, *keys):
        # No window manager runs here to hand out the focus.
        self.xdotool("windowfocus", "--sync", window)
        self.xdotool("sleep", "0.5", "key", "--delay", "200", *keys)

    def save_picture(self, path):
        subprocess.run([sys.executable, "-c", _GRAB, path], env=self._env, check=True)


@contextmanager
def xvfb():
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x860x24", "-nolisten", "tcp", "-noreset"]
    with running(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield Screen(f":{int(server.stdout.readline())}")


@contextmanager
def weston(runtime_folder):
    """Yields the socket's path."""
    socket = runtime_folder / "wayland-trial"
    command = [
        "weston",
        "--backend=headless-backend.so",
        "--use-pixman",
        "--no-config",
        f"--socket={socket.name}",
    ]
    environment = {"PATH": os.environ["PATH"], "XDG_RUNTIME_DIR": str(runtime_folder)}
    with running(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        wait_for("weston", socket.exists)
        yield socket
