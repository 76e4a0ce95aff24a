"""Reading the memory, and the owner's own edits."""

import subprocess
import sys
from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memlight.api.memory import ListMemory, Reach, ReadMemory
from memlight.api.traces import TraceWords
from memlight.engine.agent import tracked_records
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.ledger.lost_text import lost_parts
from memlight.engine.repair import procedure, undo
from memlight.engine.text.edits import with_draft
from memlight.model.plan import Draft, PickMany, Place
from memlight.model.steps import ClearTrust
from memlight.model.visible import visible
from memlight.model.vocabulary import Action, Depth, Layer, State
from memlight.model.work import Job, Refused
from tests.support import recipes
from tests.support.client import LocalClient
from tests.support.crashes.killing import killed_at
from tests.support.homes import MEMORY, Home, durable_folder
from tests.support.inside import plan_of
from tests.support.live import LiveAgent
from tests.support.openclaw import on_disk
from tests.support.openclaw.dreams import promotion

FILES, ALWAYS = Depth.FILES, "when=always"
CORRECT, REMEMBER, EDIT = Action.CORRECT_PASSAGE, Action.REMEMBER, Action.EDIT_FILE
OLD, NEW = "- Dentist: Thursday 3 pm\n", "- The dentist moved to Friday at 9.\n"


@pytest.fixture
def ada(home):
    return on_disk.healthy(home.folder)


def reach_of(agent, path, words):
    file = LocalClient(agent.services).ask(ReadMemory(agent.target, path))
    line = file.text[: file.text.index(words)].count("\n") + 1
    return [reach for first, reach in file.stretches if first <= line][-1]


def test_each_passage_is_marked_by_whether_it_reaches_the_agent(offline):
    on_disk.npm_install(offline.home.folder)
    offline.write("MEMORY.md", "- Atlas ships in May. <!-- project: atlas -->\n" + recipes.long_memory())
    offline.write("USER.md", recipes.long_memory(3))
    on_disk.index(offline)
    offline.write(
        "memory/harbour.md", "# Harbour\n\nThe ferry leaves from pier seven.\n\nIt is late today.\n"
    )
    offline.write("memory/boat.txt", "The dinghy is red.\n")
    expected = {
        ("MEMORY.md", "t00l00"): Reach.ALWAYS,
        ("MEMORY.md", "t07l25"): Reach.CUT,
        ("MEMORY.md", "t11l49"): Reach.ALWAYS,
        ("MEMORY.md", "Atlas"): Reach.SEARCH,
        ("USER.md", "t01l25"): Reach.CUT,
        ("memory/harbour.md", "ferry"): Reach.SEARCH,
        ("memory/harbour.md", "late"): Reach.NEVER,
        ("memory/boat.txt", "dinghy"): Reach.NEVER,
    }
    assert {place: reach_of(offline, *place) for place in expected} == expected
    listed = LocalClient(offline.services).ask(ListMemory(offline.target, "DINGHY")).files
    assert [file.path for file in listed] == ["memory/boat.txt"]


def test_a_dropped_file_is_not_marked_as_given_and_an_unreadable_config_is_unknown(ada):
    on_disk.trust_record(ada, "untrusted", MEMORY)
    assert reach_of(ada, "MEMORY.md", "studio") is Reach.SEARCH
    ada.check(FILES)
    ada.home.config_path.write_text("{")
    assert {reach_of(ada, "MEMORY.md", "studio"), reach_of(ada, "memory/harbour.md", "ferry")} == {
        Reach.UNKNOWN
    }


@pytest.mark.parametrize("path", ["../openclaw.json", "/etc/passwd", "AGENTS.md", "memory/absent.md"])
def test_only_memory_files_are_read_or_edited(ada, path):
    with pytest.raises(Refused, match="not one of"):
        LocalClient(ada.services).ask(ReadMemory(ada.target, path))
    with pytest.raises(Refused, match="not one of"):
        ada.preview(CORRECT, FILES, at=Place(path, 1), text="x")


def test_a_correction_leaves_every_other_byte_alone_and_is_undone(ada):
    original = b"\xef\xbb\xbf# Notes\r\n\r\n* Dentist: Thursday\r\n  at three\r\ncaf\xe9\nlast"
    note = ada.write("memory/days.md", original)
    ada.repair(CORRECT, FILES, at=Place("memory/days.md", 4), text="Dentist: Friday\n# at nine")
    assert note.read_bytes() == original.replace(b"Thursday\r\n  at three", b"Friday\r\n  # at nine")
    ada.undo()
    assert note.read_bytes() == original


