"""The frame that all dialogs share: a heading, a page, a row of buttons, and work that closing waits for."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QEvent, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLabel, QWidget

from memlight.model.language import _
from memlight.ui.state.worker import Task, Work, Worker
from memlight.ui.widgets.basic import (
    GUTTER,
    STRETCH,
    Button,
    Part,
    Slot,
    busy_bar,
    column,
    label,
    named,
    order_tabs,
    panel,
    row,
    rule,
    say,
    scrolling,
)
from memlight.ui.widgets.shapes import ShapeView
from memlight.ui.wording.looks import Shape

T = TypeVar("T")
SIDE = 28
_SCROLLING_KEYS = (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown, Qt.Key.Key_Up, Qt.Key.Key_Down)


class Steps(QWidget):
    """The latest steps, with the one under way at the end."""

    def __init__(self) -> None:
        super().__init__()
        self._steps: list[str] = []
        self._done = [label(muted=True) for _line in range(6)]
        self._current = label(_("Starting"), strong=True, name="step")
        self.setLayout(column(busy_bar(), 4, *self._done, self._current, gap=8))
        for line in self._done:
            line.hide()

    def add(self, step: str) -> None:
        for line, earlier in zip(self._done, self._steps[-len(self._done) :], strict=False):
            say(line, earlier)
        self._steps.append(step)
        self._current.setText(step)


class Sheet(QDialog):
    def __init__(self, parent: QWidget, name: str, title: str, intro: str = "", *, width: int = 540) -> None:
        super().__init__(parent)
        self.setObjectName(name)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._width = width * max(16, self.fontMetrics().height()) // 16
        self._task: Task | None = None
        self._steps: Steps | None = None
        self._close_when_stopped = False
        self._shape = ShapeView(36)
        self._title = label(scale=1.35, strong=True, name="title")
        self._intro = label(muted=True, name="intro")
        self._page = Slot()
        self._buttons = Slot()
        words = column(self._title, self._intro, gap=4)
        self._heading = panel(
            row(column(self._shape, STRETCH), words, gap=14, margins=(SIDE, 24, SIDE, 14), grow=1)
        )
        self._body = panel(column(self._page, margins=(SIDE, 2, SIDE - GUTTER, 20)))
        self._scroll = scrolling(self._body)
        self._scroll.setMinimumHeight(1)  # or a short page would take its room from the heading
        self._busy = named(busy_bar(), "waiting")
        self._busy.hide()
        frame = column(self._heading, self._scroll, self._busy, rule(), self._buttons, gap=0)
        frame.setStretch(1, 1)
        self.setLayout(frame)
        self.set_heading(title, intro)

    def set_heading(self, title: str, intro: str = "", shape: Shape | None = None) -> None:
        self.setWindowTitle(title)
        self._title.setText(title)
        say(self._intro, intro)
        self._shape.setVisible(shape is not None)
        self._shape.show_shape(shape or Shape.WAITING)

    def set_page(self, *parts: Part, fill: bool = False) -> None:
        self._page.put(panel(column(*parts, *([] if fill else [STRETCH]), gap=12)))
        self._scroll.verticalScrollBar().setValue(0)

    def set_buttons(self, *right: Button, left: QWidget | None = None) -> None:
        parts: list[Part] = [left] if isinstance(left, QLabel) else [left, STRETCH] if left else [STRETCH]
        grow = 0 if isinstance(left, QLabel) else None
        self._buttons.put(panel(row(*parts, *right, margins=(SIDE, 14, SIDE, 14), grow=grow)))
        self.show_waiting(False)

    def show_waiting(self, waiting: bool) -> None:
        """Shows that work is under way, with the page left in view."""
        self._busy.setVisible(waiting)
        # No button starts with the focus, so a key that is still held down cannot say yes.
        self._heading.setFocus()

    def cancel_button(self, text: str = "") -> Button:
        return Button(text or _("Cancel"), self.reject, name="cancel")

    def offer(self, text: str, then: Callable[[], object], *, loses: bool = False) -> Button:
        """Shows Cancel and a yes. Owners learn to press what is blue, so a yes that `loses` data is not."""
        yes = Button(text, then, kind="plain" if loses else "accent", name="yes")
        self.set_buttons(self.cancel_button(), yes)
        return yes

    def fit(self, height: int = 0) -> None:
        """Sizes the sheet to its content or to `height`, and never beyond the screen."""
        room = self.screen().availableGeometry()
        width = min(self._width, room.width() - 40)
        height = height or self._content_height(width)
        self.setMinimumWidth(min(width, 720))
        size = QSize(width, min(height, room.height() - 60, 46 * self.fontMetrics().height()))
        if self.isVisible() and size != self.size() and (parent := self.parentWidget()):
            # Placed as well: resized just after it opens, X11 would throw it into the screen's corner.
            place = QRect(QPoint(), size)
            place.moveCenter(parent.window().geometry().center())
            place.moveTop(max(room.top() + 40, min(place.top(), room.bottom() - 16 - size.height())))
            place.moveLeft(max(room.left(), min(place.left(), room.right() - size.width())))
            self.setGeometry(place)
        else:
            self.resize(size)
        order_tabs(self)

    def grow(self) -> None:
        """Makes room for what has been opened. It never shrinks, which would move the buttons up."""
        self.fit(max(self.height(), self._content_height(self.width())))

    def _content_height(self, width: int) -> int:
        self.ensurePolished()
        # Text views learn their height from their width, so the layouts have to run first.
        for _pass in range(3):
            QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        return 4 + sum(
            part.heightForWidth(width - GUTTER) if part.hasHeightForWidth() else part.sizeHint().height()
            for part in (self._heading, self._body, self._buttons)
        )

    def say_stopped(self, title: str, message: str, *buttons: Button) -> None:
        self.set_heading(title, shape=Shape.UNKNOWN)
        self.set_page(label(message, lines=True, name="problem"))
        self.set_buttons(self.cancel_button(_("Close")), *buttons)

    def work(
        self,
        worker: Worker,
        work: Work[T],
        done: Callable[[T], object],
        refused: Callable[[str], object],
        *,
        changes_things: bool = False,
    ) -> None:
        """Shows the steps. Where it `changes_things` and a stop comes too late, its end is still shown."""
        steps = Steps()
        self.set_page(steps)
        self.set_buttons(self.cancel_button(_("Stop") if changes_things else ""))

        def ended(then: Callable[[], object], *, must_be_seen: bool) -> None:
            close, self._close_when_stopped, self._task = self._close_when_stopped, False, None
            if close and not must_be_seen:
                self.reject()
            else:
                then()

        self._steps = steps
        self._task = worker.start(
            work,
            lambda result: ended(lambda: done(result), must_be_seen=changes_things),
            lambda message: ended(lambda: refused(message), must_be_seen=changes_things),
            cancelled=lambda: ended(self.reject, must_be_seen=False),
            step=steps.add,
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _SCROLLING_KEYS:
            QApplication.sendEvent(self._scroll.verticalScrollBar(), event)
        else:
            super().keyPressEvent(event)

    def reject(self) -> None:
        if self._task is None:
            super().reject()
        elif not self._close_when_stopped:
            self._close_when_stopped = True
            self._task.cancel()
            if self._steps:
                self._steps.add(_("Stopping and tidying up"))


def tell(parent: QWidget, title: str, message: str) -> None:
    sheet = Sheet(parent, "message", title, width=460)
    sheet.set_page(label(message, lines=True, name="problem"))
    sheet.set_buttons(sheet.cancel_button(_("Close")))
    sheet.fit()
    sheet.open()


def ask(
    parent: QWidget,
    name: str,
    title: str,
    *parts: Part,
    yes: str,
    then: Callable[[], object],
    loses: bool = False,
) -> Button:
    """Opens a question, and returns its yes."""
    sheet = Sheet(parent, name, title)
    sheet.set_page(*parts)
    button = sheet.offer(yes, sheet.accept, loses=loses)
    sheet.accepted.connect(lambda: then())
    sheet.fit()
    sheet.open()
    return button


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
