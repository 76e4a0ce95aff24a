"""Judges one turn: whether the words were written down, are still in the chat, or were looked up."""

from collections import ChainMap
from typing import Any

from memlight.api.chats import ChatMessage, ContextState, FlushOutcome, LookupOutcome, Speaker, WriteOutcome
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.chats.flush import notes_around, recorded_flush
from memlight.engine.openclaw.agent import plugins
from memlight.engine.openclaw.chats.dropped import ending_by_limit, masked_sentences
from memlight.engine.openclaw.chats.places import WrittenFile, place_of
from memlight.engine.openclaw.chats.tools import FileWrite
from memlight.engine.openclaw.chats.transcript import ContextEnd, EndCause
from memlight.engine.openclaw.chats.turns import Turn, ending_of
from memlight.engine.openclaw.errors import attempt_or
from memlight.engine.text.keys import Key, find_keys, masked_with
from memlight.engine.text.phrases import asks_to_remember, without_request
from memlight.engine.text.word_search import Corpus
from memlight.engine.text.words import fold, words_of
from memlight.model.lazy import lazy

_SHOWN_CHARACTERS = 600
_CONTEXTS = {
    EndCause.COMPACTED: ContextState.COMPACTED,
    EndCause.LIMITED: ContextState.DROPPED,
    EndCause.MASKED: ContextState.DROPPED,
    EndCause.UNKNOWN: ContextState.UNKNOWN,
}
_BEST_FIRST = (WriteOutcome.SAVED, WriteOutcome.ELSEWHERE, WriteOutcome.FAILED, WriteOutcome.DENIED)


def has_words(text: str, words: str) -> bool:
    return bool(Corpus([text.encode("utf-8", "replace")]).find(words, 1))


def excerpt(text: str, words: str = "") -> str:
    """Shortens a long message to the part with the words."""
    if len(text) <= _SHOWN_CHARACTERS:
        return text
    step = _SHOWN_CHARACTERS // 2
    parts = [text[at : at + _SHOWN_CHARACTERS] for at in range(0, len(text), step)]
    found = Corpus(part.replace("\n", " ").encode("utf-8", "replace") for part in parts).find(words, 1)
    best = found[0].text if found else 0
    is_cut = best * step + _SHOWN_CHARACTERS < len(text)
    return ("…" if best else "") + parts[best].strip() + ("…" if is_cut else "")


class WriteAttempt:
    """One write of the agent's."""

    def __init__(self, save: FileWrite, place: WrittenFile | None) -> None:
        self.save, self.place = save, place
        if save.error is not None:
            self.outcome = WriteOutcome.DENIED if save.denied else WriteOutcome.FAILED
        else:
            self.outcome = WriteOutcome.SAVED if place and place.is_read else WriteOutcome.ELSEWHERE


