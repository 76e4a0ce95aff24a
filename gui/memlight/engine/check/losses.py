"""Keeps a version of each memory file that has changed, and notices text that is now in no file."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from memlight.engine.check.survey import CANARY, Survey
from memlight.engine.openclaw.disk import Kind, content_hash
from memlight.engine.openclaw.errors import Unlearned, attempt
from memlight.engine.openclaw.memory.index import indexed_text
from memlight.engine.openclaw.memory.notes import NOTES_FOLDER, Skipped
from memlight.engine.openclaw.memory.trust import GUARDED, MEMORY
from memlight.engine.store.versions import Copy, LastLook, Lost, Versions, text_id
from memlight.engine.text.encoding import Encoding, inspect
from memlight.files.looking import read_bytes, real
from memlight.model.evidence import Trust
from memlight.model.steps import CLEARING_TEXT

if TYPE_CHECKING:
    from memlight.engine.check.missing import Earlier, Loss, Present


def is_memory(path: str) -> bool:
    """Folders that the settings add hold the owner's own documents."""
    return path in GUARDED or (path.startswith(f"{NOTES_FOLDER}/") and path != CANARY)


class Lookout:
    """With nothing changed and nothing lost, it costs one small query."""

    def __init__(self, survey: Survey) -> None:
        self._survey, self._versions = survey, Versions(survey.kept)
        self.is_on = survey.kept.habits.load().keep_versions
        self._last = self._versions.last_look() if self.is_on else LastLook()
        self._workspace = hashlib.sha256(os.fsencode(real(survey.workspace))).hexdigest()

    @cached_property
    def _present(self) -> "Present":
        from memlight.engine.check.missing import Present

        return Present(self._survey)

    @property
    def knows_the_folder(self) -> bool:
        return self._last.workspace == self._workspace

    @cached_property
    def _ids(self) -> Mapping[str, str]:
        notes = attempt(lambda: self._survey.notes.hashes)
        hashes = ({} if isinstance(notes, Unlearned) else notes) | {
            name: content_hash(file.content)
            for name in GUARDED
            if (file := self._survey.files[name]).content is not None
        }
        return {path: id[:32] for path, id in hashes.items() if is_memory(path) and not self._is_unseen(path)}

    @cached_property
    def _out_of_sight(self) -> tuple[str, ...]:
        """What cannot be read as text just now, or is not wanted, is neither changed nor gone."""
        notes = attempt(lambda: self._survey.notes)
        if isinstance(notes, Unlearned):
            unseen = [f"{NOTES_FOLDER}/"]
        else:
            unseen = [
                *notes.unreadable,
                *(n for n, why in notes.skipped.items() if why in (Skipped.ENCODING, Skipped.LINK)),
            ]
        for name in GUARDED:
            file = self._survey.files[name]
            is_text = (
                file.content not in (None, CLEARING_TEXT) and inspect(file.content or b"") is Encoding.utf8
            )
            not_wanted = name == MEMORY and self._survey.preferences.no_memory
            unseen += [name] * (not_wanted if file.kind is Kind.ABSENT else not is_text)
        return tuple(unseen)

    def _is_unseen(self, path: str) -> bool:
        return path.startswith(self._out_of_sight)

    @cached_property
    def _digest(self) -> str:
        """Of all that `_ids` is made from."""
        guarded = [content_hash(self._survey.files[name].content or b"\0") for name in GUARDED]
        return text_id(f"{self._survey.notes_listed}{guarded}{self._out_of_sight}".encode(errors="replace"))

    @cached_property
    def _has_news(self) -> bool:
        return not self.knows_the_folder or self._digest != self._last.digest

    @cached_property
    def _before(self) -> Mapping[str, Copy]:
        comparable = self._has_news and self._last.is_of(self._workspace)
        return {copy.path: copy for copy in self._versions.copies(now=True)} if comparable else {}

    @cached_property
    def _changed(self) -> list[str]:
        """With the new ones."""
        before = self._before
        paths = (path for path, id in self._ids.items() if path not in before or before[path].id != id)
        return sorted(paths) if self._has_news else []

    @cached_property
    def _gone(self) -> list[str]:
        return [path for path in self._before if path not in self._ids and not self._is_unseen(path)]

    def _earlier(self, copies: list[Copy]) -> list["Earlier"]:
        from memlight.engine.check.missing import Earlier

        texts = self._versions.texts(copy.id for copy in copies)
        return [
            Earlier.of(copy, texts[copy.id])
            for copy in copies
            if copy.id in texts and not self._is_unseen(copy.path)
        ]

    def _indexed(self) -> Iterator["Earlier"]:
        """At the very first look, the index is all that tells of the time before."""
        from memlight.api.lost import Source
        from memlight.engine.check.missing import LONG_AGO, Earlier

        with suppress(Unlearned):
            for path in (*self._survey.drift.changed, *self._survey.drift.removed):
                if is_memory(path) and not self._is_unseen(path):
                    yield Earlier(
                        path, LONG_AGO, Source.INDEX, indexed_text(self._survey.agent, path).encode()
                    )

    @cached_property
    def _new_loss(self) -> "Loss | None":
        if not self._has_news:
            return None
        if self._last.workspace is None:
            earlier = list(self._indexed())
            changed = [each.path for each in earlier]
        else:
            changed = self._changed
            earlier = self._earlier(
                [self._before[path] for path in (*changed, *self._gone) if path in self._before]
            )
        name = text_id(ascii([(each.path, each.at, text_id(each.content)) for each in earlier]).encode())
        return self._present.loss(name, self._survey.at, earlier, changed)

    @cached_property
    def _judged(self) -> Mapping[str, "Loss | None"]:
        """Each loss that was recorded here and is not dealt with. None where its text is back."""
        settled = self._survey.kept.losses.load().versions if self._last.losses else ()
        return {
            lost.id: self._present.loss(lost.id, lost.noticed, self._earlier(list(lost.copies)))
            for lost in self._last.losses
            if lost.id not in settled
            and LastLook(lost.workspace).is_of(self._workspace)
            and not all(self._is_unseen(copy.path) for copy in lost.copies)
        }

    @cached_property
    def losses(self) -> tuple["Loss", ...]:
        """Those that are neither made good nor dismissed, newest first."""
        if not self.is_on:
            return ()
        new = self._new_loss
        if new and new.id in self._survey.kept.losses.load().versions:
            new = None
        return tuple(filter(None, (new, *self._judged.values())))

    def _copies(self) -> Iterator[tuple[Copy, bytes]]:
        survey = self._survey
        state = attempt(lambda: survey.state)
        for path in self._changed:
            with suppress(OSError):
                content = (
                    survey.files[path].content if path in GUARDED else read_bytes(survey.workspace / path)
                )
                fine = (
                    path in GUARDED
                    and not isinstance(state, Unlearned)
                    and state.trust(path, content) is Trust.FINE
                )
                yield Copy(path, text_id(content or b""), survey.at, fine), content or b""

    def keep(self) -> None:
        healed = [id for id, loss in self._judged.items() if loss is None]
        if not (self.is_on and (self._has_news or healed)):
            return
        losses = [lost for lost in self._last.losses if lost.id not in healed]
        earlier = [part.earlier for part in self._new_loss.parts] if self._new_loss else []
        if new := self._new_loss:
            copies = tuple(Copy(each.path, text_id(each.content), each.at, each.trusted) for each in earlier)
            losses.insert(0, Lost(new.id, self._workspace, new.noticed, copies))
        self._versions.keep(
            LastLook(self._workspace, self._digest, tuple(losses)),
            self._copies(),
            self._gone if self._last.is_of(self._workspace) else None,
            [each.content for each in earlier],
        )
