"""Secrets that follow a label: in a sentence, an assignment, the next line, a table's column or a list."""

import re
from collections import deque
from collections.abc import Iterator
from enum import Enum, auto
from itertools import accumulate

from memlight.engine.text.outline import Outline
from memlight.engine.text.secrets import values
from memlight.engine.text.secrets.labels import SecretKind, labels_in, list_labels_in
from memlight.engine.text.secrets.values import Span


class _Link(Enum):
    """What stands between a label and its value."""

    ASSIGNMENT = auto()
    COLON = auto()
    VERB = auto()
    LOOSE = auto()  # nothing, or words that may be about something else


# No pattern sees more than this after a label, so the time grows with the text's length and no faster.
_REACH = 400
_FARTHEST_LINK = 60
_MOST_LABELS = 16  # within that reach, in one line
_EASTERN = "\u3000-\u30ff\u3400-\u9fff\uac00-\ud7af\uff00-\uffef"
_LINKS = re.compile(
    r"(?P<ASSIGNMENT>:?=(?!=)>?|^>(?=[^<]+</))|(?P<COLON>:(?!//)|：|\||→|->| [-–—] )"
    r"|(?P<VERB>(?<= )(?:is|was|ist|lautet|war|es|era|est|c['’]est|é|è|это)(?=[ :])|['’]s(?= )"
    r"|是|为|為|[改换設设]成了?|(?=「)|は|[은는](?= ))"
    r"|(?P<LOOSE>(?<= )(?:to|auf|zu|a|en|par|por|на)(?= )|[をが을를이가])",
    re.I,
)
_CLAUSE_END = re.compile(r"[.!?,;](?:\s|$)|[。！？，；]|•••|\[removed\]")
# Between a label and its link: which password it is, or that it has changed.
_WHICH = re.compile(
    r"[\s*_`'\"\]]*(?:\([^()]*\)|(?:for|of|on|at|to|für|fürs|vom|von|zum|zur|de[lrs]?|du|para|pour|d[oa]|от|для"
    r"|voor|wi-?fi|wlan|admin)\b.*|现在|就|已经?|[改设]|[已修更]改)?[\s*_`'\"]*",
    re.I,
)
_ABOUT_IT = re.compile(
    r"(?:^|[\W_])(?:manager|policy|hint|length|file|path|hash|field|id|name|count|limit|budget|usage|ticket|commit"
    r"|user(?:name)?|version|fingerprint|address|url|ssid|expir\w+|branch|issue|model)(?![a-z])|管理|提示|长度",
    re.I,
)
_PUBLIC = re.compile(
    r"(?:public|publishable|pub|primary|foreign|sort|cache|partition|idempotency|session|object|s3|host|gpg|pgp"
    r"|page|next|gpio|öffentlicher?)[ _-]?$"
)
_LEAD = re.compile(
    r"(?:[\s:：]|[*_]{1,2}(?=\s)|(?:now|still|just|currently|jetzt|nun|ahora|maintenant|désormais|теперь)\b)*",
    re.I,
)
_QUOTED = re.compile(
    r"\*{0,2}(?:`([^`]+)`|\"((?:[^\"\\]|\\.)+)\"|'(\S+|[^']+)'(?!\w)|[“„]([^“”]+)[”“]|‘([^’]+)’"
    r"|« ?([^»]+?) ?»|[「『]([^」』]+)[」』])|\*\*(\S+?)\*\*"
)
_BARE = re.compile(rf"[^\s{_EASTERN}]+")
_NEXT_SETTING = re.compile(r"[;&][A-Za-z_ ]{2,20}=|;$|</\w+>|\\n(?:\\n|[-#\"])")
_GROUPS = re.compile(
    r"(?:\d{2,4}(?: \d{2,4}){1,3}|\d(?: \d){3,7})(?![\w:/-])|[a-z]{4}(?: [a-z]{4}){3}(?=\.?\s*$)"
)
_WORDS = re.compile(r"[^\W\d_]+(?: [^\W\d_]+){2,23}")
_ENDS_CLAUSE = re.compile(r"[.,;)\"”`]|\s*(?:$|[|(#。，、；]|[-–—] |です|だ|입니다|이?에요|예요|이?야)")
_UNIT = re.compile(r" ?(?:char|digit|bit|day|time|token|zeichen|stellen|caract|chiffre|[位个年文桁자])", re.I)
_QUOTED_IN_CODE = re.compile(r"=[=>]? *['\"]|['\"] *[!=]=|['\"];")
_PAIR = re.compile(r"[^\s/:]+(?: ?/ ?|:)(?=\S)")
_NEXT_LINE = re.compile(r"(?:[\s>]|```\w*|[-*+] )*")
_RULER = re.compile(r"\n[-+ ]?\|?(?: *:?-{2,}:? *\|)+.*")
_ROW = re.compile(r"\n.*\|.*")
_CELL = re.compile(r"[^|]*(?:\||$)")
_LONGEST_HEADING = 60
_ENTRY = re.compile(r"[\s>]*(?:(?:[-*+•]|\d+[.)]) +)?(?:(.{1,60}?) ?(?::[*_]* |：|→| (?:=|->|[-–—]) ))?")
_WORD_START = re.compile(r"[\s(|：]+")
_NO_SECRET = re.compile(
    r"user ?(?:name)?|login|ssid|network|model|port|baud|phone|support|post ?code|[2m]fa", re.I
)
_SMALL_WORDS = re.compile(
    r"\b(?:the|in|on|at|is|of|for|to|with|and|not|by|as|it|im|auf|der|die|das|bei|en|el|la|le|dans|sur)\b",
    re.I,
)
_BRACKETS = {")": "(", "]": "[", "}": "{", ">": "<", '"': "", "'": "", "`": "", "”": "“", "’": "‘", "|": ""}


