"""The owner's edits of a MEMORY.md that the agent has written, judged by the prompt at the provider."""

import itertools

import pytest

from memlight.model.plan import Draft, Place
from memlight.model.vocabulary import Action, Depth, Outcome, State
from tests.support.homes import MEMORY
from tests.support.openclaw.install import RELEASES
from tests.support.openclaw.older import NO_SEARCH, WITH_GATEWAY, agent_on, agent_writes, chat, with_gateway

pytestmark = [pytest.mark.openclaw, pytest.mark.thorough]
OLD, NEW, STALE = "Dentist: Thursday 3 pm", "Dentist: Friday at 9", "The gate code is on the fridge"
ALWAYS, TYPED, ASKED = "The safe is in the cellar.", "Typed by the owner.", "The roofer is Ilse Brandt."
LONG = "".join(f"- Shelf {number} holds the prints of the year {1900 + number}.\n" for number in range(30))


def has(prompt, text):
    """OpenClaw closes up runs of blank lines."""
    return " ".join(text.split()) in " ".join(prompt.split())


class Owner:
    """Never vouches for a text, so an edit is refused if the one before has cost the file its trust."""

    def __init__(self, agent):
        self.agent, self._count = agent, itertools.count()

    def edits(self, action, **choices):
        result = self.agent.repair(action, Depth.FILES, vouched=False, **choices)
        assert result.outcome is not Outcome.NOT_REPAIRED, result.sentences

    def points_at(self, words):
        return Place("MEMORY.md", self.agent.memory.read_text().partition(words)[0].count("\n") + 1)

    def sees(self, *words, but_not=()):
        """In the turn of the agent's next write, and after it: with no gateway, only in the next call."""
        text = self.agent.memory.read_text()
        line = f"- The agent adds line {next(self._count)}.\n"
        prompts = {agent_writes(self.agent, text + line): text}
        if self.agent.home.gateway:
            prompts[chat(self.agent)] = text + line
        for prompt, whole in prompts.items():
            assert has(prompt, whole)
            assert all(each in prompt for each in words) and not any(each in prompt for each in but_not)


@pytest.mark.parametrize(
    ("release", "gateway"), [*((each, True) for each in WITH_GATEWAY), *((each, False) for each in RELEASES)]
)
def test_every_edit_and_its_undo_arrive_and_stay(release, gateway, no_shared_session):
    with agent_on(release) as agent:
        agent.configure(memory=NO_SEARCH)  # or each edit would start OpenClaw once more, for the index
        owner = Owner(with_gateway(agent) if gateway else agent)
        agent_writes(agent, f"{MEMORY}- {OLD}\n- {STALE}\n\n## Shelves\n\n{LONG}\n## Later\n\n")
        settings = agent.home.config_path.read_bytes()

        owner.edits(Action.REMEMBER, one="when=always", text=ALWAYS)
        owner.sees(ALWAYS)
        owner.edits(Action.CORRECT_PASSAGE, at=owner.points_at(OLD), text=NEW)
        owner.sees(NEW, but_not=[OLD])
        owner.edits(Action.CORRECT_PASSAGE, at=owner.points_at(STALE), text="")
        owner.sees(but_not=[STALE])
        base = agent.memory.read_text()
        owner.edits(
            Action.EDIT_FILE, draft=Draft("MEMORY.md", base, base.replace("## Sh", f"{TYPED}\n\n## Sh"))
        )
        owner.sees(TYPED)

        agent.check(Depth.FILES)
        assert TYPED in agent_writes(agent, agent.memory.read_text().replace(LONG, ""))
        assert agent.check(Depth.FILES).diagnosis.verdict is State.MEMORY_LOST
        owner.edits(Action.RESTORE_MEMORY)
        owner.sees(LONG)

        # With no gateway, where a turn is slow, the agent writes only between some of the undos.
        for back, gone in (((), ["Shelf 7"]), ((), [TYPED]), ([STALE], ()), ([OLD], [NEW])):
            agent.undo(vouched=False)
            if gateway or "Shelf 7" in gone:
                owner.sees(*back, but_not=gone)
        agent.undo(vouched=False)
        owner.sees(OLD, STALE, "adds line 0", but_not=[ALWAYS, NEW, TYPED, "Shelf 7"])
        assert agent.home.config_path.read_bytes() == settings

        agent.configure(memory={"search": {"enabled": True}})
        text = agent.memory.read_text()
        owner.edits(Action.REMEMBER, text=ASKED)
        assert "memory/remembered.md" in agent.search("roofer Ilse Brandt")
        agent.undo(vouched=False)
        assert not (agent.workspace / "memory/remembered.md").exists()
        assert has(chat(agent), text)
