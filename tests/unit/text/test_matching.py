import unicodedata

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from memlight.engine.text.word_search import Corpus, LineSpan
from memlight.engine.text.words import fold, words_of

LINES = [
    "# Notes",
    "- Zoë meets Søren at the Café Müller in the Hauptstraße.",
    "- The lighthouse keeper is paid in March.",
    "- 도서관에서 회의를 합니다.",
    "- 明天在北京大学图书馆使用Python和AI。",
    "- がっこうは九時からです。",
    "- Ёлка стоит в гостиной.",
    "- Η συνάντηση είναι στην Αθήνα.",
    "- ذَهَبَ إلى المَكْتَبَة",
    "- बैठक सोमवार को है",
    "- ประชุมวันจันทร์",
    "- Order A-42 is often late.",
    "",
    "## Harbour",
    "",
    "The ferry leaves from pier",
    "seven.",
]


def lines_for(query, form="NFC"):
    corpus = Corpus([unicodedata.normalize(form, "\r\n".join(LINES)).encode()])
    return [(span.first_line, span.last_line) for span in corpus.find(query, 20)]


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize(
    ("query", "line"),
    [
        ("ZOE soren cafe muller", 2),
        ("hauptstrasse", 2),
        ("Cafe\u0301", 2),
        ("lighth", 3),
        ("lihgthouse keeper", 3),
        ("keeper paod", 3),
        ("When is the keeper paid?", 3),
        ("lighthouse keeper gets paid", 3),
        ("도서관", 4),
        (unicodedata.normalize("NFD", "도서관"), 4),
        ("도서관은", 4),
        ("图书馆", 5),
        ("北京大雪图书馆", 5),
        ("ai", 5),
        ("使用ｐｙｔｈｏｎ", 5),
        ("がっこう", 6),
        ("елка", 7),
        ("гастиной", 7),
        ("ΑΘΗΝΑ", 8),
        ("مكتبة", 9),
        ("सोमवार", 10),
        ("จันทร์", 11),
        ("a-42", 12),
    ],
)
def test_words_are_found_as_people_type_them(query, line, form):
    assert lines_for(query, form) == [(line, line)]


@pytest.mark.parametrize(
    "query", ["", "?!", "ten", "zebra", "keeper elephant", "order A-43 often late", "병원", ".*", "\ud800"]
)
def test_other_words_are_not(query):
    assert lines_for(query) == []


def test_a_passage_can_wrap_or_stand_under_its_heading():
    assert lines_for("pier seven") == [(16, 17)]
    assert lines_for("harbour ferry") == [(14, 16)]


def test_the_phrase_beats_its_scattered_words_and_the_limit_holds():
    corpus = Corpus([b"door, red\n", b"a red doorbell\n", b"x\nthe red door\n"])
    assert corpus.find("red door", 5) == [LineSpan(2, 2, 2), LineSpan(1, 1, 1), LineSpan(0, 1, 1)]
    assert corpus.find("red door", 1) == [LineSpan(2, 2, 2)]


@given(st.binary() | st.text().map(str.encode))
def test_folding_keeps_every_line_at_its_number(raw):
    assert fold(raw).count(b"\n") == raw.count(b"\n")


@given(st.lists(st.text(st.characters(exclude_characters="\n", codec="utf-8"), max_size=30), min_size=1))
def test_a_picked_line_is_found(lines):
    spans = Corpus(["\n".join(lines).encode()]).find(lines[-1], 1000)
    assert bool(spans) == bool(words_of(lines[-1]))


@given(st.text("abж", min_size=4, max_size=11), st.data())
def test_no_word_within_the_forgiven_typos_is_missed(typed, data):
    written = list(typed)
    for _typo in range(forgiven := 1 + (len(typed) >= 9)):
        at = data.draw(st.integers(0, len(written)))
        touched = written[at : at + 2]
        slips = (["x", *touched], ["x", *touched[1:]], touched[1:], touched[::-1])
        written[at : at + 2] = data.draw(st.sampled_from(slips))
    assume(OSA.distance(typed, word := "".join(written)) <= forgiven)
    assert Corpus([f"other\n{word}".encode()]).find(typed, 1) == [LineSpan(0, 2, 2)]
