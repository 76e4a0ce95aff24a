"""A folder that was dropped from `extraPaths`, and is still on disk."""

import json
import shutil

import pytest

from memlight.engine.repair.apply.performer import Performer
from memlight.model.actions import may_lead
from memlight.model.steps import SyncIndex
from memlight.model.vocabulary import Action, Depth, Layer, Reason, State
from memlight.model.work import Job, Refused
from tests.support import recipes
from tests.support.homes import write
from tests.support.inside import plan_of
from tests.support.live import offered, told
from tests.support.openclaw import on_disk
from tests.support.openclaw.install import NEWEST
from tests.support.openclaw.older import EARLY, MIDDLE
from tests.support.openclaw.on_disk import look, states

INDEXED = ("../vault/recipes.md", "../vault/family/宛名.md")
CHOICES = [Action.RELIST_FOLDER, Action.DROP_FOLDER]


def with_vault(home, release=NEWEST):
    agent = on_disk.healthy(home.folder, release)
    agent.vault = recipes.searches_a_vault(agent)
    return on_disk.index(agent, *INDEXED)


@pytest.fixture
def ada(home, monkeypatch):
    monkeypatch.setattr(Performer, "validate", lambda *_: None)  # no OpenClaw can run here
    return with_vault(home)


def syncs(plan):
    return any(isinstance(step, SyncIndex) for step in plan.steps)


@pytest.mark.parametrize("release", [NEWEST, MIDDLE, EARLY])
@pytest.mark.parametrize("seen_before", [False, True])
def test_the_folder_is_named_and_the_owner_is_asked(home, release, seen_before):
    agent = with_vault(home, release)
    if seen_before:
        assert states(look(agent)) == {}
    recipes.drops_extra_paths(agent)
    report = look(agent)
    assert states(report) == {"index": Reason.FOLDER_UNLISTED}
    assert f"still on the disk: {agent.vault}. Did you mean that?" in told(report)
    assert "Gone from the disk" not in told(report)
    assert (offered(report), next(filter(may_lead, offered(report)), None)) == (CHOICES, None)


def test_a_folder_that_is_gone_too_is_no_question(ada):
    look(ada)
    recipes.drops_extra_paths(ada)
    shutil.rmtree(ada.vault)
    assert states(report := look(ada)) == {"index": State.SEARCH_STALE}
    assert "Gone from the disk" in told(report)


def test_a_narrower_pattern_is_asked_about_too(ada):
    ada.configure(memory={"search": {"extraPaths": [{"path": str(ada.vault), "pattern": "*.md"}]}})
    assert f"still on the disk: {ada.vault / 'family'}." in told(look(ada))


def test_no_repair_syncs_until_the_owner_has_chosen(ada):
    recipes.drops_extra_paths(ada)
    for action in (Action.SYNC_INDEX, Action.REBUILD_INDEX):
        with pytest.raises(Refused):
            ada.preview(action, Depth.FILES)
    _, plan = plan_of(ada, Action.REMEMBER, Depth.FILES, text="The safe is in the cellar.")
    assert not syncs(plan)
    assert any("until you say" in note for note in plan.notes)
    performer = Performer(ada.services, ada.target)
    performer(SyncIndex("As planned before the folder was dropped", True), Job())
    assert ["until you say" in notice for notice in performer.notices] == [True]
    assert all(syncs(plan_of(ada, action, Depth.FILES)[1]) for action in CHOICES)


def test_each_folder_needs_its_own_answer(ada):
    letters = write(ada.vault.with_name("letters") / "ines.md", "Inês moved to Porto.\n").parent
    recipes.drops_extra_paths(on_disk.index(ada, *INDEXED, "../letters/ines.md"))
    assert not syncs(ada.preview(Action.DROP_FOLDER, Depth.FILES, many=frozenset({str(letters)})))
    result = ada.repair(Action.DROP_FOLDER, Depth.FILES, many=frozenset({str(letters)}))
    assert f"still on the disk: {ada.vault}." in told(result.after)


@pytest.mark.parametrize("checked", ["while it was listed", "only after the drop"])
def test_the_question_outlasts_a_rebuild_by_openclaw(ada, checked):
    if checked == "only after the drop":
        recipes.drops_extra_paths(ada)
    look(ada)
    recipes.drops_extra_paths(ada)
    on_disk.index(ada)
    for _again in range(2):
        finding = look(ada).diagnosis[Layer.INDEX]
        assert (finding.state, finding.reason) == (State.NOTES_IGNORED, Reason.FOLDER_UNLISTED)


def test_the_folder_returns_with_its_pattern(ada):
    entry = {"path": str(ada.vault), "pattern": "**/*.md"}
    look(ada.configure(memory={"search": {"extraPaths": [entry]}}))
    recipes.drops_extra_paths(ada)
    assert states(ada.repair(Action.RELIST_FOLDER, Depth.FILES).after) == {}
    written = json.loads(ada.home.config_path.read_text())
    assert written["agents"]["entries"]["main"]["memory"]["search"]["extraPaths"] == [entry]


def test_an_answer_holds_for_one_drop(ada):
    look(ada)
    recipes.drops_extra_paths(ada)
    ada.repair(Action.DROP_FOLDER, Depth.FILES)
    assert next(filter(may_lead, offered(look(ada))), None) is Action.SYNC_INDEX
    assert states(look(on_disk.index(ada))) == {}
    recipes.searches_a_vault(ada)
    look(ada)
    recipes.drops_extra_paths(ada)
    assert states(look(ada)) == {"index": Reason.FOLDER_UNLISTED}
