"""Homes on any tested release of OpenClaw, and chats that work on all of them."""

import os
import shutil
from contextlib import closing, contextmanager

from tests.support.homes import Home, durable_folder
from tests.support.live import LiveAgent
from tests.support.openclaw.install import NEWEST
from tests.support.openclaw.provider import Provider, scripted

STRICT, MIDDLE, EARLY = "2026.7.35", "2026.7.1-2", "2026.3.24"  # the first drops an edited file at once
WITH_GATEWAY = (NEWEST, STRICT, MIDDLE)  # the earliest one's cannot be kept off the network
# It has no token, so nothing can connect.
GROUP_CHANNEL = {"channels": {"telegram": {"groupPolicy": "open"}}}
NO_SEARCH = {"search": {"enabled": False}}


@contextmanager
def agent_on(release, **options):
    with durable_folder() as folder, closing(Provider()) as provider:
        home = Home(folder, provider, release).onboard().in_use()
        try:
            yield LiveAgent(home, **options)
        finally:
            home.stop_gateway()


def chat(agent, *calls):
    """The prompt of a new, ordinary session, which every release can have."""
    if agent.home.release == EARLY:
        # It would go on with the main conversation, in which the scripted calls look made already.
        shutil.rmtree(agent.home.state / "agents/main/sessions", ignore_errors=True)
    return agent.turn(model=scripted(*calls), key=f"chat-{os.urandom(4).hex()}").prompt


def agent_writes(agent, content):
    assert agent.memory.read_text() != content, "OpenClaw keeps no record of a write that changes nothing"
    prompt = chat(agent, ("write", {"path": "MEMORY.md", "content": content}))
    assert agent.memory.read_text() == content
    agent.write("MEMORY.md", content)
    return prompt


def with_gateway(agent):
    agent.home.configure({"agents": {"defaults": {"heartbeat": {"every": "0m"}}}}).start_gateway()
    return agent
