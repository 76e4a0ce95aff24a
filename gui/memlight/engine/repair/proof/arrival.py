"""Proves that passages arrive, after a restore or around an update."""

from collections.abc import Iterator

from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.check.report import Report
from memlight.engine.memory.arrival import arriving, missing_from
from memlight.engine.memory.updates import Update, as_shown, counted
from memlight.engine.openclaw.errors import CheckUnavailable, attempt
from memlight.engine.openclaw.runtime.answers import PromptReport
from memlight.engine.repair.plan.files import state_of
from memlight.engine.repair.proof.evidence import Judgement, RepairEvidence, unconfirmed
from memlight.model.catalogue import headline
from memlight.model.language import _, ngettext
from memlight.model.plan import StartupPassage
from memlight.model.steps import ChangeFile
from memlight.model.vocabulary import Layer, Light, Outcome, worst_outcome

_MOST_QUOTED = 5


def _prompt_agrees(snapshot: AgentSnapshot, after: Report) -> bool:
    """Whether OpenClaw has reported a prompt, with each file loaded and cut as predicted."""
    report = after.observations.report if after.observations else None
    if not isinstance(report, PromptReport) or after.diagnosis[Layer.BOOTSTRAP].light is Light.UNKNOWN:
        return False
    rows = ((file, report.row(file.name)) for file in snapshot.startup.files if file.pasted and file.cut.raw)
    return all(row and not row.missing and bool(row.truncated) is not file.cut.whole for file, row in rows)


def _named(snapshot: AgentSnapshot, missing: list[StartupPassage]) -> Iterator[str]:
    yield from counted(missing)
    for each in as_shown(snapshot.files, missing[:_MOST_QUOTED]):
        yield _("Not arriving: “{text}”", text=each.text)


def _by_the_prompt(evidence: RepairEvidence) -> Judgement:
    after, expected = evidence.after, evidence.plan.expected
    if not (snapshot := after.snapshot):
        return unconfirmed(after, Layer.WORKSPACE)
    if not expected:
        return Outcome.REPAIRED, []
    sent = attempt(lambda: arriving(snapshot.agent, snapshot.files, snapshot.state))
    if not isinstance(sent, CheckUnavailable) and (missing := missing_from(sent, expected)):
        return Outcome.NOT_REPAIRED, list(_named(snapshot, missing))
    if isinstance(sent, CheckUnavailable) or not _prompt_agrees(snapshot, after):
        return unconfirmed(after, Layer.BOOTSTRAP, Layer.SEARCH)
    sentence = ngettext(
        "A new chat starts with the {n} passage that it should.",
        "A new chat starts with all {n:,} passages that it should.",
        len(set(expected)),
    )
    return Outcome.REPAIRED, [sentence]


def passages_are_kept(evidence: RepairEvidence) -> Judgement:
    """Before an update, the coming release can only be predicted."""
    outcome, sentences = _by_the_prompt(evidence)
    release, snapshot = evidence.plan.choices.release, evidence.after.snapshot
    if not (release and snapshot) or outcome is Outcome.NOT_REPAIRED:
        return outcome, sentences
    if missing := missing_from(Update.ahead(snapshot, release).sent(), evidence.plan.expected):
        return Outcome.NOT_REPAIRED, list(_named(snapshot, missing))
    return outcome, [
        *sentences,
        _("By Memlight’s forecast, it still will on OpenClaw {release}.", release=release),
    ]


def _by_search(evidence: RepairEvidence) -> Judgement:
    after, snapshot = evidence.after, evidence.after.snapshot
    index, search, recall = (
        after.diagnosis[Layer.INDEX],
        after.diagnosis[Layer.SEARCH],
        after.details[Layer.SEARCH].recall,
    )
    if failed := next((each for each in (index, search) if each.light is Light.FAIL), None):
        return Outcome.NOT_REPAIRED, [headline(failed), *after.details[failed.layer].sentences]
    if not (snapshot and recall) or Light.UNKNOWN in (index.light, search.light):
        return unconfirmed(after, Layer.INDEX, Layer.SEARCH)
    tried, returned = recall.recent.tried + recall.older.tried, recall.recent.returned + recall.older.returned
    sentence = _(
        "Of {tried} things in its notes, a search brings back {returned}.", tried=tried, returned=returned
    )
    was_promised = snapshot.preferences.old_notes == "copied" or not snapshot.agent.fades_dated_notes
    if recall.has_faded:
        faded = recall.sentence(snapshot.agent.name)
        return Outcome.NOT_REPAIRED if was_promised else Outcome.REPAIRED, [sentence, faded]
    return Outcome.REPAIRED, [sentence if tried else _("Search has the notes, and works.")]


def backup_is_back(evidence: RepairEvidence) -> Judgement:
    written = (step for step in evidence.plan.steps if isinstance(step, ChangeFile) and step.show_diff)
    if gone := next((step for step in written if step.after and not state_of(step.path)), None):
        return Outcome.NOT_REPAIRED, [_("{name} was changed again straight away.", name=gone.path.name)]
    prompt, search = _by_the_prompt(evidence), _by_search(evidence)
    return worst_outcome((prompt[0], search[0])), list(
        dict.fromkeys((*prompt[1], *search[1], *evidence.plan.left_to_do))
    )
