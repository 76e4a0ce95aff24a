"""Noticing that text is in no file any more, and bringing it back."""

import json
import subprocess
import sys

import pytest
from dulwich import porcelain

from memlight.api.stored_data import SwitchSafetyNet
from memlight.api.traces import TraceWords
from memlight.engine.ledger.ledger import Ledger
from memlight.model.vocabulary import Action, Depth, Layer, State
from memlight.model.work import Refused
from tests.support import recipes
from tests.support.client import LocalClient
from tests.support.homes import MEMORY, write
from tests.support.openclaw import install, on_disk
from tests.support.openclaw.chats import Chat

FULL = recipes.long_memory(sections=4, lines=5)
NOTE = "# Boat\n\n" + "".join(
    f"- Mooring {number} at the yacht club is let until spring.\n" for number in range(9)
)
FILES = Depth.FILES


def look(agent, content=..., name="MEMORY.md"):
    if content is None:
        (agent.workspace / name).unlink()
    elif content is not ...:
        agent.write(name, content)
    return agent.check(FILES).diagnosis[Layer.FILE].state


def found(agent, words):
    return [
        (each.path, each.source)
        for each in LocalClient(agent.services).ask(TraceWords(agent.target, words)).lost
    ]


@pytest.fixture
def guarded(offline):
    offline.write("memory/boat.md", NOTE)
    assert look(offline, FULL) is State.OK
    return offline


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("MEMORY.md", ""),
        ("MEMORY.md", "# Memory\n"),
        ("MEMORY.md", MEMORY),
        ("MEMORY.md", "# MEMORY.md\n\n" + "_Write here what is worth keeping for the long term._\n" * 30),
        ("memory/boat.md", "- The tide turns at six.\n"),
        ("memory/boat.md", None),
    ],
)
def test_a_loss_is_told_until_it_is_dismissed(guarded, name, content):
    original = (guarded.workspace / name).read_text()
    assert look(guarded, content, name) is State.MEMORY_LOST
    assert look(guarded, "- Written since.\n", "memory/later.md") is State.MEMORY_LOST
    assert guarded.check(FILES).diagnosis[Layer.BOOTSTRAP].light == "pass"
    assert guarded.repair(Action.DISMISS_LOSS, FILES).outcome == "repaired"
    assert look(guarded) is State.OK
    assert look(guarded, original, name) is State.OK
    assert look(guarded, content, name) is State.MEMORY_LOST
    assert look(guarded, original, name) is State.OK


def test_a_file_that_is_gone_is_missing_and_a_stub_in_its_place_is_a_loss(guarded):
    assert look(guarded, None) is State.MISSING_ON_DISK
    assert look(guarded, "- Hello.\n") is State.MEMORY_LOST


@pytest.mark.parametrize("action", [Action.CREATE_MEMORY, Action.DECLARE_NO_MEMORY])
def test_starting_afresh_on_purpose_is_no_loss(guarded, action):
    look(guarded, None)
    guarded.repair(action, FILES)
    assert look(guarded) is State.OK


def test_moved_text_edits_in_memlight_and_another_folder_are_no_loss(guarded):
    assert look(guarded, FULL[: FULL.index("## Topic 3")]) is State.OK
    guarded.write("memory/studio.md", FULL)
    assert look(guarded, MEMORY) is State.OK
    (guarded.workspace / "memory/boat.md").rename(guarded.workspace / "memory/dinghy.md")
    assert look(guarded, recipes.long_memory()) is State.OK
    guarded.repair(Action.CURATE_MEMORY, FILES)
    guarded.undo()
    assert look(guarded) is State.OK
    ledger = Ledger(guarded.services.store.agent(guarded.target))
    before = ledger.extent()
    recipes.wrong_workspace(guarded)
    assert look(guarded) is not State.MEMORY_LOST and ledger.extent() == before


@pytest.mark.parametrize("release", install.RELEASES)
def test_filling_in_openclaws_form_is_no_loss_but_getting_the_form_back_is(home, release):
    form = (install.package(release) / "docs/reference/templates/USER.md").read_text()
    agent = on_disk.healthy(home.folder, release)
    write(home.folder / "lib/node_modules/openclaw/docs/reference/templates/USER.md", form)
    look(agent, form, "USER.md")
    assert look(agent, NOTE.replace("Mooring", "Berth"), "USER.md") is State.OK
    assert look(agent, form, "USER.md") is State.MEMORY_LOST


def test_nothing_is_kept_while_it_is_off_and_that_time_is_no_loss(guarded):
    client = LocalClient(guarded.services)
    client.ask(SwitchSafetyNet(guarded.target, on=False))
    assert look(guarded, "") is State.OK
    assert client.ask(SwitchSafetyNet(guarded.target, on=True)).files == 3
    assert look(guarded) is State.OK


def test_chosen_sections_come_back_beside_newer_text_and_undo_tells_again(guarded):
    look(guarded, MEMORY)
    (form,) = guarded.preview(Action.RESTORE_MEMORY, FILES).forms
    assert [option.label for option in form.options] == [f"Topic {number}" for number in range(4)]
    assert guarded.preview(Action.RESTORE_MEMORY, FILES, many=frozenset()).blocker
    guarded.repair(Action.RESTORE_MEMORY, FILES, many=frozenset([form.options[2].key]))
    text = guarded.memory.read_text()
    assert text.startswith(MEMORY) and "t02l04" in text and "t01l00" not in text
    assert look(guarded) is State.OK
    guarded.undo()
    assert guarded.memory.read_text() == MEMORY
    assert look(guarded) is State.MEMORY_LOST


