"""OpenClaw's notes of the config files that it has read, each under the name that it knew."""

import sqlite3
from pathlib import Path
from typing import Any

from memlight.engine.openclaw.database import copy_in_memory
from memlight.engine.openclaw.discovery.profiles import Profile
from memlight.engine.openclaw.plain_json import read_json
from memlight.files.paths import look, small_text


def _sightings(state_dir: Path) -> list[tuple[Any, Any]]:
    try:
        # These tell whether the database is a container's, so it must not be opened for them.
        with copy_in_memory(state_dir / "state/openclaw.sqlite") as database:
            query = "SELECT config_path, CAST(last_known_good_json AS TEXT) FROM config_health_entries"
            return [(name, read_json(seen or "")) for name, seen in database.execute(query)]
    except (sqlite3.Error, OSError):
        match read_json(small_text(state_dir / "logs/config-health.json")):  # older releases
            case {"entries": dict(entries)}:
                usable = {name: entry for name, entry in entries.items() if isinstance(entry, dict)}
                return [(name, entry.get("lastKnownGood")) for name, entry in usable.items()]
        return []


def names_of_config(profile: Profile) -> list[Path]:
    """The paths under which OpenClaw has read this very file, known by inode and change time."""
    here = look(profile.config_path)
    if here is None or isinstance(here, OSError):
        return []

    def is_it(seen: Any) -> bool:
        # Docker on a Mac gives files other numbers, and an edit here gives a new time.
        match seen:
            case {"ctimeMs": float(changed) | int(changed)} if changed // 1 == here.st_ctime_ns // 10**6:
                return True
            case {"dev": device, "ino": number}:
                return (device, number) == (str(here.st_dev), str(here.st_ino))
        return False

    names = (name for name, seen in _sightings(profile.state_dir) if is_it(seen))
    return [Path(name) for name in names if isinstance(name, str) and name.isprintable()]
