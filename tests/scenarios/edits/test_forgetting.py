"""Forgetting or replacing words everywhere, and what is said of the places where they remain."""

import subprocess
import sys
from collections import Counter
from contextlib import suppress

import pytest
from dulwich import porcelain
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from memlight.api.repairs import ApplyRepair, BeginRepair, ChangeChoices
from memlight.api.traces import TraceWords
from memlight.engine.repair import undo
from memlight.engine.text.outline import Outline
from memlight.model.plan import Choices, PickMany, Place
from memlight.model.vocabulary import Action, Depth, Layer, State
from memlight.model.work import Refused
from tests.support.client import LocalClient
from tests.support.homes import Home, durable_folder
from tests.support.live import LiveAgent
from tests.support.memories import FAMILY, is_kept, markdown, trails
from tests.support.openclaw import on_disk
from tests.support.openclaw.chats import Chat

FILES, WORDS, FORGET, CORRECT = (
    Depth.FILES,
    Action.FORGET_WORDS,
    Action.FORGET_PASSAGE,
    Action.CORRECT_PASSAGE,
)
LAST_LINE = FAMILY.count("\n") + 1
PIN = "- The bank card has the number 4471.\n"
KEY = "sk-" + "ant-api03-" + "Zq7Lm2Xw9Rt4Yb6Nc8Vd1Hs3Jk5Gf0PaEu2Ti"


@pytest.fixture
def ada(home):
    agent = on_disk.healthy(home.folder)
    agent.write("MEMORY.md", FAMILY)
    return agent


def everything(agent):
    return "".join(path.read_text() for path in sorted(agent.workspace.rglob("*.md")))


def undo_all(agent):
    while (last := undo.plan_undo(agent.services, agent.target)) and not last.plan.blocker:
        agent.undo()


def reworded(agent):
    agent.write("MEMORY.md", FAMILY + "- 4471 opens the account at the cash machine\n")
    agent.check(FILES)
    agent.write("MEMORY.md", FAMILY + PIN)


def corrected(agent):
    agent.write("MEMORY.md", FAMILY + "- Cash machine: 9902\n")
    agent.repair(CORRECT, FILES, at=Place("MEMORY.md", LAST_LINE), text=PIN[2:])


def copied(agent):
    agent.write("memory/2026-11-03.md", f"# 2026-11-03\n\n* {PIN[2:]}* Stays.\n")
    agent.write("MEMORY.md", FAMILY + PIN)


def converted(agent):
    agent.write("MEMORY.md", (FAMILY + PIN).encode("utf-16"))
    agent.repair(Action.CONVERT_TEXT, FILES)


@pytest.mark.parametrize("past", [reworded, corrected, copied, converted])
def test_a_forgotten_passage_is_gone_with_its_earlier_wordings_and_no_undo_brings_it_back(ada, past):
    past(ada)
    ada.repair(FORGET, FILES, at=Place("MEMORY.md", LAST_LINE))
    undo_all(ada)
    assert ada.memory.read_text() == FAMILY
    for number in ("4471", "9902"):
        assert number not in everything(ada) and not is_kept(ada, number)


def test_a_pin_goes_with_the_one_before_it_and_where_it_has_no_label_the_place_is_named(ada):
    reworded(ada)
    ada.write("memory/cash.md", "* Bank PIN is 4471\n")
    ada.write("memory/riddle.md", "- Type 4471 and wait.\n")
    ada.write("MEMORY.md", FAMILY + "- Bank PIN is 9902\n")
    ada.repair(CORRECT, FILES, at=Place("MEMORY.md", LAST_LINE), text="Bank PIN is 4471")
    said = ada.repair(FORGET, FILES, at=Place("MEMORY.md", LAST_LINE)).sentences
    assert "The words still stand in: memory/riddle.md." in said
    undo_all(ada)
    assert everything(ada).count("4471") == 1 and "9902" not in everything(ada)
    assert not any(is_kept(ada, words) for words in ("9902", "4471 opens", "is 4471"))


def test_every_other_place_that_has_a_key_is_named_and_damaged_copies_are_emptied(ada):
    others = ["AGENTS.md", "DREAMS.md", "MEMORY.md.bak", "memory/.dreams/short-term-recall.json"]
    for name in others:
        ada.write(name, f'{{"snippet": "Shop:\\n{KEY}"}}\n')
    ada.write("MEMORY.md", f"{FAMILY}- Shop: {KEY}\n")
    ada.check(FILES)
    Chat(ada).says(f"The key is {KEY}").store()
    folder = ada.services.store.agent(ada.target).folder
    (damaged := folder / "ledger.damaged").write_bytes((folder / "ledger.sqlite").read_bytes()[100:])
    said = " ".join(ada.repair(FORGET, FILES, at=Place("MEMORY.md", LAST_LINE)).sentences)
    stands = said.partition("still stand in: ")[2].partition("It cannot")[0]
    assert all(name in stands for name in (*others, "earlier chats")) and KEY not in said
    assert damaged.read_bytes() == b"" and not is_kept(ada, KEY)


