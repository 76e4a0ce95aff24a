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
sys.exit(not app.primaryScreen().grabWindow(int(sys.argv[2])).save(sys.argv[1]))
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

    def wait_until_alone(self, window):
        wait_for("the dialog to close", lambda: self.windows() == [window])

    def wait_until_still(self, picture, window="0"):
        """A bar moves for as long as the app works. A cursor that blinks has only two looks."""
        seen = []

        def is_still():
            time.sleep(0.7)
            self.save_picture(picture, window)
            seen.append(picture.read_bytes())
            return seen[-5:].count(seen[-1]) >= 3

        wait_for("the work to end", is_still, 900)

    def press(self, window, *keys):
        # No window manager runs here to hand out the focus.
        self.xdotool("windowfocus", "--sync", window)
        self.xdotool("sleep", "0.5", "key", "--delay", "200", *keys)

    def click_last_button(self, dialog):
        """It is the one that goes on, wherever the focus is."""
        width, height = map(int, self.xdotool("getwindowgeometry", dialog).split()[-1].split("x"))
        self.xdotool("windowfocus", "--sync", dialog)
        self.xdotool("mousemove", "--window", dialog, str(width - 45), str(height - 30), "click", "1")
        self.xdotool("mousemove", "0", "0")

    def save_picture(self, path, window="0"):
        subprocess.run([sys.executable, "-c", _GRAB, path, window], env=self._env, check=True)

    @contextmanager
    def pictured_if_stuck(self, folder):
        try:
            yield
        except AssertionError:
            self.save_picture(folder / "stuck.png")
            raise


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
