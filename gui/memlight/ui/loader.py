"""Loads what the opening screen did without, and never for long on the window's thread."""

import importlib
import threading
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

_FOR_THE_WATCH = ("watching", "safety_net")
# These set up Qt's types, which is not safe on another thread.
_PARTS = ("widgets", "agent_page", "sidebar", "board", "commands")


def next_turn(owner: QObject, call: Callable[[], object]) -> None:
    """With no delay at all, Qt would run it ahead of the timers and input that are waiting."""
    QTimer.singleShot(1, owner, call)


class Loader(QObject):
    loaded = Signal(object, object)  # the services, and the first look if there is one
    crashed = Signal(BaseException)
    _looked = Signal(object, object)  # crosses over from the thread

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = threading.Thread(target=self._look, daemon=True)
        self._looked.connect(self._import_parts)

    def start(self) -> None:
        """Only the first call counts."""
        if self._thread.ident is None:
            self._thread.start()

    def _look(self) -> None:
        try:
            from memlight.engine.services import Services
            from memlight.ui.first_look import first_look

            for name in _FOR_THE_WATCH:
                importlib.import_module(f"memlight.engine.watch.{name}")
            services = Services.for_this_user()
            self._looked.emit(services, first_look(services))
        except Exception as error:
            self.crashed.emit(error)

    def _import_parts(self, services: object, look: object, done: int = 0) -> None:
        if done == len(_PARTS):
            self.loaded.emit(services, look)
            return
        importlib.import_module(f"memlight.ui.{_PARTS[done]}")
        next_turn(self, partial(self._import_parts, services, look, done + 1))