def test_words_that_only_memlight_still_has_can_be_forgotten(ada):
    ada.write("MEMORY.md", f"{FAMILY}- Shop: {KEY}\n")
    ada.check(FILES)
    ada.write("MEMORY.md", FAMILY)
    ada.repair(WORDS, FILES, text=KEY)
    assert not is_kept(ada, KEY) and ada.memory.read_text() == FAMILY
    assert "Nothing that Memlight can change" in ada.preview(WORDS, FILES, text=KEY).blocker


def with_an_ex(agent):
    agent.write("MEMORY.md", FAMILY + "- Marta still has the spare key.\n")
    for day in range(1, 9):
        agent.write(
            f"memory/2026-03-0{day}.md", f"- Lunch with Marta, day {day}.\n- Martin mended the gate.\n"
        )


def test_forgetting_one_line_lists_the_others_with_that_name_which_go_with_one_yes(ada):
    with_an_ex(ada)
    with porcelain.init(str(ada.workspace)) as repository:
        porcelain.add(repository)
        porcelain.commit(repository, b"Notes", author=b"A <a@example.org>", committer=b"A <a@example.org>")
    result = ada.repair(FORGET, FILES, at=Place("MEMORY.md", LAST_LINE))
    assert any("“Marta” still stands in 8 passages" in each for each in result.sentences)
    result = ada.repair(result.next_step.action, FILES, text=result.next_step.choices.text)
    assert "Marta" not in everything(ada) and everything(ada).count("Martin") == 8
    assert "The words still stand in: the git history." in result.sentences and not result.can_undo
    assert (
        not is_kept(ada, "Marta")
        and LocalClient(ada.services).ask(TraceWords(ada.target, "lunch")).lost == ()
    )
    assert ada.check(FILES).diagnosis[Layer.FILE].state is State.OK


def test_correcting_an_address_lists_the_notes_that_have_it_and_replacing_it_has_an_undo(ada):
    for day in range(10, 23):
        ada.write(f"memory/2026-03-{day}.md", f"- Parcel {day} goes to 12 Elm Road; ring twice.\r\n")
    result = ada.repair(CORRECT, FILES, at=Place("MEMORY.md", 32), text="Home address: 4 Oak Lane, Leith")
    assert any("“12 Elm Road” still stands in 13 passages" in each for each in result.sentences)
    before, choices = everything(ada), result.next_step.choices
    assert ada.repair(WORDS, FILES, text=choices.text, replacement=choices.replacement).can_undo
    assert everything(ada) == before.replace("12 Elm Road", "4 Oak Lane")
    ada.undo()
    assert everything(ada) == before


def test_a_heading_loses_the_words_and_keeps_its_section(ada):
    ada.repair(WORDS, FILES, text="ben")
    assert ada.memory.read_text() == FAMILY.replace("## Ben", "## [removed]")


def test_one_yes_serves_every_agent_and_what_is_unticked_stays(offline):
    bo, offline = LiveAgent(offline.home, "bo"), LiveAgent(offline.home, "ada")
    with_an_ex(offline)
    bo.write("MEMORY.md", "- Marta owes for the tickets.\n- Marta Street is closed.\n")
    client, choices = LocalClient(offline.services), Choices(text="Marta", every_agent=True)
    preview = client.ask(BeginRepair(offline.target, WORDS, FILES, choices=choices)).preview
    (form,) = (form for form in preview.forms if isinstance(form, PickMany))
    assert Counter(option.detail.split()[0] for option in form.options) == {"ada": 9, "bo": 2}
    many = frozenset(option.key for option in form.options if "Street" not in option.label)
    preview = client.ask(ChangeChoices(preview.handle, Choices(text="Marta", every_agent=True, many=many)))
    ending = client.ask(ApplyRepair(preview.handle))
    assert "Marta" not in everything(offline) and bo.memory.read_text() == "- Marta Street is closed.\n"
    assert "The words still stand in: bo’s MEMORY.md." in ending.sentences and not is_kept(offline, "owes")


