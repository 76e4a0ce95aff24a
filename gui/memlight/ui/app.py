"""Starts the engine's process and then the window, so that the two load side by side."""

import importlib
import signal
import sys
from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING

from memlight import __version__
from memlight.desk.link.launch import engine_command, launch
from memlight.files.environment import user_folders
from memlight.ui.main.instance import Instance

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from memlight.ui.main.window import Window

_PARTING_SECONDS = 2


def run(background: bool = False, observe: Callable[["Window"], object] | None = None) -> int:
    """Runs the window. `background` starts in the tray; `observe` lets a benchmark see it."""
    with closing(Instance(user_folders()[1])) as instance, ExitStack() as leaving:
        if not instance.is_first:
            return 0
        engine = launch(engine_command())
        app = _start_qt()
        from memlight.desk.link.child import EngineLink
        from memlight.desk.vault import Vault
        from memlight.ui.main.window import Window

        link = EngineLink(engine_command(), Vault(), launched=engine)
        # Also after a failed launch: the link's thread must not wake a window that is being destroyed.
        leaving.callback(link.wait, _PARTING_SECONDS)
        leaving.callback(link.close)
        window = Window(link)
        sys.excepthook = lambda kind, error, trace: window.report_crash(error)
        # Qt's loop would swallow Ctrl+C. The engine tidies up by itself.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        window.completed.connect(lambda: instance.on_second_launch(window.come_forward))
        if observe:
            observe(window)
        window.ended.connect(lambda: app.exit(0))
        # The system's own quit, as at logout, closes the window without asking it to end.
        app.aboutToQuit.connect(window.wind_down)
        app.applicationStateChanged.connect(window.follow_application)
        if background:
            window.start_in_tray()
        else:
            window.show()
        return app.exec()


def _start_qt() -> "QApplication":
    if getattr(sys, "frozen", False):
        importlib.import_module("pyi_rth_pyside6")  # tells Qt where the bundle keeps its plugins
    from PySide6.QtWidgets import QApplication

    app = QApplication(["memlight", "-style", "Fusion"])
    app.setApplicationName("Memlight")
    app.setApplicationVersion(__version__)
    app.setDesktopFileName("memlight")
    app.setQuitOnLastWindowClosed(False)
    return app
