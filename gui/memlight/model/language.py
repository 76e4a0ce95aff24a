"""Every sentence that a user reads passes through `_` or `ngettext`, so that it can be translated."""

import gettext
from collections.abc import Iterable

from memlight.bundled import RESOURCES

_translation = gettext.translation("memlight", RESOURCES / "locale", fallback=True)


def _(message: str, /, **values: object) -> str:
    """Translates a message, and fills in its fields if there are `values`."""
    return _translation.gettext(message).format(**values) if values else _translation.gettext(message)


def ngettext(singular: str, plural: str, count: int, /, **values: object) -> str:
    """Translates the form that fits the count, and fills in its fields. `{n}` is the count."""
    return _translation.ngettext(singular, plural, count).format(**{"n": count, **values})


def listed(names: Iterable[str], most: int = 5) -> str:
    """Joins the first few names with commas, and counts the rest."""
    every = list(names)
    shown = ", ".join(every[:most])
    return (
        shown if len(every) <= most else _("{names} and {count} more", names=shown, count=len(every) - most)
    )
