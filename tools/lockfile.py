"""Reads requirements.lock, and picks from it the packages that some dependency groups need."""

import re
from typing import NamedTuple

from tools import ROOT

PATH = ROOT / "requirements.lock"
APP = "app"

_ENTRY = re.compile(
    r"^(?P<line>(?P<name>[\w.-]+)==(?P<version>\S+).*?)\n\s+# via (?P<via>[^\n]+)", re.M | re.S
)
_PROJECT = re.compile(r"memlight \(pyproject\.toml(?::(?P<group>\w+))?\)")


class Pin(NamedTuple):
    name: str
    version: str
    line: str
    groups: frozenset[str]
    wanted_by: frozenset[str]

    @property
    def marker(self) -> str:
        return self.line.partition("\\")[0].partition(";")[2].strip()

    @property
    def hashes(self) -> list[str]:
        return re.findall(r"--hash=sha256:(\w+)", self.line)


def read() -> list[Pin]:
    return [
        Pin(
            entry["name"],
            entry["version"],
            entry["line"],
            frozenset(found["group"] or APP for found in _PROJECT.finditer(entry["via"])),
            frozenset(entry["via"].split(", ")),
        )
        for entry in _ENTRY.finditer(PATH.read_text())
    ]


def needed_by(groups: set[str]) -> list[Pin]:
    return with_dependencies({pin.name for pin in read() if pin.groups & groups})


def with_dependencies(names: set[str]) -> list[Pin]:
    pins = read()
    while more := {pin.name for pin in pins if pin.wanted_by & names} - names:
        names = names | more
    return [pin for pin in pins if pin.name in names]
