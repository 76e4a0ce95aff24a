from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memlight.engine.text.edits import edited
from memlight.engine.text.insertion import put_back
from memlight.engine.text.outline import Outline
from tests.support.memories import FAMILY, markdown, trails

EARLIER = "# Memory\n\n## Shop\n\n- Opens at nine.\n- Shut on Mondays.\n\n## Code\n\n```\n# note\nrun\n```\n"


def restored(earlier, now):
    then, present = Outline(earlier), {block.identity for block in Outline(now).passages}
    lost = [block for block in then.passages if block.identity not in present]
    return put_back(now, then, lost, lambda heading: False)


def test_lost_lines_return_under_their_heading_and_survivors_are_not_doubled():
    now = "# Memory\n\n## Shop\n\n- Opens at nine.\n\n## New\n\n- Written since.\n"
    assert restored(EARLIER, now) == EARLIER + "\n## New\n\n- Written since.\n"


def test_the_files_own_line_ends_are_used():
    assert "\n" not in restored(EARLIER, "# Memory\r\n\r\n## Shop\r\n## New\r\n").replace("\r\n", "")


@pytest.mark.parametrize("index", range(len(Outline(FAMILY).blocks)))
def test_any_one_block_returns_to_its_very_place(index):
    outline = Outline(FAMILY)
    assert restored(FAMILY, edited(outline, [outline.blocks[index]])) == FAMILY


def test_text_that_was_written_since_does_not_come_to_stand_under_someone():
    assert ((), "Met the framer.") in trails(restored(FAMILY, "- Met the framer.\n"))


def assert_all_is_there(earlier, now, after):
    assert set(trails(earlier)) <= set(trails(after)) and not Counter(trails(now)) - Counter(trails(after))
    remaining = iter(after.splitlines())
    assert all(line in remaining for line in now.splitlines() if line)


@settings(max_examples=300)
@given(markdown, markdown)
def test_everything_lost_returns_under_its_trail_and_nothing_present_changes(earlier, now):
    assert_all_is_there(earlier, now, restored(earlier, now))


@settings(max_examples=300)
@given(markdown, st.data())
def test_the_same_holds_for_what_was_cut_out_of_a_text(earlier, data):
    outline = Outline(earlier)
    now = edited(outline, data.draw(st.lists(st.sampled_from(outline.blocks), max_size=4)))
    assert_all_is_there(earlier, now, restored(earlier, now))


def test_the_first_item_comes_back_into_its_list_with_no_gap():
    earlier = Outline("# Memory\n\n- We live in Lyon.\n- Bins go out on Thursday.\n")
    now = "# Memory\n\n- Bins go out on Thursday.\n"
    assert put_back(now, earlier, earlier.passages[:1], lambda title: False) == earlier.text
