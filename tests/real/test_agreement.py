"""Predictions for generated set-ups, against the prompt that real OpenClaw sends.

MEMLIGHT_SETUPS=200 runs that many, and MEMLIGHT_SETUPS=40-80 a slice; both round outwards to whole batches.
"""

import copy
import os
from collections import Counter
from contextlib import closing

import pytest

from memlight.engine.check.runner import check
from memlight.model.vocabulary import Depth, Layer, Reason
from memlight.model.work import Job
from tests.support import generated
from tests.support.live import Rpc, eventually, rpc

_FIRST, _DASH, _END = os.environ.get("MEMLIGHT_SETUPS", str(generated.BATCH)).rpartition("-")
BATCHES = range(int(_FIRST or 0) // generated.BATCH, -(-int(_END) // generated.BATCH))


def has_taken_in(home, name):
    seen = rpc(home, "config.get")
    assert seen["valid"], seen["issues"]
    listed = [agent["id"] for agent in rpc(home, "agents.list")["agents"]]
    return name in listed and seen["configRevisionHash"] == seen["appliedConfigHash"]


def outcome(home, name):
    report = check(home.services(), home.target(name), Depth.FILES, Job())
    # An incognito session spares OpenClaw the seconds that a new agent's database takes.
    key = f"agent:{name}:dashboard:incognito-{name}"
    with closing(Rpc(home)) as call:
        call("sessions.create", key=key, agentId=name, incognito=True, displayName="Test")
        turn = call("agent", sessionKey=key, message="Hello", deliver=False, idempotencyKey=name)
        call("sessions.delete", key=key)
    rows = turn["result"]["meta"]["systemPromptReport"]["injectedWorkspaceFiles"]
    injected = sum(row["injectedChars"] for row in rows if row["name"] == "MEMORY.md")
    finding = report.diagnosis[Layer.BOOTSTRAP]
    if finding.reason not in (None, Reason.EARLIER_LAYER):
        return "unknown", finding.reason
    difference = generated.contradiction(report, home.provider.chats[-1].prompt, injected)
    return ("contradicted", difference) if difference else ("agreed", finding.facts["status"])


@pytest.mark.xdist_group("agreement")
@pytest.mark.parametrize("batch", BATCHES)
def test_no_prediction_contradicts_the_prompt(gateway_home, batch):
    usual = copy.deepcopy(gateway_home.config)
    gateway_home.provider.reset()
    gateway_home.provider.model = lambda chat: "Hello."
    try:
        names = generated.build(gateway_home, batch)
        eventually(lambda: has_taken_in(gateway_home, names[0]))
        outcomes = {name: outcome(gateway_home, name) for name in names}
    finally:
        gateway_home.config = usual
    for name, (verdict, detail) in outcomes.items():
        print(f"{name}: {verdict} ({detail})")
    counts = Counter(verdict for verdict, _detail in outcomes.values())
    assert not counts["contradicted"]
    assert counts["agreed"] > counts["unknown"]
    assert {detail for verdict, detail in outcomes.values() if verdict == "unknown"} <= {Reason.UNPREDICTABLE}
