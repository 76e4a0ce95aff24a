"""What cannot be seen is not green, and each fault is told by its own cause."""

import json
import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from memlight.engine.check.forecast import forecast
from memlight.files.paths import MAX_FILE_BYTES
from memlight.model.catalogue import REASONS
from memlight.model.vocabulary import Action, Depth, Layer, Light, Reason, State
from tests.support import recipes, unprivileged
from tests.support.homes import MEMORY, write
from tests.support.inside import plan_for_trace, trace_of
from tests.support.live import told
from tests.support.openclaw import on_disk
from tests.support.openclaw.older import EARLY, GROUP_CHANNEL, MIDDLE
from tests.support.openclaw.on_disk import look, states


@pytest.fixture
def ada(home):
    return on_disk.healthy(home.folder)


@pytest.mark.parametrize(
    ("closed", "layer", "reason"),
    [
        ("state", "bootstrap", "trust_record_unreadable"),
        ("agents", "index", "index_unreadable"),
        ("agents/main/agent", "index", "index_unreadable"),
        ("workspace", "file", "file_unreadable"),
        ("workspace/memory", "index", "file_unreadable"),
        ("../vault", "index", "file_unreadable"),
    ],
)
def test_a_folder_that_may_not_be_entered_is_not_an_empty_one(ada, closed, layer, reason):
    write(ada.home.folder / "vault/notes/well.md", "The well is dry.\n")
    ada.configure(memory={"search": {"extraPaths": ["~/vault/notes"]}})
    on_disk.index(ada, "../../vault/notes/well.md")
    on_disk.trust_record(ada, "agent", MEMORY)
    assert unprivileged.layers(ada.home)[layer]["light"] == "pass"
    (ada.home.state / closed).chmod(0)
    try:
        found = unprivileged.layers(ada.home)[layer]
    finally:
        (ada.home.state / closed).chmod(0o700)
    assert (found["light"], found["reason"]) == ("unknown", reason)


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM memory_index_meta",
        "UPDATE memory_index_meta SET value = 'not json'",
        "UPDATE memory_index_meta SET value = '[]'",
    ],
)
def test_an_index_without_its_identity_is_invalid(ada, damage):
    with closing(sqlite3.connect(on_disk.index_path(ada.home))) as database, database:
        database.execute(damage)
    report = look(ada)
    assert states(report) == {"index": State.INDEX_INVALID}
    assert report.details[Layer.INDEX].actions == (Action.REBUILD_INDEX,)


@pytest.mark.parametrize(
    ("identity", "expected"),
    [
        ({}, None),
        ({"provenanceVersion": 0}, State.INDEX_INVALID),
        ({"provenanceVersion": 2}, State.INDEX_INVALID),
        ({"chunkTokens": 200}, State.INDEX_INVALID),
        ({"chunkOverlap": 0}, State.INDEX_INVALID),
        ({"vectorDims": None}, Reason.UNPREDICTABLE),
    ],
)
def test_every_part_of_the_identity_counts(ada, identity, expected):
    sound = {"provenanceVersion": 1, "chunkTokens": 400, "chunkOverlap": 80, "vectorDims": 256}
    assert states(look(on_disk.index(ada, **sound | identity))).get("index") == expected


@pytest.mark.parametrize("indexed", [True, False])
def test_the_index_waits_while_the_workspace_is_missing(ada, indexed):
    shutil.rmtree(ada.workspace)
    if not indexed:
        on_disk.index_path(ada.home).unlink()
    report = look(ada)
    assert states(report)["file"] is State.MISSING_ON_DISK
    assert states(report)["index"] is Reason.EARLIER_LAYER
    assert "folder does not exist" in told(report)


@pytest.mark.parametrize(
    ("release", "text", "ignored"),
    [
        ("2026.9.6", "## Examples\r\n\r\n- The porch camera is called Owl.\r\n", True),
        ("2026.9.6", "\ufeff## Examples\r\n\r\n### SSH\r\n", False),
        ("2026.9.6", "##\u00a0Why\u00a0Separate ?\n", False),
        ("2026.9.6", "", False),
        (MIDDLE, "- The porch camera is called Owl.\n", False),
    ],
)
def test_tool_notes_that_are_no_longer_loaded(home, release, text, ignored):
    agent = on_disk.healthy(home.folder, release)
    agent.write("TOOLS.md", text)
    report = look(agent)
    assert states(report) == ({"index": State.NOTES_IGNORED} if ignored else {})
    assert ("no longer loads TOOLS.md" in told(report)) == ignored


