"""The desk's part of a restore: which agent goes where, and handing its files to the engine."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from memlight.api.agents import AgentEntry
from memlight.api.backups import SendBackup
from memlight.api.request import EngineClient
from memlight.desk.backups.archive import ArchivedAgent, Manifest, open_archive, verified_manifest
from memlight.model.backup import PAGE_BYTES, AgentBackup, BackedUpAgent
from memlight.model.language import _
from memlight.model.work import Job, Refused

Origin = tuple[str, str]  # the names of a machine and of a profile


class Destination(Struct, frozen=True):
    id: str
    name: str
    is_new: bool = False


def verified(path: Path, job: Job) -> Manifest:
    job.step(_("Reading the backup"))
    return verified_manifest(path, job)


def is_from(agent: ArchivedAgent, place: Origin) -> bool:
    return (agent.about.machine, agent.about.profile) == place


def new_agent(agent: ArchivedAgent, taken: set[str]) -> Destination:
    ids = (agent.about.id + (f"-{number}" if number > 1 else "") for number in range(1, len(taken) + 2))
    return Destination(next(each for each in ids if each not in taken), agent.about.name, is_new=True)


def _is_the_same(theirs: BackedUpAgent, ours: AgentEntry) -> bool:
    return (theirs.name, theirs.id) == (ours.name, ours.target.agent)


def _has_its_name(theirs: BackedUpAgent, ours: AgentEntry) -> bool:
    return theirs.name.casefold() == ours.name.casefold()


def _has_its_id(theirs: BackedUpAgent, ours: AgentEntry) -> bool:
    """Every first agent has the same id, so two that have names of their own are two agents."""
    return theirs.id == ours.target.agent and theirs.id in (theirs.name, ours.name)


def match_agents(
    agents: Sequence[ArchivedAgent], here: Sequence[AgentEntry], place: Origin
) -> Mapping[str, Destination]:
    """Where each agent goes, by its folder in the backup. Those that came from this place choose first."""
    ordered = sorted(agents, key=lambda each: not is_from(each, place))
    free, found = list(here), dict[str, Destination]()
    for fits in (_is_the_same, _has_its_name, _has_its_id):
        for agent in (each for each in ordered if each.folder not in found):
            if entry := next((each for each in free if fits(agent.about, each)), None):
                free.remove(entry)
                found[agent.folder] = Destination(entry.target.agent, entry.name)
    for agent in (each for each in agents if each.folder not in found):
        taken = {*(each.target.agent for each in here), *(each.id for each in found.values())}
        found[agent.folder] = new_agent(agent, taken)
    return {agent.folder: found[agent.folder] for agent in agents}


def _pages(files: Iterator[tuple[str, bytes]]) -> Iterator[dict[str, bytes]]:
    page, size = dict[str, bytes](), 0
    for name, content in files:
        page[name] = content
        if (size := size + len(content) + len(name)) > PAGE_BYTES:
            yield page
            page, size = {}, 0
    yield page


def send(client: EngineClient, path: Path, agent: ArchivedAgent, job: Job) -> int:
    """Returns the handle for `Choices.upload`."""
    job.step(_("Reading {agent}’s files from the backup", agent=agent.about.name))
    with open_archive(path) as archive:
        if agent not in archive.manifest.agents:
            raise Refused(_("{file} has been replaced since it was opened. Start again.", file=path.name))
        handle = client.call(SendBackup(AgentBackup(agent.about, {})), job)
        for page in _pages(archive.files(agent)):
            client.call(SendBackup(AgentBackup(agent.about, page), handle), job)
    return handle
