"""One small JSON file of Memlight's own, with a format version."""

from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from memlight.files import notices
from memlight.files.formats import GARBLED, Format, NewerFormat
from memlight.files.notices import Notices, UnusableFile
from memlight.files.paths import is_absent
from memlight.files.private import DamagedFile, aside_name, locked, read_private, set_aside, write_private
from memlight.model.language import _

T = TypeVar("T", bound=msgspec.Struct)


class Document(Generic[T]):
    def __init__(
        self,
        path: Path,
        kind: type[T],
        told: Notices | None = None,
        *,
        loss: str = "",
        format: Format | None = None,
    ) -> None:
        """`loss` tells the owner what is missing without the file."""
        self.path = path
        self._kind = kind
        self._notices = told or Notices()
        self._loss = loss
        self._format = format or Format()

    def load(self) -> T:
        """Loads the value. A file that cannot be used gives the defaults and a notice."""
        try:
            try:
                return self._read()
            except DamagedFile:
                with locked(self.path.with_suffix(".lock")):
                    return self._read_or_set_aside()
        except UnusableFile as error:
            self._tell(str(error))
        except OSError:
            self._tell(_("Memlight’s file {path} is damaged.", path=self.path))
        return self._kind()

    def doubt(self) -> str | None:
        """Why the defaults may not be what was stored. It lasts until the file is written anew."""
        try:
            self._read()
        except UnusableFile as error:
            return str(error)
        except DamagedFile:
            return _("Memlight’s file {path} is damaged.", path=self.path)
        if is_absent(self.path) and not is_absent(kept := aside_name(self.path)):
            message = _("Memlight’s file {name} was damaged. To go on without it, delete {kept}.")
            return message.format(name=self.path.name, kept=kept)
        return None

    def decode(self, content: bytes) -> T:
        try:
            return msgspec.convert(self._format.parse(content), self._kind)
        except NewerFormat:
            raise UnusableFile(notices.newer(self.path)) from None
        except (*GARBLED, msgspec.ValidationError) as error:
            raise DamagedFile from error

    def encode(self, value: T) -> bytes:
        """The bytes to replace the file with. Raises `UnusableFile` where it must not be replaced."""
        try:
            self._read()
        except DamagedFile:
            raise UnusableFile(_("Memlight’s file {path} is damaged.", path=self.path)) from None
        return self._format.dump(msgspec.to_builtins(value))

    def update(self, change: Callable[[T], T]) -> T:
        """Raises `UnusableFile` rather than let a change pass for saved."""
        try:
            with locked(self.path.with_suffix(".lock")):
                old = self._read_or_set_aside()
                new = change(old)
                if new != old:
                    write_private(self.path, self._format.dump(msgspec.to_builtins(new)))
                return new
        except OSError as error:
            raise UnusableFile(notices.unwritable(self.path, error)) from error

    def update_if_possible(self, change: Callable[[T], T]) -> T:
        """Updates the value, for what a check can do without. The result holds, saved or not."""
        try:
            return self.update(change)
        except UnusableFile as error:
            if isinstance(error.__cause__, OSError):  # `load` tells of the other causes
                self._notices.add(str(error))
            return change(self.load())

    def set(self, **fields: object) -> T:
        return self.update(lambda old: msgspec.structs.replace(old, **fields))

    def _read(self) -> T:
        try:
            content = read_private(self.path)
        except OSError as error:
            raise UnusableFile(notices.unreadable(self.path, error)) from None
        return self._kind() if content is None else self.decode(content)

    def _read_or_set_aside(self) -> T:
        try:
            return self._read()
        except DamagedFile:
            self._tell(notices.damaged(self.path, set_aside(self.path)))
            return self._kind()

    def _tell(self, cause: str) -> None:
        self._notices.add(f"{cause} {self._loss}".strip())
