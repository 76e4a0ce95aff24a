"""Old markers, hooks, links, garbled notes and what chats drop, as the files show them."""

import hashlib
import json
from datetime import date

import pytest
from msgspec import structs

from memlight.api.traces import TraceWords
from memlight.model.vocabulary import Action, Depth, Layer, Reason, SessionKind, State
from memlight.model.work import Refused
from tests.support import recipes
from tests.support.homes import write
from tests.support.live import offered, told, tree, trouble
from tests.support.openclaw import on_disk
from tests.support.openclaw.chats import Chat, database, heard, sessions_folder, sql, story
from tests.support.openclaw.install import NEWEST
from tests.support.openclaw.older import EARLY, MIDDLE
from tests.support.openclaw.on_disk import look
from tests.support.openclaw.talking import ROOFER

ATTESTATION = "openclaw-workspace-attestation:v1\n2026-03-02\n"


@pytest.fixture
def ada(home):
    return on_disk.healthy(home.folder)


def traced(agent, words, **target):
    return agent.ask(TraceWords(structs.replace(agent.target, **target), words)).ways[0]


def marker_places(agent):
    key = hashlib.sha256(bytes(agent.workspace)).hexdigest()
    return [
        agent.workspace / ".openclaw/workspace-state.json",
        agent.workspace / "openclaw-workspace-state.json",
        agent.workspace / "openclaw-workspace-state.json.doctor-importing",
        agent.home.state / f"workspace-attestations/{key}.attested",
        agent.workspace.with_suffix(".attested"),
        agent.home.folder / f".clawdbot/workspace-attestations/{key}.attested",
    ]


@pytest.mark.parametrize("place", range(6))
def test_each_old_marker_is_red_is_set_aside_and_comes_back_with_an_undo(ada, place):
    marker = write(marker_places(ada)[place], ATTESTATION)
    report = look(ada)
    assert report.diagnosis[Layer.BOOTSTRAP].reason is Reason.OLD_MARKER and str(marker) in told(report)
    assert traced(ada, "studio opens").moves[0].action is report.next_step.action is Action.SET_MARKER_ASIDE
    ada.repair(Action.SET_MARKER_ASIDE, Depth.FILES)
    assert trouble(look(ada)) == []
    ada.undo()
    assert marker.read_text() == ATTESTATION


def test_a_marker_stops_chats_that_have_no_memory_file_too(ada):
    recipes.old_marker(ada)
    assert State.BOOTSTRAP_LOAD_FAILURE in trouble(ada.check(Depth.FILES, session_kind=SessionKind.GROUP))
    assert traced(ada, "ferry pier").verdict is State.BOOTSTRAP_LOAD_FAILURE
    ada.memory.unlink()
    assert look(ada).diagnosis[Layer.BOOTSTRAP].reason is Reason.OLD_MARKER
    assert ada.preview(Action.SET_MARKER_ASIDE, Depth.FILES)


def test_a_marker_is_in_order_for_its_own_release_and_a_strangers_file_is_none(home):
    older = on_disk.healthy(home.folder, MIDDLE)
    recipes.old_marker(older)
    assert trouble(look(older)) == []
    newest = on_disk.healthy(home.folder / "other")
    write(marker_places(newest)[4], "Signed by the notary.\n")
    assert trouble(look(newest)) == []


@pytest.mark.parametrize(
    ("release", "kind", "arrives"),
    [
        (NEWEST, "subagent", False),
        (MIDDLE, "subagent", False),
        (EARLY, "subagent", True),
        (NEWEST, "cron", True),
    ],
)
def test_a_fact_about_the_owner_reaches_only_some_kinds_of_chat(home, release, kind, arrives):
    agent = on_disk.healthy(home.folder, release)
    agent.write("USER.md", "Ada is vegan.\n")
    on_disk.index(agent)
    way = traced(agent, "vegan", session_kind=SessionKind(kind))
    assert (way.verdict is State.SCOPE_EXCLUDED, "starts with it" in way.sentence) == (not arrives, arrives)


def test_each_file_of_the_hook_has_its_own_cause(ada):
    recipes.extra_files(ada)
    said = told(look(ada))
    assert "shop/RULES.md, but loads only usual names" in said and "before teams/b/SOUL.md use up" in said
    assert "shop/AGENTS.md" not in said
    verdicts = [traced(ada, words).verdict for words in ("ship free", "refunds", "kiln")]
    assert verdicts == [State.OK, State.BOOTSTRAP_PARTIAL, State.BOOTSTRAP_TRUNCATED]
    assert "teams/b/SOUL.md will fit whole" in ada.preview(Action.RAISE_BUDGET, Depth.FILES).summary
    ada.home.configure({"hooks": {"internal": {"enabled": False}}})
    assert (trouble(look(ada)), traced(ada, "kiln").verdict) == ([], State.NOTES_IGNORED)


