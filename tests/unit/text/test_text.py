import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlight.engine.text.edits import append_block, prepend_block
from memlight.engine.text.lines import (
    line_ranges,
    split_lines,
)

messy_text = st.lists(
    st.sampled_from(["a", "# T", "\n", "\r\n", "\r", "\u2028", "---", "k: v", "```", " "])
).map("".join)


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
    before, after = prepend_block(text, "- x").split("- x")
    assert any(before.startswith(text[:cut]) and after.endswith(text[cut:]) for cut in range(len(text) + 1))


def test_line_ranges():
    assert line_ranges([14, *range(3, 10), 4]) == "3 to 9, 14"
    assert line_ranges([]) == ""
