"""Keeps versions of MEMORY.md for those who asked, and notices when much of it is lost."""

from memlight.api.history import Version
from memlight.api.report import Loss as Loss
from memlight.api.report import LossKind as LossKind
from memlight.engine.check.report import Report
from memlight.engine.check.survey import Survey
from memlight.engine.openclaw.disk import Kind
from memlight.engine.openclaw.errors import Unlearned
from memlight.engine.openclaw.memory.trust import MEMORY
from memlight.engine.services import Services
from memlight.engine.store.store import AgentStore, Settled
from memlight.engine.store.versions import Versions
from memlight.engine.text.lines import split_lines
from memlight.engine.text.restoring import lines_of, statements
from memlight.model.language import _
from memlight.model.steps import CLEARING_TEXT
from memlight.model.target import Target
from memlight.model.vocabulary import Layer, Light
from memlight.model.work import Refused

# A sharp shrinking leaves at most this share of the bytes in one step, and loses at least so many.
_SHRUNK_TO = 0.6
_LEAST_BYTES = 200
# Of the earlier text, this share must be neither in MEMORY.md nor in a note.
_LOST_SHARE = 0.25


def _guarded(report: Report) -> Survey | None:
    """Another folder's file is no version of this one, and a repair's stand-in is none either."""
    survey, diagnosis = report.survey, report.diagnosis
    if survey is None or not survey.kept.habits.load().keep_versions:
        return None
    if diagnosis[Layer.WORKSPACE].light is Light.FAIL or diagnosis[Layer.FILE].light is Light.UNKNOWN:
        return None
    readable = diagnosis[Layer.FILE].light is Light.PASS and survey.memory.content not in (
        None,
        CLEARING_TEXT,
    )
    return survey if readable or survey.memory.kind is Kind.ABSENT else None


def keep_version(services: Services, report: Report) -> None:
    survey = _guarded(report)
    if survey and survey.memory.content and statements(survey.memory.text):
        kept = services.store.agent(report.target)
        version = Versions(kept).keep(survey.memory.content, survey.at)
        if version.id in kept.losses.load().versions:
            # Back in the file, this text can be lost anew.
            kept.losses.update(lambda old: Settled(tuple(v for v in old.versions if v != version.id)))


def _kind(survey: Survey) -> LossKind:
    if survey.memory.kind is Kind.ABSENT:
        return LossKind.VANISHED
    return LossKind.SHRANK if statements(survey.memory.text) else LossKind.EMPTIED


def lost_lines(survey: Survey, earlier: str) -> set[str]:
    lost = statements(earlier) - lines_of(survey.memory.text)
    for name in survey.notes if survey.memory.kind is not Kind.ABSENT else ():
        if lost and name != MEMORY:
            lost -= lines_of(survey.notes[name])
    return lost


def _described(kind: LossKind, version: Version, earlier: str, lost: set[str]) -> Loss:
    happened = {
        LossKind.EMPTIED: _("MEMORY.md has been emptied."),
        LossKind.SHRANK: _("MEMORY.md has shrunk sharply."),
        LossKind.VANISHED: _("MEMORY.md has disappeared."),
    }[kind]
    message = _("{happened} Memlight still has the {count:,} lost characters, from the version of {time}.")
    time = version.time.astimezone().strftime("%Y-%m-%d %H:%M")
    shown, heading = [], ""
    for line in split_lines(earlier.removeprefix("\ufeff")):
        if line.strip() in lost:
            shown += [heading, line]
            heading = ""
        elif line.startswith("#"):
            heading = "\n" * bool(shown) + line
    count = sum(len(line.strip()) for line in shown if line.strip() in lost)
    sentence = message.format(happened=happened, count=count, time=time)
    return Loss(kind, sentence, "".join(shown), version.id)


def _loss_in(survey: Survey) -> Loss | None:
    """The latest loss that is neither made good nor dismissed, however much has been written since."""
    kind, size = _kind(survey), len(survey.memory.content or b"")
    if kind is LossKind.VANISHED and survey.preferences.no_memory:
        return None
    versions, settled = Versions(survey.kept), survey.kept.losses.load().versions
    for version in versions.list():
        if version.id in settled:
            break
        if kind is not LossKind.SHRANK or size <= min(version.size * _SHRUNK_TO, version.size - _LEAST_BYTES):
            try:
                earlier = versions.read(version.id).decode("utf-8", "replace")
            except Refused:
                # An older version may still be whole.
                continue
            lost = lost_lines(survey, earlier)
            if lost and sum(map(len, lost)) >= _LOST_SHARE * sum(map(len, statements(earlier))):
                return _described(kind, version, earlier, lost)
        kind, size = LossKind.SHRANK, version.size
    return None


def loss(services: Services, report: Report) -> Loss | None:
    survey = _guarded(report)
    try:
        return _loss_in(survey) if survey else None
    except Unlearned:
        # The lights say what could not be read.
        return None


def dismiss_loss(services: Services, target: Target) -> None:
    """The versions stay. Only what is lost from now on is told."""
    survey = Survey(services, target)
    try:
        found = _loss_in(survey)
    except Unlearned as error:
        raise Refused(error.explanation) from error
    if found:
        survey.kept.losses.update(lambda old: with_settled(survey.kept, old, found))


def with_settled(kept: AgentStore, old: Settled, found: Loss) -> Settled:
    ids = [version.id for version in Versions(kept).list()]
    return Settled((found.version_id, *(each for each in old.versions if each in ids)))
