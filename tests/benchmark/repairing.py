"""A whole `raise-budget`, with the evidence before and after it."""

import subprocess
import sys
import time
from pathlib import Path

from tests.benchmark.commands import STATUS
from tests.benchmark.rig import seconds, side_by_side, year_of_notes
from tests.support import recipes
from tests.support.live import settle

FIRST_RELEASE = "b73a7b6"
REPAIR = ("repair", "--action", "raise-budget", "--yes")


def _repairing(agent, *, proved=False, source=None):
    """`proved`: search was tested before, as it is for an owner who lets Memlight ask OpenClaw."""
    home = agent.home
    env = home.env | ({"PYTHONPATH": str(source)} if source else {})

    def timed():
        home.configure({})  # the config from before the last repair
        settle(home)
        for proofs in () if proved else home.folder.glob(".local/share/memlight/agents/*/proofs.json"):
            proofs.unlink()
        start = time.perf_counter()
        done = subprocess.run([sys.executable, "-m", "memlight", *REPAIR], env=env, capture_output=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return time.perf_counter() - start

    return timed


def _first_release(folder):
    archive = subprocess.run(
        ["git", "archive", FIRST_RELEASE, "gui", "resources", "icons"],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        check=True,
    )
    folder.mkdir()
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder / "gui"


def _tell(title, other, times):
    *ours, theirs = times
    for case, mine in zip(("search not yet tested", "search tested earlier"), ours, strict=True):
        print(f"{title}, {case}: {mine:.1f} s against {theirs:.1f} s for {other}, {mine / theirs:.2f} times")


def repair():
    with year_of_notes() as agent:
        recipes.truncated(agent)
        home = agent.configure(name="main").index().home  # listed, as onboarding leaves it
        ours = _repairing(agent), _repairing(agent, proved=True)
        old = _repairing(agent, proved=True, source=_first_release(home.folder / "first"))
        _tell("raise-budget, no gateway", FIRST_RELEASE, [contender() for contender in (*ours, old)])
        home.start_gateway()
        _tell("raise-budget, warm gateway", "memory status", side_by_side(*ours, seconds(home, STATUS)))
