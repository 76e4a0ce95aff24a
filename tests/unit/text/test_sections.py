import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memlight.engine.text.lines import split_lines
from memlight.engine.text.sections import curate, sections, suggest

NOTE = "memory/moved.md"
SHAPES = [
    "# T{}",
    "## S{}",
    "### U{}",
    "- b{}",
    "  - c{}",
    "p{}",
    "k{}: v",
    "x\r# y{}",
    "- {}" + " long" * 300,
]
BARE = ["", "```", "---", "===", "<!--", "-->"]


@st.composite
def documents(draw):
    shapes = draw(st.lists(st.sampled_from(SHAPES + BARE), max_size=25))
    newline = draw(st.sampled_from(["\n", "\r\n"]))
    body = newline.join(shape.format(number) for number, shape in enumerate(shapes))
    return draw(st.sampled_from(["", "\ufeff"])) + body + draw(st.sampled_from(["", newline]))


def outline(text):
    return [
        (section.title, section.first_line, section.last_line, section.fixed) for section in sections(text)
    ]


def keys(text, *titles):
    return frozenset(section.key for section in sections(text) if section.title in titles)


def bullets(count):
    return "".join(f"- fact number {number} is worth knowing\n" for number in range(count))


def test_headings_front_matter_fences_and_lone_carriage_returns():
    text = "\ufeff---\nk: v\n---\n# Memory\n\nintro\r## no\n## A\n```\n## no\n```\nB\n---\nend"
    assert outline(text) == [
        ("Memory", 1, 5, True),
        ("intro ## no", 6, 6, False),
        ("A", 7, 10, False),
        ("B", 11, 13, False),
    ]


def test_a_file_without_headings_splits_at_bullets_and_paragraphs():
    assert outline("- a\n  - b\n- c\n\nd\ne\n") == [
        ("a", 1, 2, False),
        ("c", 3, 4, False),
        ("d", 5, 6, False),
    ]


@pytest.mark.parametrize("body", [bullets(300), bullets(300).replace("- ", "")])
def test_a_large_section_is_offered_in_parts(body):
    text = f"## Facts\n{body}"
    lines = split_lines(text)
    assert all(len("".join(lines[part.first_line - 1 : part.last_line])) <= 3000 for part in sections(text))


def test_fenced_code_is_never_split():
    assert len(sections(f"## Code\n```\n{bullets(300)}```\n")) == 1


def test_a_heading_is_repeated_on_whichever_side_lost_it():
    text = "# M\n\n## Work\nintro\n### Old\nx\n### New\ny\n"
    assert curate(text, keys(text, "Old"), NOTE).moved == "## Work\n\n### Old\nx\n"
    assert curate(text, keys(text, "Work", "Old"), NOTE).kept.endswith("\n## Work\n\n### New\ny\n")


def test_a_key_follows_the_text_not_the_line_number():
    text = "## A\nx\n## B\ny\n"
    assert curate("## New\nz\n" + text, keys(text, "B"), NOTE).moved == "## B\ny\n"
    assert curate("## B\nedited\n", keys(text, "B"), NOTE).moved == ""


@settings(max_examples=300)
@given(documents(), st.data())
def test_every_line_ends_up_unchanged_and_in_order_on_one_side(text, data):
    lines = split_lines(text.removeprefix("\ufeff"))
    sides = {True: [], False: []}
    chosen = set()
    covered = []
    for section in sections(text):
        covered += range(section.first_line, section.last_line + 1)
        if data.draw(st.booleans()):
            chosen.add(section.key)
        sides[section.key in chosen and not section.fixed] += lines[
            section.first_line - 1 : section.last_line
        ]
    assert covered == list(range(1, len(lines) + 1))

    result = curate(text, frozenset(chosen), NOTE)
    assert result.kept.startswith("\ufeff") == text.startswith("\ufeff")
    assert result.kept.count(NOTE) == bool(sides[True])
    for output, expected in ((result.kept.removeprefix("\ufeff"), sides[False]), (result.moved, sides[True])):
        written = iter(split_lines(output))
        assert all(line in written for line in expected)
        if "\r\n" in text:
            assert output.count("\n") == output.count("\r\n")
    for line in lines:
        if line.startswith(("- ", "  - ")) and "\n---" not in text and "\n===" not in text:
            assert (split_lines(result.kept.removeprefix("\ufeff")) + split_lines(result.moved)).count(
                line
            ) == 1


MEMORY = (
    f"# Memory\n## Preferences\n{bullets(60)}## Garden\n{bullets(40)}## Boat\n{bullets(10)}"
    f"## 2026-05-01\n{bullets(20)}## 2025-01-01\n{bullets(20)}"
)


@pytest.mark.parametrize(
    ("excess", "pinned", "titles"),
    [
        (0, (), ()),
        (100, (), ("2025-01-01",)),
        (900, (), ("2025-01-01", "2026-05-01")),
        (2300, (), ("2025-01-01", "2026-05-01", "Garden")),
        (100, (150,), ("2026-05-01",)),
        (99_999, (3,), ("2025-01-01", "2026-05-01", "Garden", "Boat")),
    ],
)
def test_old_logs_go_first_and_rules_last(excess, pinned, titles):
    chosen = suggest(
        MEMORY,
        pinned_lines=frozenset(pinned),
        fits=lambda kept: len(kept) <= len(MEMORY) - excess,
        note_path=NOTE,
    )
    assert chosen == keys(MEMORY, *titles)


@given(documents(), st.frozensets(st.integers(1, 25), max_size=3), st.integers(0, 4000))
def test_a_suggestion_spares_pinned_lines_and_fits_if_anything_does(text, pinned, limit):
    chosen = suggest(text, pinned_lines=pinned, fits=lambda kept: len(kept) <= limit, note_path=NOTE)
    movable = {
        section.key
        for section in sections(text)
        if not section.fixed and not any(section.first_line <= line <= section.last_line for line in pinned)
    }
    assert chosen <= movable
    assert len(curate(text, chosen, NOTE).kept) <= limit or chosen == movable
