"""Starts the window: first its lights, from the scout, and then the engine and all that can be clicked."""

import builtins
import gc
import importlib
import signal
import sys
from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING

from memlight import __version__
from memlight.files.folders import user_folders
from memlight.ui.instance import Instance
from memlight.ui.scout import Scout

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from memlight.ui.window import Window


def run(background: bool = False, observe: Callable[["Window"], object] | None = None) -> int:
    """`background` starts in the tray, where there is one. `observe` lets a benchmark see the window."""
    # Nearly all that a launch makes stays, so collecting would only cost time.
    gc.disable()
    with closing(Instance(user_folders()[1])) as instance:
        if not instance.is_first:
            return 0
        scout = None if background else Scout()
        # A busy check hands the interpreter back to the window five times sooner than by default.
        sys.setswitchinterval(0.001)
        app = _start_qt()
        from memlight.ui.window import Window

        window = Window()
        if glance := scout and scout.glance():
            window.open_with(glance)
        else:
            from memlight.engine.services import Services

            window.furnish(Services.for_this_user())
        sys.excepthook = lambda kind, error, trace: window.report_crash(error)
        # Qt's loop would swallow Ctrl+C. What a killed check leaves behind is removed at the next start.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        window.completed.connect(lambda: instance.on_second_launch(window.come_forward))
        window.completed.connect(_collect_again)
        if observe:
            observe(window)
        window.ended.connect(lambda: app.exit(0))
        # The system's own quit, as at logout, closes the window without asking it to end.
        app.aboutToQuit.connect(window.wind_down)
        if background:
            window.start_in_tray()
        else:
            window.show()
        return app.exec()


def _start_qt() -> "QApplication":
    plain_import = builtins.__import__
    if getattr(sys, "frozen", False):
        importlib.import_module("pyi_rth_pyside6")  # tells Qt where the bundle keeps its plugins
    from PySide6.QtWidgets import QApplication

    # PySide would read the source of every later module, in search of `__feature__`, which we never use.
    builtins.__import__ = plain_import
    app = QApplication(["memlight", "-style", "Fusion"])
    app.setApplicationName("Memlight")
    app.setApplicationVersion(__version__)
    app.setDesktopFileName("memlight")
    app.setQuitOnLastWindowClosed(False)
    return app


def _collect_again() -> None:
    gc.freeze()
    gc.enable()
