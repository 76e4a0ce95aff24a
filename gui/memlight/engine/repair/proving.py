"""The outcome of a change that the owner asked for. No light was failing, so none can speak for it."""

from collections.abc import Mapping

from memlight.engine.check.report import Report
from memlight.engine.repair.actions.chats import IS_SET
from memlight.engine.repair.edits import EDITS, claims
from memlight.model.catalogue import headline
from memlight.model.language import _
from memlight.model.plan import Plan
from memlight.model.vocabulary import Action, Layer, Light, Outcome

ASKED_FOR = (*EDITS, *IS_SET)
Proved = tuple[Outcome, list[str]]


def _unverified(after: Report, *layers: Layer) -> Proved:
    doubtful = (after.diagnosis[layer] for layer in layers)
    finding = next((each for each in doubtful if each.light is not Light.PASS), None)
    why = [headline(finding), *after.details[finding.layer].sentences] if finding else []
    return Outcome.UNVERIFIED, [_("The change was made, but OpenClaw could not confirm it."), *why]


def _found_by_search(plan: Plan, after: Report) -> Proved:
    seen, path = after.observations, plan.proofs[0].path
    subject = next((each for each in seen.subjects if each.id == f"proof:{path}"), None) if seen else None
    if not (seen and subject and isinstance(seen.searches, Mapping) and subject.id in seen.searches):
        return _unverified(after, Layer.INDEX, Layer.SEARCH)
    if any(map(subject.is_at, seen.searches[subject.id].hits)):
        return Outcome.REPAIRED, [_("A search for these words now finds them, in {path}.").format(path=path)]
    return Outcome.NOT_REPAIRED, [_("It is in {path}, but a search does not find it.").format(path=path)]


def _in_force(action: Action, after: Report) -> Proved:
    seen = after.observations
    if after.survey and not IS_SET[action](after.survey):
        return Outcome.NOT_REPAIRED, [_("The change is no longer there.")]
    if not seen or seen.failure or seen.settings_lag or not seen.route:
        return _unverified(after, Layer.WORKSPACE, Layer.SEARCH)
    if action is Action.TELL_TO_WRITE:
        return Outcome.UNVERIFIED, [
            _("The instruction is in place. Only real chats can show that it is followed.")
        ]
    return Outcome.REPAIRED, [_("OpenClaw has accepted the setting, and runs with it.")]


def _arrived(plan: Plan, after: Report) -> Proved:
    found = list(claims(plan, after))
    if refuted := [sentence for holds, sentence, _layer in found if holds is False]:
        return Outcome.NOT_REPAIRED, refuted
    outcome, sentences = _found_by_search(plan, after) if plan.proofs else (Outcome.REPAIRED, [])
    if outcome is not Outcome.REPAIRED:
        return outcome, sentences
    if unknown := [layer for holds, _sentence, layer in found if holds is None]:
        return _unverified(after, *unknown)
    return outcome, [*sentences, *(sentence for _holds, sentence, _layer in found)] or [
        _("It reads back as intended.")
    ]


def proved(plan: Plan, after: Report) -> Proved:
    return _in_force(plan.action, after) if plan.action in IS_SET else _arrived(plan, after)
