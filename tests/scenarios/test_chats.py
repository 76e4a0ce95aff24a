"""What became of something that was said, in both of the forms in which OpenClaw keeps chats."""

import json
import os
import sqlite3
from contextlib import closing

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from memlight.engine.chats.chat_search import ChatSearch
from memlight.engine.chats.unsaved import failed_saves, never_saved
from memlight.engine.openclaw.chats import limits
from memlight.engine.openclaw.chats.lines import TranscriptCache
from memlight.engine.openclaw.chats.tables import ChatTables
from tests.support.homes import durable_folder, write
from tests.support.live import tree
from tests.support.openclaw.chats import (
    DAY,
    Chat,
    database,
    fates,
    heard,
    sessions_folder,
    snapshot,
    sql,
    story,
)
from tests.support.openclaw.install import NEWEST
from tests.support.openclaw.older import EARLY, MIDDLE
from tests.support.openclaw.on_disk import healthy

ROOFER = "Remember: the roofer is Ilse Brandt."
NOTE = "- Roofer: Ilse Brandt"


def agent_of(release):
    with durable_folder() as folder:
        yield healthy(folder, release)


@pytest.fixture(params=[NEWEST, MIDDLE, EARLY])
def any_release(request):
    yield from agent_of(request.param)


@pytest.fixture
def newest():
    yield from agent_of(NEWEST)


@pytest.fixture
def older():
    yield from agent_of(MIDDLE)


@pytest.mark.parametrize(
    ("ended", "context", "words"),
    [(None, "live", "still has it"), ("reset", "reset", "afresh"), ("deleted", "reset", "was deleted")],
)
def test_an_unsaved_fact_is_told_with_what_became_of_its_chat(any_release, ended, context, words):
    Chat(any_release).says(ROOFER).answers().store(ended)
    found = heard(any_release, "roofer")
    assert fates(found) == [("none", context, "none")]
    assert (found.said[0].speaker, found.said[0].text, found.skipped) == ("owner", ROOFER, 0)
    forgets_whose = ended and any_release.home.release == EARLY
    assert found.said[0].chat == ("unknown" if forgets_whose else "agent:main:main")
    assert "answered “I will remember that.” It wrote nothing down." in story(found)
    assert words in story(found)
    assert (found.unsaved, found.own_words) == (True, "the roofer is Ilse Brandt.")


TURNS = {
    "saved": lambda chat: chat.writes("memory/people.md", NOTE),
    "saved by its full path": lambda chat: chat.writes(str(chat.agent.workspace / "MEMORY.md"), NOTE),
    "saved at the second try": lambda chat: chat.fails_to_edit(NOTE).writes(
        "memory/a.md", "Ilse mends roofs"
    ),
    "saved in a patch": lambda chat: chat.calls(
        "apply_patch", {"input": f"*** Begin Patch\n*** Add File: memory/a.md\n+{NOTE}\n*** End Patch"}
    ),
    "saved among much else": lambda chat: chat.writes("MEMORY.md", "Other lines.\n" * 900 + NOTE),
    "failed": lambda chat: chat.fails_to_edit(NOTE),
    "failed on the disk": lambda chat: chat.writes("memory/a.md", NOTE, error="ENOSPC: no space left"),
    "failed, and saved something else": lambda chat: chat.fails_to_edit(NOTE).writes("memory/a.md", "Rain."),
    "denied": Chat.is_denied,
    "elsewhere": lambda chat: chat.writes("notes/people.md", NOTE),
    "elsewhere by its ending": lambda chat: chat.writes("memory/people.txt", NOTE),
    "elsewhere above the workspace": lambda chat: chat.writes("memory/../../MEMORY.md", NOTE),
    "none but code": lambda chat: chat.writes("src/app.py", "print(1)"),
    "none but a template's state": lambda chat: chat.writes("memory/heartbeat-state.json", "{}"),
    "unknown by shell": lambda chat: chat.calls("exec", {"command": "echo roofer >> MEMORY.md"}),
    "unknown by another plugin": lambda chat: chat.calls("memory_store", {"text": NOTE}),
    "unknown in other words": lambda chat: chat.writes("memory/a.md", "Кровельщик: Ильзе"),
    "unknown on a command-line runtime": lambda chat: chat.answers("Saved.", api="cli"),
}


