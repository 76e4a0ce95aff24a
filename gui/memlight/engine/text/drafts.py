"""From what the owner typed in an editor to the file's new text."""

from memlight.engine.text.differences import changes
from memlight.engine.text.lines import newline_of, split_bom, split_lines
from memlight.model.visible import visible


def with_draft(base: str, draft: str) -> str:
    """The editor showed `visible(base)`. Every line that it leaves as shown keeps its bytes."""
    bom, body = split_bom(base)
    lines, newline = split_lines(body), newline_of(base)
    shown = [visible(line).removesuffix("\n") for line in lines]
    typed = [line.removesuffix("\n") for line in split_lines(draft.replace("\r\n", "\n"))]
    for start, stop, first, end in reversed(list(changes(shown, typed))):
        lines[start:stop] = [line + newline for line in typed[first:end]]
    return bom + "".join(
        (*(line if line.endswith("\n") else line + newline for line in lines[:-1]), *lines[-1:])
    )
