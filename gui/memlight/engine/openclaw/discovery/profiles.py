"""OpenClaw's state folders on this machine, each with the environment that its gateway sees."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec import Struct, structs

from memlight.engine.openclaw.discovery.lock import RunningGateway, find_gateway
from memlight.engine.openclaw.discovery.service import Service, gateway_services
from memlight.engine.openclaw.discovery.variables import read_env_file
from memlight.files.paths import is_absent, is_file, is_folder, names_in, real

DEFAULT = "default"
_STATE_NAMES = (".openclaw", ".clawdbot", ".moldbot")
_CONFIG_NAMES = ("openclaw.json", "clawdbot.json", "moldbot.json")
# These belong to the profile that Memlight's own environment selects, and to no other.
_SELECTORS = ("OPENCLAW_STATE_DIR", "OPENCLAW_CONFIG_PATH", "OPENCLAW_PROFILE", "OPENCLAW_WORKSPACE_DIR")
_ALWAYS_SET = ("HOME", "USER", "LOGNAME", "PATH", "SHELL")


def user_home(env: Mapping[str, str]) -> Path:
    return Path(env.get("HOME") or Path.home())


def openclaw_home(env: Mapping[str, str]) -> Path:
    chosen = env.get("OPENCLAW_HOME", "").strip()
    return expand(chosen, user_home(env)) if chosen not in ("", "undefined", "null") else user_home(env)


def _nameable(path: str) -> str:
    """Drops what no file's name can hold: a NUL, or half of a surrogate pair."""
    return re.sub("[\ud800-\udc7f\udd00-\udfff]", "\ufffd", path.replace("\0", ""))


def expand(path: str, home: Path, base: Path | None = None) -> Path:
    if path == "~" or path.startswith("~/"):
        path = str(home) + path[1:]
    return Path(os.path.abspath(os.path.join(base or "", _nameable(path))))


class Profile(Struct, frozen=True):
    name: str
    state_dir: Path
    config_path: Path
    env: Mapping[str, str]
    service: Service | None = None
    own_variables: frozenset[str] = frozenset()  # set for Memlight, but not in the service's files

    @property
    def working_folder(self) -> Path:
        """Where the gateway starts, and so where a relative path leads."""
        named = self.service.folder if self.service else ""
        return expand(named, user_home(self.env), self.home) if named else self.home

    def resolve(self, written: str) -> Path:
        return expand(written, self.home, self.working_folder)

    @property
    def variable_files(self) -> tuple[Path, ...]:
        """The files of variables that OpenClaw reads by itself."""
        files = (self.state_dir / ".env", self.working_folder / ".env")
        usual = self.state_dir == self.home / _STATE_NAMES[0]
        return (*files, self.home / ".config/openclaw/gateway.env") if usual else files

    def variables(self) -> dict[str, str]:
        """All variables, with those from further files, which are never handed to OpenClaw."""
        _in_env_already, nearby, *further = self.variable_files
        found = {
            name: value for name, value in read_env_file(nearby).items() if not name.startswith("OPENCLAW_")
        }
        for file in further:
            found = read_env_file(file) | found
        return {**found, **self.env}

    @property
    def home(self) -> Path:
        return openclaw_home(self.env)

    @property
    def exists(self) -> bool:
        return not is_absent(self.config_path) or any(
            is_folder(self.state_dir / name) for name in ("workspace", "agents")
        )

    def gateway(self) -> RunningGateway | None:
        return find_gateway(self.state_dir, self.config_path, Path(self.env.get("TMPDIR") or "/tmp"))

    def without_own_home(self) -> "Profile | None":
        """The set-up that OPENCLAW_HOME hides by naming its state folder, and not the folder above that."""
        named_state = self.home.name in _STATE_NAMES or is_file(self.home / _CONFIG_NAMES[0])
        if self.home == user_home(self.env) or self.state_dir.parent != self.home or not named_state:
            return None
        env = {name: value for name, value in _neutral(self.env).items() if name != "OPENCLAW_HOME"}
        return _select({**env, "OPENCLAW_STATE_DIR": str(self.home)})


def _select(env: Mapping[str, str], service: Service | None = None) -> Profile:
    home = openclaw_home(env)
    name = env.get("OPENCLAW_PROFILE", "").strip() or DEFAULT
    if chosen := env.get("OPENCLAW_STATE_DIR", "").strip():
        state_dir = expand(chosen, home)
    elif name.lower() != DEFAULT:
        state_dir = home / f".openclaw-{name}"
    else:
        state_dir = _first_existing([home / folder for folder in _STATE_NAMES])
    env = {**read_env_file(state_dir / ".env"), **env}
    chosen = env.get("OPENCLAW_CONFIG_PATH", "").strip()
    folders = [state_dir] if is_selected(env) else [state_dir, *(home / old for old in _STATE_NAMES)]
    configs = [folder / file for folder in folders for file in _CONFIG_NAMES]
    config_path = expand(chosen, home) if chosen else _first_existing(configs)
    return Profile(name, state_dir, config_path, env, service)


def is_selected(env: Mapping[str, str]) -> bool:
    """Whether the environment asks for one set-up in particular."""
    return any(env.get(name, "").strip() not in ("", DEFAULT) for name in _SELECTORS[:3])


def _first_existing(paths: list[Path]) -> Path:
    return next((path for path in paths if not is_absent(path)), paths[0])


def _neutral(environ: Mapping[str, str]) -> dict[str, str]:
    names = (name for name in environ if name not in _SELECTORS)
    return {name: environ[name] for name in names if not name.startswith("OPENCLAW_GATEWAY_")}


def find_profiles(environ: Mapping[str, str], added: Iterable[str] = ()) -> list[Profile]:
    """Finds the profiles. OpenClaw's default comes first, whether it exists or not."""
    neutral = _neutral(environ)
    home = openclaw_home(environ)
    named = [name.removeprefix(".openclaw-") for name in names_in(home) if name.startswith(".openclaw-")]
    environments = [
        dict(environ),
        neutral,
        *({**neutral, "OPENCLAW_PROFILE": name} for name in named),
        *({**neutral, "OPENCLAW_STATE_DIR": folder} for folder in added),
    ]
    found: dict[Path, Profile] = {}
    for env in environments:
        profile = _select(env)
        found.setdefault(real(profile.state_dir), profile)
    for service in gateway_services(user_home(environ)):
        served = _select({**neutral, **service.env}, service)
        folder = real(served.state_dir)
        if known := found.get(folder):
            served = _select({**known.env, **service.env}, service)
        given = {*service.env, *read_env_file(served.state_dir / ".env"), *_ALWAYS_SET}
        found[folder] = structs.replace(served, own_variables=frozenset(environ.keys() - given))

    ordered = list(found.values())
    if not (is_selected(environ) or ordered[0].service or ordered[0].gateway()):
        # The usual service has moved to another folder, and what is left in the usual one is not in use.
        ordered.sort(key=lambda profile: not (profile.service and profile.name == DEFAULT and profile.exists))
    profiles: list[Profile] = []
    for profile in ordered:
        if not profiles or profile.exists:
            taken = any(other.name == profile.name for other in profiles)
            profiles.append(structs.replace(profile, name=str(profile.state_dir)) if taken else profile)
    return profiles


def profile_at(environ: Mapping[str, str], state_dir: Path) -> Profile:
    for profile in find_profiles(environ):
        if real(profile.state_dir) == real(state_dir):
            return profile
    return _select({**_neutral(environ), "OPENCLAW_STATE_DIR": str(state_dir)})
