"""Two folders side by side, file by file, with a choice for each conflict."""

from msgspec import structs
from PySide6.QtCore import QSize
from PySide6.QtWidgets import QHeaderView, QRadioButton, QTreeWidget, QTreeWidgetItem

from memlight.model.language import _
from memlight.model.plan import Choices, ComparedFile, FolderReview, Form, Relation, Resolution
from memlight.model.visible import one_line
from memlight.ui.repair.forms import FormView
from memlight.ui.widgets.basic import STRETCH, column, label, named, panel, row
from memlight.ui.widgets.text_view import MARKED, TextView

_RELATIONS = {  # in the order of the list: what needs a choice comes first
    Relation.DIFFERENT: _("Different"),
    Relation.ONLY_THERE: _("Only in the other folder"),
    Relation.ONLY_HERE: _("Only in the agent’s folder"),
    Relation.SAME: _("The same in both"),
}
_RESOLUTIONS = {
    Resolution.KEEP_BOTH: _("Keep both"),
    Resolution.TAKE_THERE: _("Take the other folder’s"),
    Resolution.KEEP_HERE: _("Keep the agent’s"),
}


class FolderReviewView(FormView):
    def __init__(self, form: FolderReview) -> None:
        super().__init__()
        self._form = form
        order = list(_RELATIONS)
        self._files = sorted(form.files, key=lambda file: order.index(file.relation))
        self._chosen = {file.path: file.resolution for file in form.files if file.resolution}
        line = self.fontMetrics().height()
        self._list = named(QTreeWidget(), "files", _("Files in the two folders"))
        self._list.setHeaderLabels([_("File"), _("Comparison"), _("What happens")])
        self._list.setRootIsDecorated(False)
        self._list.setUniformRowHeights(True)
        self._list.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self._list.setFixedHeight((min(len(self._files), 4) + 1) * (line + 10) + 18)
        for file in self._files:
            item = QTreeWidgetItem([one_line(file.path), _RELATIONS[file.relation], self._fate(file)])
            item.setSizeHint(0, QSize(0, line + 10))
            self._list.addTopLevelItem(item)
        self._options = {resolution: QRadioButton(text) for resolution, text in _RESOLUTIONS.items()}
        for resolution, option in self._options.items():
            option.setObjectName(resolution)
            option.clicked.connect(self._resolve)
        self._conflict = panel(
            row(label(_("For this file:"), wrap=False), *self._options.values(), STRETCH, gap=14)
        )
        self._there = TextView(_("The file in the other folder"), name="there")
        self._here = TextView(_("The file in the agent’s folder"), name="here")
        sides = row(gap=12)
        for title, folder, view in (
            (_("The other folder"), form.there, self._there),
            (_("The agent’s folder from now on"), form.here, self._here),
        ):
            view.setFixedHeight(8 * line)
            where = label(str(folder), scale=0.92, muted=True)
            sides.addLayout(column(label(title, strong=True), where, STRETCH, view, gap=3), 1)
        self.setLayout(column(self._list, self._conflict, sides, gap=10))
        self._conflict.hide()
        self._list.currentItemChanged.connect(self._compare)
        if first := self._list.topLevelItem(0):
            self._list.setCurrentItem(first)

    def answer(self, choices: Choices) -> Choices:
        return structs.replace(choices, resolutions=dict(self._chosen))

    def take(self, form: Form) -> bool:
        def compared(review: FolderReview) -> object:
            return review.here, review.there, [(f.path, f.relation, f.here, f.there) for f in review.files]

        return isinstance(form, FolderReview) and compared(form) == compared(self._form)

    def _fate(self, file: ComparedFile) -> str:
        if file.path in self._chosen:
            return _RESOLUTIONS[self._chosen[file.path]]
        return _("Copied") if file.relation is Relation.ONLY_THERE else _("Stays as it is")

    def _current(self) -> ComparedFile:
        return self._files[self._list.currentIndex().row()]

    def _compare(self) -> None:
        file = self._current()
        self._conflict.setVisible(bool(self._chosen))
        self._conflict.setEnabled(file.path in self._chosen)
        if file.path in self._chosen:
            self._options[self._chosen[file.path]].setChecked(True)
        for view, text, other, absent in (
            (self._there, file.there, file.here, Relation.ONLY_HERE),
            (self._here, file.here, file.there, Relation.ONLY_THERE),
        ):
            nothing = _("Not in this folder.") if file.relation is absent else _("No text to show.")
            view.setPlaceholderText(nothing)
            view.show_text(text or "")
            if text and other:
                shared = set(other.split("\n"))
                view.shade((n for n, line in enumerate(text.split("\n"), 1) if line not in shared), MARKED)

    def _resolve(self) -> None:
        file = self._current()
        self._chosen[file.path] = next(
            choice for choice, option in self._options.items() if option.isChecked()
        )
        if item := self._list.currentItem():
            item.setText(2, self._fate(file))
        self.changed.emit()
