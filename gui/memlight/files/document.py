"""One small JSON file of Memlight's own, with a format version."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from memlight.files.private import locked, write_private
from memlight.model.language import _
from memlight.model.work import Refused

FORMAT = 1
T = TypeVar("T", bound=msgspec.Struct)


class Document(Generic[T]):
    def __init__(self, path: Path, kind: type[T]) -> None:
        self.path = path
        self._kind = kind

    def load(self) -> T:
        """A file that cannot be understood is reported and left as it is, never replaced by defaults."""
        try:
            stored = msgspec.json.decode(self.path.read_bytes(), type=dict[str, Any])
            if stored.get("format") != FORMAT:
                raise Refused(_("{path} was written by a newer Memlight.").format(path=self.path))
            return msgspec.convert(stored, self._kind)
        except FileNotFoundError:
            return self._kind()
        except (OSError, msgspec.DecodeError) as error:
            message = _("Memlight cannot read its file {path}: {error}")
            raise Refused(message.format(path=self.path, error=error)) from error

    def encode(self, value: T) -> bytes:
        return msgspec.json.format(msgspec.json.encode({"format": FORMAT, **msgspec.to_builtins(value)}))

    def update(self, change: Callable[[T], T]) -> T:
        with locked(self.path.with_suffix(".lock")):
            old = self.load()
            new = change(old)
            if new != old:
                write_private(self.path, self.encode(new))
            return new

    def set(self, **fields: object) -> T:
        return self.update(lambda old: msgspec.structs.replace(old, **fields))
