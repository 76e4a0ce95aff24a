"""Kinds of trouble that users have reported to OpenClaw's issue tracker."""

import shutil

import pytest
from msgspec import structs

from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.check.layers import bootstrap
from memlight.engine.check.observations import Observations
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.engine.openclaw.runtime.answers import PromptReport, ReportRow
from memlight.model.steps import ChangeFile, SyncIndex
from memlight.model.vocabulary import Action, Depth, Layer, Reason, SessionKind, State
from tests.support import recipes
from tests.support.homes import MEMORY, Home, write
from tests.support.inside import plan_of, snapshot_of
from tests.support.live import LiveAgent, offered, told
from tests.support.openclaw import on_disk
from tests.support.openclaw.install import NEWEST
from tests.support.openclaw.older import EARLY, MIDDLE
from tests.support.openclaw.on_disk import index, look, states

SECOND_AGENT = {"ownership": "explicit", "entries": {"main": {}, "two": {}}}


@pytest.fixture
def ada(home):
    return on_disk.healthy(home.folder)


def plan(agent, action):
    return plan_of(agent, action, Depth.FILES)[1]


def written(plan):
    return {step.path: step.after for step in plan.steps if isinstance(step, ChangeFile)}


@pytest.mark.parametrize("seen_before", [False, True])
@pytest.mark.parametrize(
    ("defaults", "now"), [({"workspace": "~/.openclaw/workspace"}, "workspace/main"), ({}, "workspace-main")]
)
def test_a_second_agent_moves_the_first_away_from_its_memory(ada, defaults, now, seen_before):
    if seen_before:
        assert states(look(ada)) == {}
    ada.home.configure({"agents": SECOND_AGENT | {"defaults": defaults}})
    report = look(ada)
    assert (report.diagnosis.verdict, snapshot_of(ada).workspace) == (
        State.WRONG_WORKSPACE,
        ada.home.state / now,
    )
    assert "second agent joined the roster" in told(report)
    assert f"should be in {ada.workspace}." in told(report)
    assert report.details[Layer.WORKSPACE].actions[0] is Action.POINT_WORKSPACE


@pytest.mark.parametrize("action", [Action.POINT_WORKSPACE, Action.MIGRATE_WORKSPACE])
def test_a_note_written_since_the_move_is_merged(ada, action):
    ada.home.configure({"agents": SECOND_AGENT | {"defaults": {"workspace": str(ada.workspace)}}})
    write(ada.workspace / "main/memory/new.md", "Written since.\n")
    assert look(ada).diagnosis.verdict is State.WRONG_WORKSPACE
    changes = written(plan(ada, action))
    used = ada.workspace if action is Action.POINT_WORKSPACE else ada.workspace / "main"
    for name in ("MEMORY.md", "memory/harbour.md", "memory/new.md"):
        assert (used / name).exists() != (used / name in changes)
    assert None not in changes.values()


def test_another_agents_memory_is_no_candidate(ada):
    ada.home.configure(
        {
            "agents": {
                "ownership": "explicit",
                "entries": {"main": {"workspace": str(ada.workspace)}, "two": {}},
            }
        }
    )
    assert look(ada, agent="two").diagnosis.verdict is State.MISSING_ON_DISK


@pytest.mark.parametrize("release", [EARLY, MIDDLE, NEWEST])
def test_only_the_early_release_ignores_the_workspace_variable(home, release):
    agent = on_disk.healthy(home.folder, release)
    agent.home.env["OPENCLAW_WORKSPACE_DIR"] = str(agent.workspace.rename(home.folder / "desk"))
    report = look(agent)
    assert states(report).get("workspace") is (State.WRONG_WORKSPACE if release == EARLY else None)
    assert ("ignores OPENCLAW_WORKSPACE_DIR" in told(report)) == (release == EARLY)


@pytest.mark.parametrize("seeded", [(), ("AGENTS.md", "USER.md")])
def test_an_emptied_workspace_is_not_synced_away(ada, seeded):
    shutil.rmtree(ada.workspace)
    for name in seeded:
        ada.write(name, "A template.\n")
    report = look(ada)
    assert "All 2 memory files have vanished" in told(report)
    assert report.details[Layer.FILE].actions[0] is Action.RESTORE_MEMORY
    assert report.details[Layer.INDEX].actions == ()
    ada.services.store.agent(ada.target).preferences.set(no_memory=True)
    assert offered(look(ada)) == []