def _trimmed(value: str, link: _Link) -> str:
    """Drops the sentence's punctuation from a value. A last “!” stays: it may be the password's."""
    if setting := _NEXT_SETTING.search(value):
        value = value[: setting.start()]
    closing = "".join(last for last, first in _BRACKETS.items() if not (first and first in value))
    has_stop = link is not _Link.ASSIGNMENT and not value.endswith("...")
    value = value.rstrip(closing + (",;:." if has_stop else ",;:"))
    return value.removesuffix("**") if value.count("*") == 2 else value


def _is_code(value: str) -> bool:
    """Whether the value is code, such as `get_secret()` or `{{ vault }}`."""
    if not re.search(r"[(\[{<]", value):
        return False
    from detect_secrets.filters.heuristic import is_indirect_reference, is_templated_secret

    is_call = (
        re.match(r"[A-Za-z_.]+[(\[]", value) and value[-1] in ")]" and is_indirect_reference(f"={value}")
    )
    return bool(is_call or is_templated_secret(value))


def _is_secret(kind: SecretKind, link: _Link, value: str, after: str, *, quoted: bool = False) -> bool:
    if values.is_placeholder(value) or values.names_something_else(value.rstrip("!?")) or _is_code(value):
        return False
    if kind is SecretKind.KEY:
        return _is_key(link, value)
    if values.is_number(value.rstrip("!?")):
        return _is_secret_number(kind, link, value, after)
    if kind is SecretKind.PIN:
        return link is not _Link.LOOSE and bool(re.fullmatch(r"(?=(?:\D*\d){3})[A-Za-z\d#*-]{4,40}", value))
    if " " in value:
        is_remark = (
            kind is not SecretKind.PHRASE and value.count(" ") < 3 and values.is_remark(value.split()[0])
        )
        return link is not _Link.LOOSE and not is_remark
    return values.is_mixed(value) or _is_secret_word(link, value.rstrip("!?"), after, quoted=quoted)


def _is_key(link: _Link, value: str) -> bool:
    if link is _Link.ASSIGNMENT and len(value) >= 8 and re.search(r"\d", value) and values.is_mixed(value):
        return True
    undashed = value.replace("-", "", 4) if len(value) == 36 else value
    return " " not in value and len(value) >= 12 and values.is_random(undashed)


def _is_secret_number(kind: SecretKind, link: _Link, value: str, after: str) -> bool:
    is_year = link is _Link.LOOSE and kind is not SecretKind.PIN and re.fullmatch(r"(?:19|20)\d\d", value)
    shortest = 3 if kind is SecretKind.PIN and link is not _Link.LOOSE else 4
    return len(value) >= shortest and not (is_year or _UNIT.match(after))


