"""No test waits for silence: a change to a second agent shows that the watcher is past the first."""

import json
import os
import queue
import shutil
import sqlite3
from contextlib import closing

import pytest
from msgspec import structs

from memlight.engine.agent import snapshot
from memlight.engine.agent.snapshot import CANARY
from memlight.engine.watch import watcher
from memlight.engine.watch.agent_watch import AgentWatch
from memlight.engine.watch.alarms import STALE_FOR, Alarms
from memlight.engine.watch.watcher import Watcher
from memlight.model.vocabulary import Depth, State
from tests.support import recipes
from tests.support.homes import MEMORY, ODD_NAME, Home, write
from tests.support.inside import report_of
from tests.support.live import LiveAgent
from tests.support.openclaw.stand_in_index import index_now


class Watching:
    def __init__(self, agent):
        self.agent, self._calls = agent, queue.Queue()
        self.witness = LiveAgent(Home(agent.home.folder / "witness"))
        self.witness.configure(workspace=str(self.witness.workspace))
        self.watcher = Watcher(agent.services, [agent.target, self.witness.target], self._calls.put)
        self.watcher.start()
        self.calls()

    def calls(self):
        """How often the agent was reported since the last time."""
        count = 0
        for _round in range(2):
            write(self.witness.memory, os.urandom(8).hex())
            while self._calls.get(timeout=20) != self.witness.target:
                count += 1
        return count

    def notices(self, change):
        self.calls()
        change()
        while self._calls.get(timeout=20) != self.agent.target:
            pass
        return True


@pytest.fixture
def watch(offline, monkeypatch):
    # Only events may be the cause.
    monkeypatch.setattr(watcher, "_SWEEP_SECONDS", 3600)
    monkeypatch.setattr(watcher, "_QUIET_MS", 10)
    monkeypatch.setattr(watcher, "_TICK_MS", 20)
    watch = Watching(index_now(offline))
    yield watch
    watch.watcher.stop()


def test_saving_by_rename_does_not_end_the_watch(watch, offline):
    for number in range(3):
        draft = write(offline.workspace / ".draft", f"{MEMORY}{number}")
        assert watch.notices(lambda draft=draft: draft.replace(offline.memory))
    assert watch.notices(lambda: write(offline.workspace / "SOUL.md", "Kind."))


@pytest.mark.parametrize("folder", ["memory", ".", ".."])
def test_nor_does_a_folder_that_goes_and_comes_back(watch, offline, folder):
    note, gone = offline.workspace / "memory/deep/note.md", (offline.workspace / folder).resolve()
    assert watch.notices(lambda: shutil.rmtree(gone))
    assert watch.notices(lambda: write(note, "One."))
    assert watch.notices(lambda: (shutil.rmtree(gone), write(note, "Two.")))
    assert watch.notices(lambda: write(note, "Three."))


def test_a_workspace_set_in_an_included_file_is_followed(watch, offline):
    home, other = offline.home, offline.home.folder / "other"
    part = write(home.state / "parts/agents.json5", "{}")
    assert watch.notices(lambda: home.configure({"agents": {"$include": "parts/agents.json5"}}))
    assert watch.notices(lambda: write(part, "{ broken"))
    assert watch.notices(lambda: write(part, json.dumps({"defaults": {"workspace": str(other)}})))
    assert watch.notices(lambda: write(other / "MEMORY.md", MEMORY))
    watch.calls()
    write(offline.memory, "No longer in use.")
    assert watch.calls() == 0


def test_the_index_and_the_trust_database_count(watch, offline):
    assert watch.notices(lambda: offline.write("memory/new.md", "New."))
    assert watch.notices(lambda: index_now(offline))
    assert watch.notices(lambda: write(offline.home.state / "state/openclaw.sqlite", "damaged" * 100))


def test_checks_chatter_the_canary_and_other_files_do_not(watch, offline):
    with closing(sqlite3.connect(offline.services.agent(offline.target).index_path)) as database:
        database.execute("CREATE TABLE chats (line)")
        for number in range(3):
            with database:
                database.execute("INSERT INTO chats VALUES ('hello')")
                database.execute(
                    "INSERT INTO memory_index_sources VALUES (?, 'memory', ?, 1)", (CANARY, number)
                )
            report_of(offline, Depth.FILES)
            for name in (CANARY, "node_modules/a/README.md", "build.log", "memory/.dreams/recall.json"):
                write(offline.workspace / name, str(number))
            assert watch.calls() == 0
    folders = AgentWatch(offline.services, offline.target).folders
    assert not any("node_modules" in folder for folder in folders)


def test_the_end_of_the_grace_time_is_a_change_only_if_the_index_lags(watch, offline, monkeypatch):
    monkeypatch.setattr(snapshot, "INDEXING_SECONDS", 0.5)
    write(offline.workspace / "memory/new.md", "New.")
    assert [watch._calls.get(timeout=20) for _both in range(2)] == [offline.target] * 2


def test_targets_can_change_and_a_stopped_watcher_can_start_again(watch, offline):
    watch.watcher.set_targets([watch.witness.target])
    watch.calls()
    write(offline.memory, "Unwatched.")
    assert watch.calls() == 0
    watch.watcher.stop()
    watch.watcher.set_targets([offline.target, watch.witness.target])
    write(offline.memory, "Written before the watch was in place.")
    watch.watcher.start()
    assert watch.calls() > 0


def test_a_name_that_is_not_text_does_not_end_the_watch(watch, offline):
    write(offline.workspace / f"memory/{ODD_NAME}.md", "Odd.")
    assert watch.notices(lambda: write(offline.memory, "Still watched."))


def later(report, delay):
    diagnosis = structs.replace(report.diagnosis, checked_at=report.diagnosis.checked_at + delay)
    return structs.replace(report, diagnosis=diagnosis)


def test_one_alarm_for_each_new_failure(offline):
    alarms = Alarms()

    def note():
        return alarms.note(report_of(offline, Depth.FILES))

    recipes.truncated(offline)
    assert note() is None
    for _again in range(2):
        offline.write("MEMORY.md", offline.memory.read_text()[:19_000])
        assert note() is None
        recipes.truncated(offline)
        alarm = note()
        assert "never reaches" in alarm.title and "studio" not in alarm.title + alarm.body
        assert note() is None
    good = offline.home.config_path.read_text()
    offline.home.config_path.write_text("{")
    assert note() is None
    offline.home.config_path.write_text(good)
    assert note() is None


def test_a_stale_index_alarms_only_once_it_has_stayed_so(offline):
    alarms = Alarms()
    assert alarms.note(index_now(offline).check(Depth.FILES)) is None
    offline.write("memory/new.md", "New.")
    stale = report_of(offline, Depth.FILES)
    assert stale.diagnosis.verdict is State.SEARCH_STALE
    assert alarms.note(stale) is None
    assert alarms.note(index_now(offline).check(Depth.FILES)) is None
    told = [alarms.note(later(stale, STALE_FOR * times)) for times in (2, 2.9, 3, 5)]
    assert [bool(alarm) for alarm in told] == [False, False, True, False]
