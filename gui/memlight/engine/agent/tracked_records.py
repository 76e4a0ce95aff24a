"""Starting and ending the tracking of records. Nothing here edits a memory file."""

import os

from msgspec import structs

from memlight.api.report import FoundRecord
from memlight.engine.agent.snapshot import CANARY, AgentSnapshot
from memlight.engine.openclaw.memory.notes import Notes, is_dated
from memlight.engine.openclaw.memory.trust import MEMORY
from memlight.engine.records.parser import find_decisions
from memlight.engine.services import Services
from memlight.engine.store.store import AgentStore, Preferences
from memlight.engine.text.keys import masked
from memlight.engine.text.lines import split_bom, split_lines
from memlight.engine.text.words import words_of
from memlight.model.language import _
from memlight.model.records import Decision, RecordState, Tracked
from memlight.model.target import Target
from memlight.model.visible import visible
from memlight.model.work import Refused

_LONGEST_QUESTION = 500


def _lasting_first(notes: Notes) -> list[str]:
    newest_first = sorted((name for name in notes if name != CANARY), reverse=True)
    return sorted(newest_first, key=lambda name: (name != MEMORY, is_dated(name)))


def _read(services: Services, target: Target, path: str) -> str:
    text = AgentSnapshot(services, target).notes.get(path)
    if text is None:
        raise Refused(_("{path} is not one of this agent’s memory files.", path=path))
    return text


def found_records(services: Services, target: Target) -> tuple[FoundRecord, ...]:
    snapshot = AgentSnapshot(services, target)
    notes = snapshot.notes
    known = {record.id for record in snapshot.preferences.records}
    found = []
    for path in _lasting_first(notes):
        for parsed in find_decisions(notes[path]):
            if parsed.id not in known and not any(
                each.state is RecordState.RETIRED for each in parsed.readings
            ):
                found.append(
                    FoundRecord(
                        parsed.id, path, parsed.first_line, parsed.text, parsed.readings, parsed.problem
                    )
                )
            known.add(parsed.id)
    return tuple(found)


def with_record(preferences: Preferences, record_id: str, record: Tracked | None) -> Preferences:
    """Replaces, adds or, given None, drops one record."""
    records = {each.id: each for each in preferences.records} | {record_id: record}
    return structs.replace(preferences, records=tuple(filter(None, records.values())))


def _track(services: Services, target: Target, record: Tracked) -> Tracked:
    services.store.agent(target).preferences.update(lambda old: with_record(old, record.id, record))
    return record


def track_found(services: Services, target: Target, found: FoundRecord, reading: Decision) -> Tracked:
    return _track(services, target, Tracked(id=found.id, path=found.path, text=found.text, decision=reading))


def track_passage(
    services: Services, target: Target, path: str, first_line: int, last_line: int, query: str | None = None
) -> Tracked:
    """Starts to track these lines, as a decision if they are one whole decision record."""
    lines = split_lines(split_bom(_read(services, target, path))[1])
    text = "".join(lines[first_line - 1 : last_line]) if first_line > 0 else ""
    if not text.strip():
        raise Refused(_("Those lines hold no text."))
    parsed = find_decisions(text)
    if len(parsed) == 1 and len(parsed[0].readings) == 1 and parsed[0].text.strip() == text.strip():
        return _track(
            services, target, Tracked(id=parsed[0].id, path=path, text=text, decision=parsed[0].readings[0])
        )
    return _track(
        services, target, Tracked(id=f"passage-{os.urandom(3).hex()}", path=path, text=text, query=query)
    )


def tidy_question(typed: str) -> str:
    question = " ".join(visible(typed).split())
    if not words_of(question) or len(question) > _LONGEST_QUESTION:
        raise Refused(_("Type a question of at most {count:,} characters.", count=_LONGEST_QUESTION))
    if masked(question) != question:
        raise Refused(_("The question holds a password or a key. Leave the answer out of it."))
    return question


def _drop_answer(kept: AgentStore, record_id: str) -> None:
    if record_id in (answers := kept.answers.load().by_record):
        kept.answers.set(by_record={name: each for name, each in answers.items() if name != record_id})


def reword(services: Services, target: Target, record_id: str, typed: str) -> None:
    kept, question = services.store.agent(target), tidy_question(typed)

    def reworded(old: Preferences) -> Preferences:
        records = (structs.replace(x, query=question) if x.id == record_id else x for x in old.records)
        return structs.replace(old, records=tuple(records))

    kept.preferences.update(reworded)
    _drop_answer(kept, record_id)


def untrack(services: Services, target: Target, record_id: str) -> None:
    kept = services.store.agent(target)
    kept.preferences.update(lambda old: with_record(old, record_id, None))
    _drop_answer(kept, record_id)
