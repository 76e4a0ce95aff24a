"""The files that OpenClaw indexes for an agent, and the would-be notes that it skips."""

import errno
import os
import re
from collections.abc import Callable, Iterator, Mapping
from datetime import date
from enum import StrEnum
from functools import cache
from pathlib import Path

from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.discovery.profiles import expand
from memlight.engine.openclaw.disk import MAX_FILES, content_hash
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.engine.openclaw.memory.misplaced import misplaced_notes
from memlight.engine.openclaw.memory.tool_notes import TOOL_NOTES, has_own_words
from memlight.engine.openclaw.memory.trust import MEMORY, USER
from memlight.engine.text.encoding import TEXT_ENDINGS, Encoding, inspect, is_garbled, is_plain_utf8
from memlight.files.paths import (
    is_absent,
    is_file,
    is_folder,
    is_link,
    look,
    read_bytes,
    read_text,
    small_text,
)
from memlight.files.stamps import FileCache
from memlight.files.walk import files_under
from memlight.model.language import _
from memlight.model.vocabulary import Reason

NOTES_FOLDER = "memory"
# Root names that are meant as memory: other spellings, other endings, sync-conflict copies.
_MEMORY_LIKE = re.compile(r"(memory|memories)(\W.*)?\.(md|markdown|txt|rtf)|notes\.md", re.I)
# Node cannot open a file whose name is not UTF-8.
_NOT_UTF8 = "[\udc80-\udcff]"
_DATED = r"(?:^|/)memory/(?:.*/)?(\d{4}-\d\d-\d\d)(?:-[^/]+)?\.md$"
# Memlight's undated copies. A name ends in its content's hash, by which an edit to the copy is known.
COPIES_FOLDER = f"{NOTES_FOLDER}/memlight-copies"
RESTORED_FOLDER = f"{NOTES_FOLDER}/restored"  # for what a backup cannot put back in its own place
_COPY = re.compile(rf"{COPIES_FOLDER}/from-(\d{{4}}-\d\d-\d\d)-([0-9a-f]{{10}})\.md")


class SkipReason(StrEnum):
    ENDING = "ending"
    LINK = "link"
    FOLDER = "folder"
    ENCODING = "encoding"
    ABSENT = "absent"
    RETIRED = "retired"


def is_dated(path: str) -> bool:
    """Whether it is a dated note, which loses half its search score every 30 days."""
    return bool(re.search(_DATED, path))


def day_of(path: str) -> date | None:
    dated = re.search(_DATED, path)
    try:
        return date.fromisoformat(dated[1]) if dated else None
    except ValueError:
        return None


def copy_name(day: date, content: bytes) -> str:
    """The model sees the day in the name. OpenClaw lets a note fade only if its name begins with one."""
    return f"{COPIES_FOLDER}/from-{day}-{content_hash(content)[:10]}.md"


def copied_day(path: str) -> str | None:
    """The day of the note that a file is a copy of, going by its name. None for any other file."""
    return found[1] if (found := _COPY.fullmatch(path)) else None


def is_unedited_copy(path: str, content: bytes) -> bool:
    """Git may have changed its line ends, and an empty one is what a power cut leaves of a new file."""
    found = _COPY.fullmatch(path)
    return bool(found and (not content or content_hash(content.replace(b"\r\n", b"\n")).startswith(found[2])))


def adopted_name(name: str) -> str:
    """The indexable name for a copy of a skipped file or folder."""
    inner = re.sub(_NOT_UTF8, "_", name.removeprefix(f"{NOTES_FOLDER}/"))
    stem = re.sub(r"(\.(md|markdown|mdown|txt|text|rtf))+$", "", inner, flags=re.I)
    return f"{NOTES_FOLDER}/adopted/{stem.replace('../', '')}" + (".md" if stem != inner else "")


