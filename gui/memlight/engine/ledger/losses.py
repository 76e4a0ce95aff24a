"""The losses that are neither made good nor dismissed."""

from contextlib import suppress
from datetime import datetime

from msgspec import Struct

from memlight.api.lost import Source
from memlight.engine.agent.snapshot import Survey
from memlight.engine.ledger.ledger import Ledger, time_of
from memlight.engine.ledger.recorder import Recorder, files_digest, workspace_id
from memlight.engine.ledger.removals import MarkedText
from memlight.engine.ledger.rules import LEAST_LOST
from memlight.engine.ledger.tables import LOST, Fate, LedgerState, Removal, Tables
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
    def of(cls, text: MarkedText, blocks: list[Block]) -> "LostPart":
        removal, at = text.removal, time_of(text.removal.written_at)
        whole, source = removal.content if removal.whole else None, Source.VERSIONS if at else Source.INDEX
        return cls(removal.path, at, source, text.outline, tuple(blocks), whole, removal.trusted)


class Loss(Struct, frozen=True):
    id: str
    characters: int
    paths: tuple[str, ...] = ()  # none where the ledger that held its text was damaged
    by_dreaming: bool = False


class LossDetector:
    """With nothing changed and nothing lost, it costs two small queries."""

    def __init__(self, survey: Survey) -> None:
        self._survey, self._ledger = survey, Ledger(survey.kept)
        self.is_on = survey.kept.habits.load().keep_versions
        self._present: dict[str, set[Identity]] = {}

    def _state(self) -> LedgerState:
        return self._ledger.read(Tables.state, LedgerState())

    def knows_the_folder(self) -> bool:
        return self._state().workspace == workspace_id(self._survey)

    def record(self) -> None:
        state = self._state()
        if (state.workspace, state.digest) != (workspace_id(self._survey), files_digest(self._survey)):
            self._ledger.write(lambda tables: Recorder(self._survey, tables).record())

    def _identities_in(self, path: str) -> set[Identity]:
        if path not in self._present:
            self._present[path] = set()
            with suppress(OSError):
                outline = Outline.of_bytes(read_bytes(self._survey.workspace / path))
                self._present[path] = {block.identity for block in outline.passages}
        return self._present[path]

    def _is_wanted(self, removal: Removal) -> bool:
        survey = self._survey
        return not (removal.path == MEMORY and survey.preferences.no_memory and survey.memory.status is None)

    def _still_lost(self, removal: Removal, loss: str) -> LostPart:
        """A loss that an undo has opened again may have been made good meanwhile."""
        text, present = MarkedText(removal), self._identities_in(removal.path)
        return LostPart.of(text, [block for block in text.lost(loss) if block.identity not in present])

    def _summary(self, tables: Tables, loss: str) -> Loss:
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
            by_dreaming |= any(mark.fate is Fate.DREAMING for mark in marks)
        return Loss(loss, characters if characters >= least else 0, tuple(paths), by_dreaming)

    def losses(self) -> list[Loss]:
        """Newest first. Raises `LedgerUnavailable`."""
        if not self.is_on:
            return []
        kept = self._survey.kept
        settled, noted = kept.losses.load().versions, kept.open_losses.load().characters

        def read(tables: Tables) -> list[Loss]:
            found = [self._summary(tables, loss) for loss in tables.losses() if loss not in settled]
            return found + [Loss(loss, noted[loss]) for loss in noted if not tables.has_loss(loss)]

        found = [
            loss for loss in self._ledger.read(read, [*map(Loss, noted, noted.values())]) if loss.characters
        ]
        if (now := {loss.id: loss.characters for loss in found}) != noted:
            kept.open_losses.update_if_possible(lambda _old: OpenLosses(now))
        return [loss for loss in found if loss.id not in settled]

    def parts(self, losses: list[Loss]) -> list[LostPart]:
        """Newest first, which is the order in which they go back to their places."""

        def read(tables: Tables) -> list[LostPart]:
            removals = [(removal, loss.id) for loss in losses for removal in tables.removals_of(loss.id)]
            removals = [each for each in removals if self._is_wanted(each[0])]
            return [self._still_lost(*each) for each in sorted(removals, key=lambda each: -each[0].id)]

        return [part for part in self._ledger.read(read, list[LostPart]()) if part.blocks]
