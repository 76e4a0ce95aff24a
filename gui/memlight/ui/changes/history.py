"""Lists when each light changed, what else changed then, and each repair and undo."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from memlight.api.request import Request
from memlight.api.stored_data import AgentHistory, EraseHistory, ShowHistory
from memlight.model.language import _
from memlight.ui.changes.history_entries import HistoryEntry, entries
from memlight.ui.changes.size_plot import SizePlot
from memlight.ui.dialogs.sheet import ask
from memlight.ui.state.agent import AgentState
from memlight.ui.state.agent_list import AgentListModel
from memlight.ui.state.worker import NO_TASK
from memlight.ui.widgets.basic import STRETCH, Button, Part, Slot, column, label, panel, row, rule, scrolling
from memlight.ui.widgets.disclosure import more_row
from memlight.ui.widgets.shapes import ShapeView
from memlight.ui.wording.findings import moment

_AT_A_TIME = 20


def _line(entry: HistoryEntry) -> QWidget:
    lines = [label(line, muted=True, name="entryLine") for line in entry.lines]
    title = row(label(entry.title, strong=True, name="entry"), grow=0, gap=16)
    title.addWidget(label(moment(entry.time), scale=0.92, muted=True, wrap=False))
    words = column(title, *lines, gap=3)
    return panel(
        row(column(ShapeView(18, entry.shape), STRETCH), words, gap=12, grow=1, margins=(16, 11, 16, 11))
    )


class HistoryView(QWidget):
    undo_wanted = Signal()

    def __init__(self, agent_list: AgentListModel, agent: AgentState) -> None:
        super().__init__()
        self._agent_list, self._agent = agent_list, agent
        self._task = NO_TASK
        self._past: AgentHistory | None = None
        self._intro, self._page = label(muted=True, name="intro"), Slot()
        self._erase = Button(_("Erase…"), self._ask_to_erase, kind="link", name="erase")
        undo = Button(_("Undo last repair…"), self.undo_wanted.emit, kind="link", name="undoLast")
        self.setLayout(
            column(row(self._intro, undo, self._erase, grow=0), scrolling(panel(column(self._page, STRETCH))))
        )

    def load(self) -> None:
        failure = self._agent.report.diagnosis.leading_failure if self._agent.report else None
        self._send(ShowHistory(self._agent.target, failure.layer if failure else None))

    def stop(self) -> None:
        self._task.wanted = False  # an erasing goes on to its end

    def _send(self, request: Request[AgentHistory]) -> None:
        self.stop()
        shown = partial(self._show, self._agent.verdict.sentence)
        self._task = self._agent_list.worker.start(request, shown, self._intro.setText, queued=True)

    def _show(self, verdict: str, past: AgentHistory) -> None:
        earlier, self._past = self._past, past
        self._entries = tuple(entries(past.events, past.sizes))
        self._erase.setEnabled(bool(self._entries))
        if not self._entries:
            self._intro.setText(_("Nothing is on record. Each check adds to the history."))
            self._page.put(None)
            return
        sentence = _("Each time that a light or the set-up changed.")
        if past.since:
            sentence = _("{verdict}. First seen {when}.", verdict=verdict, when=moment(past.since))
        self._intro.setText(sentence)
        if past == earlier:
            return
        parts: list[Part] = []
        if past.sizes:
            now = past.sizes[-1]
            figures = _("{raw:,} of {limit:,} characters") if now.limit_chars else _("{raw:,} characters")
            size = label(figures.format(raw=now.raw_chars, limit=now.limit_chars), muted=True, wrap=False)
            heading = row(label(_("Length of MEMORY.md"), strong=True), size, grow=0)
            parts.append(panel(column(heading, SizePlot(past.sizes), margins=(16, 14, 16, 12)), "card"))
        self._shown, self._more = 0, Slot()
        self._lines = column(gap=0)
        card = panel(column(self._lines, self._more, gap=0), "card")
        self._show_more()
        self._page.put(panel(column(*parts, card, gap=12)))

    def _show_more(self) -> None:
        for entry in self._entries[self._shown : self._shown + _AT_A_TIME]:
            if self._shown:
                self._lines.addWidget(rule())
            self._lines.addWidget(_line(entry))
            self._shown += 1
        more = more_row(len(self._entries) - self._shown, self._show_more)
        self._more.put(panel(column(rule(), *more, gap=0)) if more else None)

    def _ask_to_erase(self) -> None:
        warning = _(
            "This cannot be undone. The agent’s files stay as they are, and so does “Undo last repair”."
        )
        agent = self._agent
        title = _("Erase the history of {name}?", name=agent.name)
        erase = partial(self._send, EraseHistory(agent.target))
        ask(self.window(), "eraseDialog", title, label(warning), yes=_("Erase"), then=erase, loses=True)
