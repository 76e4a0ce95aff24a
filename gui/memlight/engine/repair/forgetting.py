"""After a passage has left the memory for good, it also leaves all that Memlight keeps."""

import os
from contextlib import suppress

from msgspec import structs

from memlight.engine.check.survey import Survey
from memlight.engine.store.journal import Journal
from memlight.engine.store.store import Fingerprints
from memlight.engine.store.versions import Versions
from memlight.engine.text.forgetting import fingerprint, is_in, scrubbed
from memlight.engine.trace.remnants import set_aside_copies
from memlight.files.looking import read_bytes
from memlight.files.private import Damaged, write_private
from memlight.model.language import _
from memlight.model.plan import Forgotten
from memlight.model.steps import ChangeFile, ClearTrust, FileState, Regular, Step
from memlight.model.work import Refused


class _Scrubber:
    def __init__(self, survey: Survey, forgotten: Forgotten) -> None:
        self._preferences, self._forgotten = survey.kept.preferences, forgotten

    def _state(self, state: FileState, *, is_preferences: bool) -> FileState:
        if not isinstance(state, Regular):
            return state
        if not is_preferences:
            return structs.replace(state, content=scrubbed(self._forgotten, state.content))
        with suppress(Damaged):
            stored = self._preferences.decode(state.content)
            kept = tuple(
                each for each in stored.records if not is_in(self._forgotten, os.fsencode(each.text))
            )
            if kept != stored.records:
                return structs.replace(
                    state, content=self._preferences.encode(structs.replace(stored, records=kept))
                )
        return state

    def step(self, step: Step, *, for_good: bool) -> Step:
        if isinstance(step, ClearTrust):
            return structs.replace(step, file=self._state(step.file, is_preferences=False))
        is_preferences = isinstance(step, ChangeFile) and step.path.name == self._preferences.path.name
        # A config that holds the same key is OpenClaw's own, and an undo must bring it back whole.
        if not isinstance(step, ChangeFile) or not (step.show_diff or is_preferences):
            return step
        before, after = (
            self._state(each, is_preferences=is_preferences) for each in (step.before, step.after)
        )
        return structs.replace(step, before=before, after=after, lasting=step.lasting or for_good)


def forget(survey: Survey, forgotten: Forgotten, entry_id: str) -> list[str]:
    """`entry_id` is the repair that took it out, which no undo takes back. Returns what could not be done."""
    kept, scrubber = survey.kept, _Scrubber(survey, forgotten)

    def with_these(old: Fingerprints) -> Fingerprints:
        salt = old.salt or os.urandom(16).hex()
        new = (fingerprint(salt, each) for each in sorted((*forgotten.keys, *forgotten.lines)))
        return Fingerprints(salt, (*old.of_forgotten, *new))

    try:
        journal = Journal(kept)
        for entry in list(journal.entries()):
            steps = tuple(scrubber.step(step, for_good=entry.id == entry_id) for step in entry.steps)
            if steps != entry.steps:
                journal.rewrite(entry, steps)
        for _name, file, _source in set_aside_copies(survey):
            if is_in(forgotten, content := read_bytes(file)):
                write_private(file, scrubbed(forgotten, content))
        kept.forgotten.update(with_these)
        if Versions(kept).rewrite(lambda content: scrubbed(forgotten, content)):
            return []
    except (OSError, Refused):
        pass
    return [
        _("Memlight could not clear it from its own files in {path}. Delete that folder.").format(
            path=kept.folder
        )
    ]