def test_a_fact_in_a_folder_of_its_own_is_found_and_the_folder_offered(ada):
    ada.write("long-term/people.md", "The roofer is called Ines.\n")
    found = trace_of(ada, "roofer Ines", Depth.FILES)
    assert (found.verdict, found.actions) == (State.NOTES_IGNORED, (Action.ADOPT_NOTES,))
    _, plan = plan_for_trace(ada, found, Depth.FILES)
    (config,) = [step for step in plan.steps if getattr(step, "path", None) == ada.home.config_path]
    search = json.loads(config.after.content)["agents"]["entries"]["main"]["memory"]["search"]
    assert search["extraPaths"] == [str(ada.workspace / "long-term")]


def test_a_leak_keeps_no_later_repair_waiting(home):
    agent = on_disk.healthy(home.folder, MIDDLE)
    agent.home.configure(GROUP_CHANNEL)
    recipes.truncated(agent)
    report = look(agent)
    assert report.diagnosis.verdict is State.SCOPE_LEAK
    offers = {layer: detail.actions for layer, detail in report.details.items() if detail.actions}
    assert offers == {
        Layer.SCOPE: (Action.CLOSE_LEAK,),
        Layer.BOOTSTRAP: (Action.RAISE_BUDGET, Action.CURATE_MEMORY),
    }


def test_a_huge_note_is_told_to_be_too_large(ada):
    os.truncate(ada.write("memory/dump.md", ""), MAX_FILE_BYTES + 1)
    report = look(ada)
    assert states(report) == {"index": Reason.OVER_LIMIT}
    assert "memory/dump.md (it is larger than 64 MB)" in told(report)


def test_a_full_disk_is_not_blamed_on_permissions(ada, monkeypatch):
    usage = shutil.disk_usage(ada.workspace)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage._replace(used=usage.total, free=0))
    finding = look(ada).diagnosis[Layer.WRITE]
    assert (finding.light, finding.state) == (Light.WARN, State.WORKSPACE_READ_ONLY)
    assert REASONS[finding.reason].next_test == "Free some space, then check again."


@pytest.mark.parametrize(
    ("release", "key", "said"),
    [
        ("2026.9.6", "", "found no OpenAI key, so search goes by keywords"),
        ("2026.9.6", "OPENAI_API_KEY=k\n", "indexes your notes (OpenAI)"),
        (EARLY, "", "for which OpenClaw finds a key"),
    ],
)
def test_the_consent_names_who_really_gets_the_words(home, release, key, said):
    agent = on_disk.healthy(home.folder, release)
    on_disk.index_path(agent.home).unlink()
    agent.home.configure({"memory": None, "agents": {"defaults": {"memorySearch": None}}})
    write(agent.home.state / ".env", key)
    sentences = " ".join(forecast(agent.services, agent.target, Depth.RUNTIME).sentences)
    assert said in sentences
    assert "auto" not in sentences


def test_a_name_cannot_break_or_reverse_a_sentence(ada):
    ada.write("memory/a\n  Startup  Working\u202e.md", "Text.\n")
    assert "memory/a\\n  Startup  Working\\u202e.md" in told(look(ada))


@pytest.mark.parametrize(
    ("step", "crashed"),
    [
        ("memlight.engine.check.runner.AgentSnapshot", list(Layer)[:7]),
        ("memlight.engine.check.runner.RecordRows", list(Layer)[:7]),
        ("memlight.engine.check.layers.index.mismatch", [Layer.INDEX]),
        ("memlight.engine.check.observer.runtime_for", [Layer.BOOTSTRAP, Layer.SEARCH]),
        ("memlight.engine.check.runner.remember", []),
    ],
)
def test_a_crash_in_any_step_of_a_check_gives_unknown(ada, monkeypatch, step, crashed):
    monkeypatch.setattr(step, lambda *arguments: 1 / 0)
    diagnosis = ada.check(Depth.RUNTIME).diagnosis
    assert [each.layer for each in diagnosis.covered if each.reason is Reason.CHECK_CRASHED] == crashed
    assert diagnosis.first(Light.FAIL) is None
