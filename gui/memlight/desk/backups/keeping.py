"""Which earlier backups stay: the last few, and any that holds what later ones have lost."""

import re
from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from memlight.desk.backups.archive import ArchivedAgent, Manifest, open_archive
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
    """Whether half of its notes have gone, or half of the passages of any one startup file."""
    notes = {name: size for name, (size, _digest) in then.files.items() if name not in then.about.written}
    left = sum(min(size, now.files.get(name, (0, ""))[0]) for name, size in notes.items())
    written = ((keys, now.about.written.get(name, ())) for name, keys in then.about.written.items())
    return (
        2 * left < sum(notes.values())
        or any(2 * len(set(old).intersection(new)) < len(set(old)) for old, new in written)
        or (now.about.has_loss and not then.about.has_loss)
    )


def has_more(earlier: Manifest, later: Manifest) -> bool:
    now = _by_identity(later)
    return any(key not in now or _was_wiped(each, now[key]) for key, each in _by_identity(earlier).items())


def keep_for_good(path: Path, manifest: Manifest) -> str:
    """Renames a backup, so that nothing replaces or removes it. Returns the sentence that says so."""
    stem = _("{name} (kept from {at:%Y-%m-%d %H.%M})", name=path.stem, at=manifest.made_at.astimezone())
    names = (path.with_stem(stem if number == 1 else f"{stem} {number}") for number in count(1))
    kept = path.rename(next(filter(is_absent, names)))
    return _(
        "The backup before this one holds memory that this one lacks, so it is kept as {name}.",
        name=kept.name,
    )


def thin_out(folder: Path, job: Job) -> list[str]:
    """Removes the oldest weekly backups, but none that is an agent's last, or its last before a wipe."""
    notices, later, sound = [], dict[_Identity, ArchivedAgent](), 0
    # By the date in the name. Those that are kept for good count as what followed an earlier one.
    for name in sorted(filter(_WEEKLY.match, names_in(folder)), reverse=True):
        with suppress(Refused, OSError):
            with open_archive(folder / name) as archive:
                archive.verify(job)
            agents = _by_identity(archive.manifest)
            if _WEEKLY.fullmatch(name.removesuffix(".zip")):
                sound += 1
                if any(key in later and _was_wiped(each, later[key]) for key, each in agents.items()):
                    notices.append(keep_for_good(folder / name, archive.manifest))
                elif sound > KEPT and agents.keys() <= later.keys():
                    (folder / name).unlink()
            later |= agents
    return notices
