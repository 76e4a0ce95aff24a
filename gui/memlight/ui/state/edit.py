"""An edit that the owner has said yes to."""

from msgspec import Struct

from memlight.api.next_steps import Repair
from memlight.api.repairs import EditedWords, SaveEdit
from memlight.api.report import CheckResult
from memlight.ui.state.agent import AgentState


class AcceptedEdit(Struct, eq=False):
    agent: AgentState
    repair: Repair  # with what was typed, for a new start
    before: CheckResult
    words: EditedWords
    request: SaveEdit
    handle: int = 0  # once it is saved