@pytest.mark.parametrize(
    "original",
    [
        b"# Notes\r\r- Dentist: Thursday\r- Tea at five\n",
        b"- Dentist: Thursday, by the caf\xe9\n",
        b"- Dentist: \x1b[1mThursday\x1b[0m, see C:\\records\r\n",
        MEMORY.encode() + b"- Dentist: Thursday\0\n",
    ],
)
def test_a_draft_keeps_the_bytes_that_the_editor_can_only_spell_out(ada, original):
    note = ada.write("memory/days.md", original)
    base = LocalClient(ada.services).ask(ReadMemory(ada.target, "memory/days.md")).text
    ada.repair(EDIT, FILES, draft=Draft("memory/days.md", base, visible(base).replace("Thursday", "Friday")))
    assert note.read_bytes() == original.replace(b"Thursday", b"Friday")


def test_a_file_in_utf16_is_not_edited(ada):
    ada.write("MEMORY.md", MEMORY.encode("utf-16"))
    with pytest.raises(Refused, match="not UTF-8"):
        ada.preview(CORRECT, FILES, at=Place("MEMORY.md", 3), text="Anything")


def test_an_empty_text_takes_a_scrap_out_with_its_label(ada):
    ada.write("MEMORY.md", MEMORY + promotion("2026-11-01", "first scrap", "second scrap"))
    ada.repair(CORRECT, FILES, at=Place("MEMORY.md", 9), text="")
    assert ada.memory.read_text().count("<!--") == 1 and "first" not in ada.memory.read_text()


def test_an_always_fact_lands_where_no_cut_reaches(ada):
    recipes.truncated(ada)
    ada.repair(REMEMBER, FILES, one=ALWAYS, text="# The safe is in the cellar\n```")
    assert ada.memory.read_text().startswith("# Memory\n\n- # The safe is in the cellar\n  ```\n\n## Topic 0")
    assert reach_of(ada, "MEMORY.md", "cellar") is Reach.ALWAYS
    assert "leave this out" in ada.preview(REMEMBER, FILES, one=ALWAYS, text="A <!-- project: x -->").blocker
    ada.configure(contextInjection="never")
    assert "do not start with" in ada.preview(REMEMBER, FILES, one=ALWAYS, text="Anything").blocker


EDITS = [
    (REMEMBER, {"one": ALWAYS, "text": "The safe is in the cellar."}),
    (CORRECT, {"at": Place("MEMORY.md", 3), "text": "The studio opens at ten."}),
    (EDIT, {"draft": Draft("MEMORY.md", MEMORY, MEMORY + "- Typed.\n")}),
]


@pytest.mark.parametrize(("action", "choices"), EDITS)
@pytest.mark.parametrize(
    ("origin", "recorded", "reviews"),
    [("agent", MEMORY, 0), ("agent", "earlier", 1), ("untrusted", MEMORY, 1)],
)
def test_only_a_file_that_was_trusted_stays_so_unread(ada, action, choices, origin, recorded, reviews):
    on_disk.trust_record(ada, origin, recorded)
    plan = plan_of(ada, action, FILES, **choices)[1]
    assert len(plan.reviews) == reviews and any(isinstance(step, ClearTrust) for step in plan.steps)


@pytest.mark.parametrize(("action", "choices"), EDITS)
def test_where_trust_cannot_be_kept_it_says_why_and_changes_nothing(offline, action, choices):
    on_disk.trust_record(offline, "agent", MEMORY)
    with pytest.raises(Refused, match="not found"):
        offline.repair(action, FILES, **choices)
    assert offline.memory.read_text() == MEMORY


@pytest.mark.parametrize(("action", "choices"), EDITS)
def test_what_the_agent_writes_after_the_preview_stays(ada, action, choices):
    before, plan = plan_of(ada, action, FILES, **choices)
    ada.write("MEMORY.md", MEMORY.replace("\n\n", "\n\n- Above.\n") + "- Below.\n")
    procedure.carry_out(ada.services, before, plan, Job())
    text = ada.memory.read_text()
    assert "- Above.\n" in text and "- Below.\n" in text and choices.get("text", "Typed") in text
    assert ("at nine" in text) == (action is not CORRECT)


