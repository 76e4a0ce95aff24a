"""Each release's trust rule at depth `files`, and the guard that stands before every edit."""

import os
import sqlite3
from contextlib import closing, suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.engine.openclaw.memory.trust import read_workspace_state
from memlight.engine.openclaw.release import TESTED, parse_release
from memlight.engine.repair import procedure
from memlight.engine.repair.plan.planner import Planner
from memlight.engine.repair.preparation import finish
from memlight.engine.repair.specs import SPECS
from memlight.model.plan import Choices, Resolution
from memlight.model.steps import ChangeFile, ClearTrust, Regular
from memlight.model.vocabulary import Action, Depth, Outcome, Reason, State
from memlight.model.work import Job, Refused
from tests.support import recipes
from tests.support.homes import MEMORY, durable_folder, write
from tests.support.inside import plan_of, report_of
from tests.support.live import offered, told, tree
from tests.support.openclaw import on_disk
from tests.support.openclaw.install import NEWEST, RELEASES
from tests.support.openclaw.older import MIDDLE, STRICT
from tests.support.openclaw.on_disk import look, states

UNREAD = "2027.1.5"
PROMOTED = (
    "\n## Promoted From Short-Term Memory (2026-10-02)\n\n"
    "<!-- openclaw-memory-promotion:memory:memory/2026-10-01.md:1:1 -->\n- The kiln is fired on Mondays.\n"
)


def on(folder, release):
    """An unread release is laid out as the newest."""
    agent = on_disk.healthy(folder, NEWEST if release == UNREAD else release)
    on_disk.npm_install(folder, release)
    return agent


def dreaming(agent, **chosen):
    agent.home.configure({"plugins": {"entries": {"memory-core": {"config": {"dreaming": chosen}}}}})


def test_the_tested_releases_are_those_that_the_tests_install():
    assert sorted(parse_release(label).number for label in RELEASES) == list(TESTED)
    assert all(parse_release(label).trust_known for label in RELEASES)


@pytest.mark.parametrize(
    "label", ["2026.6.36", "2026.7.2-beta.3", "2026.7.36", "2026.8.1-beta.2", "2026.8.33", "2026.9.7", UNREAD]
)
def test_a_later_update_of_any_line_has_an_unknown_rule(label):
    assert not parse_release(label).trust_known


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("2026.6.35", None),
        (MIDDLE, None),
        ("2026.7.33", State.BOOTSTRAP_UNTRUSTED),
        (STRICT, State.BOOTSTRAP_UNTRUSTED),
        ("2026.8.1", State.TRUST_AT_RISK),
        (NEWEST, State.TRUST_AT_RISK),
        (UNREAD, Reason.VERSION_NOT_UNDERSTOOD),
    ],
)
def test_a_line_added_by_hand(home, label, expected):
    agent = on_disk.healthy(home.folder, NEWEST if label >= "2026.8" else MIDDLE)
    on_disk.npm_install(home.folder, label)
    on_disk.trust_record(agent, "agent", MEMORY.splitlines()[0])
    assert states(look(agent)).get("bootstrap") is expected


@pytest.mark.parametrize(("release", "expected"), [(STRICT, State.BOOTSTRAP_UNTRUSTED), (NEWEST, None)])
def test_with_no_memory_plugin_only_one_line_of_releases_heeds_the_record(home, release, expected):
    agent = on(home.folder, release)
    agent.home.configure({"plugins": {"slots": {"memory": "none"}}})
    on_disk.trust_record(agent, "untrusted", MEMORY)
    assert states(look(agent)).get("bootstrap") is expected


def test_an_unknown_rule_bars_the_edit_and_leaves_the_larger_limit(home):
    agent = on(home.folder, UNREAD)
    recipes.truncated(agent)
    files = tree(agent.workspace)
    before, plan = plan_of(agent, Action.CURATE_MEMORY, Depth.FILES)
    with pytest.raises(Refused, match=f"does not know when OpenClaw {UNREAD}"):
        procedure.carry_out(agent.services, before, plan, Job(), vouched=True)
    assert tree(agent.workspace) == files
    assert agent.preview(Action.RAISE_BUDGET, Depth.FILES).blocker is None


