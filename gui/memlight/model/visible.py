"""Users' text as it may be shown: nothing in it can hide, reorder or pass for Memlight's own words."""

import re

# Controls, marks of no width, overrides of the writing direction, tag letters, and bytes that are not text.
UNSEEN = (
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2060-\u2069"
    "\ud800-\udfff\ufdd0\ufdd1\U000e0000-\U000e007f]"
)


def _spelled_out(found: re.Match[str]) -> str:
    return ascii(found[0])[1:-1]


def visible(text: str) -> str:
    """Spells out the invisible characters in text of several lines."""
    text = text.replace("\r\n", "\n")
    return text if text.replace("\n", "").isprintable() else re.sub(UNSEEN, _spelled_out, text)


def one_line(text: str) -> str:
    """Makes one visible line of a name or sentence, where a line break could forge a row."""
    return text if text.isprintable() else re.sub(f"{UNSEEN}|[\t\n]", _spelled_out, text)
