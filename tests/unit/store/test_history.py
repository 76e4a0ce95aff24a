import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from memlight.api.history import ContextChange, MemorySize, RepairEvent
from memlight.engine.store import history as module
from memlight.engine.store.history import History
from memlight.engine.store.store import Store
from memlight.model.target import Target
from memlight.model.vocabulary import Action, Layer, Outcome, SessionKind, State
from memlight.model.work import Refused
from tests.support.diagnoses import at, diagnosis

ADA, OTHER = Target(Path("/state"), "ada"), Target(Path("/state"), "other")


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "config", tmp_path / "data")


@pytest.fixture
def history(store):
    return History(store)


def test_after_a_restart_it_tells_since_when_and_what_changed_then(store, history):
    history.record_check(ADA, diagnosis(), {"release": "2026.9.5"})
    for minute in (1, 2, 3):
        history.record_check(ADA, diagnosis(State.SEARCH_STALE, minute=minute), {"release": "2026.9.6"})
    history.record_repair(ADA, Action.SYNC_INDEX, Outcome.NOT_REPAIRED)
    history.record_check(ADA, diagnosis(State.SEARCH_STALE, minute=4), {"release": "2026.9.6"})

    still, repair, broke, first = History(store).timeline(ADA)
    assert repair == RepairEvent(repair.time, Action.SYNC_INDEX, Outcome.NOT_REPAIRED)
    assert (broke.time, broke.last_time, broke.verdict) == (at(1), at(3), State.SEARCH_STALE)
    assert [(c.layer, c.before.state, c.after.state) for c in broke.light_changes] == [
        (Layer.INDEX, State.OK, State.SEARCH_STALE)
    ]
    assert broke.context_changes == (ContextChange("OpenClaw’s version", "2026.9.5", "2026.9.6"),)
    assert still.light_changes == first.light_changes == ()
    assert (history.since(ADA, Layer.INDEX), history.since(ADA, Layer.FILE)) == (at(1), at(0))
    assert history.since(OTHER, Layer.INDEX) is None
    assert history.path.stat().st_mode & 0o777 == 0o600


def test_a_shallow_check_or_another_kind_of_session_is_no_change(history):
    history.record_check(ADA, diagnosis(State.RETRIEVAL_MISS), {})
    history.record_check(ADA, diagnosis(minute=1, unchecked=[Layer.SEARCH]), {})
    history.record_check(Target(ADA.state_dir, "ada", SessionKind.GROUP), diagnosis(State.SCOPE_EXCLUDED), {})
    history.record_check(ADA, diagnosis(State.RETRIEVAL_MISS, minute=2), {})
    assert [event.light_changes for event in history.timeline(ADA)] == [()] * 3
    assert history.since(ADA, Layer.SEARCH) == at(0)


def test_growth_is_plotted_without_filling_the_timeline(history):
    for minute, size in enumerate((10, 10, 10, 30)):
        history.record_check(ADA, diagnosis(minute=minute, facts={"rawChars": size, "limitChars": 99}), {})
    assert history.sizes(ADA) == (
        MemorySize(at(0), 10, 99),
        MemorySize(at(2), 10, 99),
        MemorySize(at(3), 30, 99),
    )
    assert len(history.timeline(ADA)) == 1


def test_any_text_stays_text(history):
    context = {"workspace": "'); DROP TABLE events; --" + os.fsdecode(b"\xe9")}
    history.record_check(ADA, diagnosis(), context)
    assert history.timeline(ADA)[0].context == context


def test_a_busy_agent_does_not_push_out_another(history, monkeypatch):
    monkeypatch.setattr(module, "MAX_ROWS_PER_AGENT", 3)
    monkeypatch.setattr(module, "MAX_ROWS", 4)
    history.record_check(OTHER, diagnosis(), {})
    for minute in range(8):
        history.record_check(ADA, diagnosis(minute=minute), {"budget": str(minute)})
    assert [event.time for event in history.timeline(ADA)] == [at(7), at(6), at(5)]
    assert len(history.timeline(OTHER)) == 1
    history.record_check(Target(ADA.state_dir, "third"), diagnosis(), {})
    assert history.timeline(OTHER) == ()


def test_erasing_leaves_no_bytes_behind(history):
    history.record_check(ADA, diagnosis(facts={"rawChars": 1}), {"workspace": "/private-folder"})
    history.record_check(OTHER, diagnosis(), {})
    history.erase(ADA)
    assert history.timeline(ADA) == history.sizes(ADA) == ()
    assert b"private-folder" not in history.path.read_bytes()
    assert len(history.timeline(OTHER)) == 1


@pytest.mark.parametrize("intact_bytes", [0, 4096])
def test_a_damaged_file_is_set_aside_with_one_message(store, history, intact_bytes):
    history.record_check(ADA, diagnosis(), {})
    damaged = history.path.read_bytes()[:intact_bytes].ljust(history.path.stat().st_size, b"x")
    history.path.write_bytes(damaged)
    history.record_check(ADA, diagnosis(minute=5), {})
    assert [event.time for event in history.timeline(ADA)] == [at(5)]
    assert (store.data_dir / "history.damaged").read_bytes() == damaged
    assert "history.damaged" in store.take_notices()[0]
    assert store.take_notices() == ()


def test_a_newer_format_is_left_alone(store, history):
    history.record_check(ADA, diagnosis(), {})
    with closing(sqlite3.connect(history.path)) as database:
        database.execute("PRAGMA user_version = 2")
    before = history.path.read_bytes()
    history.record_check(ADA, diagnosis(minute=1), {})
    assert history.timeline(ADA) == ()
    assert "newer" in store.take_notices()[0]
    with pytest.raises(Refused):
        history.erase(ADA)
    assert history.path.read_bytes() == before


def test_a_folder_that_cannot_be_made_does_not_stop_a_check(store, history):
    store.data_dir.write_text("a file")
    history.record_check(ADA, diagnosis(), {})
    assert history.timeline(ADA) == ()


def test_threads_can_share_it(store, history, monkeypatch):
    monkeypatch.setattr("memlight.engine.store.database._BUSY_SECONDS", 60)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: history.record_check(ADA, diagnosis(), {"n": str(number)}), range(20)))
    assert len(history.timeline(ADA)) == 20
    assert store.take_notices() == ()
