"""The numbered formats of Memlight's JSON files, and the steps that lead from each to the next."""

import json
from collections.abc import Callable
from typing import Any

Fields = dict[str, Any]
Migration = Callable[[Fields], Fields]

# What reading, migrating or converting a file raises when its content is not what Memlight writes.
GARBLED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


class NewerFormat(Exception):
    """The file was written by a later Memlight, so it is neither read nor changed."""


class Format:
    """A numbered format. The first migration turns 1 into 2; a field with a default needs none."""

    def __init__(self, *migrations: Migration) -> None:
        self._migrations = migrations
        self.number = len(migrations) + 1

    # The standard `json` is used because it can carry names that are not valid Unicode.
    def dump(self, fields: Fields, *, indent: int | None = 2) -> bytes:
        return json.dumps({"format": self.number, **fields}, indent=indent).encode()

    def parse(self, content: bytes) -> Fields:
        """The fields as the present format has them. Raises `NewerFormat`, or one of `GARBLED`."""
        fields: Fields = json.loads(content)
        number = fields.pop("format")
        if type(number) is not int or number < 1:
            raise ValueError(number)
        if number > self.number:
            raise NewerFormat
        for migrate in self._migrations[number - 1 :]:
            fields = migrate(fields)
        return fields
