"""Changes to the user's files. Each takes effect in one system call, or not at all."""

import errno
import os
import stat
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path

from memlight.engine.repair.apply.attributes import attribute_names, get_attribute, set_attribute
from memlight.engine.repair.plan.files import settled, state_of
from memlight.engine.store.journal import FileMetadata, sync_folder
from memlight.files.paths import is_absent
from memlight.model.language import _
from memlight.model.steps import FileState, Regular, Symlink
from memlight.model.work import Refused

_FULL = _("There is no room on the disk to save {path}.")
_FORBIDDEN = _("Memlight may not change {path}: it or its folder is read-only.")
_CAUSES: dict[int | None, str] = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG), _FULL),
    **dict.fromkeys((errno.EACCES, errno.EPERM, errno.EROFS), _FORBIDDEN),
}
# Labels that the system manages itself, and file systems without extended attributes.
_NOT_OURS_TO_COPY = (errno.EPERM, errno.EACCES, errno.ENOTSUP, errno.EOPNOTSUPP)


class ChangedMeanwhile(Refused):
    """Something else has changed a path since it was looked at."""

    def __init__(self, path: Path, message: str | None = None) -> None:
        super().__init__((message or _("{path} has changed since the preview.")).format(path=path))


@contextmanager
def naming_the_cause(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = _CAUSES.get(error.errno, _("Memlight could not change {path}: {cause}."))
        raise Refused(message.format(path=path, cause=error.strerror or error)) from error


def require_settled(path: Path) -> None:
    if settled(path) != path:
        raise ChangedMeanwhile(path, _("The folder of {path} now leads somewhere else."))


def draft_for(path: Path, entry_id: str) -> Path:
    """The temporary file, named after the entry for recovery. OpenClaw indexes no such name."""
    return path.with_name(f".memlight-{entry_id}.tmp")


def traits_of(path: Path) -> FileMetadata | None:
    try:
        found = path.lstat()
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(found.st_mode):
        return None
    attributes = []
    with suppress(OSError):
        for name in attribute_names(path):
            with suppress(OSError):
                attributes.append((name, get_attribute(path, name)))
    return FileMetadata(path, found.st_uid, found.st_gid, tuple(attributes))


def missing_folders(path: Path) -> tuple[Path, ...]:
    """The folders above the path that do not exist, outermost first."""
    return tuple(takewhile(lambda folder: is_absent(folder), path.parents))[::-1]


def make_folders(path: Path) -> None:
    for folder in missing_folders(path):
        folder.mkdir(mode=0o700, exist_ok=True)
        _give_to_folder_owner(folder)
        sync_folder(folder.parent)


def remove_empty_folders(path: Path, removable: Collection[Path]) -> None:
    for folder in path.parents:
        if folder in removable and settled(folder) == folder:
            with suppress(OSError):
                folder.rmdir()


def write_draft(draft: Path, state: Regular | Symlink, traits: FileMetadata | None) -> None:
    draft.unlink(missing_ok=True)
    if isinstance(state, Symlink):
        draft.symlink_to(state.target)
        _give_to_folder_owner(draft)
        return
    with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        file.write(state.content)
        file.flush()
        if traits:
            _give_traits(draft, traits)
        else:
            _give_to_folder_owner(draft)
        os.fchmod(file.fileno(), state.mode)
        os.fsync(file.fileno())


def replace_file(
    path: Path, old: FileState, new: FileState, draft: Path, traits: FileMetadata | None
) -> None:
    """Replaces a file atomically. `old` is compared last, leaving another writer the least time."""
    require_settled(path)
    try:
        if new is not None:
            make_folders(path)
            write_draft(draft, new, traits)
        require_settled(path)
        if state_of(path) != old:
            raise ChangedMeanwhile(path)
        if new is not None:
            draft.replace(path)
        elif old is not None:
            path.unlink()
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise
    sync_folder(path.parent)


def _give_traits(draft: Path, traits: FileMetadata) -> None:
    with suppress(PermissionError):  # a group that the user is not in
        os.lchown(draft, traits.owner, traits.group)
    for name, value in traits.attributes:
        try:
            set_attribute(draft, name, value)
        except OSError as error:
            if error.errno not in _NOT_OURS_TO_COPY:
                raise


def _give_to_folder_owner(path: Path) -> None:
    """Gives what root has made to the folder's owner, so that their agent can use it."""
    if os.geteuid() == 0:
        folder = path.parent.stat()
        with suppress(PermissionError):
            os.lchown(path, folder.st_uid, folder.st_gid)
