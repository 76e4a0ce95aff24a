from hypothesis import given
from hypothesis import strategies as st

from memlight.engine.text.restoring import lines_of, lost_parts, put_back, statements

EARLIER = "# Memory\n\n## Shop\n\n- Opens at nine.\n- Shut on Mondays.\n\n## Code\n\n```\n# note\nrun\n```\n"


def restored(earlier, now):
    return put_back(now, lost_parts(earlier, statements(earlier) - lines_of(now)))


def test_lost_lines_return_under_their_heading_and_survivors_are_not_doubled():
    now = "# Memory\n\n## Shop\n\n- Opens at nine.\n\n## New\n\n- Written since.\n"
    assert restored(EARLIER, now) == (
        "# Memory\n\n## Shop\n\n- Opens at nine.\n\n- Shut on Mondays.\n\n## New\n\n- Written since.\n"
        "\n## Code\n\n```\n# note\nrun\n```\n"
    )


def test_the_files_own_line_ends_are_used():
    assert "\n" not in restored(EARLIER, "# Memory\r\n\r\n## Shop\r\n## New\r\n").replace("\r\n", "")


texts = st.lists(st.sampled_from(["# T", "## A", "## B", "", "- a", "- b", "c", "d", "```", "---"])).map(
    "\n".join
)


@given(texts, texts)
def test_everything_lost_returns_and_nothing_present_goes(earlier, now):
    after = restored(earlier, now)
    assert statements(earlier) <= lines_of(after)
    remaining = iter(after.split("\n"))
    assert all(line in remaining for line in now.split("\n") if line)
