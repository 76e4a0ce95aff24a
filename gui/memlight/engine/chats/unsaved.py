"""What was meant for memory lately and is in no file: saves that went wrong, and those never tried."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from msgspec import structs

from memlight.api.chats import ChatQuote, Speaker, UnsavedItem, UnsavedList, WriteOutcome
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.chats import RECENT, narration
from memlight.engine.chats.messages import holding
from memlight.engine.chats.outcome import MessageOutcome
from memlight.engine.openclaw.chats.store import Chats
from memlight.engine.openclaw.chats.turns import Turn
from memlight.engine.store.store import Preferences
from memlight.engine.text.outline import Outline
from memlight.engine.text.phrases import asks_to_remember, claims_to_remember, hints, without_request
from memlight.engine.text.word_search import Corpus, spelled_alike
from memlight.engine.text.words import fold, words_of
from memlight.model.lazy import lazy

MOST_LISTED = 30
_MOST_WEIGHED = 300
_MOST_DISMISSED = 1000
_LINES_COMPARED = 20  # at either end of a long text


class _Memory:
    """All that the agent is given or can search. It is read only once there is something to look for."""

    def __init__(self, snapshot: AgentSnapshot) -> None:
        self._snapshot = snapshot

    @lazy
    def _folded(self) -> list[bytes]:
        texts = [*self._snapshot.notes.values(), *(file.text for file in self._snapshot.files.values())]
        return [fold(text.encode("utf-8", "replace")) for text in texts]

    def _has_line(self, line: str) -> bool:
        """Whether the memory has this line exactly. An outdated line may differ by just a typo."""
        longest = max(words_of(line), key=len)
        holders = [text for text in self._folded if longest in text]
        return any(
            spelled_alike(
                line,
                b" ".join(holders[span.text].split(b"\n")[span.first_line - 1 : span.last_line]).decode(),
            )
            for span in Corpus(holders).find(line, 3)
        )

    def has(self, text: str) -> bool:
        outline = Outline(text)
        said = (outline.lines[i].strip() for block in outline.blocks if not block.level for i in block.lines)
        lines = [line for line in dict.fromkeys(said) if words_of(line)]
        ends = lines[:_LINES_COMPARED] + lines[_LINES_COMPARED:][-_LINES_COMPARED:]
        return bool(lines) and all(map(self._has_line, ends))


def _id(turn: Turn) -> str:
    """An id for the turn. It is made of nothing that was said, so it may be stored."""
    return hashlib.sha256(f"{turn.id} {turn.at.timestamp()}".encode("utf-8", "replace")).hexdigest()[:16]


def dismissing(preferences: Preferences, name: str) -> Preferences:
    return structs.replace(
        preferences, dismissed_saves=(*preferences.dismissed_saves, name)[-_MOST_DISMISSED:]
    )


def _listed(
    snapshot: AgentSnapshot,
    chats: Chats,
    fates: Iterable[MessageOutcome],
    tell: Callable[[MessageOutcome], ChatQuote],
) -> UnsavedList:
    items: dict[str, UnsavedItem] = {}
    memory, dismissed = _Memory(snapshot), snapshot.preferences.dismissed_saves
    for fate in fates:
        if (name := _id(fate.turn)) in dismissed or name in items:
            continue
        meant = fate.attempt.save.text if fate.attempt else ""
        said = fate.turn.text if not meant or asks_to_remember(fate.turn.text) else ""
        if not (memory.has(meant) or memory.has(without_request(said))):
            items[name] = UnsavedItem(
                id=name, at=fate.turn.at, write=fate.write, told=tell(fate), own_words=fate.own_words
            )
    newest = sorted(items.values(), key=lambda each: each.at, reverse=True)
    return UnsavedList(tuple(newest[:MOST_LISTED]), len(chats.gaps), narration.partial(len(chats.gaps)))


def _went_wrong(fate: MessageOutcome) -> bool:
    turn, attempt = fate.turn, fate.attempt
    if not attempt or fate.write not in (WriteOutcome.FAILED, WriteOutcome.DENIED, WriteOutcome.ELSEWHERE):
        return False
    if fate.write is WriteOutcome.DENIED and fate.speaker is Speaker.OTHER:
        return False  # as it should be
    if attempt.place:
        return bool(words_of(attempt.save.text))
    # Of a denied call nothing is kept, so only the words around it show that it was about memory.
    return bool(turn.text) and (asks_to_remember(turn.text) or claims_to_remember(turn.answer))


def failed_among(snapshot: AgentSnapshot, chats: Chats, turns: Iterable[Turn]) -> UnsavedList:
    fates = (MessageOutcome(snapshot, turn) for turn in turns)
    return _listed(snapshot, chats, filter(_went_wrong, fates), narration.failed_save)


def failed_saves(snapshot: AgentSnapshot) -> UnsavedList:
    with Chats(snapshot.agent) as chats:
        return failed_among(snapshot, chats, chats.turns_that_wrote(snapshot.at - RECENT))


def _promising(snapshot: AgentSnapshot, chats: Chats) -> Iterator[MessageOutcome]:
    for of_agent, promises in ((False, asks_to_remember), (True, claims_to_remember)):
        recent = chats.words(snapshot.at - RECENT, of_agent=of_agent)
        found = (mention for mention, text in holding(recent, hints(of_agent=of_agent)) if promises(text))
        for mention in list(islice(found, _MOST_WEIGHED)):
            if (turn := chats.turn(mention)) and turn.text and (of_agent or turn.by_owner is not False):
                yield MessageOutcome(snapshot, turn)


def never_saved(snapshot: AgentSnapshot) -> UnsavedList:
    with Chats(snapshot.agent) as chats:
        fates = (fate for fate in _promising(snapshot, chats) if fate.write is WriteOutcome.NONE)
        return _listed(snapshot, chats, fates, narration.statement)
