"""Replacing, forgetting and restoring passages, judged by the prompt at the provider and by real search."""

from datetime import date, timedelta

import pytest

from memlight.model.plan import PickMany
from memlight.model.vocabulary import Action, Depth, Layer, Outcome, State
from tests.support.homes import MEMORY
from tests.support.live import rpc, told
from tests.support.openclaw.dreams import promotion
from tests.support.openclaw.older import STRICT, agent_on, chat
from tests.support.openclaw.talking import promote

pytestmark = pytest.mark.usefixtures("no_shared_session")


def found(agent, query):
    """The text of all that a search returns."""
    hits = rpc(agent.home, "memory.search", agentId=agent.name, query=query)["results"]
    return "\n".join(hit["snippet"] for hit in hits)


def repair(agent, action, **choices):
    """Without vouching, so it is refused unless the file keeps the trust that it has."""
    result = agent.repair(action, vouched=False, **choices)
    assert result.outcome is Outcome.REPAIRED, result.sentences


def test_a_new_fact_takes_the_place_of_an_outdated_one_in_the_prompt(agent):
    old, new = "My dentist is Dr. Okafor on Birch Lane.", "My dentist is now Dr. Lindqvist on Elm Road."
    agent.agent_writes(f"{MEMORY}- {old}\n- My doctor is Dr. Singh on Mill Lane.\n")
    assert old in agent.index().prompt()
    forms = agent.preview(Action.REMEMBER, Depth.FILES, text=new).forms
    (outdated,) = next(form for form in forms if isinstance(form, PickMany)).options

    repair(agent, Action.REMEMBER, text=new, many=frozenset([outdated.key]))
    prompt = agent.prompt()
    assert new in prompt and "Dr. Singh" in prompt and "Okafor" not in prompt


def test_forgotten_and_replaced_words_leave_the_prompt_and_the_search(agent):
    def has(query):
        return agent.prompt(), found(agent, query)

    agent.write("memory/flat.md", "- Katrin has the spare key.\n- The sofa goes to Lindenweg 12.\n")
    agent.agent_writes(f"{MEMORY}- Katrin is my former partner.\n- We live at Lindenweg 12.\n")
    agent.index()
    query = "Katrin has the spare key. The sofa goes to Lindenweg 12."
    assert all("Katrin" in text and "Lindenweg" in text for text in has(query))

    repair(agent, Action.FORGET_WORDS, text="Katrin")
    assert all("Katrin" not in text and "Lindenweg" in text for text in has(query))

    repair(agent, Action.FORGET_WORDS, text="Lindenweg 12", replacement="Am Hafen 3")
    assert all("Lindenweg" not in text and "Am Hafen 3" in text for text in has(query))


@pytest.mark.openclaw
@pytest.mark.thorough
def test_lines_that_dreaming_dropped_are_restored_out_of_its_reach():
    own = "- Kemal’s inhaler is the blue one.\n- 妈妈的生日是六月九日。\n"
    # Past 10,000 characters, each promotion drops the earlier ones.
    shelves = "".join(
        f"- Shelf {number} holds the prints of the year {1700 + number}.\n" for number in range(220)
    )
    with agent_on(STRICT) as agent:
        # This release counts a search towards a promotion only while dreaming is on.
        dreaming = {"config": {"dreaming": {"enabled": True}}}
        agent.home.configure({"plugins": {"entries": {"memory-core": dreaming}}})
        agent.write("MEMORY.md", f"{MEMORY}{shelves}{promotion('2026-01-05', 'The van is blue.')}{own}")
        agent.check(Depth.FILES)

        promote(agent, date.today() - timedelta(3), "The roofer is Ilse Brandt.")
        assert "inhaler" not in agent.memory.read_text()
        report = agent.check(Depth.FILES)
        assert report.diagnosis[Layer.FILE].state is State.MEMORY_LOST and "dreaming" in told(report)

        agent.repair(Action.RESTORE_MEMORY, Depth.FILES)
        promote(agent, date.today() - timedelta(2), "Winter tyres are stored behind bicycles.")
        assert "Ilse Brandt" not in agent.memory.read_text()
        assert own in chat(agent)
        assert agent.check(Depth.FILES).diagnosis[Layer.FILE].state is State.OK
