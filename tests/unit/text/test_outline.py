import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlight.engine.text.edits import edited, in_place_of
from memlight.engine.text.outline import Outline
from tests.support.memories import FAMILY, markdown, trails

LONG = "Anna prefers the window seat on long flights and never takes the night train"
PROSE = (
    "We agreed that the studio stays shut through January while the floor\n"
    "dries, since the varnish needs three weeks in winter and nobody wants\n"
    "to carry prints across it."
)
SIGNS = ("# ", "- ", "1. ", "> ", "  ", "\t", "|", "|-|", "---", "===", "```", "<!--", "-->", "<div>", "\0")
anything = st.lists(st.sampled_from([*SIGNS, "a", "字", "k: v", *"\n\n\n\r", "\r\n"]), max_size=40).map(
    "".join
)


@pytest.mark.parametrize(
    ("text", "line", "span"),
    [
        ("- One\n  goes on.\n- Two", 2, (1, 2)),
        ("- One\n  - Inner\n- Two", 1, (1, 1)),
        ("Fact one\nFact two", 2, (2, 2)),
        (f"{LONG}\nwifi is called guest-net.", 2, (2, 2)),
        (f"- {LONG}\nwifi is called guest-net.", 2, (2, 2)),
        (f"{LONG}, and\nthat ends here.\nNext.", 1, (1, 2)),
        (PROSE, 2, (1, 3)),
        ("# Title\n  text", 2, (2, 2)),
        ("```\ndb:\n  host: a\n  port: 1\n```", 4, (4, 4)),
        ("| a | b |\n|---|---|\n| 1 | 2 |\n| 3 | 4 |", 3, (3, 3)),
    ],
)
def test_what_a_passage_is(text, line, span):
    outline = Outline(text)
    assert [outline.span(block) for block in outline.at(line)] == [span]


def test_the_same_words_under_two_people_are_two_passages():
    outline = Outline(FAMILY)
    swims = [block for block in outline.passages if block.text == "Swimming on Tuesdays"]
    assert [block.trail for block in swims] == [
        ("Anna", "School", "Year 6 at Leith Primary"),
        ("Ben", "School", "Year 3 at Leith Primary"),
    ]
    assert len(set(outline.pins.values())) == len(outline.blocks)


def test_a_title_is_part_of_the_trail_only_where_it_names_a_subject():
    titles = ("# MEMORY.md - Long-term", "# 2026-11-03", "# 长期记忆", "# Ben")
    assert [Outline(f"{title}\n- Swims.").passages[0].trail for title in titles] == [(), (), (), ("Ben",)]


@pytest.mark.parametrize("codec", ["utf-16", "cp1252", "utf-8-sig"])
def test_a_file_in_another_encoding_has_the_same_passages(codec):
    text = FAMILY.replace("Patel", "Désirée Lefèvre")
    read = Outline.of_bytes(text.encode(codec))
    assert [block.identity for block in read.blocks] == [block.identity for block in Outline(text).blocks]


@given(markdown)
def test_trails_agree_with_the_syntax_tree(text):
    rows = str.maketrans("", "", "|")
    found = [(block.trail, " ".join(block.text.translate(rows).split())) for block in Outline(text).passages]
    assert found == trails(text)


@given(anything)
def test_no_line_is_in_two_blocks_and_no_word_in_none(text):
    outline = Outline(text)
    owned = [index for block in outline.blocks for index in block.own_lines]
    assert outline.text == text and len(owned) == len(set(owned))
    assert {index for index, line in enumerate(outline.lines) if set(line) & set("a字k")} <= set(owned)


@pytest.mark.parametrize(
    ("line", "typed", "written"),
    [
        ("- Oma", "24. Dezember: Oma", "- 24. Dezember: Oma"),
        ("* 치과", "2026. 12. 24. 치과", "* 2026. 12. 24. 치과"),
        ("- 23. Dezember: Oma", "Oma kommt nicht", "- Oma kommt nicht"),
        ("23. Dezember: Oma", "24. Dezember: Oma", "24. Dezember: Oma"),
        ("2. Buy milk", "Buy bread", "2. Buy bread"),
        ("- 900 EUR", "+ 1200 EUR", "- + 1200 EUR"),
        ("- Tea", "- Coffee", "- Coffee"),
        ("> - Tea", "Coffee\nblack", "> - Coffee\n>   black"),
        ("## Ben", "Benjamin", "## Benjamin"),
    ],
)
def test_typed_text_is_saved_as_typed(line, typed, written):
    outline = Outline(f"Above\n\n{line}\n\nBelow")
    (block,) = outline.at(3)
    assert edited(outline, rewritten={block: in_place_of(block, typed)}) == f"Above\n\n{written}\n\nBelow"
