"""Which memory files the index covers, and on request how many passages a search really returns."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from memlight.api.coverage import Covered, Sampled, SampleSearch, ShowCoverage, Status
from memlight.model.language import _, ngettext
from memlight.model.visible import one_line
from memlight.ui.agent import Agent
from memlight.ui.board import Board
from memlight.ui.dialogs.sheet import Sheet, ask
from memlight.ui.icons import shape_icon
from memlight.ui.looks import Shape
from memlight.ui.text_view import TextView
from memlight.ui.theme import colours
from memlight.ui.widgets import Button, Part, SearchBox, label, plain_tip, row

_TITLE = _("Coverage: what search can reach")
_SAMPLES = 10
_STATUSES = {
    Status.CURRENT: (_("Current"), Shape.PASS_PREDICTED),
    Status.CHANGED: (_("Changed since"), Shape.FAIL_PREDICTED),
    Status.NEVER_INDEXED: (_("Never indexed"), Shape.FAIL_PREDICTED),
    Status.IGNORED: (_("Ignored"), Shape.WARN_PREDICTED),
    Status.UNREADABLE: (_("Unreadable"), Shape.UNKNOWN),
}
_COLUMNS = (_("State"), _("File"), _("Why"))
_ROOT = QModelIndex()
Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole


class CoverageModel(QAbstractTableModel):
    def __init__(self, files: Sequence[Covered], parent: QWidget) -> None:
        super().__init__(parent)
        self._all = self._shown = files
        self._icons = {status: shape_icon(shape) for status, (_word, shape) in _STATUSES.items()}

    def narrow(self, words: str) -> None:
        """Here rather than in a proxy model, which would call into Python for every row."""
        wanted = words.strip().casefold()
        self.beginResetModel()
        self._shown = [file for file in self._all if wanted in file.path.casefold()]
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self._shown)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(_COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> object:
        return (
            _COLUMNS[section]
            if role == Role.DisplayRole and orientation is Qt.Orientation.Horizontal
            else None
        )

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        file, place = self._shown[index.row()], index.column()
        if role == Role.DisplayRole:
            return one_line((_STATUSES[file.status][0], file.path, file.why)[place])
        if role == Role.DecorationRole and place == 0:
            return self._icons[file.status]
        if role == Role.ForegroundRole and place == 2:
            return QColor(colours().muted)
        return plain_tip(file.path, file.why) if role == Role.ToolTipRole else None


def coverage_table(files: Sequence[Covered]) -> tuple[QTableView, CoverageModel]:
    view = QTableView()
    model = CoverageModel(files, view)
    view.setObjectName("files")
    view.setAccessibleName(_("Memory files"))
    view.setModel(model)
    view.setShowGrid(False)
    view.setWordWrap(False)
    view.setTabKeyNavigation(False)
    view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
    metrics, rows, columns = view.fontMetrics(), view.verticalHeader(), view.horizontalHeader()
    rows.hide()
    rows.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
    rows.setDefaultSectionSize(metrics.height() + 14)
    columns.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    columns.setHighlightSections(False)
    columns.setStretchLastSection(True)
    columns.resizeSection(0, max(metrics.horizontalAdvance(word) for word, _shape in _STATUSES.values()) + 56)
    columns.resizeSection(1, 17 * metrics.height())
    return view, model


class CoverageDialog(Sheet):
    def __init__(self, parent: QWidget, board: Board, agent: Agent) -> None:
        super().__init__(parent, "coverageDialog", _TITLE, width=860)
        self._board, self._target = board, agent.target
        self._load()
        self.fit(600)

    def _load(self) -> None:
        self.work(
            self._board.worker,
            ShowCoverage(self._target),
            lambda found: self._show(found.files, found.privacy),
            partial(self.say_stopped, _("The coverage is unknown")),
        )

    def _show(self, files: tuple[Covered, ...], notice: str | None) -> None:
        current = Counter(file.status for file in files)[Status.CURRENT]
        summary = ngettext(
            "The index has {current:,} of {n:,} memory file as it is now.",
            "The index has {current:,} of {n:,} memory files as they are now.",
            len(files),
        ).format(current=current, n=len(files))
        self.set_heading(_TITLE)
        view, model = coverage_table(files)
        box = SearchBox(_("Filter by file name"))
        box.setObjectName("filter")
        box.textChanged.connect(model.narrow)
        box.downward.connect(view.setFocus)
        self.set_page(row(label(summary, name="summary"), box, grow=0), view, fill=True)
        test = Button(_("Test with sample passages…"), partial(self._ask, notice), name="sample")
        test.setEnabled(bool(current))
        self.set_buttons(self.cancel_button(_("Close")), left=test)

    def _ask(self, notice: str | None) -> None:
        what = _("Memlight picks up to {n} lines from the indexed files, and has OpenClaw search for each.")
        lines = (what.format(n=_SAMPLES), notice or _("The words stay on this computer."))
        title = _("Before testing the search")
        ask(self, "privacy", title, label(" ".join(lines)), yes=_("Start the test"), then=self._sample)

    def _sample(self) -> None:
        self.work(
            self._board.worker,
            SampleSearch(self._target, _SAMPLES),
            self._show_sampled,
            lambda message: self.say_stopped(_("The search was not tested"), message, self._back()),
        )

    def _back(self) -> Button:
        return Button(_("Back to the files"), self._load, name="back")

    def _show_sampled(self, result: Sampled) -> None:
        title = ngettext(
            "Search returned {found} of {n} passage", "Search returned {found} of {n} passages", result.tried
        ).format(found=result.returned, n=result.tried)
        parts: list[Part] = []
        if result.missed:
            place = _("{path}, line {match.start_line}:\n{match.text}")
            missed = "\n\n".join(place.format(path=one_line(each.path), match=each) for each in result.missed)
            parts.append(TextView(_("Not returned"), missed, name="missed"))
            intro = _("These were not returned. To learn why, type their words at the top of the window.")
        else:
            intro = _("Each was searched for by its own words, and came back at its own file and lines.")
        self.set_heading(title, intro, Shape.WARN if result.missed else Shape.PASS)
        self.set_page(*parts, fill=bool(parts))
        self.set_buttons(self.cancel_button(_("Close")), left=self._back())
