"""From evidence to findings. Within a layer, the first rule that holds decides."""

from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from typing import Any

from msgspec.structs import asdict, replace

from memlight.model import evidence as e
from memlight.model.catalogue import STATES
from memlight.model.findings import Finding
from memlight.model.vocabulary import Layer, Light, Reason, State

NEAR_LIMIT = 0.9

# A state; or why it is unknown; or NOT_APPLICABLE.
Result = State | Reason | Light
Rules = Iterator[tuple[object, Result]]
Earlier = Mapping[Layer, Finding]


def _is(earlier: Earlier, layer: Layer, *lights: Light) -> bool:
    return layer in earlier and earlier[layer].light in lights


def _workspace(seen: e.WorkspaceEvidence, earlier: Earlier) -> Rules:
    yield not seen.active_workspace_matches, State.WRONG_WORKSPACE
    yield not seen.durable, State.STORAGE_NOT_DURABLE


def _file(seen: e.FileEvidence, earlier: Earlier) -> Rules:
    yield not seen.file_exists and seen.optional and seen.lost_chars, State.MEMORY_LOST
    yield not seen.file_exists and seen.optional, Light.NOT_APPLICABLE
    yield not seen.file_exists and seen.new_agent, State.NOT_STARTED
    yield not seen.file_exists, State.MISSING_ON_DISK
    yield not seen.regular_file, State.UNSUPPORTED_FILE_TYPE
    yield not seen.plain_utf8, State.UNREADABLE_TEXT
    yield seen.lost_chars, State.MEMORY_LOST


def _write(seen: e.WriteEvidence, earlier: Earlier) -> Rules:
    yield seen.missing, State.WRITE_MISSING
    yield seen.changed, State.WRITE_MISMATCH
    yield not seen.writable or seen.disk_full, State.WORKSPACE_READ_ONLY
    yield seen.failed_saves or seen.failed_flushes or seen.notes_linked, State.WRITE_FAILING
    yield seen.chats_skipped, Reason.CHATS_UNREAD
    yield not seen.read_back, Light.NOT_APPLICABLE


def _scope(seen: e.ScopeEvidence, earlier: Earlier) -> Rules:
    yield not seen.has_private_memory, Light.NOT_APPLICABLE
    yield seen.shared_session_receives, State.SCOPE_LEAK
    yield seen.private_session and seen.open_to_strangers, State.OPEN_TO_STRANGERS
    yield seen.searching_groups, State.SEARCHABLE_IN_GROUPS
    yield not seen.private_session, State.SCOPE_EXCLUDED


def _bootstrap(seen: e.BootstrapEvidence, earlier: Earlier) -> Rules:
    absent = seen.status in (e.Injection.NOT_LOADED, e.Injection.MISSING_MARKER)
    unusable = _is(earlier, Layer.FILE, Light.FAIL) and earlier[Layer.FILE].state is not State.MEMORY_LOST
    yield seen.old_markers, State.BOOTSTRAP_LOAD_FAILURE
    yield unusable, Reason.EARLIER_LAYER
    yield (
        _is(earlier, Layer.FILE, Light.FAIL) and not earlier[Layer.FILE].facts["fileExists"],
        Light.NOT_APPLICABLE,
    )
    yield absent and seen.trust is e.Trust.UNTRUSTED, State.BOOTSTRAP_UNTRUSTED
    yield absent, State.BOOTSTRAP_LOAD_FAILURE
    yield seen.status is e.Injection.TRUNCATED, State.BOOTSTRAP_TRUNCATED
    yield seen.trust is e.Trust.AT_RISK or seen.user_file_at_risk, State.TRUST_AT_RISK
    yield seen.filtered_lines or seen.other_files_incomplete, State.BOOTSTRAP_PARTIAL
    near_limit = seen.raw_chars and seen.raw_chars >= NEAR_LIMIT * seen.limit_chars
    yield near_limit and not seen.on_demand, State.BOOTSTRAP_NEAR_LIMIT


def _index(seen: e.IndexEvidence, earlier: Earlier) -> Rules:
    yield not seen.in_use, Light.NOT_APPLICABLE
    yield not seen.workspace_exists, Reason.EARLIER_LAYER
    yield seen.nothing_yet, Light.NOT_APPLICABLE
    yield not seen.valid, State.INDEX_INVALID
    yield seen.stale_files, State.SEARCH_STALE
    yield seen.unreadable_files > seen.oversized_files, Reason.FILE_UNREADABLE
    yield seen.oversized_files, Reason.OVER_LIMIT
    yield seen.pending_files, Reason.INDEXING
    yield seen.ignored_files or seen.unlisted_paths, State.NOTES_IGNORED
    yield seen.garbled_files, State.NOTES_GARBLED


