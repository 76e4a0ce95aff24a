"""Real chats with a scripted model, which stay in OpenClaw's records."""

import os
from contextlib import suppress

from tests.support.live import eventually, rpc, settle
from tests.support.provider import Call

ROOFER = "Remember: the roofer is Ilse Brandt."
EMPTY_SUMMARY = "".join(
    f"## {heading}\nNone.\n"
    for heading in ("Decisions", "Open TODOs", "Constraints/Rules", "Pending user asks", "Exact identifiers")
)


def say(agent, message, answer="I will remember that.", *calls, key="main"):
    """Each call is a tool and its arguments; a `Call` is made whether or not that tool is on offer."""
    left = list(calls)

    def model(chat):
        if not left:
            return answer
        call = left.pop(0)
        return call if isinstance(call, Call) else chat.call(call[0], **call[1])

    return agent.turn(message, model=model, key=key)


def start_afresh(agent, key="main"):
    session = f"agent:{agent.name}:{key}"
    rpc(agent.home, "chat.send", sessionKey=session, message="/new", idempotencyKey=os.urandom(6).hex())

    def begun():
        with suppress(AssertionError):  # the history cannot be read in the middle of a reset
            return "New session" in str(rpc(agent.home, "chat.history", sessionKey=session)["messages"])

    eventually(begun)


def compact(agent, key="main"):
    """After enough small talk that the summary quotes none of what came before."""
    settle(agent.home.configure({"agents": {"defaults": {"compaction": {"keepRecentTokens": 1}}}}))
    for _turn in range(4):
        say(agent, "The weather is mild. " * 80, "Indeed.", key=key)
    agent.provider.model = lambda chat: EMPTY_SUMMARY + "The weather is mild."
    assert rpc(agent.home, "sessions.compact", key=f"agent:{agent.name}:{key}")["compacted"]
