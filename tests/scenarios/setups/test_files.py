"""Files as people save them, at depth `files`."""

import json
import os
from pathlib import Path

import pytest

from memlight.engine.check.layers.workspace import file_system_of
from memlight.engine.text.encoding import decode
from memlight.model.vocabulary import Action, Depth, Layer, Reason, State
from tests.support import recipes
from tests.support.homes import MEMORY, write
from tests.support.inside import snapshot_of, trace_of
from tests.support.live import told
from tests.support.openclaw import on_disk
from tests.support.openclaw.older import EARLY
from tests.support.openclaw.on_disk import index, look, states

ACCENTED = MEMORY + "- The café’s key is with the baker.\n"


@pytest.fixture
def ada(home):
    return on_disk.healthy(home.folder)


@pytest.mark.parametrize(
    ("text", "length"),
    [
        ("\ufeffab\r\ncd\r\n", 7),
        ("ab\rcd\r", 5),
        ("", 0),
        (" \n\n", 0),
        ("e\u0301😀記\n", 5),
        ("a\x1b[0m", 5),
    ],
)
def test_any_utf8_is_in_order_and_counted_as_openclaw_counts(ada, text, length):
    ada.write("MEMORY.md", text)
    report = look(index(ada))
    assert states(report) == {}
    assert report.diagnosis[Layer.BOOTSTRAP].facts["injectedChars"] == length


@pytest.mark.parametrize(
    ("content", "cause", "action"),
    [
        (ACCENTED.encode("utf-16"), "UTF-16", Action.CONVERT_TEXT),
        (ACCENTED.encode("utf-16-be"), "UTF-16", Action.CONVERT_TEXT),
        (ACCENTED.encode("utf-32"), "UTF-32", Action.CONVERT_TEXT),
        (ACCENTED.encode("cp1252"), "old encoding", Action.CONVERT_TEXT),
        (b"{\\rtf1\\ansi\\cocoartf2761 Memory}", "rich text", Action.CONVERT_TEXT),
        (b"PK\x03\x04\x00\x00word/", "not hold text", None),
    ],
    ids=["utf-16", "utf-16 unmarked", "utf-32", "windows-1252", "textedit", "word"],
)
def test_a_garbling_encoding_is_named_and_does_not_make_the_index_stale(ada, content, cause, action):
    ada.write("MEMORY.md", content)
    report = look(index(ada))
    assert states(report) == {"file": State.UNREADABLE_TEXT, "bootstrap": Reason.EARLIER_LAYER}
    assert cause in told(report)
    assert (Action.CONVERT_TEXT in report.details[Layer.FILE].actions) == bool(action)


@pytest.mark.parametrize(
    "name",
    [
        "memory.md",
        "Memory.md",
        "MEMORY.MD",
        "MEMORY.md.txt",
        "MEMORY.rtf",
        "MEMORY 2.md",
        "MEMORY (conflicted copy).md",
    ],
)
def test_a_misnamed_file_is_named_and_offered(ada, name):
    ada.memory.rename(ada.workspace / name)
    ada.write("memory.sqlite", "not a note")
    report = look(index(ada))
    assert report.diagnosis.verdict is State.MISSING_ON_DISK
    assert f"exact name, not {name}." in told(report)
    assert report.details[Layer.FILE].actions[0] is Action.RESTORE_MEMORY


def test_the_early_release_loads_the_lower_case_name(home):
    agent = on_disk.healthy(home.folder, EARLY)
    recipes.misnamed(agent)
    assert states(look(index(agent))) == {}


@pytest.mark.parametrize(
    "name",
    [
        "MEMORY.sync-conflict-20260901-AB.md",
        "MEMORY 2.md",
        "notes.md",
        "memory/a.txt",
        "memory/a.MD",
        "memory/a.md.txt",
    ],
)
def test_a_note_that_openclaw_skips_is_a_warning(ada, name):
    ada.write(name, "Meant to be remembered.\n")
    report = look(ada)
    assert states(report) == {"index": State.NOTES_IGNORED}
    assert name in told(report)


def test_a_note_in_utf16_is_indexed_but_cannot_be_found(ada):
    ada.write("memory/wide.md", "Words.".encode("utf-16"))
    assert states(look(index(ada))) == {"index": State.NOTES_IGNORED}