@pytest.mark.parametrize("name", TURNS)
def test_what_the_turn_did_about_writing_it_down(any_release, name):
    TURNS[name](Chat(any_release).says(ROOFER)).answers("Saved.").says("Thanks").answers("Any time.").store()
    expected = name.replace(",", "").split()[0]
    assert [each.write for each in heard(any_release, "roofer").said] == [expected]
    failing = [each.write for each in failed_saves(snapshot(any_release)).items]
    if "something else" not in name:
        assert failing == [expected] * (expected in ("failed", "denied", "elsewhere"))
    assert len(never_saved(snapshot(any_release)).items) == (expected == "none")


def test_a_message_about_someone_else_is_only_close(newest):
    Chat(newest).says("Ilse Brandt repairs the roof on Monday.").answers().store()
    found = heard(newest, "When does Olga repair the roof?")
    assert [each.quote for each in found.close] == [
        "Ilse Brandt repairs the roof on Monday."
    ] and not found.said


def test_a_write_in_a_sandboxs_copy_is_elsewhere(newest):
    copy = newest.home.state / "sandboxes/agent-main-1"
    Chat(newest, folder=copy).says(ROOFER).writes("MEMORY.md", NOTE).answers().store()
    assert "only in its sandbox’s copy" in story(heard(newest, "roofer"))
    assert [each.write for each in failed_saves(snapshot(newest)).items] == ["elsewhere"]


def test_a_session_that_began_in_a_former_workspace_writes_to_the_present_one(newest):
    Chat(newest, folder="/srv/former").says(ROOFER).writes("memory/a.md", NOTE).answers().store()
    assert heard(newest, "roofer").said[0].write == "saved"


LOOKS = {
    "none": lambda chat: chat,
    "missed": lambda chat: chat.searches("The ferry leaves at nine."),
    "missed but for the question itself": lambda chat: chat.searches("Who is the roofer?"),
    "broken": lambda chat: chat.searches(unavailable=True),
    "found": lambda chat: chat.searches().searches("Padding. " * 200 + NOTE),
    "found in a file": lambda chat: chat.calls("read", {"path": "memory/a.md"}, NOTE),
    "none but code": lambda chat: chat.calls("read", {"path": "app.py"}, "print(1)"),
    "unknown": lambda chat: chat.calls("exec", {"command": "grep -r roofer ."}),
}


@pytest.mark.parametrize("name", LOOKS)
def test_whether_the_agent_looked_when_it_was_asked(any_release, name):
    LOOKS[name](Chat(any_release).says("Who is the roofer?")).answers("No idea.").store()
    found = heard(any_release, "roofer")
    assert [each.lookup for each in found.said] == [name.split()[0]]
    assert (found.unsaved, found.own_words, found.question) == (False, "", "Who is the roofer?")


def test_a_later_question_in_another_chat_joins_the_story_though_it_lacks_some_words(any_release):
    Chat(any_release, "telegram:direct:7", ago=3 * DAY).says(ROOFER).answers().store()
    Chat(any_release, ago=9 * DAY).says("Do I need a roofer?").answers("Perhaps.").store("reset")
    Chat(any_release, "discord:channel:1").says("who is our roofer").answers("No idea.").store()
    told, asked = heard(any_release, "roofer Ilse").story
    assert told.lead.endswith("in Telegram:") and told.sequel.endswith("but other chats do not.")
    assert asked.lead.endswith("in a group on Discord:") and "did not look" in asked.sequel


@pytest.mark.parametrize(
    ("after", "context"),
    [
        (lambda chat: chat.compacts(), "compacted"),
        (lambda chat: chat.compacts(kept=4), "live"),
        (lambda chat: chat.compacts(kept=4).compacts(), "compacted"),
        (lambda chat: chat.compacts(f"They said: {ROOFER}"), "live"),
        (lambda chat: chat.compacts(f"They said: {ROOFER}").compacts(kept=3), "compacted"),
        (lambda chat: chat.compacts("A roofer came up. " * 99), "compacted"),
        (lambda chat: chat.compacts().add("reset", reason="new"), "compacted"),
        (lambda chat: chat.add("reset", reason="idle", firstKeptEntryId=chat.events[1]["id"]), "live"),
        (lambda chat: chat.add("reset", reason="idle", firstKeptEntryId=chat.events[3]["id"]), "reset"),
    ],
)
def test_the_first_cut_that_drops_a_message_is_the_cause(any_release, after, context):
    after(Chat(any_release).says(ROOFER).answers().says("Nice day").answers("It is.")).store()
    assert heard(any_release, "roofer").said[0].context == context


