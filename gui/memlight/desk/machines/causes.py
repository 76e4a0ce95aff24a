"""Why a machine could not be reached, in the owner's words."""

import re
import sys
from enum import Enum, auto

from memlight.desk.machines.machine import Machine
from memlight.model.language import _
from memlight.model.visible import one_line, visible
from memlight.model.work import Refused

_LONGEST_BANNER = 1000


class FailureKind(Enum):
    PASSING = auto()  # worth another try later
    LASTING = auto()  # only the owner can mend it, and tries without end could get this computer locked out
    SIGN_IN = auto()
    CHANGED_KEY = auto()


class ConnectionFailed(Refused):
    def __init__(self, sentence: str, trouble: FailureKind = FailureKind.PASSING) -> None:
        super().__init__(sentence)
        self.trouble = trouble


def _lines(complaints: str) -> list[str]:
    """Leaves out the advice that ssh itself gives about a server that is old but works."""
    return [line.strip() for line in complaints.splitlines() if line.strip() and not line.startswith("** ")]


def with_words(sentence: str, complaints: str) -> str:
    lines = _lines(complaints)
    words = one_line(lines[-1][:300]).rstrip(".") if lines else ""
    return _("{sentence} It said: “{words}”.", sentence=sentence, words=words) if words else sentence


def sign_in_banner(complaints: str) -> str:
    """What a host has said during the login, if it holds a link, as that of Tailscale does."""
    said = "\n".join(_lines(complaints))
    return visible(said[-_LONGEST_BANNER:]) if "https://" in said else ""


def of_silence(machine: Machine, banner: str) -> ConnectionFailed:
    if not banner:
        return ConnectionFailed(_("{name} does not answer. It may be asleep or offline.", name=machine.name))
    message = _("{name} is waiting for you to sign in. It said: “{words}”")
    words = " ".join(banner.split())
    return ConnectionFailed(message.format(name=machine.name, words=words), FailureKind.SIGN_IN)


def changed_key(host: str, complaints: str) -> ConnectionFailed:
    message = _(
        "The key of {host} has changed, so Memlight stopped and sent it nothing. Either the machine was "
        "reinstalled, or another one is posing as it. If you know that it was reinstalled, remove the old "
        "key and connect again.",
        host=host,
    )
    if found := re.search(r"Offending \S+ key in (.+):(\d+)", complaints):
        place = _("The old key is on line {line} of {path}.", line=found[2], path=found[1])
        message = f"{message} {place}"
    return ConnectionFailed(message, FailureKind.CHANGED_KEY)


def _is_the_jump_hosts(complaints: str) -> bool:
    """Whether the jump host failed: its ssh gave a reason, and the next found nobody there."""
    gave_up = r"(^ssh: |Host key verification failed|Permission denied [(]|Too many authentication failures)"
    return bool(re.search(gave_up + r".*(_exchange_identification|UNKNOWN port)", complaints, re.M | re.S))


def of_ssh(machine: Machine, complaints: str, *, could_ask: bool) -> ConnectionFailed:
    host = named = machine.host.rpartition("@")[2]
    if _is_the_jump_hosts(complaints):
        named = _("the jump host of {host}", host=host)
        host = _("The jump host of {host}", host=host)
    if re.search("IDENTIFICATION HAS CHANGED|REVOKED HOST KEY", complaints):
        return changed_key(named, complaints)
    if "Host key verification failed" in complaints:
        message = _("{host} is new to this computer. Connect, and confirm its fingerprint.")
        return ConnectionFailed(message.format(host=host), FailureKind.SIGN_IN)
    if re.search("Permission denied [(]|Too many authentication failures", complaints):
        message = (
            _("{host} refused the login. Check the user name, and the password or key.")
            if could_ask
            else _("{host} needs you to sign in. Memlight never asks for that in the background.")
        )
        return ConnectionFailed(message.format(host=host), FailureKind.SIGN_IN)
    if missing := re.search(r"exec: (\S+): not found|command not found: (\S+)", complaints):
        message = _("Your SSH settings reach {host} through the program {name}, which was not found.")
        name = one_line(missing[1] or missing[2])[:100]
        return ConnectionFailed(message.format(host=named, name=name), FailureKind.LASTING)
    if sys.platform == "darwin" and "No route to host" in complaints:
        message = _(
            "{host} cannot be reached. If it is on your own network, allow Memlight under System Settings, "
            "Privacy & Security, Local Network."
        )
        return ConnectionFailed(message.format(host=host))
    unknown = (
        _("No machine named {host} was found. Check the name, and your network.")
        if host == named
        else _("{host} was not found. Check its name in your SSH settings, and your network.")
    )
    for sign, message in (
        ("Could not resolve", unknown),
        ("Connection refused", _("{host} takes no SSH connections. Check the port, and that SSH is on.")),
        ("timed out|No route|unreachable|is down", _("{host} does not answer. It may be asleep or offline.")),
    ):
        if re.search(sign, complaints):
            return ConnectionFailed(message.format(host=host))
    return ConnectionFailed(with_words(_("The connection to {host} failed.", host=named), complaints))


def of_step(machine: Machine, failure: str, complaints: str) -> ConnectionFailed:
    """Explains a failed step. `failure` is what steps.sh said, or else the step's name."""
    code, _space, owner = failure.partition(" ")
    names = {"account": machine.account, "container": machine.container, "owner": owner, "name": machine.name}
    if re.search("No space left|quota exceeded", complaints):
        message = _("The disk of {name} is full. Memlight needs about 80 MB there.")
        return ConnectionFailed(message.format_map(names), FailureKind.LASTING)
    if code == "no-container" and "permission denied" in complaints.lower():
        message = _("This user may not use Docker. Add it to the group “docker”, or switch to the user root.")
        return ConnectionFailed(message, FailureKind.LASTING)
    plain = {
        "stopped": _("The container {container} is not running."),
        "garbled": _("Memlight’s files did not arrive whole on {name}, and were thrown away."),
    }
    lasting = {
        "no-sudo": _("Memlight cannot switch to the user {account}: sudo is not installed."),
        "no-containers": _("Neither Docker nor Podman was found, so there is no container {container}."),
        "no-exec": _("The disk of {name} lets no program run from the home folder (it is mounted noexec)."),
        "owner": _(
            "OpenClaw there belongs to the user {owner}, who could not change files that root makes. "
            "Use the machine as that user."
        ),
    }
    if code in plain | lasting:
        trouble = FailureKind.PASSING if code in plain else FailureKind.LASTING
        return ConnectionFailed((plain | lasting)[code].format_map(names), trouble)
    message, trouble = {
        "become": (_("sudo would not switch to the user {account} without a password."), FailureKind.LASTING),
        "no-container": (_("The container {container} was not found."), FailureKind.PASSING),
        "enter": (_("Memlight could not get into the container {container}."), FailureKind.PASSING),
        "unwritable": (_("Memlight could not put its files on {name}."), FailureKind.LASTING),
        "start": (
            _("Memlight could not start on {name}."),
            FailureKind.LASTING if complaints else FailureKind.PASSING,
        ),
    }.get(code, (_("The connection to {name} was lost."), FailureKind.PASSING))
    return ConnectionFailed(with_words(message.format_map(names), complaints), trouble)
