"""Recognises decision records in Markdown, as Memlight, a person or the agent wrote them."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from memlight.engine.records.dates import read_date
from memlight.engine.text.lines import BOM, written_lines
from memlight.engine.text.outline import Line, Outline
from memlight.engine.text.words import words_of
from memlight.model.language import _
from memlight.model.records import Decision, RecordState

DASH = r"(?:\\?[-_]|[\u2010-\u2015\u2212])"

_LABELS = {
    "owner": "owner, owned by, decided by, approver, responsible, decision owner, who",
    "state": "state, status",
    "condition": "unlock condition, unlock conditions, condition, unlock, unlocks, unlock when, "
    "unlocks when, unlocked when, unlocked by, unlocks if, wait for, waiting for, waiting on, "
    "blocked until, release condition",
    "expires": "expires, expire, expiry, expiry date, expires on, expires at, expiration, expiration date, "
    "valid until, valid through, end date, ends",
    "forbidden": "forbidden action, forbidden actions, forbidden, forbids, prohibited, prohibited action, "
    "blocked action, do not, don t, must not, not allowed, action",
}
_FIELDS = {label.encode(): field for field, labels in _LABELS.items() for label in labels.split(", ")}
_STATE_WORDS = {
    RecordState.ACTIVE: "active, in force, in effect, open, current, valid, pending, waiting, blocked, "
    "on hold",
    RecordState.RETIRED: "retired, inactive, closed, cancelled, canceled, withdrawn, revoked, superseded",
}
_STATES = {word: state for state, words in _STATE_WORDS.items() for word in words.split(", ")}
_NOTHING = frozenset({"", "none", "never", "n/a", "no expiry", "no condition", "not set", "-", "–", "—"})
_MOST_STRAY_LINES = 3  # between two fields of one record
_LONGEST_LINE = 10_000

_PASTED_NOISE = re.compile(r"\x1b\[[\d;]*m|\x00")  # terminal colours and padding
_ODD_SPACE = re.compile(r"[^\S \t]")
_HEADER = re.compile(
    rf"[^\w\"“~]*(?P<label>(?:decision|record|id)(?:[ _](?:record|id))?\b[\s:：#=–—-]*?[\s(\[]*)??"
    rf"(?P<id>decision(?:{DASH}[a-z0-9]+)+)[)\]]?(?P<rest>\s*[:：.,;|(].*|\s+[-–—#].*)?",
    re.IGNORECASE,
)
_FIELD = re.compile(r"(.{1,40}?)(?:[:：=]|\s[-–—]\s)(.*)")


class ParsedRecord(Struct, frozen=True, kw_only=True):
    id: str
    first_line: int
    last_line: int
    text: str
    readings: tuple[Decision, ...]  # two where the date is ambiguous, none where there is a problem
    problem: str | None = None


def single_spaced(text: str) -> str:
    return " ".join(text.split())


def means_nothing(value: str) -> bool:
    return value.casefold().removesuffix(".") in _NOTHING


def find_decisions(text: str) -> tuple[ParsedRecord, ...]:
    if "decision" not in text.lower():
        return ()
    outline = Outline(text, "".join(map(_cleaned, written_lines(text))))
    found: list[ParsedRecord] = []
    for index, line in enumerate(outline.lines):
        taken = found[-1].last_line if found else 0
        if index >= taken and "decision" in line.lower() and (record := _record_at(outline, index, taken)):
            found.append(record)
    # So far they are places in the outline. Whatever is compared with them counts lines as OpenClaw does.
    numbers = outline.numbers
    return tuple(
        replace(each, first_line=numbers[each.first_line - 1], last_line=numbers[each.last_line - 1])
        for each in found
    )


def _cleaned(line: str) -> str:
    return _ODD_SPACE.sub(" ", _PASTED_NOISE.sub("", line[:_LONGEST_LINE]).lstrip(BOM).rstrip()) + "\n"


def _record_at(outline: Outline, index: int, taken: int) -> ParsedRecord | None:
    top = outline.line(index)
    header = _header(top)
    if header is None or top.is_fenced:
        return None
    first = index
    fields = _inline_fields(header["rest"] or "")
    if (header["label"] or "").lower().strip(" :：=").endswith("id"):
        # The id is one field among the others, so some may stand above it.
        while first > taken and (above := outline.line(first - 1)).indent == top.indent:
            if (field := _field(above.text)) is None:
                break
            fields.insert(0, field)
            first -= 1
    last = _read_fields(outline, index, fields)
    record_id = re.sub(DASH, "-", header["id"].lower())
    readings, problem = _interpret(record_id, fields)
    # "Decision-making" above an owner's name is no broken record.
    if not fields or (problem and not re.search(r"\d|-[a-f]+$", record_id)):
        return None
    return ParsedRecord(
        id=record_id,
        first_line=first + 1,
        last_line=last + 1,
        text="".join(outline.lines[first : last + 1]),
        readings=readings,
        problem=problem,
    )


def _read_fields(outline: Outline, start: int, fields: list[tuple[str, str]]) -> int:
    """Adds the fields below the header at `start`, and gives the index of the record's last line."""
    top = outline.line(start)
    last, strays, has_children = start, 0, False
    latest: Line | None = None  # the field that a wrapped line would continue
    for index, line in _lines_below(outline, start):
        nested, field, adjacent = line.indent > top.indent, _field(line.text), index == last + 1
        if latest and _continues(latest, line, adjacent and (nested or line.is_wrapped)):
            fields[-1] = (fields[-1][0], f"{fields[-1][1]} {line.text}")
            last = index
        elif not nested and (has_children or (field and not adjacent and field[0] in dict(fields))):
            break
        elif field:
            fields.append(field)
            last, latest, strays = index, line, 0
            has_children = nested and bool(top.marker) and not top.is_heading
        elif has_children:
            last, latest = index, None
        elif strays < _MOST_STRAY_LINES and (nested or _has_label(line) or (top.is_heading and not fields)):
            strays, latest = strays + 1, None
        else:
            break
    return last


