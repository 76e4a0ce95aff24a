"""The machines that the owner is likely to mean, from what this computer already knows."""

import glob
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from memlight.api.machines import MachineHint
from memlight.desk.machines.engine_start import nearby
from memlight.desk.machines.machine import Machine
from memlight.files.paths import small_text
from memlight.model.language import _
from memlight.model.work import Job

_SETTING = re.compile(r"^[ \t]*(\w+)[ \t=]+([^#\n]*)", re.M)
_DEEPEST_INCLUDE = 3


class MachineSuggestion(NamedTuple):
    machine: Machine
    source: str
    is_likely: bool  # OpenClaw is known to be there


def _settings(path: Path, home: Path, depth: int = 0) -> Iterator[tuple[str, list[str]]]:
    for name, value in _SETTING.findall(small_text(path)):
        words = [quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|(\S+)', value)]
        if name.lower() != "include":
            yield name.lower(), words
        elif depth < _DEEPEST_INCLUDE:
            for word in words:
                pattern = home / word[2:] if word.startswith("~/") else home / ".ssh" / word
                for included in sorted(glob.glob(str(pattern).replace("\0", ""))):
                    yield from _settings(Path(included), home, depth + 1)


def ssh_hosts(home: Path) -> dict[str, set[str]]:
    """Each host that the owner's ssh config names outright, with the ports here that lead to it."""
    hosts: dict[str, set[str]] = {}
    current: list[str] = []
    for name, words in _settings(home / ".ssh" / "config", home):
        if name in ("host", "match"):
            current = [word for word in words if name == "host" and word and not Machine(word).fault()]
            hosts |= {host: hosts.get(host, set()) for host in current}
        elif name == "localforward" and words:
            for host in current:
                hosts[host].add(words[0].rpartition(":")[2])
    return hosts


def suggestions(
    leads: Iterable[MachineHint], environ: Mapping[str, str], job: Job
) -> list[MachineSuggestion]:
    """Suggests machines, likeliest first, without contacting any."""
    hosts = ssh_hosts(Path(environ.get("HOME") or Path.home()))
    named = []
    for lead in leads:
        named.append(Machine(lead.host, "", lead.container, lead.identity))
        named += [Machine(host) for host, ports in hosts.items() if str(lead.tunnel_port) in ports]
    found = [MachineSuggestion(machine, _("From OpenClaw’s settings"), True) for machine in named]
    for machine in nearby(Machine(), environ, job, None):
        source = _("A container on this computer") if machine.container else _("A user of this computer")
        found.append(MachineSuggestion(machine, source, True))
    found += [MachineSuggestion(Machine(host), _("From your SSH settings"), False) for host in hosts]
    first: dict[str, MachineSuggestion] = {}
    for each in found:
        if each.machine.name and not each.machine.fault():
            first.setdefault(each.machine.key, each)
    return list(first.values())
