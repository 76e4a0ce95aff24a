"""A secret in the config, written out or referred to. No program is ever run to get one."""

import re
import sqlite3
from pathlib import Path
from typing import Any

from memlight.engine.openclaw.config.loader import Config, Keys, as_text, dig, not_understood
from memlight.engine.openclaw.database import DatabaseOwner, reading
from memlight.engine.openclaw.discovery.profiles import Profile
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.engine.openclaw.plain_json import read_json
from memlight.files.paths import small_text
from memlight.model.language import _
from memlight.model.vocabulary import Reason

_NAME = "([A-Z][A-Z0-9_]*)"
_VARIABLE = re.compile(rf"\${_NAME}|\$\{{{_NAME}\}}|(?:secretref-env|__env__):{_NAME}")


def _from_file(path: Path, mode: Any, pointer: str) -> Any:
    text = small_text(path).removeprefix("\ufeff")
    if mode == "singleValue":
        return text
    value = read_json(text)
    for step in pointer.split("/")[1:]:
        is_index = isinstance(value, list) and re.fullmatch("[0-9]{1,9}", step)
        value = dig(value, int(step) if is_index else step.replace("~1", "/").replace("~0", "~"))
    return value


def _from_store(profile: Profile, owner: DatabaseOwner, name: str) -> Any:
    query = (
        "SELECT value FROM secret_store_entries"
        " WHERE scope_kind = 'team' AND name = ? AND deleted_at_ms IS NULL"
    )
    try:
        with reading(profile.state_dir / "state/openclaw.sqlite", owner) as database:
            return next((value for (value,) in database.execute(query, (name,))), None)
    except (sqlite3.Error, OSError, ValueError):
        return None


def read_secret(profile: Profile, config: Config, owner: DatabaseOwner, keys: Keys) -> str:
    """Reads a secret, or "" if none is set. Its errors name the setting and never a value."""
    value, setting = config.get(*keys), ".".join(map(str, keys))
    if variable := _VARIABLE.fullmatch(as_text(value)):
        value = {"source": "env", "id": "".join(variable.groups(""))}
    if value is None or isinstance(value, str):
        return as_text(value)

    source, name = as_text(dig(value, "source")), as_text(dig(value, "id"))
    alias = as_text(dig(value, "provider")) or as_text(config.get("secrets", "defaults", source))
    provider = config.get("secrets", "providers", alias or "default")
    if source == "exec":
        message = _("{setting} comes from a program, which Memlight does not run.")
        raise CheckUnavailable(Reason.TOKEN_NEEDED, message.format(setting=setting))
    if name and source == "env":
        secret, place = config.env.get(name), name
    elif name and source == "store":
        secret, place = _from_store(profile, owner, name), _("OpenClaw’s store of secrets")
    elif name and source == "file" and (written := as_text(dig(provider, "path"))):
        path = profile.resolve(written)
        secret, place = _from_file(path, dig(provider, "mode"), name), str(path)
    else:
        raise not_understood(keys)
    if not as_text(secret):
        message = _("{setting} refers to {place}, where Memlight did not find it.")
        raise CheckUnavailable(Reason.TOKEN_NEEDED, message.format(setting=setting, place=place))
    return as_text(secret)