@pytest.mark.parametrize(("finished", "barred"), [(None, True), (1, False)])
def test_the_mark_is_not_cleared_beside_a_subagent_at_work(home, finished, barred):
    agent = on(home.folder, STRICT)
    on_disk.trust_record(agent, "agent", "earlier")
    with closing(sqlite3.connect(agent.home.state / "state/openclaw.sqlite")) as database, database:
        database.execute("CREATE TABLE subagent_runs (child_session_key, cleanup_completed_at)")
        database.execute("INSERT INTO subagent_runs VALUES ('agent:main:subagent:1', ?)", (finished,))
    assert ("sub-agent" in (agent.preview(Action.REVIEW_AND_TRUST, Depth.FILES).blocker or "")) is barred


def test_a_record_restored_into_a_file_that_no_session_gets_is_not_repaired(home):
    agent = on(home.folder, NEWEST)
    recipes.record_changed(agent)
    agent.configure(contextInjection="never", memory={"search": {"enabled": False}})
    assert agent.repair(Action.RESTORE_RECORD, Depth.FILES).outcome is Outcome.NOT_REPAIRED


@pytest.mark.parametrize(
    ("recorded", "now", "said"),
    [
        (MEMORY, MEMORY + PROMOTED, "It was dreaming"),
        (MEMORY.rstrip(), MEMORY + PROMOTED * 3, "It was dreaming"),
        (MEMORY + PROMOTED, MEMORY + PROMOTED + "- By hand.\n", "may be the cause"),
        (MEMORY, MEMORY + "- By hand.\n", None),
    ],
    ids=["one night", "three nights", "an old mark", "no mark"],
)
def test_dreaming_is_blamed_as_far_as_its_mark_shows(home, recorded, now, said):
    agent = on(home.folder, NEWEST)
    agent.write("MEMORY.md", now)
    on_disk.trust_record(on_disk.index(agent), "agent", recorded)
    report = look(agent)
    assert states(report) == {"bootstrap": State.TRUST_AT_RISK}
    assert (said or "Edited since") in told(report)
    assert ("will happen again" in told(report)) == bool(said)
    assert (Action.STOP_DREAMING in offered(report)) == bool(said)


@pytest.mark.parametrize(
    ("release", "chosen", "recurs"),
    [
        (NEWEST, {"enabled": False}, False),
        (NEWEST, {"phases": {"deep": {"enabled": False}}}, False),
        (NEWEST, {"phases": {"deep": {"limit": 0}}}, False),
        (STRICT, {}, False),
        (STRICT, {"enabled": True}, True),
    ],
)
def test_only_dreaming_that_is_on_is_offered_to_be_stopped(home, release, chosen, recurs):
    agent = on(home.folder, release)
    dreaming(agent, **chosen)
    agent.write("MEMORY.md", MEMORY + PROMOTED)
    on_disk.trust_record(on_disk.index(agent), "agent", MEMORY)
    report = look(agent)
    assert "It was dreaming" in told(report)
    assert (Action.STOP_DREAMING in offered(report)) is recurs


def test_stopping_dreaming_says_whom_it_affects_and_has_the_additions_read(home):
    agent = on(home.folder, NEWEST)
    agent.write("MEMORY.md", MEMORY + PROMOTED)
    on_disk.trust_record(on_disk.index(agent), "agent", MEMORY)
    _before, plan = plan_of(agent, Action.STOP_DREAMING, Depth.FILES)
    assert "dreaming.enabled from OpenClaw’s default to false" in plan.steps[0].label
    assert "every agent" in " ".join(plan.notes)
    assert [(review.text, review.trusted_now) for review in plan.reviews] == [(MEMORY + PROMOTED, False)]


