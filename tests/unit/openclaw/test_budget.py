"""The cut. The vectors were measured in prompts that real OpenClaw sent."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlight.engine.openclaw.memory.budget import Cut, cut, units
from memlight.engine.openclaw.release import NEWEST, parse_release

MIDDLE, EARLY = parse_release("2026.7.1-2"), parse_release("2026.3.24")
TEXTS = st.lists(
    st.tuples(
        st.sampled_from(["x", "😀", "한", "\r\n", "- must\n", "prose\n", "```\n"]), st.integers(1, 400)
    ),
    max_size=8,
).map(lambda runs: units("".join(piece * count for piece, count in runs)))


@pytest.mark.parametrize(
    ("text", "limit", "release", "expected"),
    [
        ("x" * 29_999, 20_000, NEWEST, Cut(29_999, 19_999, 14_917, 4972)),
        ("x" * 29_999, 20_000, MIDDLE, Cut(29_999, 19_999, 14_917, 4972)),
        ("x" * 9999, 1945, NEWEST, Cut(9999, 1944, 1378, 459)),
        ("😀" * 12_250 + "한", 20_000, NEWEST, Cut(24_501, 19_997, 14_916, 4971)),
        ("x" * 29_999, 20_000, EARLY, Cut(29_999, 18_110, 14_000, 4000)),
    ],
    ids=["newest", "middle", "total nearly spent", "split pairs", "early"],
)
def test_measured_cuts(text, limit, release, expected):
    assert cut("MEMORY.md", units(text), limit, release) == expected


@pytest.mark.parametrize(
    ("text", "count"),
    [("😀", 2), ("한", 1), ("\ufeff a\r\nb", 6), ("a \n\ufeff\u3000", 1), ("a\x1c", 2), ("a\x85", 2)],
)
def test_length_is_counted_as_javascript_does(text, count):
    assert len(units(text)) == count


@given(
    TEXTS,
    st.integers(64, 3000),
    st.sampled_from(["MEMORY.md", "AGENTS.md"]),
    st.sampled_from([NEWEST, MIDDLE]),
)
def test_a_cut_fits_its_limit_and_only_a_longer_file_is_cut(text, limit, name, release):
    kept = cut(name, text, limit, release)
    assert kept.whole == (len(text) <= limit)
    assert kept.head + kept.tail <= kept.length <= limit


@given(TEXTS, st.integers(64, 3000))
def test_the_newest_release_splits_no_emoji_and_wastes_little(text, limit):
    kept = cut("MEMORY.md", text, limit, NEWEST)
    for part in (text[: kept.head], text[len(text) - kept.tail :]):
        assert "\ufffd" not in part.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    assert kept.whole or kept.length >= limit - 6
