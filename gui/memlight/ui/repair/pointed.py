"""The passage that a repair is about."""

from memlight.model.language import _
from memlight.model.plan import Choices, Form, Pointed
from memlight.ui.repair.forms import FormView
from memlight.ui.widgets.basic import column, label
from memlight.ui.widgets.text_view import TextView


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
