"""Every sentence that a user reads passes through `_` or `ngettext`, so that it can be translated."""

import gettext
from collections.abc import Iterable

from memlight.bundled import RESOURCES

_translation = gettext.translation("memlight", RESOURCES / "locale", fallback=True)
_ = _translation.gettext
ngettext = _translation.ngettext


def listed(names: Iterable[str], most: int = 5) -> str:
    """Joins the first few names with commas, and counts the rest."""
    every = list(names)
    shown = ", ".join(every[:most])
    return (
        shown
        if len(every) <= most
        else _("{names} and {count} more").format(names=shown, count=len(every) - most)
    )
