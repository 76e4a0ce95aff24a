"""Plain editing of one file. The draft stays here until it is saved or thrown away."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from memlight.api.memory import FileText
from memlight.api.next_steps import Repair
from memlight.model.language import _
from memlight.model.plan import Choices, Draft
from memlight.model.visible import visible
from memlight.model.vocabulary import Action
from memlight.ui.dialogs.sheet import ask
from memlight.ui.widgets.basic import Button, column, label, named, row


class Editor(QWidget):
    moved = Signal(object)
    left = Signal()

    def __init__(self, file: FileText) -> None:
        super().__init__()
        self._file = file
        self._field = named(QPlainTextEdit(), "draft", file.path)
        self._field.setTabChangesFocus(True)
        self._field.setPlainText(visible(file.text.removeprefix("\ufeff")))
        self._field.document().setModified(False)
        save = Button(_("Save…"), self._save, kind="accent", name="saveDraft")
        save.setEnabled(False)
        self._field.modificationChanged.connect(save.setEnabled)
        title = label(_("Editing {path}", path=file.path), strong=True)
        advice = _("You see the changes before they are saved. What the agent writes meanwhile stays.")
        hint = label(advice, scale=0.92, muted=True)
        cancel = Button(_("Cancel"), self._leave, name="leaveDraft")
        self.setLayout(column(title, self._field, row(hint, cancel, save, grow=0)))

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Passes the focus on. With a focus proxy, Tab would never leave the editor."""
        self._field.setFocus()

    @property
    def has_changes(self) -> bool:
        return self._field.document().isModified()

    @property
    def draft(self) -> Draft:
        # The plain text would have every no-break space turned into an ordinary one.
        text = self._field.document().toRawText().replace("\u2029", "\n").replace("\u2028", "\n")
        return Draft(self._file.path, self._file.text, text)

    def _save(self) -> None:
        self.moved.emit(Repair(Action.EDIT_FILE, choices=Choices(draft=self.draft)))

    def _leave(self) -> None:
        if self.has_changes:
            title, warning = _("Throw away your changes?"), label(_("They have not been saved."))
            window = self.window()
            ask(window, "discard", title, warning, yes=_("Throw away"), then=self.left.emit, loses=True)
        else:
            self.left.emit()
