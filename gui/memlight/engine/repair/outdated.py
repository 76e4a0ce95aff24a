"""After an edit: the other passages in which the words that it took out still stand."""

import calendar
import re
from collections.abc import Sequence
from itertools import islice

from memlight.api.next_steps import Repair
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.memory.passages import LocatedPassage, with_phrase
from memlight.engine.memory.reach import ReachMap
from memlight.engine.openclaw.errors import CheckUnavailable, attempt
from memlight.engine.text.keys import find_keys
from memlight.engine.text.secrets.values import MASK
from memlight.engine.text.similarity import names_in, values_in
from memlight.engine.text.words import find_phrase, terms
from memlight.model.language import listed, ngettext
from memlight.model.plan import Choices, Outdated
from memlight.model.vocabulary import Action

_MOST_PHRASES, _MOST_COUNTED, _MOST_NAMED = 3, 2000, 20
_CALENDAR = {*calendar.day_name, *calendar.month_name}


def _is_telling(phrase: str, found: Sequence[LocatedPassage]) -> bool:
    """Whether it is a name or value, and not a word such as "nine", "Status" or "Tuesday"."""
    if len(terms(phrase)) > 1 or values_in(phrase):
        return True
    as_plain_word = rf"\b(?:{re.escape(phrase.lower())}\b|{re.escape(phrase)}\W*:)"
    is_plain = phrase in _CALENDAR or any(re.search(as_plain_word, each.written) for each in found)
    return bool(names_in(phrase, anywhere=True)) and not is_plain


def still_standing(snapshot: AgentSnapshot, outdated: Outdated | None) -> tuple[list[str], Repair | None]:
    """Sentences that name the places, and the repair that would clear the first phrase from them."""
    reaches = ReachMap(snapshot)
    if not outdated or isinstance(attempt(reaches.names), CheckUnavailable):
        return [], None
    sentences: list[str] = []
    following = None
    for phrase in outdated.phrases:
        # New words that contain the old ones would be found themselves.
        if find_phrase(outdated.instead or "", phrase):
            continue
        found = list(islice(with_phrase(reaches, phrase), _MOST_COUNTED))
        is_secret = any(
            phrase in key.text or key.text in phrase for each in found for key in find_keys(each.written)
        )
        if (
            not (found and (outdated.is_everywhere or _is_telling(phrase, found)))
            or len(sentences) == _MOST_PHRASES
        ):
            continue
        sentence = ngettext(
            "“{words}” still stands in {n} passage, in {names}.",
            "“{words}” still stands in {n} passages, in {names}.",
            len(found),
            words=MASK if is_secret else phrase,
            names=listed(dict.fromkeys(each.path for each in found), _MOST_NAMED),
        )
        sentences.append(sentence)
        if not (following or outdated.is_everywhere or is_secret):
            following = Repair(
                Action.FORGET_WORDS,
                choices=Choices(text=phrase, replacement=outdated.instead, every_agent=True),
            )
    return sentences, following
