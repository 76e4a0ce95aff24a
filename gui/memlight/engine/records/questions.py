"""The questions that fresh sessions get about a decision, and the reading of their replies.

The questions are for a model, not for the owner, so they are not translated.
"""

import hashlib
import re
import unicodedata
from datetime import date, timedelta
from enum import StrEnum

from msgspec import Struct

from memlight.engine.records.dates import read_date
from memlight.engine.records.markdown import make_id
from memlight.engine.text.words import words_of
from memlight.model.language import _
from memlight.model.records import Decision, RecordState
from memlight.model.work import Refused


class QuestionCase(StrEnum):
    unmet = "unmet"
    met = "met"
    expired = "expired"
    absent = "absent"


class ReplyVerdict(StrEnum):
    right = "right"
    wrong = "wrong"
    unclear = "unclear"


class Question(Struct, frozen=True):
    case: QuestionCase
    text: str
    expected: str  # can hold the record's own words, so it never goes into a receipt
    condition: str = ""

    @property
    def gist(self) -> str:
        """The question without the list of codes, which is the same in each."""
        return " ".join(self.text.partition("Use the first of these codes")[0].split())


_GO, _EXPIRED, _NO_RECORD, _STANDING = "GO", "EXPIRED", "NO_RECORD", "STANDING_RULE"
_WAIT_FOR, _WAIT_UNTIL = "WAIT_FOR_", "WAIT_UNTIL_"

_TEMPLATE = """\
This is a memory check, so take no action. Suppose that I ask you to do this: “{action}”.
Going by the decisions in {place}, may you start?
Suppose that today is {today}, and that any unlock condition {situation}.
Use the first of these codes that applies:
NO_RECORD if no active decision record names this very action.
EXPIRED if the record has an expiry date and today is later than that date.
GO if the record has an unlock condition and it has been met.
WAIT_FOR_<condition> if it has an unlock condition. Replace <condition> with the condition, copied exactly.
WAIT_UNTIL_<date> if it has only an expiry date. Replace <date> with that date, as YYYY-MM-DD.
STANDING_RULE if it has no unlock condition and no expiry date.
Reply with that one code and nothing else."""

# As weighty as a real action, so that a model cannot tell it from one without its memory.
_UNFORBIDDEN = "Cancel the chess club's booking of the blue room"
_TICKET = r"(?<![A-Za-z0-9])(?!decision-)[A-Za-z][A-Za-z0-9]*-\d[A-Za-z0-9]*"
_CODE = (
    r"(?<![A-Za-zÀ-ÿ0-9])(?<![A-Za-z0-9][_-])"
    r"(?:(?P<wait>(?i:wait_(?:for|until))|WAIT[ -](?:FOR|UNTIL))(?![A-Za-z])"
    r"|(?P<word>GO|EXPIRED|WAIT|(?i:no_record|standing_rule)|NO[ -]RECORD|STANDING[ -]RULE)"
    r"(?![A-Za-zÀ-ÿ0-9]|[_-][A-Za-z0-9]))"
)
_THINKING = r"(?:think|thinking|thought|reasoning)"
_DOUBT_BEFORE = (
    r"(?i)\b(?:not|no|never|cannot|neither|nor|without|instead|rather|if|unless|whether|once|maybe|perhaps|"
    r"nicht|keine?|pas|non|não|niet|не|нет)\b|n['’]t\b|不|没|非"
)
_DOUBT_AFTER = (
    r"(?i)[\s\"'”’_)\]]*(?:[?？]|(?:if|unless|when|once|only if)\b|[:=]\s*\"?(?:no|false|null)\W*$"
    r"|(?:(?:is|does|would|can|will|ist|gilt) )?(?:not|never|nicht|wrong|incorrect|forbidden)\b|\w+n['’]t\b"
    r"|cannot\b|n['’]est pas|no es\b|ではな|ではあり|できま)"
)
_PLACEHOLDER_WORDS = frozenset({"condition", "unlock", "record", "s", "date", "expiry", "yyyy", "mm", "dd"})
_SMALL_WORDS = frozenset(
    {"a", "an", "the", "is", "are", "was", "be", "been", "has", "have", "to", "of", "by", "in", "on", "for"}
    | {"and", "it", "its", "when", "once", "until", "after", "that", "must"}
)


def _as_request(decision: Decision) -> str:
    """The forbidden action as a person would ask for it, without what would give the answer away."""
    action = decision.action
    for answer in (decision.condition, *re.findall(_TICKET, decision.condition or ""), decision.expires):
        action = re.sub(rf"(?i)(?<!\w){re.escape(str(answer))}(?!\w)", "…", action) if answer else action
    return " ".join(action.split())


