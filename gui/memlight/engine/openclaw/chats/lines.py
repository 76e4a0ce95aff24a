"""A transcript with an event on each line: an older release's file, or the archive of an ended chat."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import islice

from memlight.engine.openclaw.chats.limits import MAX_EVENT_BYTES, Gaps
from memlight.engine.openclaw.chats.tools import WRAPPER, WRITERS
from memlight.engine.openclaw.chats.transcript import ContextEnd, Placed, SessionKey, Transcript

_CUT = re.compile(rb'"type": ?"(?:reset|compaction)"')
_WRITE_RESULT = re.compile(rb'"toolName": ?"(?:%b)"' % "|".join((*WRITERS, WRAPPER)).encode())


class TranscriptCache:
    """Holds the content of the one transcript that was read last."""

    def __init__(self, gaps: Gaps) -> None:
        self.gaps = gaps
        self.clear()

    def clear(self) -> None:
        self._holder: LineTranscript | None = None
        self._content = b""

    def content(self, transcript: "LineTranscript") -> bytes:
        if self._holder is not transcript:
            self.clear()
            content = transcript.load()
            if content is None:
                self.gaps.add(transcript.session)
            self._holder, self._content = transcript, content or b""
        return self._content


class LineTranscript(Transcript):
    """A transcript with an event on each line. A position is the offset of a line."""

    def __init__(
        self,
        session: str,
        key: SessionKey,
        ending: ContextEnd | None,
        changed: datetime | None,
        load: Callable[[], bytes | None],
        cache: TranscriptCache,
    ) -> None:
        super().__init__(session, key, ending, cache.gaps)
        self.changed, self.load, self._cache = changed, load, cache

    @property
    def content(self) -> bytes:
        return self._cache.content(self)

    def stored(self, start: int, backwards: bool = False) -> Iterator[tuple[int, bytes | None]]:
        content = self.content
        if start == 0 and content.startswith(b"\xef\xbb\xbf"):
            start = 3
        while 0 <= start < len(content):
            end = content.find(b"\n", start)
            unfinished, end = end < 0, len(content) if end < 0 else end
            line = content[start:end] if end - start <= MAX_EVENT_BYTES else None
            # OpenClaw may be in the middle of writing the last line of a chat that goes on.
            in_writing = unfinished and not self.ending and line and not line.rstrip().endswith(b"}")
            if line is None or (line and not line.isspace() and not in_writing):
                yield start, line
            start = end + 1 if not backwards else content.rfind(b"\n", 0, start - 1) + 1 if start > 3 else -1

    @property
    def last_position(self) -> int:
        return self.content.rfind(b"\n", 0, -1) + 1

    def _lines_with(self, pattern: re.Pattern[bytes], start: int = 0) -> Iterator[Placed]:
        content = self.content
        while found := pattern.search(content, start):
            line = content.rfind(b"\n", 0, found.start()) + 1
            yield from self.decoded(islice(self.stored(line), 1))
            start = content.find(b"\n", found.end()) + 1 or len(content)

    def position_of(self, event_id: str) -> int | None:
        quoted = re.compile(re.escape(f'"{event_id}"'.encode()))
        return next((position for position, event in self._lines_with(quoted) if event.id == event_id), None)

    def cuts(self, after: int) -> Iterator[Placed]:
        return (each for each in self._lines_with(_CUT, after) if each[1].type in ("reset", "compaction"))

    def write_results(self) -> list[Placed]:
        """The results of write tools, newest first."""
        return list(self._lines_with(_WRITE_RESULT))[::-1]
