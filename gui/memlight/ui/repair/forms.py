"""The base of a repair's forms, and the simple ones: choices, ticks, a passage and a text field."""

from functools import partial

from msgspec import structs
from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QPlainTextEdit, QRadioButton, QWidget

from memlight.model.language import _
from memlight.model.plan import Choices, EditText, Form, PickMany, PickOne, Pointed
from memlight.model.visible import one_line
from memlight.ui.widgets.basic import Button, Part, column, label, no_mnemonic, panel, plain_tip, row
from memlight.ui.widgets.text_view import TextView

KEY = Qt.ItemDataRole.UserRole


class FormView(QWidget):
    """The base of forms. One outlives each plan with the same question, so typing is undisturbed."""

    changed = Signal()

    def answer(self, choices: Choices) -> Choices:
        raise NotImplementedError

    def take(self, form: Form) -> bool:
        """Shows what follows from the latest plan. False when `form` asks another question."""
        raise NotImplementedError


def same_options(first: PickOne | PickMany, second: PickOne | PickMany) -> bool:
    return (first.prompt, first.options) == (second.prompt, second.options)


class PickOneView(FormView):
    def __init__(self, form: PickOne) -> None:
        super().__init__()
        self._form = form
        self._buttons: dict[str, QRadioButton] = {}
        parts: list[Part] = []
        for option in form.options:
            button = self._buttons[option.key] = QRadioButton(no_mnemonic(option.label))
            button.setObjectName(f"option-{option.key}")
            button.setMinimumWidth(1)
            button.setToolTip(plain_tip(option.label))
            button.setAccessibleDescription(option.detail)
            button.setChecked(option.key == form.chosen)
            button.setEnabled(not option.locked)
            button.clicked.connect(self.changed)
            parts.append(button)
            if option.detail:
                parts.append(column(label(option.detail, scale=0.92, muted=True), margins=(31, 0, 0, 4)))
        self.setLayout(column(label(form.prompt, strong=True), 4, *parts, gap=0))

    def answer(self, choices: Choices) -> Choices:
        one = next((key for key, button in self._buttons.items() if button.isChecked()), None)
        # Answers about the files of one folder say nothing about those of another.
        return structs.replace(choices, one=one, resolutions={})

    def take(self, form: Form) -> bool:
        return isinstance(form, PickOne) and same_options(form, self._form)


class TickList(QListWidget):
    def __init__(self, form: PickMany, *, one_row: bool = False) -> None:
        super().__init__()
        self.setObjectName("ticks")
        self.setAccessibleName(form.prompt)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle if one_row else Qt.TextElideMode.ElideRight)
        for option in form.options:
            texts = map(one_line, filter(None, (option.label, option.detail)))
            item = QListWidgetItem(("  ·  " if one_row else "\n").join(texts), self)
            lines = 2 if option.detail and not one_row else 1
            item.setSizeHint(QSize(0, lines * self.fontMetrics().height() + 12))
            item.setData(KEY, option.key)
            item.setToolTip(plain_tip(option.label, option.detail))
            item.setCheckState(
                Qt.CheckState.Checked if option.key in form.chosen else Qt.CheckState.Unchecked
            )
            if option.locked:
                item.setFlags(Qt.ItemFlag.NoItemFlags)

    def ticked(self) -> frozenset[str]:
        items = map(self.item, range(self.count()))
        return frozenset(item.data(KEY) for item in items if item.checkState() is Qt.CheckState.Checked)


class PickManyView(FormView):
    def __init__(self, form: PickMany) -> None:
        super().__init__()
        self._form = form
        self._ticks = TickList(form)
        lines = sum(2 if option.detail else 1 for option in form.options[:5])
        self._ticks.setFixedHeight(lines * self.fontMetrics().height() + 12 * len(form.options[:5]) + 12)
        self._ticks.itemChanged.connect(self.changed)
        self._count = label(scale=0.92, muted=True, name="tickCount")
        self._ticks.itemChanged.connect(self._show_count)
        self._show_count()
        every = Button(_("Tick all"), partial(self._tick_all, Qt.CheckState.Checked), kind="link", name="all")
        none = Button(
            _("Tick none"), partial(self._tick_all, Qt.CheckState.Unchecked), kind="link", name="none"
        )
        below = panel(row(self._count, every, none, grow=0))
        self.setLayout(column(label(form.prompt, strong=True), self._ticks, below))
        below.setVisible(len(form.options) > 2)

    def _show_count(self) -> None:
        self._count.setText(
            _("{n:,} of {all:,} ticked", n=len(self._ticks.ticked()), all=self._ticks.count())
        )

    def _tick_all(self, state: Qt.CheckState) -> None:
        with QSignalBlocker(self._ticks):
            for index, option in enumerate(self._form.options):
                if not option.locked:
                    self._ticks.item(index).setCheckState(state)
        self._show_count()
        self.changed.emit()

    def answer(self, choices: Choices) -> Choices:
        return structs.replace(choices, many=self._ticks.ticked())

    def take(self, form: Form) -> bool:
        return isinstance(form, PickMany) and same_options(form, self._form)


class PointedView(FormView):
    def __init__(self, form: Pointed) -> None:
        super().__init__()
        self._form = form
        if place := form.place:
            title = _("In {path}, line {line}", path=place.path, line=place.line)
            quote = TextView(title, place.shown, most_lines=6, name="pointed")
            self.setLayout(column(label(title, strong=True), quote, gap=4))

    def answer(self, choices: Choices) -> Choices:
        return choices

    def take(self, form: Form) -> bool:
        return form == self._form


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
