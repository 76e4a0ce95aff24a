"""Whether two passages say the same, or are about the same thing."""

import dataclasses
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence, Set
from functools import lru_cache

from memlight.engine.text.encoding import as_utf8
from memlight.engine.text.outline import Block, BlockKind, Outline
from memlight.engine.text.words import fold, spelling, terms, words_of

# A shorter one, such as "Status: open", may well be meant twice.
_SHORTEST = 30
# Of a passage's terms, this share must be in one other passage for that to be a new wording of it.
# Less will do for one that was written in its place, in the same save.
_SAME_SHARE, _SHARE_IN_PLACE = 0.75, 0.6
# A passage this many times longer has the terms by chance.
_LONGER_BY = 5
_LONGEST_LABEL = 30
_MANY_WORDS = 200
# As `terms` shortens them.
_NO_TOPIC = "new now user owner her his their has have likes loves prefe uses wants"
_TELLS_NEWS = (
    r"(?i)\b(?:now|no longer|any ?more|instead|these days|moved|stopped|switched|started|quit|new)\b"
)
_TURNS = r"(?i) (?:now|not|no longer|any ?more)\b"
# A figure or code that is given as a value. One straight after a noun, as in "Invoice 1041", names a thing.
_FIGURE = r"[!-~]{0,40}\d[!-~]{0,40}"
_VALUE = rf"((?<!\d)[:：][*_]*|\b(?:is|are|costs?|on|at)(?= )) ?{_FIGURE}(?: {_FIGURE})*"
# Matters on which one fact ends another that has none of its words.
_TOPICS = (
    "vegetarian|vegan|pescatarian|eats?|eating|meat|fish|diet",
    "lives?|living|moved|address",
    "works?|working|job|employer|retired",
    "married|divorced|single|dating|partner|wife|husband",
    "drinks?|drinking|coffee|tea|alcohol",
    "drives?|driving|car",
)


