"""Proves what no light speaks for: an edit's words arrive, or a setting is in force."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.check.report import Report
from memlight.engine.openclaw.agent import plugins
from memlight.engine.openclaw.errors import attempt, attempt_or
from memlight.engine.openclaw.memory.trust import GUARDED
from memlight.engine.repair.plan.files import state_of
from memlight.engine.repair.proof.evidence import Judgement, RepairEvidence, unconfirmed
from memlight.engine.text.outline import readable_lines
from memlight.engine.trace.stores import closest_in_store
from memlight.files.paths import real
from memlight.model.evidence import Injection, Trust
from memlight.model.language import _
from memlight.model.plan import Plan
from memlight.model.steps import ChangeFile, ChangeStore, FileState, Regular
from memlight.model.vocabulary import Confidence, Layer, Light, Outcome
from memlight.model.work import Job

# Whether it holds, None where that is not known; the sentence for either answer; and who knows more.
Claim = tuple[bool | None, str, Layer]


def _lines(state: FileState) -> Counter[str]:
    lines = readable_lines(state.content) if isinstance(state, Regular) else ()
    return Counter(filter(None, map(str.strip, lines)))


def changed_lines(plan: Plan) -> dict[Path, tuple[Counter[str], Counter[str]]]:
    """For each file, the lines that it gains and those that it loses."""
    files = {step.path: (_lines(step.before), _lines(step.after)) for step in _edits(plan)}
    return {path: (new - old, old - new) for path, (old, new) in files.items()}


def _edits(plan: Plan) -> list[ChangeFile]:
    return [
        step for step in plan.steps if isinstance(step, ChangeFile) and step.show_diff and not step.lasting
    ]


def _at_startup(snapshot: AgentSnapshot, after: Report, name: str) -> Claim:
    startup = after.diagnosis[Layer.BOOTSTRAP]
    if attempt(lambda: snapshot.state.trust(name, snapshot.files[name].content)) in (
        Trust.AT_RISK,
        Trust.UNTRUSTED,
    ):
        return False, _("OpenClaw does not trust {name} as it is now.", name=name), Layer.BOOTSTRAP
    arrives = startup.facts.get("status") in (Injection.PRESENT, Injection.TRUNCATED)
    seen = startup.confidence is Confidence.RUNTIME and not startup.facts.get("predictionDisagreed")
    sentence = _("A new chat starts with {name} as it is now, and OpenClaw trusts it.", name=name)
    return (arrives and seen) or None, sentence, Layer.BOOTSTRAP


def _in_store(snapshot: AgentSnapshot, plan: Plan) -> Iterator[Claim]:
    """Asks once for each wording: all that is forgotten was found by the same words."""
    ask = cache(lambda plugin, words: attempt_or(None, closest_in_store, snapshot, plugin, words, Job()))
    for step in (step for step in plan.steps if isinstance(step, ChangeStore)):
        if (closest := ask(step.plugin, step.text or plan.choices.text or "")) is None:
            yield None, "", Layer.SEARCH
            continue
        is_there = any(each.text == step.text or each.id == step.memory_id for each in closest)
        sentence = (
            _("{name} now returns it for these words.") if is_there else _("{name} does not return it.")
        )
        yield is_there is step.adds, sentence.format(name=plugins.described(step.plugin).name), Layer.SEARCH


def _claims(plan: Plan, after: Report) -> Iterator[Claim]:
    """What the edit claims, apart from the searches for new words."""
    if not (snapshot := after.snapshot):
        yield None, "", Layer.WORKSPACE
        return
    removes = False
    for step in _edits(plan):
        old, new, now = _lines(step.before), _lines(step.after), _lines(state_of(step.path))
        removes |= bool(old - new)
        if any(now[line] < new[line] for line in new - old) or any(
            now[line] > new[line] for line in old - new
        ):
            yield False, _("{name} was changed again straight away.", name=step.path.name), Layer.FILE
        elif step.path.name in GUARDED and step.path.parent == real(snapshot.workspace):
            yield _at_startup(snapshot, after, step.path.name)
    yield from dict.fromkeys(_in_store(snapshot, plan))
    index = after.diagnosis[Layer.INDEX]
    if removes and index.light is not Light.NOT_APPLICABLE:
        is_indexed = index.light in (Light.PASS, Light.WARN)
        yield is_indexed or None, _("The search index has the change."), Layer.INDEX


def _found_by_search(plan: Plan, after: Report) -> Judgement:
    seen, path = after.observations, plan.proofs[0].path
    subject = next((each for each in seen.subjects if each.id == f"proof:{path}"), None) if seen else None
    if not (seen and subject and isinstance(seen.searches, Mapping) and subject.id in seen.searches):
        return unconfirmed(after, Layer.INDEX, Layer.SEARCH)
    if any(map(subject.is_at, seen.searches[subject.id].hits)):
        return Outcome.REPAIRED, [_("A search for these words now finds them, in {path}.", path=path)]
    return Outcome.NOT_REPAIRED, [_("It is in {path}, but a search does not find it.", path=path)]


def edit_arrived(evidence: RepairEvidence) -> Judgement:
    plan, after = evidence.plan, evidence.after
    found = list(_claims(plan, after))
    if refuted := [sentence for holds, sentence, _layer in found if holds is False]:
        return Outcome.NOT_REPAIRED, refuted
    outcome, sentences = _found_by_search(plan, after) if plan.proofs else (Outcome.REPAIRED, [])
    if outcome is not Outcome.REPAIRED:
        return outcome, sentences
    if unknown := [layer for holds, _sentence, layer in found if holds is None]:
        return unconfirmed(after, *unknown)
    return outcome, [*sentences, *(sentence for _holds, sentence, _layer in found)] or [
        _("It reads back as intended.")
    ]


def setting_in_force(evidence: RepairEvidence) -> Judgement:
    is_in_force, after, seen = evidence.plan.is_in_force, evidence.after, evidence.after.observations
    if after.snapshot and is_in_force and not is_in_force(after.snapshot):
        return Outcome.NOT_REPAIRED, [_("The change is no longer there.")]
    if not seen or seen.failure or seen.settings_lag or not seen.route:
        return unconfirmed(after, Layer.WORKSPACE, Layer.SEARCH)
    return Outcome.REPAIRED, [_("OpenClaw has accepted the setting, and runs with it.")]


def instruction_in_place(evidence: RepairEvidence) -> Judgement:
    if (judgement := setting_in_force(evidence))[0] is not Outcome.REPAIRED:
        return judgement
    return Outcome.UNVERIFIED, [
        _("The instruction is in place. Only real chats can show that it is followed.")
    ]
