"""The steps that are no change to one file: those of OpenClaw, and the undated copies."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import structs

from memlight.engine.agent.connection import command_line, runtime_for
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.agent.unlisted_folders import why_index_must_wait
from memlight.engine.openclaw.config.loader import load_config
from memlight.engine.openclaw.errors import CheckUnavailable, attempt_or, unavailable
from memlight.engine.openclaw.memory.index_fit import mismatch
from memlight.engine.openclaw.memory.trust import read_workspace_state
from memlight.engine.openclaw.runtime.plugin_store import PluginStore
from memlight.engine.recall.copies import sync_copies
from memlight.engine.services import Services
from memlight.files.paths import real
from memlight.model.language import _
from memlight.model.steps import (
    ApplySettings,
    ChangeFile,
    ChangeStore,
    ClearTrust,
    Regular,
    RuntimeStep,
    Step,
    SyncCopies,
    SyncIndex,
)
from memlight.model.target import Target
from memlight.model.vocabulary import Reason
from memlight.model.work import Job, Refused

_GATEWAY_RETURN_SECONDS = 90
RESTART_OWED = _("Restart OpenClaw to finish. Until then it runs with the old settings.")


def _validate(snapshot: AgentSnapshot, config: Mapping[str, Any], job: Job) -> None:
    if snapshot.gateway_running:
        with suppress(CheckUnavailable), runtime_for(snapshot, job) as runtime:
            if runtime.surely_accepts(config, job):
                return
    with command_line(snapshot, job) as commands:
        commands.validate(job, config)


class Performer:
    def __init__(self, services: Services, target: Target) -> None:
        self._services, self._target = services, target
        self.notices: list[str] = []

    def __call__(self, step: RuntimeStep, job: Job) -> None:
        try:
            if isinstance(step, ApplySettings):
                self._apply_settings(step, job)
            elif isinstance(step, ClearTrust):
                self._clear_trust(step.path, job)
            elif isinstance(step, SyncCopies):
                self._sync_copies(step)
            elif isinstance(step, ChangeStore):
                self._change_store(step, job)
            else:
                self._sync(step, job)
        except CheckUnavailable as error:
            if not isinstance(step, SyncIndex):
                raise Refused(error.explanation) from error
            if error.reason is Reason.PROVIDER_REFUSES:
                self._note_refusal()
            # A provider that is down is no reason to take a restored file away again.
            self.notices.append(_("The index could not be updated. {why}", why=error.explanation))

    def _change_store(self, step: ChangeStore, job: Job) -> None:
        with runtime_for(AgentSnapshot(self._services, self._target), job) as runtime:
            store = PluginStore(runtime, step.plugin, job)
            if step.adds:
                store.add(step.text)
                return
            for memory_id in store.ids_of(step.text) if step.text else [step.memory_id]:
                store.delete(memory_id)

    def _note_refusal(self) -> None:
        snapshot = AgentSnapshot(self._services, self._target)
        digest = attempt_or("", lambda: snapshot.unindexed_digest)
        snapshot.kept.seen.update_if_possible(lambda seen: structs.replace(seen, refused_sync=digest))

    def _sync_copies(self, step: SyncCopies) -> None:
        """A failure leaves the copies behind the notes, which the Search light then tells."""
        try:
            sync_copies(AgentSnapshot(self._services, self._target), follows_an_edit=step.follows_an_edit)
        except (OSError, CheckUnavailable) as error:
            why = unavailable(error).explanation
            self.notices.append(_("The undated copies could not be updated. {why}", why=why))

    def _sync(self, step: SyncIndex, job: Job) -> None:
        def current() -> bool:
            return not AgentSnapshot(self._services, self._target).drift.all

        snapshot = AgentSnapshot(self._services, self._target)
        if not snapshot.agent.search_enabled:
            return
        # Also for an undo, a recovery, and a folder that was dropped after the preview.
        if snapshot.indexes_notes and (wait := why_index_must_wait(snapshot)):
            self.notices.append(wait)
            return
        with runtime_for(snapshot, job) as runtime:
            if step.rebuild or not snapshot.indexes_notes or mismatch(snapshot.agent, snapshot.index):
                runtime.sync(job, rebuild=step.rebuild)
            else:
                runtime.catch_up(current, job)

    def _apply_settings(self, step: ApplySettings, job: Job) -> None:
        deadline = time.monotonic() + _GATEWAY_RETURN_SECONDS * self._services.patience
        while (snapshot := AgentSnapshot(self._services, self._target)).agent.profile.gateway():
            if not snapshot.agent.release.traits.incognito:
                # An older gateway is never spoken to, and its command line reads the settings anew.
                self.notices += [RESTART_OWED] if step.restart else []
                return None
            try:
                with runtime_for(snapshot, job) as runtime:
                    return runtime.apply_settings(job, restart=step.restart)
            except CheckUnavailable as error:
                # Some settings make the gateway restart by itself.
                if error.reason is not Reason.GATEWAY_LOST or time.monotonic() > deadline:
                    raise
            job.sleep(1)
        return None

    def _clear_trust(self, path: Path, job: Job) -> None:
        snapshot = AgentSnapshot(self._services, self._target)
        with runtime_for(snapshot, job) as runtime:
            if real(runtime.workspace(job)) != path.parent:
                raise Refused(_("The agent works in another folder than the one that was reviewed."))
            runtime.clear_trust(path.name, job)
        if path.name in read_workspace_state(snapshot.agent, path.parent).records:
            raise Refused(_("OpenClaw’s tools did not clear the trust mark. The text is as it was."))

    def validate(self, steps: Sequence[Step], job: Job) -> None:
        """Has OpenClaw judge each config that the steps would give it, before anything is written."""
        snapshot = AgentSnapshot(self._services, self._target)
        config = snapshot.agent.config
        drafts: dict[Path, bytes] = {}
        accepted = [config.written]
        for step in steps:
            if isinstance(step, ChangeFile) and isinstance(step.after, Regular):
                drafts[step.path] = step.after.content
            elif isinstance(step, ApplySettings):
                try:
                    if (candidate := load_config(snapshot.agent.profile, drafts).written) not in accepted:
                        job.step(_("Having OpenClaw check the new settings"))
                        _validate(snapshot, candidate, job)
                        accepted.append(candidate)
                except CheckUnavailable as error:
                    message = _("OpenClaw did not accept the new settings, so nothing was changed. {why}")
                    raise Refused(message.format(why=error.explanation)) from error
