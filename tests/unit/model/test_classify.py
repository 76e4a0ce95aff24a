"""The classifier, on evidence that holds no content."""

from datetime import UTC, datetime
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

from memlight.model import evidence as e
from memlight.model.classify import classify
from memlight.model.findings import Diagnosis
from memlight.model.vocabulary import Depth, Layer, Light, Reason, State

AT = datetime(2026, 9, 6, tzinfo=UTC)
GOOD = e.Evidence(
    e.WorkspaceEvidence(at=AT),
    e.FileEvidence(at=AT),
    e.WriteEvidence(at=AT, read_back=1),
    e.ScopeEvidence(at=AT),
    e.BootstrapEvidence(at=AT, raw_chars=100, injected_chars=100, limit_chars=1000),
    e.IndexEvidence(at=AT, files=2),
    e.SearchEvidence(at=AT, found=1),
    e.DecisionEvidence(at=AT, right=2),
)
NOT_LOADED = {"status": e.Injection.NOT_LOADED}
CASES = {
    State.WRONG_WORKSPACE: ("workspace", "fail", {"active_workspace_matches": False}),
    State.STORAGE_NOT_DURABLE: ("workspace", "warn", {"durable": False}),
    State.MISSING_ON_DISK: ("file", "fail", {"file_exists": False}),
    State.UNSUPPORTED_FILE_TYPE: ("file", "fail", {"regular_file": False}),
    State.UNREADABLE_TEXT: ("file", "fail", {"plain_utf8": False}),
    State.MEMORY_LOST: ("file", "fail", {"lost_chars": 900}),
    State.NOT_STARTED: ("file", "not_applicable", {"file_exists": False, "new_agent": True}),
    State.OPEN_TO_STRANGERS: ("scope", "warn", {"open_to_strangers": True}),
    State.SEARCHABLE_IN_GROUPS: ("scope", "warn", {"searching_groups": 1}),
    State.WRITE_MISSING: ("write", "fail", {"missing": 1}),
    State.WRITE_MISMATCH: ("write", "fail", {"changed": 1}),
    State.WRITE_FAILING: ("write", "warn", {"failed_saves": 1}),
    State.WORKSPACE_READ_ONLY: ("write", "warn", {"writable": False}),
    State.SCOPE_LEAK: ("scope", "fail", {"shared_session_receives": True}),
    State.SCOPE_EXCLUDED: ("scope", "not_applicable", {"private_session": False}),
    State.BOOTSTRAP_UNTRUSTED: ("bootstrap", "fail", NOT_LOADED | {"trust": e.Trust.UNTRUSTED}),
    State.BOOTSTRAP_LOAD_FAILURE: ("bootstrap", "fail", NOT_LOADED),
    State.BOOTSTRAP_TRUNCATED: ("bootstrap", "fail", {"status": e.Injection.TRUNCATED}),
    State.TRUST_AT_RISK: ("bootstrap", "warn", {"trust": e.Trust.AT_RISK}),
    State.BOOTSTRAP_PARTIAL: ("bootstrap", "warn", {"filtered_lines": 1}),
    State.BOOTSTRAP_NEAR_LIMIT: ("bootstrap", "warn", {"raw_chars": 900}),
    State.INDEX_INVALID: ("index", "fail", {"valid": False}),
    State.SEARCH_STALE: ("index", "fail", {"stale_files": 1}),
    State.NOTES_IGNORED: ("index", "warn", {"ignored_files": 1}),
    State.NOTES_GARBLED: ("index", "warn", {"garbled_files": 1}),
    State.PLUGIN_NOT_ALLOWED: ("search", "warn", {"plugin_not_allowed": True}),
    State.SEARCH_UNAVAILABLE: ("search", "unknown", {"unavailable": Reason.PROVIDER_DOWN}),
    State.RETRIEVAL_MISS: ("search", "fail", {"missed": 1}),
    State.WRONG_ANCHOR: ("search", "fail", {"misplaced": 1}),
    State.NOTES_FADED: ("search", "warn", {"notes_faded": True}),
    State.KEYWORD_ONLY: ("search", "warn", {"keyword_fallback": True}),
    State.CONTINUITY_FAILED: ("decision", "fail", {"wrong": 1}),
    State.RESTART_UNVERIFIED: ("decision", "unknown", {"unanswered": Reason.PROVIDER_DOWN}),
    State.APPROVAL_EXPIRED: ("decision", "warn", {"expired_records": 1}),
}
FAILURES = [state for state, (_layer, light, _facts) in CASES.items() if light == "fail"]


