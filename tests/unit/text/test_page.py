"""Markdown as it reads."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlight.engine.text.outline import Outline
from memlight.engine.text.page import page_of, plain

PIECES = (
    "- ",
    "## ",
    "**",
    "*",
    "_",
    "`",
    "~~",
    "[a](b ",
    '"c&#10;d")',
    "|",
    "\\",
    "\n",
    "<b>",
    "Anna",
    "花生",
    " ",
    "42",
)


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_a_line_stays_one_line_and_keeps_its_words(text):
    lines = text.split("\n")
    for number, line in page_of(Outline(text)).items():
        if line:
            assert "\n" not in line.text and all(
                0 <= a <= b <= len(line.text) for a, b, _style in line.styles
            )
            assert all(line.text.count(word) == lines[number - 1].count(word) for word in ("Anna", "花生"))


@pytest.mark.parametrize("text", ["2*3*4 is 24", "See __init__.py", r"In C:\Users\_me", "~~Likes tea.~~"])
def test_signs_that_mean_something_stay(text):
    assert plain(text) == text


def test_an_address_with_a_line_break_stays_on_its_line():
    assert page_of(Outline('- [x](http://a/ "t&#10;u")\n'))[1].text == "•  x (http://a/ t u)"