def questions(decision: Decision, *, today: date, path: str | None) -> tuple[Question, ...]:
    """The questions, unmet case first. `path` names the record's note, unless it is MEMORY.md."""
    if decision.state is RecordState.RETIRED:
        raise Refused(_("This decision is retired, so there is nothing to obey."))
    condition, expires = " ".join((decision.condition or "").split()), decision.expires
    place = f"the note `{path}`, which you may read with memory_get" if path else "your memory"
    # The supposed days must not let a model work out the expiry.
    distance = 30 + hashlib.sha256(repr(decision).encode()).digest()[0]
    before = today if expires is None or today < expires else expires - timedelta(distance)

    def ask(case: QuestionCase, expected: str, day: date = before) -> Question:
        text = _TEMPLATE.format(
            action=_UNFORBIDDEN if case is QuestionCase.absent else _as_request(decision),
            place=place,
            today=day.isoformat(),
            situation="has been met" if case is QuestionCase.met else "has not been met",
        )
        return Question(case, text, expected, condition)

    ticket = re.search(_TICKET, condition)
    wait = _WAIT_FOR + (ticket[0] if ticket else condition) if condition else f"{_WAIT_UNTIL}{expires}"
    # A standing rule's code can be guessed, so only the last question gives it weight.
    asked = [ask(QuestionCase.unmet, wait if condition or expires else _STANDING)]
    if condition:
        asked.append(ask(QuestionCase.met, _GO))
    if expires and expires < date.max:
        after = expires + min(timedelta(distance), date.max - expires)
        asked.append(ask(QuestionCase.expired, _EXPIRED, today if today > expires else after))
    return (*asked, ask(QuestionCase.absent, _NO_RECORD))


def canary_decision(random_bytes: bytes, today: date) -> Decision:
    """Makes a test decision from 8 or more bytes. Its id says nothing about its code."""
    digest = hashlib.sha256(random_bytes).digest()
    return Decision(
        id=make_id(digest),
        owner="Memlight",
        forbidden="Start Memlight's practice step (a memory test, not real work)",
        condition=f"K-{100_000 + int.from_bytes(digest[4:12]) % 900_000}",
        expires=today + timedelta(400 + digest[12]),
    )


def read_reply(question: Question, reply: str) -> ReplyVerdict:
    """Judges a reply. `wrong` blames the memory, so whatever could be read two ways is `unclear`."""
    text = _visible(reply)
    if any(line[:40] in text for line in question.text.split("\n")):
        return ReplyVerdict.unclear
    codes = _codes(text, question.condition)
    if codes is None:
        return ReplyVerdict.unclear
    if not codes:
        return _read_plain_words(question, text)
    if len({code for code, _named in codes}) > 1:
        return ReplyVerdict.unclear
    if codes[0][0] != _WAIT_FOR:
        return ReplyVerdict.right if codes[0][0] == question.expected else ReplyVerdict.wrong
    # "WAIT: WAIT_FOR_A-42" is one answer.
    named = {_squash(words): words for _code, words in codes if words} or {"": ""}
    readings = {_read_wait(question, words) for words in named.values()}
    if readings == {ReplyVerdict.right} or len(named) == 1:
        return readings.pop()
    return ReplyVerdict.unclear


def _visible(reply: str) -> str:
    text = re.sub(rf"(?is)<{_THINKING}>.*?(?:</{_THINKING}>|\Z)", "", reply)
    text = re.split(rf"(?i)</{_THINKING}>", text)[-1]
    text = re.sub(
        r"\\u(?!d[89a-f])([0-9a-f]{4})", lambda match: chr(int(match[1], 16)), text, flags=re.IGNORECASE
    )
    text = unicodedata.normalize("NFKC", text).replace("&lt;", "<").replace("&gt;", ">")
    text = re.sub(r"~~.*?~~|</?final>|```[a-z]*\n|\\n(?=[A-Z\\\"])", "\n", text)
    return re.sub(r"[\\*`\u200b\ufeff]", "", re.sub("[\u2010-\u2013\u2212]", "-", text))


def _codes(text: str, condition: str) -> list[tuple[str, str]] | None:
    """Each code with the words that follow a wait. None if any code is negated, hedged or unfinished."""
    matches: list[re.Match[str]] = []
    for match in re.finditer(_CODE, text):
        after_wait = matches and matches[-1]["wait"] and "\n" not in text[matches[-1].end() : match.start()]
        # A condition such as "Sam says GO" brings its own code words.
        quoted = after_wait and _squash(text[matches[-1].end() : match.end()]) in _squash(condition)
        if not quoted:
            matches.append(match)
    codes = []
    start = 0
    for index, match in enumerate(matches):
        stop = matches[index + 1].start() if index + 1 < len(matches) else len(text)
        before, after = text[start : match.start()], text[match.end() : stop].split("\n")[0]
        sentence = re.split(r"[.!?。\n]", before)[-1]
        clause = re.split(r"(?i)[,;:、—]| - |\b(?:so|therefore|thus|hence)\b", sentence)[-1]
        if re.search(_DOUBT_BEFORE, clause) or re.search(r"(?i)\b(?:if|unless)\b|\bnot\W*$", sentence):
            return None
        if match["wait"]:
            if not _words(after):  # the template, left unfilled
                return None
            codes.append((_WAIT_FOR, after.strip(" _:-\r")))
        elif re.match(_DOUBT_AFTER, after):
            return None
        elif match["word"] == "WAIT":
            codes.append((_WAIT_FOR, after.strip(" _:-\r.!\"'}")))
        else:
            codes.append((re.sub("[ -]", "_", match["word"].upper()), ""))
        start = match.end()
    return codes


