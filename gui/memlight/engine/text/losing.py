"""Tells a loss of text from tidying."""

from collections import Counter
from collections.abc import Iterable, Set

from memlight.model.patterns import compile_later

# Below this many characters, it is an ordinary edit.
LEAST_LOST = 200
_CONDENSED_BY = 3
_SAME_WORDS = 0.5
_TASK = compile_later(r"[-*+] \[.\]")
_WORD = compile_later(r"\w{4,}|\d+")


def size(lines: Iterable[str]) -> int:
    return sum(map(len, lines))


def lasting(lines: Iterable[str]) -> set[str]:
    """Without the items of to-do lists and comments, which are meant to come and go."""
    return {line for line in lines if not (_TASK.match(line) or line.startswith("<!--"))}


def reworded(gone: Set[str], among: Set[str], written: Set[str]) -> int:
    """How many characters of the `gone` lines live on in newly `written` ones.

    Only the words that tell a line from the others that it stood `among` count.
    """
    if not written:
        return 0
    new_words = set(_WORD.findall("\n".join(written).casefold()))
    words = {line: set(_WORD.findall(line.casefold())) for line in among}
    counts = Counter(word for each in words.values() for word in each)
    common = max(2, len(among) // 5)

    def lives_on(line: str) -> bool:
        telling = {word for word in words[line] if counts[word] <= common} or words[line]
        return bool(telling) and len(telling & new_words) >= _SAME_WORDS * len(telling)

    return min(size(filter(lives_on, gone)), _CONDENSED_BY * size(written))
