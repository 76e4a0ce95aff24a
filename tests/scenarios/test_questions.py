"""A trace of a question as the owner types it."""

import json
import subprocess
import sys
from datetime import date, timedelta

import pytest

from memlight.api.traces import TraceWords
from memlight.model.vocabulary import Action, Depth
from tests.support.homes import write
from tests.support.live import LiveAgent
from tests.support.openclaw import on_disk
from tests.support.openclaw.chats import Chat


@pytest.fixture
def ada(home):
    return on_disk.healthy(home.folder)


def traced(agent, words):
    return agent.ask(TraceWords(agent.target, words))


def test_other_forms_of_the_words_find_a_passage_or_a_message(ada):
    ada.write("memory/family.md", "## Theo\n- Is allergic to peanuts.\n\n## Mira\n- Is allergic to cats.\n")
    Chat(ada).says("The dentist has moved to Elm Street.").answers().store()
    assert [each.match.text for each in traced(ada, "Theo's allergy").ways] == ["- Is allergic to peanuts."]
    assert "Elm Street" in traced(ada, "I told it yesterday that the dentist moved").heard.said[0].text


def test_a_line_of_openclaws_template_gets_no_verdict_and_one_of_the_owners_does(ada):
    template = "### React Like a Human!\n\nYour notes live in memory/.\n"
    write(
        ada.services.agent(ada.target).installation.program.package / "docs/reference/templates/AGENTS.md",
        template,
    )
    ada.write("AGENTS.md", template + "\nThe gate code is in the shed.\n")
    whole = traced(ada, "where do I live")
    assert whole.ways[0].match is None and "never" not in whole.ways[0].sentence
    assert [each.path for each in whole.close] == ["AGENTS.md"]
    assert traced(ada, "gate shed").ways[0].match.path == "AGENTS.md"


def test_a_newer_message_that_was_never_saved_leads(ada):
    ada.write("MEMORY.md", "# Memory\n\n- The dentist is Dr. Okafor.\n")
    Chat(ada, ago=3 * 86400).says("My dentist is now Dr. Lindqvist.").answers().store()
    whole = traced(ada, "dentist")
    assert whole.chat_leads and "Lindqvist" in whole.remember.choices.text
    ada.write(f"memory/{date.today()}.md", "- The dentist is Dr. Okafor again.\n")
    assert not traced(ada, "dentist").chat_leads


def test_a_note_leads_however_many_reports_quote_it(ada):
    fact = "- The boiler warranty is in the blue folder.\n"
    for days in range(30):
        ada.write(f"memory/dreaming/light/{date.today() - timedelta(days)}.md", fact)
    ada.write("memory/2025-01-05.md", fact)
    whole = traced(ada, "boiler warranty")
    assert [each.match.path for each in whole.ways] == ["memory/2025-01-05.md"]
    assert len(whole.close) == 19


def test_a_fact_that_another_agent_has_is_named_and_can_be_copied(offline):
    bo, ada = LiveAgent(offline.home, "bo"), LiveAgent(offline.home, "ada")
    bo.write("memory/van.md", "- The van needs new winter tyres.\n")
    whole = traced(ada, "winter tyres")
    (other,) = whole.of_other_agents
    assert (whole.ways[0].match, other.agent, other.copy.action) == (None, "bo", Action.REMEMBER)
    ada.repair(Action.REMEMBER, Depth.FILES, text=other.copy.choices.text)
    assert "van needs" in traced(ada, "winter tyres").ways[0].match.text


def test_the_command_lists_close_passages_apart_and_with_no_verdict(offline):
    command = [sys.executable, "-m", "memlight", "trace", "Which ferry does Olga take?", "--json"]
    done = subprocess.run(command, env=offline.home.env, capture_output=True)
    found = json.loads(done.stdout)
    assert (done.returncode, found["matches"]) == (2, [])
    assert found["close"] == [{"path": "memory/harbour.md", "startLine": 3, "endLine": 3}]
