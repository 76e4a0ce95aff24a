"""Puts the owner's question to a fresh session, and shows the answer beside the one from before a change."""

from collections.abc import Callable

from PySide6.QtWidgets import QLayout, QLineEdit, QWidget

from memlight.api.chats import AgentAnswer, AskAgent, EstimateQuestion
from memlight.model.language import _
from memlight.ui.dialogs.sheet import Sheet
from memlight.ui.state.agent_list import AgentListModel
from memlight.ui.widgets.basic import STRETCH, column, label, panel, row
from memlight.ui.widgets.chat_story import MARGINS


def _answer(title: str, reply: AgentAnswer, name: str) -> QWidget:
    text = label(reply.text or _("It gave no answer."), lines=True, name=name)
    how = label(reply.how, scale=0.92, muted=True, name=f"{name}How")
    return panel(column(label(title, strong=True), text, STRETCH, how, margins=MARGINS), "card")


class AskDialog(Sheet):
    def __init__(
        self,
        parent: QWidget,
        agent_list: AgentListModel,
        asked: AskAgent,
        before: AgentAnswer | None,
        answered: Callable[[AgentAnswer], object],
    ) -> None:
        super().__init__(parent, "askAgent", _("Ask the agent"), width=680)
        self._agent_list, self._asked, self._before, self._answered = agent_list, asked, before, answered
        self.work(agent_list.worker, EstimateQuestion(asked.target, asked.note), self._show_form, self._stop)
        self.fit(320)

    def _stop(self, message: str) -> None:
        self.say_stopped(_("The agent could not be asked"), message)
        self.fit()

    def _show_form(self, price: tuple[str, ...]) -> None:
        field = QLineEdit(self._before.question if self._before else self._asked.question)
        field.setObjectName("question")
        field.setAccessibleName(_("Your question"))
        hint = label(_("Ask as you would in a chat, and leave the answer out."), scale=0.92, muted=True)
        notes = panel(column(*(label(each, name="note") for each in price), gap=6, margins=MARGINS), "notice")
        self.set_page(column(label(_("Your question"), strong=True), field, hint, gap=4), notes)
        yes = self.offer(_("Ask"), lambda: self._ask(field.text()))
        yes.setEnabled(bool(field.text().strip()))
        field.textChanged.connect(lambda text: yes.setEnabled(bool(text.strip())))
        self.fit()
        field.setFocus()

    def _ask(self, question: str) -> None:
        request = AskAgent(self._asked.target, question, self._asked.note)
        self.work(self._agent_list.worker, request, self._show_answer, self._stop)

    def _show_answer(self, reply: AgentAnswer) -> None:
        self._answered(reply)
        self.set_heading(_("What the agent answers"), f"“{reply.question}”")
        answers: QLayout = row(_answer(_("In a new chat"), reply, "answer"))
        if self._before and self._before.question == reply.question:
            answers = row(
                _answer(_("Before"), self._before, "before"), _answer(_("Now"), reply, "answer"), gap=12
            )
            for place in (0, 1):
                answers.setStretch(place, 1)
        self.set_page(answers)
        self.set_buttons(self.cancel_button(_("Done")))
        self.fit()
