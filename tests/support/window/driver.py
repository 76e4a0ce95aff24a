"""Works the real window as an operator would, by mouse and keyboard.

with Driver(qtbot, home.services()) as app:
    app.press_main()  # opens the first repair, and answers the forecast on the way
    app.yes()
    assert app.outcome() is Outcome.REPAIRED
    app.close_dialog()
    app.follow_main_button()

Every method returns once the window has no work left.
"""

from PySide6.QtCore import QDate, QEvent, QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QDialog, QLabel, QLineEdit, QWidget

from memlight.api.agents import WatchAgents
from memlight.api.next_steps import UiCommand
from memlight.desk.link.child import EngineLink
from memlight.desk.link.launch import engine_command
from memlight.desk.vault import Vault
from memlight.model.vocabulary import State
from memlight.ui.main.window import Window
from memlight.ui.widgets.lazy_column import LazyColumn
from memlight.ui.widgets.text_view import TextView

LEFT = Qt.MouseButton.LeftButton


class Driver:
    def __init__(self, qtbot, services, patience=900, command=None):
        self.qtbot, self.patience = qtbot, patience
        self.crashes = []
        self._log = services.store.data_dir / "errors.log"
        self.link = EngineLink(command or engine_command(), Vault(), services.environ)
        self.main_window = Window(self.link)
        self.window.agent_list.worker.crashed.connect(lambda: self.crashes.append("Memlight crashed"))
        self.notifications = []
        self.window.completed.connect(self._listen)
        self.window.show()
        self.settle()

    def _listen(self):
        self.main_window.watch.notified.connect(lambda title, text: self.notifications.append(title))

    @property
    def window(self):
        """The practice window, while there is one."""
        return self.main_window.practice or self.main_window

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.main_window.quit()
        self.qtbot.waitUntil(
            lambda: not (self.window.isVisible() or self.window.agent_list.worker.busy),
            timeout=self.patience * 1000,
        )
        self.link.wait(self.patience)
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def settle(self):
        def idle():
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            windows = (self.window, self.main_window)
            if self.window.page.trace and self.window.page.trace.is_waiting:
                return False
            if self.window.views.memory and self.window.views.memory.reader.is_waiting:
                return False
            if any(
                view.is_filling
                for view in (*self.window.findChildren(TextView), *self.window.findChildren(LazyColumn))
            ):
                return False
            return all(window.watch and not window.agent_list.worker.busy for window in windows)

        self.qtbot.waitUntil(idle, timeout=self.patience * 1000)
        if self.crashes:
            raise AssertionError(self.crashes.pop(), self._log.exists() and self._log.read_text())

    def stop_watching(self):
        """Once this returns, no change on disk starts another check."""
        self.window.agent_list.worker.start(WatchAgents(()), lambda _nothing: None, self.crashes.append)
        self.settle()

    # Reading

    @property
    def dialog(self):
        """The dialog on top, or None."""
        shown = [dialog for dialog in self.window.findChildren(QDialog) if dialog.isVisible()]
        return shown[-1] if shown else None

    @property
    def dialog_name(self):
        return self.dialog.objectName() if self.dialog else None

    @property
    def report(self):
        return self.window.agent.report

    def find_all(self, name, kind=QWidget):
        """The visible widgets of that name in the top dialog, or else in the window."""
        return [w for w in (self.dialog or self.window).findChildren(kind, name) if w.isVisible()]

    def find(self, name):
        found = self.find_all(name)
        assert found, f"no {name!r} among:\n{self.words()}"
        return found[0]

    def text(self, name):
        widget = self.find(name)
        return widget.toPlainText() if hasattr(widget, "toPlainText") else widget.text()

    def words(self):
        """All that the labels on top say, which helps when an assertion fails."""
        labels = (self.dialog or self.window).findChildren(QLabel)
        return "\n".join(label.text() for label in labels if label.isVisible())

    def lights(self):
        return {layer: row.finding.light for layer, row in self.window.page.lights.rows.items()}

    def states(self):
        return {layer: row.finding.state for layer, row in self.window.page.lights.rows.items()}

    def verdict(self):
        return self.report.diagnosis.verdict

    def outcome(self):
        assert self.dialog_name == "repair" and self.dialog.ending, self.words()
        return self.dialog.ending.outcome

    # The window

    def click(self, name):
        widget = self.find(name) if isinstance(name, str) else name
        assert widget.isEnabled(), f"{name!r} is disabled:\n{self.words()}"
        self.qtbot.mouseClick(widget, LEFT, pos=QPoint(12, widget.height() // 2))
        self.settle()

    def menu(self, name):
        action = self.window.findChild(QAction, f"menu-{name}")
        assert action.isEnabled(), name
        action.trigger()
        self.settle()

    def choose_agent(self, name):
        agents = self.find("agents")
        [item] = agents.findItems(name, Qt.MatchFlag.MatchExactly)
        agents.scrollToItem(item)
        self.qtbot.mouseClick(agents.viewport(), LEFT, pos=agents.visualItemRect(item).center())
        self.settle()

    def choose_session_kind(self, kind):
        self.choose("sessionKind", kind.value)

    def ask_openclaw(self):
        """As the Check button of a light that only OpenClaw can answer."""
        self.window.page.moved.emit(UiCommand.ASK)
        self.settle()

    def choose(self, name, value):
        chooser = self.find(name)
        assert chooser.findData(value) >= 0, value
        chooser.setCurrentIndex(chooser.findData(value))
        chooser.activated.emit(chooser.currentIndex())
        self.settle()

    def open_history(self):
        self.click("changes")
        self.choose("listing", "history")

    def texts(self, name):
        return [
            each.text()
            for each in sorted(self.find_all(name), key=lambda x: x.mapTo(x.window(), QPoint()).y())
        ]

    def beside(self, words, name):
        """The button of that name on the card that has the words."""
        [card] = [each.parentWidget() for each in self.find_all("sentence") if words in each.text()]
        return card.findChild(QWidget, name)

    def open_row(self, layer):
        if not self.find(f"light-{layer}").isChecked():
            self.click(f"light-{layer}")

    def press_main(self, agree=True):
        self.click("mainButton")
        if agree:
            self.answer_forecast()

    def start_repair(self, layer, action):
        """Any of the repairs that a row offers, not only its first."""
        self.open_row(layer)
        self.click(self.find(f"body-{layer}").findChild(QWidget, action.value))
        self.answer_forecast()

    def change_record(self, record_id, choice):
        """`choice` is an Action, or "untrack"."""
        self.find(f"record-{record_id}").menu().findChild(QAction, str(choice)).trigger()
        self.settle()
        self.answer_forecast()

    def answer_forecast(self, keep_canary=False):
        """Says yes to the forecast, if one is showing. It never lets Memlight ask by itself."""
        if self.dialog_name == "askingDialog":
            self.click("once")
        if self.dialog_name == "repair" and self.find_all("continue"):
            self.click("continue")
        if self.dialog_name == "forecast":
            for box in self.find_all("keepCanary"):
                if box.isChecked() != keep_canary:
                    self.click(box)
            self.click("yes")

    def pick_path(self, path):
        assert self.dialog_name == "fileChooser", self.words()
        self.dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        self.dialog.accept()
        self.settle()

    def follow_main_button(self, most=12):
        """Takes every suggestion until the agent is verified. Returns the titles that were pressed."""
        pressed = []
        while self.verdict() is not State.VERIFIED:
            assert len(pressed) < most, f"{pressed} did not verify it:\n{self.words()}"
            pressed.append(self.text("mainButton"))
            self.press_main()
            if self.dialog:
                self.vouch()
                self.yes()
                self.close_dialog()
        return pressed

    # The trace

    def trace(self, words):
        """Types the words in the box at the top, and returns the way that is shown for the best match."""
        box = self.find("words")
        box.setFocus()
        box.selectAll()
        box.insert(words)
        self.settle()
        return self.traced

    @property
    def traced(self):
        return self.window.page.trace.result

    def test_the_search(self):
        buttons = self.find_all("traceButton") + self.find_all("traceOther")
        self.click(next(button for button in buttons if button.text() == "Check"))
        self.yes()
        return self.traced

    def repair_traced(self):
        """Opens the trace's first repair, up to its preview."""
        self.click("traceButton")
        self.answer_forecast()

    def wait_for(self, condition):
        """For what the watcher brings about, with no click."""
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=self.patience * 1000)
        self.settle()

    # The Memory view

    def open_file(self, path):
        self.click("memory")
        files = self.find("memoryFiles")
        index = files.model().index([file.path for file in files.files].index(path))
        files.scrollTo(index)
        self.qtbot.mouseClick(files.viewport(), LEFT, pos=files.visualRect(index).center())
        self.settle()

    def point_at(self, words):
        """Clicks the passage that has the words."""
        text = self.find("memoryText")
        self.wait_for(lambda: not text.is_filling)
        cursor = text.document().find(words)
        assert not cursor.isNull(), text.toPlainText()
        text.go_to(cursor.blockNumber() + 1)
        self.qtbot.mouseClick(text.viewport(), LEFT, pos=text.cursorRect(cursor).center())
        self.settle()

    def with_passage(self, choice):
        self.find("passageMenu").menu().findChild(QAction, f"passage-{choice}").trigger()
        self.settle()
        self.answer_forecast()

    def begin(self, name):
        """Presses a button that opens a repair, and goes on to its preview."""
        self.click(name)
        self.answer_forecast()

    def type_text(self, text):
        self.find("text").setPlainText(text)
        self.settle()

    # The repair dialog

    def pick(self, key):
        self.click(f"option-{key}")

    def options(self):
        """The keys and labels of the tick list, which is also how sections are curated."""
        return {item.data(Qt.ItemDataRole.UserRole): item.text() for item in self._ticks()}

    def tick_only(self, *keys):
        ticks = self.find("ticks")
        for item in self._ticks():
            if (item.checkState() is Qt.CheckState.Checked) != (item.data(Qt.ItemDataRole.UserRole) in keys):
                assert item.flags() & Qt.ItemFlag.ItemIsEnabled, f"{item.text()!r} is locked"
                ticks.setCurrentItem(item)
                self.qtbot.keyClick(ticks, Qt.Key.Key_Space)
        self.settle()

    def _ticks(self):
        ticks = self.find("ticks")
        return [ticks.item(index) for index in range(ticks.count())]

    def resolve(self, path, resolution):
        files = self.find("files")
        files.setCurrentItem(files.findItems(path, Qt.MatchFlag.MatchExactly)[0])
        self.click(resolution.value)

    def fill_decision(self, expires=None, **texts):
        """`texts` are any of forbidden, condition and owner."""
        for name, text in texts.items():
            self.find(name).setText(text)
        if expires:
            self.find("expires").setChecked(True)
            self.find("expiry").setDate(QDate(expires.year, expires.month, expires.day))
        self.settle()

    def vouch(self):
        for box in self.find_all("vouch"):
            if not box.isChecked():
                self.click(box)

    def yes(self):
        """An edit's dialog closes at once, so its result is opened from the banner."""
        is_repair = self.dialog_name == "repair"
        self.click("yes")
        if is_repair and not self.dialog and (details := self.find_all("editDetails")):
            self.click(details[-1])

    def next(self):
        self.click("next")
        self.answer_forecast()

    def close_dialog(self):
        self.click("cancel")

    def undo(self):
        """From a repair's result or else from the menu, through the preview, to the end."""
        if self.dialog:
            self.click("undo")
        else:
            self.menu("undo")
        self.vouch()
        self.yes()
        assert self.text("title") == "Undone", self.words()
        self.close_dialog()
