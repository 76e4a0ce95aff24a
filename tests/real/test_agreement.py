"""Predictions for generated set-ups, against the prompt that real OpenClaw sends.

MEMLIGHT_SETUPS=200 runs that many, and MEMLIGHT_SETUPS=40-80 a slice; both round outwards to whole batches.
"""

import copy
import os
import re
from collections import Counter
from contextlib import closing, suppress

import pytest

from memlight.engine.check.runner import check
from memlight.model.vocabulary import Depth, Layer, Reason, SessionKind, State
from memlight.model.work import Job
from tests.support.generated import setups as generated
from tests.support.generated.channels import Router
from tests.support.homes import write
from tests.support.live import Rpc, eventually, rpc
from tests.support.openclaw.runtimes import StandIn

_FIRST, _DASH, _END = os.environ.get("MEMLIGHT_SETUPS", str(generated.BATCH)).rpartition("-")
BATCHES = range(int(_FIRST or 0) // generated.BATCH, -(-int(_END) // generated.BATCH))


def has_taken_in(home, name):
    with suppress(OSError):
        seen = rpc(home, "config.get")
        assert seen["valid"], seen["issues"]
        applied = seen["configRevisionHash"] == seen["appliedConfigHash"]
        return applied and name in [agent["id"] for agent in rpc(home, "agents.list")["agents"]]


class Trial:
    """One batch on the gateway: what really happens there, beside what the files suggest."""

    def __init__(self, home, call, strangers_reach):
        self.home, self.call, self.strangers_reach = home, call, strangers_reach
        self.claude = StandIn(home, "claude")

    def turn(self, name, reply=lambda chat: "Hello.", *, key=None, **more):
        """The prompt, whether `claude` was the one to get it, and OpenClaw's own count of each file."""
        self.home.provider.reset()
        self.home.provider.model = reply
        # An incognito session spares OpenClaw the seconds that a new agent's database takes.
        session = f"agent:{name}:{key or 'dashboard:incognito-' + os.urandom(6).hex()}"
        if not key:
            self.call("sessions.create", key=session, agentId=name, incognito=True, displayName="Test")
        try:
            turn = self.call(
                "agent", sessionKey=session, message="Hello", deliver=False, idempotencyKey=session, **more
            )
        except AssertionError as failure:
            # A folder in place of a starter file can keep a session from starting.
            if "EISDIR" not in str(failure):
                raise
            return "", False, []
        finally:
            self.call("sessions.delete", key=session)
        rows = turn["result"]["meta"]["systemPromptReport"]["injectedWorkspaceFiles"]
        by_claude = self.claude.take()
        return by_claude or self.home.provider.chats[-1].prompt, bool(by_claude), rows

    def live_through(self, setup):
        """The agent's writes are real. A person's edits fall between them, so that one turn does."""
        path = setup.workspace / setup.written
        final, writers = path.read_bytes().decode(), list(setup.writers)

        def reply(chat):
            while writers:
                writer = writers.pop(0)
                text = f"- Draft {len(writers)}.\n" if writers else final
                if writer == "agent":
                    return chat.call("write", path=setup.written, content=text)
                write(path, text)
            return "Done."

        self.turn(setup.name, reply, model="standin/m")
        assert not path.read_bytes().startswith(b"- Draft"), "the last write did not arrive"

    def predict(self, name, **target):
        return check(self.home.services(), self.home.target(name, **target), Depth.FILES, Job())

    def outcome(self, setup):
        if setup.writers:
            self.live_through(setup)
        report, before = self.predict(setup.name), set(os.listdir(setup.workspace))
        assert report.snapshot.workspace.resolve() == setup.workspace.resolve()
        prompt, by_claude, rows = self.turn(setup.name)
        if prompt and report.snapshot.agent.other_runtime != ("claude-cli" if by_claude else None):
            return "contradicted", f"it did not run on {report.snapshot.agent.other_runtime or 'OpenClaw'}"
        scope, exposed = report.diagnosis[Layer.SCOPE], setup.name in self.strangers_reach
        warned = scope.state is State.OPEN_TO_STRANGERS
        if warned != exposed and (warned or has_memory(prompt)):
            return "contradicted", f"strangers {'reach' if exposed else 'do not reach'} it"
        finding = report.diagnosis[Layer.BOOTSTRAP]
        if finding.reason not in (None, Reason.EARLIER_LAYER):
            return "unknown", finding.reason
        injected = sum(row["injectedChars"] for row in rows if row["name"] == "MEMORY.md")
        difference = generated.contradiction(report, prompt, injected) or other_difference(
            setup, finding.facts if prompt else {}, [row for row in rows if row["name"] in before]
        )
        seen = (finding.facts.get("status"), setup.trust, *["claude"] * by_claude, *["open"] * exposed)
        return ("contradicted", difference) if difference else ("agreed", " ".join(map(str, seen)))

    def group_outcome(self, setup):
        scope = self.predict(setup.name, session_kind=SessionKind.GROUP).diagnosis[Layer.SCOPE]
        leaks = has_memory(self.turn(setup.name, key="telegram:group:-1001")[0])
        return "agreed" if leaks == (scope.state is State.SCOPE_LEAK) else "contradicted", scope.state


def has_memory(prompt):
    return bool(re.search(r"\bm\d+\( ", prompt))


def other_difference(setup, facts, rows):
    if not facts:
        return None
    if setup.written == "MEMORY.md" and facts["trust"] != setup.trust:
        return f"MEMORY.md is {setup.trust}, not {facts['trust']}"
    if setup.written == "USER.md" and facts["userFileAtRisk"] != (setup.trust == "at_risk"):
        return f"USER.md is {setup.trust}"
    if setup.trust == "untrusted" and any(row["name"] == setup.written for row in rows):
        return f"{setup.written} was loaded, although untrusted"
    cut = [row["name"] for row in rows if row["truncated"] and row["name"] != "MEMORY.md"]
    return f"{cut} were cut" if cut and not facts["otherFilesIncomplete"] else None


@pytest.fixture(scope="module")
def router(gateway_home):
    with closing(Router(gateway_home)) as router:
        yield router


@pytest.mark.xdist_group("agreement")
@pytest.mark.parametrize("batch", BATCHES)
def test_no_prediction_contradicts_the_runtime(gateway_home, router, batch):
    usual = copy.deepcopy(gateway_home.config)
    try:
        setups = generated.build(gateway_home, batch)
        eventually(lambda: has_taken_in(gateway_home, setups[0].name))
        with closing(Rpc(gateway_home)) as call:
            trial = Trial(gateway_home, call, router.open_to_strangers(call("config.get")["sourceConfig"]))
            outcomes = {setup.name: trial.outcome(setup) for setup in setups}
            # A group session is written down, which takes seconds, so one in a few batches has to do.
            if batch % 3 == 0:
                outcomes[f"{setups[0].name} in a group"] = trial.group_outcome(setups[0])
    finally:
        gateway_home.config = usual
    for name, (verdict, detail) in outcomes.items():
        print(f"{name}: {verdict} ({detail})")
    counts = Counter(verdict for verdict, _detail in outcomes.values())
    assert not counts["contradicted"]
    assert counts["agreed"] > counts["unknown"]
    reasons = {detail for verdict, detail in outcomes.values() if verdict == "unknown"}
    assert reasons <= {Reason.UNPREDICTABLE, Reason.FILE_UNREADABLE}