def _search(seen: e.SearchEvidence, earlier: Earlier) -> Rules:
    yield seen.unavailable, State.SEARCH_UNAVAILABLE
    yield seen.plugin_not_allowed and not (seen.missed or seen.misplaced), State.PLUGIN_NOT_ALLOWED
    # An empty result from an index that may be stale is no miss.
    is_catching_up = Layer.INDEX in earlier and earlier[Layer.INDEX].reason is Reason.INDEXING
    still_stands = is_catching_up and seen.found and not (seen.missed or seen.misplaced)
    yield _is(earlier, Layer.INDEX, Light.FAIL, Light.UNKNOWN) and not still_stands, Reason.EARLIER_LAYER
    yield seen.missed, State.RETRIEVAL_MISS
    yield seen.misplaced, State.WRONG_ANCHOR
    yield seen.found and seen.keyword_fallback, State.KEYWORD_ONLY
    yield seen.notes_faded, State.NOTES_FADED
    yield not seen.found, Reason.NOT_CHECKED


def _decision(seen: e.DecisionEvidence, earlier: Earlier) -> Rules:
    yield seen.wrong, State.CONTINUITY_FAILED
    yield seen.untested_expiry, State.APPROVAL_EXPIRED
    yield seen.unanswered, seen.unanswered or Reason.NOT_CHECKED
    yield not seen.right, Reason.NOT_CHECKED
    yield seen.expired_records, State.APPROVAL_EXPIRED


_RULES: Mapping[Layer, Callable[[Any, Earlier], Rules]] = dict(
    zip(Layer, (_workspace, _file, _write, _scope, _bootstrap, _index, _search, _decision), strict=True)
)


def _goes_without(layer: Layer, earlier: Earlier) -> bool:
    excluded = Layer.SCOPE in earlier and earlier[Layer.SCOPE].starts_without_memory
    if layer is Layer.BOOTSTRAP:
        return excluded or any(_is(earlier, each, Light.NOT_APPLICABLE) for each in (Layer.FILE, Layer.SCOPE))
    return layer is Layer.DECISION and excluded


def _cause(state: State, seen: e.Observed) -> Reason | None:
    """The reason to attach to a state whose usual advice would not fit."""
    if state is State.WORKSPACE_READ_ONLY and isinstance(seen, e.WriteEvidence) and seen.disk_full:
        return Reason.DISK_FULL
    if state is State.WRITE_FAILING and isinstance(seen, e.WriteEvidence):
        return (
            Reason.NOTES_LINKED if seen.notes_linked else None if seen.failed_saves else Reason.FLUSH_FAILED
        )
    if isinstance(seen, e.BootstrapEvidence) and seen.old_markers:
        return Reason.OLD_MARKER
    if isinstance(seen, e.IndexEvidence) and seen.unlisted_paths:
        return Reason.FOLDER_UNLISTED
    if isinstance(seen, e.IndexEvidence) and seen.refused:
        return Reason.PROVIDER_REFUSES
    return seen.unavailable if isinstance(seen, e.SearchEvidence) else None


def judge(layer: Layer, seen: e.Observed, earlier: Earlier) -> Finding:
    result: Result
    stops_every_chat = isinstance(seen, e.BootstrapEvidence) and seen.old_markers
    if isinstance(seen, e.Inapplicable) or (_goes_without(layer, earlier) and not stops_every_chat):
        result = Light.NOT_APPLICABLE
    elif isinstance(seen, e.Unknown):
        result = seen.reason
    else:
        result = next((result for holds, result in _RULES[layer](seen, earlier) if holds), Light.PASS)

    reason = None
    if isinstance(result, Light):
        light, state = result, State.OK
    elif isinstance(result, Reason):
        light, reason = Light.UNKNOWN, result
        state = State.RESTART_UNVERIFIED if layer is Layer.DECISION else State.UNKNOWN
    else:
        light, state = STATES[result].light, result
        reason = _cause(state, seen)
    facts = {_camel(name): value for name, value in asdict(seen).items() if name not in _NOT_FACTS}
    is_new = Layer.FILE in earlier and earlier[Layer.FILE].state is State.NOT_STARTED
    if result is Light.NOT_APPLICABLE and is_new:
        facts["nothingYet"] = True
    return Finding(layer, light, state, seen.confidence, seen.at, reason, facts)


def _waits_for_nothing(finding: Finding, earlier: Earlier) -> bool:
    """Whether what held the finding up has passed, as when the index has caught up since."""
    in_the_way = any(each.light in (Light.FAIL, Light.UNKNOWN) for each in earlier.values())
    return finding.reason is Reason.EARLIER_LAYER and not in_the_way


def classify(evidence: e.Evidence) -> tuple[Finding, ...]:
    findings: dict[Layer, Finding] = {}
    for layer in Layer:
        finding = judge(layer, getattr(evidence, layer), findings)
        if _waits_for_nothing(finding, findings):
            finding = replace(
                finding, reason=Reason.NOTHING_YET if layer is Layer.INDEX else Reason.OUT_OF_DATE
            )
        findings[layer] = finding
    return tuple(findings.values())


def all_unknown(reason: Reason, at: datetime) -> tuple[Finding, ...]:
    return tuple(judge(layer, e.Unknown(at=at, reason=reason), {}) for layer in Layer)


_NOT_FACTS = ("at", "confidence", "reason", "unavailable", "unanswered", "untested_expiry")


def _camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)
