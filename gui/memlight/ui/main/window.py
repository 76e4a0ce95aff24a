"""The main window: agents on the left, the chosen one on the right."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QMimeData, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QPaintEvent
from PySide6.QtWidgets import QApplication, QDialog

from memlight.api.agents import ChangeSettings
from memlight.desk.link.child import EngineLink
from memlight.files import crash_log
from memlight.model.language import _
from memlight.ui.health.agent_page import AgentPage
from memlight.ui.main.agent_details import DetailsLoader
from memlight.ui.main.alerts import Alerts
from memlight.ui.main.commands import Commands
from memlight.ui.main.first_agent import TroubleFinder
from memlight.ui.main.menus import Menus
from memlight.ui.main.not_found import NotFound
from memlight.ui.main.sidebar import Sidebar
from memlight.ui.main.views import Views
from memlight.ui.main.window_base import WindowBase
from memlight.ui.state.agent import AgentState
from memlight.ui.widgets.basic import Slot, column, label, order_tabs, panel, row
from memlight.ui.widgets.shapes import app_icon
from memlight.ui.widgets.tabs import Tab
from memlight.ui.widgets.theme import Theme

# Past this, the window opens without its lights rather than keep the owner waiting.
_PATIENCE_SECONDS = 0.25
# A window that starts hidden, or on another desktop, is never painted.
_UNPAINTED_MS = 500


def _next_turn(owner: "Window", call: Callable[[], object]) -> None:
    """Calls this after waiting timers and input, which Qt would let it overtake with no delay."""
    QTimer.singleShot(1, owner, call)


def _dropped_file(data: QMimeData) -> Path | None:
    urls = data.urls()
    return Path(urls[0].toLocalFile()) if len(urls) == 1 and urls[0].isLocalFile() else None


class Window(WindowBase):
    completed = Signal()

    def __init__(self, link: EngineLink, *, parent_window: WindowBase | None = None) -> None:
        super().__init__(link, parent_window=parent_window)
        self.watch: Alerts | None = None
        self._followers: list[Callable[[AgentState | None], object]] = []
        self.is_complete = self._closing = self._was_away = self._was_active = False
        self._has_looks = self.is_practice
        self.setWindowTitle("Memlight")
        # A larger font needs a wider window.
        room, scale = self.screen().availableSize(), max(1, self.fontMetrics().height() / 17)
        self.setMinimumSize(max(900, min(int(900 * scale), room.width())), 520)
        self.resize(room.boundedTo(QSize(int(1080 * scale), 720)))
        self.agent_lists.noticed.connect(self.banners.notice)
        self.agent_list.worker.crashed.connect(self.report_crash)
        self.agent_list.discover()
        if not self.is_practice:
            self.agent_lists.load()
        self._furnish()
        QTimer.singleShot(_UNPAINTED_MS, self, self.complete)

    def _furnish(self) -> None:
        """Builds the window's parts, while the engine checks the first agent."""
        agent_list, patience = self.agent_list, 0 if self.is_practice else _PATIENCE_SECONDS
        agent_list.worker.wait_briefly(lambda: agent_list.overview or agent_list.problem, patience)
        self.commands = Commands(self)
        self.sidebar, self.page, self._instead = Sidebar(), AgentPage(), Slot()
        self.views = Views(self.agent_lists, self.page)
        right = column(self.banners, self.page, self._instead, gap=0)
        right.setStretch(1, 1)
        right.setStretch(2, 1)
        self.setCentralWidget(panel(row(self.sidebar, right, gap=0, grow=1)))
        # Only now: under a style sheet, Qt styles each widget anew whenever it is put into another.
        self._take_looks()
        self._titles = [self.menuBar().addMenu(title) for title in (_("&File"), _("&Agent"), _("&Help"))]
        self.setAcceptDrops(True)
        agent_list.worker.wait_briefly(lambda: not (agent_list.overview and agent_list.worker.busy), patience)
        self._connect()
        self.sidebar.setFocus()
        if agent_list.overview or agent_list.problem:
            self._list()
        else:
            self.page.hide()  # until there is an agent to show

    def _take_looks(self) -> None:
        """Applies the stored theme and size, as soon as they are known."""
        if not self._has_looks:
            found = self.agent_lists.here.overview
            Theme.of_application().choose(found.theme if found else "system")
            if found:
                self._has_looks = True
                self.restoreGeometry(found.geometry)

    @property
    def _present_agent(self) -> AgentState | None:
        return None if self.agent and self.agent.absence else self.agent

    def complete(self) -> None:
        """Builds all that the first screen can do without."""
        if self.is_complete or self._closing:
            return
        self.is_complete = True
        QApplication.setWindowIcon(app_icon())
        self._add_follower(Menus(self, self.commands, self._titles).follow)
        order_tabs(self)
        _next_turn(self, self._begin_watch)

    def _add_follower(self, follow: Callable[[AgentState | None], object]) -> None:
        self._followers.append(follow)
        follow(self._present_agent)

    def _begin_watch(self) -> None:
        if not self._closing:
            self.watch = Alerts(self)
            TroubleFinder(self)
            if not self.is_practice:
                from memlight.ui.main.reminders import Reminders  # it brings the zip library

                Reminders(self, self.commands)
            self._add_follower(DetailsLoader(self.agent_lists, self.page).follow)
            self.agent_lists.begin_watch(self.agent)
            self.completed.emit()
            _next_turn(self, self.views.prepare)

    def start_in_tray(self, tries: int = 20) -> None:
        """Starts in the tray, waiting for it at login. Where none comes, the window opens."""
        self.complete()
        if self._closing or (self.watch and self.watch.tray and self.watch.tray.appear()):
            return
        if tries:
            QTimer.singleShot(250, self, lambda: self.start_in_tray(tries - 1))
        else:
            self.show()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.is_complete:
            _next_turn(self, self.complete)

    def _connect(self) -> None:
        page, commands = self.page, self.commands
        self.agent_lists.listed.connect(self._list)
        self.sidebar.add_machine.clicked.connect(lambda: commands.add_machine())
        self.sidebar.back_up.clicked.connect(lambda: commands.back_up())
        self.sidebar.back_up.setEnabled(not self.is_practice)
        self.agent_lists.changed.connect(self._show)
        self.sidebar.chosen.connect(self._choose)
        self.sidebar.settings.clicked.connect(lambda: commands.settings())
        self.sidebar.help.clicked.connect(lambda: commands.help())
        page.moved.connect(commands.make)
        page.session_kind_chosen.connect(
            lambda kind: self.agent_list.choose_session_kind(self.current(), kind)
        )
        page.stop.clicked.connect(self.stop_check)
        page.copy_report.clicked.connect(lambda: commands.copy_report())
        page.save_receipt.clicked.connect(lambda: commands.save_receipt())
        self.views.moved.connect(commands.make)
        self.views.trace_wanted.connect(commands.trace_passage)
        self.views.track_wanted.connect(commands.add_question)
        self.views.undo_wanted.connect(commands.undo)
        self._add_follower(self.views.follow)
        page.words.textChanged.connect(commands.trace)
        page.lights.help_wanted.connect(commands.help)
        page.records.add_question.clicked.connect(
            lambda: page.begin_trace(_("Type the question, then choose its answer"))
        )
        page.records.reword_wanted.connect(commands.reword_question)
        page.records.track_wanted.connect(commands.track_found)
        page.records.untrack_wanted.connect(commands.untrack)

    def report_crash(self, error: BaseException | None = None) -> None:
        """Tells of a crash. With no `error`, it is in the log already."""
        from memlight.ui.dialogs.sheet import tell

        if error:
            crash_log.note(error)
        if not self._closing and not self.findChild(QDialog, "message"):
            message = _(
                "This is a fault in Memlight, not in your agent. You can carry on.\n\n"
                "A note of it, with none of your text, is in {path}. Please include it if you report this."
            )
            parent = QApplication.activeModalWidget() or self
            tell(parent, _("Something unexpected happened"), message.format(path=crash_log.log_path()))

    def follow_application(self, state: Qt.ApplicationState) -> None:
        """Raises the window on a click on the Dock icon, which Qt reports as "active" again."""
        was_active, self._was_active = self._was_active, state is Qt.ApplicationState.ApplicationActive
        if was_active and self._was_active and not self._closing:
            self.come_forward()

    def _list(self) -> None:
        found, agents = self.agent_lists.here.overview, self.agent_lists.agents
        self._take_looks()
        self.sidebar.setVisible(bool(agents))
        self.sidebar.list_agents(agents, self._after_listing(agents))
        for profile in found.profiles if found else ():
            if profile.problem and not profile.agents:  # otherwise their lights tell of it
                self.banners.notice(
                    _("Profile {name}: {problem}", name=profile.name, problem=profile.problem)
                )
        if agents:
            return
        self.agent = None
        self.page.hide()
        self._tell_followers()
        screen = NotFound(self.agent_lists.here, self.commands)
        self._instead.put(screen)
        screen.setFocus()

    def _after_listing(self, agents: list[AgentState]) -> AgentState | None:
        """The agent in view, or else another on its machine."""
        if self.agent is None or self.agent in agents:
            return self.agent
        return next((agent for agent in agents if agent.machine == self.agent.machine), None)

    def _choose(self, agent: AgentState) -> None:
        self.agent = agent
        self._show(agent)

    def _show(self, agent: AgentState) -> None:
        self.sidebar.show_light(agent)
        if agent is self.agent:
            self._show_absence(agent)
            self.page.show_agent(agent)
            self._tell_followers()

    def _show_absence(self, agent: AgentState) -> None:
        agent_list, shown = self.agent_lists.remote_of(agent), self._instead.content
        self.page.setVisible(not (agent_list and agent.absence))
        if not (agent_list and agent.absence):
            if shown:
                self._instead.put(None)
        elif getattr(shown, "about", None) != (agent_list, agent.absence):
            from memlight.ui.machines.page import MachinePage

            commands = self.commands
            self._instead.put(
                MachinePage(agent_list, agent.absence, commands.add_folder, commands.remove_machine)
            )

    def _tell_followers(self) -> None:
        for follow in self._followers:
            follow(self._present_agent)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() is QEvent.Type.ActivationChange and self.is_complete and not self._closing:
            if self.isActiveWindow() and self._was_away:
                self.agent_lists.discover(self.agent)
            self._was_away = not self.isActiveWindow()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_file(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        if path := _dropped_file(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            (self.commands.restore if path.suffix.lower() == ".zip" else self.commands.open_receipt)(path)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._closing and self.watch and self.watch.goes_on_in_tray():
            self._remember_size()
        else:
            self.ask_to_quit()
            event.setAccepted(self._closing and not self.agent_lists.here.worker.busy)

    def ask_to_quit(self) -> None:
        if self.commands.edits.is_saving:
            self.commands.edits.once_saved = self.ask_to_quit
            return
        if self._closing or not (agent := self.views.with_draft):
            self.quit()
            return
        from memlight.ui.dialogs.sheet import ask

        self.come_forward(agent)
        self.views.show(Tab.MEMORY)
        warning = label(_("Your changes to {name}’s memory have not been saved.", name=agent.name))
        ask(self, "discard", _("Quit without saving?"), warning, yes=_("Quit"), then=self.quit, loses=True)

    def quit(self) -> None:
        """Cancels all work, and quits once that has tidied up."""
        if self._closing:
            return
        if self.practice:
            self.practice.ended.connect(self.quit)
            self.practice.quit()
            return
        self._remember_size()
        self.wind_down()
        if self.agent_lists.here.worker.busy:
            self.agent_lists.here.worker.idle.connect(self._end)
            self.banners.notice(_("Memlight is stopping its work and tidying up. It closes in a moment."))
            self.setEnabled(False)
        else:
            self._end()

    def wind_down(self) -> None:
        self._closing = True
        self.agent_lists.close()
        if self.watch:
            self.watch.close()

    def _end(self) -> None:
        self.hide()
        self.ended.emit()

    def _remember_size(self) -> None:
        if self._has_looks and self.isVisible() and not self.is_practice:
            size = ChangeSettings(geometry=bytes(self.saveGeometry().data()))
            self.agent_lists.here.worker.link.send(size)
