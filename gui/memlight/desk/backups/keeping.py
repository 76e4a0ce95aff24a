"""Which earlier backups stay: the last few, and any that holds what later ones have lost."""

import re
from collections import Counter
from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from memlight.desk.backups.archive import ArchivedAgent, Manifest, verified_manifest
from memlight.files.paths import is_absent, names_in
from memlight.model.language import _
from memlight.model.work import Job, Refused

KEPT = 4
_WEEKLY = re.compile(r"Memlight weekly \d{4}-\d\d-\d\d")
_Identity = tuple[str, str, str]


def weekly_name(at: datetime) -> str:
    return f"Memlight weekly {at.astimezone():%Y-%m-%d}.zip"


def _by_identity(manifest: Manifest) -> dict[_Identity, ArchivedAgent]:
    return {(each.about.machine, each.about.profile, each.about.id): each for each in manifest.agents}


def _was_wiped(then: ArchivedAgent, now: ArchivedAgent) -> bool:
    """Whether half of any one folder has gone, or half of the passages of any one startup file."""
    sizes, left = Counter[str](), Counter[str]()
    for name in then.files.keys() - then.about.written.keys():
        extra = (x.stored_in for x in then.about.extra_folders if name.startswith(f"{x.stored_in}/"))
        folder = next(extra, name.partition("/")[0] if "/" in name else "")
        sizes[folder] += then.files[name][0]
        left[folder] += min(then.files[name][0], now.files.get(name, (0, ""))[0])
    written = ((keys, now.about.written.get(name, ())) for name, keys in then.about.written.items())
    return (
        any(2 * left[folder] < size for folder, size in sizes.items())
        or any(2 * len(set(old).intersection(new)) < len(set(old)) for old, new in written)
        or (now.about.has_loss and not then.about.has_loss)
    )


def has_more(earlier: Manifest, later: Manifest) -> bool:
    now = _by_identity(later)
    return (earlier.is_whole and not later.is_whole) or any(
        key not in now or _was_wiped(each, now[key]) for key, each in _by_identity(earlier).items()
    )


def keep_for_good(path: Path, manifest: Manifest) -> str:
    """Renames a backup, so that nothing replaces or removes it. Returns the sentence that says so."""
    stem = _("{name} (kept from {at:%Y-%m-%d %H.%M})", name=path.stem, at=manifest.made_at.astimezone())
    names = (path.with_stem(stem if number == 1 else f"{stem} {number}") for number in count(1))
    kept = path.rename(next(filter(is_absent, names)))
    return _(
        "The backup before this one holds memory that this one lacks, so it is kept as {name}.",
        name=kept.name,
    )


def thin_out(newest: Path, job: Job) -> list[str]:
    """Removes the oldest weekly backups beside it, but not an agent's last, nor its last before a wipe."""
    notices, later, seen, whole = [], dict[_Identity, ArchivedAgent](), 0, 0
    # Those that are kept for good still count as what followed an earlier one.
    names = sorted(filter(_WEEKLY.match, names_in(newest.parent)), reverse=True)
    for path in dict.fromkeys((newest, *map(newest.with_name, names))):
        with suppress(Refused, OSError):
            manifest = verified_manifest(path, job)
            agents, is_whole = _by_identity(manifest), manifest.is_whole
            if _WEEKLY.fullmatch(path.name.removesuffix(".zip")):
                seen, whole = seen + 1, whole + is_whole
                if any(key in later and _was_wiped(each, later[key]) for key, each in agents.items()):
                    notices.append(keep_for_good(path, manifest))
                elif (whole if is_whole else seen) > KEPT and agents.keys() <= later.keys():
                    path.unlink()
            later |= agents
    return notices
