"""Finding the `openclaw` program and its release without starting anything, even from a bare PATH."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from msgspec import Struct

from memlight.engine.openclaw.discovery.profiles import Profile, user_home
from memlight.engine.openclaw.plain_json import read_json
from memlight.engine.openclaw.release import Release, parse_release
from memlight.files.paths import is_file, names_in, real, small_text

_IN_HOME = (
    ".openclaw/bin",
    ".local/bin",
    ".npm-global/bin",
    ".volta/bin",
    ".asdf/shims",
    ".local/share/mise/shims",
    ".bun/bin",
    "Library/pnpm",
    "Library/pnpm/bin",
    ".local/share/pnpm",
    ".local/share/pnpm/bin",
    ".nix-profile/bin",
)
# A folder with one entry per version of Node, and the way from an entry to its programs.
_PER_VERSION = (
    (".nvm/versions/node", "bin"),
    (".local/share/fnm/node-versions", "installation/bin"),
    ("Library/Application Support/fnm/node-versions", "installation/bin"),
    (".openclaw/tools", "bin"),
    (".asdf/installs/nodejs", "bin"),
    (".local/share/mise/installs/node", "bin"),
)
_SYSTEM = ("/opt/homebrew/bin", "/home/linuxbrew/.linuxbrew/bin", "/usr/local/bin", "/usr/bin")
_SCRIPT = r"(?:openclaw\.mjs|dist/(?:entry|index)\.m?js)"


class Program(Struct, frozen=True):
    path: Path
    package: Path | None
    release: Release | None


def _numbers(name: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", name)]


def search_folders(env: Mapping[str, str]) -> list[Path]:
    home = user_home(env)
    folders = [Path(entry) for entry in env.get("PATH", "").split(os.pathsep) if os.path.isabs(entry)]
    if pnpm := env.get("PNPM_HOME"):
        folders += [Path(pnpm), Path(pnpm, "bin")]
    if prefix := re.search(r"""^prefix\s*=\s*["']?(.+?)["']?\s*$""", small_text(home / ".npmrc"), re.M):
        folders.append(home / re.sub(r"^(~|\$\{?HOME\}?)/", "", prefix[1]) / "bin")
    folders += [home / name for name in _IN_HOME]
    for parent, inner in _PER_VERSION:
        versions = sorted(names_in(home / parent), key=_numbers, reverse=True)
        folders += [home / parent / version / inner for version in versions]
    return list(dict.fromkeys([*folders, *map(Path, _SYSTEM)]))


def _scripts_behind(launcher: Path) -> Iterator[Path]:
    launcher = real(launcher)
    yield launcher
    if launcher.suffix not in (".mjs", ".js"):
        text = small_text(launcher)
        # The shims of Volta and mise are compiled, and name no script.
        wrapper = "" if "\0" in text else re.sub(r"\$\{?basedir\}?", lambda match: str(launcher.parent), text)
        for match in re.finditer(rf"""(["'])(/[^"'\n]*{_SCRIPT})\1|(/[^\s"']*{_SCRIPT})""", wrapper):
            yield real(match[2] or match[3])


def describe(launcher: Path) -> Program:
    for script in _scripts_behind(launcher):
        for folder in script.parents[:2]:
            manifest = read_json(small_text(folder / "package.json"))
            if isinstance(manifest, dict) and manifest.get("name") == "openclaw":
                return Program(launcher, folder, parse_release(manifest.get("version")))
    return Program(launcher, None, None)


def is_program(path: Path) -> bool:
    return is_file(path) and os.access(path, os.X_OK)


def find_programs(environ: Mapping[str, str], profile: Profile, chosen: str | None) -> list[Program]:
    """Finds the programs, best first: the owner's choice, the gateway's, then by PATH."""
    launchers = [folder / "openclaw" for folder in search_folders(environ)]
    command = profile.service.command if profile.service else ()
    started = [Path(word) for word in command if re.search(f"/(openclaw|{_SCRIPT})$", word)]
    served = [describe(each).package for each in started]
    launchers += [each for each in started if each.name == "openclaw"]
    # A current gateway writes this wrapper for its own agents.
    own = profile.state_dir / "tmp/agent-cli/openclaw"
    if (gateway := profile.gateway()) and gateway.alive and is_program(own):
        served = [describe(own).package]
        launchers.append(own)
    launchers += [package / "openclaw.mjs" for package in served if package]

    programs: dict[Path, Program] = {}
    for launcher in filter(is_program, [Path(chosen), *launchers] if chosen else launchers):
        program = describe(launcher)
        programs.setdefault(program.package or real(launcher), program)

    def rank(program: Program) -> tuple[bool, bool]:
        return str(program.path) != chosen, not (program.package and program.package in served)

    return sorted(programs.values(), key=rank)
