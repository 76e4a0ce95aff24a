"""Finds words among very many short messages, by the same rules as in files."""

from collections.abc import Collection, Iterable, Iterator

from memlight.engine.openclaw.chats.store import Mention
from memlight.engine.text.word_search import Corpus, LineSpan
from memlight.engine.text.words import fold

# Folding costs much for each text and little for each letter, so messages go in by the sheet, a line each.
_SHEET_BYTES = 2**15
_LINES_APART = 3  # further than a passage reaches


def _sheets(messages: Iterable[tuple[Mention, bytes]]) -> Iterator[tuple[list[Mention], bytes]]:
    gap = b"\n" * _LINES_APART
    mentions: list[Mention] = []
    lines: list[bytes] = []
    size = 0
    for mention, words in messages:
        mentions.append(mention)
        lines.append(words.replace(b"\n", b" "))
        if (size := size + len(words)) > _SHEET_BYTES:
            yield mentions, gap.join(lines)
            mentions, lines, size = [], [], 0
    yield mentions, gap.join(lines)


class Messages:
    def __init__(self, messages: Iterable[tuple[Mention, bytes]]) -> None:
        self._mentions: list[list[Mention]] = []
        self._corpus = Corpus(self._noting(messages))

    def _noting(self, messages: Iterable[tuple[Mention, bytes]]) -> Iterator[bytes]:
        for mentions, sheet in _sheets(messages):
            self._mentions.append(mentions)
            yield sheet

    def _mentions_at(self, spans: Iterable[LineSpan]) -> list[Mention]:
        whole = (span for span in spans if span.first_line == span.last_line)
        return [self._mentions[span.text][span.first_line // _LINES_APART] for span in whole]

    def rank(self, words: str, limit: int) -> tuple[list[Mention], list[Mention]]:
        """Those that fit and those that come close: best first, and among equals in the order given."""
        ranking = self._corpus.rank(words, limit)
        return self._mentions_at(ranking.fitting), self._mentions_at(ranking.close)

    def find(self, words: str, limit: int) -> list[Mention]:
        return self.rank(words, limit)[0]


def holding(
    messages: Iterable[tuple[Mention, bytes]], hints: Collection[bytes]
) -> Iterator[tuple[Mention, str]]:
    """Yields the messages that hold one of these folded words."""
    for mentions, sheet in _sheets(messages):
        folded = fold(sheet)
        if present := [hint for hint in hints if hint in folded]:
            lines = (each.split(b"\n")[::_LINES_APART] for each in (folded, sheet))
            for mention, line, written in zip(mentions, *lines, strict=True):
                if any(hint in line for hint in present):
                    yield mention, written.decode()
