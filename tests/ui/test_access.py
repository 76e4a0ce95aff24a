"""Every screen and dialog works without a mouse, names its controls, and fits a small screen.

With MEMLIGHT_PICTURES set to a folder, each is also saved there, light and dark, for a person to look at.
"""

import os
import re
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from PySide6.QtCore import QEvent, QPoint, QRect, Qt
from PySide6.QtGui import QAccessible, QFont, QScreen
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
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

import memlight.ui
from memlight.model.vocabulary import Layer, State
from memlight.ui.widgets.theme import Theme
from tests.support import recipes
from tests.support.window.driver import Driver
from tests.support.window.tour import PARTS

PICTURES = os.environ.get("MEMLIGHT_PICTURES")
SCREEN = QRect(0, 0, 1280, 720)
LOSING = ("discard", "eraseDialog")  # their yes loses something for good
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
            words = re.findall(r"[^\W_]+", each.text()) if isinstance(each, QLabel) else []
            widest = max(map(each.fontMetrics().horizontalAdvance, words), default=0)
            fits = each.height() >= each.heightForWidth(each.width()) and each.width() >= widest
        elif isinstance(each, QLabel | QAbstractButton | QComboBox):
            fits = each.width() >= each.sizeHint().width() and each.height() >= each.fontMetrics().height()
        else:
            fits = each.height() >= each.fontMetrics().height()
        if not fits:
            yield f"cut short: {described(each)}"


def unsightly(top):
    shown = shown_in(top)
    blue = [described(each) for each in shown if each.property("kind") == "accent"]
    if len(blue) > 1 or (blue and top.objectName() in LOSING):
        yield f"wrongly blue: {blue}"
    for each in shown:
        if isinstance(each, QLabel) and re.search(r"\\n|@@|\{\w+}", each.text()):
            yield f"not a sentence: {described(each)}"


def faults(qtbot, top):
    qtbot.wait(20)
    for _pass in range(12):  # each layout asks the one around it in turn
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
    return [*clipped(top), *unsightly(top), *unnamed(top), *out_of_reach(qtbot, top)]


def save_pictures(qtbot, top, name):
    folder = Path(PICTURES, str(top.font().pointSize()))
    folder.mkdir(parents=True, exist_ok=True)
    for theme in ("dark", "light"):
        Theme.of_application().choose(theme)
        qtbot.wait(20)
        top.grab().save(str(folder / f"{name}-{theme}.png"))


@pytest.mark.parametrize(
    "part", [pytest.param(part, id=name, marks=part.marks) for name, part in PARTS.items()]
)
def test_every_screen_and_dialog(qtbot, offline, small_screen, part):
    found, opened, apps = {}, set(), []
    with ExitStack() as held:

        def launch(services=offline.services, **how):
            apps.append(held.enter_context(Driver(qtbot, services, patience=60, **how)))
            return apps[-1]

        for name in held.enter_context(closing(part.walk(launch, offline))):
            top = QApplication.activePopupWidget() or apps[-1].dialog or apps[-1].window
            if name.startswith(("state-", "reason-")):  # Tab has scrolled the headline away
                top.page.findChild(QScrollArea).verticalScrollBar().setValue(0)
            if PICTURES:
                save_pictures(qtbot, top, name)
            found[name] = faults(qtbot, top)
            opened |= {each.objectName() for each in (top, *shown_in(top))}
    told = [f"{name}: {fault}" for name, each in found.items() for fault in each]
    assert found and not told, "\n".join(told)
    assert part.opens <= opened


def test_the_tour_leaves_out_no_dialog_and_no_banner():
    source = "".join(path.read_text() for path in Path(memlight.ui.__file__).parent.rglob("*.py"))
    sheet = r"(?:\bask|\bSheet|__init__)\(\s*(?:parent|self|window|self.window\(\)),(?: agent_list, agent,)?"
    names = set(re.findall(rf'(?:{sheet}|(?:banners|self).put\()\s*"(\w+)"', source))
    assert names == {name for part in PARTS.values() for name in part.opens}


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