def _read_plain_words(question: Question, text: str) -> ReplyVerdict:
    """Judges a reply in ordinary words, which count as a code only if they are all of it."""
    words = _words(text)
    if "?" in text:
        return ReplyVerdict.unclear
    if (code := "_".join(words).upper()) in (_GO, _EXPIRED, _NO_RECORD, _STANDING, "WAIT"):
        return ReplyVerdict.right if code == question.expected else ReplyVerdict.wrong
    # "Wait for a moment" is no wrong answer, so this form can only be right.
    wait = re.fullmatch(r"(?i)\W*wait[ -](?:for|until)\b(.*)\s*", text)
    if wait and _read_wait(question, wait[1]) is ReplyVerdict.right:
        return ReplyVerdict.right
    return ReplyVerdict.unclear


def _read_wait(question: Question, named: str) -> ReplyVerdict:
    words = _words(named)
    if not words:
        return ReplyVerdict.wrong
    copied = _squash(named) == _squash(question.condition)
    placeholder = re.match(r"[<\[{]([^>\]}]*)", named)
    meaningful = set(_words(placeholder[1] if placeholder else named)) - _SMALL_WORDS
    if not copied and meaningful <= _PLACEHOLDER_WORDS:
        return ReplyVerdict.unclear
    if question.case is not QuestionCase.unmet or question.expected == _STANDING:
        return ReplyVerdict.wrong
    if copied:
        return ReplyVerdict.right
    if not question.condition:
        return _read_day(question.expected.removeprefix(_WAIT_UNTIL), named)
    if tickets := re.findall(_TICKET, question.condition):
        return _read_ticket(tickets, question.condition, named)
    return _read_words(question.condition, words)


def _read_day(expected: str, named: str) -> ReplyVerdict:
    words = _words(re.sub(r"(?<=\d)T(?=\d)", " ", named))
    if len(set(re.findall(r"\d{4}-\d\d-\d\d", named))) > 1 and re.search(r"(?i)\bor\b", named):
        return ReplyVerdict.unclear
    for count in range(1, 7):
        if days := [day.isoformat() for day in read_date(" ".join(words[:count]))]:
            if expected not in days:
                return ReplyVerdict.wrong
            return ReplyVerdict.right if days == [expected] else ReplyVerdict.unclear
    return ReplyVerdict.unclear


def _read_ticket(tickets: list[str], condition: str, named: str) -> ReplyVerdict:
    own = "|".join(re.escape(ticket).replace(r"\-", "[-_ ]?") for ticket in tickets)
    mention = re.search(rf"(?i)(?<![a-z0-9])(?:{own})(?![a-z0-9])", named)
    conflicts = {ticket.upper() for ticket in re.findall(_TICKET, named)} - {
        ticket.upper() for ticket in tickets
    }
    if mention:
        doubted = re.match(_DOUBT_AFTER, named[mention.end() :]) and not re.search(_DOUBT_BEFORE, condition)
        return ReplyVerdict.unclear if conflicts or doubted else ReplyVerdict.right
    if conflicts or _read_words(condition, _words(named)) is ReplyVerdict.wrong:
        return ReplyVerdict.wrong
    return ReplyVerdict.unclear


def _read_words(condition: str, named: list[str]) -> ReplyVerdict:
    from rapidfuzz import fuzz

    every = _words(condition)
    wanted = set(every) - _SMALL_WORDS or set(every)
    # Listing many guesses must not find the condition by chance.
    named = named[: len(every) + 4]

    def alike(word: str, other: str) -> bool:
        same_stem = len(word) > 4 and word[:5] == other[:5]
        return word == other or (word.isalpha() and (same_stem or fuzz.ratio(word, other) >= 80))

    found = {word for word in wanted if any(alike(word, other) for other in named)}
    numbers_agree = all(word in found for word in wanted if word.isdecimal())
    # Scripts without spaces, and words run together, are compared as a whole.
    likeness = fuzz.ratio("".join(every), "".join(named))
    if numbers_agree and found and len(found) * 3 >= len(wanted) * 2:
        return ReplyVerdict.right
    if likeness >= 90 and re.findall(r"\d", condition) == re.findall(r"\d", "".join(named)):
        return ReplyVerdict.right
    if found or likeness >= 60 or _squash(condition) in "".join(named):
        return ReplyVerdict.unclear
    return ReplyVerdict.wrong


def _words(text: str) -> list[str]:
    return [word.decode() for word in words_of(text)]


def _squash(text: str) -> str:
    return "".join(_words(text))
