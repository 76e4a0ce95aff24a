"""`first_release/` is what Memlight at b73a7b6 stored for a home at /srv/owner. It is never regenerated."""

import json
from datetime import UTC, date, datetime
from pathlib import Path

import pytest

from memlight.api.history import CheckEvent, ContextChange, RepairEvent
from memlight.desk import receipts
from memlight.engine.check.runner import check
from memlight.engine.handlers.agents import has_unfinished_work
from memlight.engine.ledger.ledger import Ledger
from memlight.engine.repair.apply.executor import Executor
from memlight.engine.store.history import History
from memlight.engine.store.journal import FileMetadata, Journal
from memlight.engine.store.store import LastSeen, Leftovers, Settings, Store
from memlight.model import steps
from memlight.model.records import Decision, Tracked
from memlight.model.target import Target
from memlight.model.vocabulary import Depth, Layer
from memlight.model.work import Job
from tests.support.crashes.killing import clear_like_openclaw
from tests.support.frozen import HOME, copy, move_into

FROZEN = Path(__file__).with_name("first_release")
WORKSPACE = f"{HOME}/.openclaw/workspace"
MAIN = Target(Path(HOME, ".openclaw"), "main")


@pytest.fixture
def store(tmp_path):
    """Byte for byte, for an agent that is not there."""
    store = Store(copy(FROZEN / "config", tmp_path / "config"), copy(FROZEN / "data", tmp_path / "data"))
    yield store
    assert store.take_notices() == ()


@pytest.fixture
def moved(home):
    """With its workspace, as if it had been written in this home."""
    return move_into(home, FROZEN, {"main": "workspace"})


def test_the_documents_open_whole(store):
    kept = store.agent(MAIN)
    assert store.settings.load() == Settings(
        program=f"{HOME}/bin/openclaw",
        state_dirs=(f"{HOME}/.openclaw",),
        theme="dark",
        geometry=b"\x01\xd9\xd0\xcb",
    )
    assert store.opaque_id(f"workspace:{WORKSPACE}").number == 1376300062003746226
    assert store.opaque_id("record:passage-f257e5").number == 1014830734178569994
    preferences = kept.preferences.load()
    assert (preferences.confirmed_workspace, preferences.dismissed_notes) == (WORKSPACE, ("memory/list.txt",))
    decided, passage = preferences.records
    assert decided.decision == Decision(
        id="decision-5905db99",
        owner="Studio",
        forbidden="publish the catalogue",
        condition="A-42",
        expires=date(2099, 3, 31),
    )
    assert passage == Tracked(
        id="passage-f257e5", path="memory/boat.md", text="The dinghy is red.\n", query="dinghy"
    )
    switches = kept.switches.load()
    assert (switches.canary_announced, switches.keep_canary, switches.keep_versions) == (True, False, True)
    assert kept.seen.load() == LastSeen(
        workspace=WORKSPACE, former_workspaces=(f"{HOME}/clawd",), release="2026.9.6"
    )
    assert kept.leftovers.load() == Leftovers(
        canary=f"{WORKSPACE}/memory/memlight-check.md", sessions=("agent:main:memlight-probe-1",)
    )
    assert kept.losses.load().versions == ("bdc4890e856c1f2445010a9caa889777",)
    assert (store.profile_folder(MAIN) / "device").stat().st_size == 32


def test_the_versions_and_the_receipt_open_whole(store):
    short, long = dict.fromkeys(Ledger(store.agent(MAIN)).whole_copies("MEMORY.md"))
    assert (len(short.content), len(long.content), long.at) == (
        229,
        616,
        datetime(2026, 12, 26, 9, 24, 13, tzinfo=UTC),
    )
    assert long.content.endswith(b"Shelf 7 holds assorted paper stock and ribbon.\n")
    reading = receipts.read((FROZEN / "receipt.json").read_bytes(), bytes(range(32)))
    assert (reading.status, reading.verdict) == (receipts.ReceiptStatus.INTACT, "SEARCH_STALE")


