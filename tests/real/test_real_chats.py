"""Facts that were only ever said, in chats that real OpenClaw held and stored."""

import json
import re
import subprocess
import sys
from functools import partial

import pytest

from memlight.api.chats import AskAgent
from memlight.engine.chats.unsaved import failed_saves, never_saved
from memlight.model.vocabulary import Action, Outcome
from tests.support.client import LocalClient
from tests.support.live import rpc
from tests.support.openclaw.chats import fates, heard, snapshot, story
from tests.support.openclaw.older import EARLY, MIDDLE, NO_SEARCH, STRICT, agent_on, with_gateway
from tests.support.openclaw.provider import Call
from tests.support.openclaw.talking import ROOFER, compact, overnight, say, send, start_afresh
from tests.support.window.driver import Driver

WRAPPERS = ("tool_call", "tool_search", "tool_describe")
EDIT = {"oldText": "no such text", "newText": "- Dentist: Friday at 9"}


def printed(agent, words):
    """Each `said` of `trace --json`, as its chat and its three values."""
    command = [sys.executable, "-m", "memlight", "trace", words, "--json", "--agent", agent.name]
    found = json.loads(subprocess.run(command, env=agent.home.env, capture_output=True).stdout)
    assert not found["partial"]
    return {
        (each["chat"].split(":", 2)[-1], each["write"], each["context"], each["lookup"])
        for each in found["said"]
    }


def shown(qtbot, agent, *searches):
    """The headline and the story in the window, for each search."""
    stories = []
    with Driver(qtbot, agent.services) as app:
        app.choose_agent(agent.name)
        for words in searches:
            app.trace(words)
            stories.append(
                " ".join(each.text() for name in ("traceVerdict", "sequel") for each in app.find_all(name))
            )
    return stories


def test_said_and_lost_to_a_reset_a_deletion_or_another_chat(agent, qtbot):
    say(agent, ROOFER)
    start_afresh(agent)
    say(agent, "Remember: the key is under the heron.", key="gone")
    rpc(agent.home, "sessions.delete", key=f"agent:{agent.name}:gone")
    say(agent, "Remember: the van is in bay twelve.", key="telegram:direct:1")
    say(agent, "Where is the van?", "No idea.", ("memory_search", {"query": "van"}), key="other")

    roofer, key, van = (heard(agent, words) for words in ("rofer", "heron", "van"))
    assert fates(roofer) == fates(key) == [("none", "reset", "none")]
    assert (roofer.said[0].speaker, roofer.said[0].text, roofer.skipped) == ("owner", ROOFER, 0)
    assert "started afresh" in story(roofer) and "was deleted" in story(key)
    assert {each.chat.split(":", 2)[2]: each.context for each in van.said}["telegram:direct:1"] == "live"
    assert "in Telegram" in story(van) and "but other chats do not" in story(van)
    assert printed(agent, "roofer") == {("main", "none", "reset", "none")}
    reset, elsewhere = shown(qtbot, agent, "roofer", "van")
    # The headline varies: onboarding has OpenClaw save the end of a chat at /new, a moment later.
    assert "It wrote nothing down. That chat was started afresh" in reset
    assert "but other chats do not" in elsewhere


def test_said_and_lost_to_a_compaction(agent, qtbot):
    say(agent, ROOFER)
    compact(agent)
    assert "Brandt" not in say(agent, "Good night.", "Good night.").question
    assert printed(agent, "roofer") == {("main", "none", "compacted", "none")}
    assert "shortened to a summary" in shown(qtbot, agent, "roofer")[0]
    assert [each.own_words for each in never_saved(snapshot(agent)).items] == ["the roofer is Ilse Brandt."]


def test_saves_that_worked_failed_went_astray_or_were_denied(agent, qtbot):
    say(agent, "The dentist moved.", "Saved.", ("edit", {"path": "MEMORY.md", "edits": [EDIT]}))
    long = "The boiler is serviced in May.\n" + "And so on.\n" * 200
    say(agent, "Remember the boiler.", "Saved.", ("write", {"path": "memory/boiler.txt", "content": long}))
    say(agent, "The cat is Miso.", "Saved.", ("write", {"path": "memory/cat.md", "content": "Cat: Miso"}))
    agent.configure(tools={"deny": ["write", "edit", "apply_patch"]})
    say(agent, ROOFER, "Saved.", Call("write", path="memory/roofer.md", content="Ilse Brandt"))

    writes = [heard(agent, words).said[0].write for words in ("roofer", "miso", "boiler", "dentist")]
    assert writes == ["denied", "saved", "elsewhere", "failed"]
    assert [each.write for each in failed_saves(snapshot(agent)).items] == ["denied", "elsewhere", "failed"]
    assert printed(agent, "dentist") == {("main", "failed", "live", "none")}
    failed, denied = shown(qtbot, agent, "dentist", "roofer")
    assert "saving it failed" in failed and "not allowed to write" in denied


def test_whether_the_agent_looked_for_what_is_in_a_note(agent, qtbot):
    agent.index()
    say(agent, "Where does the ferry leave from?", "No idea.")
    assert "It did not look in its memory." in shown(qtbot, agent, "ferry")[0]
    say(agent, "Which pier is the ferry at?", "Seven.", ("memory_search", {"query": "ferry pier"}), key="b")
    assert printed(agent, "ferry") == {("main", "none", "live", "none"), ("b", "none", "live", "found")}


