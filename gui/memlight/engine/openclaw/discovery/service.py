"""The gateway's service files. A desktop app does not inherit the variables that are set only there."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path

from msgspec import Struct

from memlight.files.looking import names_in, read_bytes, small_text


class Service(Struct, frozen=True):
    env: Mapping[str, str]
    command: tuple[str, ...]
    folder: str = ""  # where it starts


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        return text.split()


def _lines(path: Path) -> str:
    return re.sub(r"\r\n?", "\n", small_text(path))


def read_env_file(path: Path) -> dict[str, str]:
    lines = re.findall(r"^[ \t\ufeff]*(?:export[ \t]+)?(\w+)[ \t]*=[ \t]*(.*?)\s*$", _lines(path), re.M)
    return {
        name: (_words(value) or [""])[0] if value[:1] in ("'", '"') else value.partition("#")[0].rstrip()
        for name, value in lines
    }


def _systemd(unit: Path, home: Path) -> Service:
    drop_ins = unit.with_name(unit.name + ".d")
    files = [unit, *(drop_ins / name for name in names_in(drop_ins) if name.endswith(".conf"))]
    text = "\n".join(map(_lines, files)).replace("\\\n", " ")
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
            from_files |= read_env_file(Path(" ".join(_words(value)).removeprefix("-")))
    return Service(env | from_files, tuple(command), folder)


def _launchd(path: Path) -> Service:
    import plistlib

    try:
        job = plistlib.loads(read_bytes(path, 2**20))
        env = {str(name): str(value) for name, value in job.get("EnvironmentVariables", {}).items()}
        command = tuple(map(str, job.get("ProgramArguments", ())))
    except Exception:  # plistlib lets through whatever its parsers raise
        return Service({}, ())
    for word in command:
        if word.endswith(".env") and os.path.isabs(word):
            env |= read_env_file(Path(word))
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