@pytest.mark.parametrize(
    ("listed", "cause"),
    [
        ("../other/AGENTS.md", "nothing outside"),
        ("/*/AGENTS.md", "nothing outside"),
        ("away/AGENTS.md", "nothing outside"),
        ("**/.agents/*/NOTES.md", "only usual names"),
        ("gone/AGENTS.md", "is not there"),
        ("MEMORY.md/AGENTS.md", "is not there"),
        ("**/nothing/*.md", None),
        ("./MEMORY.md", None),
        (7, None),
    ],
)
def test_odd_entries_in_the_hooks_list(ada, listed, cause):
    (ada.workspace / "away").symlink_to(write(ada.home.folder / "other/AGENTS.md", "Be brief.\n").parent)
    ada.write("shop/.agents/a/NOTES.md", "Be kind.\n")
    ada.home.configure({"hooks": {"internal": {"entries": {"bootstrap-extra-files": {"files": [listed]}}}}})
    report = look(ada)
    assert trouble(report) == [State.BOOTSTRAP_PARTIAL] * bool(cause) and (cause or "") in told(report)


def test_a_linked_folder_becomes_real_and_an_undo_brings_the_link_back(ada):
    vault = recipes.linked_notes(ada)
    write(vault / ".archive/old.md", "The old van was green.\n")
    before = tree(ada.workspace), tree(vault)
    assert look(ada).diagnosis[Layer.WRITE].reason is Reason.NOTES_LINKED
    ada.repair(Action.UNLINK_NOTES, Depth.FILES)
    assert not (ada.workspace / "memory").is_symlink() and tree(ada.workspace / "memory") == before[1]
    later = ada.write("memory/later.md", "Written since.\n")
    with pytest.raises(Refused):
        ada.undo()
    later.unlink()
    ada.undo()
    assert (tree(ada.workspace), tree(vault)) == before


def test_the_preview_names_what_is_not_copied_and_who_can_search_the_rest(ada):
    (recipes.linked_notes(ada) / "shared.md").symlink_to(ada.memory)
    notes = " ".join(ada.preview(Action.UNLINK_NOTES, Depth.FILES).notes)
    assert "not copied: shared.md" in notes and "in a group chat too" in notes


def test_a_note_that_cannot_be_converted_holds_up_no_other(ada):
    mixed = ada.write("memory/a.md", "Zoë’s café in Málaga, ".encode() + b"d\xe9j\n")
    ada.write("memory/b.md", "The café opens at nine, and the crêpes are good.\n".encode("cp1252"))
    ada.write("memory/._b.md", b"\0\5\26\7\0\2\0\0Mac OS X\xff" + bytes(40))
    assert "._b" not in told(look(on_disk.index(ada)))
    assert "memory/b.md" in ada.preview(Action.CONVERT_TEXT, Depth.FILES).summary
    mixed.with_name("b.md").unlink()
    with pytest.raises(Refused, match=r"memory/a\.md: Some lines"):
        on_disk.index(ada).preview(Action.CONVERT_TEXT, Depth.FILES)


def test_a_link_whose_disk_is_away_is_left_alone(ada):
    vault = recipes.linked_notes(ada)
    vault.rename(vault.with_name("away"))
    with pytest.raises(Refused, match="bring that back first"):
        ada.preview(Action.UNLINK_NOTES, Depth.FILES)


def test_only_the_garbled_line_of_a_note_is_stopped(ada):
    recipes.garbled_note(ada)
    on_disk.index(ada)
    assert trouble(report := look(ada)) == [State.NOTES_GARBLED]
    assert offered(report) == [Action.CONVERT_TEXT, Action.DISMISS_NOTES]
    assert traced(ada, "房租涨到五千元").verdict is State.NOTES_GARBLED
    assert traced(ada, "周五去看牙医").verdict is not State.NOTES_GARBLED
    ada.repair(Action.CONVERT_TEXT, Depth.FILES, one="gb18030")
    assert "周五去看牙医。\n- 房东王先生" in (ada.workspace / "memory/2026-01-05.md").read_text()


@pytest.mark.parametrize(("lost", "expected"), [(2, []), (300, [State.NOTES_GARBLED])])
def test_characters_that_were_lost_before_the_save_cannot_be_converted(ada, lost, expected):
    ada.write("memory/call.md", "The landlord said " + "\ufffd" * lost + "\n")
    report = look(on_disk.index(ada))
    assert (trouble(report), offered(report)) == (expected, [Action.DISMISS_NOTES] * bool(expected))
    if expected:
        ada.repair(Action.DISMISS_NOTES, Depth.FILES)
        assert trouble(look(ada)) == []


def note_flush(agent, kind, count):
    if agent.home.release == NEWEST:
        sql(agent, "ALTER TABLE session_nodes ADD entry_json")
        record = {"kind": kind, "compactionCount": count}
        sql(agent, "UPDATE session_nodes SET entry_json = ?", json.dumps({"memoryFlush": record}))
    else:
        entries = json.loads((index := sessions_folder(agent) / "sessions.json").read_text())
        for entry in entries.values():
            entry |= {"memoryFlushCompactionCount": count, "memoryFlushFailureCount": int(kind == "failed")}
        write(index, json.dumps(entries))


