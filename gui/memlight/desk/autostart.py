"""Starting Memlight at login: an XDG autostart entry, or a LaunchAgent on macOS."""

import os
import plistlib
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from memlight.files.paths import read_bytes
from memlight.files.private import write_private
from memlight.model.language import _
from memlight.model.work import Refused

_LABEL = "local.memlight.Memlight"


def launch_command() -> tuple[str, ...]:
    program = (sys.executable,) if getattr(sys, "frozen", False) else (sys.executable, "-m", "memlight")
    return (*program, "--background")


def _entry(environ: Mapping[str, str], platform: str) -> Path:
    home = Path(environ.get("HOME") or Path.home())
    if platform == "darwin":
        return home / "Library" / "LaunchAgents" / f"{_LABEL}.plist"
    config = environ.get("XDG_CONFIG_HOME", "")
    return (Path(config) if os.path.isabs(config) else home / ".config") / "autostart" / "memlight.desktop"


def _exec_word(word: str) -> str:
    """Quotes a word as an argument, then escapes it as a value of a desktop entry."""
    quoted = '"' + re.sub(r'["`$\\]', r"\\\g<0>", word).replace("%", "%%") + '"'
    return quoted.replace("\\", "\\\\").replace("\n", "\\n").replace("\r", "\\r").replace("\t", "\\t")


def _content(command: Sequence[str], platform: str) -> bytes:
    if platform == "darwin":
        job = {"ProgramArguments": list(command), "RunAtLoad": True, "LimitLoadToSessionType": "Aqua"}
        return plistlib.dumps({"Label": _LABEL, **job})
    words = " ".join(map(_exec_word, command))
    return f"[Desktop Entry]\nType=Application\nName=Memlight\nIcon=memlight\nExec={words}\n".encode()


def is_enabled(environ: Mapping[str, str], platform: str = sys.platform) -> bool:
    """Whether Memlight starts at login. A desktop can switch the entry off without removing it."""
    try:
        content = read_bytes(_entry(environ, platform))
    except OSError:
        return False
    return not re.search(rb"(?m)^(Hidden\s*=\s*true|X-GNOME-Autostart-enabled\s*=\s*false)\s*$", content)


def _is_passing_place(program: str) -> bool:
    """Whether macOS runs it from its disk image, or from the copy that it makes of a download."""
    in_image = program.startswith("/Volumes/") and not os.access(os.path.dirname(program), os.W_OK)
    return in_image or "/AppTranslocation/" in program


def set_enabled(
    environ: Mapping[str, str], on: bool, command: Sequence[str], platform: str = sys.platform
) -> None:
    path = _entry(environ, platform)
    if on and platform == "darwin" and _is_passing_place(command[0]):
        raise Refused(_("To start at login, drag Memlight to Applications first, and open it from there."))
    try:
        if on:
            write_private(path, _content(command, platform))
        else:
            path.unlink(missing_ok=True)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise Refused(_("Memlight cannot change {path}: {cause}.", path=path, cause=cause)) from error
