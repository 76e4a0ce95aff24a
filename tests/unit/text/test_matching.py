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
    texts = [unicodedata.normalize(form, "\r\n".join(LINES)).encode()]
    corpus = Corpus(texts, texts.__getitem__)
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
    assert lines_for("harbour ferry") == [(16, 16)]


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
    found = Corpus([f"other\n{word}".encode()]).rank(typed, 1)
    assert found.fitting + found.close == [LineSpan(0, 2, 2)]
    assert found.fitting or len(typed) == 4


FAMILY = """# Memory

## Theo
- Allergic to peanuts, and carries an EpiPen.
- Studies at the music school on Mondays.

## Maria
- Allergic to penicillin.
- Is moving to Lisbon in May.

- The dentist moved to Elm Street.
- 上传到云端的相册，昨晚备份失败。
- Анна переехала в новую квартиру.
- Die Rechnungen gehen montags raus.
- Likes to react like a human.
"""


def ranked(query):
    texts, lines = [FAMILY.encode()], FAMILY.split("\n")
    found = Corpus(texts, texts.__getitem__).rank(query, 5)
    return [[lines[span.first_line - 1] for span in spans] for spans in (found.fitting, found.close)]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Theo's allergy", "peanuts"),
        ("What is Maria allergic to?", "penicillin"),
        ("where does theo study", "music school"),
        ("When does Maria move?", "Lisbon"),
        ("I told it yesterday that the dentist moved", "Elm Street"),
        ("相册备份上传失败", "云端"),
        ("новая квартира", "Анна"),
        ("Rechnung", "montags"),
        ('"dentist" AND -moved* (', "Elm Street"),
    ],
)
def test_a_question_as_typed_finds_its_answer(question, answer):
    assert answer in ranked(question)[0][0]


@pytest.mark.parametrize(
    "question",
    ["What is Marcia allergic to?", "what is marcia allergic to", "Olga’s allergy", "where do I live"],
)
def test_a_passage_about_someone_or_something_else_is_only_close(question):
    fitting, close = ranked(question)
    assert close and not fitting


def test_texts_that_are_not_held_rank_the_same(monkeypatch):
    held = ranked("Theo's allergy")
    monkeypatch.setattr("memlight.engine.text.word_search._MOST_HELD_BYTES", 0)
    assert ranked("Theo's allergy") == held


@given(st.text())
def test_any_query_is_only_text(query):
    assert all(line in FAMILY for lines in ranked(query) for line in lines)


@given(st.text("فندقوزيرسلم", min_size=3, max_size=7) | st.text("οτανιδεσμ", min_size=3, max_size=7))
def test_a_word_is_found_whatever_its_stemmer_takes_off(word):
    assert Corpus([f"other\n{word}".encode()]).find(word, 1) == [LineSpan(0, 2, 2)]


@pytest.mark.parametrize(
    ("question", "passage", "fits"),
    [
        ("When is Daniel's dentist appointment", "Daniela has a dentist appointment on Friday.", False),
        ("When is Christian's birthday?", "Christine's birthday is in June.", False),
        ("When is Gabriel's birthday?", "Gabriela's birthday is in June.", False),
        ("What tea does Will like?", "Bob likes green tea.", False),
        ("What tea does Will like?", "Will likes green tea.", True),
        ("김민지 땅콩 알레르기", "김민수는 땅콩 알레르기가 있다", False),
        ("김민수의 땅콩 알레르기", "김민수는 땅콩 알레르기가 있다", True),
        ("王明的生日是五月三日", "王芳的生日是五月三日", False),
        ("Dr Lindquist", "Dr. Lindqvist is the dentist.", True),
        ("what is waranty of boiler", "The boiler warranty is in the blue folder.", True),
    ],
)
def test_a_name_fits_only_that_person(question, passage, fits):
    texts = [f"{FAMILY}- {passage}\n".encode()]
    found = Corpus(texts, texts.__getitem__).rank(question, 1)
    assert (found.fitting if fits else found.close) == [LineSpan(0, 16, 16)]
