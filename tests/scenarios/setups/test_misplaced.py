"""Memory files in the folders that get taken for the right one."""

import pytest

from memlight.api.traces import TraceWords
from memlight.model.vocabulary import Action, Depth, State
from tests.support.homes import write
from tests.support.live import told, trouble
from tests.support.openclaw import on_disk
from tests.support.openclaw.on_disk import look

FACT = "- The roofer is Ilse Brandt.\n"


@pytest.fixture
def ada(home):
    return on_disk.healthy(home.folder)


@pytest.mark.parametrize(
    "path",
    [
        "memory/2026-11-02.md",
        "agents/main/memory/2026-11-02.md",
        "agents/main/agent/memory/house.md",
        "workspace/2026-11-02.md",
        "workspace/memories/house.md",
        "workspace/workspace/memory/2026-11-02.md",
        "workspace/~/.openclaw/workspace/memory/2026-11-02.md",
    ],
)
def test_a_misplaced_note_is_named_traced_and_can_be_adopted(ada, path):
    write(ada.home.state / path, FACT)
    assert trouble(report := look(ada)) == [State.NOTES_IGNORED] and path.rpartition("/")[2] in told(report)
    assert ada.ask(TraceWords(ada.target, "roofer")).ways[0].verdict is State.NOTES_IGNORED
    assert any(FACT.strip() in step.diff for step in ada.preview(Action.ADOPT_NOTES, Depth.FILES).steps)


@pytest.mark.parametrize("folder", ["agents/main", "agents/main/agent", "workspace/.openclaw/workspace"])
def test_a_misplaced_memory_file_is_found(ada, folder):
    write(ada.home.state / folder / "MEMORY.md", FACT)
    assert ada.ask(TraceWords(ada.target, "roofer")).ways[0].verdict is State.WRONG_WORKSPACE


def test_another_agents_notes_are_not_misplaced(ada):
    theirs = write(ada.workspace / "workspace/memory/house.md", FACT).parents[1]
    ada.home.configure({"agents": {"entries": {"ben": {"workspace": str(theirs)}}}})
    assert State.NOTES_IGNORED not in trouble(look(ada))
