"""Fading, the recall test and the undated copies, on real OpenClaw."""

import json
import subprocess
import sys

import pytest

from memlight.api.checks import MeasureRecall
from memlight.api.traces import TraceWords
from memlight.model.vocabulary import Action, Depth, Layer, Outcome, State
from tests.support.live import tree
from tests.support.memories import daily_notes
from tests.support.openclaw.older import STRICT, agent_on

NOTES = daily_notes(24)
OLDEST = min(NOTES)
FACT = NOTES[OLDEST].splitlines()[2].removeprefix("- ")


def with_notes(agent):
    for name, text in NOTES.items():
        agent.write(name, text)
    return agent.index()


def test_old_notes_fade_and_the_copies_bring_them_back(agent, no_shared_session):
    before = tree(with_notes(agent).workspace)
    search = agent.check().diagnosis[Layer.SEARCH]
    assert (search.state, search.confidence) == (State.NOTES_FADED, "runtime")
    assert search.facts["olderTried"] == 24 and tree(agent.workspace) == before

    result = agent.repair(Action.KEEP_NOTES_FINDABLE)
    assert (result.outcome, result.after.diagnosis[Layer.SEARCH].state) == (Outcome.REPAIRED, State.OK)
    assert any(f"from-{OLDEST[7:17]}" in path for path in agent.search(FACT))
    traced = agent.ask(TraceWords(agent.target, FACT, depth=Depth.RUNTIME)).ways[0]
    assert (traced.match.path, traced.verdict) == (OLDEST, State.OK)

    agent.undo()
    assert tree(agent.workspace) == before and "copies" not in str(agent.search(FACT))


def test_the_command_prints_counts_and_an_outage_is_no_poor_recall(agent):
    command = [sys.executable, "-m", "memlight", "recall", "--agent", with_notes(agent).name, "--json"]
    done = subprocess.run(command, env=agent.home.env, capture_output=True, text=True)
    counts = json.loads(done.stdout)
    assert done.returncode == 1 and counts["older"]["tried"] == 24 >= 2 * counts["older"]["returned"]
    agent.provider.embeddings_status = 500
    assert agent.ask(MeasureRecall(agent.target)).details[Layer.SEARCH].recall is None


@pytest.mark.thorough
@pytest.mark.openclaw
def test_where_nothing_fades_there_is_no_warning():
    with agent_on(STRICT) as agent:
        assert with_notes(agent).check().diagnosis[Layer.SEARCH].state is State.OK
        assert OLDEST in agent.search(FACT)
