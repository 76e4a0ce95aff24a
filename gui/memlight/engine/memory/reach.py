"""Which lines of which file the agent is given, can find, or never gets."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby

from memlight.api.memory import FileText, MemoryFile, Reach
from memlight.api.report import Detail
from memlight.engine.agent.snapshot import CANARY, AgentSnapshot
from memlight.engine.agent.startup_lines import PassageSpan, startup_file
from memlight.engine.check import spans
from memlight.engine.check.layers.search import known_obstacle
from memlight.engine.check.observations import Observations
from memlight.engine.check.runner import gather
from memlight.engine.openclaw.errors import CheckUnavailable, attempt, attempt_or
from memlight.engine.openclaw.memory.index import indexed_text
from memlight.engine.openclaw.memory.notes import is_dated
from memlight.engine.openclaw.memory.startup import LoadedFile, WithheldReason, cut_lines
from memlight.engine.openclaw.memory.trust import GUARDED
from memlight.engine.text.encoding import Encoding, as_utf8, inspect
from memlight.engine.text.keys import masked
from memlight.engine.text.lines import stripped_lines
from memlight.engine.text.outline import Outline
from memlight.engine.trace.passage import WHY_IGNORED
from memlight.files.paths import is_file, is_link, read_bytes
from memlight.model.catalogue import headline
from memlight.model.classify import judge
from memlight.model.evidence import Observed
from memlight.model.findings import Finding
from memlight.model.language import _
from memlight.model.lazy import lazy
from memlight.model.vocabulary import Depth, Layer, Light, Reason, State
from memlight.model.work import Refused

_Why = tuple[Reach, str]
_WITHHELD = {
    WithheldReason.UNTRUSTED: _("OpenClaw has stopped trusting it, so no chat starts with it."),
    WithheldReason.TOO_BIG: _("It is too large for OpenClaw, so no chat starts with it."),
}
_NOT_COVERED = _("Search does not cover it.")
_JUST_CHANGED = _("It has just changed, and OpenClaw may be about to index it.")


def _why(finding: Finding, detail: Detail) -> str:
    return " ".join([headline(finding), *detail.sentences[:1]])


class ReachMap:
    def __init__(self, snapshot: AgentSnapshot) -> None:
        self._snapshot = snapshot

    def names(self) -> list[str]:
        snapshot = self._snapshot
        notes = snapshot.notes
        others = sorted({*notes, *notes.unreadable, *notes.skipped} - {CANARY, *GUARDED}, reverse=True)
        return [*(name for name in GUARDED if name in snapshot.listing), *sorted(others, key=is_dated)]

    def require(self, path: str) -> None:
        if path not in self.names():
            raise Refused(_("{path} is not one of this agent’s memory files.", path=path))

    def can_be_edited(self, path: str) -> bool:
        """Whether Memlight may edit the file. Extra folders hold the owner's own documents."""
        file, notes = self._snapshot.workspace / path, self._snapshot.notes
        is_sound = path in GUARDED or (path in notes and path not in notes.skipped)
        return is_sound and not path.startswith("../") and is_file(file) and not is_link(file)

    @lazy
    def _seen(self) -> Observations:
        return Observations(depth=Depth.FILES, at=self._snapshot.at)

    @lazy
    def _startup(self) -> tuple[Observed, Detail]:
        return gather(Layer.BOOTSTRAP, self._snapshot, self._seen)

    @lazy
    def _index(self) -> tuple[Observed, Detail]:
        return gather(Layer.INDEX, self._snapshot, self._seen)

    @lazy
    def _can_search(self) -> bool:
        return self._snapshot.indexes_notes and not known_obstacle(self._snapshot)

    def by_search(self, path: str) -> _Why:
        snapshot, notes, (whole, detail) = self._snapshot, self._snapshot.notes, self._index
        if path in notes.unreadable:
            return Reach.UNKNOWN, _("It cannot be read: {cause}.", cause=notes.unreadable[path])
        if path not in notes or path in notes.skipped:
            return Reach.NEVER, WHY_IGNORED[notes.skipped[path]] if path in notes.skipped else _NOT_COVERED
        finding = judge(Layer.INDEX, spans.in_index(snapshot, whole, path), {})
        if finding.light is Light.UNKNOWN:
            return Reach.UNKNOWN, _JUST_CHANGED if finding.reason is Reason.INDEXING else _why(
                finding, detail
            )
        if not self._can_search:
            return Reach.NEVER, _("The agent cannot search its notes.")
        if finding.light is Light.PASS:
            return Reach.SEARCH, _("The agent finds this only when it searches its memory.")
        if finding.state is State.INDEX_INVALID:
            return Reach.NEVER, _why(finding, detail)
        known = path in snapshot.index.hashes
        return Reach.NEVER, _("Search does not have its latest changes.") if known else _(
            "Search does not have it yet."
        )

    def _at_startup(self, path: str, first: int, last: int) -> _Why:
        """The reach of these lines of a startup file, by the same rules as the Startup light."""
        whole, detail = self._startup
        own = attempt(spans.at_startup, self._snapshot, self._seen, whole, PassageSpan(path, first, last))
        if isinstance(own, CheckUnavailable):
            return Reach.UNKNOWN, own.explanation
        finding, file = judge(Layer.BOOTSTRAP, own, {}), self._loaded(path)
        if finding.light is Light.UNKNOWN or not file:
            return Reach.UNKNOWN, _why(finding, detail)
        if file.fetched:
            return Reach.SEARCH, _("This agent is not given the file. It looks things up in it.")
        if file.withheld:
            return self.by_search(path)[0], _WITHHELD.get(file.withheld, _("No chat starts with it."))
        if inspect(self._snapshot.files[path].content or b"") is not Encoding.utf8:
            return Reach.NEVER, _("It is saved in a form that OpenClaw garbles.")
        if finding.state is State.BOOTSTRAP_TRUNCATED:
            return Reach.CUT, _("It is over the size limit, so a part of it is left out of every chat.")
        if finding.state is State.BOOTSTRAP_PARTIAL:
            reach = self.by_search(path)[0] if first == last else Reach.ALWAYS
            return reach, _("Every private chat starts with it, but for lines that belong to a project.")
        return Reach.ALWAYS, _("Every private chat starts with all of it.")

    def _loaded(self, path: str) -> LoadedFile | None:
        return attempt_or(None, startup_file, self._snapshot, path) if path in GUARDED else None

    def of_file(self, path: str) -> _Why:
        if path not in GUARDED:
            return self.by_search(path)
        return self._at_startup(path, 1, self._snapshot.files[path].text.count("\n") + 2)

    def of_lines(self, path: str, lines: list[str]) -> Iterator[Reach]:
        if (file := self._loaded(path)) and file.pasted:
            cut = cut_lines(self._snapshot.files[path].text, file.cut)
            for _alike, run in groupby(
                range(1, len(lines) + 1), lambda n: (n in cut, n in file.filtered_lines)
            ):
                numbers = list(run)
                yield from [self._at_startup(path, numbers[0], numbers[0])[0]] * len(numbers)
            return
        reach = whole = self.of_file(path)[0]
        indexed: set[str] = set()
        is_usable = getattr(self._index[0], "valid", False) and path not in self._snapshot.notes.skipped
        if whole is not Reach.SEARCH and is_usable and self._can_search:
            # A later change elsewhere in its file does not take a line out of the index.
            with suppress(CheckUnavailable):
                indexed = stripped_lines(indexed_text(self._snapshot.agent, path)) - {""}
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
            return read_bytes(f"{self._snapshot.workspace}/{path}")
        return b""

    def read(self, path: str, *, for_editing: bool) -> FileText:
        self.require(path)
        raw = self.raw(path)
        editable = (
            self.can_be_edited(path) and b"\0" not in raw and path not in self._snapshot.notes.unreadable
        )
        text = raw.decode("utf-8", "surrogateescape") if editable else as_utf8(raw).decode("utf-8", "replace")
        stretches, line = [], 1
        for reach, run in groupby(self.of_lines(path, text.split("\n"))):
            stretches.append((line, reach))
            line += sum(1 for _each in run)
        shown = text if for_editing else masked(text)
        outline = Outline("") if for_editing else Outline.of_bytes(raw)
        passages = tuple((*outline.span(block), pin) for block, pin in outline.pins.items())
        return FileText(path, shown, tuple(stretches), self.of_file(path)[1], editable, passages)
