"""Keys, passwords and PINs in text. Nothing is ever sent anywhere to try one."""

import re
from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct

from memlight.engine.text.secrets import labelled, shapes
from memlight.engine.text.secrets.values import MASK, Span, is_mixed

_NO_WORD_IS_SO_LONG = 20


class Key(Struct, frozen=True):
    line: int
    text: str


def _spans(text: str) -> list[Span]:
    """The places of all secrets, in order. Overlapping ones are joined, so no tail is left."""
    spans: list[Span] = []
    finders = shapes.keys_in, shapes.others_in, labelled.secrets_in, labelled.listed_in
    for start, end in sorted(span for find in finders for span in find(text)):
        if spans and start < spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return spans


def _rewritten(text: str, instead: Callable[[str], str]) -> str:
    parts: list[str] = []
    done = 0
    for start, end in _spans(text):
        parts += text[done:start], instead(text[start:end])
        done = end
    return "".join(parts) + text[done:]


def _mask(key: str) -> str:
    """Masks one secret. A provider's prefix stays, since it gives nothing away."""
    has_prefix = not key[:4].isdigit() and any(start == 0 for start, _end in shapes.keys_in(key))
    return key[: 4 * has_prefix] + MASK


def _replace_word(text: str, word: str, instead: str) -> str:
    return re.sub(rf"(?<![A-Za-z0-9]){re.escape(word)}(?![A-Za-z0-9])", lambda _found: instead, text)


def find_keys(text: str) -> Iterator[Key]:
    line, done, seen = 1, 0, set()
    for start, end in _spans(text):
        line, done = line + text.count("\n", done, start), start
        if (key := Key(line, text[start:end])) not in seen:
            seen.add(key)
            yield key


def masked(text: str) -> str:
    """Masks every secret. Every line keeps its number."""
    return _rewritten(text, _mask)


def masked_with(text: str, keys: Iterable[Key]) -> str:
    """Masks the text, and these `keys` too, whose labels stand elsewhere."""
    text = masked(text)
    for key in sorted({key.text for key in keys if key.text in text}, key=len, reverse=True):
        text = _replace_word(text, key, _mask(key))
    return text


def has_mask(text: str) -> bool:
    """Whether the text has a mask, or most of one. People write four dots themselves."""
    return MASK[:5] in text


def replaced(text: str, key: str, instead: str) -> str:
    """Replaces a secret. One that may be an ordinary word is replaced only where it is a secret."""
    if key not in text:
        return text
    if len(key) >= _NO_WORD_IS_SO_LONG:
        return text.replace(key, instead)
    text = _rewritten(text, lambda found: instead if found == key else found)
    return _replace_word(text, key, instead) if is_mixed(key) and key not in instead else text
