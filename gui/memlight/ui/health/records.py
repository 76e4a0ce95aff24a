"""The tracked records, each with its own row of lights, and those that were found but are not tracked."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from memlight.api.next_steps import Repair
from memlight.api.report import FoundRecord, RecordRow
from memlight.model.catalogue import LAYERS
from memlight.model.findings import Finding
from memlight.model.language import _
from memlight.model.records import Tracked
from memlight.model.vocabulary import Action
from memlight.ui.widgets.basic import (
    STRETCH,
    Button,
    Part,
    Slot,
    card,
    column,
    label,
    panel,
    plain_tip,
    row,
    say,
)
from memlight.ui.widgets.disclosure import more_row
from memlight.ui.widgets.shapes import ShapeView
from memlight.ui.widgets.text_view import diff_view
from memlight.ui.wording.findings import shape_of, spoken

_AT_A_TIME = 8
_HINT = _("Add a question or a decision, and every check shows whether the agent still has it.")


def _looks(record: RecordRow) -> tuple[object, ...]:
    return (record.tracked, record.location, record.diff, record.last_answer, *map(spoken, record.findings))


def _question(record: RecordRow, arrival: Finding) -> list[Part]:
    answer = " ".join(record.tracked.text.split()).removeprefix("- ")[:400]
    status = row(
        ShapeView(16, shape_of(arrival)), label(record.sentence, scale=0.92, muted=True), gap=6, grow=1
    )
    said = [label(record.last_answer, scale=0.92, name="lastAnswer")] if record.last_answer else []
    return [*([label(answer)] if record.tracked.query else []), 4, status, *said]


def _decision(record: RecordRow) -> list[Part]:
    lights: list[Part] = []
    for finding in record.findings:
        name = label(LAYERS[finding.layer].title, scale=0.92, muted=True, wrap=False)
        light = panel(row(ShapeView(16, shape_of(finding)), name, gap=5))
        light.setToolTip(plain_tip(spoken(finding)))
        name.setAccessibleName(spoken(finding))
        lights.append(light)
    where = _("In {path}", path=record.location) if record.location else _("In none of the agent’s files")
    return [label(where, scale=0.92, muted=True), 4, row(*lights, STRETCH, gap=16)]


class Records(QWidget):
    moved = Signal(object)
    track_wanted = Signal(FoundRecord)
    reword_wanted = Signal(Tracked)
    untrack_wanted = Signal(Tracked)

    def __init__(self) -> None:
        super().__init__()
        self._rows: tuple[RecordRow, ...] = ()
        self._found: tuple[FoundRecord, ...] = ()
        self._shown = _AT_A_TIME
        self._list = Slot()
        self._hint = label(_HINT, muted=True, name="questionsSummary")
        add = Button(_("Add a decision…"), partial(self.moved.emit, Repair(Action.SAVE_RECORD)), kind="link")
        add.setObjectName("addDecision")
        self.add_question = Button(_("Add a question…"), kind="link", name="addQuestion")
        heading = row(
            label(_("What it must never forget"), scale=1.1, strong=True), self.add_question, add, grow=0
        )
        self.setLayout(column(heading, self._hint, self._list, gap=6))

    def show_rows(self, rows: tuple[RecordRow, ...], summary: str = "") -> None:
        say(self._hint, summary if rows else _HINT)
        if list(map(_looks, rows)) != list(map(_looks, self._rows)):
            self._rows = rows
            self._rebuild()

    def show_found(self, found: tuple[FoundRecord, ...]) -> None:
        if found != self._found:
            self._found = found
            self._rebuild()

    def _show_more(self) -> None:
        self._shown += _AT_A_TIME
        self._rebuild()

    def _rebuild(self) -> None:
        records: list[RecordRow | FoundRecord] = [*self._rows, *self._found]
        rows = [
            self._tracked(record) if isinstance(record, RecordRow) else self._untracked(record)
            for record in records[: self._shown]
        ]
        more = more_row(len(records) - self._shown, self._show_more)
        self._list.put(card([*rows, *more]) if records else None)

    def _tracked(self, record: RecordRow) -> QWidget:
        tracked, title = record.tracked, record.tracked.title
        change = Button(_("Change…"), kind="link", name=f"record-{tracked.id}")
        change.setAccessibleName(_("Change {record}", record=title))
        menu = QMenu(change)
        if tracked.decision:
            for text, action in (
                (_("Edit…"), Action.SAVE_RECORD),
                (_("Renew…"), Action.RENEW_RECORD),
                (_("Retire…"), Action.RETIRE_RECORD),
            ):
                repair = partial(self.moved.emit, Repair(action, tracked.id))
                menu.addAction(text, repair).setObjectName(action)
        else:
            reword = partial(self.reword_wanted.emit, tracked)
            menu.addAction(_("Change the question…"), reword).setObjectName("reword")
        untrack = partial(self.untrack_wanted.emit, tracked)
        menu.addAction(_("Take it off the list…"), untrack).setObjectName("untrack")
        change.setMenu(menu)
        below = _question(record, record.arrival) if record.arrival else _decision(record)
        words = column(label(title, strong=True), *below, gap=3)
        parts: list[Part] = [row(words, change, grow=0)]
        if record.diff:
            parts.append(diff_view(_("What changed in it"), record.diff, 8))
        return panel(column(*parts, margins=(16, 12, 12, 12)))

    def _untracked(self, found: FoundRecord) -> QWidget:
        where = _("Found in {path}. Not on the list yet.", path=found.path)
        detail = label(f"{where} {found.problem or ''}", scale=0.92, muted=True)
        title = found.readings[0].rule if found.readings else _("An incomplete decision")
        words = column(label(title, strong=True), detail, gap=3)
        track = Button(_("Add it"), partial(self.track_wanted.emit, found), name=f"track-{found.id}")
        track.setAccessibleName(_("Add {record}", record=title))
        track.setEnabled(bool(found.readings))
        return panel(row(words, track, grow=0, margins=(16, 12, 16, 12)))