def test_what_is_no_note_raises_no_warning(ada):
    for name in (
        "README.md",
        "memory/.DS_Store",
        "memory/photo.png",
        "memory/.dreams/log.txt",
        "memory/state.json",
    ):
        ada.write(name, "x")
    ada.write("memory/.openclaw-repair/old.md", "x")
    assert states(look(ada)) == {}


@pytest.mark.parametrize(
    "name", ["cafe\u0301.md", 'it\'s "a" note?.md', "._x.md", "a/b/100%.md", "記憶\n.md"]
)
def test_any_name_of_a_note_is_followed(ada, name):
    note = ada.write(f"memory/{name}", "One.\n")
    assert states(look(index(ada))) == {}
    note.write_text("Two.\n")
    assert snapshot_of(ada).drift.changed == (f"memory/{name}",)


def test_content_decides_on_staleness_and_not_the_time(ada):
    ada.write("MEMORY.md", MEMORY, age=0)
    assert states(look(ada)) == {}
    before = ada.memory.stat()
    ada.memory.write_text(MEMORY.replace("nine", "five"))
    os.utime(ada.memory, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert states(look(ada)) == {"index": State.SEARCH_STALE}


def test_a_home_with_awkward_characters_in_its_path(home):
    assert states(look(on_disk.healthy(home.folder / 'Ann\'s "Mac" #1 ?100% e\u0301'))) == {}


def test_a_workspace_that_is_a_link_is_the_folder_that_it_leads_to(ada):
    actual = ada.workspace.rename(ada.home.folder / "Dropbox")
    ada.workspace.symlink_to(actual)
    assert states(look(ada)) == states(look(ada, expected_workspace=actual)) == {}
    on_disk.trust_record(ada, "untrusted", MEMORY)
    assert states(look(ada)) == {"bootstrap": State.BOOTSTRAP_UNTRUSTED}


def test_a_linked_notes_folder_is_skipped_by_openclaw(ada):
    (ada.workspace / "memory").rename(ada.home.folder / "vault")
    index(ada)
    (ada.workspace / "memory").symlink_to(ada.home.folder / "vault")
    assert states(look(ada)) == {"write": Reason.NOTES_LINKED, "index": State.NOTES_IGNORED}


def test_a_memory_file_that_is_only_in_icloud_is_neither_missing_nor_stale(ada):
    ada.memory.rename(ada.workspace / ".MEMORY.md.icloud")
    report = look(ada)
    assert states(report) == {
        "file": Reason.FILE_UNREADABLE,
        "bootstrap": Reason.EARLIER_LAYER,
        "index": Reason.FILE_UNREADABLE,
    }
    assert "only in iCloud" in told(report)


def test_a_finder_alias_is_no_memory_file(ada):
    ada.write("MEMORY.md", b"book\0\0\0\0mark\0\0\0\0")
    assert look(ada).diagnosis.verdict is State.UNSUPPORTED_FILE_TYPE


@pytest.mark.parametrize(
    ("origin", "recorded", "name", "expected"),
    [
        ("agent", MEMORY, "MEMORY.md", None),
        ("agent", "earlier", "MEMORY.md", State.TRUST_AT_RISK),
        ("agent", "earlier", "USER.md", State.TRUST_AT_RISK),
        ("untrusted", MEMORY, "MEMORY.md", State.BOOTSTRAP_UNTRUSTED),
        ("untrusted", MEMORY, "USER.md", State.BOOTSTRAP_PARTIAL),
        ("something new", MEMORY, "MEMORY.md", Reason.TRUST_UNREADABLE),
    ],
    ids=lambda value: str(value)[:14],
)
def test_the_trust_record_is_weighed_with_the_file(ada, origin, recorded, name, expected):
    ada.write("USER.md", MEMORY)
    on_disk.trust_record(index(ada), origin, recorded, name)
    assert states(look(ada)).get("bootstrap") is expected


@pytest.mark.parametrize("name", ["MEMORY.md", "USER.md"])
def test_a_project_label_takes_its_whole_block_along(ada, name):
    ada.write(name, "# Notes\n- Plates. <!-- project: atlas -->\n\nLoose prose.\n- For everyone.\n")
    report = look(index(ada))
    assert states(report) == {"bootstrap": State.BOOTSTRAP_PARTIAL}
    assert f"4 of {name} are under a project label" in told(report)
    assert report.cut_map.lost_lines == ({2, 3, 4} if name == "MEMORY.md" else set())


def test_a_notice_of_uncertain_length_matters_only_near_the_total(ada):
    (ada.workspace / "SOUL.md").mkdir()
    assert states(look(ada)) == {"bootstrap": State.BOOTSTRAP_PARTIAL}
    spent = 3 * len(f"[MISSING] Expected at: {ada.workspace}/BOOTSTRAP.md")
    ada.configure(bootstrapTotalMaxChars=spent + 200)
    assert states(look(ada)) == {"bootstrap": Reason.UNPREDICTABLE}


def test_the_innermost_mount_decides_whether_storage_lasts():
    mounts = "/dev/a / ext4 rw\ntmpfs /my\\040ram tmpfs rw\n/dev/b /my\\040ram/disk xfs rw\n"
    folders = ("/my ram/w", "/my ram/disk/w", "/my ramp")
    assert [file_system_of(Path(folder), mounts) for folder in folders] == ["tmpfs", "xfs", "ext4"]


@pytest.mark.parametrize("name", ["AGENTS.md", "SOUL.md", "USER.md"])
@pytest.mark.parametrize(
    "content", ["No peanuts.".encode("utf-16"), b"{\\rtf1 No peanuts.}", b"No p\xe9anuts."]
)
def test_another_startup_file_that_arrives_garbled_is_named(ada, name, content):
    ada.write(name, content)
    report = look(index(ada))
    assert states(report)["bootstrap"] is State.BOOTSTRAP_PARTIAL
    assert f"garbled: {name}" in told(report)
    assert report.details[Layer.BOOTSTRAP].actions == ()
    assert trace_of(ada, "peanuts", Depth.FILES).verdict is State.BOOTSTRAP_PARTIAL


@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16-be"])
def test_a_utf16_note_is_known_without_its_mark_too(ada, codec):
    ada.write("memory/wide.md", "- The ferry leaves at noon.\n".encode(codec))
    assert states(look(index(ada))) == {"index": State.NOTES_IGNORED}


def test_a_character_that_was_cut_short_can_be_mended(ada):
    text = "スタジオは九時に開きます。\n" * 20
    ada.write("MEMORY.md", (text + "ま").encode()[:-1])
    report = look(index(ada))
    assert states(report)["file"] is State.UNREADABLE_TEXT
    assert "broken" in told(report)
    assert decode(ada.memory.read_bytes(), "utf-8") == text + "\ufffd"
    assert decode(ada.memory.read_bytes()).startswith(text)


def test_a_linked_notes_folder_is_in_order_once_an_extra_path_covers_it(ada):
    (ada.workspace / "memory").rename(vault := ada.home.folder / "vault")
    (ada.workspace / "memory").symlink_to(vault)
    ada.configure(memory={"search": {"extraPaths": [str(vault)]}})
    assert set(snapshot_of(ada).notes) == {"MEMORY.md", "../../vault/harbour.md"}
    assert not snapshot_of(ada).notes.skipped


@pytest.mark.parametrize(
    ("old", "new"), [("memory/old/harbour.md", "memory/pier.md"), ("memory/old", "memory/new")]
)
def test_a_note_that_was_just_moved_gets_time_to_be_indexed(ada, old, new):
    ada.write("memory/old/harbour.md", "Pier nine.\n")
    ada.write("memory/harbour.md", "Pier seven.\n")
    write(index(ada).home.state / "tmp/a/gateway.state.lock", json.dumps({"pid": os.getpid(), "port": 9}))
    (ada.workspace / old).rename(ada.workspace / new)
    assert states(look(ada)) == {"index": Reason.INDEXING}
    for folder in (ada.workspace / "memory", *(ada.workspace / "memory").iterdir()):
        os.utime(folder, (0, 0))
    assert states(look(ada)) == {"index": State.SEARCH_STALE}


def test_a_pipe_beside_the_index_does_not_hang_the_check(ada):
    os.mkfifo(f"{on_disk.index_path(ada.home)}-journal")
    assert states(look(ada)) == {"write": Reason.CHATS_UNREAD, "index": Reason.INDEX_UNREADABLE}
