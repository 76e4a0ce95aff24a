"""Ranks the passages of some files for typed words."""

from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from memlight.api.memory import Match
from memlight.engine.text.encoding import as_utf8
from memlight.engine.text.keys import masked
from memlight.engine.text.lines import split_bom
from memlight.engine.text.word_search import Corpus, LineSpan, excerpt
from memlight.files.stamps import FileCache

# Of a longer passage, a match holds the part around the words.
LONGEST_PASSAGE = 10_000
_EXCERPT_BYTES = 600
# A file's folder, if that is not the workspace, and its name there.
FileName = tuple[Path | None, str]


class RankedMatches(Struct, frozen=True):
    """Both best first."""

    fitting: tuple[Match, ...] = ()
    close: tuple[Match, ...] = ()


def _excerpt(utf8: bytes, words: str) -> str:
    """Shortens a match, masking it before the last cut, which could split a secret."""
    around = masked(excerpt(utf8, words, LONGEST_PASSAGE))
    return excerpt(around.encode(), words, _EXCERPT_BYTES)


class FileSearch:
    def __init__(
        self,
        cache: FileCache,
        workspace: Path,
        files: Iterable[FileName],
        skipped: Mapping[str, Set[str]] = {},
    ) -> None:
        """`skipped` has, for a file of the workspace, the stripped lines that are not searched."""
        self._cache, self._workspace, self._files, self._skipped = cache, workspace, list(files), skipped
        self._corpus = Corpus(map(self._read, range(len(self._files))), self._read)

    def _read(self, number: int) -> bytes:
        (folder, name), text = self._files[number], b""
        with suppress(OSError):  # it has gone since it was listed
            text = as_utf8(self._cache.read(f"{folder or self._workspace}/{name}"))
        if not folder and (skipped := self._skipped.get(name)):
            lines = text.split(b"\n")
            return b"\n".join(b"" if line.decode().strip() in skipped else line for line in lines)
        return text

    def rank(self, words: str, limit: int) -> RankedMatches:
        ranking = self._corpus.rank(words, limit)
        fitting, close = (
            tuple(self._match(span, words) for span in spans) for spans in (ranking.fitting, ranking.close)
        )
        return RankedMatches(fitting, close)

    def _match(self, span: LineSpan, words: str) -> Match:
        (folder, name), text = self._files[span.text], self._read(span.text)
        lines = b"\n".join(text.split(b"\n", span.last_line)[span.first_line - 1 : span.last_line])
        shown = _excerpt(lines, words) if len(lines) > LONGEST_PASSAGE else lines.decode("utf-8", "replace")
        passage = split_bom(shown)[1].replace("\r\n", "\n").strip()
        return Match(name, span.first_line, span.last_line, passage, folder)
