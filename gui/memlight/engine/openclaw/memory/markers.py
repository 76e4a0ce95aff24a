"""The files by which older releases marked a workspace as set up. Newer ones refuse every turn beside one."""

import hashlib
import os
from pathlib import Path

from memlight.engine.openclaw.agent.agent import Agent
from memlight.engine.openclaw.memory.trust import SETUP_MARKERS
from memlight.files.paths import is_absent, real, small_text

_HEADER = "openclaw-workspace-attestation:v1\n"
_ENDINGS = ("", ".doctor-importing")  # the second is left by a migration that was cut short


def marker_places(agent: Agent) -> list[Path]:
    if not agent.release.traits.first_run_in_database:
        return []
    folders = list(dict.fromkeys((agent.workspace, real(agent.workspace))))
    keys = [hashlib.sha256(os.fsencode(folder)).hexdigest() for folder in folders]
    states = dict.fromkeys((agent.profile.state_dir, agent.profile.home / ".clawdbot"))
    places = [
        *(folders[-1] / name for name in SETUP_MARKERS),
        *(state / f"workspace-attestations/{key}.attested" for state in states for key in keys),
        *(f"{folder}.attested" for folder in folders),
    ]
    return [Path(f"{place}{ending}") for place in places for ending in _ENDINGS]


def old_markers(agent: Agent) -> list[Path]:
    """A file beside the workspace may be anyone's, so it counts only with OpenClaw's first line."""
    beside = {agent.workspace.parent, real(agent.workspace).parent}
    found = (path for path in marker_places(agent) if not is_absent(path))
    return [path for path in found if path.parent not in beside or small_text(path).startswith(_HEADER)]
