from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QDate, QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from memlight.engine.records.markdown import diff
from memlight.model.plan import Choices, EditDecision, Option, PickMany, PickOne, Resolution, Review
from memlight.model.records import Decision
from memlight.ui.repair.preview import PlanView
from memlight.ui.widgets.text_view import ADDED, MARKED, REMOVED, TextView, added_lines, diff_view
from tests.support.window import values

LINES = st.sampled_from(["a\n", "b\n", "- c\n", "+ d\n", "\n", "@@ -1 +9 @@\n"])


def find(view, name):
    return next(widget for widget in view.findChildren(QWidget, name) if widget.isVisible())


def shaded(view, colour):
    blocks = map(view.document().findBlockByNumber, range(view.blockCount()))
    return [block.text() for block in blocks if view.shades.get(block.blockNumber() + 1) == colour]


@pytest.fixture
def preview(shown):
    def show(*forms, **more):
        view = shown(PlanView(Choices(record_id="kept")))
        view.show_plan(values.plan(*forms, **more))
        return view

    return show


@pytest.fixture
def click(qtbot):
    return lambda widget: qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, pos=QPoint(12, 12))


def test_the_steps_are_behind_a_disclosure_that_stays_open_and_show_their_diffs_in_colour(preview, click):
    view = preview()
    assert view.findChildren(QWidget, "stepTitle") == []
    click(find(view, "showSteps"))
    view.show_plan(values.plan())
    change = find(view, "diff")
    assert (shaded(change, REMOVED), shaded(change, ADDED)) == (["-  old line"], ["+  new line"])


def test_lines_that_look_like_a_diff_header_are_still_shown_as_changes(shown):
    diff = shown(diff_view("title", "--- a\n+++ a\n@@ -1 +1 @@\n--- rule\n+++ plus\n+@@ -9 +9 @@"))
    assert (shaded(diff, REMOVED), shaded(diff, ADDED)) == (["-  -- rule"], ["+  ++ plus", "+  @@ -9 +9 @@"])


def test_hidden_characters_are_spelled_out_and_do_not_shift_the_lines(shown):
    view = shown(TextView("title", "one\rstill one\u2029\u202e\U000e0041\r\ntwo\n"))
    view.shade([2, 99], REMOVED)
    assert view.toPlainText() == "one‹U+000D›still one‹U+2029›‹U+202E›‹U+E0041›\ntwo"
    assert shaded(view, REMOVED) == ["two"]


def test_picking(qtbot, preview, click):
    options = (Option("a", "A"), Option("b", "B"), Option("c", "C", locked=True))
    view = preview(PickOne("Which?", options, "a"), PickMany("Which ones?", options, frozenset("a")))
    click(find(view, "option-b"))
    click(find(view, "option-c"))
    ticks = find(view, "ticks")
    ticks.setCurrentRow(1)
    qtbot.keyClick(ticks, Qt.Key.Key_Space)
    assert view.choices == Choices(one="b", many=frozenset("ab"), record_id="kept")


def test_curation_shades_the_lost_lines_and_its_gauge_follows_the_ticks(preview):
    view = preview(values.curation())
    text, ticks = find(view, "cutText"), find(view, "ticks")
    lost = ["Paper: Holm", "Ink: Vey", "No Sundays."]
    assert (shaded(text, REMOVED), find(view, "gauge").text()) == (lost, "6,000 characters too long")

    ticks.item(1).setCheckState(Qt.CheckState.Checked)
    view.show_plan(values.plan(values.curation(*view.choices.many)))
    assert find(view, "ticks") is ticks
    assert find(view, "gauge").text() == "It will fit"
    assert shaded(text, MARKED) == ["## Suppliers", "Paper: Holm", "Ink: Vey"]

    view.show_plan(values.plan(values.curation()))
    assert (shaded(text, REMOVED), shaded(text, MARKED)) == (lost, [])


def test_each_conflict_of_a_folder_review_has_its_own_choice(preview, click):
    view = preview(values.folder_review())
    files = find(view, "files")
    assert (shaded(find(view, "there"), MARKED), shaded(find(view, "here"), MARKED)) == (["there"], ["here"])
    click(find(view, "take_there"))
    assert view.choices.resolutions == {"MEMORY.md": Resolution.TAKE_THERE, "USER.md": Resolution.KEEP_BOTH}
    files.setCurrentItem(files.topLevelItem(1))
    assert find(view, "keep_both").isChecked()
    files.setCurrentItem(files.topLevelItem(2))
    assert not find(view, "keep_both").isEnabled()


def test_typing_a_decision_outlasts_a_plan_for_earlier_keystrokes(qtbot, preview):
    blank = EditDecision(Decision(id="decision-7f3b", owner="", forbidden=""))
    view = preview(blank)
    qtbot.keyClicks(find(view, "forbidden"), "Deploy ")
    view.show_plan(values.plan(blank))
    qtbot.keyClicks(find(view, "owner"), "Ops")
    find(view, "expires").setChecked(True)
    find(view, "expiry").setDate(QDate(2031, 3, 4))
    assert view.choices.decision == Decision(
        id="decision-7f3b", owner="Ops", forbidden="Deploy", expires=date(2031, 3, 4)
    )


def test_every_text_must_be_vouched_for_and_a_tick_holds_only_for_that_text(preview, click):
    reviews = (Review("MEMORY.md", "mine"), Review("USER.md", "also mine"))
    view = preview(reviews=reviews)
    assert find(view, "reviewText").toPlainText() == "mine"
    for box in view.findChildren(QWidget, "vouch"):
        assert view.awaits_review and not view.vouched
        click(box)
    view.show_plan(values.plan(reviews=reviews))
    assert view.vouched
    view.show_plan(values.plan(reviews=(Review("MEMORY.md", "someone else’s"),)))
    assert view.awaits_review and not view.vouched


@given(st.lists(LINES, max_size=30), st.lists(LINES, max_size=30))
def test_every_line_that_is_new_gets_a_mark(old, new):
    marked = added_lines(diff("".join(old), "".join(new)))
    assert all(line in old or number in marked for number, line in enumerate(new, 1))
    assert set(marked) <= set(range(1, len(new) + 1)) and not (marked and old == new)


def test_a_review_marks_what_changed_and_says_how_to_avoid_the_next(preview):
    old = "".join(f"Fact {n}\n" for n in range(30))
    new = old.replace("Fact 3\n", "").replace("Fact 20\n", "Planted\n")
    view = preview(reviews=(Review("MEMORY.md", new, diff(old, new)),))
    assert shaded(find(view, "reviewText"), MARKED) == ["Planted"]
    assert "ask the agent" in find(view, "avoiding").text()
    assert "read all of it" in find(preview(reviews=(Review("MEMORY.md", new),)), "advice").text()


def test_a_plan_without_a_review_is_never_vouched_for(preview):
    view = preview()
    assert not view.vouched and not view.awaits_review


def test_a_long_text_arrives_in_parts_and_whole(qtbot, shown):
    text = "".join(f"Line {n}\n" + "\n" * (n % 3) for n in range(6000)) + "x" * 30_000 + "\nThe end"
    view = shown(TextView("Long", text))
    view.go_to(9000)
    assert view.is_filling and len(view.toPlainText()) < len(text)
    qtbot.waitUntil(lambda: not view.is_filling)
    assert view.textCursor().blockNumber() == 8997
    view.selectAll()
    view.copy()
    assert QGuiApplication.clipboard().text() == text
