"""Words or a few sentences that the owner types or confirms."""

from msgspec import structs
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit

from memlight.model.plan import Choices, EditText, Form
from memlight.ui.repair.forms import FormView
from memlight.ui.widgets.basic import column, label


class EditTextView(FormView):
    def __init__(self, form: EditText) -> None:
        super().__init__()
        self._form = form
        self._field = QLineEdit(form.text) if form.one_line else self._box(form.text)
        self._field.setObjectName(form.field)
        self._field.setAccessibleName(form.prompt)
        self._field.textChanged.connect(self.changed)
        self.setLayout(column(label(form.prompt, strong=True), self._field, gap=4))

    def _box(self, text: str) -> QPlainTextEdit:
        box = QPlainTextEdit(text)
        box.setTabChangesFocus(True)
        box.setFixedHeight(4 * self.fontMetrics().height() + 20)
        box.moveCursor(QTextCursor.MoveOperation.End)
        return box

    def begin_typing(self) -> None:
        """Focuses the text. With a focus proxy, Tab would skip the forms above this one."""
        self._field.setFocus()

    def answer(self, choices: Choices) -> Choices:
        typed = self._field.text() if isinstance(self._field, QLineEdit) else self._field.toPlainText()
        return structs.replace(choices, **{self._form.field: typed})

    def take(self, form: Form) -> bool:
        return isinstance(form, EditText) and form.field == self._form.field
