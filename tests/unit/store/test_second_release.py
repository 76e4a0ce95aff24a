"""`second_release/` is what Memlight at 8f537eb stored for a home at /srv/owner. It is never regenerated.

The tests use only requests, the desk and the command line, so they hold however the engine stores things.
`before_repairs.json` has the mode and text of what each repair changed, as read from the disk before it.
"""

import base64
import json
from datetime import UTC, date, datetime
from pathlib import Path

import pytest

from memlight.api.agents import FindAgent, ListAgents
from memlight.api.auto_check import ShowAutoCheckTerms
from memlight.api.checks import Check
from memlight.api.events import Notice
from memlight.api.history import CheckEvent, ContextChange, RepairEvent, UndoEvent
from memlight.api.repairs import ApplyRepair, ApplyUndo, BeginRepair, BeginUndo
from memlight.api.stored_data import ShowHistory
from memlight.api.traces import TraceWords
from memlight.desk import receipts
from memlight.desk.machines import machine
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.check.observations import index_digest, search_digest
from memlight.engine.check.subjects import tracked_subjects
from memlight.files.notices import Notices
from memlight.model.plan import Choices
from memlight.model.records import Decision
from memlight.model.vocabulary import Action, Depth, Layer, State
from tests.support.client import LocalClient
from tests.support.crashes.killing import tree
from tests.support.frozen import HOME, move_into
from tests.support.live import LiveAgent
from tests.support.openclaw import on_disk
from tests.support.unprivileged import memlight

FROZEN = Path(__file__).with_name("second_release")
WORKSPACES = {"main": "workspace", "shop": "workspace-shop"}
WRITTEN = datetime(2026, 12, 29, 13, tzinfo=UTC)
LOST = """\
- Amara runs the bindery and wants quotes in euros, never in dollars.
- She does not take calls before ten, because of the school run.
- 陈伟对花生过敏，订午餐时一定要提前告诉餐厅。
- He proofreads on paper and wants the sheets by Tuesday noon.
- On Thursdays Tomás delivers, in the blue van.
- He wants to be paid within fourteen days.
""".splitlines()


@pytest.fixture
def main(home):
    """Its MEMORY.md has lost most of its text. The other agent, `shop`, has work that was cut short."""
    return on_disk.index(LiveAgent(move_into(home, FROZEN, WORKSPACES, WRITTEN), with_memory=False))


@pytest.fixture
def client(main):
    """No test may end with a notice that it has not taken, such as one of a damaged file."""
    client = LocalClient(main.services)
    yield client
    assert not notices(client)


@pytest.fixture
def moved_proofs(main):
    """Their digests cover the workspace's path, so they have to be made anew."""
    snapshot = AgentSnapshot(main.services, main.target)
    digests = {
        "startup_digest": snapshot.startup_digest,
        "search_digest": search_digest(snapshot, tracked_subjects(snapshot)),
        "index_digest": index_digest(snapshot),
    }

    def moved(fields):
        return fields | {name: base64.b64encode(digests[name]).decode() for name in digests.keys() & fields}

    path = snapshot.kept.folder / "proofs.json"
    path.write_text(json.dumps(json.loads(path.read_text(), object_hook=moved)))


def notices(client):
    told = [event.sentence for event in client.events if isinstance(event, Notice)]
    client.events.clear()
    return told


def restoring(client, agent, words=None):
    request = BeginRepair(agent.target, Action.RESTORE_MEMORY, Depth.FILES, choices=Choices(text=words))
    return client.ask(request).preview


def lost_notes(client, agent):
    (form,) = restoring(client, agent).forms
    return {option.label for option in form.options if option.label.startswith("memory/")}


def undo(client, target):
    preview = client.ask(BeginUndo(target)).preview
    client.ask(ApplyUndo(preview.handle))
    return preview.action


