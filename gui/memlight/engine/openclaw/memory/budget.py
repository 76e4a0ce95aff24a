"""How OpenClaw cuts a startup file. It counts UTF-16 code units, so an emoji is two."""

import re

from msgspec import Struct

from memlight.engine.openclaw.release import Release

# JavaScript's white space, which is not Python's.
_SPACE = "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(
    map(chr, range(0x2000, 0x200B))
)


class Cut(Struct, frozen=True):
    """How a file is cut: `head` and `tail` units are kept, and `length` units reach the prompt."""

    raw: int
    length: int
    head: int
    tail: int

    @property
    def whole(self) -> bool:
        return self.head == self.raw


def _as_pair(match: re.Match[str]) -> str:
    high, low = divmod(ord(match[0]) - 0x10000, 0x400)
    return chr(0xD800 + high) + chr(0xDC00 + low)


def units(text: str) -> str:
    """The text without trailing white space, with one character for each code unit."""
    text = text.rstrip(_SPACE)
    return text if text.isascii() else re.sub("[\U00010000-\U0010ffff]", _as_pair, text)


def _digits(*numbers: int) -> int:
    return sum(len(str(number)) for number in numbers)


def _unsplit(text: str, head: int, tail: int, release: Release) -> tuple[int, int]:
    """Moves the edges off a surrogate pair, as later releases do."""
    if release.traits.keeps_pairs_whole:
        head -= head > 0 and "\ud800" <= text[head - 1] <= "\udbff"
        tail -= tail > 0 and "\udc00" <= text[-tail] <= "\udfff"
    return head, tail


def cut(name: str, text: str, limit: int, release: Release) -> Cut:
    """Works out how OpenClaw cuts a file. `text` is in `units`."""
    raw = len(text)
    if raw <= limit:
        return Cut(raw, raw, raw, 0)
    notice = 76 + 2 * len(name) + _digits(raw)
    if release.traits.crude_cut:
        head, tail = int(limit * 0.7), int(limit * 0.2)
        return Cut(raw, head + (tail or raw) + notice + _digits(head, tail) + 2, head, tail)
    if name == "AGENTS.md":
        return _cut_rules(text, limit, release)

    roomy = limit >= notice + 20

    def overhead(head: int, tail: int) -> int:
        return _digits(head, tail) + (notice + bool(head) + bool(tail) if roomy else 15 + _digits(raw))

    head = tail = 0
    for _round in range(3):
        room = max(0, limit - overhead(head, tail))
        head, tail = room * 3 // 4, room // 4
    while (excess := head + tail + overhead(head, tail) - limit) > 0 and (head or tail):
        head, tail = (head, max(0, tail - excess)) if tail else (max(0, head - excess), 0)
    kept = _unsplit(text, head, tail, release)
    return Cut(raw, min(limit, sum(kept) + overhead(head, tail)), *kept)


_URGENT = "AGENTS\\.md|scoped|required|must|never|do not|before subtree|security|secret|credential"
_ORDINARY = "owner|test|validation|command|commit|push|github|pr"
_URGENT_SIGNS = "\ud83d\udd34|禁止|嚴禁|不得|絕不|絕對不|切勿"
_ORDINARY_SIGNS = "必須|務必|一律|紅線"


def _rule_lines(text: str, release: Release) -> list[tuple[bool, int]]:
    """Whether each rule-like line is urgent, and its length in the digest."""
    signs = (f"|{_URGENT_SIGNS}", f"|{_ORDINARY_SIGNS}") if release.traits.careful_cut else ("", "")
    urgent = re.compile(rf"\b(?:{_URGENT})\b{signs[0]}", re.I | re.A)
    ordinary = re.compile(rf"^(?:#{{1,6}}|[-*+]|\d+[.)]) \S|\b(?:{_ORDINARY})\b{signs[1]}", re.I | re.A)
    rules = []
    lead_in = 0
    for source in text.split("\n"):
        line = re.sub(f"[{_SPACE}]+", " ", source).strip(" ")
        if len(line) > 240:
            line = line[: 239 - ("\ud800" <= line[238] <= "\udbff")] + "…"
        if release.traits.careful_cut and line.startswith(("```", "~~~")):
            lead_in = 0
        elif (is_urgent := bool(urgent.search(line))) or ordinary.search(line):
            rules.append((is_urgent, lead_in + len(line)))
            lead_in = 0
        else:
            # Current releases keep the line of prose just above a rule with it.
            lead_in = len(line) + 1 if line and release.traits.careful_cut else 0
    return sorted(rules, key=lambda rule: not rule[0])


def _cut_rules(text: str, limit: int, release: Release) -> Cut:
    """Cuts AGENTS.md, which keeps a head, a digest of its rules and a tail."""
    rules = _rule_lines(text, release)
    head, room, tail = int(limit * 0.45), int(limit * 0.35), int(limit * 0.15)
    while True:
        digest = omitted = 0
        for _urgent, size in rules if room else ():
            if digest + bool(digest) + size <= room:
                digest += bool(digest) + size
            else:
                omitted += 1
        kept = _unsplit(text, head, tail, release)
        notices = (
            50,
            digest and 30,
            omitted and 34 + _digits(omitted),
            49 + _digits(head, digest, tail, len(text)),
        )
        length = sum(part + 1 for part in (*kept, digest, *notices) if part) - 1
        excess = length - limit
        if excess <= 0 or not (tail or head > 1 or room):
            return Cut(len(text), min(length, limit), *kept)
        if tail:
            tail = max(0, tail - excess)
        elif head > 1:
            head = max(1, head - excess)
        else:
            room = max(0, room - excess)
