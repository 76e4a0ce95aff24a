"""Whether a message asks for something to be remembered, says that it was, or asks about it.

The phrases are data, in resources/phrases.json. They are compared as all words are: without case or accents.
"""

import json
import re
from functools import cache

from memlight.bundled import RESOURCES
from memlight.engine.text.words import words_of

_SENTENCE = re.compile(r"[^.!?。！？؟\n]+[.!?。！？؟]*")
_QUESTION_ENDS = ("?", "？", "؟", "吗", "嗎")
_FIRST_UNSPACED = 0x3040
_LOOKED_AT = 2000  # characters: further down is pasted text


def _plain(text: str) -> bytes:
    return b" %b " % b" ".join(words_of(text))


@cache
def _phrases(kind: str) -> tuple[bytes, ...]:
    languages = json.loads((RESOURCES / "phrases.json").read_bytes())
    return tuple(
        _plain(phrase).strip() if ord(phrase[0]) >= _FIRST_UNSPACED else _plain(phrase)
        for language in languages.values()
        for phrase in language[kind]
    )


def _has(text: str, kind: str) -> bool:
    plain = _plain(text)
    for phrase in _phrases("unless"):
        plain = plain.replace(phrase, b" ")
    return any(phrase in plain for phrase in _phrases(kind))


def _sentences(text: str) -> list[str]:
    return [each.strip() for each in _SENTENCE.findall(text[:_LOOKED_AT]) if each.strip()]


def _asks(sentence: str) -> bool:
    """Whether a sentence is a question, by its mark or its first words."""
    unmarked = sentence[-1].isalnum() and _plain(sentence).startswith(_phrases("questions"))
    return unmarked or sentence.rstrip("!！").endswith(_QUESTION_ENDS)


def asks_to_remember(text: str) -> bool:
    return any(
        _has(sentence, "asks") and (not _asks(sentence) or _has(sentence, "politely"))
        for sentence in _sentences(text)
    )


def claims_to_remember(answer: str) -> bool:
    if b" ".join(words_of(answer[:_LOOKED_AT])) in map(bytes.strip, _phrases("whole_claims")):
        return True
    return any(_has(sentence, "claims") and not _asks(sentence) for sentence in _sentences(answer))


def is_question(text: str) -> bool:
    """Whether a message only asks. One that tells something first does not."""
    sentences = [each for each in _sentences(text) if len(words_of(each)) > 2 or _asks(each)]
    return bool(sentences) and _asks(sentences[0]) and not asks_to_remember(text)


def without_request(text: str) -> str:
    """Drops the request from a message, as the first word of “Remember: the key is in the shed”."""
    opening = re.match(r"([^:,：，、\n]{1,40})[:,：，、]\s*(?=\S)", text)
    if not opening:
        return text
    plain = _plain(opening[1])
    for phrase in _phrases("politely"):
        plain = plain.replace(phrase, b" ")
    return text[opening.end() :] if plain.strip() in map(bytes.strip, _phrases("asks")) else text


def hints(*, of_agent: bool) -> set[bytes]:
    """Words of which a folded message must hold one to be worth a closer look."""
    phrases = _phrases("claims") + _phrases("whole_claims") if of_agent else _phrases("asks")
    return {max(phrase.split(), key=len) for phrase in phrases}
