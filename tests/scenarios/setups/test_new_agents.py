"""An agent that has never had a memory is calm. One that has lost it is not."""

from datetime import date, timedelta

import pytest

from memlight.engine.check.forecast import forecast
from memlight.engine.openclaw.memory.first_run import would_be_seeded
from memlight.model.catalogue import headline
from memlight.model.records import Decision
from memlight.model.vocabulary import Action, Depth, Layer, Light, State
from tests.support.homes import MEMORY, Home, write
from tests.support.inside import plan_of
from tests.support.live import LiveAgent
from tests.support.openclaw import on_disk
from tests.support.openclaw.on_disk import look, states

STARTER_FILES = ("AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", "BOOTSTRAP.md")
DECISION = Decision(id="decision-1a2b", owner="Studio", forbidden="publish", condition="A-42")


@pytest.fixture
def new(home):
    on_disk.npm_install(home.folder)
    agent = LiveAgent(Home(home.folder), with_memory=False)
    agent.home.configure({"agents": {"defaults": {"skipBootstrap": None}}})
    for name in STARTER_FILES:
        agent.write(name, f"# {name}\n")
    return agent


def note_of(days_ago):
    return f"memory/{date.today() - timedelta(days_ago)}.md"


@pytest.mark.parametrize("notes", [[], [note_of(0)], [note_of(6), note_of(0).replace(".md", "-0930.md")]])
def test_the_first_days_are_calm(new, notes):
    for name in notes:
        new.write(name, "We met.\n")
    report = look(new)
    assert states(report) == {"file": State.NOT_STARTED}
    assert not any(detail.actions for detail in report.details.values())
    for layer in (Layer.BOOTSTRAP, Layer.INDEX):
        assert report.diagnosis[layer].light is Light.NOT_APPLICABLE
        assert headline(report.diagnosis[layer]) == "Nothing to check yet."


def indexed_once(agent):
    agent.write("MEMORY.md", MEMORY)
    on_disk.index(agent).memory.unlink()


def seen_once(agent):
    agent.write("MEMORY.md", MEMORY)
    look(agent)
    agent.memory.unlink()


@pytest.mark.parametrize(
    "sign",
    [
        indexed_once,
        seen_once,
        lambda agent: on_disk.trust_record(agent, "agent", MEMORY),
        lambda agent: write(agent.workspace / ".git/index", b"DIRC\0\0\0\2\0\tMEMORY.md\0"),
        lambda agent: agent.write("memory.md", MEMORY),
        lambda agent: agent.write(note_of(7), "We met.\n"),
        lambda agent: agent.write("memory/people.md", "The roofer.\n"),
        lambda agent: (agent.workspace / "AGENTS.md").unlink(),
    ],
)
def test_any_sign_of_an_earlier_memory_makes_it_missing(new, sign):
    sign(new)
    assert states(look(new))["file"] is State.MISSING_ON_DISK


def test_no_test_note_is_announced_during_the_first_run(new):
    assert not forecast(new.services, new.target, Depth.SESSION).writes_canary
    new.write("MEMORY.md", MEMORY)
    assert forecast(new.services, new.target, Depth.SESSION).writes_canary


@pytest.mark.parametrize("first_run", [True, False])
def test_a_repair_says_so_before_it_ends_the_first_run(new, first_run):
    if not first_run:
        (new.workspace / "BOOTSTRAP.md").unlink()
    _before, plan = plan_of(new, Action.SAVE_RECORD, Depth.FILES, decision=DECISION)
    assert plan.steps
    assert any("BOOTSTRAP.md" in note for note in plan.notes) == first_run


def test_no_gateway_session_is_started_while_it_could_delete_the_first_run_file(new):
    new.write("MEMORY.md", MEMORY)
    assert would_be_seeded(new.services.agent(new.target))
    (new.workspace / "BOOTSTRAP.md").unlink()
    assert not would_be_seeded(new.services.agent(new.target))