@pytest.mark.parametrize("recipe", [recipes.symlink, recipes.hard_link])
def test_replacing_an_alias_leaves_its_original_alone(ada, recipe):
    recipe(ada)
    assert look(ada).diagnosis.verdict is State.UNSUPPORTED_FILE_TYPE
    changes = written(plan(ada, Action.REPLACE_ALIAS))
    assert {path: after.content for path, after in changes.items()} == {ada.memory: MEMORY.encode()}


@pytest.mark.parametrize("lose", [lambda note: note.write_text("a\nb\nc\n"), lambda note: note.unlink()])
def test_text_that_only_the_index_holds_is_saved_before_a_sync(ada, lose):
    note = ada.write("memory/long.md", recipes.FILLER)
    index(ada)
    lose(note)
    ada.services.store.agent(ada.target).switches.set(keep_versions=False)
    assert "no longer on disk, from memory/long.md" in told(look(ada))
    save, sync = plan(ada, Action.SYNC_INDEX).steps
    assert recipes.FILLER.encode() in save.after.content
    assert isinstance(sync, SyncIndex)


def test_one_unreadable_note_is_named_and_the_others_are_still_checked(ada):
    (ada.workspace / "memory/harbour.md").rename(ada.workspace / "memory/.harbour.md.icloud")
    report = look(ada)
    assert states(report) == {"index": Reason.FILE_UNREADABLE}
    assert "memory/harbour.md (it is only in the cloud)" in told(report)
    ada.write("memory/new.md", "New.\n")
    assert states(look(ada)) == {"index": State.SEARCH_STALE}
    assert snapshot_of(ada).drift.all == ("memory/new.md",)


@pytest.mark.parametrize("release", [EARLY, MIDDLE, NEWEST])
def test_each_release_withholds_the_file_from_its_own_kinds_of_session(home, release):
    agent = on_disk.healthy(home.folder, release)
    shared = State.SCOPE_EXCLUDED if release == NEWEST else State.SCOPE_LEAK
    kinds = (SessionKind.GROUP, SessionKind.CHANNEL, SessionKind.SUBAGENT, SessionKind.CRON)
    verdicts = [look(agent, session_kind=kind).diagnosis.verdict for kind in kinds]
    assert verdicts == [shared, shared, State.SCOPE_EXCLUDED, State.SCOPE_EXCLUDED]


def test_a_lowered_budget_names_the_lost_lines(ada):
    ada.configure(bootstrapMaxChars=12_000).write("MEMORY.md", ("x" * 99 + "\n") * 140)
    report = look(ada)
    assert report.diagnosis.verdict is State.BOOTSTRAP_TRUNCATED
    # The first 8,918 and the last 2,972 characters are kept.
    assert report.cut_map.lost_lines == set(range(90, 112))


@pytest.mark.parametrize(("release", "state"), [(NEWEST, State.BOOTSTRAP_PARTIAL), (MIDDLE, None)])
def test_no_setting_raises_the_cap_on_the_user_file(home, release, state):
    agent = on_disk.healthy(home.folder, release).configure(bootstrapMaxChars=50_000)
    recipes.long_user_file(agent)
    report = look(index(agent))
    assert states(report).get("bootstrap") is state
    assert ("No setting raises that cap" in told(report)) == bool(state)
    assert offered(report) == []


@pytest.mark.parametrize("seen_before", [False, True])
def test_an_upgrade_that_leaves_the_index_behind_is_named(home, seen_before):
    early = on_disk.healthy(home.folder, EARLY)
    if seen_before:
        assert states(look(early)) == {}
    on_disk.npm_install(home.folder, MIDDLE)
    agent = LiveAgent(Home(home.folder, release=MIDDLE))
    for _again in range(2):
        report = look(agent)
        assert states(report) == {"index": State.SEARCH_STALE}
        assert "An upgrade of OpenClaw" in told(report)
        assert (f"from {EARLY} to {MIDDLE}" in told(report)) == seen_before
    assert states(look(index(agent))) == {}
    agent.write("memory/new.md", "New.\n")
    assert "OpenClaw changed" not in told(look(agent))


def test_an_index_built_by_the_release_before_is_invalid(ada):
    report = look(index(ada, chunkingVersion=None))
    assert states(report) == {"index": State.INDEX_INVALID}
    assert "another release" in told(report)


def test_an_upgrade_that_moves_a_workspace_is_named(home):
    agent = on_disk.healthy(home.folder, MIDDLE)
    agent.home.configure(
        {"agents": {"defaults": {"workspace": "~/w"}, "list": [{"id": "main"}, {"id": "two"}]}}
    )
    write(home.state / "workspace-two/MEMORY.md", MEMORY)
    report = look(agent, agent="two")
    assert report.diagnosis.verdict is State.WRONG_WORKSPACE
    assert "an upgrade changed the rule" in told(report)


