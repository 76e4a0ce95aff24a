"""Ranks the lines of many texts for some typed words, with no index to build or store."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from itertools import groupby, pairwise

from msgspec import Struct

from memlight.engine.text.outline import Outline
from memlight.engine.text.query import MOST_WORDS, Term, near_spellings, telling_words, terms_of, typo_pieces
from memlight.engine.text.words import fold, is_unspaced, words_of

# Beyond this, texts that can be read again are not held in memory.
_MOST_HELD_BYTES = 16 * 2**20
# So many lines with the weightiest terms are looked at closely.
_CANDIDATES = 200
# A passage fits where it has this share of the terms' weight.
_FITS_FROM = 0.7
# BM25's, with the usual length of a line in words.
_K, _B, _USUAL_WORDS, _MOST_COUNTED_WORDS = 1.2, 0.5, 18, 100
# A term that is only in one of the two lines on either side counts this much.
_NEARBY_LINES, _NEARBY_SHARE = 2, 0.4
_SHORTEST_FORGIVEN_NAME = 7
_MOST_OUTLINES, _LARGEST_OUTLINE = 6, 2**16


class LineSpan(Struct, frozen=True, order=True):
    text: int  # its place among the texts
    first_line: int
    last_line: int


class Ranking(Struct, frozen=True):
    """Both best first."""

    fitting: list[LineSpan]
    close: list[LineSpan]


class _Postings(Struct, frozen=True):
    """Where a term is, and how much it says."""

    forms: Sequence[bytes]
    texts: Set[int]
    weight: float
    is_typo: bool = False

    def is_in(self, folded: bytes) -> bool:
        return any(form in folded for form in self.forms)


def _as_start(word: bytes) -> bytes:
    return word if is_unspaced(word) else b" " + word


def spelled_alike(words: str, passage: str) -> bool:
    """Whether the passage has these words with no typo to forgive."""
    folded = fold(passage.encode("utf-8", "replace"))
    return all(word in folded for word in telling_words(words))


def holds_passage(text: str, passage: str) -> bool:
    """Whether the text has all the words of the passage, in a row."""
    pattern = b" %b " % rb"[ \n]+".join(map(re.escape, words_of(passage)))
    return re.search(pattern, fold(text.encode("utf-8", "replace"))) is not None


def excerpt(utf8: bytes, query: str, size: int) -> str:
    """The stretch of about `size` bytes that has the most of the words, with “…” where text is left out."""
    wanted = [_as_start(word) for word in dict.fromkeys(telling_words(query))]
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


def _words_at(folded: bytes, piece: bytes) -> Iterator[bytes]:
    """Each word of the text that has the piece, with the spaces around it."""
    end = 0
    while (at := folded.find(piece, end)) >= 0:
        end = folded.index(b" ", at + 1)
        yield folded[folded.rindex(b" ", 0, at + 1) : end + 1]


def _lines_with(folded: bytes, forms: Iterable[bytes]) -> Iterator[int]:
    for form in forms:
        line, counted = 1, 0
        while (at := folded.find(form, counted)) >= 0:
            yield (line := line + folded.count(b"\n", counted, at))
            if (counted := folded.find(b"\n", at)) < 0:
                break


class Corpus:
    """Texts to search. Among equally good matches, the earlier text wins."""

    def __init__(self, texts: Iterable[bytes], read: Callable[[int], bytes] | None = None) -> None:
        """With `read`, which gives a text again, they are documents: a line counts with what is around it.

        Without it, each line stands alone, and only its terms count.
        """
        self._read, self._held = read, list[bytes]()
        self._count = self._lines = room = 0
        for text in texts:
            self._count += 1
            self._lines += text.count(b"\n") + 1
            if (room := room + len(text)) <= _MOST_HELD_BYTES or not read:
                self._held.append(fold(text))
        self._known: dict[Term, _Postings] = {}  # of the last search: typing changes one word at a time

    def _folded(self, number: int) -> bytes:
        return self._held[number] if number < len(self._held) or not self._read else fold(self._read(number))

    def find(self, query: str, limit: int) -> list[LineSpan]:
        """The passages that fit the words, best first."""
        return self.rank(query, limit).fitting

    def rank(self, query: str, limit: int) -> Ranking:
        terms = terms_of(query)
        new = [term for term in terms if term not in self._known]
        known = self._known | self._look_up(new)
        self._known = postings = {term: known[term] for term in terms}
        found = self._best_lines(postings)
        self._add_context(found, postings)
        # The words in a row, as typed, lead. The last may be unfinished.
        boosts = self._phrases(words_of(query)[:MOST_WORDS], postings)
        found |= {span: set(terms) for span in boosts}
        scores = self._scores(found, postings)
        best_first = sorted(found, key=lambda span: (-boosts.get(span, 0), -scores[span], span))
        fitting = {span for span in found if _fits(found[span], postings)}
        spans = list(_apart(sorted(best_first, key=lambda span: span not in fitting)))[:limit]
        return Ranking(
            [each for each in spans if each in fitting], [each for each in spans if each not in fitting]
        )

    def _words_with(self, pieces: Set[bytes]) -> dict[bytes, dict[bytes, list[int]]]:
        """For each piece, the words that have it, with a text's number for each occurrence."""
        found: dict[bytes, dict[bytes, list[int]]] = {piece: defaultdict(list) for piece in pieces}
        for number in range(self._count) if pieces else ():
            folded = self._folded(number)
            for piece, words in found.items():
                for word in _words_at(folded, piece) if piece in folded else ():
                    words[piece if is_unspaced(piece) else word].append(number)
        return found

    def _postings(self, places: Mapping[bytes, list[int]], *, is_typo: bool = False) -> _Postings:
        count = max(min(sum(map(len, places.values())), self._lines), 1)
        weight = math.log(1 + (self._lines - count + 0.5) / (count + 0.5))
        return _Postings(list(places), set().union(*places.values()), weight, is_typo)

    def _look_up(self, terms: Sequence[Term]) -> dict[Term, _Postings]:
        """A typo is forgiven only in a word that no text has."""
        words, postings = self._words_with({term.start for term in terms}), {}
        for term in terms:
            forms = words[term.start].items()
            postings[term] = self._postings({w: at for w, at in forms if term.has_form(w.decode().strip())})
        unknown = {term: typo_pieces(term) for term in terms if not postings[term].forms}
        words = self._words_with({piece for pieces in unknown.values() for piece in pieces})
        for term, pieces in unknown.items():
            if places := {word.decode().strip(): at for each in pieces for word, at in words[each].items()}:
                near = {f" {word} ".encode(): places[word] for word in near_spellings(term, places.keys())}
                postings[term] = self._postings(near, is_typo=True)
        return postings

    def _best_lines(self, postings: Mapping[Term, _Postings]) -> dict[LineSpan, set[Term]]:
        """The lines whose terms weigh most. A text is skipped if all of its terms together weigh less."""
        bounds: dict[int, float] = defaultdict(float)
        for each in postings.values():
            for number in each.texts:
                bounds[number] += each.weight
        best: list[tuple[float, int, int, set[Term]]] = []
        least = 0.0
        for number in sorted(bounds, key=lambda number: (-bounds[number], number)):
            if bounds[number] <= least + 1e-9:
                break
            folded, lines = self._folded(number), defaultdict[int, set[Term]](set)
            for term, each in postings.items():
                for line in _lines_with(folded, each.forms) if number in each.texts else ():
                    lines[line].add(term)
            weighed = ((sum(postings[term].weight for term in terms), line) for line, terms in lines.items())
            best += ((-weight, number, line, lines[line]) for weight, line in weighed if weight > least)
            if len(best) >= 2 * _CANDIDATES:
                best = sorted(best)[:_CANDIDATES]
                least = -best[-1][0]
        return {LineSpan(number, line, line): terms for _, number, line, terms in sorted(best)[:_CANDIDATES]}

    def _add_context(self, found: dict[LineSpan, set[Term]], postings: Mapping[Term, _Postings]) -> None:
        """Widens lines to their passages, with their trails' terms, where that could make them fit."""
        hopeful: dict[int, list[LineSpan]] = defaultdict(list)
        for span, terms in found.items():
            in_text = {term for term, each in postings.items() if span.text in each.texts}
            if terms != in_text and _fits(in_text, postings):
                hopeful[span.text].append(span)
        for number, spans in list(hopeful.items())[:_MOST_OUTLINES] if self._read else ():
            text = self._read(number) if self._read else b""
            outline = Outline.of_bytes(text if len(text) <= _LARGEST_OUTLINE else b"")
            for block in (block for span in spans for block in outline.at(span.first_line)):
                folded = fold(" ".join((*block.trail, block.text)).encode(errors="replace"))
                terms = {term for term, each in postings.items() if each.is_in(folded)}
                found[LineSpan(number, *outline.span(block))] = terms

    def _phrases(self, words: Sequence[bytes], postings: Mapping[Term, _Postings]) -> dict[LineSpan, int]:
        """The places with the words in a row: 2 where the last is whole, and 1 where it is unfinished."""
        found: dict[LineSpan, int] = {}
        if not words or any(each.is_typo for each in postings.values()):
            return found
        pattern = re.compile(
            re.escape(_as_start(words[0])) + b"".join(rb"[ \n]+" + re.escape(w) for w in words[1:])
        )
        for number in sorted(set.intersection(*(set(each.texts) for each in postings.values()))):
            folded, line, counted = self._folded(number), 1, 0
            for match in pattern.finditer(folded):
                line, counted = line + folded.count(b"\n", counted, match.start()), match.start()
                is_whole = folded[match.end()] == ord(" ") or is_unspaced(words[-1])
                if is_whole or any(term.is_unfinished for term in postings):
                    span = LineSpan(number, line, line + match[0].count(b"\n"))
                    found[span] = max(found.get(span, 0), 1 + is_whole)
                if len(found) == _CANDIDATES:
                    return found
        return found

    def _scores(
        self, found: Mapping[LineSpan, Set[Term]], postings: Mapping[Term, _Postings]
    ) -> dict[LineSpan, float]:
        """BM25, with each term counted once."""
        scores = {span: sum(postings[term].weight for term in sorted(terms)) for span, terms in found.items()}
        for number, spans in groupby(sorted(found), key=lambda span: span.text) if self._read else ():
            lines = self._folded(number).split(b"\n")
            for span in spans:
                start, stop = span.first_line - 1, span.last_line
                nearby = b" ".join(lines[max(start - _NEARBY_LINES, 0) : stop + _NEARBY_LINES])
                missing = (each for term, each in postings.items() if term not in found[span])
                scores[span] += _NEARBY_SHARE * sum(each.weight for each in missing if each.is_in(nearby))
                length = len(b" ".join(lines[start:stop]).split(None, _MOST_COUNTED_WORDS))
                scores[span] /= 1 + _K * (1 - _B + _B * length / _USUAL_WORDS)
        return scores


