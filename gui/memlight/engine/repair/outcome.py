"""Whether a repair worked is read from the evidence after it, never from its commands."""

from collections.abc import Iterable

from memlight.model.catalogue import STATES
from memlight.model.evidence import Injection
from memlight.model.findings import Diagnosis, Finding
from memlight.model.steps import ApplySettings, Step, SyncIndex
from memlight.model.vocabulary import Action, Confidence, Depth, Layer, Light, Outcome, Reason, State

_LAYER = {action: entry.layer for entry in reversed(STATES.values()) for action in entry.actions}
_LAYER |= {
    Action.SAVE_RECORD: Layer.WRITE,
    Action.RENEW_RECORD: Layer.WRITE,
    Action.REBUILD_INDEX: Layer.INDEX,
}
# These change only what Memlight knows, or are proved by bytes, so no session is needed.
_WITHOUT_RUNTIME = (Action.DISMISS_LOSS, Action.DECLARE_NO_MEMORY, Action.DISMISS_NOTES, Action.CLOSE_LEAK)


def layer_of(action: Action, before: Diagnosis) -> Layer:
    """An action that serves several states answers for the one that was showing."""
    showing = [
        each.layer
        for each in before.findings
        if each.state in STATES and action in STATES[each.state].actions
    ]
    return showing[0] if showing else _LAYER[action]


def _observed(finding: Finding) -> bool | None:
    if finding.light is Light.UNKNOWN or (
        finding.light is not Light.FAIL and finding.confidence is Confidence.FILES
    ):
        return None
    return finding.light is not Light.FAIL


def _holds(action: Action, before: Diagnosis, after: Diagnosis, has_proofs: bool) -> list[bool | None]:
    layer = layer_of(action, before)
    was, now = before[layer], after[layer]
    addressed = was.state in STATES and action in STATES[was.state].actions
    gone = (
        None
        # A record is proved by its bytes, whatever the chats hold.
        if now.light is Light.UNKNOWN and now.reason is not Reason.CHATS_UNREAD
        else now.light is not Light.FAIL and not (addressed and now.state is was.state)
    )
    if (
        layer is Layer.BOOTSTRAP
        and action is not Action.RAISE_BUDGET
        and now.state is State.BOOTSTRAP_TRUNCATED
    ):
        # A file that is loaded again can turn out to be too long; that is the next step.
        gone = action is not Action.CURATE_MEMORY
    less_lost = was.facts.get("lostChars") != now.facts.get("lostChars")
    if now.state is State.MEMORY_LOST and (was.state is not now.state or less_lost):
        # What is still missing is the next step.
        gone = True
    if layer is Layer.WRITE and now.light is Light.FAIL:
        # Records are mended one at a time.
        gone = _broken(after) < _broken(before)
    if action in (Action.CLOSE_GROUP_SEARCH, Action.ACCEPT_GROUP_SEARCH) and gone is not None:
        return _groups_hold(action, was, now)
    if action in (Action.RELIST_FOLDER, Action.DROP_FOLDER) and now.reason is Reason.FOLDER_UNLISTED:
        # Folders are settled one at a time, and the index waits for the last.
        return [None if was.facts["unlistedPaths"] != now.facts["unlistedPaths"] else False]
    if action in (Action.RELIST_FOLDER, Action.DROP_FOLDER) and now.light is Light.WARN:
        gone = True  # other notes are skipped, which is the next step
    conditions = [gone]
    if action in _WITHOUT_RUNTIME or layer is Layer.WRITE:
        return conditions
    if layer in (Layer.WORKSPACE, Layer.BOOTSTRAP):
        conditions.append(True if now.confidence is Confidence.RUNTIME else None)
    if layer is Layer.FILE and (was.state is not State.MEMORY_LOST or was.facts["fileExists"]):
        startup = after[Layer.BOOTSTRAP]
        loaded = startup.facts.get("status") in (Injection.PRESENT, Injection.TRUNCATED)
        conditions.append(
            loaded
            if startup.confidence is Confidence.RUNTIME and startup.light is not Light.UNKNOWN
            else None
        )
    if layer is Layer.INDEX or has_proofs:
        conditions.append(_observed(after[Layer.SEARCH]))
    if after.depth is Depth.SESSION and layer is Layer.DECISION:
        conditions.append(_observed(now))
    return conditions


def _groups_hold(action: Action, was: Finding, now: Finding) -> list[bool | None]:
    """By the count, since another warning may hide the state. Groups are trusted one at a time."""
    left = now.facts["searchingGroups"]
    if action is Action.ACCEPT_GROUP_SEARCH:
        return [left != was.facts["searchingGroups"]]
    return [not left, True if now.confidence is Confidence.RUNTIME else None]


def _broken(diagnosis: Diagnosis) -> int:
    return sum(record.findings[0].light is Light.FAIL for record in diagnosis.records)


def outcome_of(action: Action, before: Diagnosis, after: Diagnosis, *, has_proofs: bool = False) -> Outcome:
    conditions = _holds(action, before, after, has_proofs)
    if False in conditions:
        return Outcome.NOT_REPAIRED
    return Outcome.UNVERIFIED if None in conditions else Outcome.REPAIRED


def bears_on_search(action: Action | None, steps: Iterable[Step] = ()) -> bool:
    """Whether search has to be tested anew for this repair, even where its last proof still holds."""
    if action is None or _LAYER.get(action) not in (Layer.FILE, Layer.WRITE, Layer.SCOPE, Layer.BOOTSTRAP):
        return True
    return any(
        isinstance(step, SyncIndex) or (isinstance(step, ApplySettings) and step.restart) for step in steps
    )
