"""Taking what is to be forgotten out of any text, and knowing it again without keeping it."""

import hashlib

from memlight.engine.text.keys import replaced
from memlight.engine.text.lines import split_bom, split_lines
from memlight.model.plan import Forgotten

_INSTEAD = "[removed]"


def _raw(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def is_in(forgotten: Forgotten, content: bytes) -> bool:
    return scrubbed(forgotten, content) != content


def taken_from(forgotten: Forgotten, text: str) -> str:
    for key in sorted(forgotten.keys, key=len, reverse=True):
        text = replaced(text, key, _INSTEAD)
    bom, body = split_bom(text)
    return bom + "".join(line for line in split_lines(body) if line.strip() not in forgotten.lines)


def scrubbed(forgotten: Forgotten, content: bytes) -> bytes:
    if not any(_raw(each) in content for each in (*forgotten.keys, *forgotten.lines)):
        return content
    return _raw(taken_from(forgotten, content.decode("utf-8", "surrogateescape")))


def fingerprint(salt: str, text: str) -> str:
    return hashlib.sha256(_raw(salt + text)).hexdigest()[:32]
