"""The tracked records, each with its own row of lights, and those that were found but are not tracked."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from memlight.api.next_steps import Repair
from memlight.api.report import FoundRecord, RecordRow
from memlight.model.catalogue import LAYERS
from memlight.model.language import _
from memlight.model.records import Tracked
from memlight.model.vocabulary import Action
from memlight.ui.widgets.basic import STRETCH, Button, Part, Slot, card, column, label, panel, plain_tip, row
from memlight.ui.widgets.disclosure import more_row
from memlight.ui.widgets.shapes import ShapeView
from memlight.ui.widgets.text_view import diff_view
from memlight.ui.wording.findings import shape_of, spoken

_AT_A_TIME = 8


def _looks(record: RecordRow) -> tuple[object, ...]:
    return (record.tracked, record.location, record.diff, *map(spoken, record.findings))


class Records(QWidget):
    moved = Signal(object)
    track_wanted = Signal(FoundRecord)
    untrack_wanted = Signal(Tracked)

    def __init__(self) -> None:
        super().__init__()
        self._rows: tuple[RecordRow, ...] = ()
        self._found: tuple[FoundRecord, ...] = ()
        self._shown = _AT_A_TIME
        self._list = Slot()
        self._hint = label(
            _("Track a decision or a passage, and every check proves that the agent still has it."),
            muted=True,
        )
        add = Button(_("Add a decision…"), partial(self.moved.emit, Repair(Action.SAVE_RECORD)), kind="link")
        add.setObjectName("addDecision")
        self.track_passage = Button(_("Track a passage…"), kind="link", name="trackPassage")
        heading = row(label(_("What you track"), scale=1.1, strong=True), add, self.track_passage, grow=0)
        self.setLayout(column(heading, self._hint, self._list, gap=6))

    def show_rows(self, rows: tuple[RecordRow, ...]) -> None:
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
        self._hint.setVisible(not records)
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
        untrack = partial(self.untrack_wanted.emit, tracked)
        menu.addAction(_("Stop tracking…"), untrack).setObjectName("untrack")
        change.setMenu(menu)
        lights: list[Part] = []
        for finding in record.findings:
            name = label(LAYERS[finding.layer].title, scale=0.92, muted=True, wrap=False)
            light = panel(row(ShapeView(16, shape_of(finding)), name, gap=5))
            light.setToolTip(plain_tip(spoken(finding)))
            name.setAccessibleName(spoken(finding))
            lights.append(light)
        where = label(f"{tracked.id} · {record.location or _('not on disk')}", scale=0.92, muted=True)
        words = column(label(title, strong=True), where, 4, row(*lights, STRETCH, gap=16), gap=3)
        parts: list[Part] = [row(words, change, grow=0)]
        if record.diff:
            parts.append(diff_view(_("What changed in it"), record.diff, 8))
        return panel(column(*parts, margins=(16, 12, 12, 12)))

    def _untracked(self, found: FoundRecord) -> QWidget:
        where = _("Found in {path}, line {line}. Not tracked yet.", path=found.path, line=found.line)
        detail = label(f"{where} {found.problem or ''}", scale=0.92, muted=True)
        words = column(label(found.id, strong=True), detail, gap=3)
        track = Button(_("Track"), partial(self.track_wanted.emit, found), name=f"track-{found.id}")
        track.setAccessibleName(_("Track {record}", record=found.id))
        track.setEnabled(bool(found.readings))
        return panel(row(words, track, grow=0, margins=(16, 12, 16, 12)))
