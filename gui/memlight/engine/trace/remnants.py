"""Every place that may still hold text which is in no memory file, also from before Memlight was there."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from memlight.api.lost import LostText, Source
from memlight.engine.check.losses import Lookout, is_memory
from memlight.engine.check.missing import LONG_AGO, Earlier, Missing, Present
from memlight.engine.check.survey import Survey
from memlight.engine.openclaw.chats.overwritten import overwritten
from memlight.engine.openclaw.errors import Unlearned
from memlight.engine.openclaw.memory.git_history import committed
from memlight.engine.openclaw.memory.index import indexed_text
from memlight.engine.openclaw.memory.notes import NOTES_FOLDER
from memlight.engine.openclaw.memory.trust import GUARDED
from memlight.engine.store.store import Fingerprints
from memlight.engine.store.versions import Versions
from memlight.engine.text.forgetting import fingerprint
from memlight.engine.text.keys import find_keys, masked
from memlight.engine.text.lines import BOM, written_lines
from memlight.engine.text.matching import Corpus, excerpt
from memlight.engine.text.restoring import lines_of
from memlight.files.looking import names_in, read_bytes

_VERSIONS_AT_A_TIME = 20
_LONGEST_SHOWN = 600


def _versions(survey: Survey) -> Iterator[Earlier]:
    versions, on_disk = Versions(survey.kept), survey.notes.hashes
    latest = (copy for copy in versions.copies(now=True) if on_disk.get(copy.path, "")[:32] != copy.id)
    of_losses = (copy for lost in versions.last_look().losses for copy in lost.copies)
    copies = iter(dict.fromkeys((*latest, *versions.copies(now=False), *of_losses)))
    while batch := list(islice(copies, _VERSIONS_AT_A_TIME)):
        texts = versions.texts(copy.id for copy in batch)
        yield from (Earlier.of(copy, texts[copy.id]) for copy in batch if copy.id in texts)


def _index(survey: Survey) -> Iterator[Earlier]:
    for path in (*survey.drift.changed, *survey.drift.removed):
        yield Earlier(path, LONG_AGO, Source.INDEX, indexed_text(survey.agent, path).encode())


def set_aside_copies(survey: Survey) -> Iterator[tuple[str, Path, Source]]:
    """What repairs saved in Memlight's own folders: a memory file's name, and where its copy is."""
    rescued = survey.services.store.data_dir / "rescued"
    for name in reversed(names_in(rescued)):
        if name.endswith(f" {survey.agent.id}"):
            for file in sorted((rescued / name).rglob("*.md")):
                yield str(file.relative_to(rescued / name)), file, Source.INDEX
    for file in sorted(survey.kept.folder.glob("kept/*/*.md"), reverse=True):
        name = file.name.partition("-")[2]
        yield name if name in GUARDED else f"{NOTES_FOLDER}/{name}", file, Source.VERSIONS


def _set_aside(survey: Survey) -> Iterator[Earlier]:
    for path, file, source in set_aside_copies(survey):
        with suppress(OSError):
            yield Earlier(path, datetime.fromtimestamp(file.stat().st_mtime, UTC), source, read_bytes(file))


def _git(survey: Survey) -> Iterator[Earlier]:
    for path, at, content in committed(survey.workspace, is_memory):
        yield Earlier(path, at, Source.GIT, content)


def _chats(survey: Survey) -> Iterator[Earlier]:
    for path, at, text in overwritten(survey.agent, LONG_AGO) if survey.reads_chats else ():
        yield Earlier(path, at, Source.CHAT, text.encode(errors="replace"))


def _earlier(survey: Survey) -> Iterator[Earlier]:
    """The most faithful source comes first. One that cannot be read leaves the others."""
    for source in (_versions, _git, _index, _set_aside, _chats):
        with suppress(Unlearned, OSError):
            for each in source(survey):
                if is_memory(each.path) and ".." not in each.path.split("/") and b"\0" not in each.content:
                    yield each


def _forgotten(known: Fingerprints, earlier: Earlier, lines: set[str]) -> set[str]:
    if not (prints := set(known.of_forgotten)):
        return set()
    written = earlier.lines
    keyed = (key.line for key in find_keys(earlier.text) if fingerprint(known.salt, key.text) in prints)
    return {each for line in keyed for each in lines_of(written[line - 1])} | {
        line for line in lines if fingerprint(known.salt, line) in prints
    }


def remnants(survey: Survey, *, losses_only: bool) -> list[Missing]:
    """Each line once. What the owner took out in Memlight is not among them."""
    present, fingerprints = Present(survey), survey.kept.forgotten.load()
    found = [part for loss in Lookout(survey).losses for part in loss.parts]
    known = {line for part in found for line in part.lines}
    for earlier in _earlier(survey):
        if lines := present.missing(earlier, but_for=known):
            lines -= present.corrected | _forgotten(fingerprints, earlier, lines)
            if lines and not (losses_only and not present.is_much(earlier, lines)):
                found.append(Missing(earlier, frozenset(lines)))
                known |= lines
    return found


def matching(parts: list[Missing], words: str, most: int) -> list[tuple[Missing, list[str]]]:
    """Best first: the lines that hold the words."""
    lines = [
        [
            line if line in part.lines else ""
            for line in map(str.strip, written_lines(part.earlier.text.lstrip(BOM)))
        ]
        for part in parts
    ]
    corpus = Corpus("\n".join(each).encode(errors="replace") for each in lines)
    return [
        (parts[span.text], list(filter(None, lines[span.text][span.first_line - 1 : span.last_line])))
        for span in corpus.find(words, most)
    ]


def lost_texts(survey: Survey, words: str, most: int = 20) -> tuple[LostText, ...]:
    found = []
    for part, lines in matching(remnants(survey, losses_only=False), words, most):
        earlier, text = part.earlier, masked("\n".join(lines)).encode(errors="replace")
        shown = excerpt(text, words, _LONGEST_SHOWN) if len(text) > 4 * _LONGEST_SHOWN else text.decode()
        found.append(
            LostText(earlier.path, None if earlier.at == LONG_AGO else earlier.at, shown, earlier.source)
        )
    return tuple(found)
