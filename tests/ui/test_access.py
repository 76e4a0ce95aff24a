"""Every screen and dialog works without a mouse, names its controls, and fits a small screen."""

import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QAccessible, QFont, QScreen
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QRadioButton,
    QScrollArea,
    QTextEdit,
    QWidget,
)

from memlight.model.vocabulary import Layer, State
from tests.support import recipes
from tests.support.driver import Driver
from tests.ui import tour

SCREEN = QRect(0, 0, 1280, 720)
CONTROLS = (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QTextEdit,
)


@pytest.fixture(params=[10, 16], ids=["usual font", "large font"])
def small_screen(request, qapp, monkeypatch):
    monkeypatch.setattr(QScreen, "availableGeometry", lambda screen: QRect(SCREEN))
    monkeypatch.setattr(QScreen, "availableSize", lambda screen: SCREEN.size())
    usual = qapp.font()
    qapp.setFont(QFont(usual.family(), request.param))
    yield
    qapp.setFont(usual)


def described(widget):
    text = widget.text()[:40] if isinstance(widget, QLabel | QAbstractButton) else ""
    return f"{type(widget).__name__} {widget.objectName()} {text!r}"


def ancestors(widget):
    while widget := widget.parentWidget():
        yield widget


def shown_in(top):
    """Without the parts that Qt builds its own controls from."""
    visible = (each for each in top.findChildren(QWidget) if each.isVisible() and each.window() is top)
    return [each for each in visible if not any(isinstance(above, CONTROLS) for above in ancestors(each))]


def controls(top):
    return [
        each for each in shown_in(top) if isinstance(each, CONTROLS) and not isinstance(each, QHeaderView)
    ]


def unnamed(top):
    def name(widget):
        return widget.accessibleName() or QAccessible.queryAccessibleInterface(widget).text(
            QAccessible.Text.Name
        )

    return [f"no name: {described(each)}" for each in controls(top) if not name(each).strip()]


def out_of_reach(qtbot, top):
    reached, wanted = set(), {each for each in controls(top) if each.isEnabled()}
    for _press in range(200):  # each link in a text is a stop too
        if wanted <= reached:
            break
        qtbot.keyClick(top.focusWidget() or top, Qt.Key.Key_Tab)
        reached.add(focus := top.focusWidget())
        if isinstance(focus, QRadioButton):  # the arrow keys lead to the others
            reached.update(focus.parentWidget().findChildren(QRadioButton))
    return [f"no way by Tab: {described(each)}" for each in wanted - reached]


def clipped(top):
    if top.width() > SCREEN.width() or top.height() > SCREEN.height():
        yield f"larger than the screen: {top.size()}"
    for each in shown_in(top):
        if not isinstance(each, (QLabel, *CONTROLS)):
            continue
        scrolls = False
        for above in ancestors(each):
            scrolls |= isinstance(above.parentWidget(), QScrollArea)
            place = QRect(each.mapTo(above, QPoint()), each.size())
            if (
                place.left() < 0
                or place.right() >= above.width()
                or (not scrolls and place.bottom() >= above.height())
            ):
                yield f"runs over the edge: {described(each)}"
                break
            if above is top:
                break
        if each.hasHeightForWidth():
            fits = each.height() >= each.heightForWidth(each.width())
        elif isinstance(each, QLabel | QAbstractButton | QComboBox):
            fits = each.width() >= each.sizeHint().width() and each.height() >= each.fontMetrics().height()
        else:
            fits = each.height() >= each.fontMetrics().height()
        if not fits:
            yield f"cut short: {described(each)}"


def faults(app):
    top = app.dialog or app.window
    app.qtbot.wait(20)  # for the layouts
    return [*clipped(top), *unnamed(top), *out_of_reach(app.qtbot, top)]


@pytest.mark.parametrize("part", tour.PARTS)
def test_every_screen_and_dialog(qtbot, offline, small_screen, part):
    tour.furnish(offline)
    found = {}
    with Driver(qtbot, offline.services, patience=60) as app:
        for name in part(app, offline):
            found[name] = faults(app)
    assert found
    told = [f"{name}: {fault}" for name, each in found.items() for fault in each]
    assert not told, "\n".join(told)


def test_the_screen_with_no_agent(qtbot, home, small_screen):
    services = home.services()
    home.state.rename(home.state.with_name("elsewhere"))
    with Driver(qtbot, services, patience=60) as app:
        assert app.window.agent is None and faults(app) == []


def tab_to(app, name):
    top = app.dialog or app.window
    for _press in range(60):
        if top.focusWidget() and top.focusWidget().objectName() == name:
            break
        app.qtbot.keyClick(top.focusWidget() or top, Qt.Key.Key_Tab)
    assert top.focusWidget().objectName() == name
    return top.focusWidget()


def test_a_repair_and_its_undo_by_the_keyboard_alone(qtbot, offline):
    def press(name):
        qtbot.keyClick(tab_to(app, name), Qt.Key.Key_Return)
        app.settle()

    recipes.utf16(offline)
    with Driver(qtbot, offline.services, patience=60) as app:
        assert app.find("light-file").accessibleName().startswith("File, Problem, MEMORY.md is saved")
        press("mainButton")
        qtbot.keyClick(app.dialog.focusWidget(), Qt.Key.Key_Backtab, Qt.KeyboardModifier.ShiftModifier)
        assert app.dialog.focusWidget() is app.find("yes")
        press("yes")
        assert app.states()[Layer.FILE] is State.OK
        press("undo")
        press("yes")
        qtbot.keyClick(app.dialog, Qt.Key.Key_Escape)
        app.settle()
        assert app.dialog is None and app.verdict() is State.UNREADABLE_TEXT