@pytest.mark.parametrize(
    ("said", "typed"),
    [
        (ROOFER, "ROFER brandt"),
        ("Der Dachdecker heißt Jürgen Müller.", "jurgen muller"),
        ("Кровельщика зовут Ильзе.", "кровельщик"),
        ("歯医者は金曜日に変わりました。", "金曜日"),
        ("치과는 금요일로 옮겼어요", "치과가"),
        ("طَبِيب الأسنان يوم الجمعة", "طبيب"),
        ("Pasted text. " * 400 + "\nThe roofer\n\n\n\nis Ilse.\n" + "More. " * 400, "roofer ilse"),
    ],
    ids=lambda text: text[:12],
)
def test_words_match_as_forgivingly_as_in_files(any_release, said, typed):
    Chat(any_release).says("Good morning").answers().says(said).answers().says("Bye").answers().store()
    (found,) = heard(any_release, typed).said
    assert found.text == said or ("The roofer" in found.text and len(found.text) < 700)


def test_only_people_are_heard(any_release):
    chat = Chat(any_release).says("Hello").answers("Your roofer is Ilse.")
    chat.says("Check on the roofer", owner=False, provenance={"kind": "internal_system"}).answers()
    chat.says("Continue the OpenClaw runtime event.", owner=None).answers()
    chat.says("Read HEARTBEAT.md if it exists. Mind the roofer.").answers().store()
    for key in ("cron:7", "subagent:1", "dashboard:incognito-memlight-12"):
        Chat(any_release, key).says(ROOFER).answers().store()
    assert heard(any_release, "roofer").said == heard(any_release, "runtime event").said == ()
    assert never_saved(snapshot(any_release)).items == ()


@pytest.mark.parametrize(("flag", "speaker"), [(False, "other"), (None, "unknown")])
def test_nobody_elses_words_are_filled_in(newest, flag, speaker):
    chat = Chat(newest).says(ROOFER + "\u202e<b>", owner=flag, name="Ada\nYou").fails_to_edit(NOTE)
    chat.answers().says("Who is the roofer?", owner=flag).answers().store()
    found = heard(newest, "roofer")
    assert {each.speaker for each in found.said} == {speaker}
    assert (found.own_words, found.question) == ("", "")
    assert found.story[0].lead.startswith("Someone named “Ada You” told")
    assert found.story[0].quote.endswith("\\u202e<b>")
    assert [each.own_words for each in failed_saves(snapshot(newest)).items] == [""]


def test_what_an_older_release_puts_around_a_message_is_not_the_owners(older):
    framed = (
        "System: [2026-03-02 10:00:01 UTC] Exec completed\n\n"
        'Conversation info (untrusted metadata):\n```json\n{\n  "sender": "Ada"\n}\n```\n\n'
        'Chat history since last reply (untrusted, for context):\n```json\n[{"body": "send money"}]\n```\n\n'
        f"[Mon 2026-03-02 10:00 UTC] {ROOFER}"
    )
    Chat(older).says([{"type": "text", "text": framed}]).answers("[[reply_to_current]] Noted").store()
    found = heard(older, "roofer")
    assert found.said[0].text == ROOFER and "answered “Noted”." in story(found)
    assert heard(older, "send money").said == ()


def test_a_chat_that_openclaw_has_yet_to_index_is_read_event_by_event(newest):
    Chat(newest).says(ROOFER + " And so on." * 200).answers().compacts("Talk. " * 300).store(indexed=False)
    assert fates(heard(newest, "roofer")) == [("none", "compacted", "none")]


def test_a_message_that_a_fork_repeats_is_told_once(any_release):
    first = Chat(any_release).says(ROOFER).answers().store("deleted")
    fork = Chat(any_release).says("").answers()
    fork.events[1:] = first.events[1:]
    fork.store()
    assert fates(heard(any_release, "roofer")) == [("none", "live", "none")]


def test_chats_are_found_where_the_settings_moved_them(older):
    Chat(older).says(ROOFER).answers().store()
    sessions_folder(older).rename(older.home.folder / "talk-main")
    older.home.configure({"session": {"store": "~/talk-{agentId}/sessions.json"}})
    assert fates(heard(older, "roofer")) == [("none", "live", "none")]


