"""Searches what people said to one agent, and tells what became of it."""

from collections.abc import Iterable, Sequence

from msgspec import structs

from memlight.api.chats import ChatMatches, FlushOutcome, Speaker, WriteOutcome
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.chats import narration
from memlight.engine.chats.loss_settings import settings_behind
from memlight.engine.chats.messages import Messages
from memlight.engine.chats.outcome import MessageOutcome, has_words
from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.chats.store import Chats, Mention
from memlight.engine.text.phrases import is_question, without_request
from memlight.engine.text.word_search import spelled_alike
from memlight.engine.text.words import words_of
from memlight.model.lazy import lazy

MOST_SAID = 20
_RARE = 8  # a word that is in more messages than this does not show that two are about the same thing
_LINKING_WORDS, _MOST_CLOSE = 3, 3


class ChatSearch:
    def __init__(self, agent: Agent) -> None:
        with Chats(agent) as self._chats:
            self._stamp = self._chats.stamp()
            self._messages = Messages(self._chats.words())

    def is_current(self) -> bool:
        return self._chats.stamp() == self._stamp

    def _fates(
        self, snapshot: AgentSnapshot, mentions: Iterable[Mention], words: str
    ) -> list[MessageOutcome]:
        """The outcome of each message, counted once although forked chats repeat their messages."""
        fates: dict[object, MessageOutcome] = {}
        for mention in mentions:
            if (turn := self._chats.turn(mention)) and turn.text:
                fates.setdefault((turn.id, turn.at), MessageOutcome(snapshot, turn, words))
        return list(fates.values())

    def _asked_in_fewer_words(self, told: MessageOutcome) -> list[MessageOutcome]:
        """The earlier questions about the words. A question lacks its answer, so it has only some."""
        longest = sorted(dict.fromkeys(words_of(told.words)), key=len, reverse=True)
        sharing = (self._messages.find(word.decode(), _RARE + 1) for word in longest[:_LINKING_WORDS])
        rare = [found for found in sharing if len(found) <= _RARE] if len(longest) > 1 else []
        return self._fates(told.snapshot, dict.fromkeys(each for found in rare for each in found), told.words)

    @lazy
    def _of_jobs(self) -> Messages:
        return Messages(self._chats.words(of_agent=True, in_jobs=True))

    def _said_in_jobs(self, snapshot: AgentSnapshot, words: str) -> list[MessageOutcome]:
        """What the agent itself said in scheduled jobs. Its last words stand in place of a message."""
        turns = filter(None, map(self._chats.turn, self._of_jobs.find(words, MOST_SAID)))
        told = {(each.id, each.at): each for each in turns if has_words(each.answer, words)}
        return [MessageOutcome(snapshot, structs.replace(x, text=x.answer), words) for x in told.values()]

    def heard(self, snapshot: AgentSnapshot, words: str, in_files: Sequence[str] = ()) -> ChatMatches:
        mentions, close = self._messages.rank(words, MOST_SAID)
        with self._chats:
            fates = self._fates(snapshot, mentions, words)
            if not (in_files or any(map(_is_telling, fates))):
                fates = [*self._said_in_jobs(snapshot, words), *fates][:MOST_SAID]
            near = () if mentions or fates or in_files else self._fates(snapshot, close[:_MOST_CLOSE], words)
            found = self._story(fates, in_files)
            return structs.replace(found, close=tuple(map(narration.message, near)))

    def _story(self, fates: list[MessageOutcome], in_files: Sequence[str]) -> ChatMatches:
        told = next((each for each in fates if _is_telling(each)), None)
        asked = _last_question(fates, told)
        if told and not asked:
            asked = _last_question(self._asked_in_fewer_words(told), told)
        story = [narration.statement(told, asked)] if told else []
        story += [narration.question(asked)] if asked else []
        return ChatMatches(
            said=tuple(each.said for each in fates),
            title=narration.title(told, asked) if story else "",
            story=tuple(story),
            told_at=told.turn.at if told else None,
            unsaved=bool(told and not _is_among(told, in_files)),
            own_words=told.own_words if told else "",
            question=asked.own_words if asked else "",
            settings=settings_behind(told, asked) if told else (),
            skipped=len(self._chats.gaps),
            notice=narration.partial(len(self._chats.gaps)),
        )


def _is_telling(fate: MessageOutcome) -> bool:
    return fate.speaker is Speaker.AGENT or not is_question(fate.turn.text)


def _last_question(fates: Iterable[MessageOutcome], told: MessageOutcome | None) -> MessageOutcome | None:
    later = (each for each in fates if not _is_telling(each) and (not told or each.turn.at > told.turn.at))
    return max(later, key=lambda each: each.turn.at, default=None)


def _is_among(told: MessageOutcome, passages: Sequence[str]) -> bool:
    if told.write is WriteOutcome.SAVED or told.flush is FlushOutcome.SAVED:
        return bool(passages)  # in whatever words the agent chose
    return any(spelled_alike(without_request(told.quote), passage) for passage in passages)
