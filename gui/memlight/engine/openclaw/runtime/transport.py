"""Chooses the way to OpenClaw: its gateway when that is running, else its command line."""

from collections.abc import Callable
from typing import Protocol

from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.config.loader import as_text, dig
from memlight.engine.openclaw.errors import CheckUnavailable, attempt
from memlight.engine.openclaw.runtime.command_line import CommandLine
from memlight.engine.openclaw.runtime.gateway import Address, GatewayConnection
from memlight.engine.openclaw.runtime.gateway_auth import certificate, configured_secret, secret_field
from memlight.engine.openclaw.runtime.runtime import Runtime
from memlight.engine.openclaw.runtime.via_cli import ViaCli
from memlight.engine.openclaw.runtime.via_gateway import SessionLog, ViaGateway
from memlight.files.paths import real
from memlight.model.language import _
from memlight.model.vocabulary import Reason
from memlight.model.work import Job


class Credentials(Protocol):
    def kept_token(self) -> str | None: ...
    def device_seed(self) -> bytes: ...


def _connector(
    agent: Agent, port: int, credentials: Credentials, patience: float
) -> Callable[[Job], GatewayConnection]:
    def connect_with(field: str | None, secret: str, job: Job) -> GatewayConnection:
        address = Address(port, {field: secret} if field and secret else {}, certificate(agent))
        try:
            return GatewayConnection(address, job, patience)
        except CheckUnavailable as error:
            if error.reason is not Reason.GATEWAY_REFUSED:
                raise
            if field and not secret:
                raise CheckUnavailable(Reason.TOKEN_NEEDED) from error
            # A device stays in OpenClaw's list, so Memlight registers as one only when it has to.
            return GatewayConnection(address, job, patience, credentials.device_seed())

    def connect(job: Job) -> GatewayConnection:
        field = secret_field(agent)
        found = attempt(configured_secret, agent, field) if field else ""
        configured = "" if isinstance(found, CheckUnavailable) else found
        try:
            connection = connect_with(field, configured or credentials.kept_token() or "", job)
        except CheckUnavailable as error:
            if error.reason is not Reason.TOKEN_NEEDED:
                raise
            if isinstance(found, CheckUnavailable):
                raise found from error
            if not (configured and (kept := credentials.kept_token())):
                raise
            connection = connect_with(field, kept, job)
        served = as_text(dig(connection.hello, "snapshot", "stateDir"))
        if served and real(served) != real(agent.profile.state_dir):
            connection.close()
            message = _("The gateway on port {port} serves another folder: {path}", port=port, path=served)
            raise CheckUnavailable(Reason.NO_SAFE_PROBE, message)
        return connection

    return connect


def reach(
    agent: Agent, command_line: CommandLine, credentials: Credentials, ledger: SessionLog, job: Job
) -> Runtime:
    """Chooses the gateway or the command line. Older gateways would keep a session, so get the latter."""
    agent.require_here()
    running = agent.profile.gateway() if agent.release.traits.incognito else None
    if running and not running.port:
        raise CheckUnavailable(
            Reason.GATEWAY_LOST, _("The gateway has run since before the upgrade. Restart it.")
        )
    if running:
        connect = _connector(agent, running.port, credentials, command_line.patience)
        try:
            return ViaGateway(agent, command_line, connect, ledger, job)
        except ConnectionRefusedError as error:
            if running.alive:
                raise CheckUnavailable(
                    Reason.GATEWAY_LOST, _("The gateway is starting or stopping.")
                ) from error
        except CheckUnavailable:
            # The lock has outlived its gateway, and another program or profile has the port now.
            if running.alive or running.runs_under_another_number():
                raise
    return ViaCli(agent, command_line)
