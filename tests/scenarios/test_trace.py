"""Tracing at depth `files`, and the plans that a trace leads to."""

import json
import subprocess
import sys

import pytest

from memlight.api.memory import Match
from memlight.api.traces import FindPassages, TraceWords
from memlight.engine.trace.finder import Finder
from memlight.engine.trace.tracer import keep_watching
from memlight.model.steps import ChangeFile
from memlight.model.vocabulary import Action, Depth, Layer, Light, Reason, SessionKind, State
from memlight.model.work import Refused
from tests.support import recipes
from tests.support.client import LocalClient
from tests.support.homes import write
from tests.support.inside import plan_for_trace, trace_of
from tests.support.openclaw.stand_in_index import index_now


def traced(agent, words, depth=Depth.FILES):
    return trace_of(agent, words, depth)


def planned(agent, found):
    _, plan = plan_for_trace(agent, found)
    assert not plan.blocker
    return {step.path.name for step in plan.steps if isinstance(step, ChangeFile)}


@pytest.fixture
def troubled(offline):
    """Several faults at once, of which each passage meets one."""
    recipes.truncated(offline)
    recipes.ignored_notes(offline)
    offline.write("plans.md", "The kiln arrives in spring.\n")
    offline.write("SOUL.md", "Answer with gentle patience.\n")
    offline.write("USER.md", "Likes tea.\n" * 310 + "Dislikes rhubarb.\n" + "Likes tea.\n" * 310)
    former = write(offline.home.folder / "old" / "MEMORY.md", "The old well is dry.\n").parent
    offline.services.store.agent(offline.target).seen.set(former_workspaces=(str(former),))
    index_now(offline).write("memory/lighthouse.md", "The lighthouse keeper is paid in March.\n")
    return offline


@pytest.mark.parametrize(
    ("words", "verdict", "action", "changed"),
    [
        ("t07l25", State.BOOTSTRAP_TRUNCATED, Action.RAISE_BUDGET, {"openclaw.json"}),
        (
            "old well",
            State.WRONG_WORKSPACE,
            Action.MIGRATE_WORKSPACE,
            {"MEMORY (from old).md", "preferences.json"},
        ),
        ("lighthouse keper", State.SEARCH_STALE, Action.SYNC_INDEX, set()),
        ("dinghy", State.NOTES_IGNORED, Action.ADOPT_NOTES, {"boat.md"}),
        ("kiln", State.NOTES_IGNORED, Action.ADOPT_NOTES, {"plans.md"}),
    ],
)
def test_each_passage_gets_its_own_verdict_and_repair(troubled, words, verdict, action, changed):
    found = traced(troubled, words)
    assert (found.verdict, found.actions[0]) == (verdict, action)
    assert [each.layer for each in found.findings] == list(found.details) == list(Layer)[:-1]
    assert planned(troubled, found) == changed


def test_faults_elsewhere_do_not_count_and_search_is_not_claimed(troubled):
    for words in ("t00l01", "ferry pier"):
        found = traced(troubled, words)
        assert (found.verdict, found.findings[-1].reason) == (State.UNKNOWN, Reason.NOT_CHECKED)
        assert "not been tested" in found.sentence
        assert not found.actions and not found.extra[0].query


def test_other_startup_files_are_followed_too(troubled):
    assert traced(troubled, "gentle patience").verdict is State.OK
    capped = traced(troubled, "rhubarb")
    assert (capped.verdict, capped.actions) == (State.BOOTSTRAP_TRUNCATED, ())


def test_an_old_line_of_a_changed_note_is_still_indexed(offline):
    index_now(offline).write("memory/harbour.md", "The ferry leaves from pier seven.\nGulls nest there.\n")
    assert traced(offline, "ferry").findings[-2].light is Light.PASS
    assert traced(offline, "gulls").verdict is State.SEARCH_STALE


def test_a_dismissed_note_or_a_linked_folder_can_still_be_adopted(offline):
    recipes.ignored_notes(offline)
    offline.services.store.agent(offline.target).preferences.set(dismissed_notes=("memory/boat.txt",))
    vault = write(offline.home.folder / "vault" / "bees.md", "The hive faces south.\n").parent
    (offline.workspace / "memory" / "vault").symlink_to(vault)
    assert "boat.md" in planned(offline, traced(offline, "dinghy"))
    assert "openclaw.json" in planned(offline, traced(offline, "hive"))


@pytest.mark.parametrize(
    ("recipe", "words", "verdict"),
    [
        (recipes.utf16, "studio opens", State.UNREADABLE_TEXT),
        (recipes.symlink, "studio opens", State.UNSUPPORTED_FILE_TYPE),
        (recipes.misnamed, "studio opens", State.MISSING_ON_DISK),
        (recipes.wrong_workspace, "studio opens", State.WRONG_WORKSPACE),
        (recipes.injection_off, "studio opens", State.BOOTSTRAP_LOAD_FAILURE),
    ],
)
def test_a_fault_of_the_whole_file_is_the_passages_too(offline, recipe, words, verdict):
    recipe(offline)
    found = traced(offline, words)
    assert found.verdict is verdict
    assert planned(offline, found)


def test_a_shared_session_goes_without_by_design(offline):
    offline.target = index_now(offline).home.target(session_kind=SessionKind.GROUP)
    found = traced(offline, "studio opens")
    assert (found.verdict, found.actions) == (State.SCOPE_EXCLUDED, ())