def test_the_settings_the_machines_and_the_receipt_open_whole(main, client, monkeypatch):
    home, store = main.home, main.services.store
    overview = client.ask(ListAgents())
    assert (overview.theme, overview.geometry) == ("dark", b"\x01\xd9\xd0\xcb")
    assert (overview.program_was_chosen, overview.added_folders) == (True, (str(home.state),))
    assert client.ask(ShowAutoCheckTerms(main.target)).is_on

    monkeypatch.setattr(machine, "user_folders", lambda: (store.config_dir, store.data_dir))
    assert machine.added_machines(Notices()).load().machines == (
        machine.Machine(host="amara@bindery.example:2222", identity=f"{home.folder}/.ssh/bindery"),
        machine.Machine(host="nas.example", account="claw", container="openclaw"),
    )

    stored = (FROZEN / "receipt.json").read_bytes()
    reading = receipts.read(stored, bytes(range(32)))
    assert (reading.status, reading.verdict) == (receipts.ReceiptStatus.INTACT, "MEMORY_LOST")
    old, new = json.loads(stored), json.loads(memlight(home, "check", "--agent=main", "--json").stdout)
    assert new["workspaceId"] == old["workspaceId"]
    assert [record["id"] for record in new["records"]] == [record["id"] for record in old["records"]]


def test_the_history_opens_whole(main, client):
    past = client.ask(ShowHistory(main.target))
    events = past.events[::-1]
    checks = [event for event in events if isinstance(event, CheckEvent)]
    assert len(events) == 35
    assert [event.action for event in events if isinstance(event, RepairEvent)] == [
        *("forget-passage", "correct-passage", "sync-index", "enable-bootstrap", "raise-budget"),
        *("dismiss-notes", "dismiss-loss", "restore-memory", "review-and-trust", "save-record"),
        "correct-passage",
    ]
    assert list(dict.fromkeys(event.verdict for event in checks)) == [
        *("UNKNOWN", "BOOTSTRAP_UNTRUSTED", "SEARCH_STALE", "BOOTSTRAP_TRUNCATED"),
        *("MEMORY_LOST", "RESTART_UNVERIFIED"),
    ]
    assert [change for event in checks for change in event.context_changes] == [
        ContextChange("The size limit for one file", "20000", "300"),
        ContextChange("The size limit for one file", "300", "1000"),
    ]
    assert list(dict.fromkeys((size.raw_chars, size.limit_chars) for size in past.sizes)) == [
        *((452, 20000), (388, 20000), (440, 20000), (431, 20000)),
        *((431, 300), (431, 1000), (66, 1000), (62, 1000)),
    ]
    of_shop = client.ask(ShowHistory(main.home.target("shop"))).events
    assert len(of_shop) == 9
    assert [event.action for event in of_shop if isinstance(event, UndoEvent)] == ["replace-alias"]


def test_the_records_are_still_tracked(main, client):
    check_result = client.ask(Check(main.target))
    passage, decided = (row.tracked for row in check_result.records)
    assert (passage.path, passage.query) == ("memory/clients.md", "wedding albums")
    assert passage.text == "- Ingrid ordered forty wedding albums in grey linen.\n"
    assert decided.decision == Decision(
        id=decided.id,
        owner="Amara",
        forbidden="publish the price list",
        condition="A-42",
        expires=date(2099, 3, 31),
    )
    assert check_result.diagnosis[Layer.WRITE].light == "pass"
    # memory/prices.txt was dismissed.
    assert check_result.diagnosis[Layer.INDEX].state is State.OK


def test_the_proofs_still_count(main, client, moved_proofs):
    diagnosis = client.ask(Check(main.target, lasting=True)).diagnosis
    for layer in (Layer.BOOTSTRAP, Layer.SEARCH, Layer.DECISION):
        assert (diagnosis[layer].light, diagnosis[layer].confidence) == ("pass", "runtime")
    assert (diagnosis.model_calls, diagnosis.tokens) == (4, 1240)


def test_the_open_loss_is_told_and_its_trusted_text_comes_back_unread(main, client):
    checked = memlight(main.home, "check", "--agent=main", "--json")
    assert (checked.returncode, json.loads(checked.stdout)["verdict"]) == (2, "MEMORY_LOST")
    since = main.memory.read_text().splitlines()
    preview = restoring(client, main)
    assert preview.reviews == ()
    client.ask(ApplyRepair(preview.handle))
    lines = main.memory.read_text().splitlines()
    assert [line for line in lines if line not in since and line.startswith("- ")] == LOST
    assert set(since) <= set(lines) and lines.count("### Preferences") == 3
    assert client.ask(Check(main.target)).diagnosis[Layer.FILE].state is State.OK


def test_the_dismissed_loss_stays_dismissed(main, client):
    assert lost_notes(client, main) == set()
    client.ask(ApplyRepair(restoring(client, main).handle))
    assert not (main.workspace / "memory/fair.md").exists()
    assert client.ask(Check(main.target)).diagnosis[Layer.FILE].state is State.OK


