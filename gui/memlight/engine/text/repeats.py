"""Lines that say again what the same file has said before."""

from collections.abc import Sequence, Set

from memlight.engine.text.lines import scan_fences
from memlight.engine.text.restoring import is_statement
from memlight.model.passages import passage_around

# A shorter line, such as "Status: open", takes its meaning from where it stands.
_SHORTEST = 30


def repeated_lines(lines: Sequence[str], but_for: Set[int] = frozenset()) -> list[int]:
    """The numbers of all copies but the first."""
    said = [line.strip().lstrip("-*+ ").casefold() for line in lines]
    long = [words for words in said if len(words) >= _SHORTEST]
    if len(set(long)) == len(long):
        return []
    fenced, seen, repeats = scan_fences(lines)[0], set(), []
    for index, words in enumerate(said):
        number, line = index + 1, lines[index].strip()
        if len(words) < _SHORTEST or index in fenced or number in but_for or line.startswith(("|", "<!--")):
            continue
        if words in seen and is_statement(line) and _stands_alone(lines, number):
            repeats.append(number)
        seen.add(words)
    return repeats


def _stands_alone(lines: Sequence[str], number: int) -> bool:
    around = lines[max(0, number - 2) : number + 1]
    first, last = passage_around(around, min(number, 2))
    return first == last
