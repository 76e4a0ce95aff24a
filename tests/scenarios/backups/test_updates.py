"""The forecast of an update, and what is told after it, as far as the files show."""

import pytest

from memlight.api.updates import DismissUpdate, ForecastUpdate, ReviewUpdate
from memlight.model.vocabulary import Action, Depth
from memlight.model.work import Refused
from tests.support import recipes
from tests.support.backups import CAMERA, long_profile, memlight, noted
from tests.support.live import tree
from tests.support.openclaw import on_disk
from tests.support.openclaw.install import NEWEST


def updated(agent):
    """What a check can see of an update: the program, the search settings in their new place, a new index."""
    home = agent.home
    home.release, search = NEWEST, home.config["agents"]["defaults"].pop("memorySearch")
    on_disk.npm_install(home.folder)
    home.configure({"memory": {"search": search}})
    return on_disk.index(agent)


def without_old_notes(agent):
    for note in agent.workspace.glob("memory/2*.md"):
        note.unlink()
    return on_disk.index(agent)


def test_the_forecast_names_each_loss_and_records_nothing(old):
    old.write("USER.md", long_profile())
    old.write("TOOLS.md", f"- {CAMERA}\n")
    old.check(Depth.FILES)
    kept = tree(old.services.store.data_dir)
    found = old.ask(ForecastUpdate(old.target))
    assert found.is_harmless is False and "4,000" in found.losses[1] and "fade" in found.losses[2]
    assert {each.path for each in found.passages} == {"USER.md"} and "into AGENTS.md" in found.others[0]
    assert [each.action for each in found.repairs] == [Action.KEEP_ARRIVING, Action.KEEP_NOTES_FINDABLE]
    receipt = memlight(old.home, "check", "--as-release", NEWEST, "--json", code=1)
    assert (receipt["forecast"], receipt["release"]) == (True, NEWEST)
    assert [x["state"] for x in receipt["layers"][4:7]] == [
        "BOOTSTRAP_PARTIAL",
        "NOTES_IGNORED",
        "NOTES_FADED",
    ]
    assert tree(old.services.store.data_dir) == kept


def test_the_repairs_beforehand_leave_nothing_to_lose(old):
    old.write("USER.md", long_profile())
    for repair in old.ask(ForecastUpdate(old.target)).repairs:
        old.repair(repair.action, Depth.FILES, release=repair.choices.release)
    assert old.ask(ForecastUpdate(old.target)).is_harmless
    assert (old.workspace / "USER.md").read_text() == long_profile() and noted(160) in old.memory.read_text()


def test_tool_notes_that_overfill_the_rules_get_room(old):
    old.write("AGENTS.md", "# Rules\n\n" + recipes.long_memory(6))
    old.write("TOOLS.md", long_profile(150))
    assert old.ask(ForecastUpdate(old.target)).passages
    preview = old.preview(Action.KEEP_ARRIVING, Depth.FILES, release=NEWEST)
    assert "bootstrapMaxChars" in preview.steps[0].label and not any("no longer" in x for x in preview.notes)


@pytest.mark.parametrize(
    ("release", "cause"), [("2031.1.1", "does not know"), ("soon", "does not know"), ("2026.3.24", "older")]
)
def test_a_release_that_is_not_a_known_newer_one_is_refused(old, release, cause):
    assert cause in memlight(old.home, "check", "--as-release", release, code=3)


def test_the_newest_release_has_no_forecast(old):
    with pytest.raises(Refused, match="knows no newer"):
        updated(old).ask(ForecastUpdate(old.target))


def test_a_harmless_update_is_told_once(old):
    assert not without_old_notes(old).check(Depth.FILES).was_updated
    assert updated(old).check(Depth.FILES).was_updated
    assert "all that reached main before still does" in memlight(old.home, "check")
    assert "updated" not in memlight(old.home, "check")


def test_after_an_update_the_passages_are_named_and_repaired(old):
    old.write("USER.md", long_profile())
    without_old_notes(old).check(Depth.FILES)
    forecast = old.ask(ForecastUpdate(old.target))
    found = updated(old).ask(ReviewUpdate(old.target))
    assert (found.is_harmless, found.passages) == (False, forecast.passages)
    old.ask(DismissUpdate(old.target))
    old.repair(found.repairs[0].action, Depth.FILES)
    assert (
        on_disk.index(old).ask(ReviewUpdate(old.target)).is_harmless
        and not old.check(Depth.FILES).was_updated
    )


def test_an_update_that_breaks_the_index_or_is_half_done_is_not_called_harmless(old):
    without_old_notes(old).check(Depth.FILES)
    on_disk.npm_install(old.home.folder)
    assert not old.check(Depth.FILES).was_updated, "the settings are still in their old form"
    on_disk.index(updated(old), model="another")
    found = old.ask(ReviewUpdate(old.target))
    assert found.is_harmless is False and found.repairs[0].action in (Action.SYNC_INDEX, Action.REBUILD_INDEX)


@pytest.mark.parametrize("name", ["USER.md", "TOOLS.md", "SOUL.md", "MEMORY.md", "memory/harbour.md"])
def test_text_that_went_with_the_update_is_not_called_harmless(old, name):
    file = without_old_notes(old).write(name, long_profile(30))
    on_disk.index(old).check(Depth.FILES)
    file.write_text(long_profile(29)) if name == "MEMORY.md" else file.unlink()
    found = updated(old).ask(ReviewUpdate(old.target))
    assert not found.is_harmless and "There is less in" in found.others[0]
