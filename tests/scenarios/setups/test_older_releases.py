"""The faults that the files show, on each older release."""

import pytest

from memlight.model.vocabulary import Layer, Reason, State
from tests.support import recipes
from tests.support.live import trouble
from tests.support.openclaw import on_disk
from tests.support.openclaw.older import EARLY, MIDDLE, STRICT

OLDER = (STRICT, MIDDLE, EARLY)
# The releases, the recipe, and the first trouble up to Startup.
STARTUP = [
    (OLDER, recipes.wrong_workspace, State.WRONG_WORKSPACE),
    (OLDER, recipes.missing, State.MISSING_ON_DISK),
    ([STRICT, MIDDLE], recipes.misnamed, State.MISSING_ON_DISK),
    ([EARLY], recipes.misnamed, None),
    (OLDER, recipes.symlink, State.UNSUPPORTED_FILE_TYPE),
    (OLDER, recipes.hard_link, State.UNSUPPORTED_FILE_TYPE),
    (OLDER, recipes.folder, State.UNSUPPORTED_FILE_TYPE),
    (OLDER, recipes.utf16, State.UNREADABLE_TEXT),
    (OLDER, recipes.windows_1252, State.UNREADABLE_TEXT),
    (OLDER, recipes.record_vanished, State.WRITE_MISSING),
    (OLDER, recipes.record_changed, State.WRITE_MISMATCH),
    (OLDER, recipes.cannot_write, State.WORKSPACE_READ_ONLY),
    ([STRICT, MIDDLE], recipes.injection_off, State.BOOTSTRAP_LOAD_FAILURE),
    (OLDER, recipes.too_big, State.BOOTSTRAP_LOAD_FAILURE),
    (OLDER, recipes.truncated, State.BOOTSTRAP_TRUNCATED),
    (OLDER, recipes.truncated_by_total, State.BOOTSTRAP_TRUNCATED),
    (OLDER, recipes.near_limit, State.BOOTSTRAP_NEAR_LIMIT),
    (OLDER, recipes.project_notes, None),
    (OLDER, recipes.long_user_file, None),
]


@pytest.mark.parametrize(
    ("release", "recipe", "state"), [(release, *row) for releases, *row in STARTUP for release in releases]
)
def test_faults_up_to_startup(home, release, recipe, state):
    agent = on_disk.healthy(home.folder, release)
    recipe(agent)
    recipes.search_off(agent)
    assert trouble(on_disk.look(agent))[:1] == ([state] if state else [])


@pytest.mark.parametrize("release", OLDER)
@pytest.mark.parametrize(
    ("recipe", "layer", "state", "reason"),
    [
        (recipes.ignored_notes, Layer.INDEX, State.NOTES_IGNORED, None),
        (recipes.search_off, Layer.SEARCH, State.SEARCH_UNAVAILABLE, Reason.SEARCH_OFF),
        (recipes.search_denied, Layer.SEARCH, State.SEARCH_UNAVAILABLE, Reason.TOOL_DENIED),
    ],
)
def test_faults_of_index_and_search(home, release, recipe, layer, state, reason):
    agent = on_disk.healthy(home.folder, release)
    recipe(agent)
    finding = on_disk.look(agent).diagnosis[layer]
    assert (finding.state, finding.reason) == (state, reason)