@pytest.mark.parametrize("content", ["", None])
def test_whole_files_come_back_byte_for_byte(offline, content):
    original = ("\ufeff" + FULL.replace("\n", "\r\n")).encode()
    offline.write("memory/boat.md", NOTE)
    look(offline, original)
    (offline.workspace / "memory/boat.md").unlink()
    look(offline, content)
    offline.repair(Action.RESTORE_MEMORY, FILES)
    assert (offline.memory.read_bytes(), (offline.workspace / "memory/boat.md").read_text()) == (
        original,
        NOTE,
    )
    assert look(offline) is State.OK


@pytest.mark.parametrize(("origin", "reviews"), [("agent", 0), ("untrusted", 1)])
def test_only_text_that_was_trusted_comes_back_unread(home, origin, reviews):
    agent = on_disk.healthy(home.folder)
    on_disk.trust_record(agent, origin, FULL)
    look(agent, FULL)
    on_disk.trust_record(agent, "agent", MEMORY)
    look(agent, MEMORY)
    assert len(agent.preview(Action.RESTORE_MEMORY, FILES).reviews) == reviews


def in_git(agent):
    with porcelain.init(str(agent.workspace)) as repository:
        porcelain.add(repository, [str(agent.memory)])
        porcelain.commit(repository, b"Memory", author=b"A <a@example.org>", committer=b"A <a@example.org>")


def in_a_chat(agent):
    patch = "--- MEMORY.md\n+++ MEMORY.md\n@@\n" + "".join(f"-{line}\n" for line in FULL.split("\n"))
    Chat(agent).says("Tidy up.").writes("MEMORY.md", MEMORY, details={"patch": patch}).store()


def rescued_earlier(agent):
    write(agent.services.store.data_dir / "rescued/2026-12-26 09.24.13 main/MEMORY.md", FULL)


@pytest.mark.parametrize(
    ("copy", "source"),
    [(in_git, "git"), (on_disk.index, "index"), (in_a_chat, "chat"), (rescued_earlier, "index")],
)
def test_a_loss_from_before_memlight_is_found_and_comes_back_after_a_review(offline, copy, source):
    on_disk.npm_install(offline.home.folder)
    offline.write("MEMORY.md", FULL)
    copy(offline)
    assert (look(offline, MEMORY) is State.MEMORY_LOST) == (copy is on_disk.index)
    assert found(offline, "t02l03") == [("MEMORY.md", source)]
    assert "t02l03" in offline.preview(Action.RESTORE_MEMORY, FILES).reviews[0].text
    offline.repair(Action.RESTORE_MEMORY, FILES)
    assert {*FULL.split("\n"), *MEMORY.split("\n")} == set(offline.memory.read_text().split("\n"))
    assert found(offline, "t02l03") == []


@pytest.mark.parametrize("damaged", ["HEAD", "objects"])
def test_a_broken_repository_is_passed_over(offline, damaged):
    offline.write("MEMORY.md", FULL)
    in_git(offline)
    place = offline.workspace / ".git" / damaged
    for path in filter(lambda path: path.is_file(), (place, *place.rglob("*"))):
        path.chmod(0o600)
        path.write_bytes(b"\xff junk")
    look(offline, MEMORY)
    with pytest.raises(Refused, match="no large part is gone"):
        offline.preview(Action.RESTORE_MEMORY, FILES)


def test_one_lost_line_is_found_and_comes_back_alone(guarded):
    assert look(guarded, FULL[: FULL.index("## Topic 3")]) is State.OK
    assert found(guarded, "t03l02") == [("MEMORY.md", "versions")]
    guarded.repair(Action.RESTORE_MEMORY, FILES, text="t03l02")
    assert (
        "## Topic 3\n\nFact t03l02" in guarded.memory.read_text()
        and "t03l01" not in guarded.memory.read_text()
    )


def test_the_command_line_tells_of_a_loss_and_restores_only_when_asked_by_name(guarded):
    def memlight(*words):
        command = [sys.executable, "-m", "memlight", *words]
        return subprocess.run(command, env=guarded.home.env, capture_output=True, text=True)

    guarded.write("MEMORY.md", "- Hello.\n")
    checked = memlight("check", "--json")
    assert (checked.returncode, json.loads(checked.stdout)["verdict"]) == (2, "MEMORY_LOST")
    traced = memlight("trace", "t01l01", "--json")
    (lost,) = json.loads(traced.stdout)["lost"]
    assert (
        traced.returncode == 2
        and lost.keys() == {"path", "at", "text", "source"}
        and "t01l01" in lost["text"]
    )
    assert memlight("repair", "--yes").returncode == 2 and guarded.memory.read_text() == "- Hello.\n"
    memlight("repair", "--action", "restore-memory", "--yes")
    assert (
        guarded.memory.read_text() == FULL.replace("# Memory\n\n", "# Memory\n\n- Hello.\n\n").rstrip() + "\n"
    )
