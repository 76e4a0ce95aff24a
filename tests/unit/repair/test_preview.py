import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlight.cli.repairs import plan_text
from memlight.engine.handlers.repairs import preview_of
from memlight.engine.repair.plan.preview import describe
from memlight.model.plan import Plan, Review
from memlight.model.steps import ChangeFile, Regular, Symlink, SyncIndex
from memlight.model.vocabulary import Action


def edit(old, new, show_diff=True):
    return ChangeFile("Edit", Path("MEMORY.md"), Regular(old, 0o600), Regular(new, 0o600), show_diff)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_diff_is_readable_with_or_without_a_mark(encoding):
    step = edit("same\r\ncafé\r\n".encode(encoding), "same\r\nthé\r\n".encode(encoding))
    assert describe(step).split("\n")[3:] == [" same", "-café", "+thé"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-16-le", "utf-32"])
def test_a_conversion_shows_the_words_that_will_be_saved(encoding):
    old = "same\ncafé\n".encode(encoding)
    assert describe(edit(old, "same\ncafé\n".encode())).split("\n")[3:] == [
        f"-({len(old)} bytes that OpenClaw cannot read as text)",
        "+same",
        "+café",
    ]


def test_changes_that_lines_do_not_show_are_named():
    assert describe(edit("a".encode("utf-8-sig"), b"a")) == "Saved as: UTF-8 with a byte-order mark → UTF-8"
    assert "-caf\\xe9\n+café" in describe(edit(b"caf\xe9", "café".encode()))
    assert "-(a link to there)" in describe(ChangeFile("", Path("a"), Symlink("there"), Regular(b"a", 0o600)))
    assert "empty" in describe(ChangeFile("", Path("a"), None, Regular(b"", 0o600)))


def test_a_plan_shows_everything_except_the_text_of_settings():
    plan = Plan(
        action=Action.CURATE_MEMORY,
        summary="The summary.",
        notes=("The cost.",),
        steps=(edit(b"old", b"new"), edit(b"token", b"token2", show_diff=False), SyncIndex("Index")),
        reviews=(Review("MEMORY.md", "mine\n\x1b[2Khidden", "+added"),),
    )
    text = plan_text(preview_of(plan, 0))
    for part in (
        "The summary.",
        "The cost.",
        "-old\n+new",
        "3. Index",
        "| mine\n| \\x1b[2Khidden",
        "| +added",
    ):
        assert part in text
    assert "token" not in text


@given(st.binary(), st.binary(), st.text(st.characters()))
def test_no_text_can_steer_the_terminal(old, new, words):
    plan = Plan(
        action=Action.CURATE_MEMORY, summary=words, steps=(edit(old, new),), reviews=(Review(words, words),)
    )
    assert {c for c in plan_text(preview_of(plan, 0)) if unicodedata.category(c) in ("Cc", "Cs")} <= {
        "\n",
        "\t",
    }
