"""A running gateway's word on a changed number, which spares a start of OpenClaw to validate the config."""

from collections.abc import Callable, Iterator
from typing import Any

from memlight.engine.openclaw.config.loader import dig

# No rule of OpenClaw's ties these to another setting, so each one's own schema is the whole answer.
_STANDING_ALONE = ("bootstrapMaxChars", "bootstrapTotalMaxChars")
_UNDERSTOOD = {"type", "exclusiveMinimum", "maximum", "title", "description"}


def _differences(old: Any, new: Any, way: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {*old, *new}:
            yield from _differences(old.get(key), new.get(key), (*way, key))
    elif old != new:
        yield way, new


def _fits(value: Any, schema: Any) -> bool:
    if dig(schema, "type") != "integer" or not schema.keys() <= _UNDERSTOOD or type(value) is not int:
        return False
    return bool(schema.get("exclusiveMinimum", value - 1) < value <= schema.get("maximum", value))


def is_surely_accepted(old: Any, new: Any, look_up: Callable[[str], Any]) -> bool:
    """Whether the gateway's schema, from `look_up`, accepts the change. False if unsure."""
    changes = list(_differences(old, new))
    return all(keys[-1] in _STANDING_ALONE for keys, _value in changes) and all(
        _fits(value, dig(look_up(".".join(keys)), "schema")) for keys, value in changes
    )
