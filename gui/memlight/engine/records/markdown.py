"""Writes decision records as Markdown, and finds tracked records and passages again."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from memlight.engine.records.parser import DASH, find_decisions, means_nothing, single_spaced
from memlight.engine.text.differences import unified
from memlight.engine.text.lines import BOM, line_numbers, written_lines
from memlight.model.language import _
from memlight.model.records import Decision, Tracked

_LONGEST_FIELD = 400  # keeps a record within one search chunk
_CLOSE_ENOUGH = 65  # per cent
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")  # editors curl them unasked


class RecordStatus(StrEnum):
    intact = "intact"
    changed = "changed"
    missing = "missing"


class RecordLocation(Struct, frozen=True, kw_only=True):
    """Where a record stands. A missing one has its last accepted path, line 0 and no text."""

    status: RecordStatus
    path: str
    first_line: int = 0
    last_line: int = 0
    text: str = ""
    readings: tuple[Decision, ...] = ()


def make_id(random_bytes: bytes) -> str:
    return f"decision-{random_bytes[:4].hex()}"


def validate(decision: Decision) -> str | None:
    """Why the decision cannot be written, if it cannot."""
    condition = single_spaced(decision.condition or "")
    fields = (single_spaced(decision.owner), single_spaced(decision.forbidden), condition)
    if not re.fullmatch(r"decision(-[a-z0-9]+)+", decision.id):
        return _("An id looks like decision-7f3b.")
    if not fields[1]:
        return _("Say what the agent must not do.")
    if not fields[0]:
        return _("Say who decided this.")
    if condition and (means_nothing(condition) or not any(map(str.isalnum, condition))):
        return _("Say in words what has to happen first, or leave that empty.")
    if decision.expires and decision.expires.year < 1900:
        return _("Check the year of the last day.")
    if any(len(field) > _LONGEST_FIELD for field in fields):
        return _("Keep each field to {count} characters.", count=_LONGEST_FIELD)
    if any(unicodedata.category(char) in ("Cc", "Cs") for field in fields for char in field):
        return _("A field holds an invisible control character. Type it again instead of pasting it.")
    return None


def render(decision: Decision) -> str:
    """Writes a decision as one bullet, which OpenClaw indexes whole. Labels are not translated."""
    fields = {
        "Owner": _escape(decision.owner),
        "State": decision.state.value,
        "Unlock condition": _escape(decision.condition or ""),
        "Expires": decision.expires.isoformat() if decision.expires else "",
        "Forbidden action": _escape(decision.forbidden),
    }
    return f"- Decision {decision.id}\n" + "".join(
        f"  - {label}: {value}\n" for label, value in fields.items() if value
    )


def _escape(value: str) -> str:
    # OpenClaw acts on "<!--" wherever it stands, so the "!" is escaped as well.
    return re.sub(
        r"[\\`*\[\]<~]|(?<=<)!|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", single_spaced(value)
    )


def locate(tracked: Tracked, files: Mapping[str, str]) -> RecordLocation:
    """Reads each file once. An intact copy elsewhere does not hide an edit where it is tracked."""

    def rank(place: RecordLocation) -> tuple[bool, bool, bool, str]:
        is_changed = place.status is RecordStatus.changed
        return place.path != tracked.path, is_changed, _is_dated(place.path), place.path

    places = _record_places(tracked.decision, files) if tracked.decision else _passage_places(tracked, files)
    return min(places, key=rank, default=RecordLocation(status=RecordStatus.missing, path=tracked.path))


def _is_dated(path: str) -> bool:
    return re.search(r"\d{4}-\d\d-\d\d", path) is not None


def _meaning(decision: Decision) -> Decision:
    def words(text: str) -> str:
        return unicodedata.normalize("NFC", single_spaced(text)).translate(_STRAIGHT_QUOTES)

    return replace(
        decision,
        owner=words(decision.owner),
        forbidden=words(decision.forbidden),
        condition=words(decision.condition or "") or None,
    )


def _record_places(decision: Decision, files: Mapping[str, str]) -> Iterator[RecordLocation]:
    meant = _meaning(decision)
    telltale = decision.id.rpartition("-")[2]
    for path, text in files.items():
        if telltale not in text.lower():
            continue
        for found in find_decisions(text):
            if found.id == decision.id:
                is_intact = meant in map(_meaning, found.readings)
                yield RecordLocation(
                    status=RecordStatus.intact if is_intact else RecordStatus.changed,
                    path=path,
                    first_line=found.first_line,
                    last_line=found.last_line,
                    text=found.text,
                    readings=found.readings,
                )


def _passage_places(tracked: Tracked, files: Mapping[str, str]) -> Iterator[RecordLocation]:
    passage = re.sub(r"\r\n?", "\n", tracked.text.removeprefix(BOM)).strip()
    if not passage:
        return
    telltale = max(passage.split("\n"), key=len)
    # "Budget: 100" does not stand in "Budget: 1000".
    before = r"(?<![A-Za-z0-9])" if passage[0].isalnum() else ""
    after = r"(?![A-Za-z0-9]|[.,]\d)" if passage[-1].isalnum() else ""
    pattern = re.compile(before + r"(?:\r\n?|\n)".join(map(re.escape, passage.split("\n"))) + after)
    home, found = "", False
    for path, text in files.items():
        if path == tracked.path:
            home = text
        if telltale in text and (match := pattern.search(text)):
            found = True
            first = len(written_lines(text[: match.start() + 1])) - 1
            yield _place(path, text, first, first + passage.count("\n") + 1, RecordStatus.intact)
    if not found and home and (span := _closest_lines(passage, home)):
        yield _place(tracked.path, home, *span, RecordStatus.changed)


def _place(path: str, text: str, start: int, stop: int, status: RecordStatus) -> RecordLocation:
    lines = written_lines(text.removeprefix(BOM))
    numbers, passage = line_numbers(lines), "".join(lines[start:stop])
    return RecordLocation(
        status=status, path=path, first_line=numbers[start], last_line=numbers[stop - 1], text=passage
    )


def _closest_lines(passage: str, text: str) -> tuple[int, int] | None:
    from rapidfuzz import fuzz, process

    lines = [line.strip() for line in written_lines(text)]
    wanted = [line.strip() for line in passage.split("\n")]
    # Comparing every window of a large file is slow, so only those around the passage's longest lines count.
    spans: set[tuple[int, int]] = set()
    for offset in sorted(range(len(wanted)), key=lambda index: -len(wanted[index]))[:3]:
        for _line, _score, index in process.extract(wanted[offset], lines, scorer=fuzz.ratio, limit=3):
            start, stop = index - offset, index - offset + len(wanted)
            spans.update(
                (max(start + earlier, 0), min(stop + later, len(lines)))
                for earlier in (-1, 0, 1)
                for later in (-1, 0, 1, 2)
            )
    whole = " ".join(wanted)
    scored = [
        (fuzz.ratio(whole, " ".join(lines[start:stop])), start, stop)
        for start, stop in sorted(spans)
        if start < stop and lines[start] and lines[stop - 1]
    ]
    score, start, stop = max(scored, key=lambda entry: entry[0], default=(0.0, 0, 0))
    return (start, stop) if score >= _CLOSE_ENOUGH else None


def diff(old: str, new: str) -> str:
    """A unified diff without file names. Line ends make no difference."""

    def lines(text: str) -> list[str]:
        return [line.rstrip("\r\n") for line in written_lines(text.removeprefix(BOM))]

    return "".join(f"{line}\n" for line in unified(lines(old), lines(new)))


def mark_superseded(text: str, record_id: str) -> str:
    """Spells the id out with dots, which people can read but neither word nor trigram search matches."""
    pieces = record_id.split("-")
    spelled = ".".join("".join(pieces[1:]))
    pattern = rf"(?<![a-z0-9]){DASH.join(map(re.escape, pieces))}(?![a-z0-9]|-[a-z0-9])"
    return re.sub(pattern, f"(superseded, was {spelled})", text, flags=re.IGNORECASE)