@pytest.mark.parametrize(
    "tools",
    [{"deny": ["memory_search"]}, {"deny": ["group:memory"]}, {"allow": ["write"]}, {"profile": "messaging"}],
)
def test_an_agent_that_is_denied_the_tool_cannot_search(ada, tools):
    ada.home.configure({"tools": tools})
    diagnosis = look(ada).diagnosis
    assert (diagnosis.verdict, diagnosis[Layer.SEARCH].reason) == (
        State.SEARCH_UNAVAILABLE,
        Reason.TOOL_DENIED,
    )


def test_of_two_programs_the_gateways_is_used_and_that_is_said(home):
    agent = on_disk.healthy(home.folder, MIDDLE)
    served = (home.folder / "bin/openclaw").resolve()
    agent.home.env["PATH"] = f"{on_disk.npm_install(home.folder / 'newer').parent}:{home.folder}/bin"
    write(
        home.folder / ".config/systemd/user/openclaw-gateway.service", f'ExecStart=/node "{served}" gateway\n'
    )
    report = look(agent)
    assert states(report) == {}
    assert f"Several releases of OpenClaw are installed. Memlight uses {MIDDLE}" in told(report)


OLD_ROSTER = {"agents": {"list": [{"id": "main"}, {"id": "two"}]}}


def test_an_old_roster_without_a_default_is_unknown(ada):
    ada.home.configure(OLD_ROSTER)
    report = look(ada)
    assert set(states(report).values()) == {Reason.CONFIG_UNREADABLE}
    assert "agents.ownership" in told(report)


def test_openclaws_own_reason_for_refusing_an_old_roster_is_shown(alone):
    alone.home.configure({"agents": {"entries": None}})
    before = alone.home.configure(OLD_ROSTER).config_path.read_bytes()
    report = alone.check()
    assert report.diagnosis.verdict is State.UNKNOWN
    assert report.diagnosis[Layer.WORKSPACE].reason is Reason.CONFIG_UNREADABLE
    assert "agents.ownership: " in told(report)
    assert "\\n" not in told(report)
    assert alone.home.config_path.read_bytes() == before


@pytest.mark.parametrize(
    ("release", "settings", "name"),
    [
        (NEWEST, {"plugins": {"slots": {"memory": "memory-of-ours"}}}, "memory-of-ours"),
        (MIDDLE, {"memory": {"backend": "qmd"}}, "qmd"),
    ],
)
def test_another_memory_plugin_is_named_and_raises_no_alarm(home, release, settings, name):
    agent = on_disk.healthy(home.folder, release)
    agent.home.configure(settings)
    agent.write("memory/new.md", "Not in OpenClaw’s own index.\n")
    report = look(agent)
    for layer in (Layer.INDEX, Layer.SEARCH):
        assert (report.diagnosis[layer].reason, report.details[layer].sentences) == (
            Reason.OTHER_PLUGIN,
            (name,),
        )
    assert report.diagnosis.light == "unknown"


def weigh(agent, total, *rows):
    """The Codex runtime needs an account, so its report is written out here."""
    snapshot = AgentSnapshot(agent.services, agent.target)
    report = PromptReport(str(agent.workspace), 20_000, total, rows)
    return bootstrap.gather(snapshot, Observations(depth=Depth.RUNTIME, at=snapshot.at, report=report))[0]


ROW = ReportRow("MEMORY.md", "MEMORY.md", False, len(MEMORY.rstrip()))


@pytest.mark.parametrize(("injected", "truncated"), [(0, False), (0, True), (None, None)])
def test_a_runtime_that_reports_nothing_injected_has_not_cut_the_file(ada, injected, truncated):
    with pytest.raises(CheckUnavailable) as unknown:
        weigh(ada, 60_000, structs.replace(ROW, injected_chars=injected, truncated=truncated))
    assert unknown.value.reason is Reason.OTHER_RUNTIME


def test_nothing_injected_because_the_total_is_spent_is_a_cut(ada):
    ada.write("SOUL.md", "s" * 3000)
    rows = (
        ReportRow("SOUL.md", "SOUL.md", False, 3000, 1900, True),
        structs.replace(ROW, injected_chars=0, truncated=True),
    )
    assert weigh(ada, 2000, *rows).status == "truncated"


def test_a_missing_file_comes_before_a_stale_index(ada):
    recipes.missing(ada)
    ada.write("memory/new.md", "New.\n")
    report = look(ada)
    assert report.diagnosis.verdict is State.MISSING_ON_DISK
    assert (states(report)["index"], report.details[Layer.INDEX].actions) == (State.SEARCH_STALE, ())
