"""Losses that a comparison of two checks would miss, and a ledger that is locked, damaged or full."""

import random
import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime, timedelta

import pytest

from memlight.api.stored_data import SwitchSafetyNet
from memlight.api.traces import TraceWords
from memlight.engine.agent import snapshot
from memlight.engine.ledger import ledger
from memlight.engine.store import database, journal
from memlight.model.plan import Draft
from memlight.model.vocabulary import Action, Depth, Layer, State
from tests.support.client import LocalClient
from tests.support.memories import FAMILY, LANGUAGES, Fact, facts
from tests.support.openclaw.dreams import promotion

FILES, LOST, OK = Depth.FILES, State.MEMORY_LOST, State.OK
FULL = "".join(facts(20))


@pytest.fixture
def clock(monkeypatch):
    class Clock(datetime):
        shift = timedelta()

        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + cls.shift

    for module in (snapshot, journal):
        monkeypatch.setattr(module, "datetime", Clock)
    return Clock


def look(agent, content=None, name="MEMORY.md"):
    if content is not None:
        agent.write(name, content)
    return agent.check(FILES).diagnosis[Layer.FILE].state


def ledger_file(agent):
    return agent.services.store.agent(agent.target).folder / "ledger.sqlite"


@pytest.mark.parametrize("joiner", [" ", "\n", "\n- "])
def test_words_that_are_scattered_over_a_new_note_are_not_the_lost_text(offline, joiner):
    look(offline, FULL)
    words = FULL.replace("- ", "").split()
    random.Random(0).shuffle(words)
    offline.write(
        "memory/today.md", joiner.join(" ".join(words[at : at + 9]) for at in range(0, len(words), 9))
    )
    assert look(offline, "") is LOST
    offline.repair(Action.RESTORE_MEMORY, FILES)
    assert offline.memory.read_text() == FULL


