"""Records are found, tracked and rewritten alike, whatever ends the lines."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlight.engine.agent import tracked_records
from memlight.engine.records.markdown import locate, render
from memlight.engine.records.parser import find_decisions
from memlight.engine.text.lines import replace_passage, split_lines
from memlight.model.records import Tracked
from memlight.model.vocabulary import Action, Depth, Layer, State
from tests.support.homes import MEMORY
from tests.support.inside import plan_of
from tests.support.recipes import DECISION, long_memory

FILES = Depth.FILES
TEXT = f"{MEMORY}\n{render(DECISION)}\n- The last line stays.\n"
ends = pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])


def tracked(agent, end):
    agent.write("MEMORY.md", TEXT.replace("\n", end))
    (found,) = tracked_records.found_records(agent.services, agent.target)
    assert found.readings == (DECISION,)
    tracked_records.track_found(agent.services, agent.target, found, DECISION)
    assert agent.check(FILES).diagnosis[Layer.WRITE].light == "pass"


@ends
def test_a_changed_record_is_put_back_and_nothing_else_changes(offline, end):
    tracked(offline, end)
    offline.write("MEMORY.md", TEXT.replace("A-42", "B-17").replace("\n", end))
    assert (
        "-  - Unlock condition: A-42\n+  - Unlock condition: B-17\n" in offline.check(FILES).records[0].diff
    )
    offline.repair(Action.RESTORE_RECORD, FILES)
    assert offline.memory.read_bytes().decode() == TEXT.replace("\n", end)


@ends
def test_a_vanished_record_comes_back_below_the_title(offline, end):
    tracked(offline, end)
    offline.write("MEMORY.md", MEMORY.replace("\n", end))
    offline.repair(Action.RESTORE_RECORD, FILES)
    expected = MEMORY.replace("\n\n", f"\n\n{render(DECISION)}\n")
    assert offline.memory.read_bytes().decode() == expected.replace("\n", end)


@ends
def test_a_record_is_retired_in_place(offline, end):
    tracked(offline, end)
    offline.repair(Action.RETIRE_RECORD, FILES, record_id=DECISION.id)
    assert offline.memory.read_bytes().decode() == TEXT.replace("active", "retired").replace("\n", end)


@ends
def test_a_passage_is_the_same_after_an_editor_changed_the_line_ends(end):
    passage = "- The studio opens at nine.\n- Invoices go out on Fridays.\n"
    place = locate(Tracked(id="p", path="a.md", text=passage), {"a.md": TEXT.replace("\n", end)})
    assert (place.status, place.text) == ("intact", passage.replace("\n", end))
    assert (place.first_line, place.last_line) == ((1, 1) if end == "\r" else (3, 4))


@given(st.data())
def test_with_any_mix_of_line_ends_a_record_has_openclaws_line_numbers_and_can_be_taken_out(data):
    text = re.sub("\n", lambda _end: data.draw(st.sampled_from(["\n", "\r\n", "\r"])), TEXT)
    (found,) = find_decisions(text)
    assert found.readings == (DECISION,)
    assert found.text in "".join(split_lines(text)[found.first_line - 1 : found.last_line])
    assert found.first_line == text.count("\n", 0, text.index(found.text)) + 1
    assert replace_passage(text, found.first_line, found.last_line, found.text, "") == text.replace(
        found.text, ""
    )


@ends
def test_a_wipe_is_a_loss_and_comes_back_but_a_small_change_is_none(offline, end):
    text = long_memory(1).replace("\n", end)
    offline.write("MEMORY.md", text.replace("t00l07", "t00l77"))
    offline.check(FILES)
    offline.write("MEMORY.md", text)
    assert offline.check(FILES).diagnosis[Layer.FILE].light == "pass"
    offline.write("MEMORY.md", "- Met the framer.\n")
    assert offline.check(FILES).diagnosis[Layer.FILE].state is State.MEMORY_LOST
    (found,) = plan_of(offline, Action.RESTORE_MEMORY, FILES, text="t00l33")[1].steps[:1]
    assert b"t00l33" in found.after.content and b"t00l03" not in found.after.content
    offline.repair(Action.RESTORE_MEMORY, FILES)
    assert (
        offline.memory.read_bytes().decode()
        == long_memory(1).replace("\n\n", "\n\n- Met the framer.\n\n", 1)[:-1]
    )
