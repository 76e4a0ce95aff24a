"""Names the settings behind a loss, with the repair for each that Memlight may make."""

from collections.abc import Iterator

from memlight.api.chats import CausingSetting, Speaker, WriteOutcome
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.chats.outcome import MessageOutcome
from memlight.engine.openclaw.chats import retention
from memlight.engine.openclaw.chats.dropped import history_limit
from memlight.engine.openclaw.chats.keys import ChatKind
from memlight.engine.openclaw.chats.transcript import EndCause
from memlight.engine.openclaw.errors import attempt_or
from memlight.model.catalogue import REASONS
from memlight.model.language import _, ngettext
from memlight.model.vocabulary import Action, Reason


def lacks_instruction(snapshot: AgentSnapshot) -> bool:
    file = snapshot.files[retention.INSTRUCTIONS]
    return not file.error and not retention.tells_to_write(file.text)


def _not_written(told: MessageOutcome) -> Iterator[CausingSetting]:
    place = told.attempt.place if told.attempt else None
    if told.write is WriteOutcome.DENIED:
        yield CausingSetting(
            _(
                "OpenClaw’s tool settings, or that chat’s own permissions, keep the agent from writing "
                "files. That guards your computer, so Memlight leaves it to you."
            )
        )
    elif place and place.is_copy:
        yield CausingSetting(
            _(
                "The agent works in a sandbox, on a copy of its folder. Giving it the real one "
                "(workspaceAccess) weakens the sandbox, so Memlight leaves that to you."
            )
        )
    elif told.write in (WriteOutcome.NONE, WriteOutcome.ELSEWHERE) and lacks_instruction(told.snapshot):
        sentence = _("Nothing in {name} tells the agent to write things down.")
        yield CausingSetting(sentence.format(name=retention.INSTRUCTIONS), Action.TELL_TO_WRITE)


def _timed(timer: retention.ResetTimer) -> CausingSetting:
    if timer.hour is not None:
        sentence = _("OpenClaw starts this chat afresh every day at {hour}:00 ({setting}).")
    else:
        sentence = _("OpenClaw starts this chat afresh after {minutes:,} minutes of silence ({setting}).")
    told = sentence.format(hour=timer.hour, minutes=timer.idle_minutes, setting=timer.setting)
    return CausingSetting(told, Action.STOP_TIMED_RESETS)


def _not_shared(told: MessageOutcome, asked: MessageOutcome) -> Iterator[CausingSetting]:
    agent = told.snapshot.agent
    if ChatKind.GROUP in (told.turn.room.kind, asked.turn.room.kind):
        yield CausingSetting(
            _("A group and other chats never share what is said in them. Only a note reaches both.")
        )
    elif retention.could_recall_across_chats(agent) and not retention.recalls_across_chats(agent):
        if retention.has_one_private_partner(agent) and False not in (
            told.turn.by_owner,
            asked.turn.by_owner,
        ):
            yield CausingSetting(_("Private chats do not recall each other."), Action.RECALL_ACROSS_CHATS)
        else:
            yield CausingSetting(
                _(
                    "Private chats do not recall each other. More than one person may have one with this "
                    "agent, so Memlight does not offer to change that."
                )
            )


def _not_kept(told: MessageOutcome, asked: MessageOutcome | None) -> Iterator[CausingSetting]:
    agent, cause = told.snapshot.agent, told.ending.cause if told.ending else None
    timer = retention.timer_of(agent, told.turn.room)
    if timer and told.ending and cause is EndCause.RESET:
        timer = timer if timer.could_end(told.turn.transcript.began, told.ending.at) else None
    if timer and cause in (None, EndCause.DAILY, EndCause.IDLE, EndCause.RESET):
        yield _timed(timer)
    elif cause in (EndCause.ASKED, EndCause.RESET) and not retention.saves_at_reset(agent):
        sentence = _("OpenClaw is not set to save the end of a chat when you start it afresh.")
        yield CausingSetting(sentence, Action.SAVE_AT_RESET)
    elif cause is EndCause.COMPACTED and not retention.saves_before_compaction(agent):
        sentence = _("OpenClaw is set not to let the agent take notes before a chat is shortened.")
        yield CausingSetting(sentence, Action.SAVE_BEFORE_SUMMARY)
    elif cause is EndCause.COMPACTED and retention.flush_is_refused(agent):
        yield CausingSetting(REASONS[Reason.NOTES_LINKED].why, Action.UNLINK_NOTES)
    elif cause is EndCause.LIMITED and (limit := history_limit(agent, told.turn.room)):
        sentence = ngettext(
            "OpenClaw is set to keep only {n} message of this chat ({setting}).",
            "OpenClaw is set to keep only {n} messages of this chat ({setting}).",
            limit.messages,
            setting=limit.setting,
        )
        yield CausingSetting(sentence)
    if not cause and asked and asked.turn.transcript.key != told.turn.transcript.key:
        yield from _not_shared(told, asked)


def settings_behind(told: MessageOutcome, asked: MessageOutcome | None) -> tuple[CausingSetting, ...]:
    if told.write is WriteOutcome.SAVED or told.snapshot.agent.problem:
        return ()
    if told.speaker is Speaker.AGENT:
        return attempt_or((), lambda: tuple(_not_written(told)))
    return attempt_or((), lambda: (*_not_written(told), *_not_kept(told, asked)))
