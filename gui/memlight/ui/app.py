"""Starts the window. Qt is imported last: it inspects the source of every module that follows it."""

import gc
import signal
import sys
from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING

from memlight import __version__

if TYPE_CHECKING:
    from memlight.ui.window import Window


def run(background: bool = False, observe: Callable[["Window"], object] | None = None) -> int:
    """`background` starts in the tray, where there is one. `observe` lets a benchmark see the window."""
    # Nearly all that a launch makes stays, so collecting would only cost time.
    gc.disable()
    from memlight.checks.services import Services
    from memlight.ui.head_start import HeadStart
    from memlight.ui.instance import Instance

    services = Services.for_this_user()
    with closing(Instance(services.store.data_dir)) as instance:
        if not instance.is_first:
            return 0
        head_start = HeadStart(services)
        # A busy check hands the interpreter back to the window five times sooner than by default.
        sys.setswitchinterval(0.001)
        from PySide6.QtWidgets import QApplication

        from memlight.ui.window import Window

        app = QApplication(["memlight", "-style", "Fusion"])
        app.setApplicationName("Memlight")
        app.setApplicationVersion(__version__)
        app.setDesktopFileName("memlight")
        window = Window(services, head_start.result)
        sys.excepthook = lambda kind, error, trace: window.report_crash(error)
        # Qt's loop would swallow Ctrl+C. What a killed check leaves behind is removed at the next start.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        window.completed.connect(lambda: instance.on_second_launch(window.come_forward))
        window.completed.connect(_collect_again)
        if observe:
            observe(window)
        app.setQuitOnLastWindowClosed(False)
        window.ended.connect(lambda: app.exit(0))
        # The system's own quit, as at logout, closes the window without asking it to end.
        app.aboutToQuit.connect(window.wind_down)
        if background:
            window.start_in_tray()
        else:
            window.show()
        return app.exec()


def _collect_again() -> None:
    gc.freeze()
    gc.enable()
