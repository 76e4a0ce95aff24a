"""Decides what goes into the frozen app."""

import ast
import os
import sys
from fnmatch import fnmatch
from importlib import metadata
from pathlib import Path, PurePosixPath

from packaging.utils import canonicalize_name

from installers import elf
from memlight.bundled import PACKAGE
from memlight.desk.machines import parts
from tools import ROOT, lockfile

# PyInstaller's entry for a file: where it goes, where it comes from (or a link's target), and its kind.
Entry = tuple[str, str, str]

# Reached only through optional imports of the libraries that the app uses.
_UNUSED_MODULES = (
    *("PySide6.QtDBus", "PySide6.QtNetwork", "PySide6.QtOpenGL", "PySide6.QtQml"),
    *("_bz2", "_curses", "_lzma", "_uuid", "readline", "tkinter"),
)
# keyring finds these by name.
_KEYRING_BACKENDS = {"darwin": "keyring.backends.macOS", "linux": "keyring.backends.kwallet"}
_QT_PLUGINS = (
    *("platforms/libqcocoa.*", "platforms/libqoffscreen.*", "platforms/libqwayland*", "platforms/libqxcb.*"),
    *("iconengines/*", "imageformats/libqsvg.*", "styles/*", "platformthemes/libqxdgdesktopportal.*"),
    *("platforminputcontexts/libcompose*", "platforminputcontexts/libibus*"),
    *("wayland-decoration-client/*", "wayland-shell-integration/libxdg-shell.*"),
)
# Small helpers that many desktops lack. Every other system library is the host's, with its security updates.
CARRIED_LIBRARIES = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-util.so.1": "libxcb-util1",
}


def modules(platform: str, source: Path = ROOT / "gui") -> list[str]:
    """The app's own modules and all that they import, also inside functions."""
    names = {_KEYRING_BACKENDS[platform]}
    for path in source.rglob("*.py"):
        if path.stem != "__main__":
            names.add(".".join(path.relative_to(source).with_suffix("").parts).removesuffix(".__init__"))
        names |= imports(ast.parse(path.read_bytes()))
    if platform != "linux":
        names = {name for name in names if name.partition(".")[0] not in ("jeepney", "secretstorage")}
    return sorted(names)


def for_other_machines() -> list[tuple[str, str]]:
    """What other machines are sent: the engine as source, and what it runs on."""
    sources = [(str(path), str(path.parent.relative_to(PACKAGE.parent))) for path in parts.engine_sources()]
    return [*sources, (str(parts.engines_folder(os.environ)), "memlight/engines")]


def excluded_modules() -> list[str]:
    """Development tools stay out, so that the result is the same whichever of them are installed."""
    shipped = {"memlight", *(pin.name for pin in lockfile.needed_by({lockfile.APP}))}
    tools = [
        module
        for module, packages in metadata.packages_distributions().items()
        if module.isidentifier() and not shipped & set(map(canonicalize_name, packages))
    ]
    return [*_UNUSED_MODULES, *tools]


def imports(node: ast.AST) -> set[str]:
    match node:
        case ast.Import(names):
            return {alias.name for alias in names}
        case ast.ImportFrom(str(module), _, 0):
            return {module}
        case ast.If(test) if ast.unparse(test).endswith("TYPE_CHECKING"):
            return set()
    return {name for child in ast.iter_child_nodes(node) for name in imports(child)}


def prune(binaries: list[Entry], datas: list[Entry], platform: str) -> tuple[list[Entry], list[Entry]]:
    binaries = [entry for entry in binaries if is_wanted(entry[0])]
    datas = [entry for entry in datas if is_wanted(entry[0])]
    if platform != "linux":
        return binaries, datas
    binaries = _linked_only([entry for entry in binaries if not _is_left_to_host(entry)])
    kept = {place for place, _, kind in binaries + datas if kind != "SYMLINK"}

    def without_dangling_links(entries: list[Entry]) -> list[Entry]:
        return [entry for entry in entries if entry[2] != "SYMLINK" or entry[1] in kept]

    return without_dangling_links(binaries), without_dangling_links(datas)


def is_wanted(place: str) -> bool:
    _, is_plugin, plugin = place.partition("Qt/plugins/")
    if is_plugin:
        return any(fnmatch(plugin, pattern) for pattern in _QT_PLUGINS)
    return "Qt/translations/" not in place


def _is_left_to_host(entry: Entry) -> bool:
    place, origin, kind = entry
    ours = (
        Path(origin).is_relative_to(sys.prefix) or place.startswith("libpython") or place in CARRIED_LIBRARIES
    )
    return kind == "BINARY" and not ours


def _linked_only(binaries: list[Entry]) -> list[Entry]:
    """Drops the libraries that only a dropped plugin needed."""
    files = {PurePosixPath(place).name: Path(origin) for place, origin, kind in binaries if kind == "BINARY"}
    loaded = [
        (place, Path(origin))
        for place, origin, kind in binaries
        if kind == "EXTENSION" or "Qt/plugins/" in place or place.startswith("libpython")
    ]
    used = {PurePosixPath(place).name for place, _ in loaded}
    waiting = [origin for _, origin in loaded]
    while waiting:
        for name in elf.read(waiting.pop()).needed & files.keys() - used:
            used.add(name)
            waiting.append(files[name])
    return [entry for entry in binaries if entry[2] != "BINARY" or PurePosixPath(entry[0]).name in used]