class Notes(Mapping[str, str]):
    """Maps each indexable file, named as in the index, to its text. Text is read on demand.

    Memlight's own copies are in `hashes` and `copies` only. One that someone has edited is an ordinary note.
    """

    def __init__(
        self, agent: Agent, workspace: Path, listing: frozenset[str], held: FileCache | None = None
    ) -> None:
        self.workspace, self._held = workspace, held
        self.hashes: dict[str, str] = {}
        self.copies: set[str] = set()
        self.unreadable: dict[str, str] = {}
        self.oversized: set[str] = set()  # of the unreadable ones
        self.skipped: dict[str, SkipReason] = {}
        self.garbled: dict[str, bool] = {}  # each with whether its bytes may still hold the words
        self._release = agent.release
        self._entries = 0
        self._paths: dict[str, str] = {}
        self._respelled: dict[str, str] = {}
        for name in sorted(listing):
            self._add_from_top(name, listing)
        self.skipped |= dict.fromkeys(misplaced_notes(agent, workspace, listing), SkipReason.FOLDER)
        if agent.extra_paths:
            self._add_extras(agent)
        # Only now, so that too many files are refused before any is read.
        for name, place in self._paths.items():
            self._add(name, place)
        self._paths.clear()
        for name in self.skipped.keys() & self.hashes.keys():
            if self.skipped[name] is not SkipReason.ENCODING:
                del self.skipped[name]

    def _add_from_top(self, name: str, listing: frozenset[str]) -> None:
        path, traits = self.workspace / name, self._release.traits
        roots = (
            MEMORY,
            "memory.md" if traits.reads_lower_case_name else USER if traits.indexes_user_file else MEMORY,
        )
        if name in roots:
            if isinstance(found := look(path, follow=False), OSError):
                self.unreadable[name] = found.strerror or ""
            elif is_file(path) and not is_link(path):
                self._paths[name] = str(path)
        elif name in (f".{root}.icloud" for root in roots):
            self.unreadable[name[1:].removesuffix(".icloud")] = _("it is only in the cloud")
        elif name.lower() == NOTES_FOLDER and is_absent(self.workspace / NOTES_FOLDER):
            self.skipped[name] = SkipReason.FOLDER
        elif name == NOTES_FOLDER or (name.lower() == NOTES_FOLDER and NOTES_FOLDER not in listing):
            self._add_root(self.workspace / NOTES_FOLDER)
        elif name == TOOL_NOTES and traits.drops_tool_notes:
            if has_own_words(small_text(path)):
                self.skipped[name] = SkipReason.RETIRED
        elif _MEMORY_LIKE.fullmatch(name):
            self.skipped[name] = SkipReason.FOLDER

    def __getitem__(self, name: str) -> str:
        if name not in self.hashes:
            raise KeyError(name)
        try:
            return read_text(self._respelled.get(name) or self.workspace / name)
        except OSError:
            return ""

    def __contains__(self, name: object) -> bool:
        return name in self.hashes and name not in self.copies

    def __iter__(self) -> Iterator[str]:
        return (name for name in self.hashes if name not in self.copies)

    def __len__(self) -> int:
        return len(self.hashes) - len(self.copies)

    def _add_extras(self, agent: Agent) -> None:
        for written, pattern in agent.extra_paths:
            root = expand(written, agent.profile.home, self.workspace)
            if is_absent(root):
                self.skipped[os.path.relpath(root, self.workspace)] = SkipReason.ABSENT
            self._add_root(root, pattern, extra=True)
        # An extra path above the workspace leads back into it.
        inside = f"{self.workspace}/"
        self._paths = {
            path.removeprefix(inside) if path.startswith(inside) else name: path
            for name, path in self._paths.items()
        }
        if not self._release.traits.reads_lower_case_name:
            self._paths.pop("memory.md", None)
        # A file that is reached under two names is indexed under the first.
        real_folder = cache(os.path.realpath)
        first: dict[str, str] = {}
        for name, path in self._paths.items():
            folder, file = os.path.split(path)
            first.setdefault(os.path.join(real_folder(folder), file), name)
        self._paths = {name: self._paths[name] for name in first.values()}
        for name in [name for name, why in self.skipped.items() if why is SkipReason.LINK]:
            target = os.path.realpath(self.workspace / name)
            if any(path == target or path.startswith(f"{target}/") for path in first):
                del self.skipped[name]

    def _add(self, name: str, path: str) -> None:
        if "\\" in name:  # OpenClaw takes it for Windows' separator
            name = name.replace("\\", "/")
            self._respelled[name] = path
        try:
            raw = self._held.read(path) if self._held else read_bytes(path)
        except FileNotFoundError:
            return
        except OSError as error:
            self.unreadable[name] = error.strerror or ""
            if error.errno == errno.EFBIG:
                self.oversized.add(name)
            return
        self.hashes[name] = content_hash(raw)
        if is_unedited_copy(name, raw):
            self.copies.add(name)
        is_wide = raw.startswith((b"\xff\xfe", b"\xfe\xff")) or (
            b"\0" in raw[:256] and inspect(raw) in (Encoding.utf16, Encoding.utf32)
        )
        if is_wide and name.lower() != MEMORY.lower():
            self.skipped[name] = SkipReason.ENCODING
        elif name not in (MEMORY, USER) and name not in self.copies and is_garbled(raw):
            self.garbled[name] = not is_plain_utf8(raw)

    def _add_root(self, root: Path, pattern: str = "", extra: bool = False) -> None:
        name = os.path.relpath(root, self.workspace)
        if self._held:
            self._held.note(str(root))
        if is_link(root):
            self.skipped[name] = SkipReason.LINK
        elif isinstance(found := look(root), OSError):
            self.unreadable[name] = found.strerror or ""
        elif is_folder(root):
            self._walk(str(root), "" if name == "." else f"{name}/", pattern, extra)
        elif root.suffix == ".md" and is_file(root):
            self._paths[name] = str(root)

    def _walk(self, root: str, prefix: str, pattern: str, extra: bool) -> None:
        def enters(folder: str) -> bool:
            self._count(root)
            if self._held:
                self._held.note(os.path.join(root, folder))
            return os.path.basename(folder) != ".openclaw-repair" or self._release.traits.simple_search

        def visited(folder: str, error: OSError | None) -> None:
            if error and not isinstance(error, FileNotFoundError):
                self.unreadable[prefix + folder] = error.strerror or ""

        for inner, entry in files_under(root, enters, visited):
            self._count(root)
            name = prefix + inner
            if entry.name.endswith(".md") and entry.is_file(follow_symlinks=False):
                if not name.isascii() and re.search(_NOT_UTF8, name):
                    self.skipped[name] = SkipReason.ENDING
                elif not pattern or glob_matcher(pattern)(inner):
                    self._paths[name] = entry.path
            elif entry.name.startswith(".") and entry.name.endswith(".md.icloud"):
                self.unreadable[name.removesuffix(entry.name) + entry.name[1:-7]] = _(
                    "it is only in the cloud"
                )
            elif not extra and "/." not in name:
                self._note_skipped(name, entry)

    def _count(self, root: str) -> None:
        self._entries += 1
        if self._entries > MAX_FILES:
            message = _("{path} holds more than {count:,} files.", path=root, count=MAX_FILES)
            raise CheckUnavailable(Reason.OVER_LIMIT, message)

    def _note_skipped(self, name: str, entry: os.DirEntry[str]) -> None:
        looks_like_text = name.lower().endswith(TEXT_ENDINGS)
        if entry.is_symlink():
            if is_folder(entry.path) or (looks_like_text and is_file(entry.path)):
                self.skipped[name] = SkipReason.LINK
        elif looks_like_text and entry.is_file():
            self.skipped[name] = SkipReason.ENDING


@cache
def glob_matcher(pattern: str) -> Callable[[str], bool]:
    from wcmatch import glob

    flags = glob.GLOBSTAR | glob.BRACE | glob.EXTGLOB | glob.FORCEUNIX
    return glob.compile(pattern.removeprefix("./"), flags=flags).match