def test_the_command_line_acts_on_its_one_target_and_only_with_a_yes(offline):
    def memlight(*words):
        command = [sys.executable, "-m", "memlight", "repair", "--agent", "ada", "--action", WORDS, *words]
        return subprocess.run(command, env=offline.home.env, capture_output=True, text=True).stdout

    bo, offline = LiveAgent(offline.home, "bo"), LiveAgent(offline.home, "ada")
    assert "studio opens" in memlight("--choose", "text=studio") and "studio" in offline.memory.read_text()
    memlight("--choose", "with=gallery", "--choose", "text=studio", "--yes")
    assert "The gallery opens" in offline.memory.read_text()
    assert "bo’s MEMORY.md" in memlight("--choose", "text=Invoices", "--yes")
    assert "Invoices" not in offline.memory.read_text() and "Invoices" in bo.memory.read_text()


class Story:
    """The owner and the agent take turns at one file, and each step is judged from the bytes."""

    def __init__(self, agent, text):
        self.agent, self.count, self.forgotten, self.before_repairs = agent, 0, False, []
        self.ever = set()
        agent.write("MEMORY.md", text)
        agent.check(FILES)

    @property
    def text(self):
        return self.agent.memory.read_bytes().decode()

    def pointed(self, pick):
        outline = Outline(self.text)
        block = outline.passages[pick % len(outline.passages)]
        return outline, block, Place("MEMORY.md", outline.span(block)[0])

    def correct(self, pick):
        outline, block, place = self.pointed(pick)
        typed = f"| Ben | 새 소식 {self.count} |" if block.kind == "row" else f"Neu 新 {self.count}"
        self.agent.repair(CORRECT, FILES, at=place, text=typed)
        above, below = "".join(outline.lines[: block.lines.start]), "".join(outline.lines[block.lines.stop :])
        assert self.text.startswith(above) and self.text.endswith(below)
        assert self.text[len(above) : len(self.text) - len(below)].rstrip("\r\n") == block.lead + typed
        return outline.text

    def remove(self, pick):
        outline, block, place = self.pointed(pick)
        self.agent.repair(CORRECT, FILES, at=place, text="")
        above, below = "".join(outline.lines[: block.lines.start]), "".join(outline.lines[block.stop :])
        assert self.text in (
            above + below,
            above + below.partition("\n")[2] * (not below.partition("\n")[0].strip()),
        )
        return outline.text

    def write(self, pick):
        self.agent.write("MEMORY.md", f"{self.text}\n- Noted by the agent, {self.count}\n")
        self.before_repairs.clear()

    def wipe_and_restore(self, pick):
        before, lines = self.text, self.text.splitlines(keepends=True)
        headings = [block.lines.start for block in Outline(before).blocks if block.level] or [0]
        self.agent.write("MEMORY.md", "".join(lines[: headings[pick % len(headings)]]))
        if self.agent.check(FILES).diagnosis[Layer.FILE].state is State.MEMORY_LOST:
            left = self.text
            self.agent.repair(Action.RESTORE_MEMORY, FILES)
            assert set(trails(left)) | set(trails(before)) <= set(trails(self.text)) <= self.ever
        self.before_repairs.clear()

    def undo(self, pick):
        with suppress(Refused):
            if undo.plan_undo(self.agent.services, self.agent.target):
                self.agent.undo()
        if self.before_repairs:
            assert self.text == self.before_repairs.pop()

    def forget(self, pick):
        with suppress(Refused):
            self.agent.repair(Action.FORGET_WORDS, FILES, text="Marta")
        self.forgotten = True
        self.before_repairs.clear()

    def step(self, what, pick):
        self.count += 1
        self.ever |= set(trails(self.text))
        if (what not in ("correct", "remove") or Outline(self.text).passages) and (
            was := getattr(self, what)(pick)
        ):
            self.before_repairs.append(was)
        self.agent.check(FILES)
        assert not self.forgotten or not ("Marta" in self.text or is_kept(self.agent, "Marta"))


DOINGS = ("correct", "remove", "write", "wipe_and_restore", "wipe_and_restore", "undo", "undo", "forget")


@settings(max_examples=40, phases=[Phase.generate])
@given(markdown, st.lists(st.tuples(st.sampled_from(DOINGS), st.integers(0, 50)), min_size=5, max_size=10))
def test_edits_writes_restores_and_undos_harm_no_word_and_bring_nothing_forgotten_back(text, steps):
    with durable_folder() as folder:
        story = Story(LiveAgent(Home(folder)), text)
        for step in steps:
            story.step(*step)