def same_subject(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether one trail holds all of the other. Under Anna and under Ben, it does not."""
    first, second = ({spelling(step) for step in trail} for trail in (one, other))
    return first <= second or second <= first


class MissingPassages:
    """Passages that have left a file, each until one passage is found that says the same."""

    def __init__(self) -> None:
        self.left: set[Block] = set()
        self._by_spelling: dict[bytes, list[Block]] = defaultdict(list)
        self._by_term: dict[str, list[Block]] = defaultdict(list)
        self._weights: dict[Block, dict[str, float]] = {}
        self._sought: set[Block] = set()  # the passages that are left, and the sentences of the longer ones
        self._whole: dict[Block, Block] = {}  # the passage of each such sentence
        self._sentences: dict[Block, list[Block]] = {}

    def add(self, blocks: Iterable[Block], among: Iterable[Block]) -> None:
        """Adds missing passages. A term counts the less, the more of those `among` have it."""
        counts = Counter(term for block in among for term in set(terms(block.text)))
        for block in blocks:
            self.left.add(block)
            self._sentences[block] = _sentences(block)
            self._whole |= dict.fromkeys(self._sentences[block], block)
            for each in (block, *self._sentences[block]):
                self._seek(each, counts)

    def _seek(self, block: Block, counts: Counter[str]) -> None:
        weights = {term: 1 / max(counts[term], 1) for term in terms(block.text)}
        total = sum(weights.values())
        self._weights[block] = {term: weight / total for term, weight in weights.items()}
        self._by_spelling[spelling(block.text)].append(block)
        self._sought.add(block)
        # The share cannot be reached without one of the weightiest terms.
        rest = 1.0
        for term in sorted(weights, key=lambda term: -weights[term]):
            if rest >= _SHARE_IN_PLACE - 1e-9:
                self._by_term[term].append(block)
                rest -= weights[term] / total

    def take(self, block: Block, *, is_new: bool = False, replaces: Container[Block] = ()) -> list[Block]:
        """Takes out those that the block says again, word for word or reworded.

        A block that `is_new` was written just as they went, and may stand under any heading.
        It may have been written in the place of those in `replaces`, with other figures too.
        """
        found = [x for part in (block, *_sentences(block)) for x in self._said_by(part, is_new, replaces)]
        wholes = dict.fromkeys(self._whole.get(each, each) for each in found)
        # A paragraph that was split into a list is said again once each of its sentences is.
        left = (each for each in wholes if each in self.left)
        taken = [each for each in left if each in found or self._sought.isdisjoint(self._sentences[each])]
        self.left.difference_update(taken)
        return taken

    def _said_by(self, block: Block, is_new: bool, replaces: Container[Block]) -> list[Block]:
        own = set(terms(block.text))
        said = own.union(*map(terms, block.trail))
        close = {each for term in said for each in self._by_term.get(term, ()) if each in self._sought}
        same = [each for each in close if self._is_said_by(each, own, said, in_place=each in replaces)]
        same += (each for each in self._by_spelling.get(spelling(block.text), ()) if each in self._sought)
        taken = [
            each
            for each in dict.fromkeys(same)
            if is_new or same_subject(each.trail, block.trail) or set(terms(each.trail[0])) <= own
        ]
        self._sought.difference_update(taken)
        return taken

    def _is_said_by(self, missing: Block, own: Set[str], said: Set[str], *, in_place: bool) -> bool:
        """Whether another passage says the same. `said` has the terms of its trail too."""
        weights = self._weights[missing]
        shared = said & weights.keys()
        if len(shared) < 2 or len(own) > _LONGER_BY * (len(weights) + 1):
            return False
        share = sum(weights[term] for term in shared)
        if in_place:
            return share >= _SHARE_IN_PLACE
        other_figures = _has_figure(weights.keys() - said) and _has_figure(own - weights.keys())
        return share >= _SAME_SHARE and not other_figures

    def first_lines(self) -> set[bytes]:
        """The spelling of each one's first line, for `may_have_copies`."""
        return {spelling(block.text.partition("\n")[0]) for block in self.left}


def _sentences(block: Block) -> list[Block]:
    """The passage's sentences as blocks. Empty for a passage of one sentence."""
    texts = [each for each in re.split(r"[.;!?]\s+|[。；！？]", block.text) if len(terms(each)) > 1]
    return [dataclasses.replace(block, text=text) for text in texts] if len(texts) > 1 else []


def _has_figure(some_terms: Iterable[str]) -> bool:
    return not all(map(str.isalpha, some_terms))


def may_have_copies(utf8: bytes, first_lines: Set[bytes]) -> bool:
    """Whether a text has one of these lines, which is far quicker to learn than its outline."""
    lines = fold(utf8.replace(b"\r", b"\n")).replace(b" ", b"").split(b"\n")
    return not first_lines.isdisjoint(lines)


def _label(text: str) -> str:
    found = re.match(rf"([^:：\n]{{1,{_LONGEST_LABEL}}})(?:：|:(?!\d|//))", text)
    return found[1] if found else ""


@lru_cache(maxsize=4096)
def _content(text: str) -> list[str]:
    return [term for term in terms(text) if term not in _NO_TOPIC.split()]


@lru_cache(maxsize=4096)
def names_in(text: str, *, anywhere: bool = False) -> list[str]:
    """The words that are capitalised within a sentence, or with `anywhere` at its start too."""
    after_a_word = "" if anywhere else r"(?<=[^\W_][,:;] |[^\W_]{2} )"
    words = re.findall(rf"{after_a_word}\b[^\W\d_]{{3,}}", text)
    return [word for word in dict.fromkeys(words) if word[0].isupper() and not word.isupper() and terms(word)]


def values_in(text: str) -> list[str]:
    """The long numbers and codes that are no date, as written."""
    undated = re.sub(r"\b(?:19|20)\d\d(?:[-./]\d\d?){0,2}\b", " ", text)
    codes = re.findall(r"[A-Za-z0-9]{4,}", undated)
    return [code for code in dict.fromkeys(codes) if sum(map(str.isdigit, code)) >= 3]


def may_be_on_the_same_matter(text: str, content: bytes) -> bool:
    """Whether `on_the_same_matter` could find anything in this file. A quick test."""
    folded = fold(as_utf8(content))
    return any(term.encode() in folded for term in _content(text))


def on_the_same_matter(text: str, blocks: Sequence[Block]) -> list[Block]:
    """The blocks that the text could replace, closest first: it names what they begin with."""
    said = set(_content(text))
    names = {term for each in (text, *(b.text for b in blocks)) for n in names_in(each) for term in terms(n)}
    scores = {}
    for block in blocks:
        own, label = _content(block.text), _content(_label(block.text))
        topic, shared = set(label or own[:1]), said.intersection(own)
        if not topic or not topic <= said:
            continue
        nouns = " ".join(word for word in f"{text} {block.text}".split() if word.islower())
        # A person's name begins facts of every kind, and so is not enough.
        is_named = not topic <= names and (label or topic <= {*terms(nouns), *terms(_label(text))})
        if is_named or (len(shared) > 1 and 2 * len(shared) > min(len(said), len(set(own)))):
            scores[block] = len(shared) / len(said.union(own))
    return sorted(scores, key=lambda block: -scores[block])


def _topics(text: str) -> set[str]:
    return {topic for topic in _TOPICS if re.search(rf"(?i)\b(?:{topic})\b", text)}


def rival_of(new: Block, older: Sequence[Block], *, is_news: bool = False) -> Block | None:
    """An older passage that the new one may contradict: on the same matter, or one that it has news of."""
    named = set(terms(f"{' '.join(new.trail)} {new.text}"))
    beside = [
        x for x in older if same_subject(x.trail, new.trail) or set(terms("".join(x.trail[-1:]))) <= named
    ]
    beside = [each for each in beside if spelling(each.text) != spelling(new.text)]
    if close := on_the_same_matter(new.text, beside):
        return close[0]
    topics = _topics(new.text) if is_news or re.search(_TELLS_NEWS, new.text) else set()
    return next((x for x in beside if topics and topics & _topics(x.text) and _first_name(x) <= named), None)


def claim_of(text: str) -> bytes:
    """What two statements share if one corrects the other: all but their value, or a “no longer”."""
    return spelling(re.sub(_VALUE, r"\1 0", re.sub(_TURNS, "", text), count=1))


def _first_name(block: Block) -> set[str]:
    """The terms of the name that a passage begins with, as in "Mira is…". Empty if it begins otherwise."""
    found = re.match(r"([^\W\d_]+)(?:['’]s| (?:is|has|was|\w+s))\b", block.text)
    is_name = found and found[1].istitle() and not _topics(found[1])
    return set(_content(found[1])) if found and is_name else set()


def changed_words(old: str, new: str) -> tuple[str, str]:
    """The stretch of each text between what they have in common at either end, as written."""
    pieces = r"[\u3040-\u9fff]|[^\s\u3040-\u9fff]+"
    before, after = (list(re.finditer(pieces, text))[:_MANY_WORDS] for text in (old, new))
    for end in (0, -1):
        while before and after and words_of(before[end][0]) == words_of(after[end][0]):
            del before[end], after[end]
    was, now = (
        text[found[0].start() : found[-1].end()].strip(".,;。，") if found else ""
        for text, found in ((old, before), (new, after))
    )
    return was, now


def may_have_repeats(text: str) -> bool:
    """Whether repeats are possible: a quick test that spares most files their outline."""
    lines = (" ".join(line.lstrip(" \t>-*+•").split()).casefold() for line in text.splitlines())
    long = [line for line in lines if len(line) >= _SHORTEST]
    return len(set(long)) < len(long)


def repeats(outline: Outline) -> list[Block]:
    """All copies but the first. None where lone carriage returns leave passages without a line number."""
    if outline.numbers[-1] < len(outline.lines):
        return []
    seen, found = set(), []
    for block in outline.blocks:
        is_prose = block.kind in (BlockKind.ITEM, BlockKind.TEXT)
        if not is_prose or len(block.text) < _SHORTEST or block.children:
            continue
        if block.text.startswith("|"):  # of a table that lacks its rule
            continue
        # Before a sum, the bullet may be its sign.
        sign = "" if block.text[0].isalpha() else block.lead.strip()
        # Two sections with one heading, such as "Today", may be about different things.
        said = (block.parent, sign, block.identity[1].casefold())
        if said in seen:
            found.append(block)
        seen.add(said)
    return found
