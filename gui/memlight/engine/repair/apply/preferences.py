"""An undo takes back only what its repair changed in Memlight's own notes, and keeps what was added since."""

from typing import Any

from msgspec import structs

from memlight.engine.repair.plan.files import NEW_FILE_MODE, settled, state_of
from memlight.engine.store.store import Preferences
from memlight.files.document import Document
from memlight.files.private import DamagedFile
from memlight.model.language import _
from memlight.model.steps import ChangeFile, FileState, Regular, Step
from memlight.model.work import Refused


def _entries(state: FileState, document: Document[Preferences]) -> dict[tuple[str, str], Any]:
    """One entry for each record, and one for each other field."""
    try:
        stored = document.decode(state.content) if isinstance(state, Regular) else Preferences()
    except DamagedFile:
        raise Refused(_("Memlight’s file {path} is damaged.", path=document.path)) from None
    fields = {("field", name): value for name, value in structs.asdict(stored).items() if name != "records"}
    return fields | {("record", record.id): record for record in stored.records}


def rebased(step: Step, document: Document[Preferences]) -> Step:
    if not isinstance(step, ChangeFile) or step.path != settled(document.path):
        return step
    document.load()  # sets a damaged file aside
    now = state_of(step.path)
    if now == step.before:
        return step
    repaired, original = _entries(step.before, document), _entries(step.after, document)
    changed = [key for key in (*original, *repaired) if repaired.get(key) != original.get(key)]
    merged = _entries(now, document) | {key: original.get(key) for key in changed}
    records = tuple(value for (kind, _name), value in merged.items() if kind == "record" and value)
    fields: dict[str, Any] = {name: value for (kind, name), value in merged.items() if kind == "field"}
    content = document.encode(Preferences(**fields, records=records))
    return structs.replace(step, before=now, after=Regular(content, NEW_FILE_MODE))
