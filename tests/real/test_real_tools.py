"""The tools that an agent is predicted to have, against those that real OpenClaw offers its model."""

import json

import pytest

from memlight.engine.openclaw.agent.config_edits import switch_search_on
from memlight.engine.openclaw.config.draft import ConfigDraft
from tests.support.generated.tool_policies import TOOLS, generated_policy, predicted_tools
from tests.support.live import eventually, rpc


def offered_tools(agent, shared, own):
    agent.home.configure({"tools": None, "agents": {"entries": {agent.name: {"tools": None}}}})
    agent.home.configure(
        {"tools": {"toolSearch": False, **shared}, "agents": {"entries": {agent.name: {"tools": own}}}}
    )
    return offered_now(agent)


def offered_now(agent):
    def has_taken_in():
        seen = rpc(agent.home, "config.get")
        assert seen["valid"], seen["issues"]
        written = json.loads(agent.home.config_path.read_text())
        same = all(seen["parsed"][key] == written[key] for key in ("agents", "tools"))
        return same and seen["configRevisionHash"] == seen["appliedConfigHash"]

    eventually(has_taken_in)
    return agent.turn().tools & set(TOOLS)


def test_a_group_alone_does_not_load_the_search_tool_and_the_repair_does(agent):
    assert offered_tools(agent, {"allow": ["group:fs", "group:memory"]}, {}) == {"write"}
    assert predicted_tools(agent) == {"write"}
    settings = agent.services.agent(agent.target)
    draft = ConfigDraft(settings.profile, settings.config)
    switch_search_on(draft, settings)
    for path, content in draft.files.items():
        path.write_bytes(content)
    assert predicted_tools(agent) == offered_now(agent) == set(TOOLS)


@pytest.mark.parametrize("seeds", [range(3), pytest.param(range(3, 60), marks=pytest.mark.thorough)], ids=str)
def test_generated_policies(agent, seeds):
    contradicted = []
    for policy in map(generated_policy, seeds):
        if (offered := offered_tools(agent, *policy)) != predicted_tools(agent):
            contradicted.append((policy, offered))
    assert not contradicted, "\n".join(map(str, contradicted))
