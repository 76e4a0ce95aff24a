"""Masks the secrets in a reply. Every string is masked, unless it is named here."""

from collections.abc import Mapping
from functools import cache
from typing import Any, TypeVar

from msgspec import Struct, structs

from memlight.api.next_steps import TracedPassage
from memlight.engine.text.keys import masked
from memlight.model.findings import Diagnosis, Finding
from memlight.model.plan import Choices
from memlight.model.target import Target

T = TypeVar("T")

# These come back in a request, to name a file or a choice.
_NAMES = frozenset(
    (
        "path",
        "folder",
        "id",
        "record_id",
        "key",
        "chosen",
        "added_folders",
        "identity",
        "pins",
        "passages",
        "gist",
    )
)
# The first hold no text, and `Choices` holds only what the owner has just typed.
_UNMASKED = (Diagnosis, Finding, Target, Choices)


@cache
def _shown_fields(kind: type[Struct]) -> tuple[str, ...]:
    if kind in _UNMASKED:
        return ()
    unshown = _NAMES | {"query"} if kind is TracedPassage else _NAMES
    return tuple(name for name in kind.__struct_fields__ if name not in unshown)


def _masked(value: Any) -> Any:
    if type(value) is str:  # the member of an enum is no one's text
        return masked(value)
    if isinstance(value, Struct):
        fields = {name: _masked(getattr(value, name)) for name in _shown_fields(type(value))}
        return structs.replace(value, **fields) if fields else value
    if isinstance(value, tuple | list | frozenset):
        return type(value)(map(_masked, value))
    if isinstance(value, Mapping):
        return {key: _masked(each) for key, each in value.items()}
    return value


def masked_reply(reply: T) -> T:
    shown: T = _masked(reply)
    return shown
