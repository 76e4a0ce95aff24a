"""OpenClaw's JSON5 config as OpenClaw reads it: includes merged, then variables filled in."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pyjson5
from msgspec import Struct

from memlight.engine.openclaw.discovery.profiles import Profile, expand
from memlight.engine.openclaw.disk import MAX_CONFIG_BYTES, MAX_INCLUDE_DEPTH, MAX_INCLUDED_FILES
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.engine.openclaw.plain_json import too_deep
from memlight.files.paths import read_bytes, real
from memlight.model.language import _
from memlight.model.vocabulary import Reason

INCLUDE = "$include"
Key = str | int
Keys = tuple[Key, ...]


def dig(value: Any, *keys: Key) -> Any:
    """The value at these keys, or None."""
    for key in keys:
        if isinstance(value, dict):
            value = value.get(key)
        elif isinstance(value, list) and isinstance(key, int) and key < len(value):
            value = value[key]
        else:
            return None
    return value


def as_dict(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def as_text(value: Any) -> str:
    return value.strip() if isinstance(value, str) else ""


class Config(Struct, frozen=True):
    values: dict[str, Any]
    written: dict[str, Any]  # merged, with its variables still unfilled
    files: Mapping[Path, bytes]  # by real path, the root first
    env: Mapping[str, str]

    def get(self, *keys: Key) -> Any:
        return dig(self.values, *keys)


def not_understood(keys: Keys) -> CheckUnavailable:
    message = _("It is {setting}.", setting=".".join(map(str, keys)))
    return CheckUnavailable(Reason.SETTING_NOT_UNDERSTOOD, message)


def _unusable(path: Path, cause: object) -> CheckUnavailable:
    return CheckUnavailable(Reason.CONFIG_UNREADABLE, f"{path}: {cause}")


def parse(path: Path, raw: bytes) -> Any:
    if b"\0" in raw:
        raise _unusable(path, _("it is saved as UTF-16, and OpenClaw reads only UTF-8."))
    if raw.startswith(b"{\\rtf"):
        raise _unusable(path, _("it is saved as rich text, and OpenClaw reads only plain text."))
    text = raw.decode("utf-8", "replace")
    try:
        return pyjson5.decode(text, maxdepth=100)
    except pyjson5.Json5Exception as error:
        offset = re.search(r"near (\d+)", str(error.message))
        line = text.count("\n", 0, max(0, int(offset[1]) - 1) if offset else len(text)) + 1
        cause = _("it is not valid JSON5 near line {line}.", line=line)
        if re.search("[“”‘’]", text.split("\n")[line - 1]):
            cause += " " + _("That line has curly quotation marks, where straight ones are needed.")
        raise _unusable(path, cause) from error


def merge(base: Any, over: Any) -> Any:
    if isinstance(base, list) and isinstance(over, list):
        return base + over
    if isinstance(base, dict) and isinstance(over, dict):
        return base | {key: merge(base.get(key), value) for key, value in over.items()}
    return over


def included_paths(node: Mapping[str, Any], holder: Path) -> list[Path]:
    names = node[INCLUDE] if isinstance(node[INCLUDE], list) else [node[INCLUDE]]
    if not all(isinstance(name, str) and "\0" not in name for name in names):
        raise _unusable(holder, _("$include must name a file or a list of files."))
    return [Path(os.path.normpath(holder.parent / name)) for name in names]


class _Reader:
    def __init__(self, profile: Profile, drafts: Mapping[Path, bytes]) -> None:
        extra = profile.env.get("OPENCLAW_INCLUDE_ROOTS", "").split(os.pathsep)
        roots = [profile.config_path.parent, *(expand(root, profile.home) for root in extra if root.strip())]
        self._roots = [real(root) for root in roots]
        self._drafts = drafts
        self._reads = 0
        self.files: dict[Path, bytes] = {}

    def file(self, path: Path, chain: tuple[Path, ...] = ()) -> Any:
        actual = real(path)
        self._reads += 1
        if actual in chain:
            raise _unusable(path, _("it includes itself."))
        if len(chain) > MAX_INCLUDE_DEPTH or self._reads > MAX_INCLUDED_FILES:
            raise _unusable(path, _("there are too many includes, or they go too deep."))
        if chain and not any(actual.is_relative_to(root) for root in self._roots):
            raise _unusable(
                path, _("it is included from outside the settings folder, which OpenClaw refuses.")
            )
        try:
            self.files[actual] = self._drafts.get(actual) or read_bytes(path, MAX_CONFIG_BYTES)
        except OSError as error:
            if isinstance(error, FileNotFoundError) and not chain:
                return {}
            if isinstance(error, PermissionError):
                raise CheckUnavailable(Reason.FILE_UNREADABLE, f"{path}: {error.strerror}") from error
            raise _unusable(path, error.strerror) from error
        return self._resolve(parse(path, self.files[actual]), path, (*chain, actual))

    def _resolve(self, node: Any, holder: Path, chain: tuple[Path, ...]) -> Any:
        if isinstance(node, list):
            return [self._resolve(item, holder, chain) for item in node]
        if not isinstance(node, dict):
            return node
        own = {key: self._resolve(value, holder, chain) for key, value in node.items() if key != INCLUDE}
        if INCLUDE not in node:
            return own
        merged: Any = {}
        for path in included_paths(node, holder):
            merged = merge(merged, self.file(path, chain))
        return merge(merged, own) if own else merged


def _fill(node: Any, env: Mapping[str, str]) -> Any:
    if isinstance(node, dict):
        return {key: _fill(value, env) for key, value in node.items()}
    if isinstance(node, list):
        return [_fill(item, env) for item in node]
    if isinstance(node, str) and "${" in node:
        variable = r"(\$?)\$\{([A-Z_][A-Z0-9_]*)\}"
        return re.sub(
            variable, lambda match: match[0][1:] if match[1] else env.get(match[2]) or match[0], node
        )
    return node


def load_config(profile: Profile, drafts: Mapping[Path, bytes] | None = None) -> Config:
    """Loads the config. `drafts` stand in for files on disk, to see what an edit would give."""
    reader = _Reader(profile, drafts or {})
    try:
        written = reader.file(profile.config_path)
        if too_deep(written):
            raise RecursionError
    except RecursionError:
        # Each file is held to a depth, but includes add theirs up.
        raise _unusable(profile.config_path, _("its settings are nested too deeply.")) from None
    if not isinstance(written, dict):
        raise _unusable(profile.config_path, _("it does not hold a set of settings."))
    block = as_dict(written.get("env"))
    env = profile.variables()
    for name, value in (as_dict(block.get("vars")) | block).items():
        # OpenClaw takes over no value that itself refers to a variable.
        if as_text(value) and "${" not in value and not env.get(name, "").strip():
            env[name] = value
    return Config(_fill(written, env), written, reader.files, env)
