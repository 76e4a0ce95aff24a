"""Answers “since when, and what changed then?”"""

from functools import partial

from PySide6.QtWidgets import QWidget

from memlight.api.keeping import Past, ShowHistory
from memlight.model.language import _
from memlight.ui.agent import Agent
from memlight.ui.board import Board
from memlight.ui.dialogs.sheet import Sheet, ask
from memlight.ui.history.entries import Entry, entries
from memlight.ui.history.plot import SizePlot
from memlight.ui.shapes import ShapeView
from memlight.ui.widgets import STRETCH, Button, Part, Slot, column, label, panel, row, rule
from memlight.ui.wording import moment

_AT_A_TIME = 20


def _line(entry: Entry) -> QWidget:
    lines = [label(line, muted=True, name="entryLine") for line in entry.lines]
    title = row(label(entry.title, strong=True, name="entry"), grow=0, gap=16)
    title.addWidget(label(moment(entry.time), scale=0.92, muted=True, wrap=False))
    words = column(title, *lines, gap=3)
    return panel(
        row(column(ShapeView(18, entry.shape), STRETCH), words, gap=12, grow=1, margins=(16, 11, 16, 11))
    )


class HistoryDialog(Sheet):
    def __init__(self, parent: QWidget, board: Board, agent: Agent) -> None:
        self._name = _("History of {name}").format(name=agent.name)
        super().__init__(parent, "historyDialog", self._name, width=780)
        self._board, self._agent = board, agent
        self._load(erase=False)
        self.fit(480)

    def _load(self, *, erase: bool) -> None:
        report = self._agent.report
        failure = report.diagnosis.leading_failure if report else None
        request = ShowHistory(self._agent.target, failure.layer if failure else None, erase)
        failed = _("The history was not erased") if erase else _("The history cannot be read")
        self.work(
            self._board.worker,
            request,
            partial(self._show, self._agent.verdict.sentence),
            partial(self.say_stopped, failed),
        )

    def _show(self, verdict: str, past: Past) -> None:
        self._entries = tuple(entries(past.events, past.sizes))
        if not self._entries:
            self.set_heading(self._name)
            self.set_page(label(_("Nothing is on record. Each check adds to the history."), name="empty"))
            self.set_buttons(self.cancel_button(_("Close")))
            self.fit()
            return
        sentence = _("Each time that a light or the set-up changed.")
        if past.since:
            sentence = _("{verdict}. First seen {when}.").format(verdict=verdict, when=moment(past.since))
        self.set_heading(self._name, sentence)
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
        self.set_page(*parts, card)
        erase = Button(_("Erase…"), self._ask_to_erase, name="erase")
        self.set_buttons(self.cancel_button(_("Close")), left=erase)
        self.fit()

    def _show_more(self) -> None:
        for entry in self._entries[self._shown : self._shown + _AT_A_TIME]:
            if self._shown:
                self._lines.addWidget(rule())
            self._lines.addWidget(_line(entry))
            self._shown += 1
        left = len(self._entries) - self._shown
        more = Button(_("Show more ({n} left)").format(n=left), self._show_more, kind="link", name="more")
        self._more.put(
            panel(column(rule(), row(more, STRETCH, margins=(10, 6, 10, 6)), gap=0)) if left else None
        )

    def _ask_to_erase(self) -> None:
        warning = _(
            "This cannot be undone. The agent’s files stay as they are, and so does “Undo last repair”."
        )
        title = _("Erase the history of {name}?").format(name=self._agent.name)
        ask(self, "eraseDialog", title, label(warning), yes=_("Erase"), then=partial(self._load, erase=True))
