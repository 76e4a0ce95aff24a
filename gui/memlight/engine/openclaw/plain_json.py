"""JSON from a file or a port, which may be nested deeper than any code can follow."""

import json
from typing import Any

_MAX_DEPTH = 150


def too_deep(value: Any) -> bool:
    level = [value]
    for _depth in range(_MAX_DEPTH):
        nested = (each for each in level if isinstance(each, dict | list))
        level = [inner for each in nested for inner in (each.values() if isinstance(each, dict) else each)]
        if not level:
            return False
    return True


def read_json(text: str | bytes) -> Any:
    """Parses JSON. None for what is not usable."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return None if too_deep(value) else value
