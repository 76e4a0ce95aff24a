"""Starts an engine on a machine: the same Memlight if that is there, or else the one that we carry."""

import hashlib
import subprocess
from collections.abc import Mapping
from contextlib import ExitStack

from memlight import __version__
from memlight.desk.machines import parts
from memlight.desk.machines.causes import ConnectionFailed, FailureKind
from memlight.desk.machines.machine import Machine
from memlight.desk.machines.shell import Asker, Shell
from memlight.model.language import _
from memlight.model.work import Job

_SYSTEMS = {"Linux": "linux", "Darwin": "macos"}
_PROCESSORS = {"x86_64": "x86_64", "aarch64": "arm64", "arm64": "arm64"}
_MOST_NEARBY = 20


def platform_of(system: str, processor: str, bits: str, libc: str) -> str | None:
    if system not in _SYSTEMS or processor not in _PROCESSORS or bits != "64":
        return None
    return None if system == "Linux" and libc != "glibc" else f"{_SYSTEMS[system]}-{_PROCESSORS[processor]}"


def _carried(machine: Machine, environ: Mapping[str, str], facts: list[str]) -> list[parts.UploadPart]:
    folder = parts.engines_folder(environ)
    if not (platform := platform_of(*facts)):
        message = _(
            "Memlight cannot run on {name} ({system}). It needs macOS, or a 64-bit Linux with glibc, "
            "such as Debian or Ubuntu."
        )
    elif found := parts.carried(folder, platform):
        return found
    else:
        message = _(
            "This copy of Memlight came without the files that it sends to other machines. Install the same "
            "Memlight {version} on {name}, or use one of Memlight’s installers here."
        )
    names = {"name": machine.name, "system": " ".join(facts[:2]), "version": __version__}
    raise ConnectionFailed(message.format_map(names), FailureKind.LASTING)


def _send(shell: Shell, part: parts.UploadPart) -> None:
    try:
        archive = part.pack()
    except (parts.DamagedPart, OSError) as error:
        message = _("One of Memlight’s own files is damaged: {part}. Install Memlight again.")
        raise ConnectionFailed(message.format(part=part.name), FailureKind.LASTING) from error
    # The shell may read ahead, so the bytes wait until it has asked for them.
    shell.take("receive", part.name, str(len(archive)), hashlib.sha256(archive).hexdigest())
    shell.exchange(archive)


def start_engine(
    machine: Machine, environ: Mapping[str, str], job: Job, ask: Asker | None
) -> subprocess.Popen[bytes]:
    """Raises `Refused` or `Cancelled`."""
    job.step(_("Connecting to {name}", name=machine.name))
    shell, place = Shell(machine, environ, job, ask), "container" if machine.container else "computer"
    with ExitStack() as on_failure:
        on_failure.callback(shell.abandon)
        shell.arrive()
        *facts, build = [*shell.take("survey").split(), *[""] * 5][:5]
        if build == parts.code().name:
            shell.take("start_installed", place)
        else:
            needed = _carried(machine, environ, facts)
            names = [part.name for part in needed]
            missing = shell.take("settle", *names).split()
            if wanted := [part for part in needed if part.name in missing]:
                job.step(_("Sending Memlight’s files, which is needed only once"))
            for part in wanted:
                _send(shell, part)
            shell.take("start_carried", place, *names)
        on_failure.pop_all()
    return shell.hand_over()


def nearby(machine: Machine, environ: Mapping[str, str], job: Job, ask: Asker | None) -> list[Machine]:
    """The running containers of OpenClaw there, and the other users who have it. Nothing is left there."""
    shell, found = Shell(machine, environ, job, ask), []
    try:
        shell.arrive()
        answer = shell.take("nearby")
        while answer != "done":
            kind, _space, name = answer.partition(" ")
            if kind == "container":
                found.append(Machine(machine.host, machine.account, name, machine.identity))
            else:
                found.append(Machine(machine.host, name, "", machine.identity))
            answer = shell.exchange()
    finally:
        shell.abandon()
    return [each for each in dict.fromkeys(found) if each != machine and not each.fault()][:_MOST_NEARBY]
