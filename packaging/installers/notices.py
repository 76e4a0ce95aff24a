"""The licence notices of everything in the frozen app that others wrote."""

import platform
import re
import sysconfig
from importlib import metadata
from pathlib import Path

from packaging.utils import canonicalize_name

from installers import SOURCES, BuildError, contents
from tools import lockfile

FILE_NAME = "THIRD-PARTY-NOTICES.txt"
_LICENCE_FILE = re.compile(r"\.dist-info/(.*/)?(LICEN[CS]E|COPYING|NOTICE)[^/]*$", re.I)
# Their wheels hold no licence text; the section on Qt covers them.
_QT_WHEELS = ("pyside6-essentials", "shiboken6")


def compose(frozen: Path, of_engines: Path) -> str:
    texts = SOURCES / "licences"
    sections = {
        "Qt, PySide6 and Shiboken6": (texts / "Qt.txt")
        .read_text()
        .format(version=metadata.version("shiboken6")),
        "GNU Lesser General Public License 3": (texts / "LGPL-3.0.txt").read_text(),
        "GNU General Public License 3, which the Lesser one builds on": (texts / "GPL-3.0.txt").read_text(),
        f"Python {platform.python_version()}": Path(sysconfig.get_path("stdlib"), "LICENSE.txt").read_text(),
    }
    if any(frozen.rglob("libicu*")):
        sections["ICU"] = (texts / "ICU.txt").read_text()
    for library, package in contents.CARRIED_LIBRARIES.items():
        if (frozen / "_internal" / library).exists():
            sections[library] = Path("/usr/share/doc", package, "copyright").read_text()
    for package_name in _python_packages():
        sections[f"{package_name} {metadata.version(package_name)}"] = _licence_of(package_name)
    sections["In the engines for other machines"] = of_engines.read_text(encoding="utf-8")
    body = "".join(
        f"\n\n{'=' * 78}\n{title}\n{'=' * 78}\n\n{text.strip()}" for title, text in sections.items()
    )
    return f"Memlight includes the following software, each part under its own licence.{body}\n"


def _python_packages() -> list[str]:
    """PyInstaller is among them because its loader starts the app."""
    installed = {str(canonicalize_name(package.name)) for package in metadata.distributions()}
    names = {pin.name for pin in lockfile.needed_by({lockfile.APP})} | {"pyinstaller"}
    return sorted(names & installed - set(_QT_WHEELS))


def _licence_of(name: str) -> str:
    files = [file for file in metadata.files(name) or () if _LICENCE_FILE.search(str(file))]
    if not files:
        raise BuildError(f"{name} comes without a licence text")
    return "\n\n".join(file.read_text(encoding="utf-8") for file in files)