def _is_secret_word(link: _Link, word: str, after: str, *, quoted: bool) -> bool:
    if len(word) < 4 or values.is_remark(word, in_sentence=link is _Link.VERB and not quoted):
        return False
    if link is _Link.LOOSE:
        return quoted and bool(_ENDS_CLAUSE.match(after))
    return quoted or link is _Link.ASSIGNMENT or word.count("-") > 2 or bool(_ENDS_CLAUSE.match(after))


def _value(kind: SecretKind, link: _Link, line: str, at: int) -> Span | None:
    """The secret that begins about here, if one does."""
    lead = _LEAD.match(line, at)
    at = lead.end() if lead else at
    if kind is SecretKind.LOGIN:
        pair = _PAIR.match(line, at)
        if not pair or "//" in line[at:]:
            return None
        return _value(SecretKind.PASSWORD, _Link.LOOSE, line, pair.end())
    if quoted := _QUOTED.match(line, at):
        inner = quoted.lastindex or 0
        is_secret = quoted[inner].strip() and _is_secret(
            kind, link, quoted[inner], line[quoted.end() :], quoted=True
        )
        return quoted.span(inner) if is_secret else None
    words = _WORDS.match(line, at) if kind is SecretKind.PHRASE and link is not _Link.LOOSE else None
    if words and not _SMALL_WORDS.search(words[0]) and _ENDS_CLAUSE.match(line, words.end()):
        return words.span()
    if bare := _GROUPS.match(line, at) or _BARE.match(line, at):
        value = _trimmed(bare[0], link)
        if _is_secret(kind, link, value, line[at + len(value) :]):
            return at, at + len(value)
    return None


def _in_line(kind: SecretKind, rest: str) -> Span | None:
    """Finds a secret in `rest`, the line after its label."""
    end = _CLAUSE_END.search(rest, 0, _FARTHEST_LINK)
    for found in _LINKS.finditer(rest, 0, end.start() + 1 if end else _FARTHEST_LINK):
        between, link = rest[: found.start()], _Link[found.lastgroup or ""]
        if _ABOUT_IT.search(between):
            break
        is_last = link is not _Link.LOOSE and found[0].lower() not in ("was", "'s", "’s")
        if span := _value(kind, link if _WHICH.fullmatch(between) else _Link.LOOSE, rest, found.end()):
            return span
        if is_last:
            break
    return None


def _adjoining(kind: SecretKind, rest: str) -> Span | None:
    """Finds a secret straight after its label, as in `--password hunter2` or 密码88886666."""
    is_apart = rest[:1] == " " or rest[:1].isalnum()
    return _value(kind, _Link.LOOSE, rest, 0) if is_apart and not _LINKS.match(rest.lstrip()) else None


def _below(kind: SecretKind, text: str, end: int) -> Span | None:
    """A value that has the next line to itself."""
    gap = _NEXT_LINE.match(text, end, end + _FARTHEST_LINK)
    start = gap.end() if gap else end
    line = text[start : start + _REACH].partition("\n")[0].rstrip()
    span = _value(kind, _Link.COLON if kind is SecretKind.PHRASE else _Link.LOOSE, line, 0)
    return (start + span[0], start + span[1]) if span and len(line) - span[1] <= 2 else None


def _in_column(kind: SecretKind, text: str, column: int, at: int) -> Iterator[Span]:
    while row := _ROW.match(text, at):
        at = row.end()
        if _RULER.match(text, at):
            break
        cells = list(_CELL.finditer(text, row.start() + 1, min(at, row.start() + _REACH)))
        for cell in cells[column : column + 1]:
            if span := _value(kind, _Link.COLON, cell[0], 0):
                yield cell.start() + span[0], cell.start() + span[1]


def _by_scanner(kind: SecretKind, line: str) -> Iterator[Span]:
    """Runs detect-secrets' keyword rules, which know the forms that program code has."""
    from detect_secrets.plugins.keyword import QUOTES_REQUIRED_DENYLIST_REGEX_TO_GROUP

    for rule, group in QUOTES_REQUIRED_DENYLIST_REGEX_TO_GROUP.items():
        if not (found := rule.search(line)) or _ABOUT_IT.search(found[0].replace(found[group], "")):
            continue
        if " " not in found[group] and _is_secret(kind, _Link.ASSIGNMENT, found[group], "", quoted=True):
            yield found.span(group)


