"""What it takes to be let in by the gateway: its token or password, and the certificate to expect."""

import re
import ssl

from memlight.engine.openclaw.agent.installation import AgentSettings
from memlight.engine.openclaw.config.loader import as_text, not_understood
from memlight.engine.openclaw.config.secrets import read_secret
from memlight.engine.openclaw.errors import CheckUnavailable
from memlight.files.paths import is_absent, read_text, small_text
from memlight.model.vocabulary import Reason


def _option(agent: AgentSettings, name: str) -> str:
    return agent.profile.service.option(name) if agent.profile.service else ""


def _variable(agent: AgentSettings, field: str) -> str:
    return agent.config.env.get(f"OPENCLAW_GATEWAY_{field.upper()}", "").strip()


def _from_command(agent: AgentSettings, field: str) -> str:
    file = _option(agent, f"--{field}-file")
    return small_text(agent.profile.resolve(file)).strip() if file else _option(agent, f"--{field}")


def secret_field(agent: AgentSettings) -> str | None:
    """The name of the gateway's secret. None where it asks for none."""
    mode = _option(agent, "--auth") or agent.config.get("gateway", "auth", "mode")
    if mode is None:
        written = agent.config.get("gateway", "auth", "password")
        has_password = _from_command(agent, "password") or written or _variable(agent, "password")
        return "password" if has_password else "token"
    if mode in ("password", "trusted-proxy"):
        return "password"
    if mode not in ("token", "none"):
        raise not_understood(("gateway", "auth", "mode"))
    return "token" if mode == "token" else None


def configured_secret(agent: AgentSettings, field: str) -> str:
    return (
        _from_command(agent, field)
        or read_secret(agent.profile, agent.config, agent.installation, ("gateway", "auth", field))
        or _variable(agent, field)
        or read_secret(agent.profile, agent.config, agent.installation, ("gateway", "remote", field))
    )


def certificate(agent: AgentSettings) -> bytes | None:
    """The gateway's own certificate in DER, whoever signed it. None without TLS."""
    profile, keys = agent.profile, ("gateway", "tls", "certPath")
    if agent.config.get("gateway", "tls", "enabled") is not True:
        return None
    usual = [
        folder / "gateway/tls/gateway-cert.pem" for folder in (profile.state_dir, profile.config_path.parent)
    ]
    named = as_text(agent.config.get(*keys))
    path = profile.resolve(named) if named else next((p for p in usual if not is_absent(p)), usual[0])
    try:
        # In a chain, the gateway's own comes first.
        first = re.search("-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----", read_text(path, 2**20))
        return ssl.PEM_cert_to_DER_cert(first[0] if first else "")
    except OSError as error:
        raise CheckUnavailable(Reason.FILE_UNREADABLE, f"{path}: {error.strerror}") from error
    except ValueError as error:
        raise not_understood(keys) from error