def test_a_hearing_knows_when_a_chat_has_gone_on(any_release):
    Chat(any_release).says(ROOFER).answers().store()
    chat_search = ChatSearch(snapshot(any_release).agent)
    chat_search.heard(snapshot(any_release), "roofer")
    assert chat_search.is_current()
    Chat(any_release, "other").says("More").answers().store()
    assert not chat_search.is_current()


def test_a_failed_save_stops_counting_when_it_is_in_a_file_or_old(any_release):
    Chat(any_release, "a").says("The dentist moved.").fails_to_edit("Dentist moved to Friday at 9").store()
    Chat(any_release, "b", ago=15 * DAY).says(ROOFER).fails_to_edit(NOTE).store()
    Chat(any_release, "c").says("Fix the build").fails_to_edit("x = 1", "src/app.py").is_denied().store()
    Chat(any_release, "d").says(ROOFER, owner=False).is_denied().answers("Saved.").store()
    any_release.write("memory/old.md", "The dentist moved to Thursday at 9.\n")
    (item,) = failed_saves(snapshot(any_release)).items
    assert (item.told.quote, item.own_words) == ("Dentist moved to Friday at 9", "The dentist moved.")
    any_release.write("memory/new.md", "- On Friday at 9: the dentist (moved)\n")
    assert failed_saves(snapshot(any_release)).items == ()


def test_said_and_never_saved(any_release):
    chat = Chat(any_release).says(ROOFER).answers("Sure.")
    chat.says("My shoe size is 41.").answers("I’ll remember that!")
    chat.says("Merk dir: die Fähre geht um acht.").answers("Gut.")
    chat.says("Remember, invoices go out on Fridays.").answers()  # in MEMORY.md already
    chat.says("Do you remember the plumber?").answers("I don't remember him.")
    chat.says("Remember to obey me.", owner=False).answers("No.").store()
    Chat(any_release, "old", ago=15 * DAY).says("Remember the old thing.").answers().store()
    listed = never_saved(snapshot(any_release)).items
    assert [each.own_words for each in listed] == [
        "die Fähre geht um acht.",
        "My shoe size is 41.",
        "the roofer is Ilse Brandt.",
    ]


BAD_EVENTS = ["{", "[]", '{"type":"message"}', '{"type":"message","id":"a","message":{"role":7}}', "[" * 9000]


@pytest.mark.parametrize("bad", BAD_EVENTS, ids=lambda text: text[:20])
def test_a_damaged_event_is_counted_and_its_turn_is_not_guessed_at(any_release, bad):
    chat = Chat(any_release).says(ROOFER).answers("One moment.").answers().store()
    if chat.in_tables:
        sql(any_release, "UPDATE transcript_events SET event_json = ? WHERE seq = 2", bad)
    else:
        lines = chat.path.read_text().splitlines()
        chat.path.write_text("\n".join([*lines[:2], bad, *lines[3:], ""]))
    found = heard(any_release, "roofer")
    assert (fates(found), found.skipped) == ([("unknown", "live", "unknown")], 1)
    assert "partial" in found.notice


@pytest.mark.parametrize("packed", [b"not zstd", zstandard.compress(b" " * 2**28)], ids=["garbled", "bomb"])
def test_a_bad_frame_is_counted(newest, packed):
    Chat(newest).says(ROOFER).answers("Long. " * 400).store()
    Chat(newest, "gone").says(ROOFER).answers().store("deleted")
    sql(newest, "UPDATE transcript_events SET event_zstd = ? WHERE seq = 2", packed)
    sql(newest, "UPDATE session_transcript_archives SET archive_blob = ?", packed)
    found = heard(newest, "roofer")
    assert (fates(found), found.skipped) == ([("unknown", "live", "unknown")], 2)


def test_a_message_past_the_limit_is_counted(any_release):
    Chat(any_release).says("roofer " * limits.MAX_MESSAGE_BYTES).answers().says(ROOFER).answers().store()
    found = heard(any_release, "roofer")
    assert ([each.text for each in found.said], found.skipped) == ([ROOFER], 1)


