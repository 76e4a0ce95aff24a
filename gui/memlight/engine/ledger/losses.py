"""The losses that are neither made good nor dismissed."""

from contextlib import suppress
from datetime import datetime

from msgspec import Struct

from memlight.api.memory import Source
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.ledger.ledger import Ledger, time_of
from memlight.engine.ledger.recorder import Recorder, files_digest, workspace_id
from memlight.engine.ledger.removals import RemovedText
from memlight.engine.ledger.rules import LEAST_LOST
from memlight.engine.ledger.tables import LOST, LedgerState, LedgerTables, Removal, RemovalKind
from memlight.engine.openclaw.memory.trust import MEMORY
from memlight.engine.store.store import OpenLosses
from memlight.engine.text.outline import Block, Identity, Outline
from memlight.files.paths import read_bytes


class LostPart(Struct, frozen=True):
    """Passages that a file has lost, within an earlier text of it."""

    path: str
    at: datetime | None  # when the file is known to have had them
    source: Source
    outline: Outline
    blocks: tuple[Block, ...]
    whole: bytes | None = None  # the earlier file byte for byte, where that is known
    trusted: bool = False

    @classmethod
    def of(cls, text: RemovedText, blocks: list[Block]) -> "LostPart":
        removal, at = text.removal, time_of(text.removal.written_at)
        whole, source = removal.content if removal.whole else None, Source.VERSIONS if at else Source.INDEX
        return cls(removal.path, at, source, text.outline, tuple(blocks), whole, removal.trusted)


class Loss(Struct, frozen=True):
    id: str
    characters: int
    paths: tuple[str, ...] = ()  # none where the ledger that held its text was damaged
    by_dreaming: bool = False


class LossDetector:
    """Finds the open losses. With nothing changed and nothing lost, it costs two small queries."""

    def __init__(self, snapshot: AgentSnapshot) -> None:
        self._snapshot, self._ledger = snapshot, Ledger(snapshot.kept)
        self.is_on = snapshot.kept.switches.load().keep_versions
        self._present: dict[str, set[Identity]] = {}

    def _state(self) -> LedgerState:
        return self._ledger.read(LedgerTables.state, LedgerState())

    def knows_the_folder(self) -> bool:
        return self._state().workspace == workspace_id(self._snapshot)

    def record(self) -> None:
        if self._snapshot.target.as_release:
            return
        state = self._state()
        if (state.workspace, state.digest) != (workspace_id(self._snapshot), files_digest(self._snapshot)):
            self._ledger.write(lambda tables: Recorder(self._snapshot, tables).record())

    def _identities_in(self, path: str) -> set[Identity]:
        if path not in self._present:
            self._present[path] = set()
            with suppress(OSError):
                outline = Outline.of_bytes(read_bytes(self._snapshot.workspace / path))
                self._present[path] = {block.identity for block in outline.passages}
        return self._present[path]

    def _is_wanted(self, removal: Removal) -> bool:
        snapshot = self._snapshot
        return not (
            removal.path == MEMORY and snapshot.preferences.no_memory and snapshot.memory.status is None
        )

    def _still_lost(self, removal: Removal, loss: str) -> LostPart:
        """What a removal still lacks. A loss that an undo has reopened may have been made good."""
        text, present = RemovedText(removal), self._identities_in(removal.path)
        return LostPart.of(text, [block for block in text.lost(loss) if block.identity not in present])

    def _summary(self, tables: LedgerTables, loss: str) -> Loss:
        characters, paths, by_dreaming, least = 0, {}, False, 0
        for removal in tables.removals_of(loss):
            if not self._is_wanted(removal):
                least = LEAST_LOST  # the rest has to be a loss by itself
                continue
            marks = [mark for mark in removal.marks if mark.loss == loss and mark.fate in LOST]
            if self._identities_in(removal.path):
                starts = {block.lines.start for block in self._still_lost(removal, loss).blocks}
                marks = [mark for mark in marks if mark.line in starts]
            if marks:
                paths[removal.path] = True
            characters += sum(mark.characters for mark in marks)
            by_dreaming |= any(mark.fate is RemovalKind.DREAMING for mark in marks)
        return Loss(loss, characters if characters >= least else 0, tuple(paths), by_dreaming)

    def losses(self) -> list[Loss]:
        """The open losses, newest first. Raises `LedgerUnavailable`."""
        if not self.is_on:
            return []
        kept = self._snapshot.kept
        settled, noted = kept.losses.load().versions, kept.open_losses.load().characters

        def read(tables: LedgerTables) -> list[Loss]:
            found = [self._summary(tables, loss) for loss in tables.losses() if loss not in settled]
            return found + [Loss(loss, noted[loss]) for loss in noted if not tables.has_loss(loss)]

        found = [
            loss for loss in self._ledger.read(read, [*map(Loss, noted, noted.values())]) if loss.characters
        ]
        if (now := {loss.id: loss.characters for loss in found}) != noted:
            kept.open_losses.update_if_possible(lambda _old: OpenLosses(now))
        return [loss for loss in found if loss.id not in settled]

    def parts(self, losses: list[Loss]) -> list[LostPart]:
        """The lost passages, newest first, which is the order in which they go back."""

        def read(tables: LedgerTables) -> list[LostPart]:
            removals = [(removal, loss.id) for loss in losses for removal in tables.removals_of(loss.id)]
            removals = [each for each in removals if self._is_wanted(each[0])]
            return [self._still_lost(*each) for each in sorted(removals, key=lambda each: -each[0].id)]

        return [part for part in self._ledger.read(read, list[LostPart]()) if part.blocks]