def test_undoing_the_restore_and_the_dismissal_opens_their_losses_again(main, client):
    suppliers = (main.workspace / "memory/suppliers.md").read_bytes()
    assert [undo(client, main.target) for _each in range(3)][-1] == "restore-memory"
    assert lost_notes(client, main) == {"memory/suppliers.md"}
    assert undo(client, main.target) == "dismiss-loss"
    assert lost_notes(client, main) == {"memory/suppliers.md", "memory/fair.md"}
    client.ask(ApplyRepair(restoring(client, main).handle))
    restored = (main.workspace / "memory/suppliers.md").read_bytes()
    assert sorted(filter(None, restored.splitlines())) == sorted(filter(None, suppliers.splitlines()))
    assert "展会期间陈伟负责收款" in (main.workspace / "memory/fair.md").read_text()


@pytest.mark.parametrize(
    ("words", "path", "text"),
    [
        ("spare key", "MEMORY.md", "- His spare key hangs behind the guillotine, on the brass hook."),
        ("苏州的办公室", "memory/clients.md", "- 她的发票要寄到苏州的办公室。"),
        ("Yusuf Demir", "memory/2026-10-02.md", "- The boiler engineer is called Yusuf Demir."),
        ("Ghent", "memory/fair.md", "- Our stand was number 114, beside the marbling workshop from Ghent."),
    ],
)
def test_a_trace_finds_text_that_is_only_in_an_old_version(main, words, path, text):
    traced = memlight(main.home, "trace", words, "--agent=main", "--json")
    (lost,) = json.loads(traced.stdout)["lost"]
    assert (traced.returncode, lost["path"], lost["source"], lost["text"]) == (2, path, "versions", text)


@pytest.mark.parametrize(("words", "reviews"), [("spare key", 0), ("bank account", 1)])
def test_only_text_of_an_untrusted_version_has_to_be_read_first(main, client, words, reviews):
    assert len(restoring(client, main, words).reviews) == reviews


def test_what_was_forgotten_is_not_offered_back_even_from_another_copy(main, client):
    assert client.ask(TraceWords(main.target, "cardiologist")).lost == ()
    note = main.write(
        "memory/copy.md",
        "- Tomás is seeing a cardiologist about his palpitations.\n- The glue pot needs a new thermostat.\n",
    )
    on_disk.index(main)
    note.unlink()
    assert len(client.ask(TraceWords(main.target, "thermostat")).lost) == 1
    assert client.ask(TraceWords(main.target, "cardiologist")).lost == ()


def test_the_work_that_was_cut_short_is_cleared_up(main, client):
    shop, notes = client.ask(FindAgent(agent="shop")), main.home.state / "workspace-shop/memory"
    (told,) = notices(client)
    assert "Everything is back as it was" in told
    assert {path.name: path.read_text() for path in notes.iterdir()} == {
        "stock.md": "# Stock\n\n- The bone folders are sold out.\n"
    }
    assert [lost.text for lost in client.ask(TraceWords(shop, "twelve")).lost] == [
        "- Twelve bone folders are left."
    ]


def owners_files(home):
    """Root can read a file that its mode closes, and others cannot."""
    return {
        name: [f"{mode:o}", content.decode() if content is not None and mode & 0o400 else None]
        for name, (mode, content) in tree(home.state).items()
        if name.startswith(("workspace", "openclaw.json"))
    }


@pytest.mark.parametrize("agent", WORKSPACES)
def test_each_repair_undoes_to_the_exact_bytes(main, client, agent):
    home, target = main.home, client.ask(FindAgent(agent=agent))
    assert len(notices(client)) == (agent == "shop")
    recorded = (FROZEN / "before_repairs.json").read_text().replace(HOME, str(home.folder))
    for repair in json.loads(recorded)[agent]:
        expected = {name: file for name, file in (owners_files(home) | repair["before"]).items() if file}
        assert undo(client, target) == repair["action"]
        assert owners_files(home) == expected
    assert client.ask(BeginUndo(target)) is None
    if agent == "main":
        check_result = client.ask(Check(target))
        assert [row.tracked.query for row in check_result.records] == ["wedding albums"]
        assert "cardiologist" not in str(owners_files(home))
