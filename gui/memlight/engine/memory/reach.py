"""Which lines of which file the agent is given, can find, or never gets."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import groupby

from memlight.api.memory import FileText, MemoryFile, Reach
from memlight.engine.agent.survey import CANARY, Survey
from memlight.engine.check.layers.bootstrap import require_known_runtime
from memlight.engine.check.layers.search import known_obstacle
from memlight.engine.check.observations import Observations
from memlight.engine.openclaw.errors import Unlearned, attempt
from memlight.engine.openclaw.memory.index import indexed_text
from memlight.engine.openclaw.memory.index_fit import mismatch
from memlight.engine.openclaw.memory.notes import is_dated
from memlight.engine.openclaw.memory.startup import Loaded, Withheld, cut_lines
from memlight.engine.openclaw.memory.trust import GUARDED
from memlight.engine.text.encoding import Encoding, as_utf8, inspect
from memlight.engine.text.keys import masked
from memlight.engine.text.lines import stripped_lines
from memlight.engine.text.outline import Outline
from memlight.engine.trace.passage import WHY_IGNORED
from memlight.files.looking import is_file, is_link, read_bytes
from memlight.model.language import _
from memlight.model.vocabulary import Depth, Reason
from memlight.model.work import Refused

_Why = tuple[Reach, str]
_WITHHELD = {
    Withheld.UNTRUSTED: _("OpenClaw has stopped trusting it, so no chat starts with it."),
    Withheld.TOO_BIG: _("It is too large for OpenClaw, so no chat starts with it."),
}


class Reaches:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey

    def names(self) -> list[str]:
        survey = self._survey
        notes = survey.notes
        others = sorted({*notes, *notes.unreadable, *notes.skipped} - {CANARY, *GUARDED}, reverse=True)
        return [*(name for name in GUARDED if name in survey.listing), *sorted(others, key=is_dated)]

    def require(self, path: str) -> None:
        if path not in self.names():
            raise Refused(_("{path} is not one of this agent’s memory files.").format(path=path))

    def can_be_edited(self, path: str) -> bool:
        """Folders that the settings add, outside the workspace, hold the owner's own documents."""
        file, notes = self._survey.workspace / path, self._survey.notes
        is_sound = path in GUARDED or (path in notes and path not in notes.skipped)
        return is_sound and not path.startswith("../") and is_file(file) and not is_link(file)

    @cached_property
    def _of_every_note(self) -> _Why | None:
        survey = self._survey
        try:
            if (obstacle := known_obstacle(survey)) and obstacle.reason is Reason.OTHER_PLUGIN:
                raise obstacle
            if obstacle or not survey.indexes_notes:
                return Reach.NEVER, _("The agent cannot search its notes.")
            if survey.index.hashes and (problem := mismatch(survey.agent, survey.index)):
                return Reach.NEVER, _("The search index cannot be used. {why}").format(why=problem)
        except Unlearned as error:
            return Reach.UNKNOWN, error.explanation
        return None

    def by_search(self, path: str) -> _Why:
        notes = self._survey.notes
        if path in notes.unreadable:
            return Reach.UNKNOWN, _("It cannot be read: {cause}.").format(cause=notes.unreadable[path])
        if path in notes.skipped:
            return Reach.NEVER, WHY_IGNORED[notes.skipped[path]]
        if path not in notes:
            return Reach.NEVER, _("Search does not cover it.")
        if self._of_every_note:
            return self._of_every_note
        indexed = self._survey.index.hashes.get(path)
        if indexed == notes.hashes[path]:
            return Reach.SEARCH, _("The agent finds this only when it searches its memory.")
        if path in self._survey.drift.pending:
            return Reach.UNKNOWN, _("It has just changed, and OpenClaw may be about to index it.")
        return Reach.NEVER, _("Search does not have its latest changes.") if indexed else _(
            "Search does not have it yet."
        )

    @cached_property
    def _startup(self) -> dict[str, Loaded] | Unlearned:
        def learn() -> dict[str, Loaded]:
            require_known_runtime(self._survey, Observations(depth=Depth.FILES, at=self._survey.at))
            return {file.name: file for file in self._survey.startup.files}

        return attempt(learn)

    def _pasted(self, path: str) -> Loaded | None:
        file = None if isinstance(self._startup, Unlearned) else self._startup.get(path)
        return file if file and path in GUARDED and file.pasted else None

    def of_file(self, path: str) -> _Why:
        if path not in GUARDED:
            return self.by_search(path)
        if isinstance(self._startup, Unlearned):
            return Reach.UNKNOWN, self._startup.explanation
        file = self._startup[path]
        if file.fetched:
            return Reach.SEARCH, _("This agent is not given the file. It looks things up in it.")
        if file.withheld:
            return self.by_search(path)[0], _WITHHELD.get(file.withheld, _("No chat starts with it."))
        if inspect(self._survey.files[path].content or b"") is not Encoding.utf8:
            return Reach.NEVER, _("It is saved in a form that OpenClaw garbles.")
        if not file.cut.whole:
            return Reach.CUT, _("It is over the size limit, so a part of it is left out of every chat.")
        if file.filtered_lines:
            return Reach.ALWAYS, _(
                "Every private chat starts with it, but for lines that belong to a project."
            )
        return Reach.ALWAYS, _("Every private chat starts with all of it.")

    def of_lines(self, path: str, lines: list[str]) -> Iterator[Reach]:
        whole = self.of_file(path)[0]
        if (file := self._pasted(path)) and whole is not Reach.NEVER:
            cut, otherwise = cut_lines(self._survey.files[path].text, file.cut), self.by_search(path)[0]
            for number in range(1, len(lines) + 1):
                yield (
                    otherwise
                    if number in file.filtered_lines
                    else Reach.CUT
                    if number in cut
                    else Reach.ALWAYS
                )
            return
        indexed: set[str] = set()
        if (
            whole in (Reach.NEVER, Reach.UNKNOWN)
            and path not in self._survey.notes.skipped
            and not self._of_every_note
        ):
            with suppress(Unlearned):
                indexed = stripped_lines(indexed_text(self._survey.agent, path)) - {""}
        reach = Reach.SEARCH if indexed else whole
        for line in map(str.strip, lines):
            reach = reach if not line else Reach.SEARCH if line in indexed else whole
            yield reach

    def listed(self, words: str) -> tuple[MemoryFile, ...]:
        wanted = words.strip().casefold()

        def fits(path: str) -> bool:
            return wanted in path.casefold() or wanted in self.raw(path).decode("utf-8", "replace").casefold()

        files = [MemoryFile(path, self.of_file(path)[0]) for path in self.names() if fits(path)]
        return tuple(sorted(files, key=lambda file: (file.path not in GUARDED, file.reach is Reach.SEARCH)))

    def raw(self, path: str) -> bytes:
        with suppress(OSError):  # its reach says what it is, or why it cannot be read
            return read_bytes(f"{self._survey.workspace}/{path}")
        return b""

    def read(self, path: str, *, for_editing: bool) -> FileText:
        self.require(path)
        raw = self.raw(path)
        editable = self.can_be_edited(path) and b"\0" not in raw and path not in self._survey.notes.unreadable
        text = raw.decode("utf-8", "surrogateescape") if editable else as_utf8(raw).decode("utf-8", "replace")
        stretches, line = [], 1
        for reach, run in groupby(self.of_lines(path, text.split("\n"))):
            stretches.append((line, reach))
            line += sum(1 for _each in run)
        shown = text if for_editing else masked(text)
        outline = Outline("") if for_editing else Outline.of_bytes(raw)
        passages = tuple((*outline.span(block), pin) for block, pin in outline.pins.items())
        return FileText(path, shown, tuple(stretches), self.of_file(path)[1], editable, passages)