class MessageOutcome:
    def __init__(self, snapshot: AgentSnapshot, turn: Turn, words: str = "") -> None:
        """Without words, it is about whatever the turn meant to put into memory."""
        self.snapshot, self.turn, self.words = snapshot, turn, words

    @property
    def speaker(self) -> Speaker:
        if self.turn.room.is_job and self.turn.text:
            return Speaker.AGENT
        return {True: Speaker.OWNER, False: Speaker.OTHER, None: Speaker.UNKNOWN}[self.turn.by_owner]

    @lazy
    def quote(self) -> str:
        return excerpt(self.turn.text, self.words)

    @lazy
    def _keys(self) -> list[Key]:
        texts = (
            self.turn.text,
            self.turn.opening,
            self.turn.answer,
            *(save.text for save in self.turn.saves),
        )
        return [key for text in texts for key in find_keys(text)]

    def masked(self, text: str) -> str:
        """Masks secrets, also one that an answer repeats without its label. Call before shortening."""
        return masked_with(text, self._keys)

    @lazy
    def shown(self) -> str:
        return excerpt(self.masked(self.turn.text), self.words)

    @property
    def own_words(self) -> str:
        """The owner's words that can be offered for saving. Nobody else's ever are."""
        return without_request(self.shown.strip("…")) if self.speaker is Speaker.OWNER else ""

    @lazy
    def _attempts(self) -> list[WriteAttempt]:
        if not self.turn.saves:
            return []
        agent, folder = self.snapshot.agent, self.turn.transcript.folder
        indexed = (
            attempt_or(dict[str, str](), lambda: self.snapshot.notes.hashes) if agent.extra_paths else {}
        )
        read = ChainMap[str, Any](indexed, self.snapshot.extra_files.loaded)
        return [
            WriteAttempt(save, place_of(agent, save.path, folder, read) if save.path else None)
            for save in self.turn.saves
        ]

    def _echoes(self, written: WriteAttempt) -> bool:
        """Whether it has the words, or at least one of the message's."""
        text = fold(written.save.text.encode("utf-8", "replace"))
        said = (word for word in words_of(without_request(self.quote)) if len(word) > 3)
        return any(word in text for word in said) or has_words(written.save.text, self.words)

    @lazy
    def attempt(self) -> WriteAttempt | None:
        """The write that went best, among those that have to do with the words."""
        asked = bool(self._attempts) and asks_to_remember(self.turn.text)
        fitting = [each for each in self._attempts if self.words and has_words(each.save.text, self.words)]
        for_memory = [
            each
            for each in self._attempts
            if not each.place or each.place.is_meant_as_memory or (asked and each.place.is_note)
        ]
        if fitting:
            # A second try may put it in other words.
            first = self._attempts.index(fitting[0])
            for_memory = [
                each for each in self._attempts[first:] if each in for_memory and self._echoes(each)
            ]
        attempts = fitting + for_memory
        return min(attempts, key=lambda each: (_BEST_FIRST.index(each.outcome), not each.place), default=None)

    @property
    def write(self) -> WriteOutcome:
        if self.attempt and self.attempt.outcome is WriteOutcome.SAVED:
            # With none of the words it may be a translation, or about something else.
            return WriteOutcome.SAVED if self._echoes(self.attempt) else WriteOutcome.UNKNOWN
        if self.turn.unseen:
            return WriteOutcome.UNKNOWN
        if self.attempt:
            return self.attempt.outcome
        return WriteOutcome.UNKNOWN if self._has_listener else WriteOutcome.NONE

    @property
    def _has_listener(self) -> bool:
        """Whether a plugin may take notes and recall by itself, which no transcript shows."""
        agent = self.snapshot.agent
        return any(plugins.may_listen(agent, each) for each in plugins.stores(agent))

    @lazy
    def ending(self) -> ContextEnd | None:
        whole = b" ".join(words_of(without_request(self.turn.text)))
        ending = ending_of(self.turn, lambda summary: whole in b" ".join(words_of(summary)))
        if not ending and any(
            has_words(each, self.words) for each in masked_sentences(self.turn.text, self.words)
        ):
            return ContextEnd(EndCause.MASKED)
        return ending or ending_by_limit(self.snapshot.agent, self.turn)

    @lazy
    def flush(self) -> FlushOutcome | None:
        if not self.ending or self.ending.cause is not EndCause.COMPACTED:
            return None
        notes = "" if self.write is WriteOutcome.SAVED else notes_around(self.snapshot, self.ending)
        if has_words(notes, without_request(self.quote)):
            return FlushOutcome.SAVED
        if has_words(notes, self.words):  # it may be this in other words, or an older value
            return FlushOutcome.UNKNOWN
        return recorded_flush(self.snapshot, self.turn, self.ending)

    @property
    def context(self) -> ContextState:
        return _CONTEXTS.get(self.ending.cause, ContextState.RESET) if self.ending else ContextState.LIVE

    @lazy
    def lookup(self) -> LookupOutcome:
        looks = self.turn.looks
        # A search of the chats also returns the very message that is being answered.
        texts = (text.replace(self.turn.text, "") for look in looks for text in look.texts)
        if any(has_words(text, self.words) for text in texts):
            return LookupOutcome.FOUND
        if self.turn.unseen or self._has_listener:
            return LookupOutcome.UNKNOWN
        if any(look.broken for look in looks):
            return LookupOutcome.BROKEN
        return LookupOutcome.MISSED if looks else LookupOutcome.NONE

    @property
    def said(self) -> ChatMessage:
        return ChatMessage(
            chat=self.turn.transcript.key or "unknown",
            at=self.turn.at,
            speaker=self.speaker,
            text=self.shown,
            write=self.write,
            context=self.context,
            lookup=self.lookup,
            flush=self.flush,
        )
