"""A few sentences that the owner types or confirms."""

from msgspec import structs
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

from memlight.model.plan import Choices, EditText, Form
from memlight.ui.repair.forms import FormView
from memlight.ui.widgets import column, label


class EditTextView(FormView):
    def __init__(self, form: EditText) -> None:
        super().__init__()
        self._field = QPlainTextEdit(form.text)
        self._field.setObjectName("text")
        self._field.setAccessibleName(form.prompt)
        self._field.setTabChangesFocus(True)
        self._field.setFixedHeight(4 * self.fontMetrics().height() + 20)
        self._field.moveCursor(QTextCursor.MoveOperation.End)
        self._field.textChanged.connect(self.changed)
        self.setLayout(column(label(form.prompt, strong=True), self._field, gap=4))

    def begin_typing(self) -> None:
        """Not a focus proxy, with which Tab would skip the forms above this one."""
        self._field.setFocus()

    def answer(self, choices: Choices) -> Choices:
        return structs.replace(choices, text=self._field.toPlainText())

    def take(self, form: Form) -> bool:
        return isinstance(form, EditText)
