"""Whether the agents run on another computer or in a container, and on which."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from memlight.api.machines import MachineHint
from memlight.engine.openclaw.config.loader import Config, as_text
from memlight.engine.openclaw.discovery.known_configs import names_of_config
from memlight.engine.openclaw.discovery.lock import RunningGateway, can_list_processes
from memlight.engine.openclaw.discovery.profiles import Profile, user_home
from memlight.files.paths import is_folder, real
from memlight.model.language import _

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
# The home folder in OpenClaw's own container image.
_IMAGE_HOME = Path("/home/node")


def _only_in_the_image(folder: Path, profile: Profile) -> bool:
    return (
        folder.is_relative_to(_IMAGE_HOME) and user_home(profile.env) != _IMAGE_HOME and not is_folder(folder)
    )


def _is_foreign(folder: Path, profile: Profile) -> bool:
    return not folder.is_relative_to(user_home(profile.env)) and not is_folder(folder)


def _was_mounted(profile: Profile) -> bool:
    """Whether the state folder was mounted elsewhere. A rename within the home does not count."""
    return any(_is_foreign(name.parent, profile) for name in names_of_config(profile))


def _names_another_folder(gateway: RunningGateway, profile: Profile) -> bool:
    return bool(gateway.state_dir) and real(gateway.state_dir) != real(profile.state_dir)


def sign_in_lock(profile: Profile) -> str | None:
    """The sign of elsewhere in the gateway's lock, which can appear with no change of settings."""
    gateway = profile.gateway()
    if not gateway or not _names_another_folder(gateway, profile):
        return None
    theirs = Path(gateway.state_dir)
    # A folder that is here too makes this one a copy, with a copy of the lock in it.
    if _only_in_the_image(theirs, profile) or (not is_folder(theirs) and gateway.runs_under_another_number()):
        return _("Its gateway knows {here} as {there}.", here=profile.state_dir, there=theirs)
    # The processes of a virtual machine do not show here, and with no /proc none do.
    if _is_foreign(theirs, profile) and (gateway.written_here or not can_list_processes()):
        message = _(
            "Its gateway knows {here} as {there}. "
            "If the agent has moved to this computer, start its gateway here."
        )
        return message.format(here=profile.state_dir, there=theirs)
    return None


def sign_of_elsewhere(profile: Profile, config: Config, workspaces: Iterable[Path]) -> str | None:
    """Why the agents seem to run elsewhere. A foreign path is not enough: settings get copied."""
    if sign := sign_in_lock(profile):
        return sign
    gateway = profile.gateway()
    if gateway and gateway.alive and not _names_another_folder(gateway, profile):
        return None
    if config.get("gateway", "mode") == "remote":
        return _("The settings here only lead to a gateway elsewhere: gateway.mode is “remote”.")
    if profile.service:
        return None
    if container := profile.env.get("OPENCLAW_CONTAINER", "").strip():
        return _("OPENCLAW_CONTAINER names the container “{name}”.", name=container)
    for folder in workspaces:
        if _only_in_the_image(folder, profile) or (_is_foreign(folder, profile) and _was_mounted(profile)):
            return _(
                "The settings name {path}, a folder inside OpenClaw’s container. "
                "If the agent has moved out of the container, start its gateway on this computer.",
                path=folder,
            )
    return None


def leads_in(config: Config, env: Mapping[str, str]) -> Iterator[MachineHint]:
    target, identity, url = (
        as_text(config.get("gateway", "remote", name)) for name in ("sshTarget", "sshIdentity", "url")
    )
    if target:
        yield MachineHint(target.removeprefix("ssh "), identity)
    else:
        with suppress(ValueError):
            address = urlsplit(url)
            if address.hostname in _LOOPBACK:
                yield MachineHint(tunnel_port=address.port)
            elif address.hostname:
                yield MachineHint(address.hostname, identity)
    if container := env.get("OPENCLAW_CONTAINER", "").strip():
        yield MachineHint(container=container)
