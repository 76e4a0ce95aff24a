"""What the settings here say about a gateway on another machine or in a container."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from urllib.parse import urlsplit

from memlight.api.machines import MachineHint
from memlight.engine.openclaw.config.loader import Config, as_text

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def leads_in(config: Config, env: Mapping[str, str]) -> Iterator[MachineHint]:
    target, identity, url = (
        as_text(config.get("gateway", "remote", name)).strip() for name in ("sshTarget", "sshIdentity", "url")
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
