"""When Memlight may ask OpenClaw with nobody watching, and what it does then."""

from contextlib import suppress
from datetime import datetime, timedelta

from msgspec import Struct, structs

from memlight.engine.agent.recipients import nothing_sent, recipient
from memlight.engine.agent.snapshot import CANARY, AgentSnapshot
from memlight.engine.check.layers.index import shrunken
from memlight.engine.check.report import Report
from memlight.engine.openclaw.errors import attempt
from memlight.engine.openclaw.memory.index_fit import from_other_release, mismatch
from memlight.engine.recall.copies import is_behind, sync_copies
from memlight.files.document import Document
from memlight.model.findings import Diagnosis
from memlight.model.language import _
from memlight.model.lead_finding import UNASKED, startup_unconfirmed
from memlight.model.vocabulary import Confidence, Layer, Light, Reason, Route, SessionKind, State
from memlight.model.work import Job

DAY = timedelta(days=1)
# It doubles with each time that was asked in the last day, so a day has room for about a dozen.
_FIRST_PAUSE = timedelta(seconds=15)
# A change is often one of several, and a gateway mostly indexes it by itself.
_SETTLE_SECONDS = 5.0
_GATEWAY_LOOK_SECONDS = 300.0


class AutoCheckLog(Struct, frozen=True):
    """When automatic checks ran. It is stored, so that no relaunch or crash lifts the limit."""

    times: tuple[datetime, ...] = ()
    snapshot: bytes = b""  # of the files and settings that the last answer was about
    caught_up: bytes = b""  # of those that the index was last asked to take in

    def once_more(self, now: datetime) -> "AutoCheckLog":
        return structs.replace(self, times=(*(time for time in self.times if now - DAY < time <= now), now))


def ledger(snapshot: AgentSnapshot) -> Document[AutoCheckLog]:
    loss = _("Memlight may ask OpenClaw sooner than it would have.")
    return Document(snapshot.kept.folder / "asked.json", AutoCheckLog, snapshot.kept.notices, loss=loss)


def terms(snapshot: AgentSnapshot) -> tuple[str, ...]:
    service = recipient(snapshot)
    sent = _("The test search, and the text of new notes, go to {service}.", service=service)
    if snapshot.agent.indexes_chats:
        sent += " " + _("So do the past chats that OpenClaw is set to index.")
    return (
        _("While Memlight and OpenClaw both run, it asks once a day, and after a change that matters."),
        _("For that it writes a small test note, {path}, searches for it, and removes it.", path=CANARY),
        _("It also has OpenClaw take new and changed notes into its search index."),
        sent if service else nothing_sent(snapshot),
        _("Once a day it searches for some passages of the notes. Any undated copies are kept up to date."),
        _("It calls the agent’s chat model only for weekly questions, if you switch those on."),
        _("It never changes your notes or settings."),
    )


def has_gateway(snapshot: AgentSnapshot) -> bool:
    """Whether a gateway runs that can be asked without leaving a session behind."""
    return attempt(lambda: snapshot.gateway_running and snapshot.agent.release.traits.incognito) is True


def _consent(report: Report) -> bool | None:
    """Whether it may ask. None until the owner has answered, or while the folder is in doubt."""
    diagnosis = report.diagnosis
    lights = {diagnosis[layer].light for layer in (Layer.WORKSPACE, Layer.FILE)}
    sound = lights.isdisjoint((Light.FAIL, Light.UNKNOWN)) and not diagnosis[Layer.FILE].is_too_early
    if report.snapshot is None or report.target.session_kind is not SessionKind.MAIN or not sound:
        return False
    return report.snapshot.kept.switches.load().asks_by_itself


def may_offer(report: Report) -> bool:
    return _consent(report) is None and report.snapshot is not None and has_gateway(report.snapshot)


def _has_changed(diagnosis: Diagnosis) -> bool:
    index = diagnosis[Layer.INDEX]
    lags = index.reason is Reason.INDEXING or index.state is State.SEARCH_STALE
    unasked = any(each.reason in UNASKED for each in diagnosis.findings if each.layer is not Layer.DECISION)
    search = diagnosis[Layer.SEARCH]
    is_predicted = search.light is Light.WARN and search.confidence is Confidence.FILES
    return lags or unasked or is_predicted or startup_unconfirmed(diagnosis)


def due_at(diagnosis: Diagnosis, asked: AutoCheckLog) -> datetime:
    now = diagnosis.checked_at
    # A time ahead of the clock would put the next asking off for as long as the clock was wrong.
    times = [time for time in asked.times if time <= now]
    if _has_changed(diagnosis) and diagnosis.snapshot != asked.snapshot:
        lately = sum(now - time < DAY for time in times)
        return times[-1] + min(_FIRST_PAUSE * 2 ** min(lately - 1, 13), DAY) if lately else now
    answers = [
        each.checked_at
        for each in diagnosis.findings
        if each.confidence is Confidence.RUNTIME and each.layer is not Layer.DECISION
    ]
    latest = max([*times[-1:], *sorted(answers)[:1]], default=None)
    return latest + DAY if latest else now


def _due_at(report: Report) -> datetime | None:
    snapshot = report.snapshot
    return due_at(report.diagnosis, ledger(snapshot).load()) if snapshot and _consent(report) else None


def lags(report: Report) -> bool:
    """Whether saves wait to be indexed. That is seen to at once, however many checks ran lately."""
    index, snapshot = report.diagnosis[Layer.INDEX], report.snapshot
    if not (
        snapshot
        and _consent(report)
        and (index.reason is Reason.INDEXING or index.state is State.SEARCH_STALE)
    ):
        return False
    return has_gateway(snapshot) and ledger(snapshot).load().caught_up != report.diagnosis.snapshot


def is_due(report: Report) -> bool:
    due = _due_at(report)
    return bool(
        due and report.snapshot and due <= report.diagnosis.checked_at and has_gateway(report.snapshot)
    )


def seconds_to_wait(report: Report) -> float | None:
    """The seconds until an automatic check may be due. None without consent."""
    if not (report.snapshot and (due := _due_at(report))):
        return None
    least = _SETTLE_SECONDS if has_gateway(report.snapshot) else _GATEWAY_LOOK_SECONDS
    return max(0 if lags(report) else (due - report.diagnosis.checked_at).total_seconds(), least)


def _may_catch_up(snapshot: AgentSnapshot) -> bool:
    """Whether a sync is safe without a preview: no rebuild, and no last copy of lost text at stake."""
    agent, index, drift = snapshot.agent, snapshot.index, snapshot.drift
    if not snapshot.indexes_notes or not drift.all or drift.removed or shrunken(snapshot):
        return False
    usable = (index.identity or not index.hashes) and not index.damaged
    return bool(usable) and not mismatch(agent, index) and not from_other_release(agent, index)


def catch_up(snapshot: AgentSnapshot, job: Job) -> None:
    """Updates the undated copies, and has the gateway index new notes. Raises `CheckUnavailable`."""
    from memlight.engine.agent.connection import runtime_for

    def done() -> bool:
        return not AgentSnapshot(snapshot.services, snapshot.target).drift.all

    if snapshot.preferences.old_notes == "copied" and is_behind(snapshot, 0) and not snapshot.drift.removed:
        with suppress(OSError):  # the Search light tells of copies that stay behind
            sync_copies(snapshot)
        snapshot = AgentSnapshot(snapshot.services, snapshot.target)
    if _may_catch_up(snapshot):
        job.step(_("Having new notes indexed"))
        with runtime_for(snapshot, job) as runtime:
            if runtime.route is Route.GATEWAY:
                runtime.catch_up(done, job)
