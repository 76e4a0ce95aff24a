"""Starting and stopping to track what is already in the memory files. Nothing here edits them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QDate, QLocale
from PySide6.QtWidgets import QLineEdit, QRadioButton, QWidget

from memlight.api.memory import Match
from memlight.api.records import AddQuestion, RewordQuestion, TrackDecision, Untrack
from memlight.api.report import FoundRecord
from memlight.api.request import Request
from memlight.model.language import _
from memlight.model.records import Decision, Tracked
from memlight.ui.dialogs.sheet import ask, tell
from memlight.ui.state.agent import AgentState
from memlight.ui.state.agent_list import AgentListModel
from memlight.ui.widgets.basic import column, label, named, panel
from memlight.ui.widgets.text_view import TextView


def _change(parent: QWidget, agent_list: AgentListModel, agent: AgentState, change: Request[None]) -> None:
    refused = partial(tell, parent, _("Nothing was changed"))
    agent_list.worker.start(change, lambda changed: agent_list.refresh(agent), refused)


def _spelled(reading: Decision) -> str:
    day = reading.expires
    return QLocale().toString(QDate(day.year, day.month, day.day), "d MMMM yyyy") if day else _("No date")


def track_found(parent: QWidget, agent_list: AgentListModel, agent: AgentState, found: FoundRecord) -> None:
    def track(reading: Decision) -> None:
        _change(parent, agent_list, agent, TrackDecision(agent.target, found, reading))

    if len(found.readings) == 1:
        track(found.readings[0])
        return
    options = [QRadioButton(_spelled(reading)) for reading in found.readings]
    yes = ask(
        parent,
        "whichDate",
        _("Which date is meant?"),
        TextView(_("The record"), found.text, most_lines=8),
        *options,
        yes=_("Add it"),
        then=lambda: track(found.readings[[option.isChecked() for option in options].index(True)]),
    )
    yes.setEnabled(False)
    for option in options:
        option.toggled.connect(lambda: yes.setEnabled(True))


def untrack(parent: QWidget, agent_list: AgentListModel, agent: AgentState, tracked: Tracked) -> None:
    ask(
        parent,
        "untrackDialog",
        _("Take this off the list?"),
        label(_("The agent’s files stay as they are. Memlight forgets its own copy, shown here.")),
        TextView(_("The record"), tracked.text, most_lines=8),
        yes=_("Take it off"),
        then=partial(_change, parent, agent_list, agent, Untrack(agent.target, tracked.id)),
    )


def _ask_for_question(parent: QWidget, answer: str, question: str, then: Callable[[str], object]) -> None:
    field = named(QLineEdit(question), "question", _("Your question"))
    field.setPlaceholderText(_("As you would ask it in a chat"))
    what = _(
        "Each check shows whether the answer still reaches the agent. Where no chat starts with it, "
        "OpenClaw searches for your question, as the agent would."
    )
    yes = ask(
        parent,
        "questionDialog",
        _("The agent must never forget this"),
        panel(column(label(answer.strip().removeprefix("- "), lines=True), margins=(16, 12, 16, 12)), "card"),
        column(label(_("What question does it answer?"), strong=True), field, gap=4),
        label(what, muted=True),
        yes=_("Save the question"),
        then=lambda: then(field.text()),
    )
    yes.setEnabled(bool(question.strip()))
    field.textChanged.connect(lambda text: yes.setEnabled(bool(text.strip())))
    field.setFocus()


def add_question(
    parent: QWidget,
    agent_list: AgentListModel,
    agent: AgentState,
    answer: Match,
    words: str,
    then: Callable[[], object],
) -> None:
    def save(question: str) -> None:
        _change(parent, agent_list, agent, AddQuestion(agent.target, answer, question))
        then()

    _ask_for_question(parent, answer.text, words, save)


def reword_question(parent: QWidget, agent_list: AgentListModel, agent: AgentState, tracked: Tracked) -> None:
    def save(question: str) -> None:
        _change(parent, agent_list, agent, RewordQuestion(agent.target, tracked.id, question))

    _ask_for_question(parent, tracked.text, tracked.query or "", save)
