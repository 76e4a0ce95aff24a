"""Text that was in the agent's memory, and is now in no file."""

from datetime import datetime
from enum import StrEnum

from msgspec import Struct

from memlight.model.language import _


class Source(StrEnum):
    VERSIONS = "versions"
    INDEX = "index"
    GIT = "git"
    CHAT = "chat"


SOURCES = {
    Source.VERSIONS: _("Memlight’s copy"),
    Source.INDEX: _("the search index"),
    Source.GIT: _("the git history"),
    Source.CHAT: _("a chat"),
}


class LostText(Struct, frozen=True):
    path: str
    at: datetime | None  # when the file is known to have had it
    text: str
    source: Source
