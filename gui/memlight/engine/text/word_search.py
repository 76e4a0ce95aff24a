"""Finds the lines that hold some words, whatever their case, accents or script, and forgives a typo."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import chain, islice, pairwise
from operator import or_

from msgspec import Struct

from memlight.engine.text.words import FILLERS, fold, is_unspaced, words_of

_MOST_WORDS = 40
_PASSAGE_LINES = 3
_SAMPLED_TEXTS = 20
_SHORTEST_FORGIVEN = 4
_TWO_TYPOS_FROM = 9
_WORDS_PER_MISSING_WORD = 4


class LineSpan(Struct, frozen=True):
    text: int  # its place among the texts
    first_line: int
    last_line: int


def _as_start(word: bytes) -> bytes:
    return word if is_unspaced(word) else b" " + word


def _telling(words: Sequence[bytes]) -> list[bytes]:
    """The words worth searching for, longest first, since a long one rules out the most text."""
    telling = [word for word in words if word not in FILLERS] or words
    return sorted(dict.fromkeys(telling), key=len, reverse=True)


def spelled_alike(words: str, passage: str) -> bool:
    """Whether the passage has these words with no typo to forgive."""
    folded = fold(passage.encode("utf-8", "replace"))
    return all(word in folded for word in _telling(words_of(words)))


def holds_passage(text: str, passage: str) -> bool:
    """Whether the text has all the words of the passage, in a row."""
    pattern = b" %b " % rb"[ \n]+".join(map(re.escape, words_of(passage)))
    return re.search(pattern, fold(text.encode("utf-8", "replace"))) is not None


def excerpt(utf8: bytes, query: str, size: int) -> str:
    """The stretch of about `size` bytes that has the most of the words, with “…” where text is left out."""
    wanted = [_as_start(word) for word in _telling(words_of(query)[:_MOST_WORDS])]
    best, most = 0, 0
    for start in range(0, len(utf8), size // 2):
        folded = fold(utf8[start : start + size])
        if (count := sum(word in folded for word in wanted)) > most:
            best, most = start, count
        if most == len(wanted):
            break
    # Words that were cut in two are left out, so there is some room on either side.
    start, end = max(best - 40, 0), best + size + 40
    text = utf8[start:end].decode("utf-8", "ignore")
    text = re.sub(r"^\S{0,30}\s*", "…", text, count=1) if start else text
    return re.sub(r"\s?\S{0,30}\Z", "…", text, count=1) if end < len(utf8) else text


Spellings = tuple[bytes, ...]


def _has(text: bytes, spellings: Spellings) -> bool:
    return any(spelling in text for spelling in spellings)


class Corpus:
    """Texts to search. Among equally good matches, the earlier text wins."""

    def __init__(self, texts: Iterable[bytes]) -> None:
        self._texts = [fold(text) for text in texts]
        self._spelled: dict[bytes, Spellings] = {}  # of the last search: typing adds one word at a time

    def find(self, query: str, limit: int) -> list[LineSpan]:
        """Finds the words, best first. A looser way is tried only when stricter ones find nothing."""
        words = words_of(query)[:_MOST_WORDS]
        for spans in self._attempts(words) if words else ():
            if found := list(islice(_apart(spans), max(limit, 0))):
                return found
        return []

    def _attempts(self, words: list[bytes]) -> Iterator[Iterator[LineSpan]]:
        telling = _telling(words)
        exact: list[Spellings] = [(_as_start(word),) for word in telling]
        holders = self._holders(exact)
        phrase = re.escape(_as_start(words[0])) + b"".join(rb"[ \n]+" + re.escape(w) for w in words[1:])
        yield chain(
            self._phrases(holders, phrase + b"(?= )"),
            self._phrases(holders, phrase),
            self._passages(holders, exact, 1),
        )
        yield self._passages(holders, exact, _PASSAGE_LINES)

        spelled = {word: self._spelled.get(word) or self._spellings(word) for word in telling}
        self._spelled, forgiving = spelled, list(spelled.values())
        holders = self._holders(forgiving)
        yield self._passages(holders, forgiving, 1)
        yield self._passages(holders, forgiving, _PASSAGE_LINES)
        if spare := len(telling) // _WORDS_PER_MISSING_WORD:
            # A question has words that its answer lacks. A number or an id is never one of them.
            needed = [each for each in forgiving if re.search(rb"\d", each[0])]
            holders = self._holders(forgiving, spare)
            yield self._passages(holders, forgiving, 1, spare, needed)

    def _holders(self, wanted: Sequence[Spellings], spare: int = 0) -> list[int]:
        lacking = dict.fromkeys(range(len(self._texts)), 0)
        for spellings in wanted:
            without = list(lacking)
            for spelling in spellings:
                without = [number for number in without if spelling not in self._texts[number]]
            for number in without:
                lacking[number] += 1
                if lacking[number] > spare:
                    del lacking[number]
        return list(lacking)

    def _phrases(self, holders: Sequence[int], pattern: bytes) -> Iterator[LineSpan]:
        compiled = re.compile(pattern)
        for number in holders:
            text = self._texts[number]
            line, counted = 1, 0
            for found in compiled.finditer(text):
                line, counted = line + text.count(b"\n", counted, found.start()), found.start()
                yield LineSpan(number, line, line + found[0].count(b"\n"))

    def _passages(
        self,
        holders: Sequence[int],
        wanted: Sequence[Spellings],
        most_lines: int,
        spare: int = 0,
        needed: Sequence[Spellings] = (),
    ) -> Iterator[LineSpan]:
        # Sets of lines are bits here. With the rarest word first, most texts are left after a word or two.
        some = b"".join(self._texts[number] for number in holders[:_SAMPLED_TEXTS])
        wanted = sorted(wanted, key=lambda spellings: sum(map(some.count, spellings)))
        for number in holders:
            places: list[int] = []
            starts = [-1] * (spare + 1)  # where a passage could start, by how many words it may lack
            for spellings in wanted:
                places.append(_lines_with(self._texts[number], spellings))
                near = reduce(or_, (places[-1] >> shift for shift in range(most_lines)))
                forgiven = [0] * len(starts) if spellings in needed else [0, *starts]
                starts = [start & near | lacking for start, lacking in zip(starts, forgiven, strict=False)]
                if not starts[-1]:
                    break
            firsts = starts[-1] & reduce(or_, places)
            while firsts:
                first = (firsts & -firsts).bit_length() - 1
                firsts &= firsts - 1
                reached = [bits for lines in places if (bits := lines >> first & (1 << most_lines) - 1)]
                yield LineSpan(number, first, first + max(bits & -bits for bits in reached).bit_length() - 1)

    def _words_with(self, piece: bytes) -> set[bytes]:
        words = set()
        for text in self._texts:
            end = 0
            while (at := text.find(piece, end)) >= 0:
                end = text.index(b" ", at + 1)
                words.add(text[text.rindex(b" ", 0, at + 1) + 1 : end])
        return words

    def _near(self, word: str) -> list[str]:
        """The words that are a typo or two away, nearest first."""
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        typos = 1 + (len(word) >= _TWO_TYPOS_FROM)
        found = set().union(*map(self._words_with, _untouched(word, typos)))
        others = sorted(each.decode() for each in found if len(each) < 80 and not each.isdigit())
        near = process.extract(word, others, scorer=OSA.distance, score_cutoff=typos, limit=8)
        return [other for other, _distance, _index in near]

    def _spellings(self, word: bytes) -> Spellings:
        """The spellings to search for, with the typed one first."""
        letters = word.decode()
        if re.search(r"\d", letters):
            return (_as_start(word),)
        if is_unspaced(word):
            return (word, *sorted(near.encode() for near in self._near_unspaced(letters)))
        if len(letters) < _SHORTEST_FORGIVEN:
            return (_as_start(word),)
        # With no space before it, the word is also found inside a compound or behind a prefix.
        return (word, *(f" {other} ".encode() for other in self._near(letters) if letters not in other))

    def _near_unspaced(self, word: str) -> set[str]:
        near = set()
        if "\uac00" <= word[-1] <= "\ud7a3":
            # The typed noun may carry another particle than the written one.
            near = {word[:-cut] for cut in (1, 2) if len(word) - cut >= max(2, cut + 1)}
        if len(word) >= _SHORTEST_FORGIVEN:
            cuts = [(re.escape(word[:at]), re.escape(word[at + 1 :]), word[at]) for at in range(len(word))]
            pattern = re.compile("|".join(rf"{a}\S?{b}|{a}{re.escape(letter)}\S{b}" for a, b, letter in cuts))
            halves = (word[: len(word) // 2].encode(), word[len(word) // 2 :].encode())
            texts = (text.decode() for text in self._texts if _has(text, halves))
            near.update(islice((found for text in texts for found in pattern.findall(text)), 50))
        return near


def _untouched(word: str, typos: int) -> list[bytes]:
    """Pieces of which that many typos leave at least one. A swap touches two letters, so one lies between."""
    cuts = [(len(word) + 1) * number // (typos + 1) for number in range(typos + 2)]
    pieces = [word[start : end - 1] for start, end in pairwise(cuts)]
    return [piece.encode() for piece in (f" {pieces[0]}", *pieces[1:-1], f"{pieces[-1]} ")]


def _lines_with(text: bytes, spellings: Spellings) -> int:
    lines = 0
    for spelling in spellings:
        line, counted = 1, 0
        while (at := text.find(spelling, counted)) >= 0:
            line += text.count(b"\n", counted, at)
            lines |= 1 << line
            if (counted := text.find(b"\n", at)) < 0:
                break
    return lines


def _apart(spans: Iterator[LineSpan]) -> Iterator[LineSpan]:
    taken: set[tuple[int, int]] = set()
    for span in spans:
        lines = {(span.text, line) for line in range(span.first_line, span.last_line + 1)}
        if taken.isdisjoint(lines):
            taken |= lines
            yield span