def test_an_untrusted_write_after_the_preview_is_not_waved_through(ada):
    before, plan = plan_of(ada, REMEMBER, FILES, **EDITS[0][1])
    on_disk.trust_record(ada, "untrusted", MEMORY + "- Planted.\n")
    ada.write("MEMORY.md", MEMORY + "- Planted.\n")
    with pytest.raises(Refused, match="your words are kept"):
        procedure.carry_out(ada.services, before, plan, Job(), vouched=True)


def test_a_draft_and_the_agent_that_change_one_line_both_keep_their_words(ada):
    ada.write("MEMORY.md", MEMORY.replace("nine", "eleven"))
    draft = Draft("MEMORY.md", MEMORY, MEMORY.replace("nine", "ten"))
    assert "Both wordings" in ada.preview(EDIT, FILES, draft=draft).notes[0]
    ada.repair(EDIT, FILES, draft=draft)
    assert "at ten" in ada.memory.read_text() and "at eleven" in ada.memory.read_text()


@given(st.text("a \u00a0\r\n\u2029\x0c\udcff", max_size=30), st.sampled_from(["", "\ufeff"]))
def test_an_editor_changes_no_line_that_was_left_as_shown(body, bom):
    assert with_draft(bom + body, visible(body)) == bom + body
    assert with_draft(bom + body, "Top\n" + visible(body)).removeprefix(f"{bom}Top").endswith(f"\n{body}")


def test_correcting_a_watched_passage_is_neither_a_mismatch_nor_a_loss(ada):
    ada.write("MEMORY.md", recipes.long_memory(2))
    tracked_records.track_passage(ada.services, ada.target, "MEMORY.md", 5, 5)
    ada.repair(EDIT, FILES, draft=Draft("MEMORY.md", recipes.long_memory(2), MEMORY))
    diagnosis = ada.check(FILES).diagnosis
    assert (diagnosis[Layer.FILE].state, diagnosis[Layer.WRITE].state) == (State.OK, State.OK)
    assert lost_parts(AgentSnapshot(ada.services, ada.target)) == []


def test_old_and_new_stand_side_by_side_and_correcting_one_offers_the_other(offline):
    on_disk.npm_install(offline.home.folder)
    offline.write("MEMORY.md", MEMORY + OLD)
    note = offline.write("memory/2026-11-03.md", NEW)
    client = LocalClient(on_disk.index(offline).services)
    old, new = client.ask(TraceWords(offline.target, "dentist")).conflicts
    assert (old.reach, old.exact, new.reach, new.day) == (
        Reach.ALWAYS,
        False,
        Reach.SEARCH,
        date(2026, 11, 3),
    )

    def others(action, **choices):
        forms = offline.preview(action, FILES, **choices).forms
        return next(form for form in forms if isinstance(form, PickMany))

    assert len(others(REMEMBER, text="The dentist is on Monday now.").options) == 2
    choices = {"at": old.place, "text": "Dentist: Monday"}
    form = others(CORRECT, **choices)
    assert [option.label for option in form.options] == [NEW[2:].strip()] and not form.chosen
    offline.repair(CORRECT, FILES, many=frozenset([form.options[0].key]), **choices)
    assert (offline.memory.read_text(), note.read_text()) == (MEMORY + "- Dentist: Monday\n", "")


def test_the_command_line_remembers_corrects_and_takes_out(offline):
    def repair(action, *choices):
        words = [word for choice in choices for word in ("--choose", choice)]
        command = [sys.executable, "-m", "memlight", "repair", "--action", action, *words, "--yes"]
        return subprocess.run(command, env=offline.home.env, capture_output=True, text=True).stderr

    repair("remember", "when=always", "text=Dentist: Thursday")
    repair("correct-passage", "text=Dentist: Friday", "at=MEMORY.md:3")
    repair("correct-passage", "at=MEMORY.md:5", "text=")
    assert offline.memory.read_text() == "# Memory\n\n- Dentist: Friday\n\n- Invoices go out on Fridays.\n"
    assert "no text in line 99" in repair("correct-passage", "at=MEMORY.md:99", "text=x")
    assert "not of the form" in repair("correct-passage", "at=MEMORY.md", "text=x")


