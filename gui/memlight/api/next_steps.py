"""What the owner can do next."""

from enum import StrEnum

from msgspec import Struct

from memlight.model.plan import Choices
from memlight.model.vocabulary import Action


class UiCommand(StrEnum):
    CHECK_AGAIN = "check_again"
    ASK = "ask"
    KEEP_CHECKED = "keep_checked"
    TEST_SESSION = "test_session"
    ENTER_TOKEN = "enter_token"
    ADD_MACHINE = "add_machine"
    FIND_PROGRAM = "find_program"
    SHOW_CUT_MAP = "show_cut_map"
    SAFETY_NET = "safety_net"
    SHOW_UNSAVED = "show_unsaved"


class TracedPassage(Struct, frozen=True):
    """The passage that a repair is for. With an empty `query`, nothing of it is sent anywhere."""

    path: str
    first_line: int
    last_line: int
    text: str
    folder: str | None
    query: str


class Repair(Struct, frozen=True):
    action: Action
    record_id: str | None = None
    passage: TracedPassage | None = None
    choices: Choices | None = None  # what the preview starts from


NextStep = UiCommand | Repair
