import pytest

from memlight.model.catalogue import REASONS, STATES
from memlight.model.vocabulary import Action, Depth, Layer, Light, Reason, State
from memlight.ui.looks import Shape
from memlight.ui.moves import Errand, Repair, main_move
from memlight.ui.wording import shape_of, verdict_of, word_of
from tests.ui.values import report

RUNTIME, SESSION = Depth.RUNTIME, Depth.SESSION
SEARCH_REPAIRS = {Layer.SEARCH: (Action.ENABLE_SEARCH,)}


@pytest.mark.parametrize(
    ("given", "move"),
    [
        (report(State.BOOTSTRAP_TRUNCATED, State.SEARCH_STALE), Repair(Action.RAISE_BUDGET)),
        (report(State.SEARCH_STALE, unknown={Layer.SEARCH: Reason.OPENCLAW_NOT_FOUND}), Errand.FIND_PROGRAM),
        (report(), Errand.ASK),
        (report(depth=RUNTIME), Errand.TEST_SESSION),
        (report(depth=SESSION), Errand.CHECK_AGAIN),
        (report(State.TRUST_AT_RISK), Errand.ASK),
        (report(State.TRUST_AT_RISK, depth=RUNTIME), Errand.TEST_SESSION),
        (report(State.TRUST_AT_RISK, depth=SESSION), Repair(Action.REVIEW_AND_TRUST)),
        (report(depth=SESSION, unknown={Layer.SEARCH: Reason.OUT_OF_DATE}), Errand.ASK),
        (report(depth=SESSION, unknown={Layer.DECISION: Reason.OUT_OF_DATE}), Errand.TEST_SESSION),
        (report(depth=RUNTIME, unknown={Layer.SEARCH: Reason.TOKEN_NEEDED}), Errand.ENTER_TOKEN),
        (report(unknown={Layer.SEARCH: Reason.OPENCLAW_NOT_FOUND}), Errand.FIND_PROGRAM),
        (report(unknown={Layer.WORKSPACE: Reason.CONFIG_UNREADABLE}), Errand.CHECK_AGAIN),
        (
            report(depth=RUNTIME, unknown={Layer.SEARCH: Reason.SEARCH_OFF}, actions=SEARCH_REPAIRS),
            Repair(Action.ENABLE_SEARCH),
        ),
        (
            report(depth=RUNTIME, unknown={Layer.SEARCH: Reason.PROVIDER_DOWN}, actions=SEARCH_REPAIRS),
            Errand.ASK,
        ),
        (report(State.CONTINUITY_FAILED, depth=SESSION, actions={Layer.DECISION: ()}), Errand.TEST_SESSION),
    ],
)
def test_the_main_button(given, move):
    assert main_move(given) == move


@pytest.mark.parametrize("reason", REASONS)
def test_the_verdict_is_never_green_beside_an_unknown(reason):
    diagnosis = report(depth=SESSION, unknown={Layer.INDEX: reason}).diagnosis
    assert verdict_of(diagnosis).shape is (Shape.WAITING if REASONS[reason].calm else Shape.UNKNOWN)


@pytest.mark.parametrize(
    "state", [state for state, entry in STATES.items() if entry.light is not Light.UNKNOWN]
)
def test_the_verdict_names_the_state(state):
    assert verdict_of(report(state, depth=SESSION).diagnosis).sentence == STATES[state].title


def test_prediction_observation_unchecked_and_failed_check_all_look_different():
    findings = [
        report().diagnosis[Layer.FILE],
        report(depth=RUNTIME).diagnosis[Layer.FILE],
        report().diagnosis[Layer.SEARCH],
        report(unknown={Layer.SEARCH: Reason.TIMED_OUT}).diagnosis[Layer.SEARCH],
    ]
    assert len(set(map(shape_of, findings))) == 4
    assert [word_of(finding) for finding in findings[2:]] == ["Not checked yet", "Could not check"]