def test_erosion_is_a_loss_and_all_of_it_comes_back_in_order(offline, clock):
    lines, seen = facts(100), []
    whole, chance = "".join(lines), random.Random(1)
    look(offline, whole)
    while len(lines) > 3:
        clock.shift += timedelta(days=1)
        dropped = chance.sample(lines, max(1, len(lines) // 10))
        lines = [line for line in lines if line not in dropped]
        seen.append(look(offline, "".join(lines)))
    assert seen[:4] == [OK] * 4 and set(seen[5:]) == {LOST}
    offline.repair(Action.RESTORE_MEMORY, FILES)
    assert offline.memory.read_text() == whole


def test_what_left_more_than_30_days_ago_or_was_dismissed_is_not_counted_again(offline, clock):
    lines = facts(100)
    look(offline, "".join(lines))
    assert look(offline, "".join(lines[:70])) is OK
    clock.shift += timedelta(days=31)
    assert look(offline, "".join(lines[:50])) is OK
    assert look(offline, "".join(lines[:35])) is LOST
    offline.repair(Action.DISMISS_LOSS, FILES)
    assert look(offline, "".join(lines[:30])) is OK


def test_a_passage_keeps_its_last_copy_however_often_the_file_is_saved(offline):
    lines = facts(20)
    look(offline, "".join(lines))
    for number in range(60):
        assert look(offline, "".join(lines[7:]) + f"- Heartbeat number {number}.\n") is OK
    for line in lines[:7]:
        assert (
            LocalClient(offline.services).ask(TraceWords(offline.target, line)).lost[0].text == line.strip()
        )


def scratch_note(agent):
    for seed in range(25):
        look(agent, "".join(facts(6, seed=seed + 1)), "memory/scratch.md")


def a_lock(agent):
    with closing(sqlite3.connect(ledger_file(agent))) as holder:
        holder.execute("BEGIN EXCLUSIVE")
        assert agent.check(FILES).diagnosis[Layer.FILE].light == "unknown"


def a_move(agent):
    agent.workspace = agent.workspace.rename(agent.workspace.with_name("moved"))
    agent.memory = agent.workspace / "MEMORY.md"
    agent.configure(workspace=str(agent.workspace))
    assert look(agent) is LOST
    agent.repair(Action.CONFIRM_WORKSPACE, FILES)


@pytest.mark.parametrize("trouble", [scratch_note, a_lock, a_move])
def test_an_open_loss_stays_until_it_is_settled(offline, monkeypatch, trouble):
    monkeypatch.setattr(database, "_BUSY_SECONDS", 0.05)
    look(offline, FULL)
    assert look(offline, "") is LOST
    trouble(offline)
    assert look(offline) is LOST
    offline.repair(Action.RESTORE_MEMORY, FILES)
    assert offline.memory.read_text() == FULL and look(offline) is OK


def test_a_wipe_while_the_ledger_is_locked_is_unknown_and_then_a_loss(offline, monkeypatch):
    monkeypatch.setattr(database, "_BUSY_SECONDS", 0.05)
    look(offline, FULL)
    offline.write("MEMORY.md", "")
    a_lock(offline)
    assert look(offline) is LOST


def test_a_damaged_ledger_is_unknown_and_drops_no_open_loss(offline):
    look(offline, FULL)
    look(offline, "")
    ledger_file(offline).write_bytes(b"junk" * 2000)
    assert offline.check(FILES).diagnosis[Layer.FILE].light == "unknown"
    assert look(offline) is LOST
    offline.repair(Action.DISMISS_LOSS, FILES)
    assert look(offline) is OK


def test_a_ledger_that_is_off_affects_no_light_even_if_damaged(offline):
    look(offline, FULL)
    look(offline, "")
    LocalClient(offline.services).ask(SwitchSafetyNet(offline.target, on=False))
    ledger_file(offline).write_bytes(b"junk" * 2000)
    assert look(offline) is OK


def test_a_full_ledger_says_so_and_keeps_open_losses_and_the_startup_files(offline, monkeypatch):
    monkeypatch.setattr(ledger, "MAX_BYTES", 100_000)
    look(offline, "".join(facts(8, seed=99)), "memory/boat.md")
    look(offline, FULL)
    assert look(offline, "", "memory/boat.md") is LOST
    for seed in range(40):
        offline.write(f"memory/2026-01-{seed:02}.md", "".join(facts(200, seed=seed + 100)))
    look(offline)
    assert "safety net is full" in offline.take_notices()[0]
    assert ledger_file(offline).stat().st_size < 110_000 and look(offline, "") is LOST
    offline.repair(Action.RESTORE_MEMORY, FILES)
    assert offline.memory.read_text() == FULL
    assert (offline.workspace / "memory/boat.md").read_text() == "".join(facts(8, seed=99))


TASKS = "".join(line.replace("- ", "- [x] ") for line in facts(12))


@pytest.mark.parametrize("name", ["MEMORY.md", "memory/family.md"])
@pytest.mark.parametrize(
    "content",
    [FAMILY.encode("utf-16"), FAMILY.replace("McRae", "René").encode("cp1252"), TASKS.encode()],
    ids=["utf-16", "cp1252", "tasks"],
)
def test_a_wipe_beside_a_backup_is_a_loss_and_the_bytes_come_back(offline, name, content):
    offline.write("backups/old.md", content)
    look(offline, content, name)
    assert look(offline, "", name) is LOST
    offline.repair(Action.RESTORE_MEMORY, FILES)
    assert (offline.workspace / name).read_bytes() == content


def test_a_note_that_a_crash_filled_with_zeros_is_a_loss(offline):
    look(offline, FULL, "memory/boat.md")
    assert look(offline, b"\0" * 900, "memory/boat.md") is LOST
    offline.repair(Action.RESTORE_MEMORY, FILES)
    assert (offline.workspace / "memory/boat.md").read_text() == FULL


@pytest.mark.parametrize("left", ["# Errands\n", "# Errands\n\n- [ ] Post the parcel.\n"])
def test_clearing_finished_tasks_is_no_loss(offline, left):
    look(offline, left + TASKS, "memory/errands.md")
    assert look(offline, left, "memory/errands.md") is OK


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("地点", "，地点"),
        lambda text: text.replace("- ", "* ").replace("\n", "。\r\n"),
        lambda text: text.encode("gb18030"),
    ],
)
def test_punctuation_bullets_and_encoding_are_no_loss(offline, change):
    text = "".join(facts(20, "Chinese"))
    look(offline, text, "memory/家.md")
    assert look(offline, change(text), "memory/家.md") is OK


def test_an_edit_in_memlight_is_no_loss_after_the_clock_went_back(offline, clock):
    look(offline, FULL)
    clock.shift -= timedelta(days=3)
    offline.repair(Action.EDIT_FILE, FILES, draft=Draft("MEMORY.md", FULL, "- Only this.\n"))
    assert look(offline) is OK
    offline.undo()
    assert look(offline) is OK
    assert look(offline, "- Only this.\n") is LOST


def test_a_one_line_edit_of_a_large_file_stores_little(offline):
    lines = facts(3000)
    look(offline, "".join(lines), "memory/log.md")
    before = ledger_file(offline).stat().st_size
    look(offline, "".join([*lines[:900], "- Something else altogether.\n", *lines[901:]]), "memory/log.md")
    assert ledger_file(offline).stat().st_size - before < 10_000


