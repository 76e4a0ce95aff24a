"""Passages that match the same words, side by side, and matching text that is in no file any more."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from memlight.api.memory import REACHES, SOURCES, DatedPassage, LostText, Reach, dated
from memlight.api.next_steps import Repair
from memlight.api.traces import FullTrace, OtherAgentMatch
from memlight.model.language import _
from memlight.model.plan import Choices
from memlight.model.vocabulary import Action
from memlight.ui.widgets.basic import STRETCH, Button, Slot, column, label, panel, row
from memlight.ui.wording.findings import moment

_LONGEST = 300


def _short(text: str) -> str:
    words = " ".join(text.split()).removeprefix("- ")
    return words if len(words) <= _LONGEST else f"{words[:_LONGEST]}…"


class ConflictingPassages(QWidget):
    moved = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._statements, self._lost, self._others = Slot(), Slot(), Slot()
        self.setLayout(column(self._others, self._lost, self._statements, gap=0))

    def show_trace(self, whole: FullTrace, words: str) -> None:
        self._show_statements(whole.conflicts)
        self._show_lost(words, whole.lost, alone=whole.ways[0].match is None)
        cards = [self._of_other_agent(each) for each in whole.of_other_agents[:1]]
        self._others.put(panel(column(*cards, margins=(0, 0, 0, 16))) if cards else None)

    def _of_other_agent(self, other: OtherAgentMatch) -> QWidget:
        title = label(_("{agent} has this, in {path}", agent=other.agent, path=other.match.path), strong=True)
        lines = column(title, label(_short(other.match.text), name="otherAgentText"), gap=3)
        copy = Button(_("Copy it here…"), partial(self.moved.emit, other.copy), name="copyHere")
        return panel(row(lines, copy, grow=0, margins=(16, 12, 12, 12)), "card")

    def _outdated(self, statement: DatedPassage) -> Button:
        choices = Choices(at=statement.place)
        repair = Repair(Action.CORRECT_PASSAGE, choices=choices)
        return Button(_("This is outdated…"), partial(self.moved.emit, repair), kind="link", name="outdated")

    def _card(self, statement: DatedPassage) -> QWidget:
        place = _("{path}, line {line}", path=statement.place.path, line=statement.place.line)
        date = label(dated(statement), scale=0.92, muted=True, name="rivalDate")
        date.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        heading = row(
            label(REACHES[statement.reach], strong=True, wrap=False, name="rivalReach"), date, grow=1
        )
        foot = row(label(place, scale=0.92, muted=True), self._outdated(statement), grow=0)
        text = label(_short(statement.place.shown), name="rivalText")
        return panel(column(heading, text, STRETCH, foot, gap=4, margins=(16, 12, 12, 8)), "card")

    def _show_statements(self, statements: tuple[DatedPassage, ...]) -> None:
        if len(statements) < 2:
            self._statements.put(
                panel(row(STRETCH, *map(self._outdated, statements), margins=(0, 0, 0, 4)))
                if statements
                else None
            )
            return
        given = sum(each.reach is Reach.ALWAYS for each in statements)
        if given == len(statements):
            sentence = _("The agent is given all of these.")
        elif given:
            sentence = _("The agent goes by what it is always given, unless it searches.")
        else:
            sentence = _("The agent is given none of these unless it searches.")
        grid = QGridLayout()
        grid.setSpacing(10)
        for index, statement in enumerate(statements):
            grid.addWidget(self._card(statement), index // 2, index % 2)
            grid.setColumnStretch(index % 2, 1)
        told = label(f"{sentence} {_('Memlight cannot tell which is true.')}", muted=True, name="rivals")
        self._statements.put(panel(column(told, grid, margins=(0, 0, 0, 16))))

    def _show_lost(self, words: str, found: tuple[LostText, ...], *, alone: bool) -> None:
        """Shows matching text that is in no file. Where it is `alone`, the trace below tells of it."""
        if not found:
            self._lost.put(None)
            return
        best = found[0]
        if alone:
            quote = label(_short(best.text), name="lostText")
            self._lost.put(
                panel(column(panel(row(quote, margins=(16, 12, 16, 12)), "card"), margins=(0, 0, 0, 16)))
            )
            return
        where = _("It was in {path}. It is still in {source}.")
        if best.at:
            where = _("It was in {path}, {when}. It is still in {source}.")
        told = where.format(
            path=best.path, when=moment(best.at) if best.at else "", source=SOURCES[best.source]
        )
        repair = Repair(Action.RESTORE_MEMORY, choices=Choices(text=words))
        lines = column(
            label(_("This is in no file any more"), strong=True),
            label(_short(best.text), name="lostText"),
            label(told, scale=0.92, muted=True),
            gap=3,
        )
        back = Button(_("Bring it back…"), partial(self.moved.emit, repair), name="bringBack")
        card = panel(row(lines, back, grow=0, margins=(16, 12, 12, 12)), "card")
        self._lost.put(panel(column(card, margins=(0, 0, 0, 16))))
