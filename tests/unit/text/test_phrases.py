import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlight.bundled import RESOURCES
from memlight.engine.chats.messages import Messages, holding
from memlight.engine.openclaw.chats.message_frames import own_words
from memlight.engine.text import words
from memlight.engine.text.phrases import (
    asks_to_remember,
    claims_to_remember,
    hints,
    is_question,
    without_request,
)
from memlight.engine.text.word_search import Corpus

LANGUAGES = json.loads((RESOURCES / "phrases.json").read_bytes())


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Remember, the dentist moved to Friday.", "request"),
        ("Can you remember that my size is 41?", "request"),
        ("The key is in the shed. Don’t forget!", "request"),
        ("覚えておいて：歯医者は金曜日です。", "request"),
        ("请记住我的生日是五月", "request"),
        ("Запомни: ключ в сарае", "request"),
        ("Do you remember the roofer?", "question"),
        ("Remember the roofer's name?", "question"),
        ("Hi! who is the roofer", "question"),
        ("歯医者はいつですか？", "question"),
        ("I remember that the roofer was late.", "neither"),
        ("The roofer is Ilse. Can she come on Monday?", "neither"),
        ("What a day it was.", "neither"),
    ],
)
def test_requests_and_questions(text, kind):
    assert (asks_to_remember(text), is_question(text)) == (kind == "request", kind == "question")


@pytest.mark.parametrize(
    ("answer", "claims"),
    [
        ("Noted!", True),
        ("Sure, I’ll remember.", True),
        ("I saved the report.", False),
        ("Я не запомнил.", False),
    ],
)
def test_claims(answer, claims):
    assert claims_to_remember(answer) is claims


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_phrase_is_known_and_passes_the_quick_filter(language):
    for kind, test in (("asks", asks_to_remember), ("claims", claims_to_remember)):
        for phrase in LANGUAGES[language][kind]:
            assert test(f"{phrase}."), phrase
            assert list(holding([(0, phrase.encode())], hints(of_agent=kind == "claims"))) == [(0, phrase)]


@pytest.mark.parametrize(
    ("text", "left"),
    [("Please remember: a, b", "a, b"), ("Remember Ilse, the roofer", None), ("Remember:", None)],
)
def test_only_a_bare_request_is_taken_off(text, left):
    assert without_request(text) == (left or text)


@given(st.text() | st.text("[]\n`: Sjson(untrusted)"))
def test_any_text_can_be_judged_and_nothing_is_added_to_it(text):
    assert not (asks_to_remember(text) and is_question(text))
    assert text.endswith(without_request(text))
    assert own_words(text) in text


WORDS = st.sampled_from(["roofer", "Ilse", "Fähre", "ключ", "金曜日", "41", "\n", "boiler"])


@given(st.lists(st.lists(WORDS, max_size=4).map(" ".join), max_size=8), WORDS, st.integers(0, 3))
def test_a_message_is_found_exactly_when_a_file_with_its_words_would_be(texts, word, sheets):
    messages = [(-1, b"padding " * 5000)] * sheets + [(at, text.encode()) for at, text in enumerate(texts)]
    as_files = {span.text for span in Corpus(text.encode() for text in texts).find(word, 99)}
    assert sorted(Messages(messages).find(word, 99)) == sorted(as_files)


def test_the_letters_that_folding_passes_over_would_stay_as_they_are():
    passed_over = "".join(re.findall(words._ALWAYS_PLAIN, "".join(map(chr, range(0xD800)))))
    assert [letter for letter in passed_over if words._fold_letter(letter) != letter] == []


def test_many_parts_that_are_never_closed_are_not_each_read_to_the_end():
    part = "A (untrusted):\n```json\n\n"
    assert own_words(part * 9000) == (part * (9000 - 16)).strip()