class Year:
    """An agent that notes, tidies and dreams, with a check after each thing that it does."""

    def __init__(self, agent, language):
        self.agent, self.language, self.chance = agent, language, random.Random(language)
        self.facts, self.nights, self.by = [self.fact() for _each in range(30)], [], "who"

    def fact(self):
        return Fact(self.language, self.chance)

    def lines(self, count, bullet="- "):
        return "".join(f"{bullet}{self.fact()}\n" for _each in range(count))

    def memory(self):
        groups = {}
        for fact in self.facts:
            groups.setdefault(fact.parts[self.by], []).append(f"- {fact}\n")
        sections = "".join(f"\n## {title}\n\n{''.join(lines)}" for title, lines in groups.items())
        return f"# Memory\n{sections}{''.join(self.nights)}"

    def calm(self, what):
        assert look(self.agent, self.memory()) is OK, (self.day, what)

    def ordinary_day(self, number):
        agent, chance, self.day = self.agent, self.chance, date(2026, 1, 1) + timedelta(days=number)
        dreamt = (
            f"<!-- openclaw:dreaming:light:start -->\n{self.lines(8)}<!-- openclaw:dreaming:light:end -->\n"
        )
        agent.write(f"memory/{self.day}.md", f"# {self.day}\n\n{self.lines(chance.randint(2, 6))}")
        agent.write("memory/inbox.md", f"# Inbox\n\n{dreamt}")
        agent.write("memory/todo.md", self.lines(5, "- [ ] "))
        agent.write("memory/dreaming/rem/latest.md", self.lines(8))
        self.facts += [self.fact() for _each in range(chance.randint(0, 2))]
        self.nights = [*self.nights[-4:], promotion(self.day, self.fact(), self.fact())]
        self.calm("notes, tasks and dreams")
        if number % 7 == 3:
            for fact in chance.sample(self.facts, len(self.facts) // 2):
                fact.wording = chance.randrange(3)
            self.facts = self.facts[len(self.facts) // 12 :]
            self.calm("it rewords half, and drops what is out of date")
        if number % 30 == 20:
            self.by = "place" if self.by == "who" else "who"
            self.calm("it sorts everything under other headings")
        if number % 30 == 29:
            self.gather_old_notes(number)
        if number % 90 == 45:
            moved, self.facts = self.facts[12:], self.facts[:12]
            agent.write(f"memory/topics-{number}.md", "".join(f"* {fact}\n" for fact in moved))
            self.calm("it moves most of MEMORY.md to a note")

    def gather_old_notes(self, number):
        old = sorted(self.agent.workspace.glob("memory/2026-*.md"))[:-3]
        self.agent.write(f"memory/archive/month-{number}.md", "\n".join(path.read_text() for path in old))
        self.calm("it copies old notes into one file")
        for path in old:
            path.unlink()
        self.calm("and only then deletes them")

    def is_told_once(self):
        assert look(self.agent) is LOST, self.day
        self.agent.repair(Action.RESTORE_MEMORY, FILES)
        assert look(self.agent) is OK, self.day

    def wipe(self, name, content):
        path = self.agent.workspace / name
        own = {
            line for line in path.read_text().splitlines() if line[:1] in ("-", "*") and "score=" not in line
        }
        path.unlink() if content is None else self.agent.write(name, content)
        self.is_told_once()
        assert own <= set(path.read_text().splitlines())

    def erode(self, clock):
        whole, nights, self.nights = list(self.facts), self.nights, []
        while look(self.agent, self.memory()) is OK:
            assert len(self.facts) > 0.45 * len(whole), self.day
            self.facts, clock.shift = (
                self.facts[max(1, len(self.facts) // 10) :],
                clock.shift + timedelta(days=1),
            )
        self.is_told_once()
        assert all(str(fact) in self.agent.memory.read_text() for fact in whole)
        self.facts, self.nights = whole, nights


@pytest.mark.slow
@pytest.mark.parametrize(
    "language", [x if x == "English" else pytest.param(x, marks=pytest.mark.thorough) for x in LANGUAGES]
)
def test_a_year_of_tidying_and_dreaming_has_only_the_losses_that_were_placed_in_it(offline, clock, language):
    year = Year(offline, language)
    clock.shift = datetime(2026, 1, 1, tzinfo=UTC) - datetime.now(UTC)
    for number in range(365):
        clock.shift += timedelta(days=1)
        year.ordinary_day(number)
        if number in (40, 200):
            year.wipe("MEMORY.md", "" if number == 40 else f"# Memory\n\n{year.lines(2)}")
        elif number == 100:
            year.wipe("memory/topics-45.md", year.lines(1))
        elif number == 290:
            year.wipe("memory/archive/month-59.md", None)
        elif number in (125, 305):
            year.erode(clock)
