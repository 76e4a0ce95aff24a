import subprocess
import sys

import pytest

from memlight.engine.store.versions import Versions
from memlight.engine.trace.following import trace
from memlight.engine.watch.safety_net import dismiss_loss, keep_version, loss
from memlight.model.vocabulary import Action, Depth
from memlight.model.work import Job, Refused
from tests.support import recipes
from tests.support.homes import MEMORY

FULL = recipes.long_memory(sections=4, lines=5)


def look(agent, content=...):
    if content is None:
        agent.memory.unlink()
    elif content is not ...:
        agent.write("MEMORY.md", content)
    report = agent.check(Depth.FILES)
    keep_version(agent.services, report)
    return loss(agent.services, report)


@pytest.fixture
def guarded(offline):
    offline.services.store.agent(offline.target).habits.set(keep_versions=True)
    assert look(offline, FULL) is None
    return offline


def test_nothing_is_kept_unless_asked(offline):
    assert look(offline, FULL) is None and look(offline, "") is None
    assert Versions(offline.services.store.agent(offline.target)).list() == ()
    with pytest.raises(Refused, match="not the next step"):
        offline.plan(Action.RESTORE_MEMORY)


@pytest.mark.parametrize(
    ("content", "kind"), [("", "emptied"), ("# Memory\n", "emptied"), (MEMORY, "shrank"), (None, "vanished")]
)
def test_a_loss_is_told_until_it_is_dismissed(guarded, content, kind):
    lost = look(guarded, content)
    assert lost.kind == kind and "## Topic 2\nFact t02l00" in lost.lost_text
    assert look(guarded, MEMORY + "- Written since.\n").version_id == lost.version_id
    dismiss_loss(guarded.services, guarded.target)
    assert look(guarded) is None
    assert look(guarded, FULL) is None
    assert look(guarded, content).kind == kind


def test_trimming_curating_and_another_folder_are_no_loss(guarded):
    assert look(guarded, FULL[: FULL.index("## Topic 3")]) is None
    look(guarded, recipes.long_memory())
    guarded.repair(Action.CURATE_MEMORY)
    assert len(guarded.memory.read_text()) < len(recipes.long_memory()) * 0.6
    assert look(guarded) is None
    recipes.wrong_workspace(guarded)
    assert look(guarded) is None


def test_chosen_sections_come_back_beside_newer_text_and_undo_tells_again(guarded):
    look(guarded, MEMORY)
    found = trace(guarded.services, guarded.target, "t02l03", None, Depth.FILES, Job())
    assert found.actions == (Action.RESTORE_MEMORY,)
    (form,) = guarded.plan(Action.RESTORE_MEMORY)[1].forms
    assert [option.label for option in form.options] == [f"Topic {number}" for number in range(4)]
    assert guarded.plan(Action.RESTORE_MEMORY, many=frozenset())[1].blocker
    guarded.repair(Action.RESTORE_MEMORY, many=frozenset([form.options[2].key]))
    text = guarded.memory.read_text()
    assert text.startswith(MEMORY) and "t02l04" in text and "t01l00" not in text
    assert look(guarded) is None
    guarded.undo()
    assert guarded.memory.read_text() == MEMORY
    assert look(guarded).kind == "shrank"


@pytest.mark.parametrize("content", ["", None])
def test_a_whole_file_comes_back_byte_for_byte(guarded, content):
    look(guarded, content)
    guarded.repair(Action.RESTORE_MEMORY)
    assert guarded.memory.read_text() == FULL
    assert look(guarded) is None


def test_a_scheduled_check_keeps_versions_and_mentions_a_loss(offline):
    offline.services.store.agent(offline.target).habits.set(keep_versions=True)
    command = [sys.executable, "-m", "memlight", "check"]
    store = offline.services.store
    environ = {**offline.home.env, "XDG_DATA_HOME": str(store.data_dir.parent)}
    assert "emptied" not in subprocess.run(command, env=environ, capture_output=True, text=True).stderr
    offline.write("MEMORY.md", "")
    assert "emptied" in subprocess.run(command, env=environ, capture_output=True, text=True).stderr
