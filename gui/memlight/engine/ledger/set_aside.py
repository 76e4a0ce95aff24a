"""The plain copies of memory files that repairs saved in Memlight's own folders."""

from collections.abc import Iterator
from pathlib import Path

from memlight.api.lost import Source
from memlight.engine.agent.snapshot import AgentSnapshot
from memlight.engine.openclaw.memory.notes import NOTES_FOLDER
from memlight.engine.openclaw.memory.trust import GUARDED
from memlight.files.paths import names_in


def set_aside_copies(snapshot: AgentSnapshot) -> Iterator[tuple[str, Path, Source]]:
    """A memory file's name, where its copy is, and where that came from. Newest first."""
    rescued = snapshot.services.store.data_dir / "rescued"
    for name in reversed(names_in(rescued)):
        if name.endswith(f" {snapshot.agent.id}"):
            for file in sorted((rescued / name).rglob("*.md")):
                yield str(file.relative_to(rescued / name)), file, Source.INDEX
    for file in sorted(snapshot.kept.folder.glob("kept/*/*.md"), reverse=True):
        name = file.name.partition("-")[2]
        yield name if name in GUARDED else f"{NOTES_FOLDER}/{name}", file, Source.VERSIONS
