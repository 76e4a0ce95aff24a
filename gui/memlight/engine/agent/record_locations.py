"""Finds a tracked record in the notes."""

from collections.abc import Mapping

from msgspec import structs

from memlight.engine.records.markdown import RecordCopy, RecordLocation, RecordStatus, locate
from memlight.model.records import Tracked


def find(record: Tracked, notes: Mapping[str, str]) -> RecordLocation:
    """Locates a record. An intact copy elsewhere does not hide an edit where it is tracked."""
    found = locate(record, notes)
    edited = [place for place in found.others if place.path == record.path and not place.intact]
    if not edited or found.path == record.path:
        return found
    copy = RecordCopy(
        path=found.path, first_line=found.first_line, last_line=found.last_line, text=found.text, intact=True
    )
    place = {name: value for name, value in structs.asdict(edited[0]).items() if name != "intact"}
    others = (copy, *(other for other in found.others if other is not edited[0]))
    return RecordLocation(status=RecordStatus.changed, others=others, **place)
