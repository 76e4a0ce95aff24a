import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlight.engine.text.lines import (
    Encoding,
    append_block,
    decode,
    inspect,
    line_ranges,
    newline_of,
    prepend_block,
    replace_lines,
    split_lines,
)
from memlight.model.work import Refused

TEXT_EDIT = rb"""{\rtf1\ansi\ansicpg1252\cocoartf2761
{\fonttbl\f0\fswiss\fcharset0 Helvetica;}
{\colortbl;\red255\green255\blue255;}
\pard\tx566\pardirnatural\partightenfactor0

\f0\fs24 \cf0 # Memory\
- caf\'e9 \{x\} \uc0\u55357 \u56832 \
}"""

messy_text = st.lists(
    st.sampled_from(["a", "# T", "\n", "\r\n", "\r", "\u2028", "---", "k: v", "```", " "])
).map("".join)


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


@pytest.mark.parametrize(
    "text",
    [
        "café\n",
        "„Gruß“ aus Köln",
        "«\xa0café\xa0»",
        "informação, ações",
        "it’s 5 € – “fine”…",
        "hyvää päivää",
    ],
)
def test_windows_1252(text):
    assert inspect(text.encode("cp1252")) is Encoding.legacy
    assert decode(text.encode("cp1252")) == text


def test_stray_bytes_leave_the_utf8_around_them_alone():
    assert decode("日本語 café\n".encode() + b"it\x92s\n") == "日本語 café\nit’s\n"


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        ("- Пользователь любит чай", "cp1251"),
        ("- Ο χρήστης πίνει τσάι", "cp1253"),
        ("- ユーザーはお茶が好きです", "shift_jis"),
        ("- 用户喜欢喝绿茶", "gbk"),
        ("- 사용자는 차를 좋아합니다", "euc_kr"),
        ("- Użytkownik woli małą kawę", "cp1250"),
        ("- café für René", "mac_roman"),
    ],
)
def test_other_code_pages_are_refused_not_garbled(text, codec):
    assert inspect(text.encode(codec)) is Encoding.legacy
    with pytest.raises(Refused, match="older encoding"):
        decode(text.encode(codec))


def test_rich_text_keeps_accents_emoji_and_what_the_agent_appended():
    assert inspect(TEXT_EDIT) is Encoding.rich_text
    assert decode(TEXT_EDIT) == "# Memory\n- café {x} 😀\n"
    assert decode(TEXT_EDIT + "\n- später\n".encode()).endswith("😀\n\n- später\n")


@pytest.mark.parametrize(
    "raw", [bytes(range(256)) * 4, b"\0" * 64, b"%PDF-1.7\n", b"PK\x03\x04word/document.xml"]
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


@given(messy_text)
def test_only_a_line_feed_ends_a_line(text):
    lines = split_lines(text)
    assert "".join(lines) == text
    assert all(line and "\n" not in line[:-1] for line in lines)
    assert all(line.endswith("\n") for line in lines[:-1])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", "- x\n"),
        ("\ufeff", "\ufeff- x\n"),
        ("a", "a\n\n- x\n"),
        ("a\r\n", "a\r\n\r\n- x\r\n"),
        ("a\n\n", "a\n\n- x\n"),
        ("```\ncode", "```\ncode\n```\n\n- x\n"),
    ],
)
def test_append(text, expected):
    assert append_block(text, "- x") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", "- x\n"),
        ("\ufeffa\r\n", "\ufeff- x\r\n\r\na\r\n"),
        ("# T", "# T\n\n- x\n"),
        ("## Part\n", "- x\n\n## Part\n"),
        ("T\n===\na\n", "T\n===\n\n- x\n\na\n"),
        ("---\nk: v\n---\n# T\n\na\n", "---\nk: v\n---\n# T\n\n- x\n\na\n"),
        ("---\nprose\n---\n", "- x\n\n---\nprose\n---\n"),
    ],
)
def test_prepend(text, expected):
    assert prepend_block(text, "- x\n") == expected


@given(messy_text)
def test_adding_a_block_keeps_every_byte(text):
    assert append_block(text, "- x").startswith(text)
    before, after = prepend_block(text, "- x").split("- x" + newline_of(text))
    assert any(before.startswith(text[:cut]) and after.endswith(text[cut:]) for cut in range(len(text) + 1))


def test_replace_lines_keeps_the_mark_and_line_ends():
    assert replace_lines("\ufeffa\r\nb\r\nc", 1, 2, "x\ny") == "\ufeffx\r\ny\r\nc"
    assert replace_lines("a\nb\nc", 2, 2, "") == "a\nc"
    with pytest.raises(ValueError, match="not among"):
        replace_lines("a\n", 1, 2, "x")


def test_line_ranges():
    assert line_ranges([14, *range(3, 10), 4]) == "3 to 9, 14"
    assert line_ranges([]) == ""
