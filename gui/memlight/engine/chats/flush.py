"""What the agent's turn to take notes before a compaction did with some words."""

from datetime import timedelta

from memlight.api.chats import FlushOutcome
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.openclaw.chats import retention
from memlight.engine.openclaw.chats.transcript import ContextEnd
from memlight.engine.openclaw.chats.turns import Turn
from memlight.engine.openclaw.errors import attempt_or
from memlight.engine.openclaw.memory.notes import NOTES_FOLDER


def notes_around(snapshot: AgentSnapshot, compaction: ContextEnd) -> str:
    """The daily notes that the turn could write to, in whichever time zone."""
    days = [(compaction.at + timedelta(each)).date() for each in (-1, 0, 1)] if compaction.at else []
    return attempt_or(
        "", lambda: "\n\n".join(snapshot.notes.get(f"{NOTES_FOLDER}/{day}.md", "") for day in days)
    )


def recorded_flush(snapshot: AgentSnapshot, turn: Turn, compaction: ContextEnd) -> FlushOutcome:
    """The outcome where no note has the words. OpenClaw keeps a record of a chat's latest such turn alone."""
    transcript, record = turn.transcript, turn.transcript.flush
    cuts = list(transcript.cuts(0))
    since_reset = max((position for position, cut in cuts if cut.type == "reset"), default=-1)
    if transcript.ending or since_reset > compaction.position:
        return FlushOutcome.UNKNOWN
    earlier = sum(since_reset < position < compaction.position for position, _cut in cuts)
    if record and record.compaction_count is not None and record.compaction_count >= earlier:
        if record.compaction_count > earlier:
            return FlushOutcome.UNKNOWN
        return FlushOutcome.FAILED if retention.flush_is_refused(snapshot.agent) else FlushOutcome.EMPTY
    return FlushOutcome.FAILED if record and record.has_failed else FlushOutcome.SKIPPED
