"""Sets up a data folder that an earlier Memlight wrote for a home at /srv/owner.

The digests and columns here are those of the stored files, so none is taken from today's code.
"""

import base64
import hashlib
import json
import re
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

from tests.support.openclaw import on_disk

HOME = "/srv/owner"
_TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+Z")
_COLUMNS = {
    "history.sqlite": {
        "events": (("agent", "body"), ("first", "last")),
        "sizes": (("agent",), ("first", "last")),
    },
    "versions.sqlite": {
        "versions": ((), ("at",)),
        "losses": (("workspace",), ("noticed", "at")),
        "seen": (("workspace",), ()),
    },
}


def copy(source, destination):
    """Git keeps no permissions, and every file was private."""
    shutil.copytree(source, destination, dirs_exist_ok=True)
    for path in destination.rglob("*"):
        path.chmod(0o700 if path.is_dir() else 0o600)
    return destination


def _names(home, workspaces):
    """The home's path, and every digest that was made from it."""

    def digest(text):
        return hashlib.sha256(text.encode()).hexdigest()

    state = f"{home}/.openclaw"
    names = [str(home), digest(state)[:24]]
    for agent, folder in workspaces.items():
        workspace = f"{state}/{folder}"
        names += [digest(f"{state}\0{agent}")[:24], digest(workspace), digest(f"workspace:{workspace}")[:24]]
    return names


def move_into(home, frozen, workspaces, written=None):
    """As if `frozen` had been written in this home, and with the time `written`, as if a moment ago.

    `workspaces` has the name of each agent's folder.
    """
    store = home.services().store
    renamed = {
        f"{HOME}/.config/memlight": str(store.config_dir),
        f"{HOME}/.local/share/memlight": str(store.data_dir),
    }
    renamed |= zip(_names(HOME, workspaces), _names(home.folder, workspaces), strict=True)
    age = datetime.now(UTC) - written if written else None

    def moved(text):
        return re.sub("|".join(renamed), lambda found: renamed[found[0]], text)

    def with_content_moved(fields):
        if fields.get("type") == "Regular":
            content = moved(base64.b64decode(fields["content"]).decode())
            fields["content"] = base64.b64encode(content.encode()).decode()
        return fields

    def later(found):
        return (datetime.fromisoformat(found[0]) + age).isoformat()

    on_disk.npm_install(home.folder)
    folders = {"openclaw": home.state, "config": store.config_dir, "data": store.data_dir}
    for path in [path for name, folder in folders.items() for path in copy(frozen / name, folder).rglob("*")]:
        if path.suffix == ".json":
            text = moved(path.read_text())
            if path.name == "steps.json":
                text = json.dumps(json.loads(text, object_hook=with_content_moved))
            path.write_text(_TIME.sub(later, text) if age else text)
        for table, (texts, times) in _COLUMNS.get(path.name, {}).items():
            changes = [f"{column} = moved({column})" for column in texts]
            changes += [f"{column} = {column} + :age" for column in times]
            with closing(sqlite3.connect(path)) as database, database:
                database.create_function("moved", 1, moved)
                seconds = age.total_seconds() if age else 0
                database.execute(f"UPDATE {table} SET {', '.join(changes)}", {"age": seconds})
    for folder in [*store.data_dir.glob("agents/*"), *store.data_dir.glob("profiles/*")]:
        folder.rename(folder.with_name(renamed[folder.name]))
    return home
