"""Real chats with a scripted model, which stay in OpenClaw's records."""

import json
import os
import time
from contextlib import closing, suppress
from datetime import datetime, timedelta
from pathlib import Path

from tests.support.homes import write
from tests.support.live import Rpc, eventually, rpc, settle
from tests.support.openclaw.install import NEWEST
from tests.support.openclaw.provider import Call

_NIGHT = timedelta(hours=26)
ROOFER = "Remember: the roofer is Ilse Brandt."
EMPTY_SUMMARY = "".join(
    f"## {heading}\nNone.\n"
    for heading in ("Decisions", "Open TODOs", "Constraints/Rules", "Pending user asks", "Exact identifiers")
)


def say(agent, message, answer="I will remember that.", *calls, key="main", is_owner=True):
    """Each call is a tool and its arguments; a `Call` is made whether or not that tool is on offer."""
    left = list(calls)

    def model(chat):
        if not left:
            return answer
        call = left.pop(0)
        return call if isinstance(call, Call) else chat.call(call[0], **call[1])

    return agent.turn(message, model=model, key=key, is_owner=is_owner)


def send(agent, message, key="main"):
    """As from a chat app, with commands, hooks and recall. Returns the request that answers it."""
    run, earlier = os.urandom(6).hex(), len(agent.provider.chats)
    with closing(Rpc(agent.home)) as call:
        call("chat.send", sessionKey=f"agent:{agent.name}:{key}", message=message, idempotencyKey=run)
        call.await_answer(run)
    turns = (chat for chat in reversed(agent.provider.chats[earlier:]) if chat.tools)  # not those for a title
    return next((chat for chat in turns if message in chat.question), None)


def overnight(agent, key="main"):
    """Dates a chat of an older release back, so that OpenClaw finds 04:00 behind it."""
    path = agent.home.state / "agents" / agent.name / "sessions/sessions.json"
    # A gateway still adds figures to the list after its answer, and would put the dates back.
    while True:
        chats = json.loads(path.read_text())
        entry = chats[f"agent:{agent.name}:{key}"]
        for field in entry.keys() & {"updatedAt", "sessionStartedAt", "lastInteractionAt"}:
            entry[field] = int((datetime.now() - _NIGHT).timestamp()) * 1000
        write(path.with_suffix(".new"), dated := json.dumps(chats)).replace(path)
        time.sleep(1)
        if path.read_text() == dated:
            break
    transcript = Path(entry["sessionFile"])
    events = [json.loads(line) for line in transcript.read_bytes().splitlines()]
    for event in events:
        event["timestamp"] = (datetime.fromisoformat(event["timestamp"]) - _NIGHT).isoformat()
    write(transcript, "".join(f"{json.dumps(event)}\n" for event in events))


def start_afresh(agent, key="main"):
    session = f"agent:{agent.name}:{key}"
    rpc(agent.home, "chat.send", sessionKey=session, message="/new", idempotencyKey=os.urandom(6).hex())

    def start():
        with suppress(AssertionError):  # the history cannot be read in the middle of a reset
            return "New session" in str(rpc(agent.home, "chat.history", sessionKey=session)["messages"])

    eventually(start)


def compact(agent, key="main"):
    """After enough small talk that the summary quotes none of what came before."""
    settle(agent.home.configure({"agents": {"defaults": {"compaction": {"keepRecentTokens": 1}}}}))
    for _turn in range(4):
        say(agent, "The weather is mild. " * 80, "Indeed.", key=key)
    agent.provider.model = lambda chat: EMPTY_SUMMARY + "The weather is mild."
    assert rpc(agent.home, "sessions.compact", key=f"agent:{agent.name}:{key}")["compacted"]


def promote(agent, day, fact):
    """What a night's dreaming does with a note that a search has returned."""
    agent.write(f"memory/{day}.md", f"{fact}\n")
    assert f"memory/{day}.md" in agent.index().search(fact)
    if agent.home.release == NEWEST:  # it counts only the agent's own searches
        say(agent, "Look that up.", "Done.", ("memory_search", {"query": fact}))
    lowest = ("--min-score", "0", "--min-recall-count", "1", "--min-unique-queries", "1")
    agent.home.openclaw("memory", "promote", "--agent", agent.name, "--apply", *lowest)
    assert fact in agent.memory.read_text()
