"""From what the owner typed in an editor to the file's new text."""

import re

from memlight.engine.text.differences import changes
from memlight.engine.text.lines import newline_of, split_bom, split_lines
from memlight.model.visible import UNSEEN, visible


def _unspelled(line: str, was: str) -> str:
    """Turns what the editor only spelled out, such as a lone carriage return, back into itself."""
    for letter in set(re.findall(UNSEEN, was.replace("\r\n", "\n"))):
        if visible(letter) not in was:
            line = line.replace(visible(letter), letter)
    return line


def with_draft(base: str, draft: str) -> str:
    """Applies a draft of `visible(base)`. Every line that it leaves as shown keeps its bytes."""
    bom, body = split_bom(base)
    lines, newline = split_lines(body), newline_of(base)
    shown = [visible(line).removesuffix("\n") for line in lines]
    typed = [line.removesuffix("\n") for line in split_lines(draft.replace("\r\n", "\n"))]
    for start, stop, first, end in reversed(list(changes(shown, typed))):
        was = "".join(lines[start:stop])
        lines[start:stop] = [_unspelled(line, was) + newline for line in typed[first:end]]
    return bom + "".join(
        (*(line if line.endswith("\n") else line + newline for line in lines[:-1]), *lines[-1:])
    )
