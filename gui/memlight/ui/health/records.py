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
from memlight.ui.widgets.basic import STRETCH, Button, Part, Slot, column, label, panel, plain_tip, row, rule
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
        parts: list[Part] = []
        for record in records[: self._shown]:
            parts += [
                rule(),
                self._tracked(record) if isinstance(record, RecordRow) else self._untracked(record),
            ]
        if (hidden := len(records) - self._shown) > 0:
            more = Button(_("Show more ({n} left)", n=hidden), self._show_more, kind="link", name="more")
            parts += [rule(), row(more, STRETCH, margins=(10, 6, 10, 6))]
        self._hint.setVisible(not records)
        self._list.put(panel(column(*parts[1:], gap=0), "card") if records else None)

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
                menu.addAction(text, partial(self.moved.emit, Repair(action, tracked.id))).setObjectName(
                    action
                )
        menu.addAction(_("Stop tracking…"), partial(self.untrack_wanted.emit, tracked)).setObjectName(
            "untrack"
        )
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
        words = column(
            label(found.id, strong=True),
            label(f"{where} {found.problem or ''}", scale=0.92, muted=True),
            gap=3,
        )
        track = Button(_("Track"), partial(self.track_wanted.emit, found), name=f"track-{found.id}")
        track.setAccessibleName(_("Track {record}", record=found.id))
        track.setEnabled(bool(found.readings))
        return panel(row(words, track, grow=0, margins=(16, 12, 16, 12)))
