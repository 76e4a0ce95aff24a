"""Starts the window."""

import signal
import sys
from contextlib import closing

from PySide6.QtWidgets import QApplication

from memlight import __version__
from memlight.checks.services import Services
from memlight.ui.instance import Instance
from memlight.ui.shapes import app_icon
from memlight.ui.window import Window


def run() -> int:
    services = Services.for_this_user()
    with closing(Instance(services.store.data_dir)) as instance:
        if not instance.is_first:
            return 0
        # A busy check hands the interpreter back to the window five times sooner than by default.
        sys.setswitchinterval(0.001)
        app = QApplication(["memlight"])
        app.setApplicationName("Memlight")
        app.setApplicationVersion(__version__)
        app.setDesktopFileName("memlight")
        app.setStyle("Fusion")
        app.setWindowIcon(app_icon())
        window = Window(services)
        sys.excepthook = lambda kind, error, trace: window.report_crash(error)
        # Qt's loop would swallow Ctrl+C. What a killed check leaves behind is removed at the next start.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        instance.on_second_launch(window.come_forward)
        window.show()
        return app.exec()
