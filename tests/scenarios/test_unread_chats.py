"""A failed save must not go green because the chat that shows it was not read."""

import sqlite3
from contextlib import closing

import pytest
from msgspec import structs

from memlight.engine.openclaw.chats.writes import WriteWatcher
from memlight.model.vocabulary import Action, Depth, Layer, Light, Outcome, Reason, State
from tests.support import recipes
from tests.support.openclaw import on_disk
from tests.support.openclaw.chats import DAY, Chat, database, snapshot, sql
from tests.support.openclaw.older import MIDDLE
from tests.support.openclaw.on_disk import look, states


def with_failed_save(home, *release):
    """With a tracked record, so that Write would otherwise be green."""
    agent = on_disk.index(recipes.track(on_disk.healthy(home.folder, *release)))
    assert look(agent).diagnosis[Layer.WRITE].light is Light.PASS
    chat = Chat(agent, ago=DAY).says("Remember: the roofer is Ilse Brandt.")
    agent.chat = chat.fails_to_edit("- Roofer: Ilse Brandt").answers().store()
    return agent


@pytest.fixture
def ada(home):
    return with_failed_save(home)


def write_state(agent):
    return states(look(agent)).get("write")


def talks(agent, count):
    """That many further events, in another chat."""
    chat = Chat(agent, "other").says("Wie wird das Wetter?").answers("Mild.").store()
    sql(
        agent,
        "WITH RECURSIVE n(i) AS (SELECT 3 UNION ALL SELECT i + 1 FROM n LIMIT ?)"
        " INSERT INTO transcript_events SELECT session_id, i, event_json, created_at, NULL, NULL"
        " FROM transcript_events, n WHERE session_id = ? AND seq = 2",
        count,
        chat.session,
    )


def test_it_is_still_found_after_31000_events(ada):
    talks(ada, 31_000)
    assert write_state(ada) is State.WRITE_FAILING


def test_past_the_limit_on_events_it_is_unknown_and_the_watcher_looks(ada, monkeypatch):
    for module in ("tables", "writes"):
        monkeypatch.setattr(f"memlight.engine.openclaw.chats.{module}.MAX_RECENT_EVENTS", 50)
    writes = WriteWatcher()
    assert not writes.went_wrong(snapshot(ada).agent)
    talks(ada, 60)
    assert write_state(ada) is Reason.CHATS_UNREAD
    assert writes.went_wrong(snapshot(ada).agent)


def test_past_the_limit_on_turns_it_is_unknown(ada, monkeypatch):
    monkeypatch.setattr("memlight.engine.openclaw.chats.store.MAX_RECENT_TURNS", 1)
    Chat(ada, "other").says("Note the ferry.").writes("memory/harbour.md", "Pier seven.").answers().store()
    assert write_state(ada) is Reason.CHATS_UNREAD


def test_a_locked_database_is_unknown_until_it_is_free(ada):
    with closing(sqlite3.connect(database(ada))) as writer:
        writer.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        assert write_state(ada) is Reason.CHATS_UNREAD
    assert write_state(ada) is State.WRITE_FAILING


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE transcript_events SET event_json = '{' WHERE seq = 1",
        "ALTER TABLE transcript_events RENAME COLUMN created_at TO at",
        "DROP TABLE session_windows",
    ],
)
def test_damaged_or_unfamiliar_tables_are_unknown(ada, damage):
    sql(ada, damage)
    assert write_state(ada) is Reason.CHATS_UNREAD


def test_an_older_releases_transcript_past_the_limit_is_unknown(home, monkeypatch):
    agent = with_failed_save(home, MIDDLE)
    assert write_state(agent) is State.WRITE_FAILING
    monkeypatch.setattr("memlight.engine.openclaw.chats.folder.MAX_TRANSCRIPT_BYTES", 100)
    assert write_state(agent) is Reason.CHATS_UNREAD


@pytest.mark.parametrize(("days", "state"), [(3, Reason.CHATS_UNREAD), (40, None)])
def test_a_chat_in_cold_storage_counts_only_if_it_is_recent(ada, days, state):
    sql(ada, "DELETE FROM transcript_events")
    sql(ada, "UPDATE session_windows SET updated_at = updated_at - ?", days * DAY * 1000)
    sql(ada, "CREATE TABLE session_transcript_cold_archives AS SELECT session_id FROM session_windows")
    assert write_state(ada) is state


def test_chats_that_the_owner_switched_off_affect_no_light(ada):
    sql(ada, "DROP TABLE session_windows")
    switches = snapshot(ada).kept.switches
    switches.update(lambda old: structs.replace(old, read_chats=False))
    assert write_state(ada) is None
    switches.path.write_text("{")
    assert write_state(ada) is Reason.CHATS_UNREAD


def test_a_record_is_still_repaired_by_its_bytes(ada):
    sql(ada, "DROP TABLE session_windows")
    ada.write("MEMORY.md", ada.memory.read_text().replace("A-42", "B-17"))
    assert ada.repair(Action.ACCEPT_RECORD, Depth.FILES).outcome is Outcome.REPAIRED
