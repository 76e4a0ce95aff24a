"""Turns typed words into the terms of a search: each word with its other forms, or with a typo forgiven."""

import re
from collections.abc import Iterable, Iterator, Set
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct

from memlight.engine.text.words import FILLERS, is_unspaced, words_of

MOST_WORDS = 40
# With these people ask about a memory. They are seldom in it.
_ASKING = FILLERS | frozenset(
    b"agent am any as be been but by can could d don forget forgot forgotten from had has have he her him "
    b"his if its kind know ll m now please re remember said say she should so t tell than their them there "
    b"these they this those told type us ve were will would yesterday your".split()
)
# Whom an English question is about, also where the name is typed in lower case.
_SUBJECT = r"(?i)(?:(?<=\bdoes )|(?<=\bdid )|(?<=\bhas )|(?<=\bwas )|(?<=\bis ))\w+|\w+(?=['’]s\b)"
_STEMMERS = {"[a-z]": "english", "[а-я]": "russian", "[α-ω]": "greek", "[ء-ي]": "arabic", "[ऄ-ह]": "hindi"}
# Two words that share so many letters, and nearly all of the shorter one, are forms of one in any language.
_SHARED_LETTERS, _ENDING_LETTERS = 5, 2
# A name in Korean or Chinese, known by a common surname. Its last letter tells two people apart.
_PARTICLES = "은는이가을를의에도다요고서와과로만"
_EASTERN_NAME = (
    f"[김이박최정강조윤장임한오서신권황안송류홍].[^{_PARTICLES}](?=[{_PARTICLES}]|$)|[王李张刘陈杨黄赵吴周]."
)
_SHORTEST_UNFINISHED, _SHORTEST_FORGIVEN, _TWO_TYPOS_FROM = 3, 4, 9


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    from snowballstemmer import stemmer

    language = next((name for letters, name in _STEMMERS.items() if re.match(letters, word)), None)
    return str(stemmer(language).stemWord(word)) if language else word


def _shared_start(word: str, other: str) -> str:
    return next(word[:at] for at in range(len(word), -1, -1) if other.startswith(word[:at]))


class Term(Struct, frozen=True, order=True):
    """One typed word, or two letters of a script without spaces."""

    word: str
    is_unfinished: bool = False  # it is the last, so it may be the start of a longer word
    is_needed: bool = False  # a name or a number: a passage without it is about something else

    @property
    def is_unspaced(self) -> bool:
        return is_unspaced(self.word.encode())

    @property
    def start(self) -> bytes:
        """The bytes with which each of its forms begins in folded text."""
        word = self.word
        if self.is_unspaced:
            return word.encode()
        if len(word) < _SHORTEST_UNFINISHED and not (self.is_unfinished and word.isdigit()):
            return f" {word} ".encode()
        root = _shared_start(word, _stem(word)) if word.isalpha() else word
        root = root if len(root) > 1 else word  # a stemmer may take off the first letters too
        # Without a last e or y, which "moving" and "studies" lack.
        return f" {re.sub('(?<=...)[ey]$', '', root)[:_SHARED_LETTERS]}".encode()

    def has_form(self, other: str) -> bool:
        """Whether a word that begins with `start` is this one."""
        word = self.word
        if other == word or (self.is_unfinished and other.startswith(word)):
            return True
        if not (word.isalpha() and other.isalpha()):
            return False
        shared = len(_shared_start(word, other))
        is_near = shared >= max(_SHARED_LETTERS, min(len(word), len(other)) - _ENDING_LETTERS)
        return (is_near and not self.is_needed) or _stem(other) == _stem(word)


def telling_words(query: str) -> list[bytes]:
    """The folded words that are worth searching for."""
    words = words_of(query)[:MOST_WORDS]
    return [word for word in words if word not in _ASKING] or [w for w in words if w not in FILLERS] or words


def is_filler(word: str) -> bool:
    return _ASKING.issuperset(words_of(word))


def _pieces(word: str) -> Iterator[str]:
    if not is_unspaced(word.encode()) or len(word) < 3:
        yield word
    elif "\uac00" <= word[0] <= "\ud7a3":
        name = re.match(_EASTERN_NAME, word)
        yield name[0] if name else word[:2]  # a particle or an ending follows the stem
    else:
        yield from map("".join, pairwise(word))


def terms_of(query: str) -> list[Term]:
    """In the order in which they were typed."""
    typed = words_of(query)[:MOST_WORDS]
    capitalised = [each for each in re.findall(r"(?<=\w)[ ,]+(\w\w+)\b(?!['’]t)", query) if each.istitle()]
    names = {word.decode() for word in words_of(" ".join((*capitalised, *re.findall(_SUBJECT, query))))}
    names |= {name[0] for word in typed if (name := re.match(_EASTERN_NAME, word.decode()))}
    last = words_of(query)[-1].decode() if query[-1:].isalnum() and typed else ""
    # Will and Don are names too.
    telling = {*telling_words(query), *(set(words_of(" ".join(capitalised))) - FILLERS)}
    words = dict.fromkeys(piece for word in typed if word in telling for piece in _pieces(word.decode()))
    return [Term(word, word == last, word in names or bool(re.search(r"\d", word))) for word in words]


def typo_pieces(term: Term) -> list[bytes]:
    """Pieces of which a forgiven typo leaves at least one. None for a word in which none is forgiven."""
    word, typos = term.word, _typos(term)
    if len(word) < _SHORTEST_FORGIVEN or term.is_unspaced or re.search(r"\d", word):
        return []
    # A swap touches two letters, so one lies between two pieces.
    cuts = [(len(word) + 1) * number // (typos + 1) for number in range(typos + 2)]
    pieces = [word[start : end - 1] for start, end in pairwise(cuts)]
    return [piece.encode() for piece in (f" {pieces[0]}", *pieces[1:-1], f"{pieces[-1]} ")]


def _typos(term: Term) -> int:
    return 1 + (len(term.word) >= _TWO_TYPOS_FROM)


def near_spellings(term: Term, words: Set[str]) -> Iterable[str]:
    """Those of the words that are a typo or two away, or that have the term inside them."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    others = sorted(each for each in words if len(each) < 80 and not each.isdigit())
    near = process.extract(term.word, others, scorer=OSA.distance, score_cutoff=_typos(term), limit=8)
    return {*(each[0] for each in near), *(each for each in others if term.word in each)}
