"""Chooses the way to OpenClaw: its gateway when that is running, else its command line."""

from collections.abc import Callable
from typing import Protocol

from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.config.reading import as_text, dig
from memlight.engine.openclaw.discovery.profiles import expand
from memlight.engine.openclaw.errors import Unlearned
from memlight.engine.openclaw.runtime.command_line import CommandLine
from memlight.engine.openclaw.runtime.gateway import Address, Connection
from memlight.engine.openclaw.runtime.runtime import Runtime
from memlight.engine.openclaw.runtime.via_cli import ViaCli
from memlight.engine.openclaw.runtime.via_gateway import Ledger, ViaGateway
from memlight.files.looking import real
from memlight.model.language import _
from memlight.model.vocabulary import Reason
from memlight.model.work import Job


class Credentials(Protocol):
    def kept_token(self) -> str | None: ...
    def device_seed(self) -> bytes: ...


def _secret_field(agent: Agent) -> str:
    auth = agent.config.get("gateway", "auth")
    by_password = dig(auth, "mode") == "password" or (dig(auth, "password") and not dig(auth, "token"))
    return "password" if by_password else "token"


def _configured_secret(agent: Agent) -> str:
    field = _secret_field(agent)
    value = agent.config.get("gateway", "auth", field)
    if dig(value, "source") == "env":
        value = agent.config.env.get(as_text(value.get("id")))
    secret = as_text(value) or agent.config.env.get(f"OPENCLAW_GATEWAY_{field.upper()}", "")
    return "" if secret.startswith("${") else secret


def _certificate(agent: Agent) -> str | None:
    tls = agent.config.get("gateway", "tls")
    if dig(tls, "enabled") is not True:
        return None
    usual = agent.profile.state_dir / "gateway/tls/gateway-cert.pem"
    return str(expand(as_text(tls.get("certPath")) or str(usual), agent.profile.home))


def _connector(
    agent: Agent, port: int, credentials: Credentials, patience: float
) -> Callable[[Job], Connection]:
    def connect_with(secret: str, job: Job) -> Connection:
        address = Address(port, {_secret_field(agent): secret} if secret else {}, _certificate(agent))
        try:
            return Connection(address, job, patience)
        except Unlearned as error:
            if error.reason is not Reason.GATEWAY_REFUSED:
                raise
            if not secret and agent.config.get("gateway", "auth", "mode") != "none":
                raise Unlearned(Reason.TOKEN_NEEDED) from error
            # A device stays in OpenClaw's list, so Memlight registers as one only when it has to.
            return Connection(address, job, patience, credentials.device_seed())

    def connect(job: Job) -> Connection:
        configured = _configured_secret(agent)
        try:
            connection = connect_with(configured or credentials.kept_token() or "", job)
        except Unlearned as error:
            kept = credentials.kept_token() if configured and error.reason is Reason.TOKEN_NEEDED else None
            if not kept:
                raise
            connection = connect_with(kept, job)
        served = as_text(dig(connection.hello, "snapshot", "stateDir"))
        if served and real(served) != real(agent.profile.state_dir):
            connection.close()
            message = _("The gateway on port {port} serves another folder: {path}").format(
                port=port, path=served
            )
            raise Unlearned(Reason.NO_SAFE_PROBE, message)
        return connection

    return connect


def reach(
    agent: Agent, command_line: CommandLine, credentials: Credentials, ledger: Ledger, job: Job
) -> Runtime:
    """Older gateways cannot be asked without leaving a session behind, so they get the command line too."""
    running = agent.profile.gateway() if agent.release.traits.incognito else None
    if running is None and agent.config.get("gateway", "mode") == "remote":
        raise Unlearned(Reason.NO_SAFE_PROBE, _("The gateway runs on another computer. Use Memlight there."))
    if running and not running.port:
        raise Unlearned(Reason.GATEWAY_LOST, _("The gateway has run since before the upgrade. Restart it."))
    if running:
        try:
            return ViaGateway(
                agent,
                command_line,
                _connector(agent, running.port, credentials, command_line.patience),
                ledger,
                job,
            )
        except ConnectionRefusedError as error:
            if running.alive:
                raise Unlearned(Reason.GATEWAY_LOST, _("The gateway is starting or stopping.")) from error
    return ViaCli(agent, command_line)
