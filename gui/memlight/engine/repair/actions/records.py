"""The repairs for tracked records."""

import hashlib
import re
from collections.abc import Callable
from datetime import date, timedelta

from msgspec import structs

from memlight.api.report import RecordRow
from memlight.engine.agent.tracked_records import with_record
from memlight.engine.check.layers.decision import has_expired
from memlight.engine.openclaw.disk import FileKind
from memlight.engine.openclaw.memory.notes import NOTES_FOLDER
from memlight.engine.openclaw.memory.trust import MEMORY
from memlight.engine.records.markdown import RecordStatus, make_id, render, validate
from memlight.engine.records.parser import find_decisions
from memlight.engine.repair.actions.startup import startup_with
from memlight.engine.repair.plan.planner import Planner
from memlight.engine.text.edits import append_block, prepend_block
from memlight.engine.text.encoding import Encoding, inspect
from memlight.engine.text.lines import (
    replace_passage,
    split_lines,
    written_lines,
)
from memlight.model.language import _
from memlight.model.plan import EditDecision, Option
from memlight.model.records import Decision, RecordState, Tracked
from memlight.model.vocabulary import State
from memlight.model.work import Refused

_DECISIONS = f"{NOTES_FOLDER}/decisions.md"
_STATE_LINE = re.compile(r"\W*(state|status)\W*[:：]", re.I)
_RENEWAL = timedelta(days=90)


def _shows(*states: State) -> Callable[[RecordRow], bool]:
    return lambda row: any(finding.state in states for finding in row.findings)


def _record(planner: Planner, wanted: Callable[[RecordRow], bool]) -> Tracked:
    rows, named = planner.before.records, planner.choices.record_id
    records = {
        row.tracked.id: row.tracked for row in rows if (row.tracked.id == named if named else wanted(row))
    }
    if not records:
        if named:
            raise Refused(_("No tracked record is called {name}.", name=named))
        raise Refused(_("Nothing that you track needs this."))
    return records[
        planner.pick_one(_("Which one?"), [Option(name, each.title) for name, each in records.items()])
    ]


def _track(planner: Planner, label: str, record_id: str, record: Tracked | None) -> None:
    planner.prefer(label, with_record(planner.snapshot.preferences, record_id, record))


def _safe_in_memory(planner: Planner, block: str) -> bool:
    """Whether the record can go in MEMORY.md without breaking its trust or getting it cut."""
    memory = planner.snapshot.memory
    records = planner.snapshot.state.records
    if memory.kind is not FileKind.REGULAR or memory.content is None or MEMORY in records:
        return False
    after = startup_with(planner, prepend_block(planner.text(MEMORY), block)).memory
    return inspect(memory.content) is Encoding.utf8 and not after.withheld and after.cut.whole


def _add(planner: Planner, block: str, note: str = _DECISIONS, *, may_use_memory: bool = True) -> str:
    if may_use_memory and _safe_in_memory(planner, block):
        planner.write_text(
            _("Write it at the top of MEMORY.md."), MEMORY, prepend_block(planner.text(MEMORY), block)
        )
        return MEMORY
    if may_use_memory:
        planner.notes.append(
            _("It goes to a note, because an edit of MEMORY.md would endanger or overfill that file.")
        )
    planner.write_text(_("Write it to {name}.", name=note), note, append_block(planner.text(note), block))
    return note


def _put(planner: Planner, record: Tracked, block: str) -> str:
    """Writes the record where it stands, or anew if it has vanished. Returns the file."""
    place = planner.snapshot.locations[record.id]
    if place.status is RecordStatus.missing:
        in_memory = record.path == MEMORY
        return _add(planner, block, _DECISIONS if in_memory else record.path, may_use_memory=in_memory)
    text = planner.text(place.path)
    if text.encode("utf-8", "surrogateescape").decode("utf-8", "replace").count(place.text.strip()) == 0:
        raise Refused(_("{path} has just changed. Check again.", path=place.path))
    label = _("Rewrite the record in {name}.", name=place.path)
    planner.write_text(
        label, place.path, replace_passage(text, place.first_line, place.last_line, place.text, block)
    )
    return place.path


def _reworded(planner: Planner, record: Tracked, decision: Decision) -> str:
    """The decision's fields anew, with the title and the further lines that a person gave the record."""
    place = planner.snapshot.locations[record.id]
    first, *rest = written_lines(place.text or record.text)

    def readings(lines: list[str]) -> list[Decision]:
        return [reading for parsed in find_decisions("".join(lines)) for reading in parsed.readings]

    def is_field(number: int) -> bool:
        without = [first, *rest[:number], *rest[number + 1 :]]
        return readings(without) != readings([first, *rest]) or bool(_STATE_LINE.match(rest[number]))

    further = (line.strip() for n, line in enumerate(rest) if not is_field(n))
    own = [f"  - {line.lstrip('-*+• ')}\n" for line in further if line]
    heading, *fields = split_lines(render(decision).rstrip("\n") + "\n")
    wanted = readings([heading, *fields])
    for lines in ([first.rstrip() + "\n", *fields, *own], [heading, *fields, *own]):
        if ";" not in lines[0] and readings(lines) == wanted:
            return "".join(lines)
    raise Refused(
        _("The record has lines that Memlight cannot rewrite safely. Edit {path} itself.", path=place.path)
    )


