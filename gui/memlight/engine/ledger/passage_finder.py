"""Finds a passage by its key: in its file as the ledger last saw it, or among what has left that file."""

from collections.abc import Iterator

from msgspec import Struct

from memlight.engine.ledger.removals import RemovedText
from memlight.engine.ledger.tables import LedgerTables
from memlight.engine.text.outline import Block, Outline


class KeptPassage(Struct, frozen=True):
    outline: Outline
    block: Block
    removed: RemovedText | None = None  # None while it is in its file


class PassageFinder:
    """Parses each text once, and only as far back as is needed."""

    def __init__(self, tables: LedgerTables) -> None:
        self._tables = tables
        self._present: dict[str, dict[str, KeptPassage]] = {}
        self._gone: dict[str, tuple[dict[str, KeptPassage], Iterator[RemovedText]]] = {}

    def present(self, path: str, key: str) -> KeptPassage | None:
        if path not in self._present:
            outline = Outline.of_bytes(file.content if (file := self._tables.file(path)) else b"")
            self._present[path] = {block.key: KeptPassage(outline, block) for block in outline.passages}
        return self._present[path].get(key)

    def removed(self, path: str, key: str) -> KeptPassage | None:
        if path not in self._gone:
            self._gone[path] = {}, map(RemovedText, self._tables.removals_from(path))
        known, earlier = self._gone[path]
        while key not in known and (text := next(earlier, None)):
            for block in text.marks:
                known.setdefault(block.key, KeptPassage(text.outline, block, text))
        return known.get(key)

    def anywhere(self, path: str, key: str) -> KeptPassage | None:
        return self.present(path, key) or self.removed(path, key)
