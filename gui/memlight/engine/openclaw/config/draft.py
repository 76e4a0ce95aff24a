"""A change to the config, made in whichever file holds the setting, with comments and layout kept."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from memlight.engine.openclaw.config import json5_text
from memlight.engine.openclaw.config.loader import (
    INCLUDE,
    Config,
    Keys,
    as_list,
    dig,
    included_paths,
    load_config,
    parse,
)
from memlight.engine.openclaw.discovery.profiles import Profile
from memlight.files.paths import real
from memlight.model.language import _
from memlight.model.work import Refused


def literal(value: object) -> str:
    """The text as a setting, in which OpenClaw fills in no variable."""
    return str(value).replace("${", "$${")


def _without(node: Any, keys: Keys) -> str:
    """All the other settings, in a form that can be compared. Sections that are left empty do not count."""

    def leaves(node: Any, way: Keys) -> Iterator[str]:
        if way == keys or node is None:
            return
        if not isinstance(node, dict | list):
            yield repr((way, node))
            return
        for key, value in node.items() if isinstance(node, dict) else enumerate(node):
            yield from leaves(value, (*way, key))

    return "\n".join(sorted(leaves(node, ())))


class ConfigDraft:
    def __init__(self, profile: Profile, config: Config) -> None:
        self._profile = profile
        self.original = self.config = config
        self.files: dict[Path, bytes] = {}
        self.changes: list[tuple[Keys, Any, Any]] = []  # the setting, its old value and its new one

    def set(self, keys: Keys, value: Any) -> None:
        old = dig(self.config.written, *keys)
        if old == value:
            return
        # Included lists are joined, so the old value has to go from every file.
        holders = [(path, local) for path, local, left in self._places(keys) if not left]
        for path, local in holders[1:]:
            self._edit(path, json5_text.remove_value, local)
        path, local, _left = min(self._places(keys), key=lambda place: place[2])
        self._edit(path, json5_text.set_value, local, value)
        self._confirm(keys, old, value)

    def append(self, keys: Keys, item: Any) -> None:
        old = as_list(dig(self.config.written, *keys))
        path, local, left = min(self._places(keys), key=lambda place: place[2])
        if left:
            return self.set(keys, [item])
        self._edit(path, json5_text.set_value, (*local, len(as_list(dig(self._parsed(path), *local)))), item)
        return self._confirm(keys, old, [*old, item])

    def discard(self, keys: Keys, item: Any) -> None:
        old = as_list(dig(self.config.written, *keys))
        if item not in old:
            return
        for path, local, _left in list(self._places(keys)):
            while item in (items := as_list(dig(self._parsed(path), *local))):
                self._edit(path, json5_text.remove_value, (*local, items.index(item)))
        self._confirm(keys, old, [other for other in old if other != item])

    def _raw(self, path: Path) -> bytes:
        return self.files.get(path) or self.config.files.get(path) or b"{}\n"

    def _parsed(self, path: Path) -> Any:
        return parse(path, self._raw(path))

    def _places(self, keys: Keys, file: Path | None = None) -> Iterator[tuple[Path, Keys, int]]:
        """Each file that could hold the setting, strongest first: its keys there, and how many are absent."""
        file = file or self._profile.config_path
        node, depth = self._parsed(real(file)), 0
        included: list[tuple[Path, Keys]] = []
        only_includes = False
        while True:
            if isinstance(node, dict) and INCLUDE in node:
                included += [(path, keys[depth:]) for path in included_paths(node, file)]
                only_includes = len(node) == 1 and bool(node[INCLUDE])
            if depth == len(keys) or dig(node, keys[depth]) is None:
                break
            node, depth = dig(node, keys[depth]), depth + 1
        if not only_includes:
            yield real(file), keys, len(keys) - depth
        for path, rest in reversed(included):
            yield from self._places(rest, path)

    def _edit(self, path: Path, edit: Callable[..., str], *arguments: Any) -> None:
        text = edit(self._raw(path).decode("utf-8", "surrogateescape"), *arguments)
        self.files[path] = text.encode("utf-8", "surrogateescape")

    def _confirm(self, keys: Keys, old: Any, new: Any) -> None:
        """Raises if the edit changes more than was meant, as with a file that is included twice."""
        others = _without(self.config.written, keys)
        self.config = load_config(self._profile, {**self.original.files, **self.files})
        if dig(self.config.written, *keys) != new or _without(self.config.written, keys) != others:
            message = _(
                "Memlight cannot change {setting} safely, the way that the settings files are arranged."
            )
            raise Refused(message.format(setting=".".join(map(str, keys))))
        self.changes.append((keys, old, new))
