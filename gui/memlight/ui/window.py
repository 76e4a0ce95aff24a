"""The main window: agents on the left, the chosen one on the right."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QMimeData, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QPaintEvent
from PySide6.QtWidgets import QApplication, QDialog, QMainWindow

from memlight.checks.report import FoundRecord, Report
from memlight.checks.services import Services
from memlight.model.language import _
from memlight.model.vocabulary import SessionKind
from memlight.model.work import Job, Refused
from memlight.ui.agent import Agent
from memlight.ui.agent_page import AgentPage
from memlight.ui.board import Board
from memlight.ui.commands import Commands
from memlight.ui.head_start import FirstLook
from memlight.ui.shapes import app_icon
from memlight.ui.sidebar import Sidebar
from memlight.ui.theme import Theme
from memlight.ui.widgets import Button, Slot, column, label, order_tabs, panel, row
from memlight.ui.work import Task

if TYPE_CHECKING:
    from memlight.ui.menus import Menus


def _dropped_file(data: QMimeData) -> Path | None:
    urls = data.urls()
    return Path(urls[0].toLocalFile()) if len(urls) == 1 and urls[0].isLocalFile() else None


class Window(QMainWindow):
    completed = Signal()

    def __init__(self, services: Services, first_look: Callable[[], FirstLook | None] = lambda: None) -> None:
        super().__init__()
        self.board = board = Board(services, self)
        self.agent: Agent | None = None
        self._closing = False
        self._was_away = False
        self._notices: list[str] = []
        self._searched: Report | None = None
        self._search: Task | None = None
        Theme.of_application().choose(board.settings.theme)
        self.setWindowTitle("Memlight")
        self.setAcceptDrops(True)
        self.setMinimumSize(900, 520)
        self.commands = Commands(self, board, self._current)
        self._titles = [self.menuBar().addMenu(title) for title in (_("&File"), _("&Agent"), _("&Help"))]
        self._menus: Menus | None = None
        self.sidebar, self.page = Sidebar(), AgentPage()
        self._banner, self._not_found = Slot(), Slot()
        right = column(self._banner, self.page, self._not_found, gap=0)
        right.setStretch(1, 1)
        right.setStretch(2, 1)
        self.setCentralWidget(panel(row(self.sidebar, right, gap=0, grow=1)))
        self._connect()
        if not self.restoreGeometry(board.settings.geometry):
            self.resize(self.screen().availableSize().boundedTo(QSize(1080, 720)))
        self.sidebar.setFocus()
        if look := first_look():
            board.begin_with(look)
        # A window that starts hidden, or on another desktop, is never painted.
        QTimer.singleShot(500, self, self.complete)

    @property
    def is_complete(self) -> bool:
        return self._menus is not None

    def complete(self) -> None:
        """All that the first screen can do without."""
        if self.is_complete or self._closing:
            return
        from memlight.ui.menus import Menus

        QApplication.setWindowIcon(app_icon())
        self._menus = Menus(
            self,
            self._titles,
            self.commands,
            lambda: self.commands.make(self.page.main_move),
            self._stop,
            self.quit,
        )
        self._menus.follow(self.agent)
        order_tabs(self)
        self.board.discover(self.agent)
        self.completed.emit()

    def quit(self) -> None:
        self.close()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.is_complete:
            QTimer.singleShot(0, self, self.complete)

    def _connect(self) -> None:
        board, page, commands = self.board, self.page, self.commands
        board.listed.connect(self._list)
        board.changed.connect(self._show)
        board.noticed.connect(self.notice)
        board.worker.crashed.connect(self.report_crash)
        self.sidebar.chosen.connect(self._choose)
        self.sidebar.settings.clicked.connect(lambda: commands.settings())
        self.sidebar.help.clicked.connect(lambda: commands.help())
        page.moved.connect(commands.make)
        page.session_kind_chosen.connect(
            lambda kind: board.choose_session_kind(self._current(), SessionKind(kind))
        )
        page.stop.clicked.connect(self._stop)
        page.copy_report.clicked.connect(lambda: commands.copy_report())
        page.save_receipt.clicked.connect(lambda: commands.save_receipt())
        page.lights.help_wanted.connect(commands.help)
        page.records.track_passage.clicked.connect(lambda: commands.track_passage())
        page.records.track_wanted.connect(commands.track_found)
        page.records.untrack_wanted.connect(commands.untrack)

    def notice(self, sentence: str) -> None:
        """Stays above the verdict until it is dismissed. The same words are shown only once."""
        if sentence in self._notices:
            return
        self._notices.append(sentence)
        earlier = self._banner.content.property("words") if self._banner.content else ""
        words = f"{earlier}\n{sentence}".strip()
        dismiss = Button(_("Dismiss"), lambda: self._banner.put(None), kind="link", name="dismiss")
        notice = panel(row(label(words, name="banner"), dismiss, grow=0, margins=(16, 8, 10, 8)), "notice")
        banner = panel(row(notice, margins=(32, 16, 32, 0)))
        banner.setProperty("words", words)
        self._banner.put(banner)

    def report_crash(self, error: BaseException) -> None:
        from memlight.ui import crash_log
        from memlight.ui.dialogs.sheet import tell

        log = self.board.services.store.data_dir / "errors.log"
        crash_log.append(log, crash_log.describe(error))
        if not self._closing and not self.findChild(QDialog, "message"):
            message = _(
                "This is a fault in Memlight, not in your agent. You can carry on.\n\n"
                "A note of it, with none of your text, is in {path}. Please include it if you report this."
            )
            parent = QApplication.activeModalWidget() or self
            tell(parent, _("Something unexpected happened"), message.format(path=log))

    def come_forward(self) -> None:
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        self.raise_()
        self.activateWindow()

    def _current(self) -> Agent:
        assert self.agent, "whatever needs an agent is disabled while there is none"
        return self.agent

    def _stop(self) -> None:
        self.board.stop(self._current())

    def _list(self) -> None:
        board, found = self.board, self.board.overview
        self.sidebar.list_agents(board.agents, self.agent)
        self.sidebar.setVisible(bool(board.agents))
        self.page.setVisible(bool(board.agents))
        for profile in found.profiles if found else ():
            if profile.problem and not profile.agents:  # otherwise their lights tell of it
                self.notice(_("Profile {name}: {problem}").format(name=profile.name, problem=profile.problem))
        if board.agents:
            self._not_found.put(None)
            return
        from memlight.ui.not_found import NotFound

        self.agent = None
        if self._menus:
            self._menus.follow(None)
        screen = NotFound(
            has_program=bool(found and found.program), looked_in=found.looked_in if found else ()
        )
        screen.folder_wanted.connect(lambda: self.commands.add_folder())
        screen.retry_wanted.connect(lambda: board.discover())
        self._not_found.put(screen)
        screen.setFocus()

    def _choose(self, agent: Agent) -> None:
        self.agent = agent
        self._show(agent)

    def _show(self, agent: Agent) -> None:
        self.sidebar.show_light(agent)
        if agent is self.agent:
            self.page.show_agent(agent)
            if self._menus:
                self._menus.follow(agent)
                if agent.report is not self._searched:
                    self._find_records(agent)

    def _find_records(self, agent: Agent) -> None:
        target = agent.target

        def find(job: Job) -> tuple[FoundRecord, ...]:
            from memlight.checks.tracking import found_records

            return found_records(self.board.services, target)

        if self._search:
            self._search.abandon()
        self._searched = agent.report
        if agent.report:
            show = self.page.records.show_found
            # Whatever keeps the files from being read is already on the lights.
            self._search = self.board.worker.start(find, show, lambda message: show(()), queued=True)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() is QEvent.Type.ActivationChange and not self._closing:
            if self.isActiveWindow() and self._was_away:
                self.board.discover(self.agent)
            self._was_away = not self.isActiveWindow()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_file(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        if path := _dropped_file(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self.commands.open_receipt(path)

    def closeEvent(self, event: QCloseEvent) -> None:
        """Work that is under way is cancelled, and the window stays until it has tidied up."""
        worker = self.board.worker
        if not self._closing:
            self._closing = True
            with suppress(Refused, OSError):  # the window's size is no reason to keep it open
                self.board.services.store.settings.set(geometry=bytes(self.saveGeometry().data()))
            worker.close()
            worker.idle.connect(self.close)
            if worker.busy:
                self.notice(_("Memlight is stopping its work and tidying up. It closes in a moment."))
                self.setEnabled(False)
        event.setAccepted(not worker.busy)