def test_words_that_are_nowhere(offline):
    found = traced(offline, "purple elephant")
    assert (found.verdict, found.match) == (State.WRITE_MISSING, None)
    assert "found nothing close" in found.sentence
    offline.write("memory/.2026-01-01.md.icloud", "")
    assert traced(offline, "purple elephant").verdict is State.UNKNOWN
    with pytest.raises(Refused, match="few words"):
        offline.ask(TraceWords(offline.target, " ?! "))


def test_without_openclaw_search_stays_unknown(offline):
    found = traced(index_now(offline), "ferry", Depth.RUNTIME)
    assert (found.verdict, found.findings[-1].reason) == (State.UNKNOWN, Reason.OPENCLAW_NOT_FOUND)


def test_another_agents_workspace_is_not_searched(offline):
    write(offline.home.add_agent("other") / "MEMORY.md", "The safe is behind the mirror.\n")
    offline.configure(workspace=str(offline.workspace))
    taken = str(offline.home.folder / "agents/other/workspace")
    offline.services.store.agent(offline.target).seen.set(former_workspaces=(taken,))
    assert Finder(offline.services, offline.target).matches("safe mirror") == ()


@pytest.mark.parametrize(
    "change",
    [
        lambda agent: agent.write("memory/harbour.md", "Other.\n"),
        lambda agent: write(agent.workspace / "memory/deep/new.md", "New.\n"),
        lambda agent: agent.memory.unlink(),
        lambda agent: agent.configure(workspace="elsewhere"),
    ],
)
def test_a_finder_knows_when_it_is_out_of_date(offline, change):
    finder = Finder(offline.services, offline.target)
    assert finder.matches("FERRY") == (Match("memory/harbour.md", 3, 3, "The ferry leaves from pier seven."),)
    assert finder.is_current()
    change(offline)
    assert not finder.is_current()


def test_keep_watching_tracks_the_passage_once(troubled):
    services, target = troubled.services, troubled.target
    match = traced(troubled, "ferry").match
    for words in ("ferry", "which pier"):
        keep_watching(services, target, match, words)
    assert [record.query for record in services.store.agent(target).preferences.load().records] == [
        "which pier"
    ]
    troubled.write("memory/harbour.md", "# Harbour\n\nSomething else.\n")
    assert troubled.check(Depth.FILES).diagnosis.verdict is State.WRITE_MISSING
    for gone in (match, traced(troubled, "old well").match, traced(troubled, "dinghy").match):
        with pytest.raises(Refused):
            keep_watching(services, target, gone, "words")


def test_the_notice_names_the_provider_only_where_words_go_to_one(offline):
    assert (
        "openai-compatible"
        in LocalClient(offline.services).ask(FindPassages(offline.target, "studio")).privacy
    )
    offline.configure(memory={"search": {"provider": "none"}})
    assert LocalClient(offline.services).ask(FindPassages(offline.target, "studio")).privacy is None


def memlight(agent, *arguments):
    command = [sys.executable, "-m", "memlight", *arguments]
    return subprocess.run(command, env=agent.home.env, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("words", "code", "matches"),
    [
        ("ferry", 0, [{"path": "memory/harbour.md", "startLine": 3, "endLine": 3, "verdict": "UNKNOWN"}]),
        (
            "dinghy",
            1,
            [{"path": "memory/boat.txt", "startLine": 1, "endLine": 1, "verdict": "NOTES_IGNORED"}],
        ),
        (
            "keeper",
            2,
            [{"path": "memory/lighthouse.md", "startLine": 1, "endLine": 1, "verdict": "SEARCH_STALE"}],
        ),
        ("purple elephant", 2, []),
    ],
)
def test_the_command_line(troubled, words, code, matches):
    done = memlight(troubled, "trace", words, "--json")
    assert (done.returncode, json.loads(done.stdout)["matches"]) == (code, matches)


def test_the_command_line_in_words_and_with_wrong_usage(troubled):
    printed = memlight(troubled, "trace", "Fact", "t07l25").stdout
    assert printed.startswith("BOOTSTRAP_TRUNCATED") and "Raise the size limit" in printed
    assert (
        memlight(troubled, "trace").returncode
        == memlight(troubled, "trace", "a", "--depth=session").returncode
        == 64
    )


def test_before_any_index_exists_a_note_is_not_yet_indexed(offline):
    assert traced(offline, "ferry pier").verdict is State.SEARCH_STALE


@pytest.mark.parametrize(
    "odd", ["Паром уходит в полдень".encode("cp1251"), "渡し船は正午に出る".encode("shift_jis")]
)
def test_a_file_in_an_unknown_encoding_does_not_stop_a_trace(offline, odd):
    offline.write("memory/odd.md", odd + b" dinghy\n")
    finder = Finder(offline.services, offline.target)
    assert [finder.matches(words)[0].path for words in ("pier seven", "dinghy")] == [
        "memory/harbour.md",
        "memory/odd.md",
    ]


def test_words_that_may_be_in_a_cloud_placeholder_are_not_called_unwritten(offline):
    offline.memory.rename(offline.workspace / ".MEMORY.md.icloud")
    assert Finder(offline.services, offline.target).unreadable == ["MEMORY.md"]
    assert traced(offline, "studio opens nine").verdict is not State.WRITE_MISSING
