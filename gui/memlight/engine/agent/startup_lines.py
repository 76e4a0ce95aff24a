"""Whether some lines of a file are among what a new chat starts with."""

from msgspec import Struct

from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.openclaw.memory.startup import LoadedFile, cut_lines


class PassageSpan(Struct, frozen=True):
    path: str
    first_line: int
    last_line: int

    def meets(self, lines: frozenset[int]) -> bool:
        return not lines.isdisjoint(range(self.first_line, self.last_line + 1))


def startup_file(snapshot: AgentSnapshot, path: str) -> LoadedFile | None:
    known = path in snapshot.files
    return next((file for file in snapshot.startup.files if file.name == path), None) if known else None


def is_cut(snapshot: AgentSnapshot, file: LoadedFile, span: PassageSpan) -> bool:
    return span.meets(cut_lines(snapshot.files[file.name].text, file.cut))


def is_always_given(snapshot: AgentSnapshot, span: PassageSpan) -> bool:
    """Whether the files predict that every new chat starts with these lines."""
    file = startup_file(snapshot, span.path)
    return bool(
        file and file.pasted and not (is_cut(snapshot, file, span) or span.meets(file.filtered_lines))
    )