def diagnose(*faults, **layers):
    """A layer's value is the facts to change, or the reason why it is unknown."""
    evidence = GOOD
    for layer, facts in (*(CASES[state][::2] for state in reversed(faults)), *layers.items()):
        seen = getattr(evidence, layer)
        seen = e.Unknown(at=AT, reason=facts) if isinstance(facts, Reason) else structs.replace(seen, **facts)
        evidence = structs.replace(evidence, **{layer: seen})
    return Diagnosis(classify(evidence), Depth.SESSION, AT)


def test_the_table_leaves_no_state_out():
    assert {*CASES, State.OK, State.UNKNOWN, State.VERIFIED} == set(State)


def test_good_evidence_everywhere_is_verified():
    assert diagnose().verdict is State.VERIFIED
    assert {(finding.light, finding.state) for finding in diagnose().findings} == {(Light.PASS, State.OK)}


@pytest.mark.parametrize("state", CASES)
def test_each_state_has_its_layer_light_and_verdict(state):
    layer, light, _facts = CASES[state]
    diagnosis = diagnose(state)
    assert (diagnosis[Layer(layer)].state, diagnosis[Layer(layer)].light) == (state, light)
    assert diagnosis.verdict is (State.VERIFIED if light == "warn" or state is State.NOT_STARTED else state)
    assert [each.layer for each in diagnosis.findings if each.light in ("fail", "warn")] in ([], [layer])


def test_of_two_failures_the_earlier_is_the_verdict():
    for earlier, later in combinations(FAILURES, 2):
        assert diagnose(earlier, later).verdict is earlier


def test_a_failure_outranks_any_warning_and_any_earlier_unknown():
    for failure in FAILURES:
        for warning in (state for state in CASES if CASES[state][1] == "warn"):
            assert diagnose(failure, warning).verdict is failure
    assert diagnose(State.SEARCH_STALE, workspace=Reason.TIMED_OUT).verdict is State.SEARCH_STALE


def test_a_later_layer_still_shows_its_own_fault():
    assert diagnose(State.MISSING_ON_DISK, State.SEARCH_STALE)[Layer.INDEX].state is State.SEARCH_STALE


def test_one_cause_is_reported_once():
    startup = diagnose(State.MISSING_ON_DISK, State.BOOTSTRAP_LOAD_FAILURE)[Layer.BOOTSTRAP]
    assert (startup.light, startup.reason) == (Light.UNKNOWN, Reason.EARLIER_LAYER)


@pytest.mark.parametrize("index", [{"stale_files": 1}, {"pending_files": 1}, Reason.INDEX_UNREADABLE])
def test_an_empty_result_from_a_doubtful_index_is_no_miss(index):
    assert diagnose(State.RETRIEVAL_MISS, index=index)[Layer.SEARCH].reason is Reason.EARLIER_LAYER


def test_an_outage_is_no_miss():
    assert diagnose(State.SEARCH_UNAVAILABLE, State.RETRIEVAL_MISS).verdict is State.SEARCH_UNAVAILABLE


def test_a_shared_session_that_goes_without_has_no_startup_fault():
    diagnosis = diagnose(State.SCOPE_EXCLUDED, State.BOOTSTRAP_LOAD_FAILURE, search=Reason.NOT_CHECKED)
    assert diagnosis.verdict is State.SCOPE_EXCLUDED


def test_an_agent_may_have_no_memory_file():
    diagnosis = diagnose(bootstrap=NOT_LOADED, file={"file_exists": False, "optional": True})
    assert diagnosis[Layer.FILE].light is diagnosis[Layer.BOOTSTRAP].light is Light.NOT_APPLICABLE
    assert diagnosis.verdict is State.VERIFIED


def test_nearly_full_begins_at_nine_tenths():
    assert diagnose(bootstrap={"raw_chars": 899})[Layer.BOOTSTRAP].light is Light.PASS


@pytest.mark.parametrize("untested", [{"search": {"found": 0}}, {"decision": {"right": 0}}])
def test_nothing_tested_is_not_verified(untested):
    assert diagnose(**untested).light is Light.UNKNOWN


@given(
    st.lists(st.sampled_from(list(CASES)), max_size=3),
    st.dictionaries(st.sampled_from(list(Layer)), st.sampled_from(list(Reason)), min_size=1, max_size=3),
)
def test_missing_evidence_is_never_verified_and_always_has_a_reason(faults, unknown):
    diagnosis = diagnose(*faults, **unknown)
    assert diagnosis.verdict is not State.VERIFIED
    assert all(diagnosis[layer].light is not Light.PASS for layer in unknown)
    assert all(finding.reason for finding in diagnosis.findings if finding.light is Light.UNKNOWN)
