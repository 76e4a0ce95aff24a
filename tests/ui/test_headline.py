"""Over the whole catalogue: the headline, its sentence and its button agree, and name the real next step."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from msgspec import structs
from PySide6.QtWidgets import QLabel, QWidget

from memlight.api.next_steps import Repair, UiCommand
from memlight.model import evidence as e
from memlight.model.actions import ACTIONS, may_lead
from memlight.model.catalogue import LAYERS, REASONS, STATES
from memlight.model.classify import classify
from memlight.model.vocabulary import Confidence, Depth, Layer, Light, Reason, Route, State
from memlight.ui.health.agent_page import AgentPage
from memlight.ui.repair.comparison import comparison
from memlight.ui.state.agent import AgentState
from memlight.ui.widgets.theme import Theme
from memlight.ui.wording.findings import moment, provenance, title_of
from memlight.ui.wording.headline import is_needed, verdict_of
from memlight.ui.wording.looks import Shape
from tests.support.window.values import REPAIRED_BY, report

TROUBLES = [state for state, entry in STATES.items() if entry.light in (Light.FAIL, Light.WARN)]
# The words with which a sentence asks for each button.
ASKS_FOR = {
    "Check": "check again|press check",
    "Show what is unsaved": "look at what is unsaved",
    "Enter the token…": "enter the token",
    "Add its machine…": "add its machine",
    "Find the OpenClaw program…": "where the program is",
}
# Nothing in Memlight helps, so no button may be blue.
BEYOND_MEMLIGHT = (Reason.OTHER_PLUGIN, Reason.OTHER_RUNTIME)


def assert_they_agree(given):
    sentence, button = verdict_of(given).explanation, title_of(given.next_step)
    asked_for = [title for title, words in ASKS_FOR.items() if re.search(words, sentence.lower())]
    if isinstance(given.next_step, Repair):
        entry = ACTIONS[given.next_step.action]
        assert (button, asked_for) == (f"{entry.title}…", [])
        assert sentence.endswith(entry.explanation)
    elif given.next_step is UiCommand.TEST_SESSION:
        assert button == "Ask the agent…" and sentence.endswith("that means asking the agent.")
    else:
        assert asked_for == [button], sentence


@pytest.mark.parametrize("depth", Depth)
@pytest.mark.parametrize("state", TROUBLES)
def test_the_blue_button_is_the_fix_for_each_state(state, depth):
    entry = STATES[state]
    for offered in (*((action,) for action in entry.actions), ()):
        given = report(state, depth=depth, actions={entry.layer: offered})
        assert verdict_of(given).sentence == entry.title
        assert is_needed(given)
        assert_they_agree(given)
        if offered and may_lead(offered[0]):
            assert given.next_step == Repair(offered[0])


@pytest.mark.parametrize("depth", Depth)
@pytest.mark.parametrize("reason", [each for each in Reason if each is not Reason.EARLIER_LAYER])
def test_the_button_is_the_step_that_each_reason_names(reason, depth):
    offered = {Layer.BOOTSTRAP: (REPAIRED_BY[reason],)} if reason in REPAIRED_BY else {}
    given = report(
        depth=Depth.SESSION if reason in BEYOND_MEMLIGHT else depth,
        unknown={Layer.BOOTSTRAP: reason},
        actions=offered,
    )
    if depth is Depth.FILES and reason is Reason.NOTHING_YET:
        assert given.next_step is UiCommand.ASK  # for the lights below it
    elif reason in BEYOND_MEMLIGHT:
        assert not is_needed(given)
    else:
        assert_they_agree(given)
    if not REASONS[reason].calm:
        assert verdict_of(given).sentence + "." == REASONS[reason].why


@pytest.mark.parametrize("reason", [each for each in Reason if not REASONS[each].calm])
@pytest.mark.parametrize("state", TROUBLES)
def test_they_agree_where_a_state_meets_a_check_that_failed(state, reason):
    layer = Layer.BOOTSTRAP if STATES[state].layer is Layer.SEARCH else Layer.SEARCH
    offered = {layer: (REPAIRED_BY[reason],)} if reason in REPAIRED_BY else {}
    assert_they_agree(report(state, depth=Depth.RUNTIME, unknown={layer: reason}, actions=offered))


def test_a_trust_warning_leads_to_the_review():
    assert title_of(report(State.TRUST_AT_RISK).next_step) == "Review and trust…"


def test_a_test_that_cannot_be_made_names_its_own_cause():
    cause = "Talk to the agent once."
    given = report(depth=Depth.SESSION, unknown={Layer.DECISION: Reason.NO_SAFE_PROBE}, sentences=(cause,))
    assert verdict_of(given).explanation.startswith(f"{cause} After that, check again.")
    assert (given.next_step, title_of(given.next_step)) == (UiCommand.TEST_SESSION, "Ask the agent…")


@pytest.mark.parametrize("layer", [Layer.BOOTSTRAP, Layer.INDEX, Layer.SEARCH, Layer.DECISION])
def test_no_light_waits_for_an_earlier_one_that_is_fine(layer):
    now = datetime.now(UTC)
    kinds = (e.WorkspaceEvidence, e.FileEvidence, e.WriteEvidence, e.ScopeEvidence, e.BootstrapEvidence)
    seen = e.Evidence(
        *(kind(at=now) for kind in (*kinds, e.IndexEvidence)),
        e.SearchEvidence(at=now, found=1),
        e.DecisionEvidence(at=now, right=1),
    )
    waiting = structs.replace(seen, **{layer.value: e.Unknown(at=now, reason=Reason.EARLIER_LAYER)})
    assert classify(waiting)[list(Layer).index(layer)].reason in (Reason.OUT_OF_DATE, Reason.NOTHING_YET)
    broken = structs.replace(waiting, workspace=e.WorkspaceEvidence(at=now, active_workspace_matches=False))
    assert classify(broken)[list(Layer).index(layer)].reason is Reason.EARLIER_LAYER


def changed(given, layers, **fields):
    findings = tuple(
        structs.replace(each, **fields) if each.layer in layers else each for each in given.diagnosis.findings
    )
    return structs.replace(given, diagnosis=structs.replace(given.diagnosis, findings=findings))


def test_the_footer_credits_openclaw_only_with_what_it_answered():
    earlier = changed(report(depth=Depth.RUNTIME), Layer, checked_at=datetime.now(UTC) - timedelta(hours=3))
    assert provenance(earlier.diagnosis) == "Files checked just now. OpenClaw answered 3 hours ago."
    outdated = changed(earlier, Layer, confidence=Confidence.FILES).diagnosis
    assert (outdated.route, provenance(outdated)) == (Route.GATEWAY, "Files checked just now.")


def test_green_says_what_was_proved_and_when_and_needs_no_decision_test():
    then = datetime.now(UTC) - timedelta(days=3)
    given = changed(report(depth=Depth.RUNTIME), [Layer.SEARCH], checked_at=then)
    verdict = verdict_of(given)
    assert (verdict.shape, verdict.word) == (Shape.PASS, "Working")
    assert moment(then) in verdict.explanation and "optional" in verdict.explanation
    assert given.diagnosis.verdict is not State.VERIFIED and not is_needed(given)
    assert verdict_of(report(depth=Depth.SESSION)).word == "Verified"


def test_green_does_not_claim_a_chat_that_was_only_worked_out_from_the_files():
    verdict = verdict_of(changed(report(depth=Depth.RUNTIME), [Layer.BOOTSTRAP], confidence=Confidence.FILES))
    assert verdict.shape is Shape.PASS_PREDICTED and "gets its memory" not in verdict.explanation


def test_the_button_is_drawn_blue_only_while_it_is_a_step_to_take(shown):
    Theme.of_application().choose("light")
    page, agent = shown(AgentPage()), AgentState(report().target, "Ada", "default")
    button = page.findChild(QWidget, "mainButton")
    for given in (report(State.SEARCH_STALE), report(depth=Depth.RUNTIME), report(State.SEARCH_STALE)):
        agent.report = given
        page.show_agent(agent)
        colour = button.grab().toImage().pixelColor(8, button.height() // 2)
        assert (colour.blue() > colour.red() + 60) is is_needed(given)


def test_the_catalogue_has_none_of_our_own_words():
    entries = (*LAYERS.values(), *STATES.values(), *REASONS.values(), *ACTIONS.values())
    texts = [value for entry in entries for value in structs.astuple(entry) if type(value) is str]
    ours = re.compile(r"budget|embedding|session|layer|runtime|provider|canary|probe|bootstrap|inject")
    assert [text for text in texts if ours.search(text.lower())] == []


def test_nothing_is_blue_while_the_files_are_first_read(shown):
    page = shown(AgentPage())
    page.show_agent(AgentState(report().target, "Ada", "default"))
    assert page.findChild(QWidget, "mainButton").property("kind") == "plain"


def test_after_a_repair_a_light_that_still_fails_says_why(shown):
    stale = report(State.SEARCH_STALE)
    said = [each.text() for each in shown(comparison(stale, stale)).findChildren(QLabel)]
    assert said.count(STATES[State.SEARCH_STALE].title + ".") == 2
