import difflib
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memlight.engine.text.differences import unified

texts = st.lists(st.sampled_from("aaaabc"), max_size=30)


def patched(old, diff):
    new, done = [], 0
    for line in diff:
        if header := re.fullmatch(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", line):
            start = int(header[1]) - (header[2] != "0")
            new, done = new + old[done:start], start
            assert len(new) == int(header[3]) - (header[4] != "0")
            continue
        if line[0] != "+":
            assert old[done] == line[1:]
            done += 1
        if line[0] != "-":
            new.append(line[1:])
    return new + old[done:]


@settings(max_examples=300)
@given(texts, texts)
def test_the_diff_leads_from_the_old_lines_to_the_new(old, new):
    assert patched(old, unified(old, new)) == new
    assert bool(unified(old, new)) == (old != new)


def test_it_has_the_usual_form():
    old = [str(number) for number in range(30)]
    new = [*old[:2], "x", *old[3:9], *old[10:], "y"]
    assert unified(old, new) == list(difflib.unified_diff(old, new, lineterm=""))[2:]


@pytest.mark.parametrize(("count", "removed"), [(18_000, 9_000), (200_000, 199_999)])
def test_every_other_line_of_a_long_file_can_change(count, removed):
    """Beyond the limit the stretch is shown whole, which is as true and takes no comparing."""
    old = [f"line {number}" for number in range(count)]
    new = [line + "é" * (number % 2) for number, line in enumerate(old)]
    diff = unified(old, new)
    assert sum(line.startswith("-") for line in diff) == removed
    assert patched(old, diff) == new