@pytest.mark.openclaw
@pytest.mark.thorough
@pytest.mark.parametrize("release", [STRICT, MIDDLE])
def test_each_kind_of_reset_and_a_failed_save_on_an_older_gateway(release):
    def lost(words, asked):
        assert words not in asked.question
        found = heard(agent, words)
        assert (fates(found), found.skipped) == ([("none", "reset", "none")], 0)
        assert "It wrote nothing down. That chat " in story(found) and "afresh today" in story(found)
        return found

    with agent_on(release) as agent:
        no_hook = {"hooks": {"internal": {"entries": {"session-memory": {"enabled": False}}}}}
        agent.configure(memory=NO_SEARCH).home.configure(no_hook)
        with_gateway(agent).provider.model = lambda chat: "I will remember that."
        send(agent, ROOFER)
        assert "Brandt" in send(agent, "Good night.").question
        assert fates(heard(agent, "Brandt")) == [("none", "live", "none")]
        overnight(agent)
        by_clock = lost("Brandt", send(agent, "Remember: the key is under the heron."))
        send(agent, "/new")
        by_command = lost("heron", send(agent, "Remember: the van is in bay twelve."))
        rpc(agent.home, "sessions.reset", key="agent:main:main")
        by_button = lost("twelve", send(agent, "Good morning."))

        assert by_clock.said[0].text == ROOFER
        assert [each.action for each in by_clock.settings] == [Action.STOP_TIMED_RESETS]
        assert printed(agent, "Brandt") == {("main", "none", "reset", "none")}
        assert [each.action for each in by_command.settings] == [Action.SAVE_AT_RESET]
        assert by_button.said[0].chat == "agent:main:main"
        unsaved = {each.told.quote for each in never_saved(snapshot(agent)).items}
        assert {each.said[0].text for each in (by_clock, by_command, by_button)} <= unsaved

        say(agent, "The dentist moved.", "Saved.", ("edit", {"path": "MEMORY.md", "edits": [EDIT]}))
        assert [each.write for each in failed_saves(snapshot(agent)).items] == ["failed"]


@pytest.mark.openclaw
@pytest.mark.thorough
@pytest.mark.parametrize("release", [STRICT, MIDDLE, EARLY])
def test_with_no_gateway_a_chat_is_told_as_reset_only_if_the_night_took_the_fact(release):
    with agent_on(release) as agent:
        agent.configure(memory=NO_SEARCH).provider.model = lambda chat: "I will remember that."
        tell = partial(agent.home.openclaw, "agent", "--local", "--agent", "main", "-m")
        tell(ROOFER)
        assert fates(heard(agent, "roofer")) == [("none", "live", "none")]
        overnight(agent)
        tell("Good morning.")
        context = "live" if "Brandt" in agent.provider.chats[-1].question else "reset"
        assert fates(heard(agent, "roofer")) == [("none", context, "none")]
        assert (context == "live") is (release == EARLY)  # there, only a gateway resets a chat
        edit = EDIT if release == EARLY else {"edits": [EDIT]}
        say(agent, "The dentist moved.", "Saved.", ("edit", {"path": "MEMORY.md", **edit}))
        assert [each.write for each in failed_saves(snapshot(agent)).items] == ["failed"]


def from_memory(chat):
    """Searches if it can, reads a note that it is told of, and answers only from what it got."""
    note = re.search(r"memory/\S+\.md", chat.question.rpartition("Question:")[2])
    if not chat.results and "memory_search" in chat.tools:
        return chat.call("memory_search", query="roofer")
    if not chat.results and note:
        return chat.call("memory_get", path=note[0])
    return "Ilse Brandt." if "Ilse Brandt" in "".join([chat.prompt, *chat.results]) else "No idea."


def test_remember_this_is_found_by_a_search_and_changes_the_agents_answer(agent):
    say(agent.index(), ROOFER)
    agent.provider.model = from_memory
    client, question = LocalClient(agent.services), "Who is the roofer?"
    before = client.ask(AskAgent(agent.target, f"/new {question} /think high"))
    assert f"/new {question} /think high" in agent.provider.chats[-1].question
    result = agent.repair(Action.REMEMBER, text=heard(agent, "roofer").own_words)
    assert result.outcome is Outcome.REPAIRED, result.sentences
    after = client.ask(AskAgent(agent.target, question, "memory/remembered.md"))
    assert (before.text, after.text) == ("No idea.", "Ilse Brandt.")
    assert agent.provider.chats[-1].tools <= {"memory_search", "memory_get", *WRAPPERS}
    assert [each.text for each in heard(agent, "roofer").said] == [ROOFER]
    assert "told to look in memory/remembered.md" in after.how
    assert agent.search("roofer")[0] == "memory/remembered.md"
    agent.undo()
    assert not (agent.workspace / "memory/remembered.md").exists()


@pytest.mark.thorough
def test_with_no_gateway_the_agent_searches_by_itself(alone):
    alone.write("memory/people.md", "The roofer is Ilse Brandt.\n")
    alone.index().provider.model = from_memory
    reply = LocalClient(alone.services).ask(AskAgent(alone.target, "Who is the roofer? /think high"))
    assert "roofer? /think high" in alone.provider.chats[-1].question
    assert reply.text == "Ilse Brandt." and "free to search" in reply.how
    assert alone.provider.chats[-1].tools == {"memory_search", "memory_get"}