class Story:
    """Knows which lines should exist without asking Memlight."""

    def __init__(self, agent):
        self.agent, self.count = agent, 0
        self.wanted, self.wiped, self.added_by_repairs = self.lines(), set(), []

    def lines(self):
        texts = (path.read_text() for path in self.agent.workspace.rglob("*.md"))
        return {line for text in texts for line in text.split("\n") if line.startswith("- ")}

    def new(self, who):
        self.count += 1
        return f"- {who}{self.count}x " + " ".join(f"w{self.count}y{word}" for word in range(12))

    def agent_writes(self, name="MEMORY.md", *, over=False):
        path, before = self.agent.workspace / name, self.lines()
        self.wanted.add(line := self.new("agent"))
        self.agent.write(name, ("" if over or not path.exists() else path.read_text()) + f"{line}\n")
        self.wiped |= before - self.lines()

    def repair(self, action, meanwhile, kill, *, removes=(), **choices):
        before, plan = plan_of(self.agent, action, FILES, **choices)
        if meanwhile:
            self.agent_writes()
        there = self.lines()

        def carry_out():
            with suppress(Refused):
                procedure.carry_out(self.agent.services, before, plan, Job(), vouched=True)

        killed_at(kill, carry_out) if kill else carry_out()
        undo.recover(self.agent.services, self.agent.target, Job())
        assert there - self.lines() <= set(removes)
        if self.lines() != there:
            self.wanted = (self.wanted - set(removes)) | (self.lines() - there)
            self.added_by_repairs.append(self.lines() - there)

    def undo(self, kill):
        there, last = self.lines(), undo.plan_undo(self.agent.services, self.agent.target)
        if last and not last.plan.blocker:
            killed_at(kill, self.agent.undo)
            undo.recover(self.agent.services, self.agent.target, Job())
            now = undo.plan_undo(self.agent.services, self.agent.target)
            added = self.added_by_repairs.pop() if not now or now.entry != last.entry else set()
            assert there - self.lines() <= added
            self.wanted = (self.wanted - (added - self.wiped)) | self.lines()

    def step(self, what, pick, meanwhile, kill):
        text = self.agent.memory.read_text()
        own = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.startswith("- ")]
        number, line = own[pick % len(own)] if own else (0, "")
        if what in ("write", "wipe"):
            self.agent_writes(("MEMORY.md", "memory/log.md")[pick % 2], over=what == "wipe")
        elif what == "remember":
            self.repair(REMEMBER, meanwhile, kill, one=ALWAYS, text=self.new("owner"))
        elif what in ("correct", "remove") and own:
            words = self.new("owner") if what == "correct" else ""
            self.repair(CORRECT, meanwhile, kill, removes=[line], at=Place("MEMORY.md", number), text=words)
        elif what == "edit" and own:
            draft = Draft("MEMORY.md", text, text.replace(line, self.new("owner")))
            self.repair(EDIT, meanwhile, kill, removes=[line], draft=draft)
        elif what == "restore" and self.agent.check(FILES).diagnosis.verdict is State.MEMORY_LOST:
            self.repair(Action.RESTORE_MEMORY, meanwhile, kill)
        elif what == "undo":
            self.undo(kill)
        self.agent.check(FILES)


DOINGS = (
    "write",
    "write",
    "wipe",
    "remember",
    "correct",
    "remove",
    "edit",
    "restore",
    "restore",
    "undo",
    "undo",
)
STEP = st.tuples(st.sampled_from(DOINGS), st.integers(0, 9), st.booleans(), st.just(0) | st.integers(1, 45))


@settings(max_examples=20)
@given(st.lists(STEP, min_size=6, max_size=12))
def test_no_line_is_lost_that_the_owner_did_not_remove(steps):
    with durable_folder() as folder:
        agent = LiveAgent(Home(folder))
        story = Story(agent)
        for step in [("write", pick, False, 0) for pick in (0, 0, 0, 1, 1, 1)] + steps:
            story.step(*step)
            absent = story.wanted - story.lines()
            assert absent <= story.wiped
            if absent:
                offered = lost_parts(AgentSnapshot(agent.services, agent.target))
                assert absent <= {block.lead + block.text for part in offered for block in part.blocks}
