import pytest

from memlight.api.next_steps import Repair, UiCommand
from memlight.cli.checks import exit_code
from memlight.model.catalogue import REASONS, STATES
from memlight.model.vocabulary import Action, Depth, Layer, Light, Reason, State
from memlight.ui.wording.findings import shape_of, word_of
from memlight.ui.wording.headline import standing_of
from memlight.ui.wording.looks import Shape
from tests.support.window.values import report

RUNTIME, SESSION = Depth.RUNTIME, Depth.SESSION
RAISE = {Layer.BOOTSTRAP: (Action.RAISE_BUDGET,)}
SEARCH_REPAIRS = {Layer.SEARCH: (Action.ENABLE_SEARCH,)}


@pytest.mark.parametrize(
    ("given", "move"),
    [
        (report(State.BOOTSTRAP_TRUNCATED, State.SEARCH_STALE), Repair(Action.RAISE_BUDGET)),
        (
            report(State.SEARCH_STALE, unknown={Layer.SEARCH: Reason.OPENCLAW_NOT_FOUND}),
            UiCommand.FIND_PROGRAM,
        ),
        (report(), UiCommand.ASK),
        (report(depth=RUNTIME), UiCommand.TEST_SESSION),
        (report(depth=SESSION), UiCommand.CHECK_AGAIN),
        (report(State.TRUST_AT_RISK), Repair(Action.REVIEW_AND_TRUST)),
        (report(State.TRUST_AT_RISK, depth=SESSION), Repair(Action.REVIEW_AND_TRUST)),
        (report(depth=SESSION, unknown={Layer.SEARCH: Reason.OUT_OF_DATE}), UiCommand.ASK),
        (report(depth=SESSION, unknown={Layer.DECISION: Reason.OUT_OF_DATE}), UiCommand.TEST_SESSION),
        (report(depth=RUNTIME, unknown={Layer.SEARCH: Reason.TOKEN_NEEDED}), UiCommand.ENTER_TOKEN),
        (report(unknown={Layer.SEARCH: Reason.OPENCLAW_NOT_FOUND}), UiCommand.FIND_PROGRAM),
        (report(unknown={Layer.WORKSPACE: Reason.CONFIG_UNREADABLE}), UiCommand.CHECK_AGAIN),
        (
            report(depth=RUNTIME, unknown={Layer.SEARCH: Reason.SEARCH_OFF}, actions=SEARCH_REPAIRS),
            Repair(Action.ENABLE_SEARCH),
        ),
        (
            report(depth=RUNTIME, unknown={Layer.SEARCH: Reason.PROVIDER_DOWN}, actions=SEARCH_REPAIRS),
            UiCommand.ASK,
        ),
        (
            report(State.CONTINUITY_FAILED, depth=SESSION, actions={Layer.DECISION: ()}),
            UiCommand.TEST_SESSION,
        ),
        (report(State.SCOPE_LEAK), UiCommand.CHECK_AGAIN),
        (report(State.SCOPE_LEAK, depth=SESSION), UiCommand.ASK),
        (report(State.SCOPE_LEAK, State.BOOTSTRAP_TRUNCATED, actions=RAISE), Repair(Action.RAISE_BUDGET)),
        (report(State.NOT_STARTED), UiCommand.CHECK_AGAIN),
        (report(depth=RUNTIME, unknown={Layer.SEARCH: Reason.NOTHING_YET}), UiCommand.CHECK_AGAIN),
        (
            report(unknown={Layer.WORKSPACE: Reason.RUNS_ELSEWHERE, Layer.SEARCH: Reason.OPENCLAW_NOT_FOUND}),
            UiCommand.ADD_MACHINE,
        ),
        (report(unknown={Layer.WORKSPACE: Reason.SETTING_NOT_UNDERSTOOD}), UiCommand.CHECK_AGAIN),
        (report(unknown={Layer.INDEX: Reason.DISK_FULL}), UiCommand.CHECK_AGAIN),
        (report(depth=RUNTIME, unknown={Layer.SEARCH: Reason.DISK_FULL}), UiCommand.ASK),
    ],
)
def test_the_main_button(given, move):
    assert given.next_step == move


def test_while_a_save_is_being_indexed_the_verdict_stays_but_claims_no_proof():
    verdict = standing_of(report(depth=SESSION, unknown={Layer.INDEX: Reason.INDEXING}).diagnosis)
    assert verdict.shape is Shape.PASS_PREDICTED and "taking in the latest save" in verdict.explanation


@pytest.mark.parametrize("reason", [each for each in REASONS if each is not Reason.INDEXING])
def test_the_verdict_is_never_green_beside_an_unknown(reason):
    diagnosis = report(depth=SESSION, unknown={Layer.INDEX: reason}).diagnosis
    assert standing_of(diagnosis).shape is (Shape.WAITING if REASONS[reason].calm else Shape.UNKNOWN)


@pytest.mark.parametrize(
    "state", [state for state, entry in STATES.items() if entry.light is not Light.UNKNOWN]
)
def test_the_verdict_names_the_state(state):
    assert standing_of(report(state, depth=SESSION).diagnosis).sentence == STATES[state].title


def test_prediction_observation_unchecked_and_failed_check_all_look_different():
    findings = [
        report().diagnosis[Layer.FILE],
        report(depth=RUNTIME).diagnosis[Layer.FILE],
        report().diagnosis[Layer.SEARCH],
        report(unknown={Layer.SEARCH: Reason.TIMED_OUT}).diagnosis[Layer.SEARCH],
    ]
    assert len(set(map(shape_of, findings))) == 4
    assert [word_of(finding) for finding in findings[2:]] == ["Not checked yet", "Could not check"]


def test_the_failure_after_a_leak_leads():
    diagnosis = report(State.SCOPE_LEAK, State.BOOTSTRAP_TRUNCATED).diagnosis
    assert standing_of(diagnosis).sentence == STATES[State.BOOTSTRAP_TRUNCATED].title


def test_a_new_agent_is_calm():
    diagnosis = report(State.NOT_STARTED).diagnosis
    assert standing_of(diagnosis)[:2] == (Shape.WAITING, "Nothing to check yet")
    assert word_of(diagnosis[Layer.FILE]) == "Nothing yet"


def test_the_verdict_the_tray_and_the_exit_code_go_by_one_order():
    failed_check = {Layer.INDEX: Reason.TIMED_OUT}
    worst_first = [
        report(State.BOOTSTRAP_TRUNCATED, unknown=failed_check).diagnosis,
        report(State.TRUST_AT_RISK, unknown=failed_check).diagnosis,
        report(State.TRUST_AT_RISK).diagnosis,
        report().diagnosis,
        report(depth=SESSION).diagnosis,
    ]
    verdicts = list(map(standing_of, worst_first))
    assert [each.shape for each in verdicts] == ["fail", "unknown", "warn", "waiting", "pass"]
    assert [each.rank for each in verdicts] == sorted({each.rank for each in verdicts})
    assert list(map(exit_code, worst_first)) == [2, 3, 1, 0, 0]
