"""The way to a place where agents run, and the list of those that the owner added."""

import hashlib
import re

from msgspec import Struct

from memlight.files.document import Document
from memlight.files.environment import user_folders
from memlight.files.notices import Notices
from memlight.model.language import _
from memlight.model.work import Refused

# Older releases of ssh hand a host's or a user's name to a shell, where the config has a ProxyCommand.
_HOST = re.compile(
    r"(?P<login>\w[\w.@+-]*@)?(?:\[(?P<address>[\w:.%]+)\]|(?P<name>\w[\w.+-]*))(?::(?P<port>[0-9]{1,5}))?"
    r"|(?P<bare>(\w[\w.@+-]*@)?[0-9a-fA-F]*:[0-9a-fA-F:.]*:[0-9a-fA-F.]+)"
)
_NAME = re.compile(r"\w[\w.@$-]{0,254}")
CONNECT_SECONDS = 15


class Machine(Struct, frozen=True, omit_defaults=True):
    """The route to a machine: optional steps, taken in this order. With none, this computer."""

    host: str = ""  # as for ssh, and with a port after a colon
    account: str = ""  # to switch to with sudo
    container: str = ""
    identity: str = ""  # a key file for ssh
    instead_of: str = ""  # OpenClaw's folder here, where that only points to this machine

    @property
    def name(self) -> str:
        host = self.host.rpartition("@")[2] if self.account or self.container else self.host
        inner = self.container or self.account
        return _("{name} on {host}", name=inner, host=host) if inner and host else inner or host

    @property
    def key(self) -> str:
        return hashlib.sha256(repr((self.host, self.account, self.container)).encode()).hexdigest()[:24]

    @property
    def secrets(self) -> str:
        """The name of its group of secrets in the vault."""
        return f"machine:{self.key}"

    def fault(self) -> str | None:
        """Says why its names are unusable, if they are. None may ever pass for an option."""
        if self.host and not _HOST.fullmatch(self.host):
            message = _("“{name}” is not the address of a machine. It looks like name@example.org.")
            return message.format(name=self.host)
        if self.account and not _NAME.fullmatch(self.account):
            return _("“{name}” is not the name of a user.", name=self.account)
        if self.container and not _NAME.fullmatch(self.container):
            return _("“{name}” is not the name of a container.", name=self.container)
        if not self.identity.isprintable():
            return _("“{name}” is not the name of a key file.", name=self.identity)
        return None

    def shell_command(self, *, may_ask: bool) -> list[str]:
        """Starts `sh` on the host. The login shell there gets that one word and no other."""
        if fault := self.fault():
            raise Refused(fault)
        if not (found := _HOST.fullmatch(self.host)):
            return ["/bin/sh"]
        options = {
            "BatchMode": "no" if may_ask else "yes",
            "StrictHostKeyChecking": "ask",
            # It would run on while a jump host's questions are answered. `Shell` has a limit of its own.
            **({} if may_ask else {"ConnectTimeout": str(CONNECT_SECONDS)}),
            "ServerAliveInterval": "15",
            "LogLevel": "INFO",  # any quieter, and a server's banner is left out
            # The owner's config is for working there by hand. The far side gets no way back to here.
            "RemoteCommand": "none",
            "ControlMaster": "no",
            "ClearAllForwardings": "yes",
            "ForwardAgent": "no",
            "ForwardX11": "no",
        }
        return [
            *("ssh", "-T", *(f"-o{name}={value}" for name, value in options.items())),
            *(("-p", found["port"]) if found["port"] else ()),
            *(("-i", self.identity) if self.identity else ()),
            *("--", found["bare"] or (found["login"] or "") + (found["address"] or found["name"]), "sh"),
        ]


class SavedMachines(Struct, frozen=True):
    machines: tuple[Machine, ...] = ()


def added_machines(told: Notices) -> Document[SavedMachines]:
    loss = _("The machines that you added are not checked.")
    return Document(user_folders()[0] / "machines.json", SavedMachines, told, loss=loss)
