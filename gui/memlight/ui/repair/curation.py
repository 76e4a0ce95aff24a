"""Ticking the sections of MEMORY.md that move to a note, beside the text and a live gauge."""

from msgspec import structs
from PySide6.QtWidgets import QListWidgetItem

from memlight.model.language import _
from memlight.model.plan import Choices, Curation, Form
from memlight.ui.repair.forms import KEY, FormView, TickList, same_options
from memlight.ui.widgets.basic import column, label, row
from memlight.ui.widgets.cut_map import Meters
from memlight.ui.widgets.text_view import MARKED, REMOVED, TextView


class CurationView(FormView):
    def __init__(self, form: Curation) -> None:
        super().__init__()
        self._form = form
        self._moving: set[int] = set()
        proposed_first = sorted(form.sections.options, key=lambda each: each.key not in form.sections.chosen)
        self._ticks = TickList(structs.replace(form.sections, options=tuple(proposed_first)), one_row=True)
        self._text = TextView("MEMORY.md", form.now.text, name="cutText")
        self._text.shade(form.now.lost_lines, REMOVED)
        self._text.go_to(min(form.now.lost_lines, default=1))
        self._meters = Meters(_("It will fit"))
        self._ticks.itemChanged.connect(self.changed)
        self._ticks.currentItemChanged.connect(self._reveal)
        both = row(gap=12)
        for part, share in ((self._ticks, 1), (self._text, 1)):
            part.setFixedHeight(20 * self.fontMetrics().height())
            both.addWidget(part, share)
        legend = label(_("Red: cut today. Blue: moves to the note."), scale=0.92, muted=True, wrap=False)
        heading = row(label(form.sections.prompt, strong=True), legend, grow=0)
        self.setLayout(column(self._meters, 4, heading, both))
        self.take(form)
        self._ticks.setCurrentRow(0)

    def answer(self, choices: Choices) -> Choices:
        return structs.replace(choices, many=self._ticks.ticked())

    def take(self, form: Form) -> bool:
        if not (isinstance(form, Curation) and form.now == self._form.now):
            return False
        if not same_options(form.sections, self._form.sections):
            return False
        self._meters.show_map(form.then)
        spans = (form.lines[key] for key in form.sections.chosen if key in form.lines)
        moving = {line for first, last in spans for line in range(first, last + 1)}
        if form.sections.chosen - form.lines.keys():
            moving |= form.repeats
        staying = self._moving - moving
        self._text.shade(staying - form.now.lost_lines, None)
        self._text.shade(staying & form.now.lost_lines, REMOVED)
        self._text.shade(moving - self._moving, MARKED)
        self._moving = moving
        return True

    def _reveal(self, item: QListWidgetItem | None) -> None:
        if item and (span := self._form.lines.get(item.data(KEY))):
            self._text.go_to(span[0])
