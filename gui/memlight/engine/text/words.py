"""The one tokenizer: what a word is in any script, whatever its case and accents."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache

_PIECE_BYTES = 2**18
_STEM_LETTERS = 5

# Thai, Lao, Burmese, Khmer, kana and ideographs have no spaces, and Korean joins particles to its nouns.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7a3"
_IS_UNSPACED = f"[{_UNSPACED}]"
_SCRIPT_CHANGE = f"[A-Za-z0-9](?<=[{_UNSPACED}].)"
_ASCII = bytes(range(128))
# The commonest letters of Greek, Cyrillic, Hebrew, Arabic, Devanagari, Thai and CJK, which folding keeps.
_ALWAYS_PLAIN = (
    "[\u03b1-\u03c1\u03c3-\u03c9\u0430-\u0438\u043a-\u044f\u05d0-\u05ea\u0627-\u063a\u0641-\u064a"
    "\u0904-\u0928\u092a-\u0930\u0935-\u094d\u0e01-\u0e32\u3041-\u3096\u30a1-\u30fa"
    "\u4e00-\u9fff\uac00-\ud7a3]+"
)
# Accents, Hebrew and Arabic vowel points, and invisible marks. Indic and Thai vowels are letters, and stay.
_OPTIONAL_MARKS = "[\xad\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u064b-\u065f\u200c\u200d\ufe00-\ufe0f]"
_UNDECOMPOSED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "ħ": "h", "æ": "ae", "œ": "oe"})
_ASCII_FOLDED = bytes(
    byte if byte > 127 or byte == 10 else ord(chr(byte).lower()) if chr(byte).isalnum() else 32
    for byte in range(256)
)
FILLERS = frozenset(
    b"a about an and are at did do does for how i in is it me my of on or our s that the to was we what when "
    b"where which who why with you".split()
)
# An ideograph, a Korean word, a run of another script without spaces, or any other word.
_TERM = f"([\u3400-\u9fff])|([\uac00-\ud7a3]+)|((?:(?![\u3400-\ud7a3])[{_UNSPACED}])+)|([^{_UNSPACED}]+)"
# A final consonant or a voicing mark makes the letter before it another one.
_CHANGES_THE_LETTER = "[\u11a8-\u11ff\u3099\u309a]"
# The signs by which a word is part of something longer: 1,200, C++, Mary-Ann, Don't or sven@example.org.
_JOINED_BEFORE = r"(?a)(?:\d[,:]|\w[._=-]|[/@\\])$"
_JOINED_AFTER = r"(?a)[,:]\d|[._/@\\-]\w|[+#]|['’]t\b"
_NO_WORDS = r"^\s*\d+[.)]\s|\d+(?: \d{3})+\b"  # the number of a list item, and 2 000


@cache
def _fold_letter(letter: str) -> str:
    bare = re.sub(_OPTIONAL_MARKS, "", unicodedata.normalize("NFKD", letter).casefold()).translate(
        _UNDECOMPOSED
    )
    letters = unicodedata.normalize("NFC", bare)
    return "".join(each if unicodedata.category(each)[0] in "LMN" else " " for each in letters)


def _fold_beyond_ascii(utf8: bytes) -> bytes:
    """Folds each distinct letter once, which is far quicker than normalising the whole text."""
    text = utf8.decode("utf-8", "replace")
    foreign = text.encode().translate(None, _ASCII).decode()
    for letter in set(re.sub(_ALWAYS_PLAIN, "", foreign)):
        if (folded := _fold_letter(letter)) != letter:
            text = text.replace(letter, folded)
    if not text.isascii():
        text = unicodedata.normalize("NFC", text)
        text = re.sub(_SCRIPT_CHANGE, r" \g<0>", text) if re.search(_IS_UNSPACED, text) else text
    return text.encode()


def _pieces(utf8: bytes) -> Iterator[bytes]:
    """Splits a huge text between words, or else letters, so that folding needs little memory."""
    start = 0
    while len(utf8) - start > _PIECE_BYTES:
        limit = start + _PIECE_BYTES
        end = max(utf8.rfind(b" ", start, limit), utf8.rfind(b"\n", start, limit)) + 1
        end = end or next((at for at in range(limit, limit - 4, -1) if utf8[at] & 0xC0 != 0x80), limit)
        yield utf8[start:end]
        start = end
    yield utf8[start:]


def _fold_piece(utf8: bytes) -> bytes:
    letters = utf8 if utf8.isascii() else _fold_beyond_ascii(utf8)
    return letters.translate(_ASCII_FOLDED).replace(b"\n", b" \n ")


def fold(utf8: bytes) -> bytes:
    """Bare lower-case words, each with a space on either side. Every line keeps its number."""
    if len(utf8) <= _PIECE_BYTES:
        return b" " + _fold_piece(utf8) + b" "
    return b"".join([b" ", *map(_fold_piece, _pieces(utf8)), b" "])


def words_of(text: str) -> list[bytes]:
    """The folded words, in their order."""
    return fold(text.encode("utf-8", "replace")).split()


def is_unspaced(word: bytes) -> bool:
    """Whether it is of a script in which a word can stand inside a longer run of letters."""
    return bool(re.search(_IS_UNSPACED, word.decode()))


def spelling(text: str) -> bytes:
    """A key that is equal for texts that differ only in case, accents, spaces and punctuation."""
    return b"".join(words_of(text))


def units(text: str) -> list[str]:
    """The folded words, with each letter of a script without spaces as one."""
    return re.findall(f"[{_UNSPACED}]|[^\\s{_UNSPACED}]+", fold(text.encode("utf-8", "replace")).decode())


def keywords(text: str) -> set[str]:
    """The folded words of four letters or more, and each two letters in a row of a script without spaces."""
    found: set[str] = set()
    for run in re.findall(f"[{_UNSPACED}]+|[^ {_UNSPACED}]{{4,}}", b" ".join(words_of(text)).decode()):
        found.update(
            (run[at : at + 2] for at in range(len(run) - 1)) if re.match(_IS_UNSPACED, run) else [run]
        )
    return found


def terms(text: str) -> list[str]:
    """The units by which two wordings are compared: stems, numbers and ideographs, without filler words."""
    found: list[str] = []
    for word in words_of(text):
        for ideograph, korean, unspaced, other in () if word in FILLERS else re.findall(_TERM, word.decode()):
            if unspaced:
                found += (unspaced[at : at + 2] for at in range(max(len(unspaced) - 1, 1)))
            else:
                # Korean particles and endings follow the stem, which seldom has more than two syllables.
                found.append(ideograph or korean[:2] or (other[:_STEM_LETTERS] if other.isalpha() else other))
    return found


def may_hold(folded: bytes, phrase: str) -> bool:
    """Whether `find_phrase` could find the phrase in this folded text. A quick test."""
    return all(word in folded for word in words_of(phrase))


def find_phrase(text: str, phrase: str, prefix: str = "", ending: str = "") -> list[tuple[int, int]]:
    """The start and end of each place where the text has the phrase's words, whole and in a row.

    `prefix` and `ending` are patterns for further letters of its first and last word.
    """
    words = words_of(phrase)
    if not words or not may_hold(fold(text.encode("utf-8", "replace")), phrase):
        return []
    letters: list[str] = []
    offsets: list[int] = []
    for offset, letter in enumerate(text):
        folded = unicodedata.normalize("NFD", _fold_letter(letter))
        letters += folded
        offsets += [offset] * len(folded)
    offsets.append(len(text))
    spaced = f"[^ {_UNSPACED}\u1100-\u11ff]"
    before = "" if re.match(_IS_UNSPACED, words[0].decode()) else f"(?<!{spaced})"
    after = _CHANGES_THE_LETTER if re.match(_IS_UNSPACED, words[-1].decode()[-1]) else spaced
    pattern = " *".join(re.escape(unicodedata.normalize("NFD", word.decode())) for word in words)
    found = re.finditer(f"{before}{prefix}{pattern}{ending}(?!{after})", "".join(letters))
    return [(offsets[each.start()], offsets[each.end()]) for each in found]


def find_inflected(text: str, phrase: str) -> list[tuple[int, int]]:
    """As `find_phrase`, also with a case ending, or with a preposition that Hebrew and Arabic join on."""
    if len(phrase) < 3 or not phrase[-1].isalpha():
        return find_phrase(text, phrase)
    return find_phrase(text, re.sub("[аяйь]$", "", phrase), "[\u05d0-\u064a]{0,2}", r"[^\W\d]{0,3}")


def _with_signs(text: str, phrase: str) -> list[tuple[int, int]]:
    """As `find_phrase`, with the signs that were typed at either end, as in a password."""
    opening, *_words, closing = re.split(r"[^\W_]+", phrase.strip())
    return [
        (len(text[:start].removesuffix(opening)), len(text) - len(text[end:].removeprefix(closing)))
        for start, end in find_phrase(text, phrase)
    ]


def find_exact(text: str, phrase: str) -> list[tuple[int, int]]:
    """Only the places that differ in nothing but case, and are no part of a number, an address or a path."""

    def plain(words: str) -> list[str]:
        return unicodedata.normalize("NFC", words).casefold().split()

    def is_exact(start: int, end: int) -> bool:
        found = text[start:end]
        is_joined = re.search(_JOINED_BEFORE, text[:start][-2:]) or re.match(_JOINED_AFTER, text[end:][:3])
        numbers = (each for each in re.finditer(_NO_WORDS, text) if each[0] != found)
        is_figure = any(each.start() <= start and end <= each.end() for each in numbers)
        is_common_word = phrase.istitle() and found.isalpha() and found.islower()  # Will, and will
        return plain(found) == plain(phrase) and not (is_joined or is_figure or is_common_word)

    return [span for span in _with_signs(text, phrase) if is_exact(*span)] if words_of(phrase) else []


def replace_phrase(text: str, phrase: str, instead: str) -> str:
    """Replaces the exact matches, or where there are none, the others. Ann Lee never becomes Ann Lee Lee."""
    done = find_exact(text, instead) if len(instead) > len(phrase) else []
    for start, end in reversed(find_exact(text, phrase) or _with_signs(text, phrase)):
        if not any(first <= start and end <= last for first, last in done):
            text = text[:start] + instead + text[end:]
    return text
