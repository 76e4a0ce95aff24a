"""The gateway's service files. A desktop app does not inherit the variables that are set only there."""

import os
import plistlib
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from memlight.engine.openclaw.discovery.variables import lines_of, read_shell_file, read_systemd_file
from memlight.files.paths import names_in, read_bytes


class Service(Struct, frozen=True):
    env: Mapping[str, str]
    command: tuple[str, ...]
    folder: str = ""  # where it starts

    @property
    def program_folders(self) -> list[Path]:
        """The folders where its Node may be. A shell or a wrapper may stand before it."""
        nodes = [Path(word) for word in self.command if re.fullmatch(r"/.*/(node(js)?[\d.-]*|bun)", word)]
        searched = [Path(entry) for entry in self.env.get("PATH", "").split(os.pathsep)]
        return [node.parent for node in nodes[:1]] or [folder for folder in searched if folder.is_absolute()]

    def option(self, name: str) -> str:
        for word, following in zip(self.command, (*self.command[1:], ""), strict=False):
            if word == name or word.startswith(f"{name}="):
                return following if word == name else word.partition("=")[2]
        return ""


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        return text.split()


def _spelled_out(command: Sequence[str]) -> tuple[str, ...]:
    """The command's words, with those of a script that is handed to a shell."""
    scripted = len(command) > 2 and command[0].endswith("sh") and re.fullmatch("-[a-z]*c", command[1])
    return (*command[:2], *_words(command[2]), *command[3:]) if scripted else tuple(command)


def _systemd(unit: Path, home: Path) -> Service:
    drop_ins = unit.with_name(unit.name + ".d")
    files = [unit, *(drop_ins / name for name in names_in(drop_ins) if name.endswith(".conf"))]
    text = "\n".join(map(lines_of, files)).replace("\\\n", " ")
    text = re.sub("%[h%]", lambda match: str(home) if match[0] == "%h" else "%", text)
    env: dict[str, str] = {}
    from_files: dict[str, str] = {}
    command: list[str] = []
    folder = ""
    keys = "Environment|EnvironmentFile|ExecStart|WorkingDirectory"
    for key, value in re.findall(rf"^\s*({keys})\s*=(.*)$", text, re.M):
        if key == "ExecStart":
            command = _words(value)
        elif key == "WorkingDirectory":
            folder = " ".join(_words(value)).removeprefix("-")
        elif key == "Environment":
            env.update(word.partition("=")[::2] for word in _words(value) if "=" in word)
        else:
            from_files |= read_systemd_file(Path(" ".join(_words(value)).removeprefix("-")))
    return Service(env | from_files, _spelled_out(command), folder)


def _launchd(path: Path) -> Service:
    try:
        job = plistlib.loads(read_bytes(path, 2**20))
        env = {str(name): str(value) for name, value in job.get("EnvironmentVariables", {}).items()}
        command = _spelled_out([str(word) for word in job.get("ProgramArguments", ())])
    except Exception:  # plistlib lets through whatever its parsers raise
        return Service({}, ())
    for word in command:
        if word.endswith(".env") and os.path.isabs(word):
            env |= read_shell_file(Path(word))
    return Service(env, command, str(job.get("WorkingDirectory", "")))


def gateway_services(home: Path) -> Iterator[Service]:
    units = home / ".config/systemd/user"
    for name in names_in(units):
        if name.startswith("openclaw-gateway") and name.endswith(".service"):
            yield _systemd(units / name, home)
    agents = home / "Library/LaunchAgents"
    for name in names_in(agents):
        if name.startswith("ai.openclaw.") and name.endswith(".plist"):
            service = _launchd(agents / name)
            if "gateway" in service.command:
                yield service
