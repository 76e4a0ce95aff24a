"""The repairs that stop a loss from happening again, seen to work on a gateway that was running before."""

import os
import re
import time

import pytest

from memlight.model.vocabulary import Action, Depth, Outcome
from tests.support.live import eventually
from tests.support.openclaw.install import NEWEST
from tests.support.openclaw.older import NO_SEARCH, WITH_GATEWAY, agent_on, with_gateway
from tests.support.openclaw.talking import overnight, send

pytestmark = [pytest.mark.openclaw, pytest.mark.thorough, pytest.mark.usefixtures("no_shared_session")]
FORGETFUL = {
    "hooks": {"internal": {"entries": {"session-memory": {"enabled": False}}}},
    # A chat of this size is due for a flush.
    "agents": {
        "defaults": {"compaction": {"memoryFlush": {"enabled": False, "forceFlushTranscriptBytes": "40kb"}}}
    },
}


@pytest.fixture(
    scope="module", params=[pytest.param(each, marks=pytest.mark.xdist_group(each)) for each in WITH_GATEWAY]
)
def running(request):
    with agent_on(request.param) as agent:
        agent.write("AGENTS.md", "# Rules\n\nBe brief.\n")
        if request.param == NEWEST:
            agent.home.configure({"session": {"reset": {"mode": "idle", "idleMinutes": 1}}})
        else:
            agent.configure(memory=NO_SEARCH)
        agent.home.configure(FORGETFUL)
        with_gateway(agent)
        yield agent.index() if request.param == NEWEST else agent


@pytest.fixture
def ada(running):
    running.provider.model = lambda chat: "Noted."
    return running


def new_chat():
    return f"dashboard:{os.urandom(4).hex()}"


def repair(agent, action):
    """An older release would be started several times over for the checks, which are tested elsewhere."""
    result = agent.repair(action, None if agent.home.release == NEWEST else Depth.FILES)
    proved = agent.home.release == NEWEST and action is not Action.TELL_TO_WRITE
    assert result.outcome is (Outcome.REPAIRED if proved else Outcome.UNVERIFIED), result.sentences


def noted(agent, words):
    return any(words in note.read_text() for note in agent.workspace.glob("memory/*.md"))


def test_a_new_chat_is_told_to_write(ada):
    assert "Saving what you are told" not in send(ada, "Hello.", new_chat()).prompt
    repair(ada, Action.TELL_TO_WRITE)
    assert "Saving what you are told" in send(ada, "Hello.", new_chat()).prompt


def test_a_chat_outlasts_the_clock(ada):
    def told():
        send(ada, "The roofer is Ilse Brandt.", key := new_chat())
        for _turn in range(4 if ada.home.release == NEWEST else 0):  # its reset keeps the last six messages
            send(ada, "The weather is mild.", key)
        return key

    def still_knows(key):
        if ada.home.release != NEWEST:
            overnight(ada, key)
        return "Brandt" in send(ada, "Good morning.", key).question

    before, after = told(), told()
    if ada.home.release == NEWEST:
        time.sleep(62)
    assert not still_knows(before)
    repair(ada, Action.STOP_TIMED_RESETS)
    if ada.home.release == NEWEST:
        assert still_knows(after)
    else:
        eventually(lambda: still_knows(told()), 30)  # it takes a moment to notice the settings


def test_the_agent_takes_notes_before_a_summary(ada):
    def model(chat):
        note = re.search(
            r"(?s)Pre-compaction memory flush.*?(memory/[\d-]+\.md)", chat.prompt + chat.question
        )
        if note and "Miso" in chat.question and not chat.results:
            return chat.call("write", path=note[1], content="The cat is Miso.\n")
        return "NO_REPLY" if note else "Noted."

    def long_chat():
        send(ada, "The cat is Miso.", key := new_chat())
        send(ada, " ".join(os.urandom(4).hex() for _word in range(12_000)), key)
        send(ada, "Good night.", key)
        return noted(ada, "Miso")

    ada.provider.model = model
    assert not long_chat()
    repair(ada, Action.SAVE_BEFORE_SUMMARY)
    eventually(long_chat, 30)


@pytest.mark.parametrize(
    "running", [pytest.param(NEWEST, marks=pytest.mark.xdist_group(NEWEST))], indirect=True
)
def test_one_private_chat_recalls_another(ada):
    def model(chat):
        """It searches only when OpenClaw asks it to recall, in a turn that has no file tools."""
        if "write" in chat.tools or not chat.tools:
            return "Noted."
        if not chat.results:
            return chat.call("memory_search", query="where the van is parked")
        return "The van is parked in bay twelve." if "bay twelve" in "".join(chat.results) else "NONE"

    def recalls():
        asked = send(ada, "Do you remember where I told you the van is parked?", new_chat())
        return "write" in asked.tools and "bay twelve" in asked.prompt + asked.question

    ada.provider.model = model
    send(ada, "The van is parked in bay twelve.")
    assert not recalls()
    repair(ada, Action.RECALL_ACROSS_CHATS)
    eventually(recalls, 45)
    assert not noted(ada, "bay twelve")


def test_the_end_of_a_chat_is_saved_at_a_reset(ada):
    def start_afresh_after(words):
        send(ada, words, key := new_chat())
        send(ada, "/new", key)
        send(ada, "Hello.", key)

    start_afresh_after("The safe is in the cellar.")
    result = ada.repair(Action.SAVE_AT_RESET)
    if ada.home.release == NEWEST:
        assert result.outcome is Outcome.REPAIRED, result.sentences
    else:
        assert result.outcome is Outcome.UNVERIFIED and "Restart OpenClaw" in " ".join(result.sentences)
        start_afresh_after("The ladder is in the cellar.")
        ada.home.stop_gateway()
        ada.home.start_gateway()
    start_afresh_after("The key is under the heron.")
    eventually(lambda: noted(ada, "heron"), 45)
    assert not noted(ada, "cellar")
