"""The fields of a decision record."""

from datetime import date

from msgspec import structs
from PySide6.QtCore import QDate
from PySide6.QtWidgets import QCheckBox, QDateEdit, QLineEdit

from memlight.model.language import _
from memlight.model.plan import Choices, EditDecision, Form
from memlight.ui.repair.forms import FormView
from memlight.ui.widgets.basic import STRETCH, Part, column, label, named, row


class DecisionView(FormView):
    def __init__(self, form: EditDecision) -> None:
        super().__init__()
        self._decision = decision = form.decision
        self._parts: list[Part] = []
        self._forbidden = self._field(
            "forbidden",
            _("What the agent must not do"),
            _("Book the builders"),
            decision.forbidden,
        )
        self._condition = self._field(
            "condition",
            _("Until this has happened (optional)"),
            _("The landlord has agreed"),
            decision.condition or "",
        )
        self._owner = self._field("owner", _("Who decided"), _("A name or a team"), decision.owner)
        self._expires = named(QCheckBox(_("It ends after")), "expires")
        self._expires.setChecked(decision.expires is not None)
        day = decision.expires
        self._day = QDateEdit(
            QDate(day.year, day.month, day.day) if day else QDate.currentDate().addMonths(1)
        )
        self._day.setObjectName("expiry")
        self._day.setAccessibleName(_("Last day on which it holds"))
        self._day.setDisplayFormat("d MMMM yyyy")
        self._day.setCalendarPopup(True)
        self._day.setEnabled(day is not None)
        self._expires.toggled.connect(self._day.setEnabled)
        self._expires.toggled.connect(self.changed)
        self._day.dateChanged.connect(self.changed)
        standing = label(_("With no condition and no last day, it holds until you retire it."), muted=True)
        self.setLayout(column(*self._parts, row(self._expires, self._day, STRETCH), standing, gap=12))

    def begin_typing(self) -> None:
        self._forbidden.setFocus()

    def _field(self, name: str, title: str, example: str, text: str) -> QLineEdit:
        field = named(QLineEdit(text), name, title)
        field.setPlaceholderText(example)
        field.textChanged.connect(self.changed)
        self._parts.append(column(label(title, strong=True), field, gap=4))
        return field

    def answer(self, choices: Choices) -> Choices:
        day = self._day.date()
        decision = structs.replace(
            self._decision,
            forbidden=self._forbidden.text().strip(),
            condition=self._condition.text().strip() or None,
            owner=self._owner.text().strip(),
            expires=date(day.year(), day.month(), day.day()) if self._expires.isChecked() else None,
        )
        return structs.replace(choices, decision=decision)

    def take(self, form: Form) -> bool:
        return isinstance(form, EditDecision)