def _is_another_name(term: Term, found: _Postings) -> bool:
    """A typo is forgiven inside a long name only: Marta is not Maria, and Gabriel is not Gabriela."""
    ending = f"{term.word[-1]} ".encode()
    is_same = len(term.word) >= _SHORTEST_FORGIVEN_NAME and all(form.endswith(ending) for form in found.forms)
    return found.is_typo and not is_same


def _fits(found: Set[Term], postings: Mapping[Term, _Postings]) -> bool:
    """Whether a passage with these of the terms is about what was typed."""
    terms = list(postings)
    # Two letters across the end of a word, or with a typo in them, stand between two pairs that were found.
    pairs = [at for at, term in enumerate(terms) if term in found and term.is_unspaced]
    between = (terms[a:b] for a, b in pairwise(pairs) if b - a <= 3)
    present = found | {term for each in between for term in each if term.is_unspaced}
    if any(
        term.is_needed and (term not in present or _is_another_name(term, postings[term])) for term in terms
    ):
        return False
    # One short word with a typo in it is as likely to be another word.
    if all(postings[term].is_typo and len(term.word) < 5 for term in present):
        return False
    return sum(postings[term].weight for term in present) >= _FITS_FROM * sum(
        x.weight for x in postings.values()
    )


def _apart(spans: Iterable[LineSpan]) -> Iterator[LineSpan]:
    """Leaves out each span that overlaps an earlier one."""
    taken: set[tuple[int, int]] = set()
    for span in spans:
        lines = {(span.text, line) for line in range(span.first_line, span.last_line + 1)}
        if taken.isdisjoint(lines):
            taken |= lines
            yield span
