"""Starting and stopping to track what is already in the memory files. Nothing here edits them."""

from functools import partial

from PySide6.QtCore import QDate, QLocale
from PySide6.QtWidgets import QRadioButton, QWidget

from memlight.api.memory import Match
from memlight.api.records import TrackDecision, TrackPassage, Untrack
from memlight.api.report import FoundRecord
from memlight.api.request import Request
from memlight.model.language import _
from memlight.model.records import Decision, Tracked
from memlight.ui.dialogs.sheet import ask, tell
from memlight.ui.state.agent import AgentState
from memlight.ui.state.agent_list import AgentListModel
from memlight.ui.widgets.basic import label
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
        yes=_("Track"),
        then=lambda: track(found.readings[[option.isChecked() for option in options].index(True)]),
    )
    yes.setEnabled(False)
    for option in options:
        option.toggled.connect(lambda: yes.setEnabled(True))


def untrack(parent: QWidget, agent_list: AgentListModel, agent: AgentState, tracked: Tracked) -> None:
    ask(
        parent,
        "untrackDialog",
        _("Stop tracking this?"),
        label(_("The agent’s files stay as they are. Memlight forgets its own copy, shown here.")),
        TextView(_("The record"), tracked.text, most_lines=8),
        yes=_("Stop tracking"),
        then=partial(_change, parent, agent_list, agent, Untrack(agent.target, tracked.id)),
    )


def track_passage(parent: QWidget, agent_list: AgentListModel, agent: AgentState, picked: Match) -> None:
    _change(parent, agent_list, agent, TrackPassage(agent.target, picked))