def _labels(text: str) -> Iterator[tuple[SecretKind, str, int]]:
    """Yields the labels in order, each with its line up to its end, and where that is."""
    lowered = text.replace("İ", "I").lower()  # the one letter that would change its length
    recent: deque[int] = deque(maxlen=_MOST_LABELS)
    for kind, start, end in sorted(labels_in(lowered), key=lambda label: label[1]):
        before = lowered[max(start - _REACH, 0) : start].rpartition("\n")[2]
        is_crowded = len(recent) == _MOST_LABELS and recent[0] >= start - len(before)
        is_public = kind is SecretKind.KEY and _PUBLIC.search(before[-20:])
        if not (is_crowded or is_public or _ABOUT_IT.search(lowered, start, end)):
            recent.append(start)
            yield kind, before + lowered[start:end], end


def _listed_kinds(heading: str) -> list[SecretKind]:
    """The kinds of secret that a heading, or the line above a list, announces. A sentence announces none."""
    lowered = heading.lower()
    if len(lowered) > _LONGEST_HEADING or lowered.rstrip().endswith((".", "。")) or _ABOUT_IT.search(lowered):
        return []
    return [kind for kind, start, _end in list_labels_in(lowered) if not _PUBLIC.search(lowered[:start])]


def _may_have_lists(text: str) -> bool:
    """A quick test that spares most texts their outline."""
    lowered = text.lower()
    lines = (
        lowered[max(start - _REACH, 0) : start].rpartition("\n")[2]
        + lowered[start : start + _REACH].partition("\n")[0]
        for _kind, start, _end in list_labels_in(lowered)
    )
    return "\n" in text and any(map(_listed_kinds, lines))


def _in_entry(kind: SecretKind, line: str) -> Iterator[Span]:
    """The secrets in a line such as `- Router: hunter2`. A number counts only as the whole value."""
    entry = _ENTRY.match(line)
    if not entry or _NO_SECRET.fullmatch((entry[1] or "").strip("*_ ")):
        return
    for at in (entry.end(), *(x.end() for x in _WORD_START.finditer(line, entry.end(), _REACH))):
        if span := _value(kind, _Link.LOOSE, line, at):
            is_whole = at == entry.end() and re.fullmatch(r"\W{0,3}(?:\(.*\))?", line[span[1] :])
            is_word = not (values.is_number(line[slice(*span)]) or re.match(r"[*_]*:", line[span[1] :]))
            if is_whole or is_word:
                yield span


def listed_in(text: str) -> Iterator[Span]:
    """The secrets under a heading such as “Passwords”."""
    if not _may_have_lists(text):
        return
    outline = Outline(text)
    starts = list(accumulate(map(len, outline.lines), initial=len(outline.bom)))
    for block in outline.passages:
        kinds = [kind for step in block.trail for kind in _listed_kinds(step)]
        for index in block.lines if kinds else ():
            for start, end in (x for kind in kinds for x in _in_entry(kind, outline.lines[index].rstrip())):
                yield starts[index] + start, starts[index] + end


def secrets_in(text: str) -> Iterator[Span]:
    done, scanned, columns = 0, -1, set()
    for kind, before, end in _labels(text):
        if end + _FARTHEST_LINK < done:  # deep within a secret
            continue
        rest = text[end : end + _REACH].partition("\n")[0]
        first, last = end - len(before), end + len(rest)
        if "|" in before + rest and (ruler := _RULER.match(text, last)):
            column = before.count("|")
            if (first, column) not in columns and not _ABOUT_IT.search(rest.partition("|")[0]):
                columns.add((first, column))
                yield from _in_column(kind, text, column, ruler.end())
        elif span := _adjoining(kind, rest) or _in_line(kind, rest):
            # A token may be longer than what was looked at.
            more = _BARE.match(text, last) if span[1] == _REACH else None
            done = last + len(_trimmed(more[0], _Link.COLON)) if more else end + span[1]
            yield end + span[0], done
        elif not rest.strip("*_:： \r") or (rest.rstrip("*_ \r").endswith(":") and _WHICH.fullmatch(rest)):
            yield from filter(None, [_below(kind, text, last)])
        elif last - first < _REACH and first != scanned and _QUOTED_IN_CODE.search(text, first, last):
            scanned = first
            yield from ((first + start, first + stop) for start, stop in _by_scanner(kind, text[first:last]))