def test_the_history_opens_whole(store):
    events = History(store).timeline(MAIN)[::-1]
    assert len(events) == 20
    assert [event.action for event in events if isinstance(event, RepairEvent)] == [
        *("replace-alias", "replace-alias", "save-record", "raise-budget"),
        *("sync-index", "restore-memory", "review-and-trust"),
    ]
    assert [
        change for event in events if isinstance(event, CheckEvent) for change in event.context_changes
    ] == [
        ContextChange("The size limit for one file", "20000", "150"),
        ContextChange("The size limit for one file", "150", "1000"),
        ContextChange("OpenClaw’s version", "2026.9.6", "2026.9.7"),
    ]
    sizes = [(size.raw_chars, size.limit_chars) for size in History(store).sizes(MAIN)]
    assert (len(sizes), sizes[0], sizes[-1]) == (15, (67, 20000), (615, 1000))


def test_the_journal_opens_whole_with_every_kind_of_step_and_status(store):
    entries = list(Journal(store.agent(MAIN)).entries())[::-1]
    change, move, index, settings = steps.ChangeFile, steps.MoveAside, steps.SyncIndex, steps.ApplySettings
    assert [(entry.action, entry.status, [*map(type, entry.steps)]) for entry in entries] == [
        ("replace-alias", "undone", [change, move, change, index]),
        ("replace-alias", "applied", [change, move, index]),
        ("replace-alias", "applied", [change, index]),
        ("save-record", "applied", [change, change, index]),
        ("raise-budget", "applied", [change, settings]),
        ("enable-bootstrap", "applied", [steps.ChangeMode]),
        ("keep-passage", "rolled_back", [change, index]),
        ("mark-superseded", "partly_applied", [change, index]),
        ("sync-index", "applied", [change, index]),
        ("restore-memory", "applied", [change, change, index]),
        ("review-and-trust", "applied", [change, settings, steps.ClearTrust, change, settings]),
        ("adopt-notes", "running", [change, index]),
    ]
    assert entries[1].undoes == entries[0].id
    assert entries[2].steps[0].before == steps.Symlink("shared.md")
    assert entries[7].steps[1].rebuild and entries[8].steps[0].lasting and entries[10].steps[0].passing
    assert entries[10].traits == (FileMetadata(Path(WORKSPACE, "MEMORY.md"), 0, 0, (("user.tag", b"blue"),)),)
    assert (entries[11].begun, entries[11].folders) == (2, (Path(WORKSPACE, "memory/adopted"),))


def test_a_new_check_is_compared_with_the_old_rows(moved):
    services = moved.services()
    report = check(services, moved.target(), Depth.FILES, Job())
    assert report.diagnosis[Layer.WRITE].light == "pass"
    assert len(report.records) == 2
    newest = History(services.store).timeline(moved.target())[0]
    assert newest.context_changes == (ContextChange("OpenClaw’s version", "2026.9.7", "2026.9.6"),)
    assert services.store.take_notices() == ()


def test_the_repair_that_was_cut_short_rolls_back_and_the_others_undo(moved):
    store = moved.services().store
    kept = store.agent(moved.target())
    executor = Executor(kept, clear_like_openclaw)
    assert has_unfinished_work(kept)
    assert "Everything is back as it was" in executor.recover(Job())[0]
    assert not (moved.workspace / "memory/adopted").exists()

    undone = []
    while entry := executor.last():
        executor.undo(entry, Job())
        undone.append(entry.action)
    assert undone == ["restore-memory", "enable-bootstrap", "raise-budget", "save-record", "replace-alias"]
    assert (moved.workspace / "MEMORY.md").readlink() == Path("shared.md")
    assert (moved.workspace / "shared.md").stat().st_mode & 0o777 == 0o200
    assert json.loads(moved.config_path.read_text())["agents"]["entries"]["main"]["bootstrapMaxChars"] == 150
    assert [record.id for record in kept.preferences.load().records] == ["passage-f257e5"]
    assert kept.losses.load().versions == ()
    assert next(kept.folder.glob("kept/*/1-boat.md")).read_text() == "The dinghy is blue.\n"
    assert "pier seven" in next(store.data_dir.glob("rescued/*/memory/harbour.md")).read_text()
