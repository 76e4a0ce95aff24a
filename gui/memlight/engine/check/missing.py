"""What an earlier text has that is now in no file, and whether that is much."""

import os
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from itertools import islice, takewhile

from msgspec import Struct

from memlight.api.lost import Source
from memlight.engine.check.survey import Survey
from memlight.engine.openclaw.memory.generated import generated_lines, is_report
from memlight.engine.openclaw.memory.trust import GUARDED, MEMORY
from memlight.engine.store.versions import Copy
from memlight.engine.text.encoding import TEXT_ENDINGS
from memlight.engine.text.losing import LEAST_LOST, lasting, reworded, size
from memlight.engine.text.restoring import is_statement, lines_of, statements
from memlight.files.looking import read_bytes, real
from memlight.model.steps import ChangeFile, FileState, Regular

LONG_AGO = datetime.fromtimestamp(0, UTC)  # also stands for a time that is not known
# Of a file's text, this share must be gone. An agent rewrites its notes more freely.
_SHARE_OF_STARTUP_FILE, _SHARE_OF_NOTE = 0.4, 0.6
# A workspace may hold whole projects.
_MOST_FOLDERS, _MOST_OTHER_BYTES = 2000, 32 * 2**20


class Earlier(Struct, frozen=True):
    """A file's text as it once was, or a part of it."""

    path: str
    at: datetime
    source: Source
    content: bytes
    trusted: bool = False

    @classmethod
    def of(cls, copy: Copy, content: bytes) -> "Earlier":
        source = Source.INDEX if copy.at == LONG_AGO else Source.VERSIONS
        return cls(copy.path, copy.at, source, content, copy.trusted)

    @property
    def lines(self) -> list[str]:
        return self.text.removeprefix("\ufeff").split("\n")

    @property
    def text(self) -> str:
        return self.content.decode("utf-8", "surrogateescape")


class Missing(Struct, frozen=True):
    earlier: Earlier
    lines: frozenset[str]  # stripped


class Loss(Struct, frozen=True):
    id: str
    noticed: datetime
    parts: tuple[Missing, ...]

    @property
    def characters(self) -> int:
        return sum(size(part.lines) for part in self.parts)


def _lines(state: FileState) -> set[str]:
    return lines_of(state.content.decode("utf-8", "surrogateescape")) if isinstance(state, Regular) else set()


def _is_large_share(earlier: Earlier, own: set[str], characters: int) -> bool:
    share = _SHARE_OF_STARTUP_FILE if earlier.path in GUARDED else _SHARE_OF_NOTE
    return characters > 0 and characters >= share * size(own)


class Present:
    """The lines that are in the workspace now. Files are read only as far as a question needs them."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._read: dict[str, set[str]] = {}

    def lines_in(self, path: str) -> set[str]:
        if path not in self._read:
            self._read[path] = set()
            with suppress(OSError):
                raw = read_bytes(self._survey.workspace / path)
                self._read[path] = lines_of(raw.decode("utf-8", "surrogateescape"))
        return self._read[path]

    def _texts(self) -> Iterator[bytes]:
        survey, room = self._survey, _MOST_OTHER_BYTES
        for folder, folders, names in islice(os.walk(survey.workspace), _MOST_FOLDERS):
            # The notes come first.
            inner = (name for name in folders if not name.startswith(".") and name != "node_modules")
            folders[:] = sorted(inner, key=lambda name: not name.startswith("memor"))
            is_notes = os.path.relpath(folder, survey.workspace).startswith("memor")
            for name in names:
                if name.lower().endswith(TEXT_ENDINGS) and not name.startswith("."):
                    with suppress(OSError):
                        raw = (
                            read_bytes(f"{folder}/{name}")
                            if is_notes
                            else read_bytes(f"{folder}/{name}", room)
                        )
                        room -= 0 if is_notes else len(raw)
                        yield raw

    @cached_property
    def _everywhere(self) -> set[str]:
        lines: set[str] = set()
        for raw in self._texts():
            lines.update(lines_of(raw.decode("utf-8", "surrogateescape")))
        return lines

    def _removed_in_memlight(self, since: datetime, until: datetime, *, undos: bool) -> set[str]:
        from memlight.engine.store.journal import Journal, Status

        removed: set[str] = set()
        inside = real(self._survey.workspace)
        for entry in takewhile(lambda entry: entry.time >= since, Journal(self._survey.kept).entries()):
            for step in (
                entry.steps
                if entry.time <= until and (undos or (entry.status is Status.APPLIED and not entry.undoes))
                else ()
            ):
                if isinstance(step, ChangeFile) and step.path.is_relative_to(inside):
                    removed |= _lines(step.before) - _lines(step.after)
        return removed

    @cached_property
    def corrected(self) -> set[str]:
        """The lines that repairs took out, and that the owner has not wanted back."""
        return self._removed_in_memlight(LONG_AGO, self._survey.at, undos=False)

    def is_much(self, earlier: Earlier, missing: set[str]) -> bool:
        own = self._own_words(earlier)
        return size(missing & own) >= LEAST_LOST and _is_large_share(earlier, own, size(missing & own))

    def missing(self, earlier: Earlier, but_for: Set[str] = frozenset()) -> set[str]:
        gone = set(filter(is_statement, lines_of(earlier.text) - self.lines_in(earlier.path) - but_for))
        return gone and gone - self._everywhere

    def _own_words(self, earlier: Earlier) -> set[str]:
        if is_report(earlier.path):
            return set()
        return lasting(statements(earlier.text)) - generated_lines(
            self._survey.agent, earlier.path, earlier.text
        )

    def loss(
        self, id: str, noticed: datetime, earlier: Sequence[Earlier], changed: Iterable[str] = ()
    ) -> Loss | None:
        """`changed` are the files in which the text may have been reworded."""

        suspects = [
            (each, own)
            for each in earlier
            if _is_large_share(each, own := self._own_words(each), size(own - self.lines_in(each.path)))
        ]
        emptied = any(each.path == MEMORY for each, _own in suspects) and not statements(
            "\n".join(self.lines_in(MEMORY))
        )
        if not emptied and sum(size(own) for _each, own in suspects) < LEAST_LOST:
            return None
        meant = self._removed_in_memlight(min(each.at for each, _own in suspects), noticed, undos=True)
        written = (
            set().union(*map(self.lines_in, changed)).difference(*(lines_of(each.text) for each in earlier))
        )
        parts, weight = [], 0
        for each, own in suspects:
            lines = self.missing(each) - meant
            characters = size(lines & own) - reworded(lines & own, own, written)
            if _is_large_share(each, own, characters):
                parts.append(Missing(each, frozenset(lines)))
                weight += LEAST_LOST if emptied and each.path == MEMORY else characters
        return Loss(id, noticed, tuple(parts)) if weight >= LEAST_LOST else None