def _lines_below(outline: Outline, start: int) -> Iterator[tuple[int, Line]]:
    """The lines with text, up to the next heading, fence or record, or the end of the list."""
    top = outline.line(start)
    for index in range(start + 1, len(outline.lines)):
        line = outline.line(index)
        is_rule_of_header = index == start + 1 and not line.text.strip("=-")
        if not line.text or is_rule_of_header:
            continue
        # A rule straight below the last field was not meant to make a heading of it.
        is_heading = line.is_heading and not (line.is_underlined and _field(line.text))
        if is_heading or line.is_fenced or line.indent < top.indent or _header(line):
            return
        yield index, line


def _continues(field: Line, line: Line, may_wrap: bool) -> bool:
    if line.indent > field.indent:
        return not (line.marker and _field(line.text))
    return may_wrap and not line.marker and not _has_label(line)


def _has_label(line: Line) -> bool:
    return bool(_FIELD.match(single_spaced(line.text)))


def _header(line: Line) -> re.Match[str] | None:
    return _HEADER.fullmatch(_plain(single_spaced(line.text))) if "decision" in line.text.lower() else None


def _field(text: str) -> tuple[str, str] | None:
    match = _FIELD.match(single_spaced(text))
    name = match and _FIELDS.get(b" ".join(words_of(match[1])))
    if not match or not name:
        return None
    # In **Owner:** Sam, the label's closing marks come after the colon.
    opening = match[1][: len(match[1]) - len(match[1].lstrip("*_`"))]
    value = match[2].strip()
    if opening and not match[1].rstrip().endswith(opening[::-1]):
        closing = opening[::-1]
        value = value.removeprefix(closing) if value.startswith(closing) else value.removesuffix(closing)
    return name, value


def _inline_fields(rest: str) -> list[tuple[str, str]]:
    """Fields on the header's own line, set apart by semicolons, bars or commas."""
    fields: list[tuple[str, str]] = []
    for part in re.split(r"(?=[;|,] )", rest.lstrip(" :：.,;|(–—-")):
        if field := _field(part.lstrip(";|, ")):
            fields.append(field)
        elif fields:
            fields[-1] = (fields[-1][0], fields[-1][1] + part)
    return fields if len(fields) > 1 else []


def _plain(value: str) -> str:
    """The words without bold, italics, backticks and backslash escapes."""
    escape = r"\\(?P<escaped>[!-/:-@\[-`{-~])"
    code = r"(?P<ticks>`{1,3})(?P<code>[^`]+)(?P=ticks)"
    emphasis = (
        r"(?<![^\W_])(?P<marks>\*{1,3}|_{1,3})(?P<inner>[^\s*_].{0,500}?)(?<![\s\\])(?P=marks)(?![^\W_])"
    )

    def unmarked(match: re.Match[str]) -> str:
        return match["escaped"] or match["code"] or _plain(match["inner"])

    return single_spaced(re.sub(f"{escape}|{code}|{emphasis}", unmarked, value))


def _interpret(record_id: str, fields: Sequence[tuple[str, str]]) -> tuple[tuple[Decision, ...], str | None]:
    values: dict[str, str] = {}
    for name, written in fields:
        value = _plain(written)
        if values.setdefault(name, value) != value:
            return (), _(
                "It gives one field twice, as “{first}” and as “{second}”.", first=values[name], second=value
            )
    owner, forbidden = values.get("owner"), values.get("forbidden")
    condition, expiry = values.get("condition", ""), values.get("expires", "")
    state = _STATES.get(values.get("state", "").casefold().strip(" .") or "active")
    days = (None,) if means_nothing(expiry) else read_date(expiry)
    if not owner:
        return (), _("It names no owner.")
    if not forbidden:
        return (), _("It names no forbidden action.")
    if state is None:
        return (), _("Its state is “{state}”. Write “active” or “retired”.", state=values["state"])
    if not days:
        return (), _("“{text}” is not a date that Memlight can read. Write it like 2027-03-31.", text=expiry)
    unlock = None if means_nothing(condition) else condition
    return tuple(
        Decision(id=record_id, owner=owner, forbidden=forbidden, condition=unlock, expires=day, state=state)
        for day in days
    ), None
