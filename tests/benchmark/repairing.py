"""A whole `raise-budget`, with the evidence before and after it."""

import subprocess
import sys
import time

from tests.benchmark.commands import STATUS
from tests.benchmark.rig import seconds, side_by_side, year_of_notes
from tests.support import recipes
from tests.support.live import settle

REPAIR = ("repair", "--action", "raise-budget", "--yes")


def _repairing(agent, *, proved=False):
    """`proved`: search was tested before, as it is for an owner who lets Memlight ask OpenClaw."""
    home = agent.home

    def timed():
        home.configure({})  # the config from before the last repair
        settle(home)
        for proofs in () if proved else home.folder.glob(".local/share/memlight/agents/*/proofs.json"):
            proofs.unlink()
        start = time.perf_counter()
        done = subprocess.run([sys.executable, "-m", "memlight", *REPAIR], env=home.env, capture_output=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return time.perf_counter() - start

    return timed


def _tell(title, other, times):
    *ours, theirs = times
    for case, mine in zip(("search not yet tested", "search tested earlier"), ours, strict=True):
        print(f"{title}, {case}: {mine:.1f} s against {theirs:.1f} s for {other}, {mine / theirs:.2f} times")


def repair():
    with year_of_notes() as agent:
        recipes.truncated(agent)
        home = agent.configure(name="main").index().home  # listed, as onboarding leaves it
        ours = _repairing(agent), _repairing(agent, proved=True)
        _tell(
            "raise-budget, no gateway", "memory status", [each() for each in (*ours, seconds(home, STATUS))]
        )
        home.start_gateway()
        _tell("raise-budget, warm gateway", "memory status", side_by_side(*ours, seconds(home, STATUS)))