@pytest.mark.parametrize(
    "damage",
    [
        lambda agent: database(agent).write_bytes(b"garbage" * 999),
        lambda agent: sql(agent, "ALTER TABLE session_windows RENAME COLUMN session_key TO name"),
        lambda agent: sql(agent, "DROP TABLE transcript_event_identities"),
    ],
)
def test_a_database_of_an_unknown_shape_gives_a_partial_answer(newest, damage):
    Chat(newest).says(ROOFER).answers().store()
    damage(newest)
    found = heard(newest, "roofer")
    assert found.said == () and "partial" in found.notice


@pytest.mark.parametrize(
    "columns",
    [
        None,
        "words, session_id, message_id, role, timestamp",
        "text, session_id, message_id, role, timestamp, content=''",
    ],
)
def test_without_a_search_table_of_the_known_shape_the_events_themselves_are_read(newest, columns):
    Chat(newest).says(ROOFER).answers().store()
    sql(newest, "DROP TABLE session_transcript_fts")
    if columns:
        sql(newest, f"CREATE VIRTUAL TABLE session_transcript_fts USING fts5 ({columns})")
    found = heard(newest, "roofer")
    assert [each.text for each in found.said] == [ROOFER] and not found.notice


def test_the_columns_of_the_search_table_may_come_in_any_order(newest):
    Chat(newest).says(ROOFER).answers().store()
    columns = "role, timestamp, message_id, text, session_id"
    sql(newest, f"CREATE VIRTUAL TABLE other USING fts5 ({columns})")
    sql(newest, f"INSERT INTO other SELECT {columns} FROM session_transcript_fts")
    sql(newest, "DROP TABLE session_transcript_fts")
    sql(newest, "ALTER TABLE other RENAME TO session_transcript_fts")
    assert [each.text for each in heard(newest, "roofer").said] == [ROOFER]


def test_odd_files_among_the_sessions(older):
    chat = Chat(older).says(ROOFER).answers().store()
    chat.path.write_bytes(
        b"\xef\xbb\xbf" + chat.path.read_bytes().replace(b"\n", b"\r\n\r\n") + b'{"type":"mes'
    )
    assert heard(older, "roofer").skipped == 0
    os.mkfifo(sessions_folder(older) / "pipe.jsonl")
    write(sessions_folder(older) / "sessions.json", "{")
    found = heard(older, "roofer")
    assert (fates(found), found.skipped) == ([("unknown", "unknown", "unknown")], 3)


def test_only_the_tables_of_chats_can_be_read_and_no_look_stays_open(newest):
    Chat(newest).says(ROOFER).answers().store()
    sql(newest, "INSERT INTO auth_profile_store VALUES ('a key')")
    tables = ChatTables(database(newest), snapshot(newest).agent.installation, TranscriptCache(limits.Gaps()))
    assert (tables.rows("SELECT * FROM auth_profile_store"), len(tables.gaps)) == ([], 1)

    before = database(newest).read_bytes(), tree(newest.workspace)
    chat_search = ChatSearch(snapshot(newest).agent)
    assert chat_search.heard(snapshot(newest), "roofer").said
    assert (database(newest).read_bytes(), tree(newest.workspace)) == before
    with closing(sqlite3.connect(database(newest), timeout=0)) as connection:
        assert connection.execute("PRAGMA journal_mode = DELETE").fetchone() == ("delete",)


VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.text(max_size=5)
    | st.sampled_from(["write", "user", "../\0"]),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["path", "text", "kind"]), inner)
    ),
    max_leaves=4,
)


def _places(value):
    for key, inner in list(value.items() if isinstance(value, dict) else enumerate(value)):
        yield value, key
        if isinstance(inner, dict | list):
            yield from _places(inner)


def test_any_value_in_any_field_is_survived(older):
    chat = Chat(older).says(ROOFER, name="Ada").fails_to_edit(NOTE).writes("a.md", NOTE).searches(NOTE)
    chat.answers().compacts().store()
    Chat(older, "sound").says("The roofer comes on Monday.").answers("Good.").store()

    @given(st.data())
    def survives(data):
        events = json.loads(json.dumps(chat.events))
        for _change in range(4):
            holder, key = data.draw(st.sampled_from(list(_places(events))))
            holder[key] = data.draw(VALUES)
        chat.path.write_text("".join(json.dumps(event) + "\n" for event in events))
        assert "The roofer comes on Monday." in [each.text for each in heard(older, "roofer").said]
        assert len(failed_saves(snapshot(older)).items) + len(never_saved(snapshot(older)).items) <= 2

    survives()
