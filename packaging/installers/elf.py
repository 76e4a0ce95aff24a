"""What a Linux binary asks of the system."""

import re
from pathlib import Path

from msgspec import Struct

from installers import run


class Demands(Struct, frozen=True):
    needed: frozenset[str]
    glibc: tuple[int, int]


def read(binary: Path) -> Demands:
    headers = run("objdump", "--private-headers", binary)
    versions = [(int(major), int(minor)) for major, minor in re.findall(r"\bGLIBC_(\d+)\.(\d+)", headers)]
    return Demands(frozenset(re.findall(r"NEEDED\s+(\S+)", headers)), max(versions, default=(2, 0)))


def of_folder(folder: Path) -> Demands:
    """What its binaries need and do not find among themselves."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    demands = [read(path) for path in files if not path.is_symlink() and _is_binary(path)]
    needed = frozenset(name for demand in demands for name in demand.needed)
    return Demands(needed - {path.name for path in files}, max(demand.glibc for demand in demands))


def _is_binary(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"