def test_a_workspace_spelt_in_another_case_finds_its_record_where_the_disk_ignores_case(home, monkeypatch):
    """Such a disk cannot be mounted here, so only its way of finding a name is imitated."""
    agent = on(home.folder, NEWEST)
    on_disk.trust_record(agent, "untrusted", MEMORY)
    resolved, spelt = agent.services.agent(agent.target), home.folder / ".OpenClaw/Workspace"
    assert read_workspace_state(resolved, spelt).records == {}

    def stat(path, real=os.stat, **options):
        return real(str(path).replace(".OpenClaw", ".openclaw").replace("Workspace", "workspace"), **options)

    monkeypatch.setattr(os, "stat", stat)
    assert read_workspace_state(resolved, spelt).records["MEMORY.md"].untrusted


def _another_folder(agent):
    other = agent.workspace.with_name("workspace-old")
    for name in ("MEMORY.md", "USER.md"):
        write(other / name, "- From the other folder.\n")
    agent.memory.unlink()


def _record_in_a_note(agent):
    recipes.track(agent, path="memory/decisions.md")


# Each with a repair that it must lead to editing a guarded file, so that the test cannot pass idly.
EDITING = [
    (recipes.missing, Action.CREATE_MEMORY),
    (recipes.misnamed, Action.RESTORE_MEMORY),
    (recipes.symlink, Action.REPLACE_ALIAS),
    (recipes.folder, Action.REPLACE_ALIAS),
    (recipes.windows_1252, Action.CONVERT_TEXT),
    (recipes.record_changed, Action.RESTORE_RECORD),
    (recipes.record_changed, Action.RETIRE_RECORD),
    (recipes.track, Action.RENEW_RECORD),
    (recipes.track, Action.SAVE_RECORD),
    (_record_in_a_note, Action.MOVE_RECORD),
    (recipes.truncated, Action.CURATE_MEMORY),
    (_another_folder, Action.MIGRATE_WORKSPACE),
]


def _plans(agent):
    """Of every planner, whether or not the lights would offer it."""
    before = report_of(agent, Depth.FILES)
    choices = Choices(
        record_id=before.records[0].tracked.id if before.records else None,
        resolutions={"USER.md": Resolution.TAKE_THERE},
    )
    for action, spec in SPECS.items():
        with suppress(Refused, CheckUnavailable):
            planner = Planner(AgentSnapshot(agent.services, agent.target), before, choices)
            yield finish(planner, action, spec.planner(planner))


@pytest.mark.parametrize(("recipe", "editing"), EDITING)
@settings(max_examples=8)
@given(
    release=st.sampled_from([STRICT, NEWEST, UNREAD]),
    name=st.sampled_from(["MEMORY.md", "USER.md"]),
    origin=st.sampled_from(["agent", "untrusted"]),
    edited_since=st.booleans(),
)
def test_no_plan_writes_a_guarded_file_past_its_record(recipe, editing, release, name, origin, edited_since):
    with durable_folder() as folder:
        agent = on(folder, release)
        agent.write("USER.md", "Likes tea.\n")
        recipe(agent)
        path = agent.workspace / name
        recorded = path.read_text(errors="replace") if path.is_file() and not edited_since else "earlier"
        on_disk.trust_record(agent, origin, recorded, name)
        edits = set()
        for plan in _plans(agent):
            written = {}
            for step in plan.steps:
                if isinstance(step, ChangeFile) and isinstance(step.after, Regular):
                    written[step.path] = step
                    edits.add((plan.action, step.path))
                elif isinstance(step, ClearTrust):
                    text = step.file.content.decode("utf-8", "replace")
                    if text not in [each.text for each in plan.reviews]:
                        # Only lines that were trusted, or Memlight's pointer, go unread.
                        assert origin == "agent" and not edited_since
                        new = set(text.split("\n")) - set(recorded.split("\n"))
                        assert all("memory search finds them" in line for line in new if line), plan.action
                    assert step.path not in written or written.pop(step.path).after == step.file
            if plan.blocker:
                continue
            if step := written.get(path):
                assert (origin, step.after.content.decode("utf-8", "replace")) == ("agent", recorded), (
                    plan.action
                )
            for step in map(written.get, (agent.memory, agent.workspace / "USER.md")):
                if release == UNREAD and step and isinstance(step.before, Regular):
                    assert step.before.content == step.after.content, plan.action
        assert (editing, agent.memory) in edits
