"""Agents to back up and to restore onto, and the commands that do so."""

import json
import subprocess
import sys
from datetime import date, timedelta
from zipfile import ZipFile

from memlight.api.repairs import ApplyRepair, BeginRepair
from memlight.desk.backups.archive import ArchiveWriter
from memlight.desk.backups.maker import BackupSource, gather, make_backup
from memlight.desk.backups.restoring import send, verified
from memlight.model.backup import BackedUpAgent
from memlight.model.plan import Choices
from memlight.model.vocabulary import Action, Depth
from memlight.model.work import Job
from tests.support.homes import Home
from tests.support.live import LiveAgent
from tests.support.openclaw import on_disk

PEOPLE = (
    "# Memory\n\n## Anna\n\n- Allergic to walnuts.\n- Birthday on 3 May.\n\n"
    "## Ben\n\n- Allergic to penicillin.\n- Birthday on 3 May.\n\n## 田中さん\n\n- 毎週火曜日に陶芸教室。\n"
)
CAMERA = "The porch camera is called Heron."
_WHO = ("Ilse Brandt", "Mateo Ruiz", "Priya Nair", "Oskar Lind", "Fatima Zahra", "Jun Park", "Nadia Popescu")
_WHAT = ("roof gutters", "kiln shelves", "tax return", "violin strings", "boiler valve", "orchard ladder")
_WHERE = ("Leith", "Porto", "Tartu", "Ghent", "Malmö")


def noted(number):
    who, what, where = (each[number % len(each)] for each in (_WHO, _WHAT, _WHERE))
    return f"{who} quoted {310 + 7 * number} euros for the {what} in {where}."


def long_profile(facts=90):
    """Over the cap that newer releases put on USER.md."""
    return "# USER.md\n\n## Tradespeople\n\n" + "".join(f"- {noted(100 + n)}\n" for n in range(facts))


def lived_in(agent, notes=12):
    agent.write("MEMORY.md", PEOPLE)
    for number in range(notes):
        day = date.today() - timedelta(days=100 + 9 * number)
        agent.write(f"memory/{day}.md", f"# {day}\n\n- {noted(number)}\n")
    return agent


def fresh(folder):
    on_disk.npm_install(folder)
    return LiveAgent(Home(folder), with_memory=False)


class Client:
    """An agent's engine, as the desk calls it."""

    def __init__(self, agent):
        self.ask = agent._client().ask

    def call(self, request, job):
        return self.ask(request)


def gathered(*agents):
    sources = [BackupSource(Client(each), each.target, each.name) for each in agents]
    return gather(sources, [], Job(), seeks_secrets=True)


def back_up(agent, path=None):
    return make_backup(path or agent.home.folder / "backup.zip", gathered(agent), Job())


def written_by_hand(path, files, **about):
    with ZipFile(path, "w") as archive:
        writer = ArchiveWriter(archive)
        writer.add_agent(BackedUpAgent(**{"id": "main", "name": "main", **about}), files.items())
        writer.finish(is_whole=True)
    return path


def begin_restore(agent, path, **choices):
    """The client, and the start of the repair."""
    client = Client(agent)
    upload = send(client, path, verified(path, Job()).agents[0], Job())
    choices = Choices(upload=upload, **choices)
    return client, client.ask(BeginRepair(agent.target, Action.RESTORE_BACKUP, Depth.FILES, choices=choices))


def restore(agent, path, *, vouched=False, **choices):
    client, start = begin_restore(agent, path, **choices)
    assert start.preview, start.refusal
    return start.preview, client.ask(ApplyRepair(start.preview.handle, vouched))


def memlight(home, *words, code=0):
    done = subprocess.run(
        [sys.executable, "-m", "memlight", *words],
        env=home.env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == code, done.stdout + done.stderr
    return json.loads(done.stdout) if "--json" in words else done.stdout + done.stderr
