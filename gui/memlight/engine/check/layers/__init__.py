"""One module for each layer. Its `gather` gives the content-free evidence, and the words that explain it."""

from collections.abc import Iterable

from memlight.model.language import _


def listed(names: Iterable[str], most: int = 5) -> str:
    every = list(names)
    shown = ", ".join(every[:most])
    return (
        shown
        if len(every) <= most
        else _("{names} and {count} more").format(names=shown, count=len(every) - most)
    )
