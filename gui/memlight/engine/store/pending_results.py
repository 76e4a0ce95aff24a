"""How a repair or an undo ended, kept until the owner's computer has received it."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from memlight.files.paths import names_in, small_text
from memlight.files.private import locked, write_private


class PendingResults:
    """Results that the desk has not yet received. Trouble with these files stops no repair."""

    def __init__(self, data_dir: Path) -> None:
        self._folder = data_dir / "untold"

    def new_name(self) -> str:
        return os.urandom(8).hex()

    @contextmanager
    def under_way(self, name: str, sentence: str) -> Iterator[Callable[[str], None]]:
        """Holds `sentence` as the result until another is given. `take` waits for the end of this."""

        def note(sentence: str) -> None:
            with suppress(OSError):
                write_private(self._folder / f"{name}.txt", sentence.encode(errors="replace"))

        with ExitStack() as held:
            with suppress(OSError):
                held.enter_context(locked(self._folder / f"{name}.lock"))
            note(sentence)
            yield note

    def forget(self, name: str) -> None:
        for suffix in ("txt", "lock"):
            with suppress(OSError):
                (self._folder / f"{name}.{suffix}").unlink()

    def names(self) -> list[str]:
        return [name.removesuffix(".txt") for name in names_in(self._folder) if name.endswith(".txt")]

    def take(self, name: str) -> str:
        """Waits for an earlier engine that is still bringing the work to its end."""
        with suppress(OSError), locked(self._folder / f"{name}.lock"):
            sentence = small_text(self._folder / f"{name}.txt")
            self.forget(name)
            return sentence
        return ""
