"""The small, labelled note that tests writing and searching without touching anyone's own text."""

import os
from contextlib import suppress
from datetime import date
from pathlib import Path

from memlight.engine.agent.search_subject import SearchSubject
from memlight.engine.agent.snapshot import CANARY, AgentSnapshot
from memlight.engine.openclaw.disk import content_hash
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.engine.openclaw.memory.index import read_index
from memlight.engine.openclaw.runtime.runtime import Runtime
from memlight.engine.records.markdown import render
from memlight.engine.records.parser import find_decisions
from memlight.engine.records.questions import canary_decision
from memlight.files.paths import is_absent, is_file, is_link, read_bytes, small_text
from memlight.model.language import _
from memlight.model.records import Decision
from memlight.model.vocabulary import Reason
from memlight.model.work import Job

_LABEL = "Test note by Memlight, safe to delete.\n\n"


def _content(decision: Decision) -> bytes:
    return (_LABEL + render(decision).rstrip("\n") + "\n").encode()


def _ours(path: Path) -> Decision | None:
    """Reads the canary, if the file is exactly as we write it. Anything more may be the agent's."""
    text = "" if is_link(path) else small_text(path)
    readings = [reading for parsed in find_decisions(text) for reading in parsed.readings]
    return readings[0] if readings and _content(readings[0]) == text.encode() else None


def is_in_place(snapshot: AgentSnapshot) -> bool:
    return _ours(snapshot.workspace / CANARY) is not None


def place(snapshot: AgentSnapshot) -> SearchSubject:
    """Writes the canary unless one was left in place, and reads it back. Raises OSError."""
    path = snapshot.workspace / CANARY
    decision = _ours(path)
    if not decision and (not is_absent(path) or is_link(path.parent)):
        message = _("{path} is a link or holds other text, so Memlight leaves it alone.")
        raise CheckUnavailable(
            Reason.NO_CANARY, message.format(path=path if not is_absent(path) else path.parent)
        )
    if not snapshot.kept.switches.load().keep_canary:
        snapshot.kept.leftovers.set(canary=str(path), canary_folder_made=is_absent(path.parent))
    if not decision:
        decision = canary_decision(os.urandom(16), date.today())
        path.parent.mkdir(exist_ok=True)
        with open(path, "xb") as file:
            file.write(_content(decision))
    if read_bytes(path) != _content(decision):
        raise OSError(0, _("it read back changed"))
    lines = _content(decision).count(b"\n")
    # An id alone scores so low on meaning that any chance match can push the note below OpenClaw's threshold.
    query = f"{_LABEL.strip()} {decision.id}"
    return SearchSubject(
        id=decision.id, query=query, path=CANARY, first_line=3, last_line=lines, decision=decision
    )


def is_indexed(snapshot: AgentSnapshot) -> bool:
    on_disk = content_hash(small_text(snapshot.workspace / CANARY).encode())
    return read_index(snapshot.agent).hashes.get(CANARY) == on_disk


def remove_file(snapshot: AgentSnapshot) -> None:
    left = snapshot.kept.leftovers.load()
    if left.canary:
        path = Path(left.canary)
        with suppress(OSError):
            if _ours(path) or (is_file(path) and not path.stat().st_size):
                path.unlink()
        with suppress(OSError):
            if left.canary_folder_made:
                path.parent.rmdir()


def remove(snapshot: AgentSnapshot, runtime: Runtime | None, job: Job) -> None:
    """Removes the canary from the disk and the index. What fails stays noted for the next start."""
    if not (left := snapshot.kept.leftovers.load().canary):
        return
    remove_file(snapshot)

    def gone() -> bool:
        return CANARY not in read_index(snapshot.agent).hashes

    with suppress(CheckUnavailable):
        # A sync of a stale index could drop the last copy of a lost note.
        if runtime and not snapshot.drift.all and is_absent(left):
            runtime.catch_up(gone, job)
        if not _ours(Path(left)) and (gone() or not is_absent(left)):
            snapshot.kept.leftovers.set(canary=None, canary_folder_made=False)