def restore_record(planner: Planner) -> str:
    record = _record(planner, _shows(State.WRITE_MISSING, State.WRITE_MISMATCH))
    place, block = planner.snapshot.locations[record.id], record.text
    if record.decision is None and place.status is RecordStatus.changed:
        # With no id, the closest match may be another fact altogether, so it stays.
        block = place.text.rstrip("\r\n") + "\n" + block
    path = _put(planner, record, block)
    if path != record.path:
        _track(planner, _("Track it there."), record.id, structs.replace(record, path=path))
    return _("“{name}” is written again as you meant it.", name=record.title)


def accept_record(planner: Planner) -> str:
    record = _record(planner, _shows(State.WRITE_MISMATCH))
    place, decision = planner.snapshot.locations[record.id], None
    if record.decision:
        if not place.readings:
            raise Refused(_("As it stands now, it is no longer a complete decision record."))
        options = [Option(str(number), str(reading.expires)) for number, reading in enumerate(place.readings)]
        decision = place.readings[int(planner.pick_one(_("Which date is meant?"), options))]
    accepted = structs.replace(record, path=place.path, text=place.text, decision=decision)
    _track(planner, _("Track the record as it is now."), record.id, accepted)
    for told, text, other in (
        (_("Before: "), record.text, place.text),
        (_("Now: "), place.text, record.text),
    ):
        planner.notes += [told + x.strip(" -") for x in text.splitlines() if x not in other.splitlines()]
    return _("No memory file is changed.")


def _write_decision(planner: Planner, record: Tracked | None, suggested: Decision) -> None:
    decision = structs.replace(planner.choices.decision or suggested, id=suggested.id)
    planner.forms.append(EditDecision(decision))
    planner.blocker = validate(decision)
    if not planner.blocker:
        block = _reworded(planner, record, decision) if record else render(decision)
        path = _put(planner, record, block) if record else _add(planner, block)
        written = Tracked(id=decision.id, path=path, text=block, decision=decision)
        _track(planner, _("Track the record, and read it back."), decision.id, written)


def _decision_of(record: Tracked) -> Decision:
    if record.decision is None:
        raise Refused(_("“{name}” is a plain passage, not a decision.", name=record.title))
    return record.decision


def save_record(planner: Planner) -> str:
    failed = _shows(State.CONTINUITY_FAILED)
    if planner.choices.record_id or any(map(failed, planner.before.records)):
        record = _record(planner, failed)
        _write_decision(planner, record, _decision_of(record))
    else:
        # The same id each time that the preview is worked out again.
        name = make_id(hashlib.sha256(planner.before.diagnosis.checked_at.isoformat().encode()).digest())
        _write_decision(planner, None, Decision(id=name, owner="", forbidden=""))
    return _("The agent can read it from its next chat on, and every check looks for it.")


def renew_record(planner: Planner) -> str:
    record = _record(planner, lambda row: has_expired(row.tracked.decision))
    _write_decision(planner, record, structs.replace(_decision_of(record), expires=date.today() + _RENEWAL))
    return _("“{name}” gets a new last day.", name=record.title)


def retire_record(planner: Planner) -> str:
    broken = _shows(State.WRITE_MISSING, State.WRITE_MISMATCH, State.CONTINUITY_FAILED)
    record = _record(planner, lambda row: broken(row) or has_expired(row.tracked.decision))
    if record.decision and planner.snapshot.locations[record.id].status is not RecordStatus.missing:
        retired = structs.replace(record.decision, state=RecordState.RETIRED)
        _put(planner, record, _reworded(planner, record, retired))
    _track(planner, _("Stop tracking it."), record.id, None)
    return _("“{name}” is no longer in force.", name=record.title)


def move_record(planner: Planner) -> str:
    record = _record(planner, _shows(State.CONTINUITY_FAILED))
    place = planner.snapshot.locations[record.id]
    if planner.snapshot.memory.kind is not FileKind.REGULAR or place.status is not RecordStatus.intact:
        raise Refused(_("Deal with the problem that the lights show first."))
    _put(planner, record, "")
    planner.write_text(
        _("Write it at the top of MEMORY.md."), MEMORY, prepend_block(planner.text(MEMORY), place.text)
    )
    if place.path != MEMORY:
        _track(planner, _("Track it there."), record.id, structs.replace(record, path=MEMORY))
    return _("Every new chat will start with “{name}”.", name=record.title)
