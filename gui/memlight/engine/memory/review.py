"""Finds repeated passages, scraps that dreaming promoted, and key-shaped strings."""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from memlight.api.memory import Reach, Suggestion, SuggestionKind
from memlight.engine.agent.recipients import recipient
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.memory.reach import ReachMap
from memlight.engine.openclaw.memory.generated import has_promotions, is_report, promoted_lines, without_score
from memlight.engine.openclaw.memory.trust import GUARDED, MEMORY
from memlight.engine.text.encoding import as_utf8
from memlight.engine.text.keys import find_keys, masked
from memlight.engine.text.outline import Outline
from memlight.engine.text.similarity import may_have_repeats, repeats
from memlight.files.paths import read_bytes
from memlight.model.language import _
from memlight.model.lazy import lazy

_SHOWN = 160


def _runs(numbers: Iterable[int], lines: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Joins line numbers into ranges, across blank lines."""
    first = last = 0
    for number in numbers:
        if first and any(map(str.strip, lines[last : number - 1])):
            yield first, last
            first = 0
        first, last = first or number, number
    if first:
        yield first, last


class Reviewer:
    def __init__(self, snapshot: AgentSnapshot) -> None:
        self._snapshot, self._reaches = snapshot, ReachMap(snapshot)

    @lazy
    def _recipient(self) -> str | None:
        return recipient(self._snapshot) if self._snapshot.indexes_notes else None

    def _gain(self, kind: SuggestionKind, path: str, characters: int) -> str:
        if kind is not SuggestionKind.SECRET:
            if path in GUARDED:
                return _("Frees {count:,} characters in every chat.", count=characters)
            return _("Takes {count:,} needless characters out of search.", count=characters)
        is_indexed = self._reaches.by_search(path)[0] is not Reach.UNKNOWN and path in self._snapshot.notes
        if is_indexed and self._recipient:
            return _("The agent can repeat it, and it is sent to {service}.", service=self._recipient)
        return _("The agent can repeat it, and send it to the AI service that it runs on.")

    def in_file(self, path: str, text: str) -> Iterator[Suggestion]:
        lines = text.removeprefix("\ufeff").split("\n")
        scraps = list(promoted_lines(lines)) if path == MEMORY and has_promotions(text) else []
        keyed = sorted({key.line for key in find_keys(text)})
        may_repeat = not is_report(path) and may_have_repeats(text)
        outline = Outline(text if keyed or may_repeat else "")
        repeated = {outline.span(block): outline.pins[block] for block in repeats(outline) if may_repeat}
        spans = (
            *((SuggestionKind.SECRET, (line, line)) for line in keyed),
            *((SuggestionKind.PROMOTED, span) for span in _runs(scraps, lines)),
            *((SuggestionKind.DUPLICATE, span) for span in repeated if span[0] not in scraps),
        )
        shown = masked(text).removeprefix("\ufeff").split("\n") if keyed else lines
        seen: Counter[int] = Counter()
        for kind, (first, last) in spans:
            passage = "\n".join(shown[first - 1 : last])
            named = f"{kind} {path} {repeated.get((first, last), '')} {passage}"
            seen[checksum := zlib.crc32(named.encode(errors="replace"))] += 1
            blocks = Outline(passage).passages
            start = (blocks[0].lead + blocks[0].text).partition("\n")[0].strip() if blocks else passage
            secrets = outline.at(first, last) if kind is SuggestionKind.SECRET else ()
            pins = tuple(outline.pins[block] for block in secrets)
            yield Suggestion(
                kind,
                f"{checksum:08x}-{seen[checksum]}",
                path,
                first,
                last,
                without_score(start).removeprefix("- ")[:_SHOWN],
                self._gain(kind, path, len(passage) + 1),
                pins,
            )

    def suggestions(self) -> list[Suggestion]:
        found: list[Suggestion] = []
        folder = f"{self._snapshot.workspace}/"
        for path in self._reaches.names():
            with suppress(OSError):  # the lights tell of what cannot be read
                found += self.in_file(path, as_utf8(read_bytes(folder + path)).decode())
        return sorted(found, key=lambda each: list(SuggestionKind).index(each.kind))
