import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlight.engine.text.encoding import CODECS, Encoding, decode, inspect, likely_codecs
from memlight.model.work import Refused

TEXT_EDIT = rb"""{\rtf1\ansi\ansicpg1252\cocoartf2761
{\fonttbl\f0\fswiss\fcharset0 Helvetica;}
{\colortbl;\red255\green255\blue255;}
\pard\tx566\pardirnatural\partightenfactor0

\f0\fs24 \cf0 # Memory\
- caf\'e9 \{x\} \uc0\u55357 \u56832 \
}"""


@pytest.mark.parametrize(
    "text", ["", "plain\n", "\ufeffmarked\r\n", "日本語 😀", "log \x1b[0m\n", "cut\n\0\0\0\0"]
)
def test_utf8_decodes_to_the_same_bytes(text):
    assert inspect(text.encode()) is Encoding.utf8
    assert decode(text.encode()) == text


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize(
    "text", ["# Memory\n- tea\n", "- café 😀\r\n", "- Привет, мир\n", "# 记忆\n- 一杯绿茶\n"]
)
def test_wide_encodings_with_and_without_a_mark(text, codec, mark):
    raw = (mark + text).encode(codec)
    assert inspect(raw) is (Encoding.utf16 if "16" in codec else Encoding.utf32)
    assert decode(raw) == text


NOTES = [
    ("- Müller möchte die Rechnung früher, „spätestens Freitag“.", "cp1252"),
    ("- The café’s key is with the baker.", "cp1252"),
    ("- Kullanıcı sabahları çay içmeyi sever.", "cp1254"),
    ("- Пользователь любит чай.", "cp1251"),
    ("- Réunion à 9 h avec Hélène, près de l’hôtel.", "mac_roman"),
    ("- ユーザーはお茶が好きです。", "shift_jis"),
    ("- 用户喜欢喝绿茶。", "gbk"),
    ("- 사용자는 차를 좋아합니다.", "euc_kr"),
]


@pytest.mark.parametrize(("line", "codec"), NOTES)
def test_a_short_note_in_an_older_code_page_gives_its_words(line, codec):
    text = f"# Memory\n\n{line}\n"
    assert inspect(text.encode(codec)) is Encoding.legacy
    assert decode(text.encode(codec)) == text


@pytest.mark.parametrize(("line", "codec"), NOTES)
def test_far_down_a_long_english_file_the_right_reading_is_among_those_offered(line, codec):
    text = "- The studio opens at nine.\n" * 8000 + line
    likely = likely_codecs(text.encode(codec))
    assert set(likely) <= CODECS.keys()
    assert text in [text.encode(codec).decode(each, "replace") for each in likely]


def test_every_codec_is_one_that_python_has():
    assert all(map(codecs.lookup, CODECS))


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("good", [1, 50])
@pytest.mark.parametrize(("line", "codec"), NOTES)
def test_one_line_in_a_code_page_among_utf8_gives_all_the_words(line, codec, good, mark):
    around = "- 日本語, café 😀\r\n" * good
    raw = (mark + around).encode() + f"{line}\r\n".encode(codec) + around.encode()
    assert inspect(raw) is Encoding.legacy
    assert decode(raw) == f"{mark}{around}{line}\r\n{around}"


def test_a_stray_byte_does_not_garble_the_utf8_in_its_line():
    raw = "- Ключ is at the café, it".encode() + b"\x92s under the mat.\n"
    with pytest.raises(Refused, match=r"mix two encodings.*Lines: 2\."):
        decode(b"# Keys\n" + raw)


def test_two_letters_of_a_code_page_that_happen_to_be_utf8_are_converted():
    assert decode("- Её ключ лежит под ковриком.\n".encode("cp1251")) == "- Её ключ лежит под ковриком.\n"


def test_an_accent_at_the_very_end_is_no_character_that_was_cut_short():
    assert decode("- Ключ ☕\n".encode() + b"- The key is at the caf\xe9").endswith("at the café")


@given(st.lists(st.text(st.characters(min_codepoint=32, codec="utf-8"))), st.sampled_from(NOTES))
def test_whichever_code_page_is_picked_the_utf8_lines_stay(lines, note):
    good = "".join(f"{line}\n" for line in lines)
    raw = good.encode() + note[0].encode(note[1])
    try:
        assert decode(raw, "koi8-r").startswith(good)
    except Refused as refusal:
        assert str(refusal).endswith(f"Lines: {len(lines) + 1}.")


def test_rich_text_keeps_accents_emoji_and_what_the_agent_appended():
    assert inspect(TEXT_EDIT) is Encoding.rich_text
    assert decode(TEXT_EDIT) == "# Memory\n- café {x} 😀\n"
    assert decode(TEXT_EDIT + "\n- später\n".encode()).endswith("😀\n\n- später\n")


@pytest.mark.parametrize(
    "raw",
    [bytes(range(256)) * 4, b"\0" * 64, b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n", b"PK\x03\x04word/document.xml"],
)
def test_binary_is_refused(raw):
    assert inspect(raw) is Encoding.binary
    with pytest.raises(Refused, match="not plain text"):
        decode(raw)


@given(st.sampled_from([b"", b"\xff\xfe", b"{\\rtf1 \\u", b"text " * 99]), st.binary())
def test_any_bytes_give_savable_text_or_a_refusal(start, rest):
    try:
        text = decode(start + rest)
    except Refused as refusal:
        text = str(refusal)
    assert text.encode().decode() == text
