import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlight.engine.text.merge import Merged, merge


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "expected"),
    [
        ("a\nX\n", "a\n", "a\nX\nnew\n", "a\nnew\n"),
        ("a\nX", "a\n", "a\nX\nnew", "a\nnew"),
        ("a\nb", "a\nb\nc", "a\nb\nd", "a\nb\nc\nd"),
        ("a\nnew\n", "a\nold\n", "a\nnew\nlater\n", "a\nold\nlater\n"),
        ("a\nX\nb\n", "a\nb\n", "b\n", "b\n"),
        ("a\nX\n", "a\nY\n", "top\na\nY\n", "top\na\nY\n"),
        ("\ufeffa\r\nX\r\n", "\ufeffa\r\n", "\ufefftop\r\na\r\nX\r\n\udcff", "\ufefftop\r\na\r\n\udcff"),
    ],
)
def test_changes_to_different_lines_both_hold(base, ours, theirs, expected):
    assert merge(base, ours, theirs) == Merged(expected, clashed=False)


@pytest.mark.parametrize(("ours", "theirs"), [("a\nO\n", "a\nT\n"), ("a\n", "a\nT\n"), ("a\nO\n", "a\n")])
def test_two_fates_for_one_line_clash_and_keep_the_words_of_both(ours, theirs):
    merged = merge("a\nX\n", ours, theirs)
    assert merged.clashed
    assert set(merged.text.split()) == {*ours.split(), *theirs.split()}


FATES = st.lists(st.sampled_from(["keep"] * 4 + ["drop", "add", "replace"]), min_size=8, max_size=8)


@given(st.lists(st.booleans(), min_size=8, max_size=8), FATES, FATES, st.sampled_from(["\n", "\r\n"]))
def test_a_line_is_there_unless_a_side_removed_it(blank, our_fates, their_fates, newline):
    base = ["" if empty else f"base{number}" for number, empty in enumerate(blank)]

    def changed(name, fates):
        for number, (line, fate) in enumerate(zip(base, fates, strict=True)):
            yield from [f"{name}{number}"] * (fate in ("add", "replace"))
            yield from [line] * (fate in ("keep", "add"))

    ours, theirs = list(changed("ours", our_fates)), list(changed("theirs", their_fates))
    merged = merge(*("".join(line + newline for line in lines) for lines in (base, ours, theirs)))
    lines = merged.text.split(newline)
    expected = {line for line in ours + theirs if line not in base or (line in ours and line in theirs)}
    assert sorted(filter(None, lines)) == sorted(filter(None, expected))
    for side in (ours, theirs):
        assert [x for x in lines if x and x in side] == [x for x in side if x and x in lines]
