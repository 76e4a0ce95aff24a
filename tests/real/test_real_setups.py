"""Predictions about sandboxes, variables and the index, each beside what real OpenClaw does."""

import json

import pytest

from memlight.model.vocabulary import Action, Depth, Layer, Outcome, Reason, State
from tests.support.generated.tool_policies import TOOLS, predicted_tools
from tests.support.homes import write
from tests.support.inside import report_of
from tests.support.live import trouble


@pytest.mark.thorough
def test_a_sandbox_goes_without_search_until_it_is_switched_on(alone):
    def allowed():
        printed = alone.home.openclaw("sandbox", "explain", "--json").stdout
        sandbox = json.loads(printed[printed.index("{") :])["sandbox"]
        assert sandbox["sessionIsSandboxed"]
        return set(sandbox["tools"]["allow"]) & set(TOOLS)

    alone.index().configure(sandbox={"mode": "all", "workspaceAccess": "rw"})
    assert predicted_tools(alone) == allowed() == {"write"}
    assert alone.repair(Action.ENABLE_SEARCH).outcome is Outcome.REPAIRED
    assert predicted_tools(alone) == allowed() == set(TOOLS)


def test_notes_under_two_names_and_a_change_of_extra_paths(agent):
    vault = write(agent.workspace.parent / "Vault é/ferry.md", "The ferry leaves at noon.\n").parent
    write(vault / "projects\\alpha.md", "Alpha.\n")
    write(agent.workspace.parent / "archive/old.md", "Old.\n")
    (agent.workspace / "memory").rename(vault / "daily")
    (agent.workspace / "memory").symlink_to(vault / "daily")
    agent.write("memory.md", "An old file.\n")
    paths = [str(vault), ".", "..", {"path": "../archive", "pattern": "*.md"}]
    agent.configure(memory={"search": {"extraPaths": paths}}).index()
    report = report_of(agent, Depth.FILES)
    assert report.snapshot.drift.all == ()
    assert set(report.snapshot.notes.skipped) == {"memory.md"}
    assert "../Vault é/projects/alpha.md" in report.snapshot.index.hashes
    assert "do not seem" not in str(report.details[Layer.INDEX])

    agent.configure(memory={"search": {"extraPaths": None}})
    assert agent.check(Depth.FILES).diagnosis[Layer.INDEX].state is State.INDEX_INVALID
    assert agent.search("studio") == []


def test_an_empty_extra_path_that_is_added_stops_all_search(agent):
    assert trouble(agent.index().check(Depth.FILES)) == []
    assert "MEMORY.md" in agent.search("studio opens")
    (agent.workspace.parent / "empty").mkdir()
    agent.configure(memory={"search": {"extraPaths": ["../empty"]}})
    assert trouble(agent.check(Depth.FILES)) == [State.INDEX_INVALID]
    assert agent.search("studio opens") == []


def test_a_provider_that_is_named_after_a_keyword_index_was_built(agent):
    agent.configure(memory={"search": {"provider": "none"}}).index()
    agent.configure(memory={"search": {"provider": None}})
    assert agent.check(Depth.FILES).diagnosis[Layer.INDEX].reason is Reason.UNPREDICTABLE
    assert agent.search("studio opens") == []
    assert trouble(agent.check()) == [State.INDEX_INVALID]


@pytest.mark.thorough
def test_each_file_of_variables_that_openclaw_reads(alone):
    home = alone.home
    home.configure({"agents": {"entries": {"main": {"workspace": "~/${NEAR}-${GATEWAY}-${STATE}"}}}})
    moved = home.config_path.rename(home.state / "moved.json")
    write(home.config_path, "{}")
    write(home.folder / ".env", "NEAR=near\nGATEWAY=nearer\n")
    write(home.folder / ".config/openclaw/gateway.env", "GATEWAY=gateway\nSTATE=outranked\n")
    write(home.state / ".env", f"STATE=state\nOPENCLAW_CONFIG_PATH={moved}\n")
    printed = home.openclaw("agents", "list", "--json").stdout
    (listed,) = json.loads(printed[printed.index("[") :])
    assert listed["workspace"] == str(alone.services.agent(alone.target).workspace)
    assert listed["workspace"].endswith("/near-nearer-state")