@pytest.mark.parametrize("release", [NEWEST, MIDDLE])
@pytest.mark.parametrize(
    ("record", "flush"),
    [
        (None, "skipped"),
        (("succeeded", 0), "empty"),
        (("succeeded", 1), "unknown"),
        (("failed", None), "failed"),
    ],
)
def test_the_record_of_a_flush_speaks_only_for_its_own_compaction(home, release, record, flush):
    agent = on_disk.healthy(home.folder, release)
    Chat(agent).says(ROOFER).answers().says("Good night.").compacts().store()
    if record:
        note_flush(agent, *record)
    assert [each.flush for each in heard(agent, "roofer").said] == [flush]
    assert trouble(look(agent)) == [State.WRITE_FAILING] * (flush == "failed")


@pytest.mark.parametrize(
    ("key", "telegram", "context"),
    [
        ("telegram:direct:1", {"dmHistoryLimit": 2}, "dropped"),
        ("telegram:direct:1", {"dmHistoryLimit": 4}, "unknown"),
        ("telegram:direct:1", {"dmHistoryLimit": 5}, "live"),
        ("telegram:direct:1", {"dmHistoryLimit": 0}, "live"),
        ("telegram:direct:1:thread:9", {"dmHistoryLimit": 9, "dms": {"1": {"historyLimit": 1}}}, "dropped"),
        ("telegram:work:direct:1", {"accounts": {"work": {"dmHistoryLimit": 1}}}, "dropped"),
        ("telegram:group:1", {"dmHistoryLimit": 2}, "live"),
        ("telegram:group:1", {"historyLimit": 2}, "dropped"),
        ("main", {"dmHistoryLimit": 2}, "live"),
    ],
)
def test_a_limit_on_the_history(ada, key, telegram, context):
    ada.home.configure({"channels": {"telegram": telegram}})
    chat = Chat(ada, key).says(ROOFER).answers()
    for word in ("One", "Two", "Three", "Four"):
        chat.says(word).answers()
    chat.store()
    assert heard(ada, "roofer").said[0].context == context


@pytest.mark.parametrize(
    ("said", "words", "context"),
    [
        ("The router has password=***", "router password", "dropped"),
        ("The router’s key is sk-abc…9999.", "router key", "dropped"),
        ("The router is in the cellar and has password=***", "cellar", "live"),
        ("The key hotel gets a rating: ***", "key hotel", "live"),
        ("The key is really…slow", "key", "live"),
        ("The key is new. Mail has password: ***", "key", "live"),
    ],
)
def test_a_mask_drops_only_the_secret(ada, said, words, context):
    Chat(ada).says(said).answers().store()
    assert heard(ada, words).said[0].context == context


def test_an_older_note_does_not_pass_for_the_save_of_a_correction(ada):
    ada.write(f"memory/{date.today()}.md", "The roofer is Hans Meier.\n")
    Chat(ada).says("The roofer is now Ilse Brandt, not Hans.").answers().says("Night.").compacts().store()
    assert heard(ada, "roofer").said[0].flush == "unknown"


def test_a_job_keeps_its_secret_and_joins_the_owners_later_question(ada):
    job = Chat(ada, "cron:7").says("Log in with password: Hx7kq92Lmz and check the balance.")
    job.answers("I used Hx7kq92Lmz and the balance is 40 euros.").store()
    Chat(ada, ago=60).says("What is the balance?").answers("No idea.").store()
    found = heard(ada, "balance")
    assert [each.speaker for each in found.said] == ["agent", "owner"] and "Hx7k" not in str(found)


def test_the_words_of_a_job_are_the_agents_and_are_not_filled_in(ada):
    Chat(ada, "cron:7").says("Sum up the news.").answers("The ferry strike ends on Thursday. Book?").store()
    found = heard(ada, "strike")
    assert ([each.speaker for each in found.said], found.own_words) == (["agent"], "")
    assert "in a scheduled job" in story(found) and "a chat of its own" in story(found)


@pytest.mark.parametrize("name", ["chats.sqlite", "chats.main.sqlite", "chats.main.2.sqlite"])
def test_chats_in_a_store_that_agents_share(ada, name):
    Chat(ada).says(ROOFER).answers().store()
    (shared := ada.home.folder / "shared").mkdir()
    write(shared / "chats.sqlite", b"")
    database(ada).rename(shared / name)
    ada.home.configure({"session": {"store": "~/shared/chats.json"}})
    assert [each.text for each in heard(ada, "roofer").said] == [ROOFER]


@pytest.mark.parametrize(
    "config", ["1\n[extensions]\npartialClone = origin", "1\n[extensions]\nnew = 1", "7"]
)
def test_a_repository_of_an_unknown_kind_is_passed_over(ada, config):
    from dulwich.repo import Repo

    Repo.init(str(ada.workspace)).close()
    write(ada.workspace / ".git/config", f"[core]\nrepositoryformatversion = {config}\n")
    assert traced(ada, "zeppelin").verdict is State.WRITE_MISSING
