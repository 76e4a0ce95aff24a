"""The system's file chooser, without a nested event loop."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget


def pick_path(
    parent: QWidget, title: str, mode: QFileDialog.FileMode, then: Callable[[Path], object]
) -> QFileDialog:
    """Makes a file chooser, which the caller adjusts and then opens."""
    dialog = QFileDialog(parent, title, str(Path.home()))
    dialog.setObjectName("fileChooser")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setFileMode(mode)
    dialog.fileSelected.connect(lambda name: then(Path(name)))
    return dialog
