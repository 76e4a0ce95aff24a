"""A message with all that the agent did in answer to it, and what the chat did with it afterwards."""

from collections.abc import Callable
from datetime import datetime
from itertools import islice

from msgspec import Struct

from memlight.engine.openclaw.chats.events import Event, Message, read_event
from memlight.engine.openclaw.chats.keys import ChatKey, ChatKind, room_of
from memlight.engine.openclaw.chats.limits import MAX_TURN_EVENTS
from memlight.engine.openclaw.chats.message_frames import answer_words, own_words
from memlight.engine.openclaw.chats.tools import (
    FileWrite,
    MemoryLookup,
    acts_unseen,
    calls_in,
    looks_in,
    reads_the_web,
    saves_in,
)
from memlight.engine.openclaw.chats.transcript import ContextEnd, EndCause, Transcript
from memlight.engine.openclaw.config.loader import as_text, dig

_RESETS = {"new": EndCause.ASKED, "reset": EndCause.ASKED, "daily": EndCause.DAILY, "idle": EndCause.IDLE}


class Turn(Struct, frozen=True, kw_only=True):
    transcript: Transcript
    position: int
    id: str
    at: datetime
    text: str  # empty where no person began it
    opening: str  # whoever or whatever began it
    by_owner: bool | None
    sender: str
    answer: str
    saves: tuple[FileWrite, ...]
    looks: tuple[MemoryLookup, ...]
    unseen: bool  # it may have written or looked in ways that the transcript does not show
    read_the_web: bool
    last_at: datetime  # of its last message
    is_finished: bool

    @property
    def room(self) -> ChatKey:
        return room_of(self.transcript.key)


def _answering(transcript: Transcript, position: int) -> tuple[list[Message], bool, datetime | None]:
    """The messages up to the next of a person's, whether any may be missing, and the time of the last."""
    messages: list[Message] = []
    holed, last_at = False, None
    for count, (at, raw) in enumerate(islice(transcript.stored(position), 1, None)):
        if count >= MAX_TURN_EVENTS or not (event := read_event(raw)):
            transcript.gaps.add(transcript.session, at)
            holed = True
            if count >= MAX_TURN_EVENTS:
                break
        # Messages that were sent in a row share one answer, and so does one sent in the middle of it.
        elif event.type == "reset" or (
            event.role == "user" and messages and messages[-1].role == "assistant"
        ):
            break
        elif event.message and event.role != "user":
            messages.append(event.message)
            last_at = event.at
    return messages, holed, last_at


def _opening(transcript: Transcript, position: int) -> tuple[int, Event] | None:
    before = islice(transcript.stored(position, backwards=True), MAX_TURN_EVENTS)
    for at, raw in before:
        if not (event := read_event(raw)):
            break
        if event.role == "user":
            return at, event
    return None


def turn_around(transcript: Transcript, position: int) -> Turn | None:
    """The turn to which that event belongs."""
    start, event = _opening(transcript, position) or (position, None)
    if not (event and event.message and (at := event.at)):
        transcript.gaps.add(transcript.session, position)
        return None
    message, sender = event.message, event.message.sender
    answering, holed, last_at = _answering(transcript, start)
    calls = calls_in(answering)
    answers = [each for each in answering if each.role == "assistant"]
    by_person = dig(message.provenance, "kind") in (None, "external_user")
    by_person = by_person and room_of(transcript.key).kind not in (ChatKind.AUTOMATIC, ChatKind.PROBE)
    flag = sender.sender_is_owner if sender else None
    return Turn(
        transcript=transcript,
        position=start,
        id=event.id,
        at=at,
        text=own_words(message.text) if by_person else "",
        opening=message.text,
        by_owner=flag if isinstance(flag, bool) else None,
        sender=as_text(sender.sender_name) if sender else "",
        answer=next(filter(None, (answer_words(each.text) for each in reversed(answers))), ""),
        saves=saves_in(calls),
        looks=looks_in(calls),
        # A command-line runtime uses tools of its own, and OpenClaw keeps only its last words.
        unseen=holed or acts_unseen(calls) or any(each.api == "cli" for each in answers),
        read_the_web=reads_the_web(calls),
        last_at=last_at or at,
        is_finished=bool(answers) and answering[-1] is answers[-1] and all(call.answered for call in calls),
    )


def ending_of(turn: Turn, quotes_it: Callable[[str], bool]) -> ContextEnd | None:
    """What took the message out of its chat. None while the chat has it, be it only in a summary."""
    transcript = turn.transcript
    summarised = False
    for position, cut in transcript.cuts(turn.position):
        if not summarised and isinstance(cut.first_kept_entry_id, str):
            kept_from = transcript.position_of(cut.first_kept_entry_id)
            if kept_from is not None and kept_from <= turn.position:
                continue
        if cut.type == "reset":
            return ContextEnd(_RESETS.get(as_text(cut.reason), EndCause.RESET), cut.at)
        if not (summarised := quotes_it(as_text(cut.summary))):
            return ContextEnd(EndCause.COMPACTED, cut.at, as_text(cut.summary), position)
    return transcript.ending
