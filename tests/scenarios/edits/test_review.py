"""What the review finds, what its repairs take out, and what is left of something forgotten for good."""

import json
import subprocess
import sys

import pytest
from dulwich import porcelain

from memlight.api.memory import ReadMemory, ReviewMemory
from memlight.api.repairs import ApplyRepair, BeginRepair
from memlight.api.traces import TraceWords
from memlight.engine.agent import tracked_records
from memlight.engine.repair import undo
from memlight.engine.text.keys import find_keys, masked
from memlight.model.plan import Choices, Place
from memlight.model.vocabulary import Action, Depth, Layer, State
from tests.support.client import LocalClient
from tests.support.homes import MEMORY
from tests.support.memories import all_that_memlight_keeps
from tests.support.openclaw import on_disk
from tests.support.openclaw.dreams import promotion

# Put together here, so that no scanner takes this file for a leak.
TAIL = "Zq7Lm2Xw9Rt4Yb6Nc8Vd1Hs3Jk5Gf0PaEu2Ti"
KEY = "sk-" + "ant-api03-" + TAIL
REPEAT = "- The framer in Leith wants every print two weeks early.\n"
CLUTTERED = (
    MEMORY + REPEAT * 2 + promotion("2026-11-01", "user: ok thanks", "user: and the van?") + "## Later\n"
)


@pytest.fixture
def ada(home):
    agent = on_disk.healthy(home.folder)
    agent.write("MEMORY.md", CLUTTERED)
    agent.write("memory/keys.md", f"# Keys\n\nThe shop’s key is {KEY}, says Ben.\n")
    return agent


@pytest.mark.parametrize(
    ("before", "key", "after"),
    [
        ("", KEY, "."),
        ("`", "sk-" + "proj-" + TAIL, "`"),
        ("token: ", "ghp" + "_" + TAIL[:36], ""),
        ("", "AKIA" + TAIL[:16].upper(), ""),
        ("bot ", "123456789:" + TAIL[:35], ""),
        ("", "xoxb" + "-1234567890-123456789-" + TAIL[:24], ""),
        ("", "AIza" + TAIL[:35], ""),
        ("postgres://ada:", "hunter2", "@db.example/shop"),
        ("**API key:** ", TAIL, ""),
        ("-----BEGIN OPENSSH " + "PRIVATE KEY-----\n", TAIL * 2, "\n-----END OPENSSH PRIVATE KEY-----"),
    ],
)
def test_a_key_is_found_whole_and_masked(before, key, after):
    text = f"First line\n{before}{key}{after}\n"
    assert [found.text for found in find_keys(text)] == [key]
    assert key[4:] not in masked(text) and masked(text).count("\n") == text.count("\n")


@pytest.mark.parametrize(
    "line",
    [
        "Fixed in 3f786850e387550fdab836ed7e6dc881de23001b, see https://example.org/a/very/long/path/to/a/page",
        "The password is in the blue folder. Token budget: 20000.",
        "Order 550e8400-e29b-41d4-a716-446655440000 for ada@example.org, task-management-overview-2026",
        "Use sk-learn-for-the-forecasting-notebook and api_key=YOUR_API_KEY_GOES_RIGHT_HERE",
    ],
)
def test_ordinary_text_is_no_key(line):
    assert list(find_keys(line)) == []


def test_the_command_line_lists_each_finding_and_never_prints_a_key(ada):
    def memlight(*words):
        command = [sys.executable, "-m", "memlight", *words]
        done = subprocess.run(command, env=ada.home.env, capture_output=True, text=True)
        assert TAIL not in done.stdout + done.stderr
        return done

    listed = memlight("review", "--json")
    assert listed.returncode == 1 and json.loads(listed.stdout)["findings"] == [
        {"kind": "secret", "path": "memory/keys.md", "startLine": 3, "endLine": 3},
        {"kind": "promoted", "path": "MEMORY.md", "startLine": 8, "endLine": 13},
        {"kind": "duplicate", "path": "MEMORY.md", "startLine": 6, "endLine": 6},
    ]
    assert f"Frees {len(REPEAT)} characters" in memlight("review").stdout
    assert ada.check(Depth.FILES).diagnosis[Layer.BOOTSTRAP].state is State.OK
    memlight("repair", "--action", "tidy-memory", "--yes")
    memlight("repair", "--action", "forget-passage", "--choose", "at=memory/keys.md:3", "--yes")
    assert ada.memory.read_text() == MEMORY + REPEAT + "\n## Later\n"
    assert memlight("review").returncode == 0


def test_what_only_looks_repeated_is_left_alone(ada):
    table, wrapped = "| name | a heading of some length |\n", REPEAT + "  but only in winter\n"
    ada.write(
        "MEMORY.md", f"{REPEAT}{wrapped}```\n{REPEAT}```\n{table}\n{table}- Status: open\n- Status: open\n"
    )
    assert [each.kind for each in LocalClient(ada.services).ask(ReviewMemory(ada.target))] == ["secret"]


@pytest.mark.parametrize(
    ("line", "gone"), [(f"- Pay with {KEY} only.", TAIL), ("- Ben’s diagnosis is private.", "diagnosis")]
)
def test_what_is_forgotten_for_good_is_nowhere_and_is_never_offered_back(ada, line, gone):
    ada.write("MEMORY.md", f"{MEMORY}{line}\n")
    copy = ada.write("memory/copy.md", f"{line}\n- Stays.\n")
    with porcelain.init(str(ada.workspace)) as repository:
        porcelain.add(repository, [str(ada.memory)])
        porcelain.commit(repository, b"Memory", author=b"A <a@example.org>", committer=b"A <a@example.org>")
    tracked_records.track_passage(ada.services, ada.target, "MEMORY.md", 5, 5)
    ada.repair(Action.CORRECT_PASSAGE, Depth.FILES, at=Place("MEMORY.md", 3), text="The studio opens at ten.")
    assert any(gone.encode() in content for content in all_that_memlight_keeps(ada))

    client = LocalClient(ada.services)
    choices = Choices(at=Place("MEMORY.md", 5))
    preview = client.ask(BeginRepair(ada.target, Action.FORGET_PASSAGE, Depth.FILES, choices=choices)).preview
    assert TAIL not in repr(preview) + client.ask(ReadMemory(ada.target, "MEMORY.md")).text
    ending = client.ask(ApplyRepair(preview.handle))
    assert not ending.can_undo and "still stand in: the git history" in " ".join(ending.sentences)

    assert undo.plan_undo(ada.services, ada.target).plan.action is Action.CORRECT_PASSAGE
    ada.undo()
    assert ada.memory.read_text().startswith(MEMORY) and copy.read_text().endswith("- Stays.\n")
    assert gone not in ada.memory.read_text() + copy.read_text()
    assert not any(gone.encode() in content for content in all_that_memlight_keeps(ada))
    assert client.ask(TraceWords(ada.target, line)).lost == ()
    assert ada.check(Depth.FILES).diagnosis[Layer.FILE].state is State.OK
